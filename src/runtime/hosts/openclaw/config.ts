// Reads openclaw.json with the files that it includes, and picks the agent whose skills are shown.
// A `Config` holds secrets. It lives only while a scan or a reading of the settings runs, and must never be kept.
import path from 'node:path';
import { parseEnv } from 'node:util';
import { readIfPresent, resolveLinks, resolveStartFolder } from '../../disk/files.ts';
import { isRecord, memoize } from '../../model/collections.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { errorMessage, type Refusal, refuse } from '../../model/result.ts';
import { excerpt } from '../../model/wording.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { type SettingsFault, toSettingsFault } from '../../settings/json-layers.ts';
import { parseJson5 } from '../../settings/json5.ts';
import type { SettingsFile } from '../../settings/store.ts';
import { listFolder } from '../usage-logs.ts';
import { configFolder, configPath, openClawHome, statePath, userPath, usualStatePath } from './outline.ts';

export interface ConfigFile extends SettingsFile {
  /** The key whose value it gives. Empty for the main file. */
  at: readonly string[];
  /** No other file, and no key beside its `$include`, adds to that value. */
  isSole: boolean;
}

export interface Config {
  /** With what each holds itself. The main file, which wins, comes last. */
  files: { file: ConfigFile; content: unknown }[];
  document: unknown;
  fault?: SettingsFault;
}

const INCLUDE = '$include';
const DEEPEST_INCLUDE = 10;

/** OpenClaw loses these keys wherever it merges two objects. */
export const isLostInMerge = (key: string) => ['__proto__', 'prototype', 'constructor'].includes(key);

function merge(base: unknown, override: unknown): unknown {
  if (Array.isArray(base) && Array.isArray(override)) return [...base, ...override];
  if (!isRecord(override)) return override;
  const keys = Object.keys({ ...asRecord(base), ...override }).filter((key) => !isLostInMerge(key));
  const merged = (key: string) =>
    Object.hasOwn(override, key) ? merge(valueAt(base, [key]), override[key]) : valueAt(base, [key]);
  return Object.fromEntries(keys.map((key) => [key, merged(key)]));
}

export function readConfig(env: Environment): Config {
  const main = configPath(env);
  const config: Config = { files: [], document: {} };
  const extraFolders = env.variables.OPENCLAW_INCLUDE_ROOTS?.split(path.delimiter) ?? [];
  const allowed = [path.dirname(main), ...extraFolders.flatMap((folder) => userPath(env, folder) ?? [])];
  function fail(file: string, cause: Refusal): undefined {
    config.fault ??= toSettingsFault(env, file, cause, {});
  }

  function load(file: string, at: readonly string[], isSole: boolean, above: readonly string[]): unknown {
    let [text, content]: [string | undefined, unknown] = ['', undefined];
    try {
      text = readIfPresent(file)?.toString();
      const parsed = parseJson5(text ?? '{}');
      content = parsed.ok ? parsed.value : fail(file, parsed);
    } catch (error) {
      fail(file, refuse('read_failed', errorMessage(error)));
    }
    if (text === undefined && file !== main) fail(file, refuse('read_failed', 'it is included, and is not there'));
    const expanded = /include|\\/.test(text ?? '') ? expand(content, at, [file, ...above]) : content;
    config.files.push({ file: { layer: 'user', path: file, at, isSole }, content });
    return expanded;
  }

  /** `chain` starts with the file that holds the value, and ends with the main file. */
  function expand(value: unknown, at: readonly string[], chain: readonly [string, ...string[]]): unknown {
    if (Array.isArray(value)) return value.map((item, index) => expand(item, [...at, String(index)], chain));
    if (!isRecord(value)) return value;
    const keys = Object.keys(value).filter((key) => key !== INCLUDE);
    const isSole = keys.length === 0 && typeof value[INCLUDE] === 'string';
    const included = [value[INCLUDE] ?? []].flat().map((written) => {
      const file = path.resolve(path.dirname(chain[0]), String(written));
      const isAllowed = (folder: string) =>
        isInside(folder, file) && isInside(resolveLinks(folder), resolveLinks(file));
      const refuseFile = (why: string) =>
        fail(chain[0], refuse('invalid_settings', `it includes ${excerpt(shortPath(env, file))}, ${why}`));
      if (!allowed.some(isAllowed)) return refuseFile("which lies outside the main file's folder");
      if (chain.includes(file) || chain.length > DEEPEST_INCLUDE) return refuseFile('in a circle or too deeply');
      return load(file, at, isSole, chain);
    });
    const own = Object.fromEntries(keys.map((key) => [key, expand(value[key], [...at, key], chain)]));
    return isSole ? included[0] : included.length > 0 ? [...included, own].reduce(merge, {}) : own;
  }

  config.document = load(main, [], true, []);
  if (!isRecord(config.document)) fail(main, refuse('invalid_settings', 'it does not hold an object'));
  return config;
}

const startsSkilltop = (env: Environment) =>
  /skilltop/.test(JSON.stringify(valueAt(readConfig(env).document, ['mcp', 'servers']) ?? ''));

/**
 * `openclaw --profile NAME` keeps its files in `~/.openclaw-NAME`, and tells an MCP server nothing of that. The server
 * would then follow the switches of another profile, so it takes the one whose settings start it.
 */
