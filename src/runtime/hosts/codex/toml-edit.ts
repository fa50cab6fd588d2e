import { parseDocument } from '@decimalturn/toml-patch';
import { stringify } from 'smol-toml';
import type { KeyPath } from '../../key-path.ts';
import { type Inline, spliceInline } from './toml-inline.ts';
import { type Block, type Located, TomlText } from './toml-text.ts';

type Assignment = Extract<Block, { equals: number }>;
type Scalar = string | number | boolean;

/** A `key = value`, or an entry of an inline array. */
interface Member {
  node: Located;
  value: Located;
  path: KeyPath;
  /** Absent for one that starts a line. */
  within?: Inline;
}

const isAssignment = (node: object): node is Assignment => 'equals' in node;
const idOf = (path: KeyPath) => JSON.stringify(path);
const assignment = (key: string, value: Scalar) => stringify({ [key]: value }).trim();

/**
 * Collects edits to a TOML text, and leaves every other byte as it is. Paths refer to the text as it was given. The
 * library gives only the positions: its own patch takes comments away with their keys, and half a minute for 1,000 rules.
 */
export class TomlEdit {
  readonly #text: TomlText;
  readonly #members = new Map<string, Member>();
  readonly #inlines = new Map<string, Inline>();
  readonly #sections = new Map<string, { header: Located; rows: Member[] }>();
  /** Those above the first section. */
  readonly #topRows: Member[] = [];
  /** New sections for the end, as their lines. */
  readonly #tail: string[][] = [];

  constructor(source: string) {
    this.#text = new TomlText(source);
    const lengths = new Map<string, number>();
    for (const node of parseDocument(source.replace(/^\uFEFF/, '')).cst) {
      if (isAssignment(node)) this.#topRows.push(this.#index(node, []));
      if (!('items' in node)) continue;
      const path: (string | number)[] = [...node.key.item.value];
      if (String(node.type) === 'TableArray') {
        const index = lengths.get(idOf(path)) ?? 0;
        lengths.set(idOf(path), index + 1);
        path.push(index);
      }
      const rows = node.items.filter(isAssignment).map((item) => this.#index(item, path));
      this.#sections.set(idOf(path), { header: node.key, rows });
    }
  }

  /** Sets a key of a top-level table, or one that is there already. */
  set(path: KeyPath, value: number | boolean): void {
    const text = this.#text;
    const table = path.slice(0, -1);
    const statement = assignment(String(path.at(-1)), value);
    const present = this.#members.get(idOf(path));
    if (present) return void text.splice(text.start(present.value), text.end(present.value), String(value));
    const inline = this.#inlines.get(idOf(table));
    const section = this.#sections.get(idOf(table));
    const dotted = this.#topRows.findLast((row) => row.path[0] === table[0]);
    if (inline) inline.added.push(statement);
    else if (section) this.#insertBelow(section.rows.at(-1)?.node ?? section.header, statement);
    else if (dotted) this.#insertBelow(dotted.node, `${table[0]}.${statement}`);
    else this.#tail.push([`[${table[0]}]`, statement]);
  }

  /** Removes a key or an entry of an array. Comments beside it stay. */
  remove(path: KeyPath): void {
    const member = this.#members.get(idOf(path));
    const section = this.#sections.get(idOf(path));
    if (member?.within) member.within.removed.add(member.node);
    else if (member) this.#removeStatement(member.node);
    else if (section) {
      const above = section.header.loc.start.line - 1;
      if (above > 0 && this.#text.line(above).trim() === '') this.#text.removeLines(above, above);
      for (const node of [section.header, ...section.rows.map(({ node }) => node)]) this.#removeStatement(node);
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
      const [outer, inner] = [first?.header, first?.rows[0]?.node].map((node) => (node ? this.#text.before(node) : ''));
      for (const entry of statements)
        this.#tail.push([`${outer}[[${table}.${key}]]`, ...entry.map((line) => inner + line)]);
    }
  }

  /** Whether a comment may stand on the lines of this entry of an array, or stands right above it. */
  isAnnotated(path: KeyPath): boolean {
    const section = this.#sections.get(idOf(path));
    const first = section?.header ?? (this.#members.get(idOf(path)) as Member).node;
    const last = section?.rows.at(-1)?.node ?? first;
    const text = this.#text;
    const own = text.source.slice(text.start(first), text.end(last)) + text.after(last);
    return own.includes('#') || /^\s*#/.test(text.line(first.loc.start.line - 1));
  }

  /** Ends the editing. */
  finish(): string {
    for (const inline of this.#inlines.values())
      if (inline.removed.size + inline.added.length > 0) spliceInline(this.#text, inline);
    const { lineEnd } = this.#text;
    const edited = this.#text.toString();
    if (this.#tail.length === 0) return edited;
    const ended = edited === '' ? [] : [edited.endsWith('\n') ? edited : edited + lineEnd];
    return [...ended, ...this.#tail.map((lines) => lines.join(lineEnd) + lineEnd)].join(lineEnd);
  }

  /** `place` is the key of the table that holds an assignment, or the whole key of an entry. */
  #index(node: Located, place: KeyPath, within?: Inline): Member {
    const [value, path] = isAssignment(node) ? [node.value, [...place, ...node.key.value]] : [node, place];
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
