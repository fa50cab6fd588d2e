// Edits TOML in place. smol-toml, which reads it, keeps no positions, so they come from toml-patch. That library is
// about four times as slow, and so is loaded only to write.
import { parseDocument, type TomlDocument } from '@decimalturn/toml-patch';
import { stringify } from 'smol-toml';
import type { KeyPath } from '../model/json.ts';

type Block = TomlDocument['cst'][number];
type Located = Pick<Block, 'loc'>;
type Assignment = Extract<Block, { equals: number }>;
type Scalar = string | number | boolean;

/** A `key = value`, or an entry of an inline array. */
interface Member {
  node: Located;
  value: Located;
  path: KeyPath;
  /** The inline table or array that holds it, if any. */
  within?: Inline;
}

const isAssignment = (node: object): node is Assignment => 'equals' in node;
const idOf = (path: KeyPath) => JSON.stringify(path);
const assignment = (key: string, value: Scalar) => stringify({ [key]: value }).trim();
const dottedKey = (path: KeyPath) => path.map((key) => assignment(String(key), 0).replace(/ = 0$/, '')).join('.');

/**
 * Collects edits to a TOML text, and leaves every other byte as it is. Paths refer to the text as it was given.
 * toml-patch's own `patch` is not used: it removes comments with their keys, and needs half a minute for 1,000 rules.
 */
export class TomlEdit {
  readonly #text: TomlText;
  readonly #members = new Map<string, Member>();
  readonly #inlines = new Map<string, Inline>();
  readonly #sections = new Map<string, { header: Located; assignments: Member[] }>();
  /** The assignments above the first section. */
  readonly #topAssignments: Member[] = [];
  /** New sections for the end, as their lines. */
  readonly #newSections: string[][] = [];

