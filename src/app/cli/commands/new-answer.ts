import path from 'node:path';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { applyPlan } from '../../../runtime/changes/apply.ts';
import type { Plan } from '../../../runtime/changes/plan.ts';
import { ok, type Result } from '../../../runtime/result.ts';
import { SKILL_FILE } from '../../../runtime/skills/strays.ts';
import { standingOf } from '../../present/copies.ts';
import { changeAnswer } from '../answers.ts';
import { type Answer, loadView, type Request } from '../command.ts';

/** Adds a skill, and says how it then stands. */
export async function addSkill(
  { setting, options }: Request,
  plan: (view: LibraryView) => Result<Plan> | Promise<Result<Plan>>,
): Promise<Result<Answer>> {
  const view = await loadView(setting, 'head');
  const outcome = await applyPlan({ host: view.host.id }, view.env, () => plan(view), options.dryRun);
  if (!outcome.ok || !outcome.value.done) return changeAnswer(view, outcome);
  const after = await loadView(setting, 'head');
  const { moves = [], notes } = outcome.value;
  const standing = moves.flatMap((move) => standingOf(after, path.join(move.path, SKILL_FILE)));
  return changeAnswer(view, ok({ ...outcome.value, notes: [...notes, ...standing] }), undefined, after);
}
