// Turns an intent into requests for a host's switches, and holds the refusals that are the same for every host.
import { type Intent, type SetIntent, SWITCHES, type Switch, switchesIn } from '../model/intent.ts';
import { pluginOf } from '../model/plugin.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { firstError, type Inventory, type Skill } from '../model/skill.ts';
import { counted, listed, listedInFull } from '../model/wording.ts';
import type { Settings } from '../settings/store.ts';
import type { HostInventory, SwitchingDescription, SwitchRequest } from './description.ts';
import { ADMINISTRATOR_ONLY } from './strategies.ts';

type Described = Pick<SwitchingDescription<Settings>, 'label' | 'abilities' | 'layers' | 'plugins'>;

/** Why this host has no such switch, layer or setting. */
export function whyUnsupported(
  { label, abilities = {}, layers, plugins }: Described,
  intent: Intent,
): string | undefined {
  const { action } = intent;
  if ((action === 'pin' || action === 'unpin') && !abilities.pins)
    return `${label} has no pins. To make room in its catalog, disable other skills.`;
  if ((action === 'name-only' || action === 'user-only') && !abilities.modes) return `${label} has no ${action} state.`;
  if ((action === 'keep' || action === 'dismiss') && !abilities.review) return `${label} has no reviews.`;
  if ('wholePlugins' in intent && intent.wholePlugins && !abilities.plugins)
    return plugins
      ? `${label} has a switch for each skill. To switch a whole ${plugins.noun}, give its name.`
      : `${label} has no switch for plugins here.`;
  if ('plugins' in intent && intent.plugins?.length && action !== 'enable' && action !== 'disable')
    return `A whole ${plugins?.noun ?? 'plugin'} can only be enabled or disabled.`;
  const layer = 'layer' in intent ? intent.layer : undefined;
  if (layer === undefined || layers?.includes(layer)) return undefined;
  return layers
    ? `${label} has no ${layer} settings. It has ${listed(layers)}.`
    : `${label} has one settings file, so it takes no scope.`;
}

/** Each switch of an intent, with the skills that its refs name. */
export function toRequests(inventory: Inventory, intent: Exclude<Intent, SetIntent>): Result<SwitchRequest[]> {
  let parts: (Omit<SwitchRequest, 'targets'> & { refs: readonly string[] })[];
  if (intent.action === 'dismiss') {
    const review = inventory.reviews.find(({ id }) => id.toLowerCase() === intent.id.toLowerCase());
    if (!review) return refuse('not_under_review', `${intent.id} is not under review.`);
    parts = [{ action: 'dismiss', reviewed: review.id, refs: review.copies.map(({ ref }) => ref) }];
  } else if (intent.action === 'keep')
    parts = intent.enable ? [{ action: 'enable', refs: [intent.enable] }, intent] : [intent];
  else parts = switchesIn(intent);

  const requests: SwitchRequest[] = [];
  for (const { refs, ...part } of parts) {
    const wanted = new Set(refs);
    requests.push({ ...part, targets: inventory.skills.filter(({ ref }) => wanted.delete(ref)) });
    if (wanted.size > 0) return refuse('not_found', `${listed([...wanted])} is no longer there.`);
  }
  return ok(requests);
}

/** Refuses a target whose own file is invalid. One that only the settings make invalid can still be switched. */
export function whyInvalid({ found }: HostInventory<unknown>, requests: readonly SwitchRequest[]) {
  const invalidRefs = new Set(
    requests.flatMap(({ targets }) => targets.flatMap(({ ref, valid }) => (valid ? [] : ref))),
  );
  const invalid = invalidRefs.size > 0 ? found.find(({ ref, valid }) => !valid && invalidRefs.has(ref)) : undefined;
  if (!invalid) return undefined;
  const error = firstError(invalid);
  const line = error?.line === undefined ? '' : `Line ${error.line}: `;
  return refuse('invalid', `${invalid.ref} is invalid, so no switch affects it. ${line}${error?.message}`);
}

/** The last guard against a write that the host would ignore, where its description has no better words. */
export function whyNotSwitched(after: Inventory, requests: readonly SwitchRequest[]) {
  const wanted = new Map<string, { action: string; enabled: boolean }>();
  for (const { action, targets } of requests) {
    const { enabled }: Partial<Skill> = SWITCHES[action as Switch] ?? {};
    if (enabled !== undefined) for (const { ref } of targets) wanted.set(ref, { action, enabled });
  }
  const unswitched = after.skills
    .filter(({ ref, enabled }) => wanted.get(ref)?.enabled === !enabled)
    .map(({ ref }) => ref);
  const action = wanted.get(unswitched[0] ?? '')?.action;
  return action
    ? refuse(
        'no_effect',
        `Nothing that skilltop can write would ${action} ${listed(unswitched)}.`,
        'Rename it, or switch it by hand.',
      )
    : undefined;
}

/** A plugin that is on or off already needs no write, unless the user has picked the file that is to say so. */
export function withoutSettledPlugins(host: Described, inventory: Inventory, request: SwitchRequest): SwitchRequest {
  const { action, plugins, layer } = request;
  if (!plugins || layer !== undefined) return request;
  const settled = host.plugins
    ?.list(inventory)
    .filter(({ enabled, problem }) => (action === 'enable' ? enabled && !problem : !enabled));
  return { ...request, plugins: plugins.filter((key) => !settled?.some((plugin) => plugin.key === key)) };
}

/** Why a plugin that was named would not be on, or off, afterwards. */
export function whyPluginNotSwitched(host: Described, after: Inventory, requests: readonly SwitchRequest[]) {
  for (const { action, plugins: keys = [] } of requests) {
    const installed = keys.length > 0 ? host.plugins?.list(after) : [];
    for (const key of keys) {
      const plugin = installed?.find((each) => each.key === key);
      if (!plugin) return refuse('not_found', `${key} is no longer there.`);
      const { enabled, setIn, problem } = plugin;
      const noEffect = `That would have no effect on ${key}.`;
      if (enabled !== (action === 'enable') && setIn) {
        const { layer, shown } = setIn;
        const remedy = host.layers?.includes(layer) ? ({ kind: 'use-layer', layer } as const) : ADMINISTRATOR_ONLY;
        return refuse('no_effect', `${noEffect} ${shown} switches it ${enabled ? 'on' : 'off'}, and wins.`, remedy);
      }
      if (enabled && problem) return refuse('no_effect', `${noEffect} ${problem}`);
    }
  }
  return undefined;
}

/** "the plugins a and b". */
export const namePlugins = (keys: readonly string[], noun = 'plugin') =>
  keys.length > 2 ? counted(keys.length, noun) : `the ${noun}${keys.length > 1 ? 's' : ''} ${listed(keys)}`;

/** One note on all that the switches of plugins take along. `ownerOf` gives the plugin that a skill comes and goes with. */
export function noteOnPlugins(
  keys: readonly string[],
  { skills }: Inventory,
  ownerOf: (skill: Skill) => unknown = pluginOf,
  otherParts = 'agents, hooks and servers',
) {
  if (keys.length === 0) return [];
  const owners = new Set<unknown>(keys);
  const count = counted(skills.filter((skill) => owners.has(ownerOf(skill))).length, 'skill');
  const have = keys.length > 1 ? 'they have' : 'it has';
  return [`This switches all of ${listedInFull(keys)}: ${count}, and any ${otherParts} that ${have}.`];
}
