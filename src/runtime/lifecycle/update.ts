import type { LibraryView } from '../catalog/view.ts';
import type { Plan, PlannedEdit, PlannedMove } from '../changes/plan.ts';
import { subjectOf } from '../changes/targets.ts';
import type { FoundSkill } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';
import { checkReadable } from './add.ts';
import type { ManagedSources } from './types.ts';

export interface Update {
  plan: Plan;
  /** The edit of each skill's own file. */
  renewals: readonly { skill: FoundSkill; edit: PlannedEdit }[];
}

/** Refuses a new version that the agent would skip. */
async function renewalOf({ host, env }: LibraryView, managed: ManagedSources, skill: FoundSkill) {
  const planned = managed.planUpdate(env, skill);
  const text = planned.ok ? planned.value.edits[0]?.after : undefined;
  if (!text) return planned;
  const read = (_: string, most: number) => ({ bytes: text.subarray(0, most), whole: text.length <= most });
  const readable = await checkReadable(host, skill.path, `the new version of ${skill.ref}`, read);
  return readable.ok ? planned : readable;
}

/** Renews these managed skills, or none of them. Without any, it renews all that can be, and notes the rest. */
export async function planUpdate(view: LibraryView, named: readonly FoundSkill[]): Promise<Result<Update>> {
  const { host, discovery } = view;
  const managed = await host.managed?.();
  if (!managed) return refuse('unsupported', `${host.label} has no managed skills.`);
  const renewals: Update['renewals'][number][] = [];
  const edits: PlannedEdit[] = [];
  const moves: PlannedMove[] = [];
  const notes: string[] = [];
  for (const skill of named.length > 0
    ? named
    : discovery.skills.filter(({ provenance }) => provenance?.updateStatus)) {
    const planned = await renewalOf(view, managed, skill);
    if (!planned.ok && named.length > 0) return planned;
    if (!planned.ok) notes.push(planned.message);
    else if (planned.value.edits[0]) {
      renewals.push({ skill, edit: planned.value.edits[0] });
      edits.push(...planned.value.edits);
      moves.push(...planned.value.moves);
    }
  }
  const skills = renewals.map(({ skill }) => skill);
  if (skills.length === 0 && notes.length === 0) notes.push('There is no newer version.');
  const plan = {
    action: 'update',
    subject: subjectOf(skills, discovery),
    refs: skills.map(({ ref }) => ref),
    notes,
    edits,
    moves,
  };
  return ok({ plan, renewals });
}
