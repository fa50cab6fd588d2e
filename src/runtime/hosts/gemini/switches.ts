import type { SwitchIntent } from '../../changes/plan.ts';
import type { FoundSkill } from '../../model/skill.ts';
import { type Layer, listersOf, type Settings, switchName } from './settings.ts';

/** The names that a switch writes, by `switchName`. A name belongs to the project if all its targets do. */
export type Names = ReadonlyMap<string, { written: string; isProjects: boolean }>;

export function namesOf(skills: readonly FoundSkill[]): Names {
  const shared = new Set(skills.flatMap(({ name, scope }) => (scope === 'project' ? [] : switchName(name))));
  return new Map(
    skills.map(({ name }) => [switchName(name), { written: name, isProjects: !shared.has(switchName(name)) }]),
  );
}

/** The names that a switch adds to this file's list, or takes off it. */
export function changedIn(settings: Settings, file: Layer, names: Names, { action, layer }: SwitchIntent): string[] {
  const all = [...names.keys()];
  if (action === 'disable') {
    // The user's list would switch a project's skill off in every other project that has one of that name.
    const layerFor = (name: string) => layer ?? (names.get(name)?.isProjects ? 'project' : 'user');
    // Only a scope that was asked for gets a name that another file has already.
    const isNew = (name: string) => (layer ? !file.disabled.has(name) : listersOf(settings, name).length === 0);
    return all.filter((name) => layerFor(name) === file.layer && isNew(name));
  }
  const isTarget = file.layer === (layer ?? 'user');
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
