import { Box, Text } from 'ink';
import { clip, type Line, paint } from './line.ts';

interface LinesProps {
  lines: readonly Line[];
  width: number;
  height?: number;
}

/** Text that is cut to its box here, because clipping in Ink takes a slow path for the whole frame. */
export function Lines({ lines, width, height = lines.length }: LinesProps) {
  const text = lines.slice(0, height).map((line) => paint(clip(line, width)));
  return (
    <Box width={width} height={height} flexShrink={0}>
      <Text>{text.join('\n')}</Text>
    </Box>
  );
}
