import { Lines } from './Lines.tsx';
import { fit, gap, type Line, plainText, span } from './line.ts';

export interface ListRow {
  line: Line;
  current: boolean;
  marked: boolean;
}

interface ListProps {
  heading: Line | undefined;
  rows: readonly ListRow[];
  width: number;
  height: number;
}

/** The columns that a list keeps for its cursor and marks, and its right margin. */
export const LIST_MARGINS = 2;

function drawn({ line, current, marked }: ListRow, width: number): Line {
  const mark = marked ? '●' : undefined;
  if (!current) return [span(mark ?? ' ', 'special'), ...line];
  return [span(mark ?? '▌', marked ? 'special' : 'accent'), span(plainText(fit(line, width - 1)), 'selected')];
}

export function List({ heading, rows, width, height }: ListProps) {
  const lines = rows.map((row) => drawn(row, width));
  return <Lines lines={heading ? [[gap(1), ...heading], ...lines] : lines} width={width} height={height} />;
}
