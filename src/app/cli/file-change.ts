import type { Line } from '../../components/line.ts';
import { wrapped } from '../../components/prose.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import { applyPlan } from '../../runtime/changes/apply.ts';
import type { Outcome, Step } from '../../runtime/changes/commit.ts';
import { describePlanned, isEmptyPlan, type Plan } from '../../runtime/changes/plan.ts';
import { type Result, refuse } from '../../runtime/result.ts';
import { sentence } from '../../runtime/wording.ts';
import { describeFiles } from '../present/change.ts';
import { changeAnswer } from './answers.ts';
import { canAsk, confirmed } from './ask.ts';
import { loadView, type Report, type Request } from './command.ts';
import { outputWidth } from './output.ts';

type Planner = () => Result<Plan> | Promise<Result<Plan>>;

/** Makes a change. A person at a terminal is shown it first, and asked. */
export async function applyAsked(
  { setting: { host, env }, options }: Request,
  plan: Planner,
  { origin = { host: host.id }, diff = [] }: { origin?: Pick<Step, 'host' | 'across'>; diff?: readonly Line[] } = {},
): Promise<Outcome> {
  if (!options.dryRun && canAsk(options)) {
    const preview = await applyPlan(origin, env, plan, true);
    if (!preview.ok) return preview;
    const { value: step } = preview;
    const shown = [...diff, ...describeFiles(env, step.host, step), ...step.notes.map((text) => ({ text }))];
    const question = sentence(describePlanned(step)).replace(/\.$/, '?');
    if (!isEmptyPlan(step) && !(await confirmed(wrapped(shown, outputWidth()), question)))
      return refuse('declined', 'Nothing was changed.');
  }
  return applyPlan(origin, env, plan, options.dryRun);
}

/** The answer to a change of skill files, whose effect takes a new scan to tell. */
export async function fileChangeAnswer(before: LibraryView, outcome: Outcome): Promise<Result<Report>> {
  return changeAnswer(
    before,
    outcome,
    undefined,
    outcome.ok && outcome.value.id ? await loadView(before, 'head') : undefined,
  );
}
