// A change that is ready to be tried, and the session's hold on it between a preview and its answer.

import type { LibraryView } from '../catalog/view.ts';
import { viewAfter } from '../catalog/what-if.ts';
import type { CommitResult } from '../changes/commit.ts';
import type { Skipped } from '../features/agents/share.ts';
import { otherHosts } from '../features/agents/views.ts';
import type { Receivers } from '../features/lifecycle/placement.ts';
import type { Unmet } from '../features/profiles/switches.ts';
import { applyIntent, applyPlan } from '../hosts/apply.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { JobOptions } from '../model/job.ts';
import type { Plan } from '../model/plan.ts';
import type { Result } from '../model/result.ts';
import { ALL_HOSTS } from '../model/row.ts';
import type { Discovery } from '../model/skill.ts';
import type { Finding } from './findings.ts';
import type { Library } from './library.ts';
import type { PowersOfChange } from './powers.ts';
import type { Repairs } from './repairs.ts';
import type { Intent } from './requests.ts';

/** Names a plan that the session holds. */
export type PlanHandle = number;

/** What only some kinds of change have to tell. */
export interface ChangeExtras {
  /** For an edit, the skill's text as a unified diff. */
  diffs?: readonly { ref?: string; lines: readonly string[] }[];
  repairs?: Repairs;
  /** For an edit: the findings that it brought in, and where its draft is until it is saved. */
  newFindings?: readonly Finding[];
  draftNote?: string;
  /** It brings in files from a repository or an archive, so a person is shown it first. */
  isFetched?: boolean;
  /** For a share or an install, the files that an agent does not get. */
  skipped?: readonly Skipped[];
  /** What a profile asks for and the change does not bring about. */
  unmet?: readonly Unmet[];
  /** For the use of a profile: the members that are not installed, and a free name for the set that was on, if no profile has that. */
  profile?: { name: string; missing: readonly string[]; saveAs?: string };
}

/** A request, ready to be tried as often as needed. */
export interface PreparedChange {
  attempt(dryRun: boolean): Promise<CommitResult>;
  /** The view as the change would leave it, where that is known without writing. */
  simulate?(view: LibraryView): LibraryView | undefined;
  /** What there is to tell of a host's view after the change, beyond the effect on its catalog. */
  notesOn?(after: LibraryView): readonly string[];
  /** The files that it may replace, for a change that can be made without a preview. */
  replaces?: readonly string[];
  /** For a change whose plan does not tell them, since it rewrites parts of a skill. */
  powers?: PowersOfChange;
  /** Called after each attempt, when the library shows its result. */
  extras?(isDone: boolean): ChangeExtras | Promise<ChangeExtras>;
}

const plansOf = memoizeWeak((_: Library) => ({ held: new Map<PlanHandle, PreparedChange>(), lastHandle: 0 }));

/** Holds these plans in place of any earlier ones, each of which keeps a whole view alive. */
export function holdPlans(library: Library, ...changes: readonly PreparedChange[]): PlanHandle[] {
  const plans = plansOf(library);
  plans.held = new Map(changes.map((change) => [++plans.lastHandle, change]));
  return [...plans.held.keys()];
}

export const heldPlan = (library: Library, handle: PlanHandle) => plansOf(library).held.get(handle);

/** A change of one host, which is planned afresh each time that it is tried. */
export const fromPlanner = (
  { host, env }: Pick<Library, 'host' | 'env'>,
  plan: () => Result<Plan> | Promise<Result<Plan>>,
): PreparedChange => ({ attempt: (dryRun) => applyPlan({ host: host.id }, env, plan, dryRun) });

/** Whose change the journal says it is. One agent's change is its own, so that an undo for that agent finds it. */
export const ownerOfChange = (views: readonly LibraryView[], areSeveral = views.length !== 1) =>
  areSeveral ? { host: ALL_HOSTS, across: true } : { host: (views[0] as LibraryView).host.id };

/** For a change that may be for several hosts. */
export function attemptFor({ env }: Library, { views, areSeveral }: Receivers, plan: Parameters<typeof applyPlan>[2]) {
  return (dryRun: boolean) => applyPlan(ownerOfChange(views, areSeveral), env, plan, dryRun);
}

export const prepareIntent = (library: Library, { host, env }: LibraryView, intent: Intent): PreparedChange => ({
  attempt: (dryRun) => applyIntent(host, env, library.discoveryOf(host) as Discovery, intent, dryRun),
  simulate: (view) => (view.host === host ? viewAfter(view, intent) : undefined),
  replaces: host.settingsFiles(env),
});

/** What the other hosts that are present make of the library. A removal must not break what they read. */
export const loadOtherViews = (library: Library, job: JobOptions) =>
  library.loadViews(otherHosts(library.view), 'head', job);
