// Claude Code's switches: `skillOverrides` for a skill, and `enabledPlugins` for all of a plugin.

import { memoizeWeak } from '../../model/collections.ts';
import { SWITCHES, type Switch } from '../../model/intent.ts';
import { valueAt } from '../../model/json.ts';
import type { KeyChange } from '../../model/plan.ts';
import type { Problem } from '../../model/problem.ts';
import { ok, type Refusal, type Result, refuse } from '../../model/result.ts';
import { type Discovery, type FoundSkill, type Mode, NONE, type Skill } from '../../model/skill.ts';
import { NO_PROJECT } from '../../settings/store.ts';
import type { Switches, SwitchRequest } from '../description.ts';
import { ADMINISTRATOR_ONLY } from '../strategies.ts';
import { namePlugins, noteOnPlugins } from '../switch-requests.ts';
import { callChecker } from './calls.ts';
import { whyDisabled, whyInvalid } from './catalog.ts';
import { isFolderPlugin, isPluginOn, type MergedSettings, mergeLayers } from './merged-settings.ts';
import { LABEL } from './paths.ts';
import { pluginsThatDiffer } from './settings.ts';
import type { Layer, Layers, Override } from './settings-file.ts';
import { isSwitchedOn, noteOnDependent, pluginFault, type Setup, whyNotLoaded } from './setup.ts';
import { type CauseAndRemedy, type ClaudeSettings, owningPlugin, type PluginFacts, skillData } from './types.ts';

const MODE_BY_OVERRIDE: Partial<Record<Override, Mode>> = {
  'name-only': 'name-only',
  'user-invocable-only': 'user-only',
};

const OVERRIDE_BY_ACTION: Partial<Record<SwitchRequest['action'], Override>> = {
  enable: 'on',
  disable: 'off',
  'name-only': 'name-only',
  'user-only': 'user-invocable-only',
};

/**
 * The file to write: the named layer, or else the local one. Without a project it is the user's, since a local file
 * would hold only in the home folder.
 */
export function findLayer({ files }: Layers, named: string | undefined): Result<Layer> {
  const wanted = named ?? (files.some(({ layer }) => layer === 'project') ? 'local' : 'user');
  const found = files.find(({ layer }) => layer === wanted);
  if (found?.fault) return refuse(found.fault.reason, `${found.fault.message} Correct that.`, { kind: 'use-layer' });
  return found ? ok(found) : NO_PROJECT;
}

/**
 * The dependencies of a plugin, at any depth, that are switched off. The client's own `plugin enable` switches these on
 * too.
 */
function dependenciesToEnable(plugin: string, setup: Setup): string[] {
  const reached = new Set([plugin]);
  for (const key of reached) for (const needed of setup.installed.get(key)?.needs ?? []) reached.add(needed);
  return [...reached].slice(1).filter((key) => {
    const facts = setup.installed.get(key);
    return facts && !isSwitchedOn(setup, facts);
  });
}

/** By id, the key of the plugin that a skill's folder also is. */
const pluginsOfFolders = memoizeWeak(({ skills }: Discovery) => {
  const keys = new Map<string, string>();
  for (const skill of skills) {
    const { partOf } = skillData(skill);
    if (partOf && isFolderPlugin(partOf)) keys.set(skill.id, partOf);
  }
  return keys;
});

/** `skillOverrides` does not stop the hooks and servers of this plugin. A switch covers every copy of the id. */
function pluginOfFolder(skill: FoundSkill, { discovery, setup }: ClaudeSettings): PluginFacts | undefined {
  const key = skill.plugin === undefined ? pluginsOfFolders(discovery).get(skill.id) : undefined;
  return key === undefined ? undefined : setup.installed.get(key);
}

/** The value that makes the plugin of a skill's folder go off or come back with it. Nothing where it needs none. */
function valueForFolder(skill: Skill, plugin: PluginFacts, isOn: boolean, setup: Setup, below: MergedSettings) {
  if (setup.plugins.get(plugin.key)?.from.layer === 'managed') return undefined;
  if (!isOn) return isSwitchedOn(setup, plugin) ? { after: false } : undefined;
  // A namesake that is on already says nothing about this plugin.
  if (skill.enabled || isPluginOn(setup, plugin.key)) return undefined;
  return { after: isSwitchedOn(below, plugin) ? undefined : true };
}

