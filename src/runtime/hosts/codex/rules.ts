// The rules of skills.config: what they say of each skill, and how a switch changes them.

import path from 'node:path';
import { resolveLinks } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { KeyChange } from '../../model/plan.ts';
import type { Problem } from '../../model/problem.ts';
import { type FoundSkill, realFileOf } from '../../model/skill.ts';
import { isTable } from '../../settings/toml.ts';
import { type Config, type ConfigFile, RULES_KEY } from './config.ts';

/** An entry of `skills.config`. */
export interface Rule {
  /** Codex passes over an entry with both a name and a path, or with neither. */
  by: 'name' | 'path' | undefined;
  written: string;
  /** What it is compared with: a name, or a real path. */
  subject: string;
  enabled: boolean;
}

/** The file's rules, with the links in their paths resolved. A path that passes `isReal` is known to have none. */
export function resolveRules(env: Environment, file: ConfigFile, isReal = (_path: string) => false): Rule[] {
  const entries = valueAt(file.table, RULES_KEY);
  return (Array.isArray(entries) ? entries : []).map((entry): Rule => {
    const { name, path: written, enabled: value } = isTable(entry) ? entry : {};
    const enabled = value !== false;
    if (typeof name === 'string' && written === undefined)
      return { by: 'name', written: name, subject: name.trim(), enabled };
    if (typeof written !== 'string' || name !== undefined) return { by: undefined, written: '', subject: '', enabled };
    const absolute = () =>
      path.resolve(
        path.dirname(file.path),
        written.replace(/^~(?=$|[\\/])/, () => env.home),
      );
    return { by: 'path', written, subject: isReal(written) ? written : resolveLinks(absolute()), enabled };
  });
}

/** Gives the index of the last rule that matches a skill, which is the one that counts, or -1. */
export function decidingRuleFinder(rules: readonly Rule[]): (skill: FoundSkill) => number {
  const last = { name: new Map<string, number>(), path: new Map<string, number>() };
  for (const [index, { by, subject }] of rules.entries()) if (by) last[by].set(subject, index);
  return (skill) => Math.max(last.name.get(skill.id) ?? -1, last.path.get(realFileOf(skill)) ?? -1);
}

export function allowedBy(rules: readonly Rule[]): (skill: FoundSkill) => boolean {
  const deciding = decidingRuleFinder(rules);
  return (skill) => rules[deciding(skill)]?.enabled ?? true;
}

/** Changes to a list of rules. The numbers are indexes in that list. */
export interface RuleChanges {
  flipped: ReadonlySet<number>;
  removed: ReadonlySet<number>;
  added: readonly Rule[];
}

export const withChanges = (rules: readonly Rule[], { flipped, removed, added }: RuleChanges): Rule[] => [
  ...rules
    .map((rule, index) => (flipped.has(index) ? { ...rule, enabled: !rule.enabled } : rule))
    .filter((_, index) => !removed.has(index)),
  ...added,
];

// A plugin's path holds its version, so a rule by path would lapse with the next update.
const needsName = ({ scope }: FoundSkill) => scope === 'plugin';

function ruleFor(skill: FoundSkill, enabled: boolean): Rule {
  const subject = needsName(skill) ? skill.id : realFileOf(skill);
  return { by: needsName(skill) ? 'name' : 'path', written: subject, subject, enabled };
}

/** The fewest changes that enable or disable the targets. `namesakes` are all the skills that have a target's name. */
export function changesToSwitch(
  rules: readonly Rule[],
  targets: readonly FoundSkill[],
  namesakes: readonly FoundSkill[],
  enabled: boolean,
): RuleChanges {
  const deciding = decidingRuleFinder(rules);
  const files = new Set(targets.map(realFileOf));
  const sharedNames = new Set(namesakes.filter((skill) => !files.has(realFileOf(skill))).map(({ id }) => id));
  const flipped = new Set<number>();
  const added = new Map<string, Rule>();
  for (const target of targets) {
    const index = deciding(target);
    const rule = rules[index];
    if ((rule?.enabled ?? true) === enabled) continue;
    // The deciding rule is flipped only if it concerns the target alone. A rule by name holds in every project, so a
    // project's skill gets a new rule by path instead.
    const canFlip =
      rule?.by === 'name'
        ? needsName(target) || (enabled && target.scope !== 'project' && !sharedNames.has(target.id))
        : enabled || !needsName(target);
    const fresh = ruleFor(target, enabled);
    if (rule && canFlip) flipped.add(index);
    else added.set(fresh.subject, fresh);
  }
  const changes = { flipped, removed: new Set<number>(), added: [...added.values()] };
  if (!enabled) return changes;

  // Enabled is the default, so a rule that says so stays only where it overrules an earlier one.
  const isAllowedWithout = allowedBy(withChanges(rules, { ...changes, removed: flipped }));
  for (const [index, skills] of groupBy(namesakes, deciding)) {
    if (flipped.has(index) && skills.every(isAllowedWithout)) changes.removed.add(index);
  }
  return changes;
}

