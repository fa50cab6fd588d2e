// OpenCode's config as settings, and its permission rules as switches.
import path from 'node:path';
import { oncePer } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import { type Discovery, OFF, ON, type Skill } from '../../model/skill.ts';
import { ok, type Result, refuse, refuseFor } from '../../result.ts';
import { pendingKeys } from '../../settings/keys.ts';
import {
  checkLinks,
  checkTextEdit,
  type KeyEdit,
  type Settings,
  type SettingsFile,
  type SettingsStore,
} from '../../settings/store.ts';
import { counted, listed } from '../../wording.ts';
import type { Switches } from '../description.ts';
import { type Config, readConfig, type Source } from './config.ts';
import { type Contest, contestsAmong } from './duplicates.ts';
import { ownOfDiscovery } from './own.ts';
import { configFolderOf, configPlaces, FILE_NAME, findProjectTop, LABEL, readsProjectConfig } from './places.ts';
import { sharedRoots } from './roots.ts';
import { editSource, type RuleChange, withSource } from './rule-edits.ts';
import { actionOn, isWildcard, keyFor, ruleFinder } from './rules.ts';
import { type Goal, type Solution, solve, unmetNames } from './solver.ts';

export interface OpenCodeSettings extends Settings {
  config: Config;
  /** By layer, the files to create where none exists, the usual one first. */
  newFiles: Readonly<Record<string, readonly string[]>>;
  contextWindow?: number;
  contests: ReadonlyMap<string, Contest>;
  /** The indexes of the skills, in the catalog's order. */
  order: readonly number[];
}

const arrange = oncePer(({ skills }: Discovery) => {
  const { compare } = new Intl.Collator('en-US');
  const order = [...skills.keys()].sort((a, b) => compare(skills[a]?.name ?? '', skills[b]?.name ?? ''));
  return { order, contests: contestsAmong(skills) };
});

function describeConfig(env: Environment, { skillUrls }: Config): string[] {
  const notes = sharedRoots(env).flatMap(({ name, removedBy }) =>
    removedBy ? `${removedBy} is set, so ${LABEL} reads no .${name}/skills folder.` : [],
  );
  if (!readsProjectConfig(env))
    notes.push(
      `OPENCODE_DISABLE_PROJECT_CONFIG is set, so ${LABEL} reads neither a project's config nor its .opencode folder.`,
    );
  if (skillUrls.length > 0) {
    const addresses = counted(skillUrls.length, 'address', 'addresses');
    notes.push(
      `${LABEL} also downloads skills from ${addresses} in skills.urls. skilltop neither lists nor counts those.`,
    );
  }
  return notes;
}

const findSource = ({ config }: OpenCodeSettings, file: SettingsFile) =>
  config.sources.find((source) => source.path === file.path) as Source;

export const settings: SettingsStore<OpenCodeSettings> = {
  files: (env) =>
    configPlaces(env).flatMap(({ path: file, layer = 'other', container }) =>
      file ? { layer, path: file, project: container } : [],
    ),
  read(env, discovery) {
    const { agentFiles, listed: known } = ownOfDiscovery(discovery);
    const config = readConfig(env, agentFiles);
    const contextWindow = config.contextWindow ?? (known?.model === config.model ? known?.contextWindow : undefined);
    // At the top, a rule holds wherever in the project the agent starts.
    const top = findProjectTop(env);
    return {
      config,
      newFiles: {
        user: [path.join(configFolderOf(env), FILE_NAME)],
        project: [path.join(top, FILE_NAME), path.join(top, '.opencode', FILE_NAME)],
      },
      contextWindow,
      ...arrange(discovery),
      state: config.sources.find(({ fault }) => fault)?.fault ?? { ok: true },
      configuresWindow: contextWindow !== undefined,
      notes: describeConfig(env, config),
    };
  },
  apply(earlier, { file, keys }) {
    const edited = editSource(findSource(earlier, file), keys);
    return edited.ok ? { ...earlier, config: withSource(earlier.config, edited.value) } : earlier;
  },
  write(_env, earlier, { file, keys: wanted }) {
    if (!earlier.state.ok) return refuseFor(earlier.state);
    const target = findSource(earlier, file);
    // A key that only moves to the end of its table has its value already.
    const presentValueOf = (key: readonly string[]) => {
      const moved = wanted.find((change: RuleChange) => change.path === key && change.last);
      return moved ? moved.before : valueAt(target.document, key);
    };
    const pending = pendingKeys(wanted, presentValueOf, (value) => value === 'allow');
    if (!pending.ok) return pending;
    const edited = editSource(target, pending.value);
    if (!edited.ok) return edited;
    const keys = pending.value.map(({ last, ...key }: RuleChange) => key);
    return checkTextEdit(target.shown, { path: file.path, before: target.bytes, after: edited.value.bytes, keys });
  },
};

