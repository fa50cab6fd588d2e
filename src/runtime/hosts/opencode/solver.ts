// Finds the least change to one config file that switches some names and no others. OpenCode merges its files so that a key
// keeps its position in the lowest one, and the last match wins. So each candidate is tried, not reasoned about.
import { ok, type Refusal, type Result, refuse } from '../../result.ts';
import { listed } from '../../wording.ts';
import { type Config, configOf, describeRule, type Source, sourceOf } from './config.ts';
import { type Action, changesFor, editSource, type RuleChange, withSource } from './rule-edits.ts';
import { actionOn, isWildcard, keyFor, ruleFinder } from './rules.ts';

export interface Goal {
  config: Config;
  layer: string;
  action: Action;
  names: readonly string[];
  /** The names whose permission must stay as it is. */
  others: readonly string[];
}

/** The config in effect here, and that of the layer with those below it, which is in effect elsewhere too. */
type Views = readonly [here: Config, inLayer: Config];

const endOf = ({ config, layer }: Goal) => config.sources.findLastIndex((source) => source.layer === layer) + 1;

const viewsOf = (goal: Goal, here: Config): Views => [here, configOf(here.sources.slice(0, endOf(goal)))];

const isMet = ({ action }: Goal, { rules }: Config, name: string) =>
  (actionOn(rules, name) === 'deny') === (action === 'deny');

export function unmetNames(goal: Goal, views = viewsOf(goal, goal.config)): string[] {
  return goal.names.filter((name) => !views.every((view) => isMet(goal, view, name)));
}

/** Stands for the skills that are added later. */
const ANY_OTHER = '\0'.repeat(256);

interface Trial {
  keys: readonly RuleChange[];
  views: Views;
  unmet: readonly string[];
  /** Other names that it would switch. */
  harmed: readonly string[];
}

/** Makes the edit in memory, and merges what OpenCode would read from those bytes. */
function trial(goal: Goal, target: Source, forAll: readonly string[], forAgent: readonly string[]): Result<Trial> {
  const { config, action, others } = goal;
  const drop = unmetNames(goal);
  const keys = [
    ...changesFor(config, target, action, { drop, put: forAll }),
    ...changesFor(config, target, action, { drop, put: forAgent, agent: config.agent }),
  ];
  const edited = editSource(target, keys);
  if (!edited.ok) return edited;
  const [before, views] = [viewsOf(goal, config), viewsOf(goal, withSource(config, edited.value))];
  const harmed = [...others, ANY_OTHER].filter((name) =>
    views.some(({ rules }, index) => actionOn(rules, name) !== actionOn((before[index] as Config).rules, name)),
  );
  return ok({ keys, views, unmet: unmetNames(goal, views), harmed });
}

const succeeds = ({ unmet, harmed }: Trial) => unmet.length + harmed.length === 0;

export interface Solution {
  keys: readonly RuleChange[];
  /** What OpenCode reads once they are made. */
  config: Config;
  /** The names that got a rule in the default agent's own table. */
  forAgent: readonly string[];
}

const solved = ({ keys, views: [config] }: Trial, forAgent: readonly string[] = []) => ok({ keys, config, forAgent });

/** The least that works in one file: keys removed, else keys for every agent, else keys for the default agent. */
export function solve(goal: Goal, target: Source): Result<Solution> {
  const removal = trial(goal, target, [], []);
  if (!removal.ok) return removal;
  if (succeeds(removal.value)) return solved(removal.value);

  // A table that is left empty goes, which may uncover a lower rule. Then its keys stay and change their value.
  const needy = removal.value.harmed.length > 0 ? unmetNames(goal) : removal.value.unmet;
  const general = trial(goal, target, needy, []);
  if (!general.ok) return general;
  const { views, unmet, harmed } = general.value;
  if (succeeds(general.value)) return solved(general.value);

  const forAgent = harmed.length > 0 ? needy : unmet;
  const [here, inLayer] = harmed.length > 0 ? removal.value.views : views;
  const outranked = forAgent.find((name) => isOutranked(goal, here, name));
  if (outranked !== undefined) return overruled(goal, here, outranked);
  // An entry for an agent that only a higher layer knows would create that agent everywhere.
  if (here.agent !== inLayer.agent) return failure(goal, general.value);
  const forAll = harmed.length > 0 ? [] : needy.filter((name) => isMet(goal, inLayer, name));
  const last = trial(goal, target, forAll, forAgent);
  if (!last.ok) return last;
  return succeeds(last.value) ? solved(last.value, forAgent) : failure(goal, last.value);
}

/** A higher layer that denies a skill, or allows it by name, has the say. An agent's rule is no way around that. */
function isOutranked(goal: Goal, config: Config, name: string): boolean {
  const rule = ruleFinder(config.rules)(name);
  if (!rule || isMet(goal, config, name)) return false;
  const isHigher = config.sources.indexOf(sourceOf(config, rule)) >= endOf(goal);
  return isHigher && (rule.action === 'deny' || !isWildcard(rule.key ?? '*'));
}

function failure(goal: Goal, { views, unmet: [name], harmed }: Trial): Refusal {
  if (name !== undefined) return overruled(goal, views.find((view) => !isMet(goal, view, name)) as Config, name);
  const others = listed(harmed.map((other) => (other === ANY_OTHER ? 'skills that are added later' : other)));
  const odd = goal.names.find((wanted) => isWildcard(keyFor(wanted)) || /[\\/]/.test(wanted));
  return odd === undefined
    ? refuse(
        'too_broad',
        `A rule in this scope would also change the permission of ${others}. Edit the rules by hand.`,
        { kind: 'use-layer' },
      )
    : refuse(
        'too_broad',
        `A rule cannot tell the name ${odd} from ${others}, since patterns have no escape.`,
        'Rename the skill.',
      );
}

function overruled(goal: Goal, config: Config, name: string): Refusal {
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
