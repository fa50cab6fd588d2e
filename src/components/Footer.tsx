import { Lines } from './Lines.tsx';
import { gap, type Line, lineWidth, partAt, span, spread } from './line.ts';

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
function fitting(hints: readonly KeyHint[], width: number): Line[] {
  let room = width;
  return hints.map(drawn).filter((hint) => {
    room -= lineWidth(hint);
    return room >= 0;
  });
}

function fitted({ hints, lasting, width }: FooterProps) {
  const right = fitting(lasting, width);
  const rightStart = width - lineWidth(right.flat());
  return { left: fitting(hints, rightStart), right, rightStart };
}

export function hintAt(footer: FooterProps, column: number): KeyHint | undefined {
  const { left, right, rightStart } = fitted(footer);
  return footer.hints[partAt(left, column)] ?? footer.lasting[partAt(right, column - rightStart)];
}

export function Footer(footer: FooterProps) {
  const { left, right } = fitted(footer);
  return <Lines lines={[spread(left.flat(), right.flat(), footer.width)]} width={footer.width} />;
}
