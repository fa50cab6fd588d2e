// Reads and checks Claude Code's settings files, and keeps of each only what skills need.

import { readIfPresent } from '../../disk/files.ts';
import { isRecord } from '../../model/collections.ts';
import { type Environment, shortPath, type Variables } from '../../model/environment.ts';
import { errorMessage, ok, type Result, refuse, refuseAtLine } from '../../model/result.ts';
import { excerpt } from '../../model/wording.ts';
import { asRecord, decodeWithoutBom, lineOfKey, parseStrictJson } from '../../settings/json.ts';
import { type JsonFormat, type JsonLayer, toSettingsFault } from '../../settings/json-layers.ts';
import type { SettingsFile } from '../../settings/store.ts';
import { findSettingsFiles, LABEL } from './paths.ts';

const OVERRIDES = ['on', 'name-only', 'user-invocable-only', 'off'] as const;
export type Override = (typeof OVERRIDES)[number];

export const FRACTION = 'skillListingBudgetFraction';

interface SettingsDocument {
  model?: string;
  agent?: string;
  availableModels?: unknown[];
  enforceAvailableModels?: boolean | null;
  modelOverrides?: Record<string, unknown>;
  env?: Record<string, unknown>;
  skillOverrides?: Record<string, Override>;
  enabledPlugins?: Record<string, boolean | string[]>;
  [FRACTION]?: number;
  skillListingMaxDescChars?: number;
  disableAllHooks?: boolean;
  disableSkillShellExecution?: boolean;
  disableBundledSkills?: boolean | null;
  disableWorkflows?: boolean | null;
  enableWorkflows?: boolean | null;
  permissions?: { allow?: unknown[]; ask?: unknown[]; deny?: unknown[]; defaultMode?: string };
  sandbox?: { enabled?: unknown };
  deniedMcpServers?: unknown;
  allowedMcpServers?: unknown;
  // The client heeds the rest only in managed settings, so nothing has checked their types.
  deniedModels?: unknown;
  strictPluginOnlyCustomization?: unknown;
  allowManagedPermissionRulesOnly?: unknown;
  allowManagedHooksOnly?: unknown;
}

type Test = (value: unknown) => boolean;

export const isFraction: Test = (value) => typeof value === 'number' && value > 0 && value <= 1;
export const FRACTION_RULE = 'a number above 0 and at most 1';

const isBoolean: Test = (value) => typeof value === 'boolean';
const isString: Test = (value) => typeof value === 'string';

/**
 * The types that the client demands of the keys that skills need, and of other common keys. An object comes before its
 * keys, and `*` is any key. A test may reject only values for which the client was seen to ignore a file, since it
 * accepts more than it documents; scripts/check-client tries each of them. These are not zod schemas, since zod takes
 * longer to load than a warm scan takes.
 */
const KEYS_BY_TYPE: readonly (readonly [expected: string, test: Test, keys: string])[] = [
  ['an object', isRecord, 'skillOverrides enabledPlugins env permissions statusLine sandbox modelOverrides'],
  ['an object, true or false', (value) => isRecord(value) || isBoolean(value), 'attribution'],
  [`one of ${OVERRIDES.join(', ')}`, (value) => OVERRIDES.includes(value as Override), 'skillOverrides.*'],
  ['true or false', (value) => isBoolean(value) || Array.isArray(value), 'enabledPlugins.*'],
  [FRACTION_RULE, isFraction, FRACTION],
  [
    'a whole number above 0',
    (value) => Number.isInteger(value) && Number(value) > 0,
    'skillListingMaxDescChars cleanupPeriodDays',
  ],
  [
    'true or false',
    isBoolean,
    'includeCoAuthoredBy alwaysThinkingEnabled disableAllHooks respectGitignore spinnerTipsEnabled autoMemoryEnabled',
  ],
  [
    'true or false',
    (value) => isBoolean(value) || value === null,
    'disableSkillShellExecution disableBundledSkills disableWorkflows enableWorkflows enforceAvailableModels enableAllProjectMcpServers',
  ],
  ['text', isString, 'model apiKeyHelper outputStyle language agent autoUpdatesChannel permissions.defaultMode'],
  [
    'a list',
    Array.isArray,
    'permissions.allow permissions.ask permissions.deny permissions.additionalDirectories availableModels',
  ],
  ['a list', (value) => Array.isArray(value) || isString(value), 'enabledMcpjsonServers disabledMcpjsonServers'],
];

const RULES = KEYS_BY_TYPE.flatMap(([expected, test, keys]) =>
  keys.split(/\s+/).map((key) => ({ key, expected, test })),
);

interface FaultyKey {
  path: string[];
  expected: string;
}

