import type { SwitchIntent } from '../../changes/plan.ts';
import type { FoundSkill } from '../../skills/types.ts';
import { LAYERS } from './places.ts';
import { type Layer, listersOf, type Settings, switchName } from './settings.ts';

/** The names that a switch writes, by `switchName`. */
export type Names = ReadonlyMap<string, string>;

export const namesOf = (skills: readonly FoundSkill[]): Names =>
  new Map(skills.map(({ name }) => [switchName(name), name]));

/** The names that a switch adds to this file's list, or takes off it. */
export function changedIn(settings: Settings, file: Layer, names: Names, { action, layer }: SwitchIntent): string[] {
  const isTarget = file.layer === (layer ?? LAYERS[0]);
  const all = [...names.keys()];
  if (action === 'disable') {
    // Only a scope that was asked for gets a name that another file has already.
    const isNew = (name: string) => (layer ? !file.disabled.has(name) : listersOf(settings, name).length === 0);
    return isTarget ? all.filter(isNew) : [];
  }
  // Where both files list a name, it comes back only if both lose it.
  const user = settings.layers.find((other) => other.layer === 'user');
  const follows = (name: string) => file.layer === 'project' && (!layer || user?.disabled.has(name));
  return all.filter((name) => file.disabled.has(name) && (isTarget || follows(name)));
}

export function afterSwitch(settings: Settings, names: Names, intent: SwitchIntent): Settings {
  const layers = settings.layers.map((file) => {
    const disabled = new Set(file.disabled);
    for (const name of changedIn(settings, file, names, intent)) if (!disabled.delete(name)) disabled.add(name);
    return { ...file, disabled };
  });
  return { ...settings, layers };
}
