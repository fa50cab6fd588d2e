// Gemini CLI's settings: which files count, and the list of disabled names in each.
import fs from 'node:fs';
import { ancestorsOf, resolveLinks, tryStat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { NamedRule } from '../../model/host.ts';
import { valueAt } from '../../model/json.ts';
import type { Plugin } from '../../model/plugin.ts';
import { ok, refuse } from '../../model/result.ts';
import { type Discovery, type FoundSkill, OFF, type UnseenProblem } from '../../model/skill.ts';
import {
  type JsonFormat,
  jsonLayers,
  type LayeredSettings,
  readJsonLayer,
  toSettingsFault,
} from '../../settings/json-layers.ts';
import { applyKeys } from '../../settings/keys.ts';
import type { SettingsFile, SettingsStore } from '../../settings/store.ts';
import type { DuplicateRule } from '../description.ts';
import {
  type Enablement,
  type Extension,
  enablementFile,
  isInDisabledExtension,
  readEnablement,
  withExtensionSwitches,
  withSwitch,
} from '../extensions.ts';
import { ADMINISTRATOR_ONLY, disabledList, firstWins, isAdminLayer, powerSwitch } from '../strategies.ts';
import { applyTrust, layerWith, outsideProject } from '../trusted-layers.ts';
import { EXTENSIONS, findSettingsFiles, LABEL, NOT_YET_TRUSTED, readDistrust, trustFilePath } from './paths.ts';

const DISABLED = ['skills', 'disabled'];

interface Values {
  enabled?: boolean;
  model?: string;
  checksTrust?: boolean;
  allowedExtensions?: readonly string[];
  blocksGitExtensions?: boolean;
  hooksConfig?: { enabled?: boolean };
}

/** The part of the settings that is known before discovery, and decides which roots are read. */
export interface GeminiLayers extends LayeredSettings<Values> {
  /** Why Gemini CLI does not trust the project, if it does not. */
  distrust?: UnseenProblem;
}

export interface GeminiDiscoveryData {
  /** Whether the gemini command was found. The built-in skills lie beside it. */
  isInstalled: boolean;
  extensions: readonly Extension[];
}

interface Loading {
  discovery: Discovery;
  enablement: Enablement;
  extensions: readonly Plugin[];
  /** By name, the index of the copy that wins. */
  winners: ReadonlyMap<string, number>;
  /** The indexes of the skills, in the catalog's order. */
  order: readonly number[];
}

export interface GeminiSettings extends GeminiLayers, Loading, Pick<GeminiDiscoveryData, 'isInstalled'> {
  model?: string;
  /** For each name with a variable in it, of a skill or in a list, the name with that variable filled in. */
  expansions: ReadonlyMap<string, string>;
}

/** Fills in `$NAME`, `${NAME}` and `${NAME:-default}`, as Gemini CLI does in each string of its settings. */
const expand = ({ variables }: Environment, text: string) =>
  text.replace(/\$(?:(\w+)|\{([^}]+?)(?::-([^}]*))?\})/g, (written, bare, braced, fallback) => {
    const value = variables[bare ?? braced];
    return typeof value === 'string' && (value || fallback === undefined) ? value : (fallback ?? written);
  });

/** Comments are the one thing that Gemini CLI allows beyond JSON. A BOM, a last comma or an empty file stops it. */
const FORMAT: JsonFormat<Values> = {
  comments: true,
  lists: [DISABLED],
  describeFault: (shown, cause) => ({
    message: `${LABEL} does not start with ${shown} as it is: ${cause}.`,
    remedy: 'Correct that by hand. Until then skilltop changes no switch.',
  }),
  pick(document, env) {
    const text = (...path: string[]) => {
      const value = valueAt(document, path);
      return value === undefined ? undefined : expand(env, String(value ?? '')).trim();
    };
    const flag = (...path: string[]) => {
      const value = text(...path);
      return value ? !/^(false|0)$/i.test(value) : undefined;
    };
    const allowed = valueAt(document, ['security', 'allowedExtensions']);
    return ok({
      enabled: flag('skills', 'enabled'),
      model: text('model', 'name'),
      checksTrust: flag('security', 'folderTrust', 'enabled'),
      allowedExtensions: Array.isArray(allowed) ? allowed.map((pattern) => expand(env, String(pattern))) : undefined,
      blocksGitExtensions: flag('security', 'blockGitExtensions'),
      hooksConfig: { enabled: flag('hooksConfig', 'enabled') },
    });
  },
};

const WRITABLE_BY_OTHERS = 0o022;

/** A system file counts only if no one but root can change it, or any folder on the way to it. */
function isInsecure({ platform }: Environment, { layer, path }: SettingsFile): boolean {
  if (layer !== 'system' || platform === 'win32' || !fs.existsSync(path)) return false;
  return [path, resolveLinks(path)].flatMap(ancestorsOf).some((entry) => {
    const stats = tryStat(entry);
    return stats?.uid !== 0 || (stats.mode & WRITABLE_BY_OTHERS) !== 0;
  });
}

export function readLayers(env: Environment): GeminiLayers {
  const files = findSettingsFiles(env);
  const insecure = files.filter((file) => isInsecure(env, file));
  const all = files.filter((file) => !insecure.includes(file)).map((file) => readJsonLayer(env, file, FORMAT));
  const trust = readDistrust(env, layerWith(outsideProject(all), 'checksTrust')?.values.checksTrust ?? true);
  // Invalid JSON stops Gemini CLI even in the file of a project that it does not trust.
  const fault = all.find((layer) => layer.fault)?.fault;
  return {
    ...applyTrust(all, trust.ok ? trust.value : NOT_YET_TRUSTED),
    state: fault ?? (trust.ok ? { ok: true } : toSettingsFault(env, trustFilePath(env), trust, FORMAT)),
    notes: insecure.map(({ path }) => `${LABEL} passes over ${path}, since others than root can change it.`),
  };
}

