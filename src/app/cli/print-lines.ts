import { type Line, paint, plainText } from '../../components/line.ts';
import { capabilitiesOf } from '../capabilities.ts';
import { write } from './output.ts';

// Apart from output.ts, so that a command that prints JSON loads no colours.
export function printLines(lines: Iterable<Line>): void {
  const render = process.stdout.isTTY && capabilitiesOf(process.env).colour ? paint : plainText;
  write(process.stdout, Array.from(lines, (line) => `${render(line).trimEnd()}\n`).join(''));
}
