// Sets the items of one profile in the text of skilltop.yaml. It cuts and inserts text where the parser says that a
// node lies, since printing the parsed document anew would change the spacing of other lines.

import { isUtf8 } from 'node:buffer';
import { isDeepStrictEqual } from 'node:util';
import { isMap, isNode, isScalar, isSeq, type Pair, parseDocument, type Range, type YAMLMap, type YAMLSeq } from 'yaml';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { parseConfig } from './schema.ts';

type Splice = readonly [start: number, end: number, text: string];

const LONGEST_LINE = 100;
const PLAIN = /^[\p{L}_](?:[\p{L}\p{N}_.@/*()-]|[: ](?=[\p{L}\p{N}(]))*$/u;
/** Other programs may read the file as YAML 1.1, which has more of these words. */
const KEYWORD = /^(y|n|yes|no|on|off|true|false|null)$/i;

const quote = (text: string) =>
  PLAIN.test(text) && !KEYWORD.test(text)
    ? text
    : JSON.stringify(text).replace(
        /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
        (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
      );

const flowList = (items: readonly string[]) => `[${items.map(quote).join(', ')}]`;

const rangeOf = (node: unknown): Range => (isNode(node) && node.range) || [0, 0, 0];
const textOf = (node: unknown) => (isScalar(node) ? node.source : undefined);
const pairNamed = (map: unknown, key: string) =>
  isMap(map) ? map.items.find((pair) => textOf(pair.key) === key) : undefined;

/** The splices for one text. What they insert has `\n` for the end of a line. */
class Splicer {
  readonly #text: string;

  constructor(text: string) {
    this.#text = text;
  }

  #lineStart = (at: number) => (at > 0 ? this.#text.lastIndexOf('\n', at - 1) + 1 : 0);

  #indentAt = (at: number) => /^ */.exec(this.#text.slice(this.#lineStart(at), at))?.[0] ?? '';

  /** Adds lines after the one in which a node ends. */
  #linesAfter(end: number, lines: readonly string[]): Splice {
    const last = this.#text.slice(0, end).trimEnd().length;
    const at = last + this.#text.slice(last).search(/\r?\n|$/);
    return [at, at, lines.map((line) => `\n${line}`).join('')];
  }

  /** Cuts a piece, and its line if nothing else is on it. A comment on that line stays. */
  #cut(start: number, end: number): Splice {
    const from = this.#lineStart(start);
    const to = end + this.#text.slice(end).search(/[^ \t]|$/);
    const isAlone = /^[\r\n]?$/.test(this.#text.charAt(to)) && this.#text.slice(from, start).trim() === '';
    return [isAlone ? from - (this.#text[from - 2] === '\r' ? 2 : 1) : start, to, ''];
  }

  /** A short list goes on the key's line. */
  static entry(indent: string, name: string, items: readonly string[]): string[] {
    const line = `${indent}${quote(name)}: ${flowList(items)}`;
    if (line.length <= LONGEST_LINE || items.length === 0) return [line];
    return [`${indent}${quote(name)}:`, ...items.map((item) => `${indent}  - ${quote(item)}`)];
  }

  addPair(map: YAMLMap, inFlow: string, inBlock: (indent: string) => string[]): Splice {
    const last = map.items.at(-1);
    const end = last ? Math.max(rangeOf(last.key)[1], rangeOf(last.value)[1]) : rangeOf(map)[0] + 1;
    if (map.flow) return [end, end, `${last ? ', ' : ''}${inFlow}`];
    return this.#linesAfter(end, inBlock(this.#indentAt(rangeOf(last?.key)[0])));
  }

  /** For a value that is empty, a single item or an alias. */
  replaceValue({ value }: Pair, text: string): Splice {
    const [start, end] = rangeOf(value);
    const written = this.#text.slice(start, end).trimEnd();
    const [before, after] = [this.#text[start - 1] === ':' ? ' ' : '', this.#text[end] === '#' ? ' ' : ''];
    return [start, start + written.length, before + text + after];
  }

  fillEmptyMap(pair: Pair, lines: (indent: string) => string[]): Splice[] {
    const [start, end] = rangeOf(pair.value);
    const [keyStart, keyEnd] = rangeOf(pair.key);
    return [[start, end, ''], this.#linesAfter(end > start ? end : keyEnd, lines(`${this.#indentAt(keyStart)}  `))];
  }

  /** The items that are there in the right order stay as they are written. */
  editList(list: YAMLSeq, items: readonly string[]): Splice[] {
    let count = 0;
    const kept = new Set(list.items.filter((node) => textOf(node) === items[count] && ++count));
    const [gone, added] = [list.items.filter((node) => !kept.has(node)), items.slice(count).map(quote)];
    const [start, end] = rangeOf(list);
    if (!list.flow) {
      const lines = added.map((item) => `${this.#indentAt(start)}- ${item}`);
      const cuts = gone.map(rangeOf).map(([from, to]) => this.#cut(this.#text.lastIndexOf('-', from - 1), to));
      return [...cuts, this.#linesAfter(rangeOf(list.items.at(-1))[1], lines)];
    }
    if (gone.length + added.length === 0) return [];
    if (!this.#text.slice(start, end).includes('\n')) {
      const written = [...kept].map(rangeOf).map(([from, to]) => this.#text.slice(from, to));
      return [[start, end, `[${[...written, ...added].join(', ')}]`]];
    }
    const comma = (at: number) => /^\s*,/.exec(this.#text.slice(at))?.[0].length ?? 0;
    const cuts = gone.map(rangeOf).map(([from, to]) => this.#cut(from, to + comma(to)));
    const at = kept.size > 0 ? rangeOf([...kept].at(-1))[1] : start + 1;
    return [...cuts, [at, at, added.map((item, index) => (kept.size + index > 0 ? `, ${item}` : item)).join('')]];
  }
}

function splicesFor(text: string, name: string, items: readonly string[]): Splice[] {
  const splicer = new Splicer(text);
  const root = parseDocument(text, { uniqueKeys: false }).contents;
  const inFlow = `${quote(name)}: ${flowList(items)}`;
  const inBlock = (indent: string) => Splicer.entry(indent, name, items);
  const section = (indent: string) => [`${indent}profiles:`, ...inBlock(`${indent}  `)];
  if (!isMap(root))
    return [[text.length, text.length, `${/[^\n]$/.test(text) ? '\n' : ''}${section('').join('\n')}\n`]];
  const profiles = pairNamed(root, 'profiles');
  if (!profiles) return [splicer.addPair(root, `profiles: {${inFlow}}`, section)];
  if (!isMap(profiles.value))
    return root.flow ? [splicer.replaceValue(profiles, `{${inFlow}}`)] : splicer.fillEmptyMap(profiles, inBlock);
  const profile = pairNamed(profiles.value, name);
  if (!profile) return [splicer.addPair(profiles.value, inFlow, inBlock)];
  return isSeq(profile.value)
    ? splicer.editList(profile.value, items)
    : [splicer.replaceValue(profile, flowList(items))];
}

/** All that a text says, without the numbers of its lines. `change` is applied to its profiles. */
function meaningOf(text: string, change?: [name: string, items: readonly string[]]): Result<unknown> {
  const config = parseConfig(text.replace(/\r\n?/g, '\n'));
  if (!config.ok) return config;
  const { profiles, ...rest } = config.value;
  const lists = new Map<string, readonly string[]>(
    Array.from(profiles, ([name, items]) => [name, items.map((item) => item.text)]),
  );
  if (change) lists.set(...change);
  return ok([lists, JSON.stringify(rest, (key, value) => (key === 'line' ? undefined : value))]);
}

/** The file with this profile added or changed. It is read back, and refused unless all else means what it did. */
export function withProfile(before: Buffer | undefined, name: string, items: readonly string[]): Result<Buffer> {
  const encoding = before?.[0] === 0xff && before[1] === 0xfe ? 'utf16le' : 'utf8';
  if (before && encoding === 'utf8' && (!isUtf8(before) || before.includes(0)))
    return refuse('not_utf8', 'It is not UTF-8, so an edit would damage it. Save it as UTF-8.');
  const whole = before?.toString(encoding) ?? 'version: 1\n';
  const bom = whole.startsWith('\uFEFF') ? '\uFEFF' : '';
  const text = whole.slice(bom.length);
  const lineEnd = /\r\n?|\n/.exec(text)?.[0] ?? '\n';
  const splices = splicesFor(text.replace(/\r(?!\n)/g, '\n'), name, items).sort((a, b) => a[0] - b[0]);
  let [edited, at] = ['', 0];
  for (const [start, end, inserted] of splices) {
    edited += text.slice(at, start) + inserted.replaceAll('\n', lineEnd);
    at = Math.max(at, end);
  }
  edited += text.slice(at);

  const after = Buffer.from(bom + edited, encoding);
  if (after.length > LIMITS.configBytes)
    return refuse('too_large', `It would pass the limit of ${describeBytes(LIMITS.configBytes)}. Use globs.`);
  const [meant, got] = [meaningOf(text, [name, items]), meaningOf(edited)];
  if (!meant.ok) return meant;
  if (!got.ok) return refuse(got.reason, `It would no longer be valid: ${got.message}`);
  return isDeepStrictEqual(meant, got)
    ? ok(after)
    : refuse('no_effect', 'It is written so that the edit would change more, as through an alias.', 'Edit it by hand.');
}
