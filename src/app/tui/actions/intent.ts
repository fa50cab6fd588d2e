import type { LibraryView } from '../../../runtime/catalog/view.ts';
import type { Step } from '../../../runtime/changes/commit.ts';
import type { Intent, Plan } from '../../../runtime/changes/plan.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { Result } from '../../../runtime/result.ts';
import type { Change } from '../state.ts';

/** On demand, since the first frame does not need it. */
export const loadWritePath = () => import('../../../runtime/hosts/apply.ts');

/** A change that is planned afresh each time that it is tried. */
export const planChange = (
  origin: Pick<Step, 'host' | 'across'>,
  env: Environment,
  plan: () => Result<Plan> | Promise<Result<Plan>>,
): Change => ({ attempt: async (dryRun) => (await loadWritePath()).applyPlan(origin, env, plan, dryRun) });

export const intentChange = (view: LibraryView, intent: Intent): Change => ({
  attempt: async (dryRun) => (await loadWritePath()).applyIntent(view.host, view.env, view.discovery, intent, dryRun),
  whatIf: { view, intent },
});
