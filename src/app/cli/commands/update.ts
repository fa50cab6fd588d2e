import { checkUnchanged } from '../../../runtime/hosts/apply.ts';
import { planUpdate } from '../../../runtime/lifecycle/add.ts';
import { updateDiff } from '../../present/copies.ts';
import { withDiff } from '../answers.ts';
import { canAsk } from '../ask.ts';
import { loadView, type Run } from '../command.ts';
import { applyAsked, fileChangeAnswer } from '../file-change.ts';
import { skillsFor } from '../targets.ts';

export const run: Run = async (request) => {
  const { setting, args, options } = request;
  const view = await loadView(setting, 'full');
  const rows = skillsFor(view, args);
  if (!rows.ok) return rows;
  const skills = rows.value.map(({ skill }) => skill);
  const update = await planUpdate(view, skills);
  if (!update.ok) return update;
  const diff = updateDiff(update.value);
  const answer = await fileChangeAnswer(
    view,
    await applyAsked(request, () => checkUnchanged(update.value.plan), { diff }),
  );
  return canAsk(options) && !options.dryRun ? answer : withDiff(answer, diff);
};
