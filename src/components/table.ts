import { fit, gap, joined, type Line, lineWidth, span, type Tone } from './line.ts';

export interface Column<Item> {
  title: string;
  /** Further lines of the heading. */
  subtitle?: string;
  /** For the title. */
  tone?: Tone;
  /** Absent for a column that takes the room that the others leave. */
  width?: number;
  align?: 'right';
  /** How many columns its cell covers in the row of a group. */
  groupSpan?: number;
  cell(item: Item, width: number): Line;
}

/** For each line of the heading, what a column shows in it. */
function headingOf<Item>(columns: readonly Column<Item>[]): ((column: Column<Item>) => Line)[] {
  const titles = ({ title, tone }: Column<Item>) => [span(title, tone ?? 'dim')];
  const count = Math.max(0, ...columns.map(({ subtitle }) => (subtitle ? subtitle.split('\n').length : 0)));
  const subtitleAt = (at: number) => (column: Column<Item>) => [span(column.subtitle?.split('\n')[at] ?? '', 'dim')];
  return [titles, ...Array.from({ length: count }, (_, at) => subtitleAt(at))];
}

/** Lays out columns in `width`, one space apart. */
export function tableOf<Item>(columns: readonly Column<Item>[], width: number) {
  const fixed = columns.reduce((sum, column) => sum + (column.width ?? 0), columns.length - 1);
  const flexible = Math.max(width - fixed, 1);
  const widths = columns.map((column) => column.width ?? flexible);
  function row(cell: (column: Column<Item>, width: number) => Line, isGroup = false): Line {
    const cells: Line[] = [];
    for (let at = 0; at < columns.length; ) {
      const column = columns[at] as Column<Item>;
      const end = at + ((isGroup && column.groupSpan) || 1);
      let room = -1;
      while (at < end) room += (widths[at++] ?? 0) + 1;
      cells.push(fit(cell(column, room), room, column.align));
    }
    return joined(cells, gap(1));
  }
  return {
    heading: headingOf(columns).map((cell) => row(cell)),
    row: (item: Item, isGroup?: boolean) => row((column, room) => column.cell(item, room), isGroup),
  };
}

/** A table for a command's output. Each column is as wide as it needs, and the last is not padded. */
export function wholeTable<Item>(columns: readonly Column<Item>[], items: readonly Item[]): Line[] {
  const rows = [
    ...headingOf(columns).map((cell) => columns.map(cell)),
    ...items.map((item) => columns.map((column) => column.cell(item, column.width ?? 0))),
  ];
  const isPadded = (at: number) => at < columns.length - 1 || columns[at]?.align !== undefined;
  const widths = columns.map((_, at) =>
    isPadded(at) ? rows.reduce((widest, cells) => Math.max(widest, lineWidth(cells[at] ?? [])), 0) : undefined,
  );
  function padded(cell: Line, at: number): Line {
    const width = widths[at];
    if (width === undefined) return cell;
    const padding = gap(width - lineWidth(cell));
    return columns[at]?.align ? [padding, ...cell] : [...cell, padding];
  }
  return rows.map((cells) => joined(cells.map(padded), gap(2)));
}

/** One row of a table that is printed as it grows, so each column keeps its own width. */
export const paddedRow = <Item>(columns: readonly Column<Item>[], item: Item): Line =>
  joined(
    columns.map(({ cell, width, align }) => (width ? fit(cell(item, width), width, align) : cell(item, 0))),
    gap(2),
  );
