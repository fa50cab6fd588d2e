// OpenClaw's settings as skilltop keeps them: switches, allowlists and limits, and no secret. Also which file gets a key.
import { isRecord } from '../../model/collections.ts';
import { shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import type { KeyChange } from '../../model/plan.ts';
import { ok, refuse } from '../../model/result.ts';
import type { Inventory } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { editJsonFile, toSettingsFault } from '../../settings/json-layers.ts';
import { parseJson5, parseJson5Tree } from '../../settings/json5.ts';
import { applyKeys } from '../../settings/keys.ts';
import type { KeyEdit, Settings, SettingsStore } from '../../settings/store.ts';
import { type ConfigFile, findAgents, namesIn, readConfig } from './config.ts';
import { dataOf, LIMITS } from './discovery.ts';
import { gateChecker, type Unmet } from './gates.ts';
import type { StoredCatalog } from './logs.ts';
import { configPath, LABEL } from './outline.ts';

type Key = readonly string[];

export interface OpenClawSettings extends Settings {
  /** The values in effect, at their keys. A list of names is an object in which each has the value `true`. */
  values: object;
  /** Each file with the values that it gives, in the same form. The last wins. */
  files: readonly { file: ConfigFile; values: object }[];
  /** The key of the shown agent's own settings, its id, and how many agents there are. */
  agent: Key;
  agentId: string;
  agentCount: number;
  /** By ref, for each skill that fails a gate. */
  unmet: Readonly<Record<string, Unmet>>;
  /** The setting that keeps the tool `read` from the agent, which then gets no catalog. */
  deniesReading?: string;
  window?: number;
}

export const settingsOf = ({ settings }: Inventory) => settings as OpenClawSettings;

export const ENTRIES = ['skills', 'entries'];
export const BUNDLED_LIST = ['skills', 'allowBundled'];

/** In each, the key that wins comes first. */
export const allowlistKeys = (agent: Key) => [
  [...agent, 'skills'],
  ['agents', 'defaults', 'skills'],
];
export const limitKeys = (agent: Key, limit: string) => [
  ...(limit === 'maxSkillsPromptChars' ? [[...agent, 'skillsLimits', limit]] : []),
  ['skills', 'limits', limit],
];

export const keyInEffect = ({ values }: OpenClawSettings, keys: readonly Key[]) =>
  keys.find((key) => valueAt(values, key) !== undefined);

function pickValues(document: unknown, agent: Key): object {
  const switches = Object.keys(asRecord(valueAt(document, ENTRIES))).map((key) => [...ENTRIES, key, 'enabled']);
  const limits = Object.keys(LIMITS).flatMap((limit) => limitKeys(agent, limit));
  const plain = [...switches, ...limits].map((path) => ({ path, after: valueAt(document, path) }));
  const lists = [BUNDLED_LIST, ...allowlistKeys(agent)].flatMap((path) => {
    const names = namesIn(valueAt(document, path));
    return names ? { path, after: Object.fromEntries(names.map((name) => [name, true])) } : [];
  });
  return applyKeys({}, [...plain.filter(({ after }) => ['boolean', 'number'].includes(typeof after)), ...lists]);
}

const ENTRY_KEYS = ['enabled', 'apiKey', 'env', 'config'];

/** The first key that OpenClaw's schema refuses, among those on skills, and what it must be. */
function findInvalidKey(document: unknown, agent: Key): [Key, string] | undefined {
  const entries = Object.entries(asRecord(valueAt(document, ENTRIES)));
  const isList = (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === 'string');
  const isEntry = (value: unknown) => isRecord(value) && Object.keys(value).every((key) => ENTRY_KEYS.includes(key));
  const rules: [readonly Key[], string, (value: unknown) => boolean][] = [
    [[['skills'], ENTRIES, ['skills', 'limits']], 'an object', isRecord],
    [entries.map(([key]) => [...ENTRIES, key]), `an object with no keys but ${ENTRY_KEYS.join(', ')}`, isEntry],
    [entries.map(([key]) => [...ENTRIES, key, 'enabled']), 'true or false', (value) => typeof value === 'boolean'],
    [[BUNDLED_LIST, ['skills', 'load', 'extraDirs'], ...allowlistKeys(agent)], 'a list of strings', isList],
  ];
  for (const [limit, [, least]] of Object.entries(LIMITS))
    rules.push([
      limitKeys(agent, limit),
      `a whole number from ${least}`,
      (n) => Number.isInteger(n) && Number(n) >= least,
    ]);
  for (const [keys, shape, isValid] of rules) {
    const key = keys.find((each) => valueAt(document, each) !== undefined && !isValid(valueAt(document, each)));
    if (key) return [key, shape];
  }
  return undefined;
}

/** The window that the settings give the agent's model, or else the one that OpenClaw last logged for that model. */
function findWindow(document: unknown, agent: Key, logged: StoredCatalog | undefined) {
  const model = [agent, ['agents', 'defaults']]
    .map((at) => valueAt(document, [...at, 'model']))
    .map((written) => asText(written) ?? asText(valueAt(written, ['primary'])))
    .find(Boolean);
  const [provider = '', id] = model?.split(/\/(.*)/) ?? [];
  const models = [valueAt(document, ['models', 'providers', provider, 'models'])].flat().map(asRecord);
  const { contextTokens, contextWindow } = models.find((each) => each.id === id) ?? {};
  const sizes = [contextTokens, contextWindow].filter((size): size is number => typeof size === 'number' && size > 0);
  if (sizes.length > 0) return { window: Math.min(...sizes), configuresWindow: true };
  return { window: model === logged?.model ? logged?.window : undefined };
}

function findDenialOfReading(document: unknown, agent: Key): string | undefined {
  const places = [[...agent, 'tools'], ['tools']];
  const listAt = (at: Key, key: string) => namesIn(valueAt(document, [...at, key])) ?? [];
  const namesRead = (at: Key, key: string) => listAt(at, key).some((tool) => /^(read|group:fs|\*)$/i.test(tool));
  for (const at of places) {
    if (namesRead(at, 'deny')) return `${at.join('.')}.deny`;
    if (listAt(at, 'allow').length > 0 && !namesRead(at, 'allow')) return `${at.join('.')}.allow`;
  }
  const profile = places.map((at) => [...at, 'profile']).find((key) => valueAt(document, key));
  const isNarrow = profile && ['minimal', 'messaging'].includes(String(valueAt(document, profile)));
  return isNarrow && !places.some((at) => namesRead(at, 'alsoAllow')) ? profile.join('.') : undefined;
}

const startsWith = (key: Key, start: Key) => start.length < key.length && start.every((part, at) => part === key[at]);

const isList = (key: Key) => String(key) === String(BUNDLED_LIST) || (key[0] === 'agents' && key.at(-1) === 'skills');

/** The files that could give this key. */
export const filesAbove = ({ files }: OpenClawSettings, key: Key) =>
  files.filter(({ file }) => startsWith(key, file.at));

/**
 * The edits that give a key this value, or remove it from all files. A new key goes into the file that alone gives its
 * section, since OpenClaw's own commands can no longer write a section that has keys beside its `$include`.
 */
export function editsToSet(settings: OpenClawSettings, path: Key, after: unknown): KeyEdit[] {
  const held = isList(path.slice(0, -1)) ? path.slice(0, -1) : path;
  const files = filesAbove(settings, held);
  const holders = files.filter(({ values }) => valueAt(values, held) !== undefined);
  const [owner] = files.filter(({ file }) => file.isSole).sort((a, b) => b.file.at.length - a.file.at.length);
  return (after === undefined ? holders : [holders.at(-1) ?? owner ?? []].flat()).flatMap(({ file, values }) => {
    const before = valueAt(values, path);
    return before === after ? [] : { file, keys: [{ path, before, after }] };
  });
}

export const store: SettingsStore<OpenClawSettings> = {
  files: (env) =>
    readConfig(env)
      .files.map(({ file }) => file)
      .reverse(),

  read(env, { skills, hostData }) {
    const config = readConfig(env);
    const { document } = config;
    const agents = findAgents(env, config);
    const [{ at: agent, id: agentId, workspace }] = agents;
    const files = config.files.map(({ file, content }) => {
      const placed = file.at.reduceRight((inner, key) => ({ [key]: inner }), content);
      return { file, placed };
    });
    let { fault } = config;
    const [key, shape] = findInvalidKey(document, agent) ?? [];
    if (key) {
      const file = files.findLast(({ placed }) => valueAt(placed, key) !== undefined)?.file.path ?? configPath(env);
      fault ??= toSettingsFault(env, file, refuse('invalid_setting', `${excerpt(key.join('.'))} must be ${shape}`), {});
    }
    const check = gateChecker(env, config);
    const unmet: Record<string, Unmet> = {};
    // Where the project stands alone, nothing is known of the machine, so every gate counts as open.
    for (const skill of env.trustsProject ? [] : skills) {
      const { key, gates } = dataOf(skill);
      const result = gates && check(key, gates);
      if (result) unmet[skill.ref] = result;
    }
    const amongAgents = `${LABEL} has ${agents.length} agents, and this is ${agentId}, which works in ${shortPath(env, workspace)}. To see another, start in its workspace.`;
    return {
      state: fault ?? { ok: true },
      notes: agents.length > 1 ? [amongAgents] : undefined,
      values: pickValues(document, agent),
      files: files.map(({ file, placed }) => ({ file, values: pickValues(placed, agent) })),
      agent,
      agentId,
      agentCount: agents.length,
      unmet,
      deniesReading: findDenialOfReading(document, agent),
      ...findWindow(document, agent, hostData as StoredCatalog | undefined),
    };
  },

  apply: (settings, { file, keys }) => ({
    ...settings,
    values: applyKeys(settings.values, keys),
    files: settings.files.map((each) =>
      each.file.path === file.path ? { ...each, values: applyKeys(each.values, keys) } : each,
    ),
  }),

  planWrite(env, settings, { file, keys }) {
    const isThisFile = (each: { file: ConfigFile }) => each.file.path === file.path;
    const at = filesAbove(settings, keys[0]?.path ?? []).find(isThisFile)?.file.at ?? [];
    if (!keys.every(({ path }) => startsWith(path, at)))
      return refuse('conflict', `${shortPath(env, file.path)} is included in two places.`, 'Edit it by hand.');
    // After an edit by hand, an undo or a redo must not bring back an agent or an allowlist that has gone.
    const isGone = (path: Key) =>
      isList(path.slice(0, -1))
        ? !valueAt(settings.values, path.slice(0, -1))
        : path[0] === 'agents' && !startsWith(path, settings.agent);
    const gone = keys.find(({ path, after }) => after !== undefined && isGone(path));
    if (gone) return refuse('conflict', `${gone.path.slice(0, -1).join('.')} is no longer there`);
    const moved = (to: (path: Key) => Key) => (key: KeyChange) => ({ ...key, path: to(key.path) });
    const parents = new Map(keys.map(({ path }) => [String(path.slice(0, -1)), path.slice(0, -1)]));
    // An empty allowlist allows nothing, and an empty entry is still an agent.
    const keepsEmpty = (path: Key) => isList(path) || (path[0] === 'agents' && path.length === 3);
    const edit = editJsonFile(env, file.path, keys.map(moved((path) => path.slice(at.length))), {
      parse: parseJson5,
      lists: [...parents.values()].filter(isList).map((list) => list.slice(at.length)),
      editing: { parseTree: parseJson5Tree, keepsEmpty: (path) => keepsEmpty([...at, ...path]) },
    });
    if (!edit.ok) return edit;
    // OpenClaw keeps its settings private, since keys go into them.
    return ok({
      ...edit.value,
      keys: edit.value.keys.map(moved((path) => [...at, ...path])),
      mode: 0o600,
      folderMode: 0o700,
    });
  },
};
