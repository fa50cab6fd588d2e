import type { PlannedEdit } from '../../changes/plan.ts';
import type { Environment } from '../../environment.ts';
import { ok, type Refusal, type Result, refuse } from '../../result.ts';
import { listed } from '../../wording.ts';
import { type Config, configOf, describeRule, type Source, sourceOf } from './config.ts';
import { editOf } from './config-edit.ts';
import { type Action, changesFor } from './rule-changes.ts';
import { actionOn, isWildcard, keyFor, ruleFinder } from './rules.ts';

export interface Wish {
  env: Environment;
  config: Config;
  layer: string;
  action: Action;
  names: readonly string[];
  /** The names whose permission must stay as it is. */
  others: readonly string[];
}

/** The config in effect here, and that of the layer with those below it, which is in effect elsewhere too. */
type Views = readonly [here: Config, inLayer: Config];

const endOf = ({ config, layer }: Wish) => config.sources.findLastIndex((source) => source.layer === layer) + 1;

const viewsOf = (wish: Wish, here: Config): Views => [here, configOf(here.sources.slice(0, endOf(wish)))];

const isMet = ({ action }: Wish, { rules }: Config, name: string) =>
  (actionOn(rules, name) === 'deny') === (action === 'deny');

export function unmetNames(wish: Wish, views = viewsOf(wish, wish.config)): string[] {
  return wish.names.filter((name) => !views.every((view) => isMet(wish, view, name)));
}

/** Stands for the skills that are added later. */
const ANY_OTHER = '\0'.repeat(256);

interface Trial {
  edit: PlannedEdit;
  views: Views;
  unmet: readonly string[];
  /** Other names that it would switch. */
  harmed: readonly string[];
}

/** Makes the edit in memory, and merges what OpenCode would read from those bytes. */
function trial(wish: Wish, target: Source, forAll: readonly string[], forAgent: readonly string[]): Result<Trial> {
  const { env, config, action, others } = wish;
  const drop = unmetNames(wish);
  const edited = editOf(env, target, [
    ...changesFor(config, target, action, { drop, put: forAll }),
    ...changesFor(config, target, action, { drop, put: forAgent, agent: config.agent }),
  ]);
  if (!edited.ok) return edited;
  const { edit, document } = edited.value;
  const sources = config.sources.map((source) => (source.path === target.path ? { ...source, document } : source));
  const [before, views] = [viewsOf(wish, config), viewsOf(wish, configOf(sources))];
  const harmed = [...others, ANY_OTHER].filter((name) =>
    views.some(({ rules }, index) => actionOn(rules, name) !== actionOn((before[index] as Config).rules, name)),
  );
  return ok({ edit, views, unmet: unmetNames(wish, views), harmed });
}

const succeeds = ({ unmet, harmed }: Trial) => unmet.length + harmed.length === 0;

export interface Solution {
  edit: PlannedEdit;
  /** All that OpenCode reads, with the edit made. */
  sources: readonly Source[];
  /** The names that got a rule in the default agent's own table. */
  forAgent: readonly string[];
}

const solved = ({ edit, views: [{ sources }] }: Trial, forAgent: readonly string[] = []) =>
  ok({ edit, sources, forAgent });

/** The least that works in one file: keys removed, else keys for every agent, else keys for the default agent. */
export function solve(wish: Wish, target: Source): Result<Solution> {
  const removal = trial(wish, target, [], []);
  if (!removal.ok) return removal;
  if (succeeds(removal.value)) return solved(removal.value);

  // A table that is left empty goes, which may uncover a lower rule. Then its keys stay and change their value.
  const needy = removal.value.harmed.length > 0 ? unmetNames(wish) : removal.value.unmet;
  const general = trial(wish, target, needy, []);
  if (!general.ok) return general;
  const { views, unmet, harmed } = general.value;
  if (succeeds(general.value)) return solved(general.value);

  const forAgent = harmed.length > 0 ? needy : unmet;
  const [here, inLayer] = harmed.length > 0 ? removal.value.views : views;
  const outranked = forAgent.find((name) => isOutranked(wish, here, name));
  if (outranked !== undefined) return overruled(wish, here, outranked);
  // An entry for an agent that only a higher layer knows would create that agent everywhere.
  if (here.agent !== inLayer.agent) return failure(wish, general.value);
  const forAll = harmed.length > 0 ? [] : needy.filter((name) => isMet(wish, inLayer, name));
  const last = trial(wish, target, forAll, forAgent);
  if (!last.ok) return last;
  return succeeds(last.value) ? solved(last.value, forAgent) : failure(wish, last.value);
}

/** A higher layer that denies a skill, or allows it by name, has the say. An agent's rule is no way around that. */
function isOutranked(wish: Wish, config: Config, name: string): boolean {
  const rule = ruleFinder(config.rules)(name);
  if (!rule || isMet(wish, config, name)) return false;
  const isHigher = config.sources.indexOf(sourceOf(config, rule)) >= endOf(wish);
  return isHigher && (rule.action === 'deny' || !isWildcard(rule.key ?? '*'));
}

function failure(wish: Wish, { views, unmet: [name], harmed }: Trial): Refusal {
  if (name !== undefined) return overruled(wish, views.find((view) => !isMet(wish, view, name)) as Config, name);
  const others = listed(harmed.map((other) => (other === ANY_OTHER ? 'skills that are added later' : other)));
  const odd = wish.names.find((wanted) => isWildcard(keyFor(wanted)) || /[\\/]/.test(wanted));
  return refuse(
    'too_broad',
    odd === undefined
      ? `A rule in this scope would also change the permission of ${others}. Use the other --scope, or edit the rules by hand.`
      : `A rule cannot tell the name ${odd} from ${others}, since patterns have no escape. Rename the skill.`,
  );
}

function overruled(wish: Wish, config: Config, name: string): Refusal {
  const rule = ruleFinder(config.rules)(name);
  if (!rule)
    return refuse('no_effect', `A higher layer replaces the rules of the ${wish.layer} scope. Add the rule there.`);
  const { layer } = sourceOf(config, rule);
  const remedy =
    layer && layer !== wish.layer ? `Use --scope ${layer}, or remove that rule.` : 'Change or remove that rule.';
  return refuse(
    'no_effect',
    `${describeRule(config, rule)} decides on ${name}, so a switch in the ${wish.layer} scope would have no effect. ${remedy}`,
  );
}
