// The other way to make room, which is a larger budget: the setting that would do, and what it costs.

import type { LibraryView } from '../../catalog/view.ts';
import { reportAfterSetting, simulateAll } from '../../catalog/what-if.ts';
import { fittingOf } from '../../catalog/windows.ts';
import type { SetIntent, SettingValues } from '../../model/intent.ts';
import type { Plan } from '../../model/plan.ts';
import { type Decision, type SkillSelectionReport, tokensSent } from '../../model/report.ts';
import type { Refusal } from '../../model/result.ts';
import { competesForRoom, intentOf, isFull, type SearchScope, type SwitchCandidate } from './candidates.ts';
import { leastEnough } from './search.ts';

const WINDOW_STEP = 1000;
const MOST_WINDOW_STEPS = 2 ** 17;

/** A change to the host's budget settings, which switches no skill. */
export interface BudgetChange {
  intent: SetIntent;
  plan: Plan;
  after: SkillSelectionReport;
  /** What the catalog adds to each request, now and with the change. */
  tokensBefore: number;
  tokens: number;
}

const allFull = (indexes: readonly number[], { decisions }: SkillSelectionReport) =>
  indexes.every((index) => isFull(decisions[index]));

/** The settings that turn descriptions on, where the host sends none whatever its budget is. */
export const settingsForDescriptions = (view: LibraryView): SettingValues =>
  Object.fromEntries(Object.entries(fittingOf(view)?.values ?? {}).filter(([, value]) => typeof value === 'boolean'));

/** The numbers of two significant digits from a hundredth of `most` upwards, and last `most` itself. */
function roundNumbersUpTo(most: number): number[] {
  const top = Math.floor(Math.log10(most));
  const numbers = [top - 3, top - 2, top - 1].flatMap((power) =>
    Array.from({ length: 90 }, (_, at) => Number(`${at + 10}e${power}`)),
  );
  return [...numbers.filter((number) => number >= most / 100 && number < most), most];
}

/** The least of the host's budget that gets the targets in full. `most` are the values that send the most. */
function leastValuesFor(
  targets: readonly number[],
  most: SettingValues,
  under: (values: SettingValues) => SkillSelectionReport,
) {
  const [key, limit] = Object.entries(most).find(([, value]) => typeof value === 'number') ?? [];
  if (key === undefined || typeof limit !== 'number') return most;
  const { [key]: _, ...rest } = most;
  const others = allFull(targets, under({ [key]: limit })) ? {} : rest;
  if (Object.keys(others).length > 0 && allFull(targets, under(others))) return others;
  const steps = roundNumbersUpTo(limit).filter((step) => limit <= 1 || Number.isInteger(step));
  const valuesAt = (step: number) => ({ ...others, [key]: steps[step] as number });
  return valuesAt(leastEnough(steps.length - 1, (step) => allFull(targets, under(valuesAt(step)))));
}

/**
 * The smallest change of the budget that gets the targets in full, or with no targets, every skill that it can. Where
 * none is enough, it is the change that turns descriptions on, if they are off.
 */
function findBudgetChange(view: LibraryView, targets: readonly number[], layer: string | undefined) {
  const fitting = fittingOf(view);
  if (!fitting || Object.keys(fitting.values).length === 0) return undefined;
  const intentFor = (values: SettingValues): SetIntent => ({ action: 'set', values, layer });
  const under = (values: SettingValues) => reportAfterSetting(view, intentFor(values));
  const largest = under(fitting.values);
  let { values } = fitting;
  if (!allFull(targets, largest)) values = settingsForDescriptions(view);
  else if (targets.length > 0) values = leastValuesFor(targets, values, under);
  if (Object.keys(values).length === 0) return undefined;

  const after = under(values);
  return { intent: intentFor(values), after, tokensBefore: tokensSent(view.report), tokens: tokensSent(after) };
}

export async function planBudgetChange(
  view: LibraryView,
  targets: readonly number[],
  layer: string | undefined,
): Promise<BudgetChange | undefined> {
  const change = findBudgetChange(view, targets, layer);
  const planned = change && (await view.host.plan(view.env, view.discovery, change.intent));
  return change && planned?.ok && planned.value.edits.length > 0 ? { ...change, plan: planned.value } : undefined;
}

/** A change of the budget that only the user can make. `how` is a sentence. */
export interface BudgetAdvice extends Pick<BudgetChange, 'tokens' | 'tokensBefore'> {
  values: SettingValues;
  how: string;
}

export function adviseBudgetChange(view: LibraryView, targets: readonly number[]): BudgetAdvice | undefined {
  const how = fittingOf(view)?.byHand;
  const change = how ? findBudgetChange(view, targets, undefined) : undefined;
  if (!how || !change) return undefined;
  return { values: change.intent.values, tokens: change.tokens, tokensBefore: change.tokensBefore, how };
}

/** Why no switches are enough. All of it holds with every other skill given up that can be. */
export interface Shortfall {
  /** The targets that are still not whole. */
  lacking: readonly Decision[];
  /** The other skills that still take room: dependencies, and those that no switch takes out alone. */
  staying: readonly Decision[];
  /** The host's refusal to switch off one of those that no target needs. */
  refusal?: Refusal;
  budget: number;
  unit: SkillSelectionReport['unit'];
  /** The budget that would do, where that can be told. */
  needed?: number;
  /** A context window, and settings, of which either would do. */
  window?: number;
  values?: SettingValues;
}

export function measureShortfall(scope: SearchScope, allSwitches: readonly SwitchCandidate[]): Shortfall {
  const { host, context, targets, layer } = scope;
  const inventory = simulateAll(host, scope.inventory, intentOf(scope, allSwitches));
  const report = host.select(inventory, context);
  const wanted = targets.map((index) => report.decisions[index] as Decision);

  const under = (steps: number) => host.select(inventory, { ...context, contextWindow: (steps + 1) * WINDOW_STEP });
  const isEnough = (steps: number) => allFull(targets, under(steps));
  const steps = isEnough(MOST_WINDOW_STEPS) ? leastEnough(MOST_WINDOW_STEPS, isEnough) : undefined;

  const values = host.budgetSettings?.toFit?.({ inventory, report }, context)?.values ?? {};
  const tuned =
    host.budgetSettings &&
    host.select(host.budgetSettings.simulate(inventory, { action: 'set', values, layer }), context);
  const helps = tuned && allFull(targets, tuned);

  const isTarget = new Set(wanted);
  const reached = helps ? tuned : steps === undefined ? undefined : under(steps);
  return {
    lacking: wanted.filter((decision) => !isFull(decision)),
    staying: report.decisions.filter((decision) => competesForRoom(decision) && !isTarget.has(decision)),
    budget: report.budget ?? 0,
    unit: report.unit,
    needed: reached?.unit === report.unit ? (reached.budget ?? undefined) : costInFull(report, wanted),
    window: steps === undefined ? undefined : (steps + 1) * WINDOW_STEP,
    values: helps ? values : undefined,
  };
}

/** A report tells this only while each entry is whole or left out. */
function costInFull({ overhead, budget }: SkillSelectionReport, entries: readonly Decision[]): number | undefined {
  if (entries.some((entry) => entry.fit && !isFull(entry))) return undefined;
  const parts = [...overhead, ...entries.map(({ cost, needs }) => ({ cost: cost ?? needs ?? 0 }))];
  const total = parts.reduce((sum, { cost }) => sum + cost, 0);
  return total > (budget ?? 0) ? total : undefined;
}
