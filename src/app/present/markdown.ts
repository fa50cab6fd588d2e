// Markdown as rows of a sheet. Only the marks of its syntax are left out. All that a browser would hide and a model
// would read is shown: comments, HTML, the targets and titles of links, and cells beyond a table's last column.

import { parser as commonMark, Table } from '@lezer/markdown';
import type { Tone } from '../../components/line.ts';
import type { Extent, Piece, Sheet, Written } from '../../components/sheet.ts';
import { breakRows, expandTabs, firstIndex } from '../../components/sheet.ts';
import { startOf, widthOf } from '../../components/text.ts';

type Node = ReturnType<typeof commonMark.parse>['topNode'];

/** The parser takes quadratic time over some runs of marks, and over deep nesting. Past these, text stays as it is. */
const LONGEST_STYLED_PARAGRAPH = 5000;
const DEEPEST_BLOCK = 24;

const parser = commonMark.configure([
  Table,
  {
    parseInline: [
      {
        name: 'LongParagraph',
        before: 'Escape',
        parse: ({ offset, end }) => (end - offset > LONGEST_STYLED_PARAGRAPH ? end : -1),
      },
    ],
    defineNodes: [{ name: 'DeepBlock', block: true }],
    parseBlock: [
      {
        name: 'DeepBlock',
        before: 'LinkReference',
        parse(context, { pos, text }) {
          if (context.depth <= DEEPEST_BLOCK) return false;
          context.addElement(context.elt('DeepBlock', context.lineStart + pos, context.lineStart + text.length));
          context.nextLine();
          return true;
        },
      },
    ],
  },
]);

const MARKS = new Set(['HeaderMark', 'QuoteMark', 'ListMark', 'EmphasisMark', 'CodeMark']);
const INLINE_TONES: Record<string, Tone> = {
  Emphasis: 'emphasis',
  StrongEmphasis: 'strong',
  InlineCode: 'accent',
  Autolink: 'accent',
  Comment: 'special',
  ProcessingInstruction: 'special',
};
const BLOCK_TONES: Record<string, Tone> = {
  CommentBlock: 'special',
  ProcessingInstructionBlock: 'special',
  LinkReference: 'dim',
};
const ENTITIES: Record<string, string> = { '&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&nbsp;': ' ' };
const QUOTE_BAR: Piece = { text: '┃ ', tone: 'dim' };
const LEAST_ROOM_TO_NEST = 16;
const LEAST_COLUMN_WIDTH = 10;
const COLUMN_GAP = 2;