/** The layer's files that exist, the highest first and those with permissions before the rest. Else one to create. */
function candidatesIn({ config, newFiles }: OpenCodeSettings, layer: string): Source[] {
  const files = config.sources.filter((source) => source.layer === layer).reverse();
  const hasRules = ({ document }: Source) => Number(document.permission !== undefined);
  const present = files.filter(({ bytes }) => bytes).sort((a, b) => hasRules(b) - hasRules(a));
  return present.length > 0 ? present : files.filter((file) => file.path === newFiles[layer]?.[0]);
}

type FileSolution = Solution & { file: SettingsFile };

/** A solution for every agent beats one for the default agent alone. */
function solveInAny(goal: Goal, candidates: readonly Source[]): Result<FileSolution> {
  const results = candidates.map((target): Result<FileSolution> => {
    const file = target.file as SettingsFile;
    const writable = checkLinks(file);
    const solved = writable.ok ? solve(goal, target) : writable;
    return solved.ok ? ok({ ...solved.value, file }) : solved;
  });
  const forAll = results.find((result) => result.ok && result.value.forAgent.length === 0);
  return forAll ?? results.find((result) => result.ok) ?? (results[0] as Result<FileSolution>);
}

/** A new file in .opencode comes after the user's Markdown agents, so it may work where the usual one does not. */
function solveInLayer(goal: Goal, settings: OpenCodeSettings): Result<FileSolution> {
  const usual = solveInAny(goal, candidatesIn(settings, goal.layer));
  if (usual.ok || usual.reason !== 'no_effect') return usual;
  const spare = settings.newFiles[goal.layer]?.[1];
  const reserve = goal.config.sources.find((source) => spare && source.layer === goal.layer && source.path === spare);
  const other = reserve && solveInAny(goal, [reserve]);
  return other?.ok ? other : usual;
}

/** A rule in the user's config would switch a project's skill in every other project that has one of that name. */
function namesByLayer(settings: OpenCodeSettings, targets: readonly Skill[], given: string | undefined) {
  const hasProject = candidatesIn(settings, 'project').length > 0;
  const isShared = ({ scope }: Skill) => given !== undefined || !hasProject || scope !== 'project';
  const shared = new Set(targets.filter(isShared).map(({ name }) => name));
  const own = new Set(targets.flatMap(({ name }) => (shared.has(name) ? [] : name)));
  const groups: [layer: string, names: Set<string>][] = [
    [given ?? 'user', shared],
    ['project', own],
  ];
  return groups.filter(([, names]) => names.size > 0);
}

export const switches: Switches<OpenCodeSettings> = {
  staysInProject: true,
  covers: { what: 'every copy of a name', keyOf: ({ name }) => name },
  stateOf:
    ({ config: { rules } }) =>
    ({ name }) =>
      actionOn(rules, name) === 'deny' ? OFF : ON,

  edit({ skills, own }, { action, targets, layer: given }) {
    const allNames = [...new Set(skills.flatMap(({ valid, name }) => (valid ? name : [])))];
    const edits: KeyEdit[] = [];
    let { config } = own;
    for (const [layer, names] of namesByLayer(own, targets, given)) {
      if (candidatesIn(own, layer).length === 0)
        return refuse('no_project', `${LABEL} reads no config of the ${layer} scope here.`, {
          kind: 'use-layer',
          layer: 'user',
        });
      const others = allNames.filter((name) => !names.has(name));
      const goal: Goal = { layer, config, action: action === 'disable' ? 'deny' : 'allow', names: [...names], others };
      if (unmetNames(goal).length === 0) continue;
      const solved = solveInLayer(goal, { ...own, config });
      if (!solved.ok) return solved;
      edits.push({ file: solved.value.file, keys: solved.value.keys, byName: true });
      ({ config } = solved.value);
    }
    return ok(edits);
  },

  describe(before, after, requests) {
    if (after === before) return {};
    const names = [...new Set(requests.flatMap(({ targets }) => targets.map(({ name }) => name)))];
    const ruleFor = ({ own }: typeof after, name: string) => ruleFinder(own.config.rules)(name);
    const isNewForAgent = (name: string) => {
      const [earlier, rule] = [ruleFor(before, name), ruleFor(after, name)];
      return rule?.agent !== undefined && rule.key === keyFor(name) && earlier?.action !== rule.action;
    };
    const [forAgent, patterns] = [names.filter(isNewForAgent), names.map(keyFor).filter(isWildcard)];
    const notes = [
      forAgent.length > 0 &&
        `Given the order of your rules, only the agent ${after.own.config.agent} can get one that works for ${listed(forAgent)}. Other agents here keep what they have.`,
      patterns.length > 0 && `In ${listed(patterns)}, ? matches any one character. No other skill here is affected.`,
    ];
    return { notes: notes.filter((note) => typeof note === 'string') };
  },
};
