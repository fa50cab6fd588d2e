import { parse, parseDocument, patch, type TomlDocument } from '@decimalturn/toml-patch';
import { stringify } from 'smol-toml';
import { isTable, type KeyPath, type Table, valueAt } from './toml.ts';

type Block = TomlDocument['cst'][number];
type Located = Pick<Block, 'loc'>;
type Assignment = Extract<Block, { equals: number }>;
type Section = Extract<Block, { items: unknown }>;
type Scalar = string | number | boolean;

/** A `key = value` that starts a line, with the key in full. */
interface Row {
  node: Assignment;
  path: KeyPath;
  /** The key of the section that it stands in. */
  section: KeyPath;
}

const isAssignment = (node: object): node is Assignment => 'equals' in node;
const startsWith = (path: KeyPath, start: KeyPath) => start.every((key, index) => key === path[index]);
const idOf = (path: KeyPath) => JSON.stringify(path);
const assignment = (key: string, value: Scalar) => stringify({ [key]: value }).trim();

/**
 * Collects edits to a TOML text, and leaves every other byte as it is. Paths refer to the text as it was given. The
 * library's own patch takes comments away with their keys and files new tables under the wrong ones, so it gets only
 * inline values.
 */
export class TomlEdit {
  readonly #text: string;
  readonly #lineEnd: string;
  readonly #lineStarts: number[];
  readonly #rows = new Map<string, Row>();
  readonly #sections = new Map<string, { node: Section; rows: Row[] }>();
  readonly #commentLines = new Set<number>();
  readonly #splices: { start: number; end: number; text: string }[] = [];
  /** The new values of rows that hold an inline table or array. */
  readonly #inline = new Map<Row, unknown>();
  readonly #tail: string[] = [];

  constructor(text: string) {
    this.#text = text;
    this.#lineEnd = /\r?\n/.exec(text)?.[0] ?? '\n';
    const start = text.startsWith('\uFEFF') ? 1 : 0;
    this.#lineStarts = [start, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)];
    const lengths = new Map<string, number>();
    for (const node of parseDocument(text.slice(start)).cst) {
      if (!('items' in node)) {
        this.#index(node, []);
        continue;
      }
      const path: (string | number)[] = [...node.key.item.value];
      if (String(node.type) === 'TableArray') {
        const index = lengths.get(idOf(path)) ?? 0;
        lengths.set(idOf(path), index + 1);
        path.push(index);
      }
      this.#sections.set(idOf(path), { node, rows: node.items.flatMap((item) => this.#index(item, path) ?? []) });
    }
  }

