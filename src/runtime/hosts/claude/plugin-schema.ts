// The checks on a plugin's manifest, hooks and marketplace entry. One failure makes Claude Code refuse the whole file.
// Unknown keys pass.

import { isRecord } from '../../model/collections.ts';
import { asRecord } from '../../settings/json.ts';
import type { Fields } from './types.ts';

type Test = (value: unknown) => boolean;
/** By key, what its value must be: in words for the user, and as a test. */
type Rules = Record<string, readonly [expected: string, test: Test]>;

const isString = (value: unknown) => typeof value === 'string';
const isBoolean: Test = (value) => typeof value === 'boolean';
const matching =
  (pattern: RegExp): Test =>
  (value) =>
    isString(value) && pattern.test(value);
const either =
  (...tests: Test[]): Test =>
  (value) =>
    tests.some((test) => test(value));
const optional =
  (test: Test): Test =>
  (value) =>
    value === undefined || test(value);
const listOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const oneOrMore = (test: Test) => either(test, listOf(test));
const tableOf =
  (test: Test): Test =>
  (value) =>
    isRecord(value) && Object.values(value).every(test);
const having =
  (tests: Record<string, Test>): Test =>
  (value) =>
    isRecord(value) && Object.entries(tests).every(([key, test]) => test(value[key]));