  constructor(source: string) {
    this.#text = new TomlText(source);
    const lengths = new Map<string, number>();
    for (const node of parseDocument(source.replace(/^\uFEFF/, '')).cst) {
      if (isAssignment(node)) this.#topAssignments.push(this.#index(node, []));
      if (!('items' in node)) continue;
      const path: (string | number)[] = [...node.key.item.value];
      if (String(node.type) === 'TableArray') {
        const index = lengths.get(idOf(path)) ?? 0;
        lengths.set(idOf(path), index + 1);
        path.push(index);
      }
      const assignments = node.items.filter(isAssignment).map((item) => this.#index(item, path));
      this.#sections.set(idOf(path), { header: node.key, assignments });
    }
  }

  /** Sets a key. A new one goes into the nearest table that holds it, and otherwise into a new section. */
  set(path: KeyPath, value: number | boolean): void {
    const text = this.#text;
    const present = this.#members.get(idOf(path));
    if (present) return void text.splice(text.start(present.value), text.end(present.value), String(value));
    const table = path.slice(0, -1);
    const statementFrom = (depth: number) => `${dottedKey(path.slice(depth))} = ${value}`;
    for (let depth = table.length; depth >= 0; depth--) {
      const inline = this.#inlines.get(idOf(path.slice(0, depth)));
      if (inline) return void inline.added.push(statementFrom(depth));
      const section = this.#sections.get(idOf(path.slice(0, depth)));
      const assignments = depth === 0 ? this.#topAssignments : (section?.assignments ?? []);
      // A table that dotted keys have made can take more keys only in the same way.
      const beside =
        depth === table.length
          ? (assignments.at(-1)?.node ?? section?.header)
          : assignments.findLast((member) => member.path[depth] === path[depth])?.node;
      if (beside) return void this.#insertBelow(beside, statementFrom(depth));
    }
    this.#newSections.push([`[${dottedKey(table)}]`, statementFrom(table.length)]);
  }

  /** Removes a key, a table or an entry of an array. Comments beside it stay. */
  remove(path: KeyPath): void {
    const member = this.#members.get(idOf(path));
    const section = this.#sections.get(idOf(path));
    if (member?.within) member.within.removed.add(member.node);
    else if (member) this.#removeStatement(member.node);
    else if (section) {
      const above = section.header.loc.start.line - 1;
      if (above > 0 && this.#text.line(above).trim() === '') this.#text.removeLines(above, above);
      for (const node of [section.header, ...section.assignments.map(({ node }) => node)]) this.#removeStatement(node);
    } else {
      // The table is made of dotted keys.
      for (const inner of this.#members.values())
        if (idOf(inner.path.slice(0, -1)) === idOf(path)) this.remove(inner.path);
    }
  }

  /** Adds entries to an array of tables that is a key of a top-level table. */
  append([table, key]: readonly [string, string], entries: readonly Record<string, Scalar>[]): void {
    if (entries.length === 0) return;
    const statements = entries.map((entry) => Object.entries(entry).map(([key, value]) => assignment(key, value)));
    const inlined = statements.map((entry) => `{ ${entry.join(', ')} }`);
    const [array, parent] = [this.#inlines.get(idOf([table, key])), this.#inlines.get(idOf([table]))];
    if (array) array.added = array.added.concat(inlined);
    else if (parent) parent.added.push(`${key} = [${inlined.join(', ')}]`);
    else {
      const first = this.#sections.get(idOf([table, key, 0]));
      const [headerIndent, keyIndent] = [first?.header, first?.assignments[0]?.node].map((node) =>
        node ? this.#text.before(node) : '',
      );
      for (const entry of statements)
        this.#newSections.push([`${headerIndent}[[${table}.${key}]]`, ...entry.map((line) => keyIndent + line)]);
    }
  }

  /** Whether a comment may stand on the lines of this entry of an array, or stands right above it. */
  hasComment(path: KeyPath): boolean {
    const section = this.#sections.get(idOf(path));
    const first = section?.header ?? (this.#members.get(idOf(path)) as Member).node;
    const last = section?.assignments.at(-1)?.node ?? first;
    const text = this.#text;
    const lines = text.source.slice(text.start(first), text.end(last)) + text.after(last);
    return lines.includes('#') || /^\s*#/.test(text.line(first.loc.start.line - 1));
  }

  /** Returns the edited text. Call it once. */
  finish(): string {
    for (const inline of this.#inlines.values())
      if (inline.removed.size + inline.added.length > 0) spliceInline(this.#text, inline);
    const { lineEnd } = this.#text;
    const edited = this.#text.toString();
    if (this.#newSections.length === 0) return edited;
    const ended = edited === '' ? [] : [edited.endsWith('\n') ? edited : edited + lineEnd];
    return [...ended, ...this.#newSections.map((lines) => lines.join(lineEnd) + lineEnd)].join(lineEnd);
  }

  /** Records a node and all within it. `prefix` is the key of an assignment's table, or of an array's entry. */
  #index(node: Located, prefix: KeyPath, within?: Inline): Member {
    const [value, path] = isAssignment(node) ? [node.value, [...prefix, ...node.key.value]] : [node, prefix];
    const member = { node, value, path, within };
    this.#members.set(idOf(path), member);
    if ('items' in value) {
      const items = (value.items as readonly { item?: Located }[]).flatMap(({ item }) => item ?? []);
      const inline: Inline = { node: value, items, removed: new Set(), added: [] };
      this.#inlines.set(idOf(path), inline);
      for (const [index, item] of items.entries())
        this.#index(item, isAssignment(item) ? path : [...path, index], inline);
    }
    return member;
  }

  #insertBelow(node: Located, statement: string): void {
    const text = this.#text;
    const at = text.startOfLine(node.loc.end.line + 1);
    const line = text.before(node) + statement;
    text.insert(at, text.source[at - 1] === '\n' ? line + text.lineEnd : text.lineEnd + line);
  }

  #removeStatement(node: Located): void {
    const text = this.#text;
    const comment = text.after(node).indexOf('#');
    if (comment >= 0) text.splice(text.start(node), text.end(node) + comment);
    else text.removeLines(node.loc.start.line, node.loc.end.line);
  }
}

/** A text, and replacements in it. Every position refers to the text as it was given. */
class TomlText {
  readonly source: string;
  readonly lineEnd: string;
  readonly #lineStarts: number[];
  readonly #splices: { start: number; end: number; text: string }[] = [];

  constructor(source: string) {
    this.source = source;
    this.lineEnd = /\r?\n/.exec(source)?.[0] ?? '\n';
    const first = source.startsWith('\uFEFF') ? 1 : 0;
    this.#lineStarts = [first, ...Array.from(source.matchAll(/\n/g), ({ index }) => index + 1)];
  }

  startOfLine = (line: number) => this.#lineStarts[line - 1] ?? this.source.length;
  line = (line: number) => this.source.slice(this.startOfLine(line), this.startOfLine(line + 1));
  start = ({ loc }: Located) => this.startOfLine(loc.start.line) + loc.start.column;
  end = ({ loc }: Located) => this.startOfLine(loc.end.line) + loc.end.column;
  /** The text before a node on its first line, and after it on its last. */
  before = ({ loc }: Located) => this.line(loc.start.line).slice(0, loc.start.column);
  after = ({ loc }: Located) => this.line(loc.end.line).slice(loc.end.column);

  splice(start: number, end: number, text = ''): void {
    this.#splices.push({ start, end, text });
  }

  insert(at: number, text: string): void {
    this.splice(at, at, text);
  }

  removeLines(first: number, last: number): void {
    this.splice(this.startOfLine(first), this.startOfLine(last + 1));
  }

  toString(): string {
    let [result, cursor] = ['', 0];
    for (const { start, end, text } of this.#splices.toSorted((a, b) => a.start - b.start || a.end - b.end)) {
      result += this.source.slice(cursor, start) + text;
      cursor = end;
    }
    return result + this.source.slice(cursor);
  }
}

/** An inline table or array, and what is to change in it. */
interface Inline {
  node: Located;
  items: readonly Located[];
  removed: Set<Located>;
  added: string[];
}

const COMMA_BELOW = /(?:[ \t]*(?:#[^\r\n]*)?\r?\n)+[ \t]*,/y;
const COMMA = /^[ \t]*,[ \t]*/;

/** Keeps the layout: an item on each line where the closing bracket has a line of its own, else all on one. */
function spliceInline(text: TomlText, { node, items, removed, added }: Inline): void {
  const commaAfter = (item: Located) => COMMA.exec(text.after(item))?.[0] ?? '';
  const commaBelow = (item: Located) => {
    COMMA_BELOW.lastIndex = text.end(item);
    return COMMA_BELOW.test(text.source) ? COMMA_BELOW.lastIndex - 1 : undefined;
  };
  for (const item of removed) {
    const below = commaBelow(item);
    if (below !== undefined) text.splice(below, below + 1);
    const comma = commaAfter(item);
    const isAlone = `${text.before(item)}${text.after(item).slice(comma.length)}`.trim() === '';
    if (isAlone) text.removeLines(item.loc.start.line, item.loc.end.line);
    else text.splice(text.start(item), text.end(item) + comma.length);
  }

  const last = items.at(-1);
  const lastKept = items.findLast((item) => !removed.has(item));
  const closingIndent = text.line(node.loc.end.line).slice(0, node.loc.end.column - 1);
  if (added.length > 0 && closingIndent.trim() === '') {
    if (lastKept && !commaAfter(lastKept) && !commaBelow(lastKept)) text.insert(text.end(lastKept), ',');
    const indent = last ? /^\s*/.exec(text.before(last))?.[0] : `${closingIndent}  `;
    text.insert(text.startOfLine(node.loc.end.line), added.map((item) => `${indent}${item},${text.lineEnd}`).join(''));
    return;
  }
  if (!lastKept) return void text.insert(text.start(node) + 1, added.join(', '));
  text.insert(text.end(lastKept), added.map((item) => `, ${item}`).join(''));
  // The old last item had no comma, so neither has the new one.
  if (last && !commaAfter(last)) text.splice(text.end(lastKept), text.end(lastKept) + commaAfter(lastKept).length);
}
