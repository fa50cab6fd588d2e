import { isRecord } from '../../collections.ts';

const OVERRIDES = ['on', 'name-only', 'user-invocable-only', 'off'] as const;
export type Override = (typeof OVERRIDES)[number];

export const FRACTION = 'skillListingBudgetFraction';

export interface SettingsDocument {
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
  disableBundledSkills?: boolean | null;
  disableWorkflows?: boolean | null;
  enableWorkflows?: boolean | null;
  permissions?: { deny?: unknown[] };
  // The client heeds the rest only in managed settings, so nothing has checked their types.
  deniedModels?: unknown;
  strictPluginOnlyCustomization?: unknown;
  allowManagedPermissionRulesOnly?: unknown;
}

type Test = (value: unknown) => boolean;

export const isFraction: Test = (value) => typeof value === 'number' && value > 0 && value <= 1;
export const FRACTION_RULE = 'a number above 0 and at most 1';

const isBoolean: Test = (value) => typeof value === 'boolean';
const isString: Test = (value) => typeof value === 'string';

/**
 * The keys that skills need, and the usual others. An object comes before its keys, and `*` is any key.
 * A test may reject only the kinds of value for which the client was seen to ignore a file: the client check tries every
 * kind on every key here. A key's documented type is no evidence, since the client accepts more than it documents.
 * Not zod, which takes longer to load than a warm scan.
 */
const KINDS: readonly (readonly [expected: string, test: Test, keys: string])[] = [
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
    'disableBundledSkills disableWorkflows enableWorkflows enforceAvailableModels enableAllProjectMcpServers',
  ],
  ['text', isString, 'model apiKeyHelper outputStyle language agent autoUpdatesChannel permissions.defaultMode'],
  [
    'a list',
    Array.isArray,
    'permissions.allow permissions.ask permissions.deny permissions.additionalDirectories availableModels',
  ],
  ['a list', (value) => Array.isArray(value) || isString(value), 'enabledMcpjsonServers disabledMcpjsonServers'],
];

const RULES = KINDS.flatMap(([expected, test, keys]) => keys.split(/\s+/).map((key) => ({ key, expected, test })));

export interface FaultyKey {
  path: string[];
  expected: string;
}

/** The values that the client rejects. One is enough for it to pass over a whole file, unless that file is managed. */
export function faultyKeys(document: Record<string, unknown>): FaultyKey[] {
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
export function dropFaultyKey(document: Record<string, unknown>, { path: [top = '', inner] }: FaultyKey): string {
  // A restriction that cannot be read is taken at its strictest.
  if (top === 'availableModels') document[top] = [];
  else if (top === 'disableBundledSkills' || top === 'disableWorkflows') document[top] = document[top] !== 'false';
  else if (inner === undefined || top === 'skillOverrides') delete document[top];
  else delete (document[top] as Record<string, unknown>)[inner];
  if (top === 'skillOverrides') return 'ignores all of skillOverrides';
  return inner === undefined && top in document ? `takes it for ${JSON.stringify(document[top])}` : 'ignores it';
}
