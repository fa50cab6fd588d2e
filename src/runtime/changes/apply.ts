import type { Environment } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import { ok, type Result, refuse } from '../result.ts';
import type { Discovery } from '../skills/types.ts';
import { listed } from '../wording.ts';
import { commit, type Outcome, type Step } from './commit.ts';
import type { Intent, Plan } from './plan.ts';

/** Why this host has no such switch, layer or setting. Its writer never sees such an intent. */
export function unsupportedBy({ label, abilities, layers, tuning }: Host, intent: Intent): string | undefined {
  const { action } = intent;
  if ((action === 'pin' || action === 'unpin') && !abilities.pins)
    return `${label} has no pins. To make room in its catalog, disable other skills.`;
  if ((action === 'name-only' || action === 'user-only') && !abilities.modes) return `${label} has no ${action} state.`;
  if ((action === 'keep' || action === 'dismiss') && !abilities.review) return `${label} has no reviews.`;
  if (action === 'set' && !tuning) return `${label} has no budget settings.`;
  if ('wholePlugins' in intent && intent.wholePlugins && !abilities.plugins)
    return `${label} has no switch for plugins here.`;
  const layer = 'layer' in intent ? intent.layer : undefined;
  if (layer === undefined || layers?.includes(layer)) return undefined;
  return layers
    ? `${label} has no ${layer} settings. It has ${listed(layers)}.`
    : `${label} has one settings file, so it takes no scope.`;
}

/** Writes nothing. */
export async function planIntent(
  host: Host,
  env: Environment,
  discovery: Discovery,
  intent: Intent,
): Promise<Result<Plan>> {
  const cause = unsupportedBy(host, intent);
  return cause ? refuse('unsupported', cause) : (await host.writer()).plan(env, discovery, intent);
}

/** Makes any change. `plan` runs once more under the lock, so it must read what it changes afresh. */
export function applyPlan(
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
  return commit(env, planStep, dryRun);
}

export const applyIntent = (host: Host, env: Environment, discovery: Discovery, intent: Intent, dryRun = false) =>
  applyPlan({ host: host.id }, env, () => planIntent(host, env, discovery, intent), dryRun);
