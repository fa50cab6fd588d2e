import type { Decision, SkillSelectionReport } from '../catalog/report.ts';
import { supposeAll } from '../catalog/what-if.ts';
import type { SettingValues } from '../changes/plan.ts';
import { type Flip, intentOf } from './flips.ts';
import { leastEnough } from './search.ts';
import { type Bench, isEligible, isFull } from './trials.ts';

const WINDOW_STEP = 1000;
const MOST_STEPS = 2 ** 17;

/** Why no plan exists. All of it holds with every other skill given up that can be. */
export interface Shortfall {
  /** The targets that are still not whole. */
  lacking: readonly Decision[];
  /** The skills that are no targets and still take room: dependencies, and those that no switch takes out alone. */
  staying: readonly Decision[];
  budget: number;
  unit: SkillSelectionReport['unit'];
  /** The budget that would do, where that can be told. */
  needed?: number;
  /** A context window, and settings, of which either would do. */
  window?: number;
  values?: SettingValues;
}

export function shortfallOf(bench: Bench, utmost: readonly Flip[]): Shortfall {
  const { host, context, targets, layer } = bench;
  const inventory = supposeAll(host, bench.inventory, intentOf(bench, utmost));
  const report = host.select(inventory, context);
  const wanted = targets.map((index) => report.decisions[index] as Decision);
  const isEnough = ({ decisions }: SkillSelectionReport) => targets.every((index) => isFull(decisions[index]));

  const under = (steps: number) => host.select(inventory, { ...context, contextWindow: (steps + 1) * WINDOW_STEP });
  const steps = isEnough(under(MOST_STEPS)) ? leastEnough(MOST_STEPS, (count) => isEnough(under(count))) : undefined;

  const values = host.tuning?.toFit({ inventory, report }, context)?.values ?? {};
  const tuned = host.tuning && host.select(host.tuning.suppose(inventory, { action: 'set', values, layer }), context);
  const helps = tuned && isEnough(tuned);

  const isTarget = new Set(wanted);
  const reached = helps ? tuned : steps === undefined ? undefined : under(steps);
  return {
    lacking: wanted.filter((decision) => !isFull(decision)),
    staying: report.decisions.filter((decision) => isEligible(decision) && !isTarget.has(decision)),
    budget: report.budget ?? 0,
    unit: report.unit,
    needed: reached?.unit === report.unit ? (reached.budget ?? undefined) : wholeCost(report, wanted),
    window: steps === undefined ? undefined : (steps + 1) * WINDOW_STEP,
    values: helps ? values : undefined,
  };
}

/** Known only while each entry is whole or left out. */
function wholeCost({ overhead, budget }: SkillSelectionReport, entries: readonly Decision[]): number | undefined {
  if (entries.some((entry) => entry.fit && !isFull(entry))) return undefined;
  const parts = [...overhead, ...entries.map(({ cost, needs }) => ({ cost: cost ?? needs ?? 0 }))];
  const total = parts.reduce((sum, { cost }) => sum + cost, 0);
  return total > (budget ?? 0) ? total : undefined;
}
