// Runs the search for room in the catalog, and offers what it finds as plans that the session holds.

import type { LibraryView } from '../catalog/view.ts';
import { simulateAll } from '../catalog/what-if.ts';
import { fittingOf } from '../catalog/windows.ts';
import type { BudgetChange, Shortfall } from '../features/fit/budget.ts';
import { isFull, type SwitchCandidate } from '../features/fit/candidates.ts';
import {
  applyBudgetChange,
  applySwitches,
  type Fit,
  type FitRequest,
  givesUp,
  planFit,
  type SwitchPlan,
} from '../features/fit/fit.ts';
import { type FitTarget, RECENT_DAYS } from '../features/fit/targets.ts';
import type { SettingValues } from '../model/intent.ts';
import type { JobOptions } from '../model/job.ts';
import type { SkillSelectionReport } from '../model/report.ts';
import { ok, type Result } from '../model/result.ts';
import { counted } from '../model/wording.ts';
import { type ChangeReport, previewChange } from './changes.ts';
import type { CatalogTotals, HostInfo } from './data.ts';
import { hostInfo } from './hosts.ts';
import { type Library, totalsOf, untilCancelled } from './library.ts';
import type { PreparedChange } from './plans.ts';
import { holdPlans } from './plans.ts';

export type { Shortfall };

export interface FitCatalog extends CatalogTotals {
  targetsInFull: number;
}

interface FitOption {
  preview: ChangeReport;
  after: FitCatalog;
}

export interface SwitchOption extends FitOption {
  /** None where every target is whole already. `uses` counts those of all the skills that a switch affects. */
  switches: readonly (Pick<SwitchCandidate, 'action' | 'ref' | 'plugin'> & { id: string; uses: number })[];
  /** Some skill loses its description or its place. */
  givesUp: boolean;
}

export interface BudgetOption extends FitOption, Pick<BudgetChange, 'tokens' | 'tokensBefore'> {
  values: SettingValues;
}

export interface FitReport
  extends Pick<Fit, 'leftOut' | 'keptOff' | 'dependencies' | 'broken' | 'shortfall' | 'byHand'> {
  host: HostInfo;
  targets: readonly (Pick<FitTarget, 'ref' | 'reason'> & { id: string })[];
  /** How far back a use or an addition makes a skill a default target. */
  recentDays: number;
  hasUsage: boolean;
  before: FitCatalog;
  bySwitches?: SwitchOption;
  byBudget?: BudgetOption;
  /** The host has budget settings, but no value of them alone is enough. */
  budgetFallsShort: boolean;
}

/** The search never yields, but it runs the host's selection all the time. So that is where it can be stopped. */
function interruptible(library: Library, { signal, onProgress }: JobOptions): LibraryView {
  const { view } = library;
  if (!signal) return view;
  let tried = 0;
  const select: typeof view.host.select = (...args) => {
    library.answerWaiting();
    signal.throwIfAborted();
    tried++;
    onProgress?.({ step: `Looking for room: ${counted(tried, 'catalog')} tried`, done: tried, total: 0 });
    return view.host.select(...args);
  };
  return { ...view, host: { ...view.host, select } };
}

export async function runFit(
  library: Library,
  { refs, named, skipNew, layer }: Omit<FitRequest, 'usage' | 'now'>,
  job: JobOptions,
): Promise<Result<FitReport>> {
  await untilCancelled(library.following?.untilUsageIsRead(), job);
  const { view } = library;
  const request = { refs, named, skipNew, layer, usage: view.usage, now: Date.now() };
  const planned = await planFit(interruptible(library, job), request);
  if (!planned.ok) return planned;
  const fit: Fit = { ...planned.value, view };

  const handles = holdPlans(library, ...prepareOptions(fit));
  const previews: ChangeReport[] = [];
  for (const handle of handles) {
    const preview = await previewChange(library, handle, {});
    if (!preview.ok) return preview;
    previews.push(preview.value);
  }
  return ok(reportOnFit(fit, previews));
}

/** `previews` are those of the switches and of the budget change, in that order. */
export function reportOnFit(fit: Fit, previews: readonly ChangeReport[]): FitReport {
  const { view, targets, leftOut, keptOff, dependencies, broken, shortfall, bySwitches, byBudget, byHand } = fit;
  const isGivingUp = bySwitches?.switches.some(givesUp) === true;
  return {
    ...{ leftOut, keptOff, dependencies, broken, shortfall, byHand },
    host: hostInfo(view.host),
    targets: targets.map(({ index, ref, reason }) => ({ ref, reason, id: view.inventory.skills[index]?.id ?? '' })),
    recentDays: RECENT_DAYS,
    hasUsage: view.usage !== undefined,
    before: catalogOf(fit, view.report),
    bySwitches: bySwitches && {
      preview: previews[0] as ChangeReport,
      after: catalogOf(fit, bySwitches.after),
      switches: plainSwitches(view, bySwitches),
      givesUp: isGivingUp,
    },
    byBudget: byBudget && {
      preview: previews.at(-1) as ChangeReport,
      after: catalogOf(fit, byBudget.after),
      values: byBudget.intent.values,
      tokens: byBudget.tokens,
      tokensBefore: byBudget.tokensBefore,
    },
    budgetFallsShort: isGivingUp && !byBudget && fittingOf(view) !== null,
  };
}

/** The switches first. The search has already run the selection that follows each option. */
function prepareOptions(fit: Fit): PreparedChange[] {
  const { view, bySwitches, byBudget } = fit;
  const options: PreparedChange[] = [];
  if (bySwitches)
    options.push({
      attempt: (dryRun) => applySwitches(fit, bySwitches, dryRun),
      simulate: () => ({
        ...view,
        inventory: simulateAll(view.host, view.inventory, bySwitches.intent),
        report: bySwitches.after,
      }),
    });
  if (byBudget)
    options.push({
      attempt: (dryRun) => applyBudgetChange(fit, byBudget, dryRun),
      simulate: () => ({ ...view, report: byBudget.after }),
    });
  return options;
}

const catalogOf = ({ targets, view: { inventory } }: Fit, report: SkillSelectionReport): FitCatalog => ({
  ...totalsOf({ inventory, report }),
  targetsInFull: targets.filter(({ index }) => isFull(report.decisions[index])).length,
});

function plainSwitches({ inventory: { skills }, usage }: LibraryView, { switches }: SwitchPlan) {
  const usesOf = (index: number) => usage?.[skills[index]?.ref ?? '']?.count ?? 0;
  return switches.map(({ action, ref, plugin, index, affected }) => ({
    ...{ action, ref, plugin },
    id: skills[index]?.id ?? '',
    uses: affected.reduce((sum, each) => sum + usesOf(each), 0),
  }));
}
