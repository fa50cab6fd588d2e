import { createInterface } from 'node:readline/promises';
import type { Line } from '../../components/line.ts';
import { visible } from '../../components/text.ts';
import { printLines } from './print-lines.ts';

/** Whether a person is there to answer. */
export const canAsk = ({ json }: { json?: boolean } = {}) => !json && process.stdin.isTTY && process.stdout.isTTY;

/** Prints the lines and asks. The answer is in lower case, and empty if the input ends. */
export async function answerTo(lines: Iterable<Line>, question: string): Promise<string> {
  printLines(lines);
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${visible(question)} `).catch(() => ''), closed]);
  terminal.close();
  return answer.trim().toLowerCase();
}

/** Anything but a yes is a no. */
export const confirmed = async (lines: Iterable<Line>, question = 'Apply this?') =>
  /^y(es)?$/.test(await answerTo(lines, `${question} [y/N]`));
