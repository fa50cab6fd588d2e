// For a host in which each skill of a plugin has a switch of its own, and the plugin's switch overrules them all.
import { type Plugin, pluginOf } from '../model/plugin.ts';
import { ok, type Refusal, type Result, refuse } from '../model/result.ts';
import { type FoundSkill, OFF } from '../model/skill.ts';
import type { KeyEdit } from '../settings/store.ts';
import type { Switches, SwitchRequest } from './description.ts';

/** The skill's plugin, if that is switched off. Such a skill is not loaded, and so shadows no other. */
export function findDisabledPlugin(plugins: readonly Plugin[], skill: FoundSkill): Plugin | undefined {
  const key = pluginOf(skill);
  return key === undefined ? undefined : plugins.find((plugin) => !plugin.enabled && plugin.key === key);
}

/** Refuses to enable a skill of a plugin that is off, unless the request enables that plugin too. */
export function whyPluginBlocks(plugins: readonly Plugin[], request: SwitchRequest): Refusal | undefined {
  for (const skill of request.action === 'enable' ? request.targets : []) {
    const { key, noun = 'plugin' } = findDisabledPlugin(plugins, skill) ?? {};
    if (key === undefined || request.plugins?.includes(key)) continue;
    const remedy = { kind: 'switch-plugin', action: 'enable', plugin: key } as const;
    return refuse('no_effect', `The ${noun} of ${skill.name} is disabled.`, remedy);
  }
  return undefined;
}

interface PluginSwitches<HostSettings> {
  list(settings: HostSettings): readonly Plugin[];
  /** The keys that switch the request's `plugins`. */
  edit(settings: HostSettings, request: SwitchRequest): Result<readonly KeyEdit[]>;
}

/** Adds the switch of each whole plugin to those of single skills. */
export const withPluginSwitches = <HostSettings>(
  plugins: PluginSwitches<HostSettings>,
  ofSkills: Switches<HostSettings>,
): Switches<HostSettings> => ({
  ...ofSkills,
  stateOf(settings) {
    const [stateOf, all] = [ofSkills.stateOf(settings), plugins.list(settings)];
    return (skill) => (findDisabledPlugin(all, skill) ? OFF : stateOf(skill));
  },
  edit(inventory, request) {
    if (!request.plugins?.length) return ofSkills.edit(inventory, request);
    const whole = plugins.edit(inventory.settings, request);
    if (!whole.ok || request.targets.length === 0) return whole;
    const single = ofSkills.edit(inventory, request);
    return single.ok ? ok([...whole.value, ...single.value]) : single;
  },
  whyNoEffect: (before, after, request) =>
    whyPluginBlocks(plugins.list(after.settings), request) ?? ofSkills.whyNoEffect?.(before, after, request),
});
