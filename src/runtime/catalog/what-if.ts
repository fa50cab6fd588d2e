import { memoizeWeak } from '../model/collections.ts';
import type { ChangedSkill, Effect, NamedSkill } from '../model/effect.ts';
import type { Host } from '../model/host.ts';
import { type Intent, type SetIntent, type SwitchIntent, switchesIn } from '../model/intent.ts';
import { type Decision, isCut, type Selection, type SkillSelectionReport } from '../model/report.ts';
import { findMisreading, verdictOf } from '../model/row.ts';
import type { Inventory, Skill } from '../model/skill.ts';
import type { LibraryView } from './view.ts';

const sharedNamesIn = memoizeWeak(({ decisions }: SkillSelectionReport) => {
  const [seen, shared] = [new Set<string>(), new Set<string>()];
  for (const { name } of decisions) (seen.has(name) ? shared : seen).add(name);
  return shared;
});

export const nameSkills = (report: SkillSelectionReport, skills: readonly Omit<NamedSkill, 'label'>[]): NamedSkill[] =>
  skills.map(({ ref, name }) => ({ ref, name, label: sharedNamesIn(report).has(name) ? ref : name }));

/** Where each listed skill stands in the report. */
const advertisedByRef = memoizeWeak((report: SkillSelectionReport) => {
  const advertised = new Map<string, number>();
  for (let index = 0; advertised.size < report.advertisedCount && index < report.decisions.length; index++) {
    const { ref, reason } = report.decisions[index] as Decision;
    if (reason === 'advertised') advertised.set(ref, index);
  }
  return advertised;
});

export function effectBetween(before: Selection, after: Selection): Effect {
  const [was, is] = [advertisedByRef(before.report), advertisedByRef(after.report)];
  const sharedNames = () => sharedNamesIn((after.report.totalCount > before.report.totalCount ? after : before).report);
  const effect: Record<keyof Effect, ChangedSkill[]> = { entered: [], left: [], grew: [], shrank: [], reread: [] };
  function add(kind: keyof Effect, { ref, name }: Decision, index = -1): void {
    const skill = after.inventory.skills[index];
    const verdict = skill && verdictOf(skill, after.report.decisions[index] as Decision);
    const isHeldBack = skill !== undefined && kind !== 'reread' && (!skill.enabled || skill.mode !== undefined);
    effect[kind].push({ ref, name, label: sharedNames().has(name) ? ref : name, verdict, isHeldBack });
  }

  function kindOfChange(from: number, to: number): keyof Effect | undefined {
    const [old, now] = [before.inventory.skills[from] as Skill, after.inventory.skills[to] as Skill];
    if (old.fingerprint !== now.fingerprint && !findMisreading(old) !== !findMisreading(now)) return 'reread';
    const [earlier, later] = [before.report.decisions[from] as Decision, after.report.decisions[to] as Decision];
    const growth = isCut(earlier) || isCut(later) ? (later.cost ?? 0) - (earlier.cost ?? 0) : 0;
    return growth === 0 ? undefined : growth > 0 ? 'grew' : 'shrank';
  }

  for (const [ref, index] of is) {
    const earlier = was.get(ref);
    const kind = earlier === undefined ? 'entered' : kindOfChange(earlier, index);
    if (kind) add(kind, after.report.decisions[index] as Decision, index);
  }
  let indexes: Map<string, number> | undefined;
  for (const [ref, index] of was) {
    if (is.has(ref)) continue;
    // A switch moves no skill in the inventory, so only a change to the files calls for a search.
    const hasMoved = after.report.decisions[index]?.ref !== ref;
    if (hasMoved) indexes ??= new Map(after.report.decisions.map((decision, at) => [decision.ref, at]));
    add('left', before.report.decisions[index] as Decision, hasMoved ? indexes?.get(ref) : index);
  }
  return effect;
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
