// Reads OpenCode's config from its files and variables, and checks and merges it as OpenCode does.
import { readIfPresent } from '../../disk/files.ts';
import { isRecord, memoizeWeak } from '../../model/collections.ts';
import { briefPath, type Environment, type Variables } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import type { SettingsState } from '../../model/skill.ts';
import { excerpt } from '../../model/wording.ts';
import { parseJsonc } from '../../settings/json.ts';
import type { JsonEdit } from '../../settings/json-edit.ts';
import defer * as jsonEditor from '../../settings/json-edit.ts';
import { describeUtf16, type SettingsFile } from '../../settings/store.ts';
import { type ConfigLocation, findConfigLocations, LABEL } from './paths.ts';
import { type Rule, rulesIn } from './rules.ts';

/** The parsed content of a config file, or of a table in it. */
export type Document = Readonly<Record<string, unknown>>;

export const recordAt = (settings: unknown, ...path: string[]): Document => {
  const value = valueAt(settings, path);
  return isRecord(value) ? value : {};
};

const VARIABLE = /\{env:([^}]+)\}/g;

/** A config file, with the variables that it names filled in. */
function parseDocument(text: string, variables: Variables): Result<Document> {
  const parsed = parseJsonc(text.replace(VARIABLE, (_, name) => String(valueAt(variables, [name]) ?? '')));
  if (!parsed.ok) return parsed;
  if (!isRecord(parsed.value)) return refuse('invalid_settings', 'it does not hold an object');
  const invalid = findInvalidValue(parsed.value);
  return invalid ? refuse('invalid_settings', invalid) : ok(parsed.value);
}

const AGENT_TABLES = ['agent', 'mode'];

/** The first value for which OpenCode would refuse the file. Only the keys that bear on skills are checked. */
function findInvalidValue(document: Document): string | undefined {
  const { skills } = document;
  const lists = Array.isArray(skills) ? [skills] : [recordAt(skills).paths ?? [], recordAt(skills).urls ?? []];
  const areTexts = (list: unknown) => Array.isArray(list) && list.every((item) => typeof item === 'string');
  if (!lists.every(areTexts) || (skills !== undefined && !Array.isArray(skills) && !isRecord(skills)))
    return 'skills.paths and skills.urls must be lists of strings';
  const owners = [
    [],
    ...AGENT_TABLES.flatMap((table) => Object.keys(recordAt(document, table)).map((name) => [table, name])),
  ];
  for (const owner of owners) {
    const { permission, permissions } = recordAt(document, ...owner);
    if (permissions !== undefined) return `${[...owner, 'permissions'].join('.')} must be spelled permission`;
    const path = permission === undefined ? undefined : pathOfBadAction(permission, 2);
    if (path) return `${excerpt([...owner, 'permission', ...path].join('.'))} must be "allow", "ask" or "deny"`;
  }
  return undefined;
}

function pathOfBadAction(value: unknown, levels: number): string[] | undefined {
  if (typeof value === 'string') return /^(allow|ask|deny|\{file:.+\})$/.test(value) ? undefined : [];
  if (levels === 0 || !isRecord(value)) return [];
  for (const [key, inner] of Object.entries(value)) {
    const path = pathOfBadAction(inner, levels - 1);
    if (path) return [key, ...path];
  }
  return undefined;
}

/** The permissions that the older setting `tools`, a table of booleans, stands for. */
export const permissionOfTools = (owner: Document): Document =>
  Object.fromEntries(Object.entries(recordAt(owner, 'tools')).map(([tool, isOn]) => [tool, isOn ? 'allow' : 'deny']));

/** A bare action such as `"deny"` is short for `{ "*": "deny" }`. */
export const asTable = (rules: unknown): Document => (typeof rules === 'string' ? { '*': rules } : recordAt(rules));

