import { briefPath, type Environment, type Variables } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import { valueAt } from '../../key-path.ts';
import type { SettingsState } from '../../model/skill.ts';
import { errorCode, errorMessage, ok, type Result, refuse } from '../../result.ts';
import { describeUtf16, type SettingsFile } from '../../settings/store.ts';
import { type Document, merged, parseDocument, permissionOfTools, recordAt, settingsOf, VARIABLE } from './document.ts';
import { type ConfigPlace, configPlaces, LABEL } from './places.ts';
import { type Rule, rulesIn } from './rules.ts';

export interface Source extends ConfigPlace {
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

export interface Config {
  /** From the lowest to the highest. */
  sources: readonly Source[];
  /** The agent that a session starts with. */
  agent: string;
  /** The last that matches counts. */
  rules: readonly Rule[];
  /** `PROVIDER/MODEL`, and its window if the config gives that. */
  model?: string;
  contextWindow?: number;
  skillPaths: readonly string[];
  skillUrls: readonly string[];
}

const PERMISSION_VARIABLE = 'OPENCODE_PERMISSION';

export function readConfig(env: Environment, agentFiles: readonly AgentFile[] = []): Config {
  const sources = configPlaces(env).flatMap((place): Source | Source[] =>
    place.agentsIn === undefined
      ? readSource(env, place)
      : agentFiles
          .filter(({ folder }) => folder === place.agentsIn)
          .map(({ path, document }) => ({ shown: briefPath(env, path), document })),
  );
  return configOf([...sources, { shown: PERMISSION_VARIABLE, document: permissionVariable(env) }]);
}

function readSource(env: Environment, place: ConfigPlace): Source {
  const { path, variable = '' } = place;
  const shown = path === undefined ? variable : briefPath(env, path);
  let bytes: Buffer | undefined;
  let read: Result<Document>;
  try {
    bytes = path === undefined ? undefined : readIfPresent(path);
    read = parseDocument(bytes?.toString() ?? env.variables[variable] ?? '', env.variables);
  } catch (error) {
    read = errorCode(error) === 'ENOTDIR' ? ok({}) : refuse('read_failed', errorMessage(error));
  }
  const file = path && place.layer ? { layer: place.layer, path, project: place.container } : undefined;
  const names = Array.from(bytes?.toString().matchAll(VARIABLE) ?? [], ([, name = '']) => name);
  const variables = Object.fromEntries(names.map((name) => [name, env.variables[name]]));
  if (read.ok) return { ...place, shown, bytes, file, variables, document: read.value };
  const fault = {
    ok: false,
    path: path ?? variable,
    reason: read.reason,
    line: read.line,
    message: `${LABEL} does not start, because of ${shown}: ${describeUtf16(bytes) ?? read.message}.`,
    remedy: 'Correct that. Until then, skilltop passes over it and writes no config.',
  } as const;
  return { ...place, shown, document: {}, fault };
}

/** OpenCode passes over a value that is not JSON. */
function permissionVariable({ variables }: Environment): Document {
  try {
    return { permission: recordAt(JSON.parse(variables[PERMISSION_VARIABLE] || '{}')) };
  } catch {
    return {};
  }
}

export const mergedSettings = (sources: readonly Source[]) =>
  sources.map(({ document }) => settingsOf(document)).reduce(merged, {});

export function configOf(sources: readonly Source[]): Config {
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
    contextWindow: model === undefined ? undefined : windowIn(settings.provider, model),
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

/** The config and OpenCode's list of models describe providers alike. */
export function windowIn(providers: unknown, model: string): number | undefined {
  const [provider = '', ...id] = model.replace(/#.*/, '').split('/');
  const tokens = valueAt(providers, [provider, 'models', id.join('/'), 'limit', 'context']);
  return typeof tokens === 'number' && tokens > 0 ? tokens : undefined;
}

/** The highest source that gives a rule. */
export function sourceOf({ sources }: Config, { agent, tool, key }: Rule): Source {
  const owners =
    agent === undefined
      ? [[]]
      : [
          ['mode', agent],
          ['agent', agent],
        ];
  const gives = (table: string) => (source: Source) =>
    owners.some((owner) => {
      const path = [...owner, table, tool, ...(key === undefined ? [] : [key])];
      return valueAt(settingsOf(source.document), path) !== undefined;
    });
  return (sources.findLast(gives('permission')) ?? sources.findLast(gives('tools'))) as Source;
}

/** `The rule "team-*": "deny" in opencode.json`. */
export function describeRule(config: Config, rule: Rule): string {
  const { agent, tool, key, action } = rule;
  const owner = agent === undefined ? '' : ` of the agent ${agent}`;
  return `The rule ${JSON.stringify(key ?? tool)}: "${action}"${owner} in ${sourceOf(config, rule).shown}`;
}
