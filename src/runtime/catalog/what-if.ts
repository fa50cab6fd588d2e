import type { Intent } from '../changes/plan.ts';
import { listed } from '../wording.ts';
import type { Decision, SkillSelectionReport } from './report.ts';
import type { LibraryView } from './view.ts';

/** Who enters and who leaves the catalog. */
export interface Effect {
  entered: readonly Decision[];
  left: readonly Decision[];
}

export const isEmptyEffect = ({ entered, left }: Effect) => entered.length + left.length === 0;

const advertised = (report: SkillSelectionReport) => report.decisions.filter(({ reason }) => reason === 'advertised');

export function effectBetween(before: SkillSelectionReport, after: SkillSelectionReport): Effect {
  const without = (decisions: Decision[], others: Decision[]) => {
    const refs = new Set(others.map(({ ref }) => ref));
    return decisions.filter(({ ref }) => !refs.has(ref));
  };
  const [was, is] = [advertised(before), advertised(after)];
  return { entered: without(is, was), left: without(was, is) };
}

export function whatIf(view: LibraryView, intent: Intent): Effect {
  const { host, inventory, context, report } = view;
  if (intent.action === 'keep' || intent.action === 'dismiss') return { entered: [], left: [] };
  return effectBetween(report, host.select(host.suppose(inventory, intent), context, view));
}

export const namesOf = (decisions: readonly Decision[], most?: number) =>
  listed(
    decisions.map(({ name }) => name),
    most,
  );

/** "api-docs enters the catalog; old-deploy leaves". */
export function describeEffect({ entered, left }: Effect, most?: number): string {
  const clause = (decisions: readonly Decision[], verb: string) =>
    decisions.length > 0 ? [`${namesOf(decisions, most)} ${verb}${decisions.length === 1 ? 's' : ''}`] : [];
  const [first, second] = [...clause(entered, 'enter'), ...clause(left, 'leave')];
  if (!first) return 'the same skills reach the model';
  return `${first} the catalog${second ? `; ${second}` : ''}`;
}