export function withClientProfile(env: Environment): Environment {
  const { OPENCLAW_STATE_DIR, OPENCLAW_CONFIG_PATH } = env.variables;
  if (OPENCLAW_STATE_DIR || OPENCLAW_CONFIG_PATH || startsSkilltop(env)) return env;
  const profiles = listFolder(openClawHome(env))
    .filter(({ name }) => name.startsWith('.openclaw-'))
    .map(({ name }) => ({ ...env, variables: { ...env.variables, OPENCLAW_STATE_DIR: `~/${name}` } }));
  return profiles.find(startsSkilltop) ?? env;
}

/** The strings of a list, trimmed, or nothing for any other value. */
export const namesIn = (list: unknown) =>
  Array.isArray(list) ? list.map((item) => String(item).trim()).filter(Boolean) : undefined;

/** OpenClaw takes no key of a model or search provider from the folder in which it starts. These are the usual ones. */
const NOT_FROM_START_FOLDER =
  /^(OPENCLAW|CLAWHUB)_|_(BASE_URL|ENDPOINT|API_HOST)$|^(GH|GITHUB|HF)_TOKEN$|^(ANTHROPIC|BRAVE|DEEPGRAM|DEEPSEEK|ELEVENLABS|EXA|FAL|FIRECRAWL|GEMINI|GOOGLE|GROQ|MISTRAL|OPENAI|OPENROUTER|PERPLEXITY|TAVILY|XAI)_API_KEY$/i;

const REFERENCE = /\$\{([A-Z_][A-Z0-9_]*)\}/g;

/** OpenClaw's variables: the environment's, then those of its .env files, then those of its settings. */
export function variablesOf(env: Environment, { document }: Config) {
  const readEnvFile = memoize((file) => {
    try {
      return parseEnv(readIfPresent(file)?.toString() ?? '');
    } catch {
      return {};
    }
  });
  const ownFiles = [path.join(configFolder(env), '.env')];
  if (statePath(env) === usualStatePath(env))
    ownFiles.push(path.join(openClawHome(env), '.config/openclaw/gateway.env'));
  function inherited(name: string): string | undefined {
    let value = valueAt(env.variables, [name]);
    if (!NOT_FROM_START_FOLDER.test(name))
      value ??= valueAt(readEnvFile(path.join(env.project ?? env.home, '.env')), [name]);
    for (const file of ownFiles) value ??= valueAt(readEnvFile(file), [name]);
    return asText(asText(value)?.trim());
  }
  function get(name: string): string | undefined {
    const written = asText(valueAt(document, ['env', 'vars', name]));
    return inherited(name) ?? (written?.match(REFERENCE) ? undefined : asText(written?.trim()));
  }
  const expand = (written: unknown) => asText(written)?.replace(REFERENCE, (whole, name) => get(name) ?? whole);
  return { isSet: (name: string) => get(name) !== undefined, pathIn: (value: unknown) => userPath(env, expand(value)) };
}

export interface Agent {
  id: string;
  /** The key of its own settings. Older files have a list of agents, in which that ends in an index. */
  at: readonly string[];
  workspace: string;
  /** Holds its database and its workshop. */
  folder: string;
  /** Only this agent gets the custodian skills. */
  isSystem: boolean;
}

/** Every agent. The first is the one to show: the one whose workspace holds the project, or else the system agent. */
export function findAgents(env: Environment, config: Config): [Agent, ...Agent[]] {
  const { pathIn } = variablesOf(env, config);
  const at = (...keys: string[]) => valueAt(config.document, ['agents', ...keys]);
  const section = Array.isArray(at('list')) && !at('entries') ? 'list' : 'entries';
  const written = Object.keys(at(section) ?? {});
  const keys = written.length > 0 ? written : ['main'];
  const owner = keys.length === 1 ? keys[0] : keys.find((key) => at(section, key, 'default') === true);
  const system = asText(at('defaults', 'systemAgent', 'agentId'))?.toLowerCase();
  const shared = pathIn(at('defaults', 'workspace'));
  // Where the project stands alone, it is the workspace, as it is for `openclaw agent exec`.
  const usual = (env.trustsProject && env.project) || path.join(statePath(env), 'workspace');
  const agents = keys.map((key): Agent => {
    const id = (asText(at('list', key, 'id')) ?? key).toLowerCase();
    const ofOthers = shared ? path.join(shared, id) : `${usual}-${id}`;
    const ofOwner = shared ?? userPath(env, env.variables.OPENCLAW_WORKSPACE_DIR) ?? usual;
    return {
      id,
      at: ['agents', written.length > 0 ? section : 'entries', key],
      workspace: pathIn(at(section, key, 'workspace')) ?? (key === owner ? ofOwner : ofOthers),
      folder: pathIn(at(section, key, 'agentDir')) ?? path.join(statePath(env), 'agents', id, 'agent'),
      isSystem: system ? id === system : key === owner,
    };
  });
  const claim = ({ workspace, isSystem }: Agent) =>
    (isInside(resolveLinks(workspace), resolveStartFolder(env)) ? 2 * workspace.length : 0) + Number(isSystem);
  return agents.sort((a, b) => claim(b) - claim(a)) as [Agent, ...Agent[]];
}
