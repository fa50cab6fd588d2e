import { type Intent, type SetIntent, type SwitchIntent, switchesIn } from '../changes/plan.ts';
import { oncePer } from '../collections.ts';
import type { Host } from '../hosts/host.ts';
import type { Inventory } from '../model/skill.ts';
import { counted, listed } from '../wording.ts';
import { type Decision, isCut, type SkillSelectionReport } from './report.ts';
import type { LibraryView } from './view.ts';

/** Who enters and who leaves the catalog, and who stays with more or less of a description. */
export interface Effect {
  entered: readonly Decision[];
  left: readonly Decision[];
  grew: readonly Decision[];
  shrank: readonly Decision[];
  /** A skill's name, or its ref where other copies have that name too. */
  labelOf(skill: Pick<Decision, 'name' | 'ref'>): string;
}

export const isEmptyEffect = ({ entered, left, grew, shrank }: Effect) =>
  entered.length + left.length + grew.length + shrank.length === 0;

const sharedNamesIn = oncePer(({ decisions }: SkillSelectionReport) => {
  const [seen, shared] = [new Set<string>(), new Set<string>()];
  for (const { name } of decisions) (seen.has(name) ? shared : seen).add(name);
  return shared;
});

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
  const fuller = after.totalCount > before.totalCount ? after : before;
  return {
    labelOf: ({ name, ref }) => (sharedNamesIn(fuller).has(name) ? ref : name),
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

/** The library as an intent would leave it. Nothing is read or written. */
export function viewAfter(view: LibraryView, intent: Intent): LibraryView {
  if (intent.action === 'keep' || intent.action === 'dismiss') return view;
  if (intent.action === 'set') return { ...view, report: reportAfterSetting(view, intent) };
  const inventory = supposeAll(view.host, view.inventory, intent);
  return { ...view, inventory, report: view.host.select(inventory, view.context, view) };
}

export const whatIf = (view: LibraryView, intent: Intent) => effectBetween(view.report, viewAfter(view, intent).report);

export const namesOf = (decisions: readonly Decision[], most?: number) =>
  listed(
    decisions.map(({ name }) => name),
    most,
  );

/** "the description of api-docs", or "12 descriptions". */
export const descriptionsOf = (decisions: readonly Decision[]) =>
  decisions.length === 1 ? `the description of ${namesOf(decisions)}` : counted(decisions.length, 'description');

/** "api-docs enters the catalog; old-deploy leaves; 2 descriptions shrink". */
export function describeEffect({ entered, left, grew, shrank, labelOf }: Effect, most?: number): string {
  const clause = (decisions: readonly Decision[], subject: string, verb: string, rest = '') =>
    decisions.length > 0 ? [`${subject} ${verb}${decisions.length === 1 ? 's' : ''}${rest}`] : [];
  const named = (decisions: readonly Decision[]) => listed(decisions.map(labelOf), most);
  const clauses = [
    ...clause(entered, named(entered), 'enter', ' the catalog'),
    ...clause(left, named(left), 'leave', entered.length > 0 ? '' : ' the catalog'),
    ...clause(grew, descriptionsOf(grew), 'grow'),
    ...clause(shrank, descriptionsOf(shrank), 'shrink'),
  ];
  return clauses.join('; ') || 'the same skills reach the model';
}