/** The keys that a switch changes in one file. It leaves out a plugin's skill unless the whole plugin is meant. */
function keysToSwitch(
  settings: ClaudeSettings,
  target: Layer,
  { action, wholePlugins, targets, plugins = [] }: SwitchRequest,
): KeyChange[] {
  const { layers, setup } = settings;
  const below = mergeLayers({ ...layers, files: layers.files.slice(layers.files.indexOf(target) + 1) });
  const keys = new Map<string, KeyChange>();
  const setKey = (path: readonly string[], after: unknown) => {
    const before = valueAt(target.values, path);
    if (before !== after) keys.set(path.join('.'), { path, before, after });
  };
  const ofTargets = wholePlugins ? targets.flatMap(({ plugin }) => plugin ?? []) : [];
  for (const plugin of new Set([...plugins, ...ofTargets])) {
    if (action === 'disable') setKey(['enabledPlugins', plugin], false);
    if (action === 'enable')
      for (const key of [plugin, ...dependenciesToEnable(plugin, setup)]) setKey(['enabledPlugins', key], true);
  }
  for (const skill of targets) {
    const { id, plugin } = skill;
    if (plugin !== undefined) continue;
    // No key means on, so `on` is written only to beat a lower file.
    const isDefault = action === 'enable' && (below.overrides.get(id)?.value ?? 'on') === 'on';
    setKey(['skillOverrides', id], isDefault ? undefined : OVERRIDE_BY_ACTION[action]);
    const { partOf } = skillData(skill);
    const ofFolder = pluginOfFolder(skill, settings);
    const value = ofFolder && valueForFolder(skill, ofFolder, action !== 'disable', setup, below);
    if (value) setKey(['enabledPlugins', ofFolder.key], value.after);
    else if (wholePlugins && action !== 'disable' && partOf && !isPluginOn(setup, partOf))
      setKey(['enabledPlugins', partOf], true);
  }
  return [...keys.values()];
}

const idsIn = memoizeWeak(({ skills }: Discovery) => new Set(skills.map(({ id }) => id)));

/**
 * A warning on a key of `skillOverrides` that was probably meant for this skill, but that the client does not apply to
 * it.
 */
function ignoredOverride(skill: FoundSkill, { setup: { overrides }, discovery }: ClaudeSettings): Problem | undefined {
  const { id, plugin } = skill;
  const { alias } = skillData(skill);
  if (plugin === undefined && (alias ?? id) === id) return undefined;
  const meansThis = (key: string | undefined) =>
    key !== undefined && overrides.has(key) && (key === id || !idsIn(discovery).has(key));
  const key = (plugin === undefined ? [alias] : [id, alias, id.slice(id.indexOf(':') + 1)]).find(meansThis);
  if (key === undefined) return undefined;
  const why = plugin
    ? `a plugin's skills ignore it, and only all of ${plugin} can be switched`
    : `the key must be "${id}"`;
  const message = `skillOverrides has "${key}" in ${overrides.get(key)?.from.shown}, to no effect: ${why}.`;
  return { code: 'ignored_override', severity: 'warning', message };
}

/** A warning on a skill that is off, while the plugin that its folder also is still loads. */
function pluginStillOn(skill: Skill, { setup }: ClaudeSettings): Problem | undefined {
  const { partOf: plugin } = skillData(skill);
  if (!plugin || !isFolderPlugin(plugin) || setup.overrides.get(skill.id)?.value !== 'off') return undefined;
  if (whyNotLoaded(skill, setup) || setup.stoppedPlugins.has(plugin) || setup.installed.get(plugin)?.fault)
    return undefined;
  const from = setup.plugins.get(plugin)?.from;
  return {
    code: 'plugin_still_on',
    severity: 'warning',
    message: `It is off, but its folder is also the plugin ${plugin}, which is on${from ? ` in ${from.shown}` : ''}. Any hooks and servers that it has still run.`,
    remedy: from?.layer === 'managed' ? ADMINISTRATOR_ONLY : { kind: 'switch-plugin', action: 'disable', plugin },
  };
}

/** The refusal of a write that a higher layer would overrule. */
export function beatenBy(key: string, winner: Layer, target: Layer): Refusal {
  const remedy =
    winner.layer === 'managed' ? ADMINISTRATOR_ONLY : ({ kind: 'use-layer', layer: winner.layer } as const);
  return refuse(
    'no_effect',
    `A change to ${target.shown} would have no effect: ${winner.shown} sets ${key} and wins.`,
    remedy,
  );
}

function whyPluginIgnores(
  { id, plugin }: Skill,
  { action, wholePlugins, plugins }: SwitchRequest,
): Refusal | undefined {
  if (plugin === undefined) return undefined;
  const message = `${LABEL} ignores skillOverrides for ${id}, and can switch only its whole plugin.`;
  if (action !== 'enable' && action !== 'disable') return refuse('plugin_skill', message, { kind: 'unpack', plugin });
  if (wholePlugins || plugins?.includes(plugin)) return undefined;
  return refuse('plugin_skill', message, { kind: 'switch-plugin', action, plugin, skill: id });
}

/** Why the edit does not give a skill the state that was asked for. `skill` and `setup` have the edit applied. */
function whyStateUnchanged(skill: Skill, request: SwitchRequest, setup: Setup, target: Layer): Refusal | undefined {
  const noEffect = ({ cause, remedy }: CauseAndRemedy) =>
    refuse('no_effect', `That would have no effect on ${skill.id}. ${cause}`, remedy);
  const wanted: Partial<Skill> = SWITCHES[request.action as Switch];
  if (wanted.enabled && !skill.valid) return noEffect(whyInvalid(skill, setup));
  if (skill.enabled === wanted.enabled && (!skill.enabled || skill.mode === wanted.mode)) return undefined;
  if (skill.id === '__proto__')
    return refuse('no_effect', `${LABEL} ignores the key __proto__.`, 'Rename the skill to switch it.');
  const plugin = owningPlugin(skill);
  const dependsOnPlugin = plugin && (skill.plugin || !isPluginOn(setup, plugin));
  const [key, given] = dependsOnPlugin
    ? [plugin, setup.plugins.get(plugin)]
    : [skill.id, setup.overrides.get(skill.id)];
  const mayWriteIt = !dependsOnPlugin || request.wholePlugins || (!skill.plugin && isFolderPlugin(key));
  if (mayWriteIt && given && given.from.path !== target.path) return beatenBy(key, given.from, target);
  return noEffect(whyDisabled(skill, setup));
}

