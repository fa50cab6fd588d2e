// What the app says first about a library: how much of it reaches the model, and the key that helps.

import type { Line } from '../../components/line.ts';
import { gap, lineWidth, span, spread } from '../../components/line.ts';
import { countInClass, type Tally, VERDICT_CLASSES } from '../../runtime/model/row.ts';
import { counted } from '../../runtime/model/wording.ts';
import { describeTally, describeVerdicts, dotted } from '../present/status.ts';
import type { App } from './app.ts';

const FAULTS = ['broken', 'dropped', 'cut'] as const;

const keyHint = (key: string, label: string): Line => [span(key, 'accent'), span(` ${label}`), gap(1)];

/** The counts, of which the last give way to the keys. */
export function headline({ overview }: App, width: number): Line[] {
  if (!overview || overview.rowCount === 0) return [];
  const { tally, catalog } = overview;
  const keys = [
    ...(countInClass(tally, 'broken') > 0 ? [keyHint('c', 'shows faults')] : []),
    ...(catalog.overflows ? [keyHint('F', 'makes room')] : []),
  ].flatMap((hint) => [gap(1), ...hint]);
  const counts = describeTally(tally);
  const essential = (['whole', ...FAULTS] as const).filter((name) => countInClass(tally, name) > 0).length;
  const shown = (count: number): Line => [
    gap(1),
    ...dotted([...counts.slice(0, count), ...(count < counts.length ? [[span('…', 'dim')]] : [])]),
  ];
  let count = counts.length;
  while (count > essential && lineWidth(shown(count)) + lineWidth(keys) > width) count--;
  return [lineWidth(shown(count)) + lineWidth(keys) > width ? shown(count) : spread(shown(count), keys, width)];
}

/** The headline as a sentence, and then as many of the verdicts behind it as fit. */
export function describeReach(tally: Tally, width: number): Line {
  const whole = countInClass(tally, 'whole');
  const faulty = FAULTS.reduce((sum, name) => sum + countInClass(tally, name), 0);
  if (faulty === 0)
    return whole > 0 ? [span(`The model sees ${counted(whole, 'skill')}, and none loses text.`, 'dim')] : [];
  const start = `The model cannot see ${counted(faulty, 'skill')} properly`;
  const verdicts = describeVerdicts(
    tally,
    FAULTS.flatMap((name) => [...VERDICT_CLASSES[name]]),
  );
  const full = [span(`${start}: `), ...dotted(verdicts)];
  return lineWidth(full) <= width ? full : [span(`${start}.`)];
}
