// `sync`: makes this machine as the project and the user have recorded it, in one change.

import type { LibraryView } from '../catalog/view.ts';
import { foretell } from '../features/lifecycle/placement.ts';
import { Restorer } from '../features/sources/restore.ts';
import { chooseSteps, findWanted, planSync, type SyncStep } from '../features/sources/sync.ts';
import type { JobOptions } from '../model/job.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { ALL_HOSTS } from '../model/row.ts';
import { listed } from '../model/wording.ts';
import { attemptFor, checkPowers, findReceivers } from './install.ts';
import type { Library } from './library.ts';
import type { PreparedChange } from './plans.ts';

export interface SyncRequest {
  kind: 'sync';
  /** The hosts that get links where they need them. By default, all that are present. */
  to?: readonly string[] | typeof ALL_HOSTS;
  /** Only the project's lock, or only the user's. */
  scope?: string;
  /** No one sees the plan or has agreed to it, so it may neither bring a power that acts by itself nor leave the project. */
  isUnattended?: boolean;
}

function checkInProject(steps: readonly SyncStep[]): Result<unknown> {
  const names = steps.flatMap(({ scope, name }) => (scope === 'user' ? name : []));
  const message = `Nothing was changed: ${listed(names, 8)}, from your own lock, would go outside the project.`;
  return names.length > 0 ? refuse('needs_yes', message, { kind: 'agree', isOutsideProject: true }) : ok(undefined);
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
    const { steps, failures } = await chooseSteps(env, syncing.value, restorer, job);
    const fetched = steps.filter(({ isFetched }) => isFetched);
    const checks = request.isUnattended ? [await checkPowers(fetched, receivers, job), checkInProject(steps)] : [];
    const refusal = checks.find((check) => !check.ok);
    if (refusal) return refusal;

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
