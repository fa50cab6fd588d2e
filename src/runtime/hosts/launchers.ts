// Reads the JSON in which plugins declare hooks and servers, and words what they start without their secrets.
import { visit } from 'jsonc-parser';
import { jsonOrNothing } from '../model/json.ts';
import { decodeText, detectEncoding } from '../scan/content.ts';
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