const isFilled = matching(/./s);
const isPath = matching(/^\.\//);
const isJsonPath = matching(/^\.\/.*\.json$/);

const isCommand: Test = (value) =>
  having({
    source: optional(isPath),
    content: optional(isString),
    description: optional(isString),
    argumentHint: optional(isString),
    model: optional(isString),
    allowedTools: optional(listOf(isString)),
  })(value) && Boolean(asRecord(value).source) !== Boolean(asRecord(value).content);

const isMcpServer = either(
  having({
    type: optional(matching(/^stdio$/)),
    command: isFilled,
    args: optional(listOf(isString)),
    env: optional(tableOf(isString)),
  }),
  having({ type: matching(/^(http|streamable-http|sse|ws|sse-ide|ws-ide|claudeai-proxy)$/), url: isString }),
  having({ type: matching(/^sdk$/) }),
);

const isLanguageServer = having({ command: matching(/^(\/|\S+$)/), extensionToLanguage: tableOf(isString) });

const OPTION_KEYS = 'type title description required default multiple sensitive min max options'.split(' ');
const isOption: Test = (value) =>
  having({ type: matching(/^(string|number|boolean|directory|file)$/), title: isString, description: isString })(
    value,
  ) &&
  Object.keys(asRecord(value)).every((key) => OPTION_KEYS.includes(key)) &&
  !(asRecord(value).sensitive && asRecord(value).options);

const isDependency = either(
  matching(/^\w[\w.-]*(@\w[\w.-]*)?(@\^[^@]*)?$/),
  having({ name: matching(/^\w[\w.-]*$/), marketplace: optional(isString), version: optional(isString) }),
);

const isHook = either(
  having({ type: matching(/^command$/), command: isString }),
  having({ type: matching(/^(prompt|agent)$/), prompt: isString }),
  having({ type: matching(/^http$/), url: isString }),
  having({ type: matching(/^mcp_tool$/) }),
);
const isTimed = having({ timeout: optional((value) => typeof value === 'number') });
const isHookGroup = having({ matcher: optional(isString), hooks: listOf((hook) => isHook(hook) && isTimed(hook)) });

const TEXT = ['text', isString] as const;
const PATHS = ['a path that starts with ./, or a list of such paths', oneOrMore(isPath)] as const;
const MONITORS = [
  'a ./ path to a .json file, or a list of monitors',
  either(isJsonPath, listOf(having({ name: isFilled, command: isFilled, description: isFilled }))),
] as const;

const EXPERIMENTAL_RULES: Rules = { themes: PATHS, outputStyles: PATHS, monitors: MONITORS };

const MANIFEST_RULES: Rules = {
  ...EXPERIMENTAL_RULES,
  name: ['text without spaces', matching(/^[^ \p{Cc}]+$/u)],
  version: TEXT,
  skills: [PATHS[0], oneOrMore(either(isPath, matching(/^\.$/)))],
  commands: [
    `${PATHS[0]}, or an object of commands with a ./ source or a content each`,
    either(PATHS[1], tableOf(isCommand)),
  ],
  agents: ['a ./ path to a .md file, or a list of such paths, and not a folder', oneOrMore(matching(/^\.\/.*\.md$/))],
  workflows: PATHS,
  hooks: ['a ./ path to a .json file, or an object of hooks', oneOrMore(either(isJsonPath, isRecord))],
  mcpServers: [
    'a ./ path to a .json file or a bundle, or an object of servers that each have a command, or a type and a url',
    oneOrMore(either(isJsonPath, matching(/^(\.\/|\w+:).*\.(mcpb|dxt)$/), tableOf(isMcpServer))),
  ],
  lspServers: [
    'a ./ path to a .json file, or an object of servers that each have a command and extensionToLanguage',
    oneOrMore(either(isJsonPath, tableOf(isLanguageServer))),
  ],
  dependencies: ['a list of plugin names', listOf(isDependency)],
  userConfig: [
    'an object of options, each with a plain name, a type, a title, a description and no unknown key',
    (value) => tableOf(isOption)(value) && Object.keys(asRecord(value)).every(matching(/^[A-Za-z_]\w*$/)),
  ],
  channels: ['a list of objects that each name a server', listOf(having({ server: isFilled }))],
  settings: ['an object', isRecord],
  defaultEnabled: ['true or false', isBoolean],
  types: ['a ./ path to a .d.ts file', matching(/^\.\/.*\.d\.ts$/)],
};

/**
 * The rules for a plugin's entry in a marketplace. They also cover descriptive keys, which a manifest may get wrong.
 */
const ENTRY_RULES: Rules = {
  ...MANIFEST_RULES,
  ...Object.fromEntries(['displayName', 'description', 'category', 'repository', 'license'].map((key) => [key, TEXT])),
  homepage: ['an address', (value) => isString(value) && URL.canParse(value)],
  author: ['an object', having({ name: isFilled, email: optional(isString), url: optional(isString) })],
  hooks: ['an object of hooks', oneOrMore(either(isJsonPath, tableOf(listOf(isHookGroup))))],
  keywords: ['a list', listOf(isString)],
  tags: ['a list', listOf(isString)],
  strict: ['true or false', isBoolean],
};

/** Describes the first key that breaks its rule. */
function faultIn(fields: Fields, rules: Rules, prefix = ''): string | undefined {
  const key = Object.keys(fields).find((name) => Object.hasOwn(rules, name) && !rules[name]?.[1](fields[name]));
  return key && `"${prefix}${key}" must be ${rules[key]?.[0]}`;
}

export const faultInManifest = (manifest: Fields): string | undefined =>
  manifest.name === undefined
    ? '"name" is missing'
    : (faultIn(manifest, MANIFEST_RULES) ??
      faultIn(asRecord(manifest.experimental), EXPERIMENTAL_RULES, 'experimental.'));

/** With an invalid entry the client still loads the plugin, but ignores all that the entry declares. */
export const isValidEntry = (entry: Fields) => faultIn(entry, ENTRY_RULES) === undefined;

/**
 * With `strict: false` the entry is the whole definition. If the plugin also has a manifest, these keys conflict with
 * it.
 */
export const conflictingKeyIn = (entry: Fields) =>
  entry.strict === false
    ? ['skills', 'commands', 'agents', 'hooks', 'outputStyles', 'themes'].find((key) => entry[key])
    : undefined;

/** Hooks for these events can block a tool, so the client refuses a plugin in which one of them is invalid. */
const GUARD_EVENTS = ['PreToolUse', 'PermissionRequest'];

/** Checks an object of hooks by event, as a manifest has it. */
export function faultInHooks(events: unknown): string | undefined {
  const broken = GUARD_EVENTS.find((event) => !listOf(isHookGroup)(asRecord(events)[event] ?? []));
  if (broken) return `"${broken}" must be a list of objects, each with a list of valid "hooks"`;
  const misplaced = GUARD_EVENTS.find((event) => asRecord(asRecord(events).hooks)[event]);
  return misplaced && `"${misplaced}" must stand directly in the outer "hooks"`;
}

export function faultInHooksFile(file: Fields): string | undefined {
  const misplaced = GUARD_EVENTS.find((event) => file[event]);
  if (misplaced) return `"${misplaced}" must stand inside "hooks"`;
  const isList = Array.isArray(file.hooks) && GUARD_EVENTS.some((event) => JSON.stringify(file.hooks).includes(event));
  return isList ? '"hooks" must be an object of events' : faultInHooks(file.hooks);
}
