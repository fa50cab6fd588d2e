import { Lines } from './Lines.tsx';
import { gap, type Line, lineWidth, span, spread } from './line.ts';

export interface KeyHint {
  key: string;
  label: string;
}

interface FooterProps {
  /** Most useful first: those that do not fit are left out. */
  hints: readonly KeyHint[];
  /** On the right, and the last to be left out. */
  lasting: readonly KeyHint[];
  width: number;
}

const drawn = ({ key, label }: KeyHint): Line => [gap(1), span(key, 'accent'), gap(1), span(label, 'dim'), gap(1)];

/** As many whole hints as fit, from the first. */
function fitting(hints: readonly KeyHint[], width: number): Line {
  let room = width;
  return hints.map(drawn).flatMap((hint) => {
    room -= lineWidth(hint);
    return room >= 0 ? hint : [];
  });
}

export function Footer({ hints, lasting, width }: FooterProps) {
  const right = fitting(lasting, width);
  const left = fitting(hints, width - lineWidth(right));
  return <Lines lines={[spread(left, right, width)]} width={width} />;
}
