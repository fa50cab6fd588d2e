// OpenCode's switches: whether its rules permit a skill, and in which config file a switch is written.

import { ok, type Result, refuse } from '../../model/result.ts';
import { OFF, ON, type Skill } from '../../model/skill.ts';
import { listedInFull } from '../../model/wording.ts';
import { checkLinks, type KeyEdit, type SettingsFile } from '../../settings/store.ts';
import type { Switches } from '../description.ts';
import type { ConfigSource } from './config.ts';
import { LABEL } from './paths.ts';
import { actionOn, isWildcard, keyFor, ruleFinder } from './rules.ts';
import type { OpenCodeSettings } from './settings.ts';
import { type Goal, type Solution, solve, unmetNames } from './solver.ts';

/**
 * The files to try: those of the layer that have permissions, then its others, highest first. If none exists, a new
 * one.
 */
function candidatesIn({ config, newFiles }: OpenCodeSettings, layer: string): ConfigSource[] {
  const files = config.sources.filter((source) => source.layer === layer).reverse();
  const hasRules = ({ document }: ConfigSource) => Number(document.permission !== undefined);
  const present = files.filter(({ bytes }) => bytes).sort((a, b) => hasRules(b) - hasRules(a));
  return present.length > 0 ? present : files.filter((file) => file.path === newFiles[layer]?.[0]);
}

type FileSolution = Solution & { file: SettingsFile };

/** Tries each file, and prefers a solution for every agent to one for the default agent alone. */
function solveInAny(goal: Goal, candidates: readonly ConfigSource[]): Result<FileSolution> {
  const results = candidates.map((target): Result<FileSolution> => {
    const file = target.file as SettingsFile;
    const writable = checkLinks(file);
    const solved = writable.ok ? solve(goal, target) : writable;
    return solved.ok ? ok({ ...solved.value, file }) : solved;
  });
  const forAll = results.find((result) => result.ok && result.value.forAgent.length === 0);
  return forAll ?? results.find((result) => result.ok) ?? (results[0] as Result<FileSolution>);
}

/** Falls back to a new file in .opencode, which is merged after the user's Markdown agents and so can overrule them. */
function solveInLayer(goal: Goal, settings: OpenCodeSettings): Result<FileSolution> {
  const usual = solveInAny(goal, candidatesIn(settings, goal.layer));
  if (usual.ok || usual.reason !== 'no_effect') return usual;
  const fallbackPath = settings.newFiles[goal.layer]?.[1];
  const fallback = goal.config.sources.find(
    (source) => fallbackPath && source.layer === goal.layer && source.path === fallbackPath,
  );
  const other = fallback && solveInAny(goal, [fallback]);
  return other?.ok ? other : usual;
}

/**
 * A project's skill is switched in the project's config, since the user's would switch its namesakes in all projects.
 */
function namesByLayer(settings: OpenCodeSettings, targets: readonly Skill[], given: string | undefined) {
  const hasProject = candidatesIn(settings, 'project').length > 0;
  const isShared = ({ scope }: Skill) => given !== undefined || !hasProject || scope !== 'project';
  const shared = new Set(targets.filter(isShared).map(({ name }) => name));
  const projectOnly = new Set(targets.flatMap(({ name }) => (shared.has(name) ? [] : name)));
  const groups: [layer: string, names: Set<string>][] = [
    [given ?? 'user', shared],
    ['project', projectOnly],
  ];
  return groups.filter(([, names]) => names.size > 0);
}

export const switches: Switches<OpenCodeSettings> = {
  staysInProject: true,
  covers: { what: 'every skill of that name', keyOf: ({ name }) => name },
  stateOf:
    ({ config: { rules } }) =>
    ({ name }) =>
      actionOn(rules, name) === 'deny' ? OFF : ON,

  edit({ skills, settings }, { action, targets, layer: given }) {
    const allNames = [...new Set(skills.flatMap(({ valid, name }) => (valid ? name : [])))];
    const edits: KeyEdit[] = [];
    let { config } = settings;
    for (const [layer, names] of namesByLayer(settings, targets, given)) {
      if (candidatesIn(settings, layer).length === 0)
        return refuse('no_project', `${LABEL} reads no config of the ${layer} scope here.`, {
          kind: 'use-layer',
          layer: 'user',
        });
      const others = allNames.filter((name) => !names.has(name));
      const goal: Goal = { layer, config, action: action === 'disable' ? 'deny' : 'allow', names: [...names], others };
      if (unmetNames(goal).length === 0) continue;
      const solved = solveInLayer(goal, { ...settings, config });
      if (!solved.ok) return solved;
      edits.push({ file: solved.value.file, keys: solved.value.keys, byName: true });
      ({ config } = solved.value);
    }
    return ok(edits);
  },

  describe(before, after, requests) {
    if (after === before) return {};
    const names = [...new Set(requests.flatMap(({ targets }) => targets.map(({ name }) => name)))];
    const ruleFor = ({ settings }: typeof after, name: string) => ruleFinder(settings.config.rules)(name);
    const isNewForAgent = (name: string) => {
      const [earlier, rule] = [ruleFor(before, name), ruleFor(after, name)];
      return rule?.agent !== undefined && rule.key === keyFor(name) && earlier?.action !== rule.action;
    };
    const [forAgent, patterns] = [names.filter(isNewForAgent), names.map(keyFor).filter(isWildcard)];
    const notes = [
      forAgent.length > 0 &&
        `Given the order of your rules, only the agent ${after.settings.config.agent} can get one that works for ${listedInFull(forAgent)}. Other agents here keep what they have.`,
      patterns.length > 0 &&
        `In ${listedInFull(patterns)}, ? matches any one character. No other skill here is affected.`,
    ];
    return { notes: notes.filter((note) => typeof note === 'string') };
  },
};
