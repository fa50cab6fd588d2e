// `sync`: makes this machine as the project and the user have recorded it, in one change.

import type { LibraryView } from '../catalog/view.ts';
import { foretell, type Receivers } from '../features/lifecycle/placement.ts';
import { Restorer } from '../features/sources/restore.ts';
import { chooseSteps, findWanted, planSync, type SyncStep } from '../features/sources/sync.ts';
import type { JobOptions } from '../model/job.ts';
import { ok, type Result } from '../model/result.ts';
import { ALL_HOSTS } from '../model/row.ts';
import { attemptFor, findActing, findReceivers } from './install.ts';
import type { Library } from './library.ts';
import type { PreparedChange } from './plans.ts';

export interface SyncRequest {
  kind: 'sync';
  /** The hosts that get links where they need them. By default, all that are present. */
  to?: readonly string[] | typeof ALL_HOSTS;
  /** Only the project's lock, or only the user's. */
  scope?: string;
  /** No one sees the plan or has agreed to it, so a skill with a power that acts by itself, or outside the project, is left out. */
  isUnattended?: boolean;
}

/** The steps that need someone to agree, each with the cause. */
async function findHeld(steps: readonly SyncStep[], receivers: Receivers, job: JobOptions) {
  const held = new Map<SyncStep, string>();
  for (const step of steps) if (step.scope === 'user') held.set(step, 'Your own lock would write outside the project.');
  const fetched = steps.filter(({ isFetched }) => isFetched);
  for (const [step, kinds] of await findActing(fetched, receivers, job))
    held.set(step, `A power acts by itself: ${kinds}.`);
  return held;
}

export async function prepareSync(
  library: Library,
  request: SyncRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const { env } = library;
  const receivers = { ...(await findReceivers(library, { to: request.to ?? ALL_HOSTS }, job)), areSeveral: true };
  const syncing = findWanted(env, receivers, request.scope);
  if (!syncing.ok) return syncing;
  const restorer = new Restorer(env, job);
  try {
    const { steps: chosen, failures } = await chooseSteps(env, syncing.value, restorer, job);
    const held = await findHeld(request.isUnattended ? chosen : [], receivers, job);
    const steps = chosen.filter((step) => !held.has(step));
    for (const [{ name, lock }, message] of held) failures.push({ id: name, path: lock, reason: 'needs_yes', message });

    const foretold = new Map<string, LibraryView | undefined>();
    for (const view of receivers.views) foretold.set(view.host.id, await foretell(view, steps));
    const plan = planSync(env, syncing.value, steps, failures);
    // Switches that belong to the same change are planned here, on the foretold views, and added to its edits.
    return ok({
      attempt: attemptFor(library, receivers, () => ok(plan)),
      simulate: (view) => foretold.get(view.host.id),
      extras: () => ({ isFetched: true, skipped: failures.map((failure) => ({ ...failure, host: ALL_HOSTS })) }),
    });
  } finally {
    restorer.close();
  }
}
