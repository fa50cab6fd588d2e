import type { KeyChange, SwitchIntent } from '../../changes/plan.ts';
import { valueAt } from '../../key-path.ts';
import type { FoundSkill } from '../../model/skill.ts';
import { isPluginOn, merge } from './merge.ts';
import { type InventoryOwn, ownOfSkill } from './own.ts';
import { isSwitchedOn, type Session } from './session.ts';
import type { Layer, Layers } from './settings-file.ts';
import type { Override } from './settings-schema.ts';

const OVERRIDE_OF: Partial<Record<SwitchIntent['action'], Override>> = {
  enable: 'on',
  disable: 'off',
  'name-only': 'name-only',
  'user-only': 'user-invocable-only',
};

/** Without a project, a local file would hold only where Claude Code is started in the home folder. */
export function layerFor({ files }: Layers, named: string | undefined): Layer | undefined {
  const wanted = named ?? (files.some(({ layer }) => layer === 'project') ? 'local' : 'user');
  return files.find(({ layer }) => layer === wanted);
}

/** What a plugin needs, at any depth, and is switched off. The client's own `plugin enable` switches these on too. */
function dependenciesToEnable(plugin: string, session: Session): string[] {
  const reached = new Set([plugin]);
  for (const key of reached) for (const needed of session.installed.get(key)?.needs ?? []) reached.add(needed);
  return [...reached].slice(1).filter((key) => {
    const facts = session.installed.get(key);
    return facts && !isSwitchedOn(session, facts);
  });
}

/** The keys that a switch changes in one file. It leaves out a plugin's skill unless the whole plugin is meant. */
export function keysToSwitch(
  { layers, settings }: InventoryOwn,
  target: Layer,
  skills: readonly FoundSkill[],
  { action, wholePlugins }: SwitchIntent,
): KeyChange[] {
  const below = merge({ ...layers, files: layers.files.slice(layers.files.indexOf(target) + 1) });
  const keys = new Map<string, KeyChange>();
  const want = (path: readonly string[], after: unknown) => {
    const before = valueAt(target.values, path);
    if (before !== after) keys.set(path.join('.'), { path, before, after });
  };
  for (const skill of skills) {
    const { id, plugin } = skill;
    if (plugin !== undefined) {
      if (wholePlugins && (action === 'enable' || action === 'disable'))
        want(['enabledPlugins', plugin], action === 'enable');
      if (wholePlugins && action === 'enable')
        for (const needed of dependenciesToEnable(plugin, settings)) want(['enabledPlugins', needed], true);
      continue;
    }
    // No key means on, so `on` is written only to beat a lower file.
    const isDefault = action === 'enable' && (below.overrides.get(id)?.value ?? 'on') === 'on';
    want(['skillOverrides', id], isDefault ? undefined : OVERRIDE_OF[action]);
    const { partOf } = ownOfSkill(skill);
    if (wholePlugins && action !== 'disable' && partOf && !isPluginOn(settings, partOf))
      want(['enabledPlugins', partOf], true);
  }
  return [...keys.values()];
}

/** The layers as these changes to one of them would leave them. */
export function withKeys(layers: Layers, target: Layer, keys: readonly KeyChange[]): Layers {
  const values: Record<string, unknown> = { ...target.values };
  const tables = new Map<string, Map<string, unknown>>();
  for (const { path, after } of keys) {
    const [top = '', key] = path;
    if (key === undefined) {
      values[top] = after;
      continue;
    }
    const table = tables.get(top) ?? new Map(Object.entries(values[top] ?? {}));
    tables.set(top, table);
    if (after === undefined) table.delete(key);
    else table.set(key, after);
  }
  for (const [top, table] of tables) values[top] = Object.fromEntries(table);
  return { ...layers, files: layers.files.map((file) => (file === target ? { ...file, values } : file)) };
}