/** A document with its short forms spelled out, as OpenCode has it before the merge. */
const expandShortForms = memoizeWeak((document: Document): Document => {
  const settings: Record<string, unknown> = { ...document, permission: asTable(document.permission) };
  for (const table of AGENT_TABLES) {
    const agents = Object.keys(recordAt(document, table)).map((name) => {
      const agent = recordAt(document, table, name);
      return [name, { ...agent, permission: { ...permissionOfTools(agent), ...asTable(agent.permission) } }];
    });
    settings[table] = Object.fromEntries(agents);
  }
  const { skills } = document;
  const isUrl = (text: string) => /^https?:\/\//i.test(text);
  if (Array.isArray(skills))
    settings.skills = { paths: skills.filter((text) => !isUrl(text)), urls: skills.filter(isUrl) };
  return settings;
});

/** Tables are merged and anything else is replaced. A key keeps the position that it has in `lower`. */
function merged(lower: Document, higher: Document): Document {
  const inBoth = Object.keys(higher).filter((key) => isRecord(higher[key]) && isRecord(valueAt(lower, [key])));
  const tables = inBoth.map((key) => [key, merged(recordAt(lower, key), recordAt(higher, key))]);
  return { ...lower, ...higher, ...Object.fromEntries(tables) };
}

/** A file or variable that adds to the config, as it was read. */
export interface ConfigSource extends ConfigLocation {
  /** Its name in messages. */
  shown: string;
  /** Empty where it is absent or at fault. */
  document: Document;
  bytes?: Buffer;
  /** For a file that skilltop may write. */
  file?: SettingsFile;
  /** The variables that its text names. */
  variables?: Variables;
  fault?: Extract<SettingsState, { ok: false }>;
}

/** What a Markdown file says of the default agent, in the shape of a config file. */
export interface AgentFile {
  folder: string;
  path: string;
  document: Document;
}

/** All sources merged, and what that means for skills. */
export interface Config {
  /** From the lowest to the highest. */
  sources: readonly ConfigSource[];
  /** The agent that a session starts with. */
  agent: string;
  /** Of the rules that match a skill's name, the last decides. */
  rules: readonly Rule[];
  /** `PROVIDER/MODEL`, and its window if the config gives that. */
  model?: string;
  contextWindow?: number;
  skillPaths: readonly string[];
  skillUrls: readonly string[];
}

const PERMISSION_VARIABLE = 'OPENCODE_PERMISSION';

export function readConfig(env: Environment, agentFiles: readonly AgentFile[] = []): Config {
  const sources = findConfigLocations(env).flatMap((location): ConfigSource | ConfigSource[] =>
    location.agentsIn === undefined
      ? readSource(env, location)
      : agentFiles
          .filter(({ folder }) => folder === location.agentsIn)
          .map(({ path, document }) => ({ shown: briefPath(env, path), document })),
  );
  return mergeSources([...sources, { shown: PERMISSION_VARIABLE, document: parsePermissionVariable(env) }]);
}

function readSource(env: Environment, location: ConfigLocation): ConfigSource {
  const { path, variable = '' } = location;
  const shown = path === undefined ? variable : briefPath(env, path);
  let bytes: Buffer | undefined;
  let read: Result<Document>;
  try {
    bytes = path === undefined ? undefined : readIfPresent(path);
    read = parseDocument(bytes?.toString() ?? env.variables[variable] ?? '', env.variables);
  } catch (error) {
    read = errorCode(error) === 'ENOTDIR' ? ok({}) : refuse('read_failed', errorMessage(error));
  }
  const file = path && location.layer ? { layer: location.layer, path, project: location.project } : undefined;
  const names = Array.from(bytes?.toString().matchAll(VARIABLE) ?? [], ([, name = '']) => name);
  const variables = Object.fromEntries(names.map((name) => [name, env.variables[name]]));
  if (read.ok) return { ...location, shown, bytes, file, variables, document: read.value };
  const fault = {
    ok: false,
    path: path ?? variable,
    reason: read.reason,
    line: read.line,
    message: `${LABEL} does not start, because of ${shown}: ${describeUtf16(bytes) ?? read.message}.`,
    remedy: 'Correct that. Until then, skilltop passes over it and writes no config.',
  } as const;
  return { ...location, shown, document: {}, fault };
}

