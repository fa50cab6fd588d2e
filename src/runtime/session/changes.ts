// Previews and makes changes, and reports each in one form: its files, its reach and its effect on each catalog.

import type { LibraryView } from '../catalog/view.ts';
import { effectBetween, nameSkills } from '../catalog/what-if.ts';
import type { PlannedChange } from '../changes/commit.ts';
import { findReplacementWarnings, reachesOf } from '../changes/reach.ts';
import { holdExitWith } from '../disk/lock.ts';
import { hostsInUse } from '../features/agents/views.ts';
import { hostById } from '../hosts/index.ts';
import type { Effect, NamedSkill } from '../model/effect.ts';
import type { Host } from '../model/host.ts';
import type { JobOptions } from '../model/job.ts';
import {
  ACCEPTED_OWNER,
  describeDone,
  describePlanned,
  isEmptyPlan,
  type KeyChange,
  type MoveSummary,
  summarizeMove,
  touchesSkills,
  writesBytes,
} from '../model/plan.ts';
import type { Remedy } from '../model/problem.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import type { CatalogTotals, HostInfo } from './data.ts';
import { hostInfo } from './hosts.ts';
import { type Library, totalsOf } from './library.ts';
import type { ChangeExtras, PlanHandle, PreparedChange } from './plans.ts';
import { heldPlan, holdPlans } from './plans.ts';
import { findPowersOfChange, type PowersOfChange } from './powers.ts';
import { type ChangeRequest, prepareRequest } from './requests.ts';
import { describeDropped, describeSurprises } from './surprises.ts';

export type { KeyChange, MoveSummary };

/** The signal can cancel the planning, but never the write. */
export interface ChangeOptions extends JobOptions {
  /** Report the effect on each host of the grid, and not only on the session's own. */
  acrossAgents?: boolean;
  /** Only preview it if replacing one of its files needs a warning. */
  unlessWarned?: boolean;
}

interface HostEffect {
  host: HostInfo;
  effect: Effect;
  before: CatalogTotals;
  after: CatalogTotals;
  /** Where the model does not get the copy that the user would expect. */
  surprises: readonly Remedy[];
}

export interface ChangeReport
  extends ChangeExtras,
    Pick<PlannedChange, 'type' | 'of' | 'host' | 'across' | 'project' | 'action' | 'refs' | 'notes'> {
  done: boolean;
  /** For a change that is not done, what to apply. */
  handle: PlanHandle;
  /** Of its journal entry. Absent if nothing was written. */
  id?: string;
  /** Absent for a change to several hosts. */
  hostLabel?: string;
  /** "disable pdf". */
  title: string;
  /** The same, or "disabled pdf", 'undid "disable pdf"' or "changed nothing". */
  summary: string;
  isEmpty: boolean;
  warnings: readonly string[];
  files: readonly { path: string; host?: string; keys: readonly KeyChange[]; isRemoved: boolean }[];
  moves?: readonly MoveSummary[];
  /** How far each write reaches. One that is not `onlyIn` a project holds in all. */
  reaches: readonly { hostLabel?: string; onlyIn?: string; byName?: boolean }[];
  /** Before it is done, only for the hosts whose catalog can be foretold. */
  effects: readonly HostEffect[];
  /** Before a switch is made, the skills that it covers. */
  switched: readonly NamedSkill[];
  powers: PowersOfChange;
}

interface HeldPlan {
  handle: PlanHandle;
  prepared: PreparedChange;
}

async function findPlan(library: Library, change: ChangeRequest | PlanHandle, job: JobOptions) {
  if (typeof change === 'number') {
    const held = heldPlan(library, change);
    return held ? ok({ handle: change, prepared: held }) : refuse('stale_plan', 'That plan is no longer there.');
  }
  const prepared = await prepareRequest(library, change, job);
  job.signal?.throwIfAborted();
  return prepared.ok
    ? ok({ handle: holdPlans(library, prepared.value)[0] as number, prepared: prepared.value })
    : prepared;
}

const onPlan =
  (act: typeof previewHeld) => async (library: Library, change: ChangeRequest | PlanHandle, options: ChangeOptions) => {
    const found = await findPlan(library, change, options);
    return found.ok ? act(library, found.value, options) : found;
  };

export const previewChange = onPlan(previewHeld);
export const applyChange = onPlan(applyHeld);

const viewsToReport = (library: Library, { acrossAgents }: ChangeOptions) =>
  (acrossAgents ? library.agentViews : undefined) ?? (library.isScanned() ? [library.view] : []);

async function previewHeld(
  library: Library,
  { handle, prepared }: HeldPlan,
  options: ChangeOptions,
): Promise<Result<ChangeReport>> {
  const outcome = await prepared.attempt(true);
  if (!outcome.ok) return outcome;
  const views = viewsToReport(library, options);
  const afterwards = views.map((view) => prepared.simulate?.(view));
  const refs = new Set(outcome.value.refs);
  const { across, host } = outcome.value;
  const own = views.filter((view, index) => (across || view.host.id === host) && afterwards[index]);
  const report = reportOf(library, prepared, outcome.value, views, afterwards);
  return ok({
    ...(await withArrivalNotes(report, library, outcome.value, options)),
    ...(await prepared.extras?.(false)),
    powers: prepared.powers ?? (await findPowersOfChange(outcome.value, views, afterwards, options)),
    handle,
    switched: own.flatMap(({ report, inventory }) =>
      nameSkills(
        report,
        inventory.skills.filter(({ ref }) => refs.has(ref)),
      ),
    ),
  });
}

