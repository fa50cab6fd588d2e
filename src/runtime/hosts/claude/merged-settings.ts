// Merges Claude Code's settings files and environment variables into the values that are in effect.
import {
  FRACTION,
  type Layer,
  type Layers,
  type LayerValues,
  type ListingVariable,
  type ListingVariables,
  type Override,
} from './settings-file.ts';

/** A value in effect, and the file that gives it. */
interface Effective<Value> {
  value: Value;
  from: Layer;
}

export interface MergedSettings {
  /** `skillOverrides`, by id. */
  overrides: ReadonlyMap<string, Effective<Override>>;
  /** `enabledPlugins`, in the order in which the plugins are listed. */
  plugins: ReadonlyMap<string, Effective<boolean | string[]>>;
  /** As the user asks for it, which may be an alias. */
  model?: string;
  /** The agent that the session runs as. */
  agent?: string;
  /** Absent where any model is allowed. */
  availableModels?: readonly string[];
  enforcesAvailableModels: boolean;
  deniedModels: readonly string[];
  /** A provider's own id for a model, by Anthropic's id. */
  modelOverrides: ReadonlyMap<string, Effective<unknown>>;
  fraction?: Effective<number>;
  cap?: number;
  /** The setting or variable that takes the bundled skills away. */
  bundledOffBy?: string;
  /** The setting or variable that takes the workflows away. */
  workflowsOffBy?: string;
  /** Whether the user asks for workflows, which a Pro plan has only then. */
  wantsWorkflows: boolean;
  /** What managed settings accept only from plugins and the administrator: `skills`, `agents`, `hooks` or `mcp`. */
  pluginOnly?: Effective<readonly string[]>;
  hasKeyHelper: boolean;
  /** The file whose deny rule takes the whole listing away. */
  deniedBy?: Layer;
  variables: ListingVariables;
}

/** Whether the client takes an environment variable for true. */
export const isSet = (variable: string | undefined) => /^(1|true|yes|on)$/i.test(variable?.trim() ?? '');
const isCleared = (variable: string | undefined) => /^(0|false|no|off)$/i.test(variable?.trim() ?? '');

const CUSTOMIZATIONS = ['skills', 'agents', 'hooks', 'mcp'];

const stringsIn = (list: unknown) => (Array.isArray(list) ? list.filter((item) => typeof item === 'string') : []);

/**
 * Merges `strictPluginOnlyCustomization`. Lists add up, and any other value replaces what came before. A value that is
 * neither a list nor `false` restricts every kind of customization.
 */
function mergePluginOnly(lowestFirst: readonly Layer[]): MergedSettings['pluginOnly'] {
  let merged: Effective<unknown> | undefined;
  for (const from of lowestFirst) {
    const value = from.values.strictPluginOnlyCustomization ?? undefined;
    const earlier = Array.isArray(merged?.value) ? merged.value : [];
    if (value !== undefined) merged = { from, value: Array.isArray(value) ? [...earlier, ...value] : value };
  }
  if (!merged || merged.value === false) return undefined;
  const value = CUSTOMIZATIONS.filter((kind) => !Array.isArray(merged.value) || merged.value.includes(kind));
  return value.length > 0 ? { from: merged.from, value } : undefined;
}

/** Merges `availableModels`. The lists of all files add up, but a managed list replaces the others. */
function mergeAvailableModels(lowestFirst: readonly Layer[]): string[] | undefined {
  const withList = lowestFirst.filter(({ values }) => values.availableModels);
  const managed = withList.filter(({ layer }) => layer === 'managed');
  const lists = (managed.length > 0 ? managed : withList).map(({ values }) => values.availableModels);
  return lists.length > 0 ? lists.flatMap(stringsIn) : undefined;
}

export function mergeLayers({ files, shell }: Layers): MergedSettings {
  const lowestFirst = files.toReversed();

  function highest<Key extends keyof LayerValues>(key: Key) {
    const from = files.find(({ values }) => (values[key] ?? undefined) !== undefined);
    return from && { value: from.values[key] as NonNullable<LayerValues[Key]>, from };
  }

  function mergeTable<Value>(tableOf: (values: LayerValues) => Record<string, Value> | undefined) {
    const merged = new Map<string, Effective<Value>>();
    for (const from of lowestFirst)
      for (const [key, value] of Object.entries(tableOf(from.values) ?? {})) merged.set(key, { value, from });
    // The client drops this key as it reads a file.
    merged.delete('__proto__');
    return merged;
  }

  const variables: ListingVariables = Object.assign({}, shell, ...lowestFirst.map(({ values }) => values.variables));
  const variableIfSet = (name: ListingVariable) => (isSet(variables[name]) ? name : undefined);
  function settingIf(key: keyof LayerValues, value: boolean) {
    const given = highest(key);
    return given?.value === value ? `${key} in ${given.from.shown}` : undefined;
  }
  const hasOnlyManagedRules = highest('allowManagedPermissionRulesOnly')?.value === true;
  return {
    overrides: mergeTable((values) => values.skillOverrides),
    plugins: mergeTable((values) => values.enabledPlugins),
    model: variables.ANTHROPIC_MODEL || highest('model')?.value || undefined,
    agent: highest('agent')?.value || undefined,
    availableModels: mergeAvailableModels(lowestFirst),
    enforcesAvailableModels: highest('enforceAvailableModels')?.value === true,
    deniedModels: files.flatMap(({ values }) => stringsIn(values.deniedModels)),
    modelOverrides: mergeTable((values) => values.modelOverrides),
    fraction: highest(FRACTION),
    cap: highest('skillListingMaxDescChars')?.value,
    bundledOffBy: variableIfSet('CLAUDE_CODE_DISABLE_BUNDLED_SKILLS') ?? settingIf('disableBundledSkills', true),
    workflowsOffBy:
      variableIfSet('CLAUDE_CODE_DISABLE_WORKFLOWS') ??
      settingIf('disableWorkflows', true) ??
      settingIf('enableWorkflows', false) ??
      (isCleared(variables.CLAUDE_CODE_WORKFLOWS) ? 'CLAUDE_CODE_WORKFLOWS' : undefined),
    wantsWorkflows: Boolean(variableIfSet('CLAUDE_CODE_WORKFLOWS') ?? settingIf('enableWorkflows', true)),
    pluginOnly: mergePluginOnly(lowestFirst),
    hasKeyHelper: files.some(({ values }) => values.hasKeyHelper),
    deniedBy: files.find(
      ({ layer, values }) => values.deniesSkillTool && (layer === 'managed' || !hasOnlyManagedRules),
    ),
    variables,
  };
}

/** The file that decides one of the switches for a whole kind of power. A project's shared file can only set them. */
export const findSwitch = ({ files }: Layers, key: 'disableAllHooks' | 'disableSkillShellExecution') =>
  files.find(({ layer, values }) => values[key] === true || (values[key] === false && layer !== 'project'));

/** Whether a plugin is a folder among the user's or the project's skills. */
export const isFolderPlugin = (key: string) => key.endsWith('@skills-dir');

/** Whether the client finds a plugin by itself, as it does personal and built-in ones. */
export const needsNoInstall = (key: string) => /@(skills-dir|builtin)$/.test(key);

/** Without a key in `enabledPlugins`, a plugin is on only if it needs no install. */
export function isPluginOn({ plugins }: MergedSettings, key: string): boolean {
  const given = plugins.get(key);
  return given ? given.value === true : needsNoInstall(key);
}
