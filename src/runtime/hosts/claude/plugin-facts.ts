// Describes the plugins that a scan has read: what each needs of the others, and what the shared code may ask about them.
import path from 'node:path';
import { readJsonIfPresent } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import type { Host } from '../../model/host.ts';
import { valueAt } from '../../model/json.ts';
import type { Inventory } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { COMMAND_NAMES } from './bundled.ts';
import { isFolderPlugin, isPluginOn, type MergedSettings } from './merged-settings.ts';
import { configPath, LABEL } from './paths.ts';
import { type Dependency, MANIFEST, type Plugin, splitKey } from './plugins.ts';
import { isSwitchedOn } from './setup.ts';
import type { ClaudeInventory, PluginFacts } from './types.ts';

/** Resolves the plugins' dependencies to keys, and checks the versions that they ask for. */
export async function gatherPluginFacts(plugins: readonly Plugin[], settings: MergedSettings): Promise<PluginFacts[]> {
  const hasRanges = plugins.some(({ dependencies }) => dependencies.some(({ range }) => range));
  const semver = hasRanges ? (await import('semver')).default : undefined;

  /**
   * A dependency without a marketplace is in the dependent's own. A folder plugin has none, so any plugin of that
   * name will do.
   */
  function dependencyKey({ name, marketplace }: Dependency, dependent: string): string {
    if (marketplace || !isFolderPlugin(dependent)) return `${name}@${marketplace ?? splitKey(dependent).marketplace}`;
    const namesakes = plugins.map(({ key }) => key).filter((key) => splitKey(key).name === name);
    return namesakes.find((key) => isPluginOn(settings, key)) ?? namesakes[0] ?? name;
  }
  function faultInVersion(key: string, range: string | undefined): string | undefined {
    const needed = range && plugins.find((plugin) => plugin.key === key);
    if (!semver || !needed) return undefined;
    const version = semver.valid(needed.version) ?? semver.coerce(needed.version);
    if (version && semver.satisfies(version, range)) return undefined;
    return `it needs ${key} at ${excerpt(range)}, and the installed one ${version ? `is ${version}` : 'gives no version'}`;
  }
  return plugins.map(({ key, name, folder, version, dependencies, fault, mainAgent, isOffByDefault, isUntrusted }) => {
    const needs = dependencies.map((dependency) => dependencyKey(dependency, key));
    const mismatches = needs.map((needed, at) => faultInVersion(needed, dependencies[at]?.range));
    const identity = { key, name, marketplace: splitKey(key).marketplace, version, path: folder };
    return { ...identity, needs, fault: fault ?? mismatches.find(Boolean), mainAgent, isOffByDefault, isUntrusted };
  });
}

const RESERVED_NAMES = new Set([...COMMAND_NAMES, 'synced', 'anthropic-skills']);

const setupOf = (inventory: Inventory) => (inventory as ClaudeInventory).settings.setup;

export const pluginSupport: Host['plugins'] = {
  noun: 'plugin',
  updateCommand: ({ key }) => `claude plugin update ${key}`,
  list(inventory) {
    const setup = setupOf(inventory);
    return Array.from(setup.installed.values(), (facts) => {
      const { key, name, marketplace, version, path, fault } = facts;
      const from = setup.plugins.get(key)?.from;
      const enabled = isSwitchedOn(setup, facts);
      const stop = enabled ? setup.stoppedPlugins.get(key)?.cause?.replace(/^Its plugin /, '') : undefined;
      return {
        ...{ key, name, marketplace, version, path, enabled },
        needs: facts.needs.length > 0 ? facts.needs : undefined,
        setIn: from && { layer: from.layer, path: from.path, shown: from.shown },
        problem: fault ? `${LABEL} cannot load it: ${fault}.` : stop,
      };
    });
  },
  installedFolders(env, key) {
    const installs = valueAt(readJsonIfPresent(path.join(configPath(env), 'plugins', 'installed_plugins.json')), [
      'plugins',
    ]);
    if (!isRecord(installs)) return undefined;
    const ofPlugin = [valueAt(installs, [key])].flat().filter(isRecord);
    return ofPlugin.map(({ installPath }) => String(installPath));
  },
  ties: {
    manifests: [path.dirname(MANIFEST)],
    variables: /\$\{?CLAUDE_PLUGIN_ROOT\b\}?"?(?:\/([\w./-]*\w))?|\$\{?CLAUDE_PLUGIN_DATA\b\}?|\$\{user_config\.\w+\}/g,
    isReserved: (inventory, name) =>
      RESERVED_NAMES.has(name.toLowerCase()) || (setupOf(inventory).overrides.get(name)?.value ?? 'on') !== 'on',
    whyNoCopies(inventory) {
      const { pluginOnly } = setupOf(inventory);
      return pluginOnly?.value.includes('skills')
        ? `strictPluginOnlyCustomization in ${pluginOnly.from.shown} allows no skills of your own.`
        : undefined;
    },
  },
};