/**
 * All that follows from the switches of the extensions. Gemini CLI loads the lowest root first, and a later namesake
 * takes the earlier one's position.
 */
function loadSkills(discovery: Discovery, enablement: Enablement): Loading {
  const extensions = (discovery.hostData as GeminiDiscoveryData).extensions.map((each) => withSwitch(each, enablement));
  const indexes = [...discovery.skills.keys()].reverse();
  const winners = new Map<string, number>();
  for (const index of indexes) {
    const skill = discovery.skills[index] as FoundSkill;
    if (skill.valid && !isInDisabledExtension(skill, { extensions })) winners.set(skill.name, index);
  }
  return { discovery, enablement, extensions, winners, order: [...new Set([...winners.values(), ...indexes])] };
}

const layered = jsonLayers(findSettingsFiles, FORMAT);

export const store: SettingsStore<GeminiSettings> = {
  planWrite: layered.planWrite,
  files: (env) => [...findSettingsFiles(env), enablementFile(EXTENSIONS, env)],
  read(env, discovery) {
    const read = readLayers(env);
    const { isInstalled } = discovery.hostData as GeminiDiscoveryData;
    const model = env.variables.GEMINI_MODEL?.trim() || layerWith(read.layers, 'model')?.values.model || undefined;
    const listed = read.layers.flatMap(({ values }) => Object.keys(valueAt(values, DISABLED) ?? {}));
    const names = [...listed, ...discovery.skills.map(({ name }) => name)].filter((name) => name.includes('$'));
    const enablement = readEnablement(EXTENSIONS, env);
    return {
      ...read,
      ...loadSkills(discovery, enablement),
      notes: enablement.fault ? [...(read.notes ?? []), enablement.fault] : read.notes,
      model,
      configuresWindow: model !== undefined,
      expansions: new Map(names.map((name) => [name, expand(env, name)])),
      isInstalled,
    };
  },
  apply(settings, edit) {
    const { discovery, enablement } = settings;
    return edit.file === enablement.file
      ? { ...settings, ...loadSkills(discovery, { ...enablement, values: applyKeys(enablement.values, edit.keys) }) }
      : layered.apply(settings, edit);
  },
};

const firstOfName = firstWins({
  by: 'name',
  warn: (skill, { ref, scope, source }) =>
    scope === skill.scope && source === skill.source
      ? {
          field: 'name',
          message: `${ref} has the same name in the same root, and which of them ${LABEL} keeps is unpredictable.`,
        }
      : undefined,
});

export const duplicates: DuplicateRule<GeminiSettings> = {
  mark: (skills, settings, discovery) =>
    firstOfName.mark(
      skills.filter((skill) => !isInDisabledExtension(skill, settings)),
      settings,
      discovery,
    ),
  winnerUnder(settings, index, skill) {
    if (settings.extensions.length === 0) return skill.shadowedBy;
    const winner = settings.winners.get(skill.name) ?? index;
    const loses = winner !== index && skill.valid && !isInDisabledExtension(skill, settings);
    return loses ? settings.discovery.skills[winner]?.ref : undefined;
  },
};

/** The layer whose `skills.enabled` turns all skills off. */
export function layerDisablingAll({ layers }: GeminiLayers) {
  const layer = layerWith(layers, 'enabled');
  return layer?.values.enabled ? undefined : layer;
}

const list = disabledList<GeminiSettings>({
  at: DISABLED,
  foldCase: true,
  nameOf: (item, { expansions }) => expansions.get(item) ?? item,
});

export const { layersListing } = list;

/** Without the gemini command its built-in skill is not found, though a list may well name it. */
export const disabledNames = (settings: GeminiSettings): NamedRule[] =>
  list.rules(settings).filter(({ name }) => name !== 'skill-creator' && !settings.expansions.has(name));

export const switches = withExtensionSwitches<GeminiSettings>({
  ...list,
  stateOf: (settings) => (layerDisablingAll(settings) ? () => OFF : list.stateOf(settings)),
  whyNoEffect(before, after, request) {
    const allOff = request.action === 'enable' && layerDisablingAll(after.settings);
    if (allOff) {
      const remedy = isAdminLayer(allOff) ? ADMINISTRATOR_ONLY : 'Set it to true there.';
      return refuse('no_effect', `skills.enabled is false in ${allOff.shown}.`, remedy);
    }
    const withVariable = request.targets.find(({ name }) => (after.settings.expansions.get(name) ?? name) !== name);
    if (withVariable && request.action === 'disable')
      return refuse(
        'no_effect',
        `In its settings, ${LABEL} would read part of ${withVariable.name} as a variable.`,
        'Rename the skill.',
      );
    return list.whyNoEffect(before, after, request);
  },
});

/** Gemini CLI has no budget, so its one setting is the switch for all hooks. */
export const hookSetting = powerSwitch(LABEL, {
  key: 'hooksConfig.enabled',
  meaning: 'Run hooks',
  stops: {
    kind: 'hook',
    value: false,
    reach: "It stops the hooks of every extension, and also your own and the project's. Servers still run.",
  },
});
