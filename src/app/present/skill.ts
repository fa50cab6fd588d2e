// One skill in words: its verdict, the cause, and what each switch would do.

import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { BLANK } from '../../components/prose.ts';
import { groupBy } from '../../runtime/model/collections.ts';
import { isEmptyEffect } from '../../runtime/model/effect.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import { shortPath } from '../../runtime/model/environment.ts';
import type { Problem } from '../../runtime/model/problem.ts';
import { VERDICT_WORDS } from '../../runtime/model/row.ts';
import { sentence } from '../../runtime/model/wording.ts';
import type { Detail, Overview, Row, SkillRow, Start } from '../../runtime/session/data.ts';
import type { Switch } from '../../runtime/session/requests.ts';
import { progressOf } from './migrations.ts';
import type { FrontEnd } from './remedy.ts';
import { withRemedy } from './remedy.ts';
import { describeUse, preferenceText, VERDICT_TONES } from './status.ts';

const SWITCH_PHRASES: Record<Switch, (it: string) => string> = {
  enable: (it) => `enabling ${it}`,
  disable: (it) => `disabling ${it}`,
  'name-only': (it) => `listing ${it} by name only`,
  'user-only': (it) => `keeping ${it} from the model`,
  pin: (it) => `pinning ${it}`,
  unpin: (it) => `unpinning ${it}`,
};

const BULLET = span('· ', 'dim');

export const section = (title: string, paragraphs: readonly Paragraph[]): Paragraph[] =>
  paragraphs.length > 0 ? [BLANK, { text: title, tone: 'strong' }, ...paragraphs] : [];

export const describeTitle = (env: Environment, row: Row): Paragraph[] => [
  { text: row.name || row.id, tone: 'title' },
  { text: row.status === 'unseen' ? shortPath(env, row.path) : row.key, tone: 'dim' },
];

/** The status, its cause, and what would change it. */
export function describeVerdict({ row, cause, remedy, switches }: Detail, frontEnd: FrontEnd): Paragraph[] {
  const { verdict, skill } = row;
  const hasEffect = ({ effect }: (typeof switches)[number]) => Number(!isEmptyEffect(effect));
  const effectiveFirst = switches.toSorted((a, b) => hasEffect(b) - hasEffect(a));
  const outcomes = [...groupBy(effectiveFirst, ({ outcome }) => outcome)].map(([outcome, alike]): Paragraph => {
    const phrases = alike.map(({ action }) =>
      SWITCH_PHRASES[action](skill?.plugin ? 'its plugin' : action === 'enable' && skill?.mode ? 'it fully' : 'it'),
    );
    return {
      lead: span('→ ', 'accent'),
      text:
        sentence(`${phrases.join(' or ').replace(' it or', ' or')} would ${outcome}`) +
        (alike[0]?.refusal ? ` ${withRemedy(alike[0].refusal, frontEnd)}` : ''),
    };
  });
  const tone = VERDICT_TONES[verdict];
  return [
    BLANK,
    { text: sentence(VERDICT_WORDS[verdict]).slice(0, -1), tone: tone === 'dim' ? 'strong' : tone },
    { text: cause },
    ...outcomes,
    ...(remedy ? [{ lead: span('→ ', 'accent'), text: remedy }] : []),
  ];
}

function describeReview({ review }: Detail): Paragraph[] {
  if (!review) return [];
  const text = `An old preference (${preferenceText(review.legacy)}) names only the id ${review.id}, not a copy: ${progressOf(review)}.`;
  return [BLANK, { text: 'Needs review', tone: 'special' }, { text }];
}

function describeWarnings({ skill }: SkillRow): Paragraph[] {
  const finding = ({ line, message }: Problem): Paragraph => ({
    lead: BULLET,
    text: `${line ? `Line ${line}: ` : ''}${message}`,
  });
  // The verdict has already given the errors, and the shadowing.
  const warnings = skill.issues.filter(({ severity, field }) => severity === 'warning' && field !== 'id');
  return [...warnings, ...skill.hints].map(finding);
}

export const describeOtherCopies = ({ otherCopies }: Detail): Paragraph[] =>
  section(
    'Other copies',
    otherCopies.map(({ ref, verdict, likeness }) => ({
      lead: BULLET,
      text: `${ref} (${VERDICT_WORDS[verdict]}, ${likeness})`,
    })),
  );

/** All that there is to say about a row, short of its body. `why` prints this, and the Inventory's detail shows it. */
export function describeRow({ env, host }: Start, detail: Detail, frontEnd: FrontEnd): Paragraph[] {
  const { row } = detail;
  const description = row.description ? [BLANK, { text: row.description }] : [];
  const common = [...describeTitle(env, row), ...describeVerdict(detail, frontEnd)];
  if (!row.skill) return [...common, ...description];
  const { provenance, realPath, bodiless, plugin } = row.skill;
  const files = [row.path, realPath].flatMap((file) => (file ? shortPath(env, file) : []));
  return [
    ...common,
    ...describeReview(detail),
    ...section('Findings', describeWarnings(row)),
    ...description,
    ...section('Usage', row.use ? describeUse(row.use) : []),
    ...describeOtherCopies(detail),
    ...section('Provenance', provenance ? [{ text: `${provenance.status}: ${provenance.message}` }] : []),
    BLANK,
    { text: bodiless ? `It is part of ${plugin ?? host.label}, and has no file.` : files.join(' → '), tone: 'dim' },
  ];
}

export const whereItLooked = (env: Environment, { host, searchedRoots }: Overview): Paragraph[] => [
  { text: `${host.label} finds no skills.`, tone: 'strong' },
  BLANK,
  { text: 'skilltop looked in:' },
  ...searchedRoots.map((root): Paragraph => ({ lead: BULLET, text: shortPath(env, root) })),
  BLANK,
  { text: 'Put a folder with a SKILL.md in one of them, or look around first with skilltop --demo.' },
];
