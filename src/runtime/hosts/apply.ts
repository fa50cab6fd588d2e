// Makes and undoes changes for the hosts. The write path knows no host, so this hands it what it needs of them.
// That path is loaded on demand, since a command that only shows a plan needs no journal.
import type { CommitResult, PlannedChange } from '../changes/commit.ts';
import type { Journal } from '../changes/journal.ts';
import type { FindOwner } from '../changes/reversal.ts';
import type { Direction } from '../changes/undo.ts';
import { readIfPresent } from '../disk/files.ts';
import type { Environment } from '../model/environment.ts';
import type { Host } from '../model/host.ts';
import type { Intent } from '../model/intent.ts';
import { type Plan, sameBytes } from '../model/plan.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import type { Discovery } from '../model/skill.ts';
import { Scanner } from '../scan/scanner.ts';
import { hostById } from './index.ts';

/** Finds the host that owns a settings file: among `hosts`, which need not be in `HOSTS`, and then among all. */
const findOwnerAmong =
  (hosts: readonly Host[] = []): FindOwner =>
  (hostId) => {
    const host = hosts.find(({ id }) => id === hostId) ?? hostById(hostId);
    return (
      host && {
        checkWritable: (env, file) => host.checkWritable(env, file),
        planRestore: async (env, file, keys) =>
          host.planRestore(env, await host.discover(env, new Scanner(env), 'head'), file, keys),
      }
    );
  };

/** Makes any change. `plan` runs once more under the lock, so it must read what it changes afresh. */
export async function applyPlan(
  origin: Pick<PlannedChange, 'host' | 'across'>,
  env: Environment,
  plan: () => Result<Plan> | Promise<Result<Plan>>,
  dryRun = false,
): Promise<CommitResult> {
  const planChange = async (): Promise<Result<PlannedChange>> => {
    const planned = await plan();
    const { project, options } = env;
    return planned.ok ? ok({ ...planned.value, ...origin, type: 'change', project, options }) : planned;
  };
  const { commit } = await import('../changes/commit.ts');
  return commit(env, findOwnerAmong(), planChange, dryRun);
}

export const applyIntent = (host: Host, env: Environment, discovery: Discovery, intent: Intent, dryRun = false) =>
  applyPlan({ host: host.id }, env, () => host.plan(env, discovery, intent), dryRun);

/** The plan, unless a file has changed since it was made and shown. */
export function checkUnchanged(plan: Plan): Result<Plan> {
  const changed = plan.edits.find(({ path, before }) => !sameBytes(readIfPresent(path), before));
  return changed ? refuse('conflict', `Nothing was changed: ${changed.path} has been changed meanwhile.`) : ok(plan);
}

/** Undoes or redoes the change named, or else the next in line among those that concern these hosts in this project. */
export async function revert(
  hosts: readonly Host[],
  env: Environment,
  direction: Direction,
  id?: string,
  dryRun = false,
): Promise<CommitResult> {
  const { commit } = await import('../changes/commit.ts');
  const { planRevert } = await import('../changes/undo.ts');
  const findOwner = findOwnerAmong(hosts);
  const planChange = (journal: () => Journal) => planRevert({ env, findOwner, direction, id, hosts }, journal());
  return commit(env, findOwner, planChange, dryRun);
}

/** Finishes or rolls back what a dead writer left. Returns a sentence for each change that it rolled back. */
export async function recoverFromCrash(env: Environment): Promise<string[]> {
  return (await import('../changes/recovery.ts')).settleDeadWriters(env, findOwnerAmong());
}
