import { Lines } from './Lines.tsx';
import { fit, gap, type Line, plainText, span } from './line.ts';

interface ListRow {
  line: Line;
  current: boolean;
  marked: boolean;
  /** The line highlights a cell of its own, in place of the whole row. */
  hasCells?: boolean;
}

interface ListProps {
  heading: readonly Line[];
  rows: readonly ListRow[];
  width: number;
  height: number;
}

/** The columns that a list keeps for its cursor and marks, and its right margin. */
export const LIST_MARGINS = 2;

function drawn({ line, current, marked, hasCells }: ListRow, width: number): Line {
  const mark = marked ? '●' : undefined;
  if (!current) return [span(mark ?? ' ', 'special'), ...line];
  const shown = hasCells ? line : [span(plainText(fit(line, width - 1)), 'selected')];
  return [span(mark ?? '▌', marked ? 'special' : 'accent'), ...shown];
}

export function List({ heading, rows, width, height }: ListProps) {
  const lines = rows.map((row) => drawn(row, width));
  return <Lines lines={[...heading.map((line) => [gap(1), ...line]), ...lines]} width={width} height={height} />;
}
