import { Lines } from './Lines.tsx';
import { span } from './line.ts';

interface RuleProps {
  width: number;
  /** Where a divider meets the rule, and from which side. */
  junction?: { column: number; glyph: '┬' | '┴' };
  /** Set into the right end of the part before the junction, and of the part after it. */
  labels?: readonly [string, string];
}

function labelled(width: number, label = ''): string {
  const end = label && label.length + 4 <= width ? ` ${label} ─` : '';
  return end.padStart(width, '─');
}

export function Rule({ width, junction, labels }: RuleProps) {
  const text = junction
    ? labelled(junction.column, labels?.[0]) + junction.glyph + labelled(width - junction.column - 1, labels?.[1])
    : labelled(width, labels?.filter(Boolean).join(' ─ '));
  return <Lines lines={[[span(text, 'dim')]]} width={width} />;
}
