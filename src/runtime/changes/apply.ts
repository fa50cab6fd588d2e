import type { Environment } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import type { Discovery } from '../model/skill.ts';
import { ok, type Result } from '../result.ts';
import type { Outcome, Step } from './commit.ts';
import type { Intent, Plan } from './plan.ts';

/** Writes nothing. */
export const planIntent = (host: Host, env: Environment, discovery: Discovery, intent: Intent) =>
  host.plan(env, discovery, intent);

/** Makes any change. `plan` runs once more under the lock, so it must read what it changes afresh. */
export async function applyPlan(
  origin: Pick<Step, 'host' | 'across'>,
  env: Environment,
  plan: () => Result<Plan> | Promise<Result<Plan>>,
  dryRun = false,
): Promise<Outcome> {
  const planStep = async (): Promise<Result<Step>> => {
    const planned = await plan();
    const { project, options } = env;
    return planned.ok ? ok({ ...planned.value, ...origin, type: 'change', project, options }) : planned;
  };
  // On demand, since a command that only shows a plan needs no journal.
  const { commit } = await import('./commit.ts');
  return commit(env, planStep, dryRun);
}

export const applyIntent = (host: Host, env: Environment, discovery: Discovery, intent: Intent, dryRun = false) =>
  applyPlan({ host: host.id }, env, () => host.plan(env, discovery, intent), dryRun);
