import { isRecord } from '../../collections.ts';

const OVERRIDES = ['on', 'name-only', 'user-invocable-only', 'off'] as const;
export type Override = (typeof OVERRIDES)[number];

export const FRACTION = 'skillListingBudgetFraction';

export interface SettingsDocument {
  model?: string;
  env?: Record<string, unknown>;
  skillOverrides?: Record<string, Override>;
  enabledPlugins?: Record<string, boolean | string[]>;
  [FRACTION]?: number;
  skillListingMaxDescChars?: number;
  disableBundledSkills?: boolean;
  permissions?: { deny?: unknown[] };
}

type Test = (value: unknown) => boolean;

export const isFraction: Test = (value) => typeof value === 'number' && value > 0 && value <= 1;
export const FRACTION_RULE = 'a number above 0 and at most 1';

/**
 * The keys that skills need, and the usual others. An object comes before its keys, and `*` is any key.
 * Not zod, which takes longer to load than a warm scan.
 */
const KINDS: readonly (readonly [expected: string, test: Test, keys: string])[] = [
  ['an object', isRecord, 'skillOverrides enabledPlugins env permissions statusLine sandbox attribution'],
  [`one of ${OVERRIDES.join(', ')}`, (value) => OVERRIDES.includes(value as Override), 'skillOverrides.*'],
  ['true or false', (value) => typeof value === 'boolean' || Array.isArray(value), 'enabledPlugins.*'],
  [FRACTION_RULE, isFraction, FRACTION],
  [
    'a whole number above 0',
    (value) => Number.isInteger(value) && Number(value) > 0,
    'skillListingMaxDescChars cleanupPeriodDays',
  ],
  [
    'true or false',
    (value) => typeof value === 'boolean',
    `disableBundledSkills includeCoAuthoredBy alwaysThinkingEnabled disableAllHooks enableAllProjectMcpServers
    respectGitignore spinnerTipsEnabled autoMemoryEnabled`,
  ],
  [
    'text',
    (value) => typeof value === 'string',
    'model apiKeyHelper outputStyle language agent autoUpdatesChannel permissions.defaultMode',
  ],
  [
    'a list',
    Array.isArray,
    `permissions.allow permissions.ask permissions.deny permissions.additionalDirectories enabledMcpjsonServers
    disabledMcpjsonServers`,
  ],
];

const RULES = KINDS.flatMap(([expected, test, keys]) => keys.split(/\s+/).map((key) => ({ key, expected, test })));

/** The first value for which the client would pass over the whole file. */
export function faultyKey(document: Record<string, unknown>): { path: string[]; expected: string } | undefined {
  for (const { key, expected, test } of RULES) {
    const [top = '', inner] = key.split('.');
    const value = document[top];
    if (value === undefined) continue;
    if (inner === undefined) {
      if (!test(value)) return { path: [top], expected };
      continue;
    }
    const wrong = Object.entries(value as object).find(([name, item]) => [name, '*'].includes(inner) && !test(item));
    if (wrong) return { path: [top, wrong[0]], expected };
  }
  return undefined;
}
