import { loadViews } from '../../../runtime/agents/views.ts';
import type { Direction } from '../../../runtime/changes/undo.ts';
import { revert } from '../../../runtime/hosts/apply.ts';
import { HOSTS, hostById } from '../../../runtime/hosts/index.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { changeAnswer, sharedChangeAnswer } from '../answers.ts';
import type { Run } from '../command.ts';
import { hostsOf } from '../grid.ts';

/** `undo` and `redo`. */
export const run: Run = async (request) => {
  const { name, setting, args, options } = request;
  const inLine = options.host === undefined || options.host === ALL_HOSTS ? HOSTS : [setting.host];
  const attempt = (dryRun?: boolean) => revert(inLine, setting.env, name as Direction, args[0], dryRun);
  // The effect is told for the agents that the change was made for.
  const preview = await attempt(true);
  if (!preview.ok && options.dryRun) return preview;
  const owner = preview.ok ? hostById(preview.value.host) : setting.host;
  const hosts = owner ? [owner] : hostsOf(request);
  const before = await loadViews(hosts, setting);
  const outcome = options.dryRun ? preview : await attempt();
  const after = await loadViews(hosts, setting);
  if (owner && before[0]) return changeAnswer(before[0], outcome, undefined, after[0]);
  return sharedChangeAnswer(
    setting.env,
    before.map((view, index) => ({ before: view, rescanned: after[index] })),
    outcome,
  );
};
