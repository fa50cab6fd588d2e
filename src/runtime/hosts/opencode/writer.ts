import path from 'node:path';
import { invertKeys, pendingKeys } from '../../changes/keys.ts';
import type { Intent, KeyChange, Plan, PlannedEdit } from '../../changes/plan.ts';
import { ALREADY_SO, alsoCovers, refusalOf } from '../../changes/settings-edit.ts';
import { subjectOf, switchableCopies } from '../../changes/targets.ts';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import type { Discovery, FoundSkill } from '../../model/skill.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { listed } from '../../wording.ts';
import { checkSettingsFile } from '../../write-target.ts';
import { startFolderOf } from '../start-folder.ts';
import { type Config, configOf, readConfig, type Source } from './config.ts';
import { editOf } from './config-edit.ts';
import { ownOfDiscovery } from './own.ts';
import { configFolderOf, configPlaces, FILE_NAME, LABEL } from './places.ts';
import { isWildcard, keyFor } from './rules.ts';
import { type Solution, solve, unmetNames, type Wish } from './switches.ts';

export const checkWritable = (env: Environment, file: string) =>
  checkSettingsFile(file, configPlaces(env).find(({ path }) => path === file)?.container);

/** Nothing is written while OpenCode would refuse any of its config. */
function soundConfig(env: Environment, discovery: Discovery): Result<Config> {
  const config = readConfig(env, ownOfDiscovery(discovery).agentFiles);
  const fault = config.sources.find((source) => source.fault)?.fault;
  return fault ? refusalOf(fault) : ok(config);
}

/** The layer's files that exist, the highest first and those with permissions before the rest. Else one to create. */
function candidatesIn(env: Environment, { sources }: Config, layer: string): Source[] {
  const files = sources.filter((source) => source.layer === layer).reverse();
  const hasRules = ({ document }: Source) => Number(document.permission !== undefined);
  const present = files.filter(({ bytes }) => bytes).sort((a, b) => hasRules(b) - hasRules(a));
  const usual = path.join(layer === 'user' ? configFolderOf(env) : startFolderOf(env), FILE_NAME);
  return present.length > 0 ? present : files.filter((file) => file.path === usual);
}

/** A solution for every agent beats one for the default agent alone. */
function bestSolution(wish: Wish, candidates: readonly Source[]): Result<Solution> {
  const results = candidates.map((target) => {
    const writable = checkSettingsFile(target.path as string, target.container);
    return writable.ok ? solve(wish, target) : writable;
  });
  const forAll = results.find((result) => result.ok && result.value.forAgent.length === 0);
  return forAll ?? results.find((result) => result.ok) ?? (results[0] as Result<Solution>);
}

/** A new file in .opencode comes after the user's Markdown agents, so it may work where the usual one does not. */
function solutionOf(wish: Wish, candidates: readonly Source[]): Result<Solution> {
  const usual = bestSolution(wish, candidates);
  if (usual.ok || usual.reason !== 'no_effect') return usual;
  const file = path.join(startFolderOf(wish.env), '.opencode', FILE_NAME);
  const reserve = wish.config.sources.find((source) => source.layer === wish.layer && source.path === file);
  const other = reserve && bestSolution(wish, [reserve]);
  return other?.ok ? other : usual;
}

export function plan(env: Environment, discovery: Discovery, intent: Intent): Result<Plan> {
  if (intent.action !== 'enable' && intent.action !== 'disable')
    return refuse('unsupported', `${LABEL} can only enable and disable a skill.`);
  const { action, refs } = intent;
  const targets = switchableCopies(discovery, refs);
  if (!targets.ok) return targets;
  const read = soundConfig(env, discovery);
  if (!read.ok) return read;

  const valid = discovery.skills.filter((skill) => skill.valid);
  const allNames = [...new Set(valid.map(({ name }) => name))];
  const edits: PlannedEdit[] = [];
  const notes: string[] = [];
  let config = read.value;
  for (const [layer, names] of namesByLayer(env, config, targets.value, intent.layer)) {
    const candidates = candidatesIn(env, config, layer);
    if (candidates.length === 0)
      return refuse('no_project', `${LABEL} reads no config of the ${layer} scope here. Use --scope user.`);
    const wish: Wish = {
      ...{ env, layer, config },
      action: action === 'disable' ? 'deny' : 'allow',
      names: [...names],
      others: allNames.filter((name) => !names.has(name)),
    };
    if (unmetNames(wish).length === 0) continue;
    const solved = solutionOf(wish, candidates);
    if (!solved.ok) return solved;
    const { edit, sources } = solved.value;
    const { container } = sources.find((source) => source.path === edit.path) as Source;
    edits.push({ ...edit, onlyIn: container, byName: true });
    notes.push(...notesOn(wish, solved.value));
    config = configOf(sources);
  }

  const names = new Set(targets.value.map(({ name }) => name));
  const covered = valid.filter(({ name }) => names.has(name));
  return ok({
    action,
    subject: subjectOf(targets.value, discovery),
    refs: covered.map(({ ref }) => ref),
    notes: edits.length > 0 ? [...alsoCovers('every copy of a name', covered, refs), ...notes] : [ALREADY_SO],
    edits,
  });
}

/** A rule in the user's config would switch a project's skill in every other project that has one of that name. */
function namesByLayer(env: Environment, config: Config, targets: readonly FoundSkill[], given: string | undefined) {
  const hasProject = candidatesIn(env, config, 'project').length > 0;
  const isShared = ({ scope }: FoundSkill) => given !== undefined || !hasProject || scope !== 'project';
  const shared = new Set(targets.filter(isShared).map(({ name }) => name));
  const own = new Set(targets.flatMap(({ name }) => (shared.has(name) ? [] : name)));
  const groups: [layer: string, names: Set<string>][] = [
    [given ?? 'user', shared],
    ['project', own],
  ];
  return groups.filter(([, names]) => names.size > 0);
}

function notesOn({ config, names }: Wish, { forAgent }: Solution): string[] {
  const notes: string[] = [];
  if (forAgent.length > 0)
    notes.push(
      `Given the order of your rules, only the agent ${config.agent} can get one that works for ${listed(forAgent)}. Other agents here keep what they have.`,
    );
  const patterns = names.map(keyFor).filter(isWildcard);
  if (patterns.length > 0)
    notes.push(`In ${listed(patterns)}, ? matches any one character. No other skill here is affected.`);
  return notes;
}

export function planRestore(
  env: Environment,
  discovery: Discovery,
  file: string,
  keys: readonly KeyChange[],
): Result<PlannedEdit> {
  const config = soundConfig(env, discovery);
  if (!config.ok) return config;
  const target = config.value.sources.find(({ path }) => path === file) as Source;
  const pending = pendingKeys(
    invertKeys(keys),
    (key) => valueAt(target.document, key),
    (value) => value === 'allow',
  );
  const edited = pending.ok ? editOf(env, target, pending.value) : pending;
  return edited.ok ? ok(edited.value.edit) : edited;
}