const VERSION_FOLDER = /(?<=[\\/]plugins[\\/]cache[\\/][^\\/]+[\\/][^\\/]+[\\/])[^\\/]+/;
export const anyVersion = (file: string) => file.replace(VERSION_FOLDER, '*');

/** Gives a skill's hints about rules that seem to switch it and do not, or will not for long. */
export function ruleHintFinder(
  env: Environment,
  config: Config,
  rules: readonly Rule[],
): (skill: FoundSkill) => Problem[] {
  const paths = new Set(rules.filter(({ by }) => by === 'path').map(({ subject }) => subject));
  const versioned = new Set([...paths].map(anyVersion));
  const ignored = config.layers
    .filter((layer) => layer !== config.user)
    .map((layer) => ({ file: layer.path, rules: resolveRules(env, layer) }))
    .filter(({ rules }) => rules.length > 0)
    .map(({ file, rules }) => ({ file, deciding: decidingRuleFinder(rules) }));

  return (skill) => {
    const hints: Problem[] = ignored
      .filter(({ deciding }) => deciding(skill) >= 0)
      .map(({ file }) => ({
        code: 'ignored_rule',
        severity: 'warning',
        message: `Its rule in ${shortPath(env, file)} has no effect: Codex takes skills.config only from the user's config.`,
      }));
    if (paths.size === 0) return hints;
    const file = realFileOf(skill);
    if (paths.has(path.dirname(file))) {
      const message = 'A rule names its folder, and so has no effect. The path must end in SKILL.md.';
      hints.push({ code: 'rule_names_folder', severity: 'warning', message });
    }
    if (skill.scope === 'plugin' && versioned.has(anyVersion(file))) {
      const fate = paths.has(file) ? 'will lapse when the plugin is updated' : 'lapsed when the plugin was updated';
      const message = `A rule names it by a path with the plugin's version, and ${fate}. One with name = "${skill.id}" lasts.`;
      hints.push({ code: 'versioned_rule', severity: 'warning', message });
    }
    return hints;
  };
}

const RULES_TABLE = RULES_KEY.join('.');

const selectorOf = ({ by, written }: Rule) => `${by} ${written}`;

/** The rules as the journal records them: by a selector such as `name pdf`, since their indexes shift. */
export function rulesAsKeys(rules: readonly Rule[]) {
  const bySelector = Array.from(groupBy(rules, selectorOf), ([selector, same]) => [
    selector,
    same.map(({ enabled }) => enabled),
  ]);
  return { [RULES_TABLE]: Object.fromEntries(bySelector) };
}

/** The changes that give each selector among the keys its new list of values. A new rule goes to the end. */
export function changesForKeys(rules: readonly Rule[], keys: readonly KeyChange[]): RuleChanges {
  const changes = { flipped: new Set<number>(), removed: new Set<number>(), added: [] as Rule[] };
  const indexesBySelector = groupBy(rules.keys(), (index) => selectorOf(rules[index] as Rule));
  for (const {
    path: [table, selector = ''],
    after,
  } of keys) {
    if (table !== RULES_TABLE) continue;
    const [indexes, wanted] = [indexesBySelector.get(selector) ?? [], (after ?? []) as boolean[]];
    for (const [nth, index] of indexes.entries()) {
      if (wanted[nth] === undefined) changes.removed.add(index);
      // A removed rule counts as flipped to enabled, which is the default, in case a comment keeps it in the file.
      if ((wanted[nth] ?? true) !== rules[index]?.enabled) changes.flipped.add(index);
    }
    const by = selector.startsWith('name ') ? 'name' : 'path';
    const written = selector.slice(by.length + 1);
    for (const enabled of wanted.slice(indexes.length)) changes.added.push({ by, written, subject: written, enabled });
  }
  return changes;
}
