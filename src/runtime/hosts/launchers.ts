// What the agents' rules for powers share: the JSON in which plugins declare hooks and servers, the words for what those
// start without their secrets, and the parts of a skill's file.
import { visit } from 'jsonc-parser';
import { jsonOrNothing, valueAt } from '../model/json.ts';
import type { FoundPower } from '../model/power.ts';
import type { PowerSource } from '../model/power-rules.ts';
import { decodeText, detectEncoding } from '../scan/content.ts';
import { lineFinder, splitFrontmatter } from '../scan/frontmatter.ts';
import defer * as yaml from '../scan/yaml.ts';
import { asRecord, asText } from '../settings/json.ts';

export interface JsonFile {
  file: string;
  value: unknown;
  /** Absent for plain UTF-8. */
  encoding?: string;
  /** The line of the last key of an object among these keys. */
  lineOf(keys: readonly (string | number)[]): number | undefined;
}

const DEEPEST_KEY = 12;

function indexLines(text: string): Map<string, number> {
  const lines = new Map<string, number>();
  try {
    visit(text, {
      onObjectProperty(key, _offset, _length, line, _column, keysAbove) {
        const keys = keysAbove();
        if (keys.length > DEEPEST_KEY) throw new RangeError();
        lines.set([...keys, key].join('\n'), line + 1);
      },
    });
  } catch {
    // No declaration nests this deep. What follows is still reported, only without its line.
  }
  return lines;
}

/** Nothing for a file that is absent or is not JSON. */
export function parseJsonFile(file: string, bytes: Buffer | undefined): JsonFile | undefined {
  if (!bytes) return undefined;
  const decoded = decodeText(bytes);
  const text = decoded.replace(/^\uFEFF/, '');
  const value = jsonOrNothing(text);
  if (value === undefined) return undefined;
  const mark = text === decoded ? undefined : 'a byte order mark';
  let lines: Map<string, number> | undefined;
  return {
    file,
    value,
    encoding: detectEncoding(bytes) === 'utf-8' ? mark : 'UTF-16',
    lineOf(keys) {
      lines ??= indexLines(text);
      return lines.get(keys.slice(0, keys.findLastIndex((key) => typeof key === 'string') + 1).join('\n'));
    },
  };
}

const LEFT_OUT = '***';
const SECRET_NAME = /key|token|secret|passw|credential|auth|cookie/i;

/** A reference to a variable is no secret, and tells the reader what is sent. */
const withheld = (value: string) => (/^\s*(Bearer )?\$\{?[\w.]+\}?$/.test(value) ? value : LEFT_OUT);

const withoutLogin = (url: string) =>
  url
    .replace(/(?<=:\/\/)[^/@\s]+(?=@)/, withheld)
    .replace(/([?&][^=&?]*=)([^&]+)/g, (_, name, value) => name + withheld(value));

function withoutSecret(argument: string, before = ''): string {
  // What a shell is told to run is the very thing to show.
  if (/^-\w{0,3}[ce]$/.test(before) && /\s/.test(argument)) return argument;
  if (/^--?[\w-]+$/.test(before) && SECRET_NAME.test(before) && !argument.startsWith('-')) return withheld(argument);
  const [, name = '', value = ''] = /^([\w-]+(?:=|:(?!\/\/) ?))(.+)$/s.exec(argument) ?? [];
  const isSetting = /^(-H|--header|-e|--env)$/.test(before) || SECRET_NAME.test(name);
  if (name && isSetting) return name + withheld(value);
  return /^\S+$/.test(argument) && argument.includes('://') ? withoutLogin(argument) : argument;
}

/** The program or the address at `key`, with any `args`. Logins, queries and the values of secret options are left out. */
export function commandLine(fields: Record<string, unknown>, key = 'command'): string | undefined {
  const program = asText(fields[key]);
  if (program === undefined || key !== 'command') return program && withoutLogin(program);
  const given = Array.isArray(fields.args) ? fields.args.filter((argument) => typeof argument === 'string') : [];
  const shown = given.map((argument, at) => withoutSecret(argument, given[at - 1]));
  return [program, ...shown.map((argument) => (/\s/.test(argument) ? `'${argument}'` : argument))].join(' ');
}

/** The `text` and `detail` of an MCP server. Of its variables and headers, only the names are told. */
export function describeServer(name: string, fields: Record<string, unknown>): { text?: string; detail: string } {
  const names = [fields.env, fields.headers].flatMap((table) => Object.keys(asRecord(table)));
  return {
    text: commandLine(fields) ?? commandLine(fields, 'url'),
    detail: names.length > 0 ? `${name}, with ${names.join(' ')}` : name,
  };
}

