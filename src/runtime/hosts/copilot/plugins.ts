// Copilot CLI's plugins: which are installed, where their skills and commands lie, and the switch of each.

import path from 'node:path';
import { isRecord } from '../../model/collections.ts';
import { isInside } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { Plugin } from '../../model/plugin.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import type { Scan } from '../../scan/discovery.ts';
import { asRecord, asText, textsIn } from '../../settings/json.ts';
import type { JsonLayer, LayeredSettings } from '../../settings/json-layers.ts';
import { type KeyEdit, NO_PROJECT } from '../../settings/store.ts';
import type { SwitchRequest } from '../description.ts';
import { readOrPassOver } from '../installed.ts';
import { readRecords, type Values } from './layers.ts';
import { LABEL } from './outline.ts';

/** The first of these that exists is the manifest. A plugin needs none. */
export const MANIFESTS = ['.plugin', '.', '.github/plugin', '.claude-plugin'].map((folder) =>
  path.posix.join(folder, 'plugin.json'),
);

/** `enabled` is what config.json says. For a plugin from a marketplace, the settings overrule that. */
export type InstalledPlugin = Omit<Plugin, 'setIn'>;

type Layers = readonly JsonLayer<Values>[];

function readFirst(scan: Scan, folder: string, names: readonly string[]): Record<string, unknown> {
  const file = names.map((name) => path.join(folder, name)).find((each) => scan.scanner.tryStat(each));
  return (file && readOrPassOver(LABEL, file, scan)) || {};
}

/** A plugin of a marketplace on this disk is read where it lies. Only its key in `enabledPlugins` tells that it is installed. */
function findLivePlugins(scan: Scan, layers: Layers): InstalledPlugin[] {
  const marketplaces = Object.assign({}, ...layers.map(({ values }) => values.extraKnownMarketplaces));
  return Object.entries(marketplaces).flatMap(([marketplace, known]) => {
    const top = asText(valueAt(known, ['source', 'path']));
    if (!top || valueAt(known, ['source', 'source']) !== 'directory') return [];
    const names = MANIFESTS.map((name) => name.replace('plugin.json', 'marketplace.json'));
    const { plugins, metadata } = readFirst(scan, top, names);
    return [plugins].flat().flatMap((entry) => {
      const { name, source } = asRecord(entry);
      const key = `${name}@${marketplace}`;
      if (typeof source !== 'string' || !layerNaming(layers, key)) return [];
      const folder = path.resolve(top, asText(asRecord(metadata).pluginRoot) ?? '', source);
      return { key, name: String(name), marketplace, path: folder, enabled: false };
    });
  });
}

/** In load order, each with the places of its skills and its commands. */
export function findPlugins(scan: Scan, layers: Layers) {
  const copied = readRecords(scan.env, 'installedPlugins', scan).flatMap((record): InstalledPlugin | [] => {
    const { name, cache_path: folder, enabled, ...rest } = asRecord(record);
    if (typeof name !== 'string' || typeof folder !== 'string') return [];
    const marketplace = asText(rest.marketplace);
    const key = marketplace ? `${name}@${marketplace}` : name;
    return { key, name, marketplace, path: path.resolve(folder), enabled: enabled === true };
  });
  const all = [...copied, ...findLivePlugins(scan, layers)];
  return all
    .filter(({ key }, index) => all.findIndex((other) => other.key === key) === index)
    .map((plugin) => {
      const manifest = readFirst(scan, plugin.path, MANIFESTS);
      /** What a manifest names takes the place of the usual folder, unless it is an object that is not `exclusive`. */
      function placesOf(part: string, usual = part): string[] {
        const named = manifest[part] ?? usual;
        const places = isRecord(named) ? [named.exclusive ? [] : usual, named.paths].flat() : [named].flat();
        const paths = [...new Set(textsIn(places).map((place) => path.resolve(plugin.path, place)))];
        if (paths.every((place) => isInside(plugin.path, place))) return paths;
        scan.notes.push(`${LABEL} loads no ${part} of ${plugin.key}, whose manifest names a path outside the plugin.`);
        return [];
      }
      const has = (name: string) => scan.scanner.tryStat(path.join(plugin.path, name));
      return {
        plugin: { ...plugin, version: asText(manifest.version) },
        skills: placesOf('skills', !has('skills') && has(SKILL_FILE) ? '.' : 'skills'),
        commands: placesOf('commands'),
      };
    });
}

const switchIn = ({ values }: JsonLayer<Values>, key: string) => valueAt(values, ['enabledPlugins', key]);

const layerNaming = (layers: Layers, key: string) => layers.findLast((layer) => switchIn(layer, key) !== undefined);

/** Once the user's file has `enabledPlugins`, a marketplace's plugin that no file names is off. */
export function withSwitch(plugin: InstalledPlugin, layers: Layers): Plugin {
  if (!plugin.marketplace) return plugin;
  const file = layerNaming(layers, plugin.key);
  if (!file) return { ...plugin, enabled: plugin.enabled && !layers[0]?.values.enabledPlugins };
  const setIn = { layer: file.layer, path: file.path, shown: file.shown };
  return { ...plugin, enabled: switchIn(file, plugin.key) === true, setIn };
}

export function editPlugins(
  { layers, ignoredLayers, plugins }: LayeredSettings<Values> & { plugins: readonly Plugin[] },
  { action, plugins: wanted = [], layer = 'user' }: SwitchRequest,
): Result<KeyEdit[]> {
  const file = layers.find((each) => each.layer === layer);
  if (!file) return ignoredLayers?.[layer] ?? NO_PROJECT;
  const direct = plugins.find(({ key, marketplace }) => wanted.includes(key) && !marketplace);
  if (direct)
    return refuse(
      'unsupported',
      `${direct.key} came from no marketplace, so its switch is in config.json, which only ${LABEL} writes.`,
      `Run copilot plugin ${action} ${direct.key}.`,
    );
  // A new table in the user's file would switch off each plugin that it leaves out.
  const isNewTable = layer === 'user' && !file.values.enabledPlugins;
  const keys = plugins.flatMap(({ key, marketplace, enabled, setIn }) => {
    const isKeptOn = isNewTable && marketplace && enabled && !setIn;
    const [before, after] = [switchIn(file, key), !wanted.includes(key) || action === 'enable'];
    return (wanted.includes(key) || isKeptOn) && before !== after
      ? { path: ['enabledPlugins', key], before, after }
      : [];
  });
  return ok([{ file, keys }]);
}
