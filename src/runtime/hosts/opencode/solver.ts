// Finds the smallest edit of one config file that switches some names and no others. When OpenCode merges its files, a
// key keeps its position in the lowest one, and the last match wins. That is hard to predict, so each candidate edit is
// made in memory and checked.

import { valueAt } from '../../model/json.ts';
import type { KeyChange } from '../../model/plan.ts';
import { ok, type Refusal, type Result, refuse } from '../../model/result.ts';
import { listed } from '../../model/wording.ts';
import {
  asTable,
  type Config,
  type ConfigSource,
  type Document,
  describeRule,
  editSource,
  mergedSettings,
  mergeSources,
  permissionOfTools,
  recordAt,
  sourceOf,
  withSource,
} from './config.ts';
import { actionOn, isWildcard, keyFor, ruleFinder, TOOL } from './rules.ts';

/** The action that some names should get, by an edit in one layer. */
export interface Goal {
  config: Config;
  layer: string;
  action: Action;
  names: readonly string[];
  /** The names whose permission must stay as it is. */
  others: readonly string[];
}

/** A goal must be met in two configs: the whole one, and the one up to its layer, which holds in other projects too. */
type Views = readonly [here: Config, inLayer: Config];

/** The index after the last source of the goal's layer. */
const layerEnd = ({ config, layer }: Goal) => config.sources.findLastIndex((source) => source.layer === layer) + 1;

const viewsOf = (goal: Goal, here: Config): Views => [here, mergeSources(here.sources.slice(0, layerEnd(goal)))];

const isMet = ({ action }: Goal, { rules }: Config, name: string) =>
  (actionOn(rules, name) === 'deny') === (action === 'deny');

export function unmetNames(goal: Goal, views = viewsOf(goal, goal.config)): string[] {
  return goal.names.filter((name) => !views.every((view) => isMet(goal, view, name)));
}

/** A name that only wildcards match. It stands for the skills that are added later. */
const ANY_OTHER = '\0'.repeat(256);

/** The outcome of an edit that was made in memory. */
interface Trial {
  keys: readonly RuleChange[];
  views: Views;
  unmet: readonly string[];
  /** Other names that it would switch. */
  sideEffects: readonly string[];
}

/** Makes the edit in memory, and merges what OpenCode would read from those bytes. */
function tryEdit(
  goal: Goal,
  target: ConfigSource,
  forAll: readonly string[],
  forAgent: readonly string[],
): Result<Trial> {
  const { config, action, others } = goal;
  const drop = unmetNames(goal);
  const keys = [
    ...changesFor(config, target, action, { drop, put: forAll }),
    ...changesFor(config, target, action, { drop, put: forAgent, agent: config.agent }),
  ];
  const edited = editSource(target, keys);
  if (!edited.ok) return edited;
  const [before, views] = [viewsOf(goal, config), viewsOf(goal, withSource(config, edited.value))];
  const sideEffects = [...others, ANY_OTHER].filter((name) =>
    views.some(({ rules }, index) => actionOn(rules, name) !== actionOn((before[index] as Config).rules, name)),
  );
  return ok({ keys, views, unmet: unmetNames(goal, views), sideEffects });
}

const succeeds = ({ unmet, sideEffects }: Trial) => unmet.length + sideEffects.length === 0;

export interface Solution {
  keys: readonly RuleChange[];
  /** What OpenCode reads once they are made. */
  config: Config;
  /** The names that got a rule in the default agent's own table. */
  forAgent: readonly string[];
}

const solved = ({ keys, views: [config] }: Trial, forAgent: readonly string[] = []) => ok({ keys, config, forAgent });

/**
 * The smallest edit of one file that works. It tries removing keys, then adding them for all agents, then for the
 * default one.
 */
export function solve(goal: Goal, target: ConfigSource): Result<Solution> {
  const removal = tryEdit(goal, target, [], []);
  if (!removal.ok) return removal;
  if (succeeds(removal.value)) return solved(removal.value);

  // Removing a table's last key removes the table, which may uncover a lower rule. Then the keys get new values
  // instead.
  const needKeys = removal.value.sideEffects.length > 0 ? unmetNames(goal) : removal.value.unmet;
  const general = tryEdit(goal, target, needKeys, []);
  if (!general.ok) return general;
  const { views, unmet, sideEffects } = general.value;
  if (succeeds(general.value)) return solved(general.value);

  const forAgent = sideEffects.length > 0 ? needKeys : unmet;
  const [here, inLayer] = sideEffects.length > 0 ? removal.value.views : views;
  const outranked = forAgent.find((name) => isOutranked(goal, here, name));
  if (outranked !== undefined) return refuseOverruled(goal, here, outranked);
  // An entry for an agent that only a higher layer knows would create that agent everywhere.
  if (here.agent !== inLayer.agent) return explainFailure(goal, general.value);
  const forAll = sideEffects.length > 0 ? [] : needKeys.filter((name) => isMet(goal, inLayer, name));
  const last = tryEdit(goal, target, forAll, forAgent);
  if (!last.ok) return last;
  return succeeds(last.value) ? solved(last.value, forAgent) : explainFailure(goal, last.value);
}

