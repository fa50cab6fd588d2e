// A catalog against the model's window: its share of it, the result under other windows, and the setting that would fit it.
import { memoizeWeak } from '../model/collections.ts';
import type { Fitting, Host } from '../model/host.ts';
import { overflows, type SkillSelectionReport, toTokens, USUAL_WINDOWS } from '../model/report.ts';
import type { LibraryView, Setting } from './view.ts';

/** Whether the host works its window out from a model's id and its own settings. */
export const followsModel = (host: Host) => host.models !== undefined && !host.modelIsUnknown;

/** The window that the budget follows: the one given, else that of the host's model, else its default. */
const windowInEffect = ({ host, context, report }: Setting & { report?: SkillSelectionReport }) =>
  context.contextWindow ?? report?.contextWindow ?? host.defaultWindow;

/** A host that follows a model takes any id, and guesses the window of one that is not in its table. */
export const isUnknownModel = (host: Host, id: string) =>
  followsModel(host) && !host.models?.some((model) => model.id === id) && !host.knowsModel?.(id);

/** The model in effect, if it is unknown. */
export const unknownModelOf = ({ host, report: { model } }: LibraryView) =>
  model !== undefined && isUnknownModel(host, model) ? model : undefined;

/** Windows that give the same catalog. */
interface WindowGroup {
  /** From the smallest. An unknown window comes first. */
  windows: (number | undefined)[];
  budgets: number[];
  report: SkillSelectionReport;
}

const areAlike = (a: SkillSelectionReport, b: SkillSelectionReport) =>
  a.used === b.used && a.decisions.every(({ cost }, index) => cost === b.decisions[index]?.cost);

/** The same library under an unknown window, the usual ones and the present one. */
export const compareWindows = memoizeWeak((view: LibraryView): WindowGroup[] => {
  const { host, inventory, context } = view;
  const present = windowInEffect(view);
  const unknown = present === undefined || (host.defaultWindow === undefined && !followsModel(host)) ? [undefined] : [];
  const known = [...new Set(USUAL_WINDOWS.concat(present ?? []))].sort((a, b) => a - b);
  const groups: WindowGroup[] = [];
  for (const size of [...unknown, ...known]) {
    const report = size === present ? view.report : host.select(inventory, { ...context, contextWindow: size }, view);
    const group = groups.find((other) => areAlike(other.report, report));
    group?.windows.push(size);
    group?.budgets.push(report.budget ?? 0);
    if (!group) groups.push({ windows: [size], budgets: [report.budget ?? 0], report });
  }
  return groups;
});

/** What a catalog without a budget takes of the window, on every request. */
export function loadOf(view: LibraryView): { tokens: number; window?: number; share?: number } {
  const tokens = toTokens(view.report.used, view.report);
  const window = windowInEffect(view);
  return { tokens, window, share: window && tokens / window };
}

export const budgetSettings = ({ host, inventory }: LibraryView) => host.budgetSettings?.list(inventory) ?? [];

/** What would make everything fit, where something does not and the host has settings for it. */
export const fittingOf = memoizeWeak((view: LibraryView): Fitting | null => {
  return (overflows(view.report) && view.host.budgetSettings?.toFit?.(view, view.context)) || null;
});
