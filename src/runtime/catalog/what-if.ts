import { memoizeWeak } from '../model/collections.ts';
import type { Effect, NamedSkill } from '../model/effect.ts';
import type { Host } from '../model/host.ts';
import { type Intent, type SetIntent, type SwitchIntent, switchesIn } from '../model/intent.ts';
import { type Decision, isCut, type SkillSelectionReport } from '../model/report.ts';
import type { Inventory } from '../model/skill.ts';
import type { LibraryView } from './view.ts';

const sharedNamesIn = memoizeWeak(({ decisions }: SkillSelectionReport) => {
  const [seen, shared] = [new Set<string>(), new Set<string>()];
  for (const { name } of decisions) (seen.has(name) ? shared : seen).add(name);
  return shared;
});

export const nameSkills = (report: SkillSelectionReport, skills: readonly Omit<NamedSkill, 'label'>[]): NamedSkill[] =>
  skills.map(({ ref, name }) => ({ ref, name, label: sharedNamesIn(report).has(name) ? ref : name }));

const advertisedByRef = memoizeWeak((report: SkillSelectionReport) => {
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
    entered: nameSkills(
      fuller,
      present.filter(({ ref }) => !was.has(ref)),
    ),
    left: nameSkills(
      fuller,
      [...was.values()].filter(({ ref }) => !is.has(ref)),
    ),
    grew: nameSkills(
      fuller,
      present.filter((decision) => growthOf(decision) > 0),
    ),
    shrank: nameSkills(
      fuller,
      present.filter((decision) => growthOf(decision) < 0),
    ),
  };
}

export const reportAfterSetting = ({ host, inventory, context }: LibraryView, intent: SetIntent) =>
  host.select(host.budgetSettings?.simulate(inventory, intent) ?? inventory, context);

export const simulateAll = (host: Host, inventory: Inventory, intent: SwitchIntent) =>
  switchesIn(intent).reduce((earlier, one) => host.simulate(earlier, one), inventory);

/** The library as an intent would leave it. Nothing is read or written. */
export function viewAfter(view: LibraryView, intent: Intent): LibraryView {
  if (intent.action === 'keep' || intent.action === 'dismiss') return view;
  if (intent.action === 'set') return { ...view, report: reportAfterSetting(view, intent) };
  const inventory = simulateAll(view.host, view.inventory, intent);
  return { ...view, inventory, report: view.host.select(inventory, view.context, view) };
}
