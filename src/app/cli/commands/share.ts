import { wrapped } from '../../../components/prose.ts';
import { planShare } from '../../../runtime/agents/share.ts';
import { fileNamed } from '../../../runtime/agents/targets.ts';
import { loadViews } from '../../../runtime/agents/views.ts';
import { applyPlan } from '../../../runtime/changes/apply.ts';
import { refuse } from '../../../runtime/result.ts';
import { hostFor } from '../../place.ts';
import { describeFiles } from '../../present/change.ts';
import { sharedChangeAnswer } from '../answers.ts';
import { canAsk, confirmed } from '../ask.ts';
import type { Run } from '../command.ts';
import { loadGrid } from '../grid.ts';
import { outputWidth } from '../output.ts';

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
  const share = (dryRun?: boolean) => applyPlan({ host: to.value.id, across: true }, env, plan, dryRun);
  if (!options.dryRun && canAsk(options)) {
    const preview = await share(true);
    if (!preview.ok) return preview;
    const shown = [...describeFiles(env, to.value.id, preview.value), ...preview.value.notes.map((text) => ({ text }))];
    if (!(await confirmed([...wrapped(shown, outputWidth())], `Share ${preview.value.subject}?`)))
      return refuse('declined', 'Nothing was changed.');
  }
  const outcome = await share(options.dryRun);
  const after = await loadViews(hosts, setting);
  return sharedChangeAnswer(
    env,
    grid.views.map((before, index) => ({ before, rescanned: after[index] })),
    outcome,
  );
};