async function applyHeld(
  library: Library,
  { handle, prepared }: HeldPlan,
  options: ChangeOptions,
): Promise<Result<ChangeReport>> {
  if (options.unlessWarned && findReplacementWarnings(library.env, prepared.replaces ?? []).length > 0)
    return previewHeld(library, { handle, prepared }, options);

  const before = viewsToReport(library, options);
  if (library.hooks.holdExit) holdExitWith(library.hooks.holdExit);
  library.writeCount++;
  library.isWriting = true;
  try {
    const outcome = await prepared.attempt(false);
    const step = outcome.ok && outcome.value.id ? outcome.value : undefined;
    // An undo may put back a setting that decides where the host looks. A library that is followed sees that by itself.
    if (step && (touchesSkills(step) || (step.type !== 'change' && !library.following))) await library.rescan();
    if (step?.edits.some(({ host }) => host === ACCEPTED_OWNER)) await library.changes?.compareAgain();
    else library.rereadSettings();
    library.announce();
    if (!outcome.ok) return outcome;
    const afterwards = outcome.value.done ? viewsToReport(library, options) : [];
    const plain = reportOf(library, prepared, outcome.value, before, afterwards);
    const report = await withArrivalNotes(plain, library, outcome.value, {});
    const powers = prepared.powers ?? (await findPowersOfChange(outcome.value, before, afterwards, {}));
    return ok({ ...report, ...(await prepared.extras?.(true)), powers, handle, switched: [] });
  } finally {
    library.isWriting = false;
    holdPlans(library);
  }
}

/** It goes by the plan alone, so it covers every kind of change that adds a skill's folder or a link to one. */
async function withArrivalNotes<Report extends Pick<ChangeReport, 'notes'>>(
  report: Report,
  library: Library,
  step: PlannedChange & { done: boolean },
  job: JobOptions,
): Promise<Report> {
  if (step.type !== 'change' || !step.moves?.some(({ kind }) => kind === 'create')) return report;
  const { describeArrivals } = await import('../features/doctor/arrivals.ts');
  const hosts = hostsInUse(library.env, library.host, hostById(step.host) ?? library.host);
  const loadView = async (host: Host) =>
    viewsToReport(library, { acrossAgents: true }).find((view) => view.host.id === host.id) ??
    ((await library.loadViews([host], 'head', job))[0] as LibraryView);
  return { ...report, notes: [...report.notes, ...(await describeArrivals(library.env, step, hosts, loadView, job))] };
}

function summarize(step: PlannedChange, done: boolean): string {
  if (step.type === 'change' && isEmptyPlan(step)) return `${done ? 'changed' : 'change'} nothing`;
  if (step.type === 'change') return done ? describeDone(step) : describePlanned(step);
  const verb = done ? { undo: 'undid', redo: 'redid' }[step.type] : step.type;
  return `${verb} "${describePlanned(step)}"`;
}

function reportOf(
  { env }: Library,
  { notesOn }: PreparedChange,
  step: PlannedChange & { done: boolean; id?: string },
  before: readonly LibraryView[],
  afterwards: readonly (LibraryView | undefined)[],
): Omit<ChangeReport, 'handle' | 'switched' | 'powers'> {
  const { done, id, type, of, host, across, project, action, refs, warnings = [] } = step;
  const notes = [...afterwards.flatMap((after) => (after && notesOn?.(after)) ?? []), ...step.notes];
  const effects = before.flatMap((view) => {
    const after = afterwards.find((other) => other?.host.id === view.host.id);
    if (!after) return [];
    const surprises = (before.length === 1 || view.host.id === host ? describeSurprises : describeDropped)(after, step);
    const totals = { before: totalsOf(view), after: totalsOf(after) };
    return { host: hostInfo(view.host), effect: effectBetween(view, after), ...totals, surprises };
  });
  return {
    ...{ done, id, type, of, host, across, project, action, refs, notes, warnings, effects },
    hostLabel: hostById(host)?.label,
    title: describePlanned(step),
    summary: summarize(step, done),
    isEmpty: isEmptyPlan(step),
    files: step.edits.filter(writesBytes).map(({ path, host, keys, after }) => ({
      path,
      host,
      keys: host === ACCEPTED_OWNER ? [] : keys,
      isRemoved: !after,
    })),
    moves: step.moves?.map(summarizeMove),
    reaches: reachesOf({ ...env, project }, step).map(({ host, onlyIn, byName }) => ({
      hostLabel: hostById(host ?? '')?.label,
      onlyIn,
      byName,
    })),
  };
}
