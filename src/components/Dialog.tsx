import { Box } from 'ink';
import { Lines } from './Lines.tsx';
import type { Line } from './line.ts';

interface DialogProps {
  lines: readonly Line[];
  textWidth: number;
  /** Of the area in which it is centred. */
  width: number;
  height: number;
}

const FRAME = { columns: 4, rows: 2 };
const USUAL_TEXT_WIDTH = 72;
const WIDEST_TEXT = 150;

export const dialogTextWidth = (width: number, isWide: boolean) =>
  Math.max(Math.min(width - FRAME.columns, isWide ? WIDEST_TEXT : USUAL_TEXT_WIDTH), 1);

export function Dialog({ lines, textWidth, width, height }: DialogProps) {
  if (height <= FRAME.rows || width <= FRAME.columns) return <Lines lines={lines} width={width} height={height} />;
  const textHeight = Math.min(lines.length, height - FRAME.rows);
  const margins = {
    paddingLeft: Math.floor((width - textWidth - FRAME.columns) / 2),
    paddingTop: Math.floor((height - textHeight - FRAME.rows) / 2),
  };
  return (
    <Box width={width} height={height} flexShrink={0} alignItems="flex-start" {...margins}>
      <Box borderStyle="round" borderColor="cyan" paddingX={1} flexShrink={0}>
        <Lines lines={lines} width={textWidth} height={textHeight} />
      </Box>
    </Box>
  );
}
