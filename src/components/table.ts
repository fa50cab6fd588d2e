import { fit, gap, joined, type Line, lineWidth, span } from './line.ts';

export interface Column<Item> {
  title: string;
  /** Absent for a column that takes the room that the others leave. */
  width?: number;
  align?: 'right';
  cell(item: Item, width: number): Line;
}

/** Lays out columns in `width`, one space apart. */
export function tableOf<Item>(columns: readonly Column<Item>[], width: number) {
  const fixed = columns.reduce((sum, column) => sum + (column.width ?? 0), columns.length - 1);
  const flexible = Math.max(width - fixed, 1);
  const row = (cell: (column: Column<Item>, width: number) => Line) =>
    joined(
      columns.map((column) => fit(cell(column, column.width ?? flexible), column.width ?? flexible, column.align)),
      gap(1),
    );
  return {
    heading: row(({ title }) => [span(title, 'dim')]),
    row: (item: Item) => row((column, room) => column.cell(item, room)),
  };
}

/** A table for a command's output. Each column is as wide as it needs, and the last is not padded. */
export function wholeTable<Item>(columns: readonly Column<Item>[], items: readonly Item[]): Line[] {
  const rows = [
    columns.map(({ title }): Line => [span(title, 'dim')]),
    ...items.map((item) => columns.map((column) => column.cell(item, column.width ?? 0))),
  ];
  const widths = columns.map((_, at) =>
    rows.reduce((widest, cells) => Math.max(widest, lineWidth(cells[at] ?? [])), 0),
  );
  const padded = (cell: Line, at: number) =>
    at === columns.length - 1 && !columns[at]?.align ? cell : fit(cell, widths[at] ?? 0, columns[at]?.align);
  return rows.map((cells) => joined(cells.map(padded), gap(2)));
}

/** One row of a table that is printed as it grows, so each column keeps its own width. */
export const paddedRow = <Item>(columns: readonly Column<Item>[], item: Item): Line =>
  joined(
    columns.map(({ cell, width, align }) => (width ? fit(cell(item, width), width, align) : cell(item, 0))),
    gap(2),
  );
