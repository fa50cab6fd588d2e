import type { TomlDocument } from '@decimalturn/toml-patch';

export type Block = TomlDocument['cst'][number];
export type Located = Pick<Block, 'loc'>;

/** A text, and replacements in it. Every position refers to the text as it was given. */
export class TomlText {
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
  /** What stands before it on its first line, and after it on its last. */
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