/** The values that the client rejects. One is enough for it to pass over a whole file, unless that file is managed. */
function faultyKeys(document: Record<string, unknown>): FaultyKey[] {
  return RULES.flatMap(({ key, expected, test }) => {
    const [top = '', inner] = key.split('.');
    const value = document[top];
    if (inner === undefined) return value === undefined || test(value) ? [] : [{ path: [top], expected }];
    return Object.entries(isRecord(value) ? value : {})
      .filter(([name, item]) => (inner === '*' || inner === name) && !test(item))
      .map(([name]) => ({ path: [top, name], expected }));
  });
}

/** Takes a rejected value out of a managed file, as the client does, and says what becomes of it. */
function dropFaultyKey(document: Record<string, unknown>, { path: [top = '', inner] }: FaultyKey): string {
  // A restriction that cannot be read is taken at its strictest.
  if (top === 'availableModels') document[top] = [];
  else if (top === 'disableBundledSkills' || top === 'disableWorkflows') document[top] = document[top] !== 'false';
  else if (inner === undefined || top === 'skillOverrides') delete document[top];
  else delete (document[top] as Record<string, unknown>)[inner];
  if (top === 'skillOverrides') return 'ignores all of skillOverrides';
  return inner === undefined && top in document ? `takes it for ${JSON.stringify(document[top])}` : 'ignores it';
}

/** The client takes these from the shell, the user and the administrator, but not from a project's files. */
const MODE_VARIABLES = [
  'CLAUDE_CODE_SIMPLE',
  'CLAUDE_CODE_SAFE_MODE',
  'CLAUDE_CODE_DISABLE_ATTACHMENTS',
  'CLAUDE_CODE_DISABLE_POLICY_SKILLS',
  'CLAUDE_CODE_DISABLE_CLAUDE_API_SKILL',
] as const;

/** The variables that affect the listing. No other is kept, since variables hold secrets. */
const VARIABLES = [
  ...MODE_VARIABLES,
  'ANTHROPIC_MODEL',
  'ANTHROPIC_DEFAULT_MODEL',
  'ANTHROPIC_DEFAULT_OPUS_MODEL',
  'ANTHROPIC_DEFAULT_SONNET_MODEL',
  'ANTHROPIC_DEFAULT_HAIKU_MODEL',
  'ANTHROPIC_DEFAULT_FABLE_MODEL',
  'CLAUDE_CODE_DISABLE_1M_CONTEXT',
  'CLAUDE_CODE_DISABLE_BUNDLED_SKILLS',
  'CLAUDE_CODE_DISABLE_CRON',
  'CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP',
  'CLAUDE_CODE_DISABLE_WORKFLOWS',
  'CLAUDE_CODE_MAX_CONTEXT_TOKENS',
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_FOUNDRY',
  'CLAUDE_CODE_USE_VERTEX',
  'CLAUDE_CODE_WORKFLOWS',
  'DISABLE_COMPACT',
  'SLASH_COMMAND_TOOL_CHAR_BUDGET',
] as const;

/** Of these, only whether they have a value is kept. */
const SECRET_VARIABLES = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'] as const;

export type ListingVariable = (typeof VARIABLES)[number] | (typeof SECRET_VARIABLES)[number];
export type ListingVariables = Partial<Record<ListingVariable, string>>;

/** What skills need of one file. */
export interface LayerValues extends Omit<SettingsDocument, 'env' | 'permissions'> {
  variables?: ListingVariables;
  rules?: Record<'allow' | 'ask' | 'deny', string[]>;
  /** It sets a permission mode or a sandbox under which a command may run unasked. */
  mayNotAsk?: boolean;
  deniedServers?: unknown[];
  allowsNoServers?: boolean;
  deniesSkillTool?: boolean;
  hasKeyHelper?: boolean;
}

export interface Layer extends JsonLayer<LayerValues> {
  /** A sentence on each value that the client drops from a managed file. */
  notes?: readonly string[];
}

export interface Layers {
  /** The winning file first. */
  files: readonly Layer[];
  /** What the client starts with: the shell's variables, and above them those of its state file. */
  shell: ListingVariables;
}

/** Picks the variables that affect the listing. */
export function listingVariables(all: Variables | Record<string, unknown>): ListingVariables {
  const has = (name: string) => ['string', 'number', 'boolean'].includes(typeof all[name]);
  return Object.fromEntries([
    ...VARIABLES.filter(has).map((name) => [name, String(all[name])]),
    ...SECRET_VARIABLES.filter(has).map((name) => [name, all[name] ? '1' : '']),
  ]);
}

interface ParsedSettings {
  document: SettingsDocument;
  /** For each value that was dropped from a managed file, what is wrong and what the client does about it. */
  dropped: string[];
}

