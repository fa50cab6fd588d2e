// Copilot CLI's settings files, and config.json, in which it records trusted folders and installed plugins.

import path from 'node:path';
import { resolveLinks, resolveStartFolder } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { briefPath, type Environment, isInside } from '../../model/environment.ts';
import { ok, type Refusal, refuse } from '../../model/result.ts';
import type { Scan } from '../../scan/discovery.ts';
import { asRecord, isTextList, parseJsonc, textsIn } from '../../settings/json.ts';
import { type JsonFormat, type LayeredSettings, passesOver, readJsonLayer } from '../../settings/json-layers.ts';
import type { SettingsFile } from '../../settings/store.ts';
import { readOrPassOver } from '../installed.ts';
import { copilotPath, findChain, LABEL } from './outline.ts';

export const DISABLED = 'disabledSkills';

export interface Values {
  /** The key that holds the file's disabled skills. In memory they are always at `DISABLED`. */
  listKey?: string;
  skillDirectories?: string[];
  ignoredSkillsLocations?: string[];
  enabledPlugins?: Record<string, unknown>;
  extraKnownMarketplaces?: Record<string, unknown>;
}

const inSnakeCase = (key: string) => key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

/** A key may also be in snake case. Where a file has both, the later one counts. */
const keyIn = (document: object, key: string) =>
  Object.keys(document).findLast((written) => written === key || written === inSnakeCase(key)) ?? key;

const valueIn = (document: Record<string, unknown>, key: string) => document[keyIn(document, key)] ?? undefined;

const LISTS = [DISABLED, 'skillDirectories', 'ignoredSkillsLocations'];

/** A repository's file is strict JSON: one comment, and the client passes over all of it. */
const REPOSITORY_FORMAT: JsonFormat<Values> = {
  lists: [[DISABLED], [inSnakeCase(DISABLED)]],
  pick(document) {
    const wrong = LISTS.find((key) => !isTextList(valueIn(document, key) ?? []));
    if (wrong) return refuse('invalid_settings', `${keyIn(document, wrong)} must be a list of texts in quotes`);
    const [, skillDirectories, ignoredSkillsLocations] = LISTS.map((key) => valueIn(document, key) as string[]);
    const [enabledPlugins, extraKnownMarketplaces] = ['enabledPlugins', 'extraKnownMarketplaces'].map((key) =>
      isRecord(document[key]) ? document[key] : undefined,
    );
    const listKey = keyIn(document, DISABLED);
    return ok({ listKey, skillDirectories, ignoredSkillsLocations, enabledPlugins, extraKnownMarketplaces });
  },
  describeFault: (shown, cause) => passesOver(LABEL, shown, cause),
};

export const formatOf = ({ layer }: SettingsFile): JsonFormat<Values> =>
  layer === 'user' ? { ...REPOSITORY_FORMAT, parse: parseJsonc } : REPOSITORY_FORMAT;

/** From the lowest layer to the one that wins. Outside a repository, the start folder stands for its top. */
export function findSettingsFiles(env: Environment): SettingsFile[] {
  const user = { layer: 'user', path: copilotPath(env, 'settings.json') };
  if (env.project === undefined) return [user];
  const project = findChain(env).repository ?? resolveStartFolder(env);
  const file = (layer: string, name: string) => ({ layer, path: path.join(project, '.github/copilot', name), project });
  return [user, file('project', 'settings.json'), file('local', 'settings.local.json')];
}

/** One list of config.json. Nothing else of that file is kept, since it may hold a token. */
export function readRecords(env: Environment, key: 'trustedFolders' | 'installedPlugins', scan?: Scan): unknown[] {
  const list = valueIn(readOrPassOver(LABEL, copilotPath(env, 'config.json'), scan, { parse: parseJsonc }) ?? {}, key);
  return Array.isArray(list) ? list : [];
}

export const readTrustedFolders = (env: Environment) =>
  textsIn(readRecords(env, 'trustedFolders')).filter(path.isAbsolute);

const isTrusted = (env: Environment) =>
  env.trustsProject ||
  env.variables.COPILOT_ALLOW_ALL === 'true' ||
  readTrustedFolders(env).some((folder) => isInside(resolveLinks(folder), resolveStartFolder(env)));

const TRUST_IT = 'Start copilot here, and have it remember the folder.';

const UNTRUSTED: Refusal = refuse(
  'untrusted',
  `${LABEL} reads a repository's settings only in a trusted folder, and this one is not among trustedFolders.`,
  TRUST_IT,
);

export function readLayers(env: Environment): LayeredSettings<Values> {
  const all = findSettingsFiles(env).map((file) => {
    const layer = readJsonLayer(env, file, formatOf(file));
    const values = asRecord(layer.values);
    return { ...layer, values: { ...layer.values, [DISABLED]: values[layer.values.listKey ?? DISABLED] } };
  });
  const layers = all.length === 1 || isTrusted(env) ? all : all.slice(0, 1);
  const notes = all
    .slice(layers.length)
    .filter(({ values }) => values.enabledPlugins || Object.keys(asRecord(values[DISABLED])).length > 0)
    .map((file) => `The switches in ${briefPath(env, file.path)} count only once you trust this folder. ${TRUST_IT}`);
  return {
    layers,
    state: layers.find(({ fault }) => fault)?.fault ?? { ok: true },
    ignoredLayers: layers === all ? undefined : { project: UNTRUSTED, local: UNTRUSTED },
    notes: notes.length > 0 ? notes : undefined,
  };
}
