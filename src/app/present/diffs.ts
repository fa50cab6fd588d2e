// Differences between texts: of two copies, of an update or an edit, and of a repair.

import type { Line, Tone } from '../../components/line.ts';
import { plainText, span } from '../../components/line.ts';
import type { Passage } from '../../components/prose.ts';
import { VERDICT_WORDS } from '../../runtime/model/row.ts';
import { formatNumber, listedInFull } from '../../runtime/model/wording.ts';
import type { ChangeReport } from '../../runtime/session/changes.ts';
import type { Comparison } from '../../runtime/session/copies.ts';
import type { SkillRow } from '../../runtime/session/data.ts';
import type { Repairs } from '../../runtime/session/repairs.ts';
import type { PathShown } from './findings.ts';

const DIFF_TONES: Record<string, Tone> = { '+': 'good', '-': 'bad', '@': 'accent', ' ': 'plain' };

export const diffLines = (diff: readonly string[]): Line[] =>
  diff.map((line) => [span(line.replaceAll('\t', '  '), DIFF_TONES[line.charAt(0)] ?? 'dim')]);

/** For a JSON answer, as it is shown. */
export const diffText = (lines: readonly Line[]) => lines.map(plainText).join('\n');

/** The diffs of a change. Where it may cover several skills, each comes under its ref. */
export const changeDiff = ({ diffs = [] }: ChangeReport): Line[] =>
  diffs.flatMap(({ ref, lines }) => (ref ? [[span(ref, 'strong')], ...diffLines(lines), []] : diffLines(lines)));

/** What is done to each file, and its diff. */
export const repairLines = ({ made }: Repairs, shown: PathShown): Line[] =>
  made.flatMap(({ path, steps, diff }) => [
    [span(`${shown(path)}: `, 'strong'), span(listedInFull(steps))],
    ...diffLines(diff),
    [],
  ]);

export const skippedLines = ({ skipped }: Repairs, shown: PathShown): Line[] =>
  skipped.map(({ path, message }) => [
    span(`${shown(path)}: `, 'strong'),
    span('Not repaired. ', 'warn'),
    span(message),
  ]);

const LIKENESS_WORDS = {
  'same file': 'They are one file under two names, and no duplicate.',
  identical: 'The two SKILL.md files are identical.',
  differs: 'One of them is part of the agent, and has no file to compare.',
};

function describeOtherFiles({ otherFiles, mostOtherFiles }: Comparison): string[] {
  if (!otherFiles) return [`The other files are more than the ${formatNumber(mostOtherFiles)} that skilltop compares.`];
  const names = (side?: string) => listedInFull(otherFiles.filter(({ only }) => only === side).map(({ name }) => name));
  const groups = {
    'Only in the first': names('left'),
    'Only in the second': names('right'),
    'Files that differ in content, permissions or link': names(),
  };
  return Object.entries(groups).flatMap(([label, some]) => (some ? `${label}: ${some}` : []));
}

export function describeComparison(comparison: Comparison): Passage[] {
  const { left, right, likeness, advice, diff, encodings: [ours, theirs] = [] } = comparison;
  const label = (sign: string, { key, verdict }: SkillRow) => [
    span(`${sign} ${key}`, 'strong'),
    span(`  ${VERDICT_WORDS[verdict]}`, 'dim'),
  ];
  return [
    label('---', left),
    label('+++', right),
    ...(diff ? [] : [{ text: LIKENESS_WORDS[likeness] }]),
    ...(ours === theirs ? [] : [{ text: `The first is ${ours}, and the second ${theirs}.`, tone: 'warn' as const }]),
    ...describeOtherFiles(comparison).map((text) => ({ text, tone: 'warn' as const })),
    ...(advice ? [{ text: advice.message, tone: advice.spare ? ('good' as const) : undefined }] : []),
    ...diffLines(diff ?? []),
  ];
}
