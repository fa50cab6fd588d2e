// Text for a person: printing it, asking about it, and the parts that many answers share.
// It is apart from output.ts, so that a command that prints JSON loads no colours.

import type { Line } from '../../components/line.ts';
import { lineWidth, paint, plainText } from '../../components/line.ts';
import { wrapped } from '../../components/prose.ts';
import { visible } from '../../components/text.ts';
import type { Effect } from '../../runtime/model/effect.ts';
import type { SettingsState } from '../../runtime/model/skill.ts';
import { dotted } from '../present/status.ts';
import { capabilitiesOf } from '../process.ts';
import { write } from './output.ts';

export function printLines(lines: Iterable<Line>): void {
  const render = process.stdout.isTTY && capabilitiesOf(process.env).colour ? paint : plainText;
  write(process.stdout, Array.from(lines, (line) => `${render(line).trimEnd()}\n`).join(''));
}

/** Whether a person is there to answer. */
export const canAsk = ({ json }: { json?: boolean } = {}) => !json && process.stdout.isTTY && process.stdin.isTTY;

/** Prints the lines and asks. The answer is in lower case, and empty if the input ends. */
export async function answerTo(lines: Iterable<Line>, question: string): Promise<string> {
  printLines(lines);
  const { createInterface } = await import('node:readline/promises');
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const closed = new Promise<string>((resolve) => terminal.once('close', () => resolve('')));
  const answer = await Promise.race([terminal.question(`${visible(question)} `).catch(() => ''), closed]);
  terminal.close();
  return answer.trim().toLowerCase();
}

/** Anything but a yes is a no. */
export const confirmed = async (lines: Iterable<Line>, question = 'Apply this?') =>
  /^y(es)?$/.test(await answerTo(lines, `${question} [y/N]`));

/** The warning that goes with any listing while the host cannot read its settings. */
export function settingsWarning(state: SettingsState, width: number): Line[] {
  return state.ok ? [] : [[], ...wrapped([{ text: `${state.message} ${state.remedy}`, tone: 'bad' }], width)];
}

/** Parts joined by dots, on as many lines as they need. */
export function dottedLines(parts: readonly Line[], width: number): Line[] {
  const rows: Line[][] = [];
  for (const part of parts) {
    const last = rows.at(-1);
    if (last && lineWidth(dotted([...last, part])) <= width) last.push(part);
    else rows.push([part]);
  }
  return rows.map(dotted);
}

export const effectJson = ({ entered, left, grew, shrank }: Effect) => ({
  entered: entered.map(({ ref }) => ref),
  left: left.map(({ ref }) => ref),
  ...(grew.length > 0 && { grew: grew.map(({ ref }) => ref) }),
  ...(shrank.length > 0 && { shrank: shrank.map(({ ref }) => ref) }),
});
