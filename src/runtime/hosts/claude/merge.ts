import type { Layer, Layers, LayerValues, ListingVariables } from './settings-file.ts';
import { FRACTION, type Override } from './settings-schema.ts';

/** A value in effect, and the file that gives it. */
interface Given<Value> {
  value: Value;
  from: Layer;
}

export interface Merged {
  overrides: ReadonlyMap<string, Given<Override>>;
  /** In the order in which the plugins are listed. */
  plugins: ReadonlyMap<string, Given<boolean | string[]>>;
  model?: string;
  fraction?: Given<number>;
  cap?: number;
  /** The setting or variable that takes the bundled skills away. */
  withoutBundled?: string;
  /** The file whose deny rule takes the whole listing away. */
  deniedBy?: Layer;
  variables: ListingVariables;
}

export const isSet = (variable: string | undefined) => /^(1|true|yes|on)$/i.test(variable?.trim() ?? '');

export function merge({ files, shell }: Layers): Merged {
  const lowestFirst = files.toReversed();

  function highest<Key extends keyof LayerValues>(key: Key) {
    const from = files.find(({ values }) => values[key] !== undefined);
    return from && { value: from.values[key] as NonNullable<LayerValues[Key]>, from };
  }

  function byKey<Value>(tableOf: (values: LayerValues) => Record<string, Value> | undefined) {
    const merged = new Map<string, Given<Value>>();
    for (const from of lowestFirst)
      for (const [key, value] of Object.entries(tableOf(from.values) ?? {})) merged.set(key, { value, from });
    // The client drops this key as it reads a file.
    merged.delete('__proto__');
    return merged;
  }

  const variables: ListingVariables = Object.assign({}, shell, ...lowestFirst.map(({ values }) => values.variables));
  const setting = highest('disableBundledSkills');
  const bySetting = setting?.value ? `disableBundledSkills in ${setting.from.shown}` : undefined;
  return {
    overrides: byKey((values) => values.skillOverrides),
    plugins: byKey((values) => values.enabledPlugins),
    model: variables.ANTHROPIC_MODEL || highest('model')?.value || undefined,
    fraction: highest(FRACTION),
    cap: highest('skillListingMaxDescChars')?.value,
    withoutBundled: isSet(variables.CLAUDE_CODE_DISABLE_BUNDLED_SKILLS)
      ? 'CLAUDE_CODE_DISABLE_BUNDLED_SKILLS'
      : bySetting,
    deniedBy: files.find(({ values }) => values.deniesSkillTool),
    variables,
  };
}

/** A plugin that the client finds by itself is on until a key says otherwise. An installed one is off. */
export function isPluginOn({ plugins }: Merged, key: string): boolean {
  const given = plugins.get(key);
  return given ? given.value === true : /@(skills-dir|builtin)$/.test(key);
}
