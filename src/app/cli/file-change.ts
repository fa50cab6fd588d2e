import type { Line } from '../../components/line.ts';
import { wrapped } from '../../components/prose.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import type { Outcome, Step } from '../../runtime/changes/commit.ts';
import { describePlanned, type Intent, isEmptyPlan, type Plan } from '../../runtime/changes/plan.ts';
import { applyPlan, planIntent } from '../../runtime/hosts/apply.ts';
import { type Result, refuse } from '../../runtime/result.ts';
import { sentence } from '../../runtime/wording.ts';
import { describeFiles, describeNotes } from '../present/change.ts';
import { changeAnswer } from './answers.ts';
import { canAsk, confirmed } from './ask.ts';
import { loadView, type Report, type Request } from './command.ts';
import { outputWidth } from './output.ts';

type Planner = () => Result<Plan> | Promise<Result<Plan>>;

interface Asking {
  origin?: Pick<Step, 'host' | 'across'>;
  diff?: readonly Line[];
  /** For a change that needs no question unless its plan has a warning, or removes something. */
  onlyIfRisky?: boolean;
}

/** Makes a change. A person at a terminal is shown it first, and asked. */
export async function applyAsked(
  { setting: { host, env }, options }: Request,
  plan: Planner,
  { origin = { host: host.id }, diff = [], onlyIfRisky }: Asking = {},
): Promise<Outcome> {
  if (!options.dryRun && canAsk(options)) {
    const preview = await applyPlan(origin, env, plan, true);
    if (!preview.ok) return preview;
    const { value: step } = preview;
    const isRisky = step.warnings?.length || step.moves?.some(({ kind }) => kind === 'trash');
    const shown = [...diff, ...describeFiles(env, step.host, step), ...describeNotes(env, step)];
    const question = sentence(describePlanned(step)).replace(/\.$/, '?');
    if ((onlyIfRisky ? isRisky : !isEmptyPlan(step)) && !(await confirmed(wrapped(shown, outputWidth()), question)))
      return refuse('declined', 'Nothing was changed.');
  }
  return applyPlan(origin, env, plan, options.dryRun);
}

/** Makes a change to the agent's settings, and tells of it. */
export async function intentAnswer(request: Request, view: LibraryView, intent: Intent): Promise<Result<Report>> {
  const plan = () => planIntent(view.host, view.env, view.discovery, intent);
  return changeAnswer(view, await applyAsked(request, plan, { onlyIfRisky: true }), intent);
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
