import { type Direction, revert } from '../../../runtime/changes/revert.ts';
import { changeAnswer } from '../answers.ts';
import { loadView, type Run } from '../command.ts';

/** `undo` and `redo`. */
export const run: Run = async ({ name, setting, args: [id], options }) => {
  const view = await loadView(setting, 'head');
  const outcome = await revert([view.host], view.env, name as Direction, id, options.dryRun);
  return changeAnswer(view, outcome, undefined, await loadView(setting, 'head'));
};
