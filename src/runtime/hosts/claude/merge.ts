import type { Layer, Layers, LayerValues, ListingVariable, ListingVariables } from './settings-file.ts';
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
  /** As the user asks for it, which may be an alias. */
  model?: string;
  /** The agent that the session runs as. */
  agent?: string;
  /** Absent where any model is allowed. */
  availableModels?: readonly string[];
  enforcesAvailableModels: boolean;
  deniedModels: readonly string[];
  /** A provider's own id for a model, by Anthropic's id. */
  modelOverrides: ReadonlyMap<string, Given<unknown>>;
  fraction?: Given<number>;
  cap?: number;
  /** The setting or variable that takes the bundled skills away. */
  withoutBundled?: string;
  /** The setting or variable that takes the workflows away. */
  withoutWorkflows?: string;
  /** Whether the user asks for workflows, which a Pro plan has only then. */
  wantsWorkflows: boolean;
  /** What managed settings accept only from plugins and the administrator: `skills`, `agents`, `hooks` or `mcp`. */
  pluginOnly?: Given<readonly string[]>;
  hasKeyHelper: boolean;
  /** The file whose deny rule takes the whole listing away. */
  deniedBy?: Layer;
  variables: ListingVariables;
}

export const isSet = (variable: string | undefined) => /^(1|true|yes|on)$/i.test(variable?.trim() ?? '');
const isCleared = (variable: string | undefined) => /^(0|false|no|off)$/i.test(variable?.trim() ?? '');

const SURFACES = ['skills', 'agents', 'hooks', 'mcp'];

const stringsIn = (list: unknown) => (Array.isArray(list) ? list.filter((item) => typeof item === 'string') : []);

/** Lists add up, and any other value replaces what came before. Anything but a list or `false` locks everything. */
function pluginOnlyIn(lowestFirst: readonly Layer[]): Merged['pluginOnly'] {
  let merged: Given<unknown> | undefined;
  for (const from of lowestFirst) {
    const value = from.values.strictPluginOnlyCustomization ?? undefined;
    const earlier = Array.isArray(merged?.value) ? merged.value : [];
    if (value !== undefined) merged = { from, value: Array.isArray(value) ? [...earlier, ...value] : value };
  }
  if (!merged || merged.value === false) return undefined;
  const value = SURFACES.filter((surface) => !Array.isArray(merged.value) || merged.value.includes(surface));
  return value.length > 0 ? { from: merged.from, value } : undefined;
}

/** The lists of all files add up, unless an administrator gives one. */
function availableModelsIn(lowestFirst: readonly Layer[]): string[] | undefined {
  const givers = lowestFirst.filter(({ values }) => values.availableModels);
  const managed = givers.filter(({ layer }) => layer === 'managed');
  const lists = (managed.length > 0 ? managed : givers).map(({ values }) => values.availableModels);
  return lists.length > 0 ? lists.flatMap(stringsIn) : undefined;
}

export function merge({ files, shell }: Layers): Merged {
  const lowestFirst = files.toReversed();

  function highest<Key extends keyof LayerValues>(key: Key) {
    const from = files.find(({ values }) => (values[key] ?? undefined) !== undefined);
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
  const ifSet = (name: ListingVariable) => (isSet(variables[name]) ? name : undefined);
  function ifGiven(key: keyof LayerValues, value: boolean) {
    const given = highest(key);
    return given?.value === value ? `${key} in ${given.from.shown}` : undefined;
  }
  const hasOnlyManagedRules = highest('allowManagedPermissionRulesOnly')?.value === true;
  return {
    overrides: byKey((values) => values.skillOverrides),
    plugins: byKey((values) => values.enabledPlugins),
    model: variables.ANTHROPIC_MODEL || highest('model')?.value || undefined,
    agent: highest('agent')?.value || undefined,
    availableModels: availableModelsIn(lowestFirst),
    enforcesAvailableModels: highest('enforceAvailableModels')?.value === true,
    deniedModels: files.flatMap(({ values }) => stringsIn(values.deniedModels)),
    modelOverrides: byKey((values) => values.modelOverrides),
    fraction: highest(FRACTION),
    cap: highest('skillListingMaxDescChars')?.value,
    withoutBundled: ifSet('CLAUDE_CODE_DISABLE_BUNDLED_SKILLS') ?? ifGiven('disableBundledSkills', true),
    withoutWorkflows:
      ifSet('CLAUDE_CODE_DISABLE_WORKFLOWS') ??
      ifGiven('disableWorkflows', true) ??
      ifGiven('enableWorkflows', false) ??
      (isCleared(variables.CLAUDE_CODE_WORKFLOWS) ? 'CLAUDE_CODE_WORKFLOWS' : undefined),
    wantsWorkflows: Boolean(ifSet('CLAUDE_CODE_WORKFLOWS') ?? ifGiven('enableWorkflows', true)),
    pluginOnly: pluginOnlyIn(lowestFirst),
    hasKeyHelper: files.some(({ values }) => values.hasKeyHelper),
    deniedBy: files.find(
      ({ layer, values }) => values.deniesSkillTool && (layer === 'managed' || !hasOnlyManagedRules),
    ),
    variables,
  };
}

/** A plugin that the client finds by itself is on until a key says otherwise. An installed one is off. */
export function isPluginOn({ plugins }: Merged, key: string): boolean {
  const given = plugins.get(key);
  return given ? given.value === true : /@(skills-dir|builtin)$/.test(key);
}
