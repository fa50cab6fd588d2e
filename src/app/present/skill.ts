import { span } from '../../components/line.ts';
import { BLANK, type Paragraph } from '../../components/prose.ts';
import type { Explanation } from '../../runtime/catalog/explain.ts';
import type { Row, SkillRow } from '../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../runtime/catalog/view.ts';
import type { Switch } from '../../runtime/changes/plan.ts';
import { groupBy } from '../../runtime/collections.ts';
import { shortPath } from '../../runtime/environment.ts';
import { isEmptyEffect } from '../../runtime/model/effect.ts';
import type { Problem } from '../../runtime/model/problem.ts';
import { FIT_WORDS, isCut } from '../../runtime/model/report.ts';
import { STATUS_WORDS } from '../../runtime/model/row.ts';
import { sentence } from '../../runtime/wording.ts';
import { type FrontEnd, withRemedy } from './remedy.ts';
import { progressOf } from './review.ts';
import { preferenceText, STATUS_TONES } from './status.ts';
import { describeUse } from './usage.ts';

const DOINGS: Record<Switch, (it: string) => string> = {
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

export const titleOf = (view: LibraryView, row: Row): Paragraph[] => [
  { text: row.name || row.id, tone: 'title' },
  { text: row.status === 'unseen' ? shortPath(view.env, row.path) : row.key, tone: 'dim' },
];

/** The status, its cause, and what would change it. */
export function verdictOf(
  { status, decision, skill }: Row,
  { cause, remedy, switches }: Explanation,
  frontEnd: FrontEnd = 'app',
): Paragraph[] {
  const moves = ({ effect }: (typeof switches)[number]) => Number(!isEmptyEffect(effect));
  const weightiestFirst = switches.toSorted((a, b) => moves(b) - moves(a));
  const outcomes = [...groupBy(weightiestFirst, ({ outcome }) => outcome)].map(([outcome, alike]): Paragraph => {
    const doings = alike.map(({ action }) =>
      DOINGS[action](skill?.plugin ? 'its plugin' : action === 'enable' && skill?.mode ? 'it fully' : 'it'),
    );
    return {
      lead: span('→ ', 'accent'),
      text:
        sentence(`${doings.join(' or ').replace(' it or', ' or')} would ${outcome}`) +
        (alike[0]?.refusal ? ` ${withRemedy(alike[0].refusal, frontEnd)}` : ''),
    };
  });
  const cut = decision?.fit && isCut(decision) ? `, ${FIT_WORDS[decision.fit]}` : '';
  const tone = cut ? 'warn' : STATUS_TONES[status];
  return [
    BLANK,
    { text: sentence(STATUS_WORDS[status] + cut).slice(0, -1), tone: tone === 'dim' ? 'strong' : tone },
    { text: cause },
    ...outcomes,
    ...(remedy ? [{ lead: span('→ ', 'accent'), text: remedy }] : []),
  ];
}

function reviewNote({ inventory }: LibraryView, { key, skill }: SkillRow): Paragraph[] {
  const review = skill.needsReview
    ? inventory.reviews.find(({ copies }) => copies.some(({ ref }) => ref === key))
    : undefined;
  if (!review) return [];
  const text = `An old preference (${preferenceText(review.legacy)}) names only the id ${review.id}, not a copy: ${progressOf(review)}.`;
  return [BLANK, { text: 'Needs review', tone: 'special' }, { text }];
}

function findings({ skill }: SkillRow): Paragraph[] {
  const finding = ({ line, message }: Problem): Paragraph => ({
    lead: BULLET,
    text: `${line ? `Line ${line}: ` : ''}${message}`,
  });
  // The verdict has already given the errors, and the shadowing.
  const warnings = skill.issues.filter(({ severity, field }) => severity === 'warning' && field !== 'id');
  return [...warnings, ...skill.hints].map(finding);
}

export const otherCopiesOf = ({ otherCopies }: Explanation): Paragraph[] =>
  section(
    'Other copies',
    otherCopies.map(({ row, likeness }) => ({
      lead: BULLET,
      text: `${row.key} (${STATUS_WORDS[row.status]}, ${likeness})`,
    })),
  );

/** All that there is to say about a row, short of its body. `why` prints this, and the Inventory's detail shows it. */
export function describeRow(view: LibraryView, row: Row, explanation: Explanation): Paragraph[] {
  const description = row.description ? [BLANK, { text: row.description }] : [];
  const common = [...titleOf(view, row), ...verdictOf(row, explanation)];
  if (!row.skill) return [...common, ...description];
  const { provenance, realPath, bodiless } = row.skill;
  const files = [row.path, realPath].flatMap((file) => (file ? shortPath(view.env, file) : []));
  return [
    ...common,
    ...reviewNote(view, row),
    ...section('Findings', findings(row)),
    ...description,
    ...section('Usage', row.use ? describeUse(row.use) : []),
    ...otherCopiesOf(explanation),
    ...section('Provenance', provenance ? [{ text: `${provenance.status}: ${provenance.message}` }] : []),
    BLANK,
    {
      text: bodiless ? `It is part of ${row.skill?.plugin ?? view.host.label}, and has no file.` : files.join(' → '),
      tone: 'dim',
    },
  ];
}

export function whereItLooked({ host, env }: LibraryView): Paragraph[] {
  return [
    { text: `${host.label} finds no skills.`, tone: 'strong' },
    BLANK,
    { text: 'skilltop looked in:' },
    ...host.roots(env).map((root): Paragraph => ({ lead: BULLET, text: shortPath(env, root.path) })),
    BLANK,
    { text: 'Put a folder with a SKILL.md in one of them, or look around first with skilltop --demo.' },
  ];
}
