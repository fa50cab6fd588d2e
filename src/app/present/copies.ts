import { span } from '../../components/line.ts';
import type { Passage } from '../../components/prose.ts';
import type { SkillRow } from '../../runtime/catalog/rows.ts';
import type { Update } from '../../runtime/lifecycle/add.ts';
import type { Comparison } from '../../runtime/lifecycle/copies.ts';
import { MOST_FILES_COMPARED } from '../../runtime/lifecycle/folder-contents.ts';
import { STATUS_WORDS } from '../../runtime/model/row.ts';
import { formatNumber, listed } from '../../runtime/wording.ts';
import { diffLines } from './diff.ts';

const LIKENESS_WORDS = {
  'same file': 'They are one file under two names, and no duplicate.',
  identical: 'The two SKILL.md files are identical.',
  differs: 'One of them is part of the agent, and has no file to compare.',
};

function describeOtherFiles({ otherFiles }: Comparison): string[] {
  if (!otherFiles)
    return [`The other files are more than the ${formatNumber(MOST_FILES_COMPARED)} that skilltop compares.`];
  const names = (side?: string) =>
    listed(
      otherFiles.filter(({ only }) => only === side).map(({ name }) => name),
      8,
    );
  const groups = {
    'Only in the first': names('left'),
    'Only in the second': names('right'),
    'Files that differ in content, permissions or link': names(),
  };
  return Object.entries(groups).flatMap(([label, some]) => (some ? `${label}: ${some}` : []));
}

export function describeComparison(comparison: Comparison): Passage[] {
  const { left, right, likeness, advice, texts, encodings: [ours, theirs] = [] } = comparison;
  const label = (sign: string, { key, status }: SkillRow) => [
    span(`${sign} ${key}`, 'strong'),
    span(`  ${STATUS_WORDS[status]}`, 'dim'),
  ];
  return [
    label('---', left),
    label('+++', right),
    ...(texts ? [] : [{ text: LIKENESS_WORDS[likeness] }]),
    ...(ours === theirs ? [] : [{ text: `The first is ${ours}, and the second ${theirs}.`, tone: 'warn' as const }]),
    ...describeOtherFiles(comparison).map((text) => ({ text, tone: 'warn' as const })),
    ...(advice ? [{ text: advice.message, tone: advice.spare ? ('good' as const) : undefined }] : []),
    ...(texts ? diffLines(...texts) : []),
  ];
}

export const updateDiff = ({ renewals }: Update) =>
  renewals.flatMap(({ skill, edit }) => [
    [span(skill.ref, 'strong')],
    ...diffLines(String(edit.before), String(edit.after)),
    [],
  ]);
