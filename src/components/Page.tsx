import { Box } from 'ink';
import { Lines } from './Lines.tsx';
import { gap, type Line, span } from './line.ts';

interface PageProps {
  lines: readonly Line[];
  width: number;
  height: number;
  /** Draws a divider down the left edge, in a column of its own. */
  divided?: boolean;
}

export const PAGE_MARGINS = 2;

/** Wrapped text with a margin on each side. */
export function Page({ lines, width, height, divided }: PageProps) {
  return (
    <Box flexShrink={0}>
      {divided && <Lines lines={Array.from({ length: height }, () => [span('│', 'dim')])} width={1} />}
      <Lines lines={lines.map((line) => [gap(1), ...line])} width={width} height={height} />
    </Box>
  );
}
