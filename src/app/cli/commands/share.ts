import { planShare } from '../../../runtime/agents/share.ts';
import { fileNamed } from '../../../runtime/agents/targets.ts';
import { loadViews } from '../../../runtime/agents/views.ts';
import { hostFor } from '../../place.ts';
import { sharedChangeAnswer } from '../answers.ts';
import type { Run } from '../command.ts';
import { applyAsked } from '../file-change.ts';
import { loadGrid } from '../grid.ts';

export const run: Run<{ to: string; copy: boolean }> = async (request) => {
  const { setting, args, options } = request;
  const { env } = setting;
  const to = hostFor(env, options.to);
  if (!to.ok) return to;
  const grid = await loadGrid(request, setting.host, to.value);
  const hosts = grid.views.map(({ host }) => host);
  const columnOf = (id: string) => hosts.findIndex((host) => host.id === id);
  const file = fileNamed(grid, args[0] ?? '', columnOf(setting.host.id), columnOf(to.value.id));
  if (!file.ok) return file;

  const plan = () => planShare(file.value, columnOf(to.value.id), options);
  const outcome = await applyAsked(request, plan, { origin: { host: to.value.id, across: true } });
  const after = await loadViews(hosts, setting);
  return sharedChangeAnswer(
    env,
    grid.views.map((before, index) => ({ before, rescanned: after[index] })),
    outcome,
  );
};
