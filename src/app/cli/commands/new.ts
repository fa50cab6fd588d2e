import { applyPlan } from '../../../runtime/hosts/apply.ts';
import { planNew } from '../../../runtime/lifecycle/add.ts';
import { loadView, type Run } from '../command.ts';
import { fileChangeAnswer } from '../file-change.ts';

export const run: Run<{ root: string; description: string }> = async ({ setting, args: [name = ''], options }) => {
  const view = await loadView(setting, 'head');
  const plan = () => planNew(view, name, options);
  return fileChangeAnswer(view, await applyPlan({ host: view.host.id }, view.env, plan, options.dryRun));
};
