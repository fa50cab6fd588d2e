import { copiesOf, type SkillRow } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { planIntent } from '../changes/apply.ts';
import type { Plan } from '../changes/plan.ts';
import { ok, type Result, refuse } from '../result.ts';
import { listed } from '../wording.ts';
import { planRemove } from './remove.ts';

/**
 * Settles a review so that the model gets this copy. The other copies keep their values, which hold in other projects
 * too. No switch lets a shadowed copy through, so the copies that come before it go to the trash.
 */
export async function planUseCopy(
  view: LibraryView,
  row: SkillRow,
  others: readonly LibraryView[],
): Promise<Result<Plan>> {
  const { host, env, discovery } = view;
  if (!row.skill.valid)
    return refuse('invalid', `${row.key} is invalid, so the model cannot get it. Mend its file first.`);
  const copies = copiesOf(view, row.id).filter(({ skill }) => skill.valid);
  const refs = copies.map(({ key }) => key);
  const decided = await planIntent(host, env, discovery, { action: 'keep', refs, enable: row.key });
  if (!decided.ok) return decided;
  const plan = { ...decided.value, action: 'use', subject: row.key, targets: [row.key] };

  const earlier = copies.slice(0, refs.indexOf(row.key));
  if (earlier.length === 0) return ok(plan);
  const removal = await planRemove(view, earlier, others);
  if (!removal.ok) return removal;
  const names = listed(earlier.map(({ key }) => key));
  const why = `${host.label} takes the first copy even when that is disabled, so this removes ${names}.`;
  const notes = [why, ...removal.value.notes, ...(plan.edits.length > 0 ? plan.notes : [])];
  return ok({ ...plan, notes, moves: removal.value.moves });
}