/**
 * Refuses to list a skill whose own frontmatter forbids that. Among several targets it is let through, so as not to
 * hold up the others.
 */
function whyNeverListed({ action, targets: [skill, ...others] }: SwitchRequest): Refusal | undefined {
  if (!skill || others.length > 0 || skillData(skill).hidden !== 'manual') return undefined;
  const asksForListing = action === 'name-only' || (action === 'enable' && skill.enabled && !skill.mode);
  const message = `No setting lists ${skill.id}, which has disable-model-invocation.`;
  return asksForListing ? refuse('no_effect', message, 'Remove that field instead.') : undefined;
}

export const switches: Switches<ClaudeSettings> = {
  covers: { what: 'every skill of that name', keyOf: ({ id, plugin }) => (plugin === undefined ? id : undefined) },

  stateOf:
    ({ setup }) =>
    (skill) => {
      const override = skill.plugin === undefined ? setup.overrides.get(skill.id)?.value : undefined;
      const enabled = override !== 'off' && !whyNotLoaded(skill, setup);
      // A broken plugin is reported only while it is on.
      const error: Problem | undefined =
        enabled && pluginFault(skill, setup)
          ? { code: 'invalid_plugin', severity: 'error', message: whyInvalid(skill, setup).cause }
          : undefined;
      return { enabled, pinned: false, mode: override && MODE_BY_OVERRIDE[override], error };
    },

  annotate(skills, settings) {
    const checkCalls = callChecker(settings.layers);
    for (const skill of skills) {
      const problems = skill.enabled && !skill.bodiless ? checkCalls(skill) : NONE;
      if (problems.length > 0) skill.hints = [...skill.hints, ...problems];
    }
    for (const skill of settings.setup.overrides.size > 0 ? skills : []) {
      const hint = pluginStillOn(skill, settings) ?? ignoredOverride(skill, settings);
      if (hint) skill.hints = [...skill.hints, hint];
    }
  },

  edit({ settings }, request) {
    const file = findLayer(settings.layers, request.layer);
    if (!file.ok) return file;
    const keys = keysToSwitch(settings, file.value, request);
    return ok([{ file: file.value, keys, byName: keys.some(({ path }) => path[0] === 'skillOverrides') }]);
  },

  whyNoEffect(before, after, request) {
    const target = findLayer(before.settings.layers, request.layer);
    if (!target.ok) return target;
    const refs = new Set(request.targets.map(({ ref }) => ref));
    for (const skill of after.skills) {
      if (!refs.has(skill.ref)) continue;
      const refusal =
        whyPluginIgnores(skill, request) ?? whyStateUnchanged(skill, request, after.settings.setup, target.value);
      if (refusal) return refusal;
    }
    return whyNeverListed(request);
  },

  describe(before, after, requests) {
    const [earlier, later] = [before.settings.setup, after.settings.setup];
    const targets = requests.flatMap((request) => request.targets);
    const written = [...new Set([...earlier.plugins.keys(), ...later.plugins.keys()])].filter(
      (key) => earlier.plugins.get(key)?.value !== later.plugins.get(key)?.value,
    );
    // The shared code tells of the plugins that were named.
    const named = requests.flatMap((request) => request.plugins ?? []);
    const switched = new Set([...targets.flatMap(({ plugin }) => plugin ?? []), ...written]);
    const plugins = [...switched].filter((key) => !named.includes(key));
    const dependents = pluginsThatDiffer(earlier, later).filter((key) => !switched.has(key));
    const notes = noteOnPlugins(plugins, before, owningPlugin);
    const isOnlyPlugins = plugins.length > 0 && targets.every(({ plugin }) => plugin !== undefined);
    const disabled = requests.flatMap((request) => (request.action === 'disable' ? request.targets : []));
    const unstopped = new Set(disabled.flatMap((skill) => pluginOfFolder(skill, after.settings)?.key ?? []));
    const cannotStop = [...unstopped].flatMap((key) => {
      const from = later.stoppedPlugins.has(key) ? undefined : later.plugins.get(key)?.from;
      return from
        ? `This cannot stop the plugin ${key}, nor its hooks and servers: ${from.shown} switches it on, and wins.`
        : [];
    });
    return {
      ...(isOnlyPlugins && { subject: namePlugins(plugins) }),
      notes: [
        ...cannotStop,
        ...(after === before ? [] : [...notes, ...dependents.map((key) => noteOnDependent(key, later))]),
      ],
    };
  },
};
