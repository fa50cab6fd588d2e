import { type Intent, type SetIntent, type SwitchIntent, switchesIn } from '../changes/plan.ts';
import { oncePer } from '../collections.ts';
import type { Host } from '../hosts/host.ts';
import type { Inventory } from '../skills/types.ts';
import { counted, listed } from '../wording.ts';
import { type Decision, isCut, type SkillSelectionReport } from './report.ts';
import type { LibraryView } from './view.ts';

/** Who enters and who leaves the catalog, and who stays with more or less of a description. */
export interface Effect {
  entered: readonly Decision[];
  left: readonly Decision[];
  grew: readonly Decision[];
  shrank: readonly Decision[];
}

export const isEmptyEffect = (effect: Effect) => Object.values(effect).every(({ length }) => length === 0);

const advertisedByRef = oncePer((report: SkillSelectionReport) => {
  const advertised = new Map<string, Decision>();
  for (const decision of report.decisions) {
    if (decision.reason === 'advertised' && advertised.set(decision.ref, decision).size === report.advertisedCount)
      break;
  }
  return advertised;
});

export function effectBetween(before: SkillSelectionReport, after: SkillSelectionReport): Effect {
  const [was, is] = [advertisedByRef(before), advertisedByRef(after)];
  const growthOf = (decision: Decision) => {
    const earlier = was.get(decision.ref);
    return earlier && (isCut(earlier) || isCut(decision)) ? (decision.cost ?? 0) - (earlier.cost ?? 0) : 0;
  };
  const present = [...is.values()];
  return {
    entered: present.filter(({ ref }) => !was.has(ref)),
    left: [...was.values()].filter(({ ref }) => !is.has(ref)),
    grew: present.filter((decision) => growthOf(decision) > 0),
    shrank: present.filter((decision) => growthOf(decision) < 0),
  };
}

export const reportAfterSetting = ({ host, inventory, context }: LibraryView, intent: SetIntent) =>
  host.select(host.tuning?.suppose(inventory, intent) ?? inventory, context);

export const supposeAll = (host: Host, inventory: Inventory, intent: SwitchIntent) =>
  switchesIn(intent).reduce((earlier, one) => host.suppose(earlier, one), inventory);

export function whatIf(view: LibraryView, intent: Intent): Effect {
  const { host, inventory, context, report } = view;
  if (intent.action === 'keep' || intent.action === 'dismiss') return { entered: [], left: [], grew: [], shrank: [] };
  if (intent.action === 'set') return effectBetween(report, reportAfterSetting(view, intent));
  return effectBetween(report, host.select(supposeAll(host, inventory, intent), context, view));
}

export const namesOf = (decisions: readonly Decision[], most?: number) =>
  listed(
    decisions.map(({ name }) => name),
    most,
  );

/** "the description of api-docs", or "12 descriptions". */
export const descriptionsOf = (decisions: readonly Decision[]) =>
  decisions.length === 1 ? `the description of ${namesOf(decisions)}` : counted(decisions.length, 'description');

/** "api-docs enters the catalog; old-deploy leaves; 2 descriptions shrink". */
export function describeEffect({ entered, left, grew, shrank }: Effect, most?: number): string {
  const clause = (decisions: readonly Decision[], subject: string, verb: string, rest = '') =>
    decisions.length > 0 ? [`${subject} ${verb}${decisions.length === 1 ? 's' : ''}${rest}`] : [];
  // Where one copy takes over from another, the names alone would be the same.
  const leaving = new Set(left.map(({ name }) => name));
  const isHandover = entered.some(({ name }) => leaving.has(name));
  const named = (decisions: readonly Decision[]) =>
    listed(
      decisions.map(({ name, ref }) => (isHandover ? ref : name)),
      most,
    );
  const clauses = [
    ...clause(entered, named(entered), 'enter', ' the catalog'),
    ...clause(left, named(left), 'leave', entered.length > 0 ? '' : ' the catalog'),
    ...clause(grew, descriptionsOf(grew), 'grow'),
    ...clause(shrank, descriptionsOf(shrank), 'shrink'),
  ];
  return clauses.join('; ') || 'the same skills reach the model';
}