/** OpenCode passes over a value that is not JSON. */
function parsePermissionVariable({ variables }: Environment): Document {
  try {
    return { permission: recordAt(JSON.parse(variables[PERMISSION_VARIABLE] || '{}')) };
  } catch {
    return {};
  }
}

export const mergedSettings = (sources: readonly ConfigSource[]) =>
  sources.map(({ document }) => expandShortForms(document)).reduce(merged, {});

export function mergeSources(sources: readonly ConfigSource[]): Config {
  const settings = mergedSettings(sources);
  const agents = merged(recordAt(settings, 'agent'), recordAt(settings, 'mode'));
  const agent = defaultAgentOf(settings, agents);
  const general = merged(permissionOfTools(settings), recordAt(settings, 'permission'));
  const model = [recordAt(agents, agent).model, settings.model].find((id) => typeof id === 'string');
  const { paths = [], urls = [] } = recordAt(settings, 'skills') as Record<string, string[]>;
  return {
    sources,
    agent,
    rules: [...rulesIn(general), ...rulesIn(recordAt(agents, agent, 'permission'), agent)],
    model,
    contextWindow: model === undefined ? undefined : windowOfModel(settings.provider, model),
    skillPaths: paths,
    skillUrls: urls,
  };
}

function defaultAgentOf({ default_agent: named }: Document, agents: Document): string {
  if (typeof named === 'string' && named) return named;
  const isPrimary = (name: string) => {
    const { disable, hidden, mode } = recordAt(agents, name);
    return !disable && !hidden && mode !== 'subagent';
  };
  return ['build', 'plan', ...Object.keys(agents)].find(isPrimary) ?? 'build';
}

/** A model's context window from a table of providers. The config and OpenCode's list of models have the same form. */
export function windowOfModel(providers: unknown, model: string): number | undefined {
  const [provider = '', ...id] = model.replace(/#.*/, '').split('/');
  const tokens = valueAt(providers, [provider, 'models', id.join('/'), 'limit', 'context']);
  return typeof tokens === 'number' && tokens > 0 ? tokens : undefined;
}

/** The source that a rule comes from. If several have it, the highest. */
export function sourceOf({ sources }: Config, { agent, tool, key }: Rule): ConfigSource {
  const owners =
    agent === undefined
      ? [[]]
      : [
          ['mode', agent],
          ['agent', agent],
        ];
  const hasRuleIn = (table: string) => (source: ConfigSource) =>
    owners.some((owner) => {
      const path = [...owner, table, tool, ...(key === undefined ? [] : [key])];
      return valueAt(expandShortForms(source.document), path) !== undefined;
    });
  return (sources.findLast(hasRuleIn('permission')) ?? sources.findLast(hasRuleIn('tools'))) as ConfigSource;
}

/** Names a rule in a message: `The rule "team-*": "deny" in opencode.json`. */
export function describeRule(config: Config, rule: Rule): string {
  const { agent, tool, key, action } = rule;
  const owner = agent === undefined ? '' : ` of the agent ${agent}`;
  return `The rule ${JSON.stringify(key ?? tool)}: "${action}"${owner} in ${sourceOf(config, rule).shown}`;
}

/** The file with the changes made, as OpenCode would read its new bytes. */
export function editSource(target: ConfigSource, changes: readonly JsonEdit[]): Result<ConfigSource> {
  const before = target.bytes?.toString() ?? '';
  if (!parseJsonc(before).ok)
    return refuse('not_editable', `${target.shown} is JSON only once its {env:...} is filled in.`, 'Edit it by hand.');
  const text = jsonEditor.editJson(before, changes);
  const read = parseDocument(text, target.variables ?? {});
  if (!read.ok) return refuse(read.reason, `${target.shown} cannot be edited: ${read.message}.`);
  return ok({ ...target, bytes: Buffer.from(text), document: read.value });
}

/** The config with one file replaced by its edited version. */
export const withSource = ({ sources }: Config, edited: ConfigSource) =>
  mergeSources(sources.map((source) => (source.path === edited.path ? edited : source)));