function childrenOf(node: Node): Node[] {
  const children: Node[] = [];
  for (let child = node.firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** An empty cell has no node, so it shows only as two bars in a row. */
const cellsOf = (row: Node) =>
  childrenOf(row).flatMap((child, index, all) => {
    if (child.name === 'TableCell') return [child];
    return all[index - 1]?.name === 'TableDelimiter' ? [undefined] : [];
  });

/** Narrow columns keep their width, and the others share what is left. Nothing if those would be too narrow to read. */
function shareWidth(wanted: readonly number[], room: number): number[] | undefined {
  let left = room - COLUMN_GAP * (wanted.length - 1);
  let most = left;
  for (const [index, width] of wanted.toSorted((a, b) => a - b).entries()) {
    most = Math.floor(left / (wanted.length - index));
    if (width > most) return most < LEAST_COLUMN_WIDTH ? undefined : wanted.map((own) => Math.min(own, most));
    left -= width;
  }
  return [...wanted];
}

const spaces = (count: number): Piece => ({ text: ' '.repeat(Math.max(count, 0)) });

class Renderer {
  readonly #sheet: Sheet;
  readonly #source: string;
  readonly #firstLine: number;
  readonly #lineEnds: readonly number[];
  /** The target of each `[label]: target`. */
  readonly #targets = new Map<string, string>();
  #isAfterSpace = true;

  constructor(sheet: Sheet, source: string, firstLine: number) {
    this.#sheet = sheet;
    this.#source = source;
    this.#firstLine = firstLine;
    this.#lineEnds = Array.from(source.matchAll(/\n/g), ({ index }) => index);
  }

  render(): void {
    const document = parser.parse(this.#source).topNode;
    for (const reference of document.getChildren('LinkReference').reverse()) {
      const [label, target] = [reference.getChild('LinkLabel'), reference.getChild('URL')];
      if (label && target) this.#targets.set(this.#textOf(label).toLowerCase(), this.#textOf(target));
    }
    this.#blocks(document, true);
  }

  #textOf({ from, to }: Extent): string {
    return this.#source.slice(from, to);
  }

  #lineOf(offset: number): number {
    return this.#firstLine + firstIndex(this.#lineEnds, (end) => end >= offset);
  }

  /** In a list, blocks stand apart only where they do in the source. */
  #blocks(parent: Node, isSpaced = false, add = (node: Node) => this.#block(node)): void {
    const blocks = childrenOf(parent).filter(({ name }) => !MARKS.has(name));
    blocks.forEach((node, index) => {
      const [before, line] = [blocks[index - 1], this.#lineOf(node.from)];
      const isDefinition = node.name === 'LinkReference' && before?.name === node.name;
      this.#sheet.line = line;
      if (before && ((isSpaced && !isDefinition) || line > this.#lineOf(before.to) + 1)) this.#sheet.addRow();
      add(node);
    });
  }

  #block(node: Node): void {
    const sheet = this.#sheet;
    const { name } = node;
    const mayNest = sheet.room >= LEAST_ROOM_TO_NEST;
    const level = Number(/Heading(\d)$/.exec(name)?.[1]);
    if (level) sheet.indent({ text: `${'#'.repeat(level)} `, tone: 'dim' }, () => this.#prose(node, 'title'));
    else if (name === 'Paragraph') this.#prose(node, 'plain');
    else if (name === 'HorizontalRule') sheet.addRow([{ text: '─'.repeat(sheet.room), tone: 'dim' }]);
    else if (name === 'FencedCode' || name === 'CodeBlock') this.#code(node);
    else if (name === 'Table') this.#table(node);
    else if (name === 'Blockquote' && mayNest) sheet.indent(QUOTE_BAR, () => this.#blocks(node, true), QUOTE_BAR);
    else if (name.endsWith('List') && mayNest) this.#list(node);
    else this.#lines(this.#textOf(node), BLOCK_TONES[name] ?? 'plain', true);
  }

  #lines(text: string, tone: Tone, isProse: boolean): void {
    text.split('\n').forEach((line, index) => {
      if (index > 0) this.#sheet.line++;
      this.#sheet.write(expandTabs(line), tone).flow(isProse);
    });
  }

  #code(node: Node): void {
    const sheet = this.#sheet;
    const [info, parts] = [node.getChild('CodeInfo'), node.getChildren('CodeText')];
    sheet.indent(spaces(2), () => {
      if (info) sheet.write(this.#textOf(info), 'dim').flow();
      sheet.line = this.#lineOf((parts[0] ?? node).from);
      this.#lines(parts.map((part) => this.#textOf(part)).join(''), 'accent', false);
    });
  }

  /** Items keep the numbers that they are written with, since the text may refer to those. */
  #list(list: Node): void {
    this.#blocks(list, false, (item) => {
      const mark = item.getChild('ListMark');
      const text = mark && list.name === 'OrderedList' ? this.#textOf(mark) : '•';
      this.#sheet.indent({ text: `${text} `, tone: 'dim' }, () => this.#blocks(item));
    });
  }

  #prose(node: Node, tone: Tone): void {
    this.#isAfterSpace = true;
    this.#inline(node, tone);
    this.#sheet.flow();
  }

  /** Any run of white space is one space. */
  #words(text: string, tone: Tone): void {
    const squeezed = text.replace(/[ \t\n]+/g, ' ');
    const words = this.#isAfterSpace ? squeezed.replace(/^ /, '') : squeezed;
    if (words === '') return;
    this.#sheet.write(words, tone);
    this.#isAfterSpace = words.endsWith(' ');
  }

  #inline(parent: Node, tone: Tone, { from, to }: Extent = parent): void {
    let at = from;
    for (const node of childrenOf(parent).filter((child) => child.from >= from && child.to <= to)) {
      const { name } = node;
      this.#words(this.#source.slice(at, node.from), tone);
      at = node.to;
      if (name === 'Link' || name === 'Image') this.#link(node, tone);
      else if (name === 'Escape') this.#words(this.#textOf(node).slice(1), tone);
      else if (name === 'Entity') this.#words(ENTITIES[this.#textOf(node)] ?? this.#textOf(node), tone);
      else if (name === 'HardBreak') {
        this.#sheet.flow();
        this.#isAfterSpace = true;
      } else if (!MARKS.has(name)) this.#inline(node, INLINE_TONES[name] ?? tone);
    }
    this.#words(this.#source.slice(at, to), tone);
  }

  /** "the text (its target)". Brackets that lead nowhere are text, as in `[your name]`. */
  #link(node: Node, tone: Tone): void {
    const [open, close, start, end] = node.getChildren('LinkMark');
    const text = { from: open?.to ?? node.from, to: close?.from ?? node.to };
    const label = this.#textOf(node.getChild('LinkLabel') ?? { from: 0, to: 0 });
    const target =
      start && end
        ? this.#source.slice(start.to, end.from)
        : this.#targets.get((label.length > 2 ? label : `[${this.#textOf(text)}]`).toLowerCase());
    if (target === undefined) return void this.#inline(node, tone);
    if (node.name === 'Image') this.#words('image: ', 'dim');
    this.#inline(node, 'accent', text);
    if (target !== this.#textOf(text)) this.#words(` (${target})`, 'dim');
  }

  #cell(node: Node | undefined, tone: Tone): Written {
    this.#isAfterSpace = true;
    if (node) this.#inline(node, tone);
    return this.#sheet.take();
  }

  #table(table: Node): void {
    const sheet = this.#sheet;
    const nodes = childrenOf(table).filter(({ name }) => name === 'TableHeader' || name === 'TableRow');
    const rows = nodes.map((node, index) => ({
      line: this.#lineOf(node.from),
      cells: cellsOf(node).map((cell) => this.#cell(cell, index === 0 ? 'strong' : 'plain')),
    }));
    const wanted: number[] = [];
    for (const { cells } of rows)
      for (const [column, { text }] of cells.entries()) wanted[column] = Math.max(wanted[column] ?? 1, widthOf(text));
    const widths = shareWidth(wanted, sheet.room);
    const isWrapped = widths?.some((width, column) => width !== wanted[column]);
    const rule = widths?.map((width) => '─'.repeat(width)).join(' '.repeat(COLUMN_GAP));
    rows.forEach(({ line, cells }, index) => {
      if (index === 1 && rule) sheet.addRow([{ text: rule, tone: 'dim' }]);
      else if (index > 0 && isWrapped !== false) sheet.addRow();
      sheet.line = line;
      if (widths) this.#tableRow(cells, widths);
      else this.#record(cells, index === 0 ? [] : (rows[0]?.cells ?? []));
    });
  }

  #tableRow(cells: readonly Written[], widths: readonly number[]): void {
    const columns = cells.map((cell, column) => [...breakRows(cell, widths[column] ?? 1, true)]);
    for (let row = 0; columns.some(({ length }) => row < length); row++) {
      const parts = cells.flatMap(({ text, from }, column) => {
        const extent = columns[column]?.[row];
        const used = extent ? widthOf(text.slice(extent.from - from, extent.to - from)) : 0;
        const padding = column < cells.length - 1 ? (widths[column] ?? 0) + COLUMN_GAP - used : 0;
        return [...(extent ? [extent] : []), spaces(padding)];
      });
      this.#sheet.addRow(parts);
    }
  }

  /** A row of a table with too many columns for the width: each cell on a line of its own, after its heading. */
  #record(cells: readonly Written[], headings: readonly Written[]): void {
    const sheet = this.#sheet;
    const width = Math.floor(sheet.room / 3);
    cells.forEach((cell, column) => {
      const heading = headings[column]?.text ?? '';
      const label = startOf(heading, width - COLUMN_GAP);
      const lead: Piece = { text: label + spaces(width - widthOf(label)).text, tone: 'dim' };
      [...breakRows(cell, sheet.room - width, true)].forEach((extent, row) => {
        sheet.addRow([row === 0 ? lead : spaces(width), extent]);
      });
    });
  }
}

/** `firstLine` is the line of the file on which the Markdown starts. */
export const addMarkdown = (sheet: Sheet, source: string, firstLine: number) =>
  new Renderer(sheet, source, firstLine).render();
