// The switch of each of Codex's plugins: `enabled` in its table below `plugins`.

import { valueAt } from '../../model/json.ts';
import type { KeyChange } from '../../model/plan.ts';
import type { Plugin } from '../../model/plugin.ts';
import { ok, type Result } from '../../model/result.ts';
import type { KeyEdit } from '../../settings/store.ts';
import type { SwitchRequest } from '../description.ts';
import { PLUGINS_TABLE } from './config.ts';
import { writableLayer } from './settings.ts';
import type { CodexSettings } from './types.ts';

export function listPlugins({ plugins, configLayers, enabledPlugins, loadsPlugins, fatal }: CodexSettings): Plugin[] {
  const inEffect = configLayers.filter(({ applies }) => applies);
  const allOff = loadsPlugins ? undefined : 'features.plugins is false, so Codex loads no plugin.';
  return plugins.map((plugin) => {
    const layerWith = (...path: string[]) => inEffect.findLast((layer) => valueAt(layer.plugins, path) !== undefined);
    const from = layerWith(plugin.key, 'enabled') ?? layerWith(plugin.key);
    return {
      ...plugin,
      enabled: enabledPlugins.includes(plugin.key),
      setIn: from && { layer: from.layer, path: from.path, shown: from.shown },
      problem: fatal?.cause ?? allOff ?? plugin.problem,
    };
  });
}

/** A table without `enabled` means on. So a table that is new is one key as a whole, and an undo takes all of it away. */
export function editPlugins(
  settings: CodexSettings,
  { action, plugins = [], layer }: SwitchRequest,
): Result<KeyEdit[]> {
  if (plugins.length === 0) return ok([]);
  const file = writableLayer(settings, layer);
  if (!file.ok) return file;
  const enabled = action === 'enable';
  const keys = plugins.flatMap((key): KeyChange | [] => {
    if (valueAt(file.value.plugins, [key]) === undefined) return { path: [PLUGINS_TABLE, key], after: { enabled } };
    const before = valueAt(file.value.plugins, [key, 'enabled']);
    return before === enabled ? [] : { path: [PLUGINS_TABLE, key, 'enabled'], before, after: enabled };
  });
  return ok([{ file: file.value, keys }]);
}
