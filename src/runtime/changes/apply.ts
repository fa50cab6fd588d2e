import type { Environment } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import type { Discovery } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';
import { listed } from '../wording.ts';
import type { Outcome, Step } from './commit.ts';
import { type Intent, type Plan, refsIn, switchesIn } from './plan.ts';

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
  const mixed = 'also' in intent && intent.also?.length ? intent : undefined;
  const cause = (mixed ? switchesIn(mixed) : [intent]).map((part) => unsupportedBy(host, part)).find(Boolean);
  if (cause) return refuse('unsupported', cause);
  const planned = (await host.writer()).plan(env, discovery, intent);
  if (!planned.ok) return planned;
  if (!mixed) return ok({ ...planned.value, targets: 'refs' in intent ? intent.refs : planned.value.refs });
  const covered = new Set(planned.value.refs);
  return refsIn(mixed).every((ref) => covered.has(ref))
    ? planned
    : refuse('unsupported', `${host.label} takes one kind of switch at a time.`);
}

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
  applyPlan({ host: host.id }, env, () => planIntent(host, env, discovery, intent), dryRun);
