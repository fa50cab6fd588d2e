// What Copilot CLI's settings mean for its skills: which copy wins, the name and place of each, and the switches.

import { valueAt } from '../../model/json.ts';
import type { Plugin } from '../../model/plugin.ts';
import { type Discovery, type FoundSkill, realFileOf } from '../../model/skill.ts';
import { type JsonLayer, jsonLayers, type LayeredSettings } from '../../settings/json-layers.ts';
import type { SettingsFile, SettingsStore } from '../../settings/store.ts';
import type { Switches } from '../description.ts';
import { findDisabledPlugin, withPluginSwitches } from '../plugin-switches.ts';
import { disabledList } from '../strategies.ts';
import { type DiscoveryData, dataOf } from './discovery.ts';
import { DISABLED, findSettingsFiles, formatOf, readLayers, type Values } from './layers.ts';
import { editPlugins, withSwitch } from './plugins.ts';

export const BUDGET_VARIABLE = 'SKILL_CHAR_BUDGET';

/** Stands for the budget's variable in a what-if. Nothing is ever written there. */
export const ENVIRONMENT: SettingsFile = { layer: 'environment', path: '' };

/** A skill's position in the catalog, and the name that it has there. */
export interface Place {
  position: number;
  name: string;
}

export interface CopilotSettings extends LayeredSettings<Values> {
  discovery: Discovery;
  /** Absent for the default. */
  budget?: number;
  plugins: readonly Plugin[];
  /** By the ref of each winning copy. */
  places: ReadonlyMap<string, Place>;
  /** By ref, the copy that shadows it. */
  winners: ReadonlyMap<string, string>;
}

/**
 * The first copy of a name wins, even while it is disabled. But skills of one name in several plugins all stay, as
 * PLUGIN:NAME. Each run of winners of one kind is then sorted by name.
 */
function arrangeSkills(discovery: Discovery, { layers }: LayeredSettings<Values>) {
  const plugins = (discovery.hostData as DiscoveryData).plugins.map((plugin) => withSwitch(plugin, layers));
  const winners = new Map<string, string>();
  const [byName, byFile] = [new Map<string, FoundSkill[]>(), new Map<string, FoundSkill>()];
  const runs: FoundSkill[][] = [];
  for (const skill of discovery.skills) {
    if (!skill.valid || findDisabledPlugin(plugins, skill)) continue;
    const [file, namesakes = []] = [realFileOf(skill) || skill.ref, byName.get(skill.name)];
    const winner =
      byFile.get(file) ??
      namesakes.find((other) => !isPluginSkill(skill) || !isPluginSkill(other) || other.source === skill.source);
    if (winner) {
      winners.set(skill.ref, winner.ref);
      continue;
    }
    byFile.set(file, skill);
    byName.set(skill.name, [...namesakes, skill]);
    const run = runs.at(-1);
    if (run?.[0] && dataOf(run[0]).kind === dataOf(skill).kind) run.push(skill);
    else runs.push([skill]);
  }
  const places = new Map<string, Place>();
  for (const run of runs) {
    const named = run.map((skill) => {
      const isAlone = byName.get(skill.name)?.length === 1;
      return { ref: skill.ref, name: isAlone ? skill.name : qualifiedName(skill) };
    });
    for (const { ref, name } of named.sort((a, b) => (a.name < b.name ? -1 : 1)))
      places.set(ref, { position: places.size, name });
  }
  return { discovery, plugins, places, winners };
}

const isPluginSkill = (skill: FoundSkill) => skill.scope === 'plugin' && !dataOf(skill).holdsCommands;

/** PLUGIN:NAME for a plugin's skill, which a list of disabled skills always takes. */
const qualifiedName = (skill: FoundSkill) =>
  isPluginSkill(skill) ? `${skill.source.replace(/@[^@]*$/, '')}:${skill.name}` : skill.name;

const layered = (file: SettingsFile) => jsonLayers(findSettingsFiles, formatOf(file));

export const store: SettingsStore<CopilotSettings> = {
  files: findSettingsFiles,
  read(env, discovery) {
    const read = readLayers(env);
    // Leading digits count, so 800x is 800.
    const budget = Number.parseInt(env.variables[BUDGET_VARIABLE] ?? '', 10);
    return { ...read, ...arrangeSkills(discovery, read), budget: budget > 0 ? budget : undefined };
  },
  apply(settings, edit) {
    if (edit.file === ENVIRONMENT) return { ...settings, budget: edit.keys[0]?.after as number | undefined };
    const after = layered(edit.file).apply(settings, edit);
    return edit.keys.every(({ path }) => path[0] === DISABLED)
      ? after
      : { ...after, ...arrangeSkills(after.discovery, after) };
  },
  planWrite(env, settings, { file, keys }) {
    // A second list under the other spelling would replace the one that the file has.
    const { listKey = DISABLED } = settings.layers.find(({ path }) => path === file.path)?.values ?? {};
    const asWritten = keys.map((key) => (key.path[0] === DISABLED ? { ...key, path: key.path.with(0, listKey) } : key));
    return layered(file).planWrite(env, settings, { file, keys: asWritten });
  },
};

const list = disabledList<CopilotSettings>({ at: [DISABLED], aliasOf: qualifiedName });

export const { rules } = list;

export const layersDisabling = (settings: CopilotSettings, skill: FoundSkill) =>
  list.layersListing(settings, skill.name, qualifiedName(skill));

const countDisabled = (file?: JsonLayer<Values>) => Object.keys(valueAt(file?.values, [DISABLED]) ?? {}).length;

const ONLY_INTERACTIVE =
  "A run with copilot -p ignores the skills that a repository's settings disable. Only your own settings cover it.";

const ofSkills: Switches<CopilotSettings> = {
  ...list,
  covers: { what: 'every skill of that name', keyOf: qualifiedName },
  edit(inventory, request) {
    // The qualified name spares the namesakes of a plugin's skill.
    const targets = request.targets.map((skill) => ({ ...skill, name: qualifiedName(skill) }));
    return list.edit(inventory, request.action === 'disable' ? { ...request, targets } : request);
  },
  describe({ settings: before }, { settings: after }) {
    const inRepository = after.layers.some(
      (file, at) => at > 0 && countDisabled(file) > countDisabled(before.layers[at]),
    );
    return { notes: inRepository ? [ONLY_INTERACTIVE] : [] };
  },
};

export const switches = withPluginSwitches({ list: ({ plugins }) => plugins, edit: editPlugins }, ofSkills);
