import { createInterface } from 'node:readline/promises';
import type { Line } from '../../components/line.ts';
import { visible } from '../../components/text.ts';
import { printLines } from './print-lines.ts';

/** Whether a person is there to answer. */
export const canAsk = ({ json }: { json?: boolean } = {}) => !json && process.stdin.isTTY && process.stdout.isTTY;

/** Prints the lines, and asks. Anything but a yes is a no. */
export async function confirmed(lines: Iterable<Line>, question = 'Apply this?'): Promise<boolean> {
  printLines(lines);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${visible(question)} [y/N] `).catch(() => ''), closed]);
  terminal.close();
  return /^y(es)?$/i.test(answer.trim());
}
