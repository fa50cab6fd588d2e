import { memoizeWeak } from '../model/collections.ts';
import type { Fitting } from '../model/host.ts';
import { overflows } from '../model/report.ts';
import type { LibraryView } from './view.ts';

export const budgetSettings = ({ host, inventory }: LibraryView) => host.tuning?.settings(inventory) ?? [];

/** What would make everything fit, where something does not and the host has settings for it. */
export const fittingOf = memoizeWeak((view: LibraryView): Fitting | null => {
  return (overflows(view.report) && view.host.tuning?.toFit(view, view.context)) || null;
});