/**
 * Whether a higher layer denies the skill, or allows it by name. skilltop does not get around that with an agent's
 * rule.
 */
function isOutranked(goal: Goal, config: Config, name: string): boolean {
  const rule = ruleFinder(config.rules)(name);
  if (!rule || isMet(goal, config, name)) return false;
  const isHigher = config.sources.indexOf(sourceOf(config, rule)) >= layerEnd(goal);
  return isHigher && (rule.action === 'deny' || !isWildcard(rule.key ?? '*'));
}

function explainFailure(goal: Goal, { views, unmet: [name], sideEffects }: Trial): Refusal {
  if (name !== undefined) return refuseOverruled(goal, views.find((view) => !isMet(goal, view, name)) as Config, name);
  const others = listed(sideEffects.map((other) => (other === ANY_OTHER ? 'skills that are added later' : other)));
  const unescapable = goal.names.find((wanted) => isWildcard(keyFor(wanted)) || /[\\/]/.test(wanted));
  return unescapable === undefined
    ? refuse(
        'too_broad',
        `A rule in this scope would also change the permission of ${others}. Edit the rules by hand.`,
        { kind: 'use-layer' },
      )
    : refuse(
        'too_broad',
        `A rule cannot tell the name ${unescapable} from ${others}, since patterns have no escape.`,
        'Rename the skill.',
      );
}

function refuseOverruled(goal: Goal, config: Config, name: string): Refusal {
  const rule = ruleFinder(config.rules)(name);
  if (!rule)
    return refuse('no_effect', `A higher layer replaces the rules of the ${goal.layer} scope. Add the rule there.`);
  const { layer } = sourceOf(config, rule);
  return refuse(
    'no_effect',
    `${describeRule(config, rule)} decides on ${name}, so a switch in the ${goal.layer} scope would have no effect.`,
    layer && layer !== goal.layer ? { kind: 'use-layer', layer } : 'Change or remove that rule.',
  );
}

type Action = 'allow' | 'deny';

/** A change of one key, which must also come after its siblings if `last` is set. */
export interface RuleChange extends KeyChange {
  last?: boolean;
}

/** An edit to one table of rules: the one for every agent, or the default agent's own. */
interface TableEdit {
  agent?: string;
  /** The names whose key is removed, if it has the opposite action. */
  drop: readonly string[];
  /** The names that get a key with the wanted action. */
  put: readonly string[];
}

const ownerPath = (agent?: string) => (agent === undefined ? [] : ['agent', agent]);

/**
 * The skill permission up to this file. If it is a bare action, a new table replaces it, and so must repeat it as `*`.
 */
function permissionUpTo({ sources }: Config, target: ConfigSource, agent: string | undefined): unknown {
  const owner = recordAt(mergedSettings(sources.slice(0, sources.indexOf(target) + 1)), ...ownerPath(agent));
  return valueAt(owner, ['permission', TOOL]) ?? permissionOfTools(owner)[TOOL];
}

/** The key changes that make one table's edit in the target file. */
function changesFor(
  config: Config,
  target: ConfigSource,
  action: Action,
  { agent, drop, put }: TableEdit,
): RuleChange[] {
  const permissionPath = [...ownerPath(agent), 'permission'];
  const tablePath = [...permissionPath, TOOL];
  const permission = valueAt(target.document, permissionPath);
  const inherited = permissionUpTo(config, target, agent);
  if (typeof permission === 'string' || typeof inherited === 'string') {
    if (put.length === 0) return [];
    const table: Document = {
      ...(typeof inherited === 'string' && asTable(inherited)),
      ...Object.fromEntries(put.map((name) => [keyFor(name), action])),
    };
    return typeof permission === 'string'
      ? [{ path: permissionPath, before: permission, after: { ...asTable(permission), [TOOL]: table } }]
      : [{ path: tablePath, before: valueAt(permission, [TOOL]), after: table }];
  }

  const table = recordAt(target.document, ...tablePath);
  const changes = new Map<string, RuleChange>();
  for (const key of drop.map(keyFor)) {
    const before = valueAt(table, [key]);
    if (before !== undefined && (before === 'deny') !== (action === 'deny'))
      changes.set(key, { path: [...tablePath, key], before });
  }
  for (const name of put) {
    const key = keyFor(name);
    const present = valueAt(table, [key]);
    // A key that has this action already was overruled by a later one. An undo cannot restore its position, so removes
    // it.
    const before = present === action ? undefined : present;
    const last = present !== undefined && ruleFinder(config.rules)(name)?.key !== key;
    changes.set(key, { path: [...tablePath, key], before, after: action, last });
  }
  return [...changes.values()];
}
