import { Lines } from './Lines.tsx';
import { gap, type Line, lineWidth, span, spread } from './line.ts';

export interface KeyHint {
  key: string;
  label: string;
}

interface FooterProps {
  /** Most useful first: those that do not fit are left out. */
  hints: readonly KeyHint[];
  /** Always shown, on the right. */
  lasting: readonly KeyHint[];
  width: number;
}

const drawn = ({ key, label }: KeyHint): Line => [gap(1), span(key, 'accent'), gap(1), span(label, 'dim'), gap(1)];

export function Footer({ hints, lasting, width }: FooterProps) {
  const right = lasting.flatMap(drawn);
  let room = width - lineWidth(right);
  const left = hints.map(drawn).filter((hint) => {
    room -= lineWidth(hint);
    return room >= 0;
  });
  return <Lines lines={[spread(left.flat(), right, width)]} width={width} />;
}