function parseSettings(bytes: Buffer | undefined, isManaged: boolean): Result<ParsedSettings> {
  const text = bytes ? decodeWithoutBom(bytes) : '';
  if (text.trim() === '') return ok({ document: {}, dropped: [] });
  const parsed = parseStrictJson(Buffer.from(text));
  if (!parsed.ok) return parsed;
  const document = parsed.value;
  if (!isRecord(document)) return refuseAtLine('invalid_settings', 'line 1 does not begin an object', 1);
  const describe = ({ path, expected }: FaultyKey) =>
    `${excerpt(path.join('.'))} on line ${lineOfKey(text, path)} must be ${expected}`;
  const faults = faultyKeys(document);
  const [first] = faults;
  if (first && !isManaged) return refuseAtLine('invalid_settings', describe(first), lineOfKey(text, first.path));
  const dropped = faults.map((fault) => `${describe(fault)}, so ${LABEL} ${dropFaultyKey(document, fault)}`);
  return ok({ document, dropped });
}

function readSettings(file: string, isManaged: boolean): Result<ParsedSettings> {
  try {
    return parseSettings(readIfPresent(file), isManaged);
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
}

/** How the shared JSON editor reads a file that skilltop writes. Managed files are never written. */
export const FORMAT: JsonFormat = {
  parse(text) {
    const parsed = parseSettings(Buffer.from(text), false);
    return parsed.ok ? ok(parsed.value.document) : parsed;
  },
  meansOn: (value) => value === 'on' || value === true,
  describeFault: (shown, cause) => ({
    ignored: true,
    message: `${LABEL} ignores all of ${shown}: ${cause}.`,
    remedy: 'Correct that by hand. Until then skilltop does not write this file.',
  }),
};

/**
 * Whether a deny rule removes the Skill tool, and the listing with it. A rule may have wildcards. `Skill(x)` only
 * blocks one call.
 */
function coversSkillTool(rule: unknown): boolean {
  if (typeof rule !== 'string' || !/^[Skil*]{1,12}$/.test(rule)) return rule === 'Skill(*)';
  return new RegExp(`^${rule.replaceAll('*', '.*')}$`).test('Skill');
}

function pickValues(document: SettingsDocument & { apiKeyHelper?: string }, { layer }: SettingsFile): LayerValues {
  const { permissions, sandbox, deniedMcpServers, allowedMcpServers } = document;
  const rulesOf = (kind: 'allow' | 'ask' | 'deny') =>
    permissions?.[kind]?.filter((rule) => typeof rule === 'string') ?? [];
  const variables = listingVariables(document.env ?? {});
  if (layer === 'project' || layer === 'local') for (const name of MODE_VARIABLES) delete variables[name];
  return {
    model: document.model,
    agent: document.agent,
    availableModels: document.availableModels,
    enforceAvailableModels: document.enforceAvailableModels,
    modelOverrides: document.modelOverrides,
    skillOverrides: document.skillOverrides,
    enabledPlugins: document.enabledPlugins,
    skillListingBudgetFraction: document.skillListingBudgetFraction,
    skillListingMaxDescChars: document.skillListingMaxDescChars,
    disableAllHooks: document.disableAllHooks,
    disableSkillShellExecution: document.disableSkillShellExecution,
    disableBundledSkills: document.disableBundledSkills,
    disableWorkflows: document.disableWorkflows,
    enableWorkflows: document.enableWorkflows,
    variables,
    rules: { allow: rulesOf('allow'), ask: rulesOf('ask'), deny: rulesOf('deny') },
    mayNotAsk:
      /^(acceptEdits|auto|bypassPermissions)$/.test(permissions?.defaultMode ?? '') || sandbox?.enabled === true,
    deniedServers: [deniedMcpServers].flat().map((rule) => asRecord(rule).serverName),
    allowsNoServers: layer === 'managed' && Array.isArray(allowedMcpServers) && allowedMcpServers.length === 0,
    deniesSkillTool: document.permissions?.deny?.some(coversSkillTool),
    hasKeyHelper: Boolean(document.apiKeyHelper),
    ...(layer === 'managed' && {
      allowManagedHooksOnly: document.allowManagedHooksOnly,
      deniedModels: document.deniedModels,
      strictPluginOnlyCustomization: document.strictPluginOnlyCustomization,
      allowManagedPermissionRulesOnly: document.allowManagedPermissionRulesOnly,
    }),
  };
}

function readLayer(env: Environment, file: SettingsFile): Layer {
  const shown = shortPath(env, file.path);
  const isManaged = file.layer === 'managed';
  const read = readSettings(file.path, isManaged);
  if (read.ok) {
    const notes = read.value.dropped.map((cause) => `In ${shown}, ${cause}. It obeys the rest of that file.`);
    return { ...file, shown, values: pickValues(read.value.document, file), notes };
  }
  const fault = toSettingsFault(env, file.path, read, FORMAT);
  if (isManaged && read.reason !== 'read_failed') {
    fault.message = `${LABEL} refuses to start, since it cannot parse ${shown}: ${read.message}.`;
    fault.remedy = 'Ask an administrator to correct that.';
  }
  return { ...file, shown, values: {}, fault };
}

export const readLayers = (env: Environment, stateVariables: ListingVariables): Layers => ({
  files: findSettingsFiles(env).map((file) => readLayer(env, file)),
  shell: { ...listingVariables(env.variables), ...stateVariables },
});