  /** Sets a key of a top-level table, or one that is there already. */
  set(path: KeyPath, value: Scalar): void {
    const [table, key] = [path.slice(0, -1), String(path.at(-1))];
    const row = this.#rowHolding(path);
    const section = this.#sections.get(idOf(table));
    const dotted = () =>
      [...this.#rows.values()].findLast((row) => row.section.length === 0 && startsWith(row.path, table));
    if (row?.path.length === path.length) this.#replace(row.node.value, String(value));
    else if (row) (this.#inlineValue(row, table) as Table)[key] = value;
    else if (section) this.#insertBelow(section.rows.at(-1)?.node ?? section.node.key, assignment(key, value));
    else if (dotted()) this.#insertBelow((dotted() as Row).node, `${table.join('.')}.${assignment(key, value)}`);
    else this.#tail.push('', `[${table.join('.')}]`, assignment(key, value));
  }

  /** Removes a key or an entry of an array. Comments stay. */
  remove(path: KeyPath): void {
    const row = this.#rowHolding(path);
    const section = this.#sections.get(idOf(path));
    if (row?.path.length === path.length) this.#removeStatement(row.node);
    else if (row) delete (this.#inlineValue(row, path.slice(0, -1)) as Table)[path.at(-1) as string];
    else if (section) {
      const { line } = section.node.key.loc.start;
      if (line > 1 && this.#line(line - 1).trim() === '')
        this.#splice(this.#startOf(line - 1), this.#startOf(line), '');
      for (const node of [section.node.key, ...section.rows.map(({ node }) => node)]) this.#removeStatement(node);
    }
  }

  /** Adds an entry to an array of tables. */
  append(path: KeyPath, entry: Record<string, Scalar>): void {
    const row = this.#rowHolding(path);
    if (!row) {
      const lines = Object.entries(entry).map(([key, value]) => assignment(key, value));
      const sibling = this.#sections.get(idOf([...path, 0]));
      const [header, key] = [sibling?.node.key, sibling?.rows[0]?.node].map((node) =>
        node ? this.#indentOf(node) : '',
      );
      this.#tail.push('', `${header}[[${path.join('.')}]]`, ...lines.map((line) => key + line));
      return;
    }
    if (!this.#inlineValue(row, path)) (this.#inlineValue(row, path.slice(0, -1)) as Table)[path.at(-1) as string] = [];
    (this.#inlineValue(row, path) as unknown[]).push(entry);
  }

  /** Whether a comment stands in this entry of an array or right above it. In an inline array, any comment counts. */
  isAnnotated(path: KeyPath): boolean {
    const section = this.#sections.get(idOf(path));
    if (!section) return this.#source((this.#rowHolding(path) as Row).node.value).includes('#');
    const last = (section.rows.at(-1)?.node ?? section.node.key).loc.end.line;
    for (let line = section.node.loc.start.line; line <= last; line++) if (this.#commentLines.has(line)) return true;
    return this.#line(section.node.loc.start.line - 1)
      .trimStart()
      .startsWith('#');
  }

  toString(): string {
    const patched = [...this.#inline].map(([{ node }, value]) => {
      const lead = `${this.#indentOf(node)}v = `;
      const text = patch(lead + this.#source(node.value), { v: withoutHoles(value) }, { newLine: this.#lineEnd });
      return {
        start: this.#offset(node.value, 'start'),
        end: this.#offset(node.value, 'end'),
        text: text.slice(lead.length).trim(),
      };
    });
    let [text, cursor] = ['', 0];
    for (const splice of [...this.#splices, ...patched].sort((a, b) => a.start - b.start)) {
      text += this.#text.slice(cursor, splice.start) + splice.text;
      cursor = splice.end;
    }
    text += this.#text.slice(cursor);
    if (this.#tail.length === 0) return text;
    const ended = text === '' || text.endsWith('\n') ? text : text + this.#lineEnd;
    return (
      ended +
      this.#tail
        .slice(text === '' ? 1 : 0)
        .map((line) => line + this.#lineEnd)
        .join('')
    );
  }

  #index(node: Block, section: KeyPath): Row | undefined {
    if (!isAssignment(node)) return void this.#commentLines.add(node.loc.start.line);
    const row = { node, section, path: [...section, ...node.key.value] };
    this.#rows.set(idOf(row.path), row);
    return row;
  }

  #rowHolding(path: KeyPath): Row | undefined {
    return path.map((_, index) => this.#rows.get(idOf(path.slice(0, index + 1)))).find(Boolean);
  }

  #inlineValue(row: Row, path: KeyPath): unknown {
    if (!this.#inline.has(row)) this.#inline.set(row, parse(`v = ${this.#source(row.node.value)}`).v);
    return valueAt(this.#inline.get(row), path.slice(row.path.length));
  }

  #startOf = (line: number) => this.#lineStarts[line - 1] ?? this.#text.length;
  #line = (line: number) => this.#text.slice(this.#startOf(line), this.#startOf(line + 1));
  #offset = ({ loc }: Located, side: 'start' | 'end') => this.#startOf(loc[side].line) + loc[side].column;
  #source = (node: Located) => this.#text.slice(this.#offset(node, 'start'), this.#offset(node, 'end'));
  #indentOf = ({ loc }: Located) => this.#line(loc.start.line).slice(0, loc.start.column);
  #splice = (start: number, end: number, text: string) => this.#splices.push({ start, end, text });
  #replace = (node: Located, text: string) =>
    this.#splice(this.#offset(node, 'start'), this.#offset(node, 'end'), text);

  #insertBelow(node: Located, statement: string): void {
    const at = this.#startOf(node.loc.end.line + 1);
    const line = this.#indentOf(node) + statement;
    this.#splice(at, at, this.#text[at - 1] === '\n' ? line + this.#lineEnd : this.#lineEnd + line);
  }

  #removeStatement(node: Located): void {
    const [end, nextLine] = [this.#offset(node, 'end'), this.#startOf(node.loc.end.line + 1)];
    const comment = this.#text.slice(end, nextLine).indexOf('#');
    if (comment >= 0) this.#splice(this.#offset(node, 'start'), end + comment, '');
    else this.#splice(this.#startOf(node.loc.start.line), nextLine, '');
  }
}

/** A removed entry leaves a hole until the end, so that the others keep their indexes. */
function withoutHoles(value: unknown): unknown {
  if (Array.isArray(value)) return value.flat(0).map(withoutHoles);
  return isTable(value)
    ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, withoutHoles(inner)]))
    : value;
}