/** A list's item may itself name several tools, and a comma or a space between parentheses belongs to its tool. */
export const toolsIn = (value: unknown) =>
  [value].flat().flatMap((item) => asText(item)?.match(/(?:[^\s,(]|\([^)]*\)?)+/g) ?? []);

/** `keys` lead from the table of events to what the hook runs. */
export function* listHooks(
  events: unknown,
): Generator<Pick<FoundPower, 'text' | 'detail'> & { keys: (string | number)[] }> {
  const itemsOf = (list: unknown) => (Array.isArray(list) ? list.map(asRecord).entries() : []);
  for (const [event, groups] of Object.entries(asRecord(events))) {
    for (const [groupAt, { matcher, hooks }] of itemsOf(groups)) {
      for (const [at, hook] of itemsOf(hooks)) {
        const key = { command: 'command', http: 'url', prompt: 'prompt', agent: 'prompt', mcp_tool: 'tool' }[
          asText(hook.type) ?? ''
        ];
        const text = typeof key === 'string' && (key === 'prompt' ? asText(hook.prompt) : commandLine(hook, key));
        const detail = [
          event,
          asText(matcher),
          asText(hook.if) && `if ${hook.if}`,
          key !== 'command' && `(${asText(hook.type)})`,
        ]
          .filter(Boolean)
          .join(' ');
        if (text) yield { text, detail, keys: [event, groupAt, 'hooks', at, key as string] };
      }
    }
  }
}

/** The hooks in the table of events that lies at these keys of a plugin's file. */
export const hooksAt = (json: JsonFile, at: readonly string[]): FoundPower[] =>
  Array.from(listHooks(valueAt(json.value, at)), ({ keys, ...hook }) => ({
    kind: 'hook',
    when: 'start',
    file: json.file,
    line: json.lineOf([...at, ...keys]),
    ...hook,
  }));

/** The servers in the table that lies at these keys of a plugin's file. */
export const serversAt = (json: JsonFile, at: readonly string[]): FoundPower[] =>
  Object.entries(asRecord(valueAt(json.value, at))).flatMap(([name, fields]) => {
    const { text, detail } = describeServer(name, asRecord(fields));
    return text
      ? { kind: 'server', when: 'start', file: json.file, line: json.lineOf([...at, name]), text, detail }
      : [];
  });

/** Any word after an @ is sent if a file has that name. Most are decorators, packages or people, unlike these. */
export const PATH_LIKE =
  /^(~\/|\.|\$|\/(etc|home|Users|root|var|tmp|proc|opt|usr|private|mnt)\/)|\.(mdx?|txt|jsonl?|ya?ml|toml|env|ini|cfg|conf|csv|xml|pem|key|log|sh|py|[jt]sx?|pdf|png|jpe?g)(#|$)/;

/** A skill's own file in two parts. `at` gives the place of an offset in the body. Both are empty for a plugin. */
export function findBodyOf({ main: file = '', read }: PowerSource) {
  const text = (file && read(file)?.toString().replaceAll('\r\n', '\n')) || '';
  const head = /^\uFEFF?---.*\n[\s\S]*?^---.*$/my.exec(text)?.[0] ?? '';
  const lineAt = lineFinder(text);
  return {
    head,
    body: text.slice(head.length),
    at: (offset: number) => ({ file, line: lineAt(head.length + offset) }),
    /** The place of a value in a field of the frontmatter, or else that of the field. */
    inField(field: string, value: string) {
      const fieldAt = Math.max(head.indexOf(`${field}:`), 0);
      return { file, line: lineAt(Math.max(head.indexOf(value.slice(0, 20), fieldAt), fieldAt)) };
    },
  };
}

/** The `allowed-tools` and the `hooks` in a skill's frontmatter, which act once the skill is loaded. */
export function findPowersInFields({ head, inField }: ReturnType<typeof findBodyOf>): FoundPower[] {
  const split = /allowed-tools|hooks/.test(head) ? splitFrontmatter(head) : undefined;
  const block = split?.kind === 'block' ? yaml.parseYamlBlock(split.yaml, { lenient: true }) : undefined;
  if (!block?.ok) return [];
  const power = (kind: 'grant' | 'hook', field: string, text: string, detail?: string): FoundPower => ({
    kind,
    when: 'after_load',
    ...inField(field, text),
    text,
    detail,
  });
  return [
    ...toolsIn(block.fields['allowed-tools']).map((tool) => power('grant', 'allowed-tools', tool)),
    ...Array.from(listHooks(block.fields.hooks), ({ text, detail }) => power('hook', 'hooks', text, detail)),
  ];
}
