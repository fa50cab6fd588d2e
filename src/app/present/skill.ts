// One skill in words, in the order in which the detail and `why` tell of it.

import { isAbsolute } from 'node:path';
import { span } from '../../components/line.ts';
import type { Paragraph, Passage } from '../../components/prose.ts';
import { BLANK, take, wrapped } from '../../components/prose.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import { briefPath, shortPath } from '../../runtime/model/environment.ts';
import type { Origin } from '../../runtime/model/origin.ts';
import { describeAtLine } from '../../runtime/model/problem.ts';
import { findMisreading, isInClass, VERDICT_WORDS } from '../../runtime/model/row.ts';
import { counted } from '../../runtime/model/wording.ts';
import type { Detail, Overview, Row, SkillRow, Start } from '../../runtime/session/data.ts';
import { progressOf } from './migrations.ts';
import { describePowers } from './power-lines.ts';
import { type FrontEnd, withRemedy } from './remedy.ts';
import { describeUse, preferenceText } from './status.ts';
import type { Showing } from './verdict.ts';
import { describeCause, describeRepair, describeWhatIfs, isQuoted, WHAT_IFS } from './verdict.ts';

const BULLET = span('· ', 'dim');
const SHORT_SCREEN = 24;
const MOST_LINES_COUNTED = 1000;

export const section = <Shown extends Passage>(title: string, passages: readonly Shown[]): (Shown | Paragraph)[] =>
  passages.length > 0 ? [BLANK, { text: title, tone: 'strong' }, ...passages] : [];

const describeTitle = (env: Environment, row: Row): Paragraph[] => [
  { text: row.name || row.id, tone: 'title' },
  { text: row.status === 'unseen' ? shortPath(env, row.path) : row.key, tone: 'dim' },
];

function describeReview({ review }: Detail): Paragraph[] {
  if (!review) return [];
  const text = `An old preference (${preferenceText(review.legacy)}) names only the id ${review.id}, not a copy: ${progressOf(review)}.`;
  return [BLANK, { text: 'Needs review', tone: 'special' }, { text }];
}

/** Those that the verdict has not told of already. */
function describeFindings(row: SkillRow, frontEnd: FrontEnd): Paragraph[] {
  const { skill, verdict } = row;
  const told = verdict === 'misread' ? findMisreading(skill) : undefined;
  const warnings = skill.issues.filter(({ severity, field }) => severity === 'warning' && field !== 'id');
  return [...warnings, ...skill.hints]
    .filter((problem) => problem !== told && !(isQuoted(row) && problem.code === 'description_from_body'))
    .map((problem) => ({ lead: BULLET, text: withRemedy({ ...problem, message: describeAtLine(problem) }, frontEnd) }));
}

/** A text without what an agent changes as it sends it: its spacing, its escapes and the mark of a cut. */
const comparable = (text: string) =>
  text
    .replace(/(…|\.{3})$/, '')
    .replace(/&([lg])t;/g, (_, side) => (side === 'l' ? '<' : '>'))
    .replace(/\s+/g, ' ')
    .trim();

/** The part of the author's description that the model does not get. */
function lostText({ description, sent, verdict }: SkillRow): string {
  if (!sent) return description;
  const [whole, start] = [comparable(description), comparable(sent)];
  if (whole.startsWith(start)) return whole.slice(start.length).trim();
  return verdict === 'misread' && !start.startsWith(whole) ? description : '';
}

/** At most this share of the screen's height, so that a long description does not push all else out of view. */
function abridged(paragraph: Paragraph, { width, height }: Showing, share: number, keepsEnd = false): Passage[] {
  if (width === undefined || height === undefined) return [paragraph];
  const most = Math.max(Math.floor(height * share), 3);
  const lines = take(wrapped([paragraph], width), MOST_LINES_COUNTED);
  if (lines.length <= most + 1) return [paragraph];
  const end = keepsEnd ? lines.slice(-1) : [];
  const gap = span(`(${counted(lines.length - most + 1, 'more line')})`, 'accent');
  return [...lines.slice(0, most - 1 - end.length), [gap], ...end];
}

/** The description as the model gets it, and what of it the model does not get. */
function describeDescription(row: Row, showing: Showing): Passage[] {
  const sent = row.skill && row.sent;
  const lost = row.skill ? lostText(row) : row.description;
  const isCut = row.decision?.fit === 'shortened' || lost !== '';
  return [
    ...section(
      isCut ? 'The model reads, up to a cut' : 'The model reads',
      sent && !isQuoted(row) ? abridged({ text: sent }, showing, 2 / 9, isCut || row.verdict === 'misread') : [],
    ),
    ...section(
      sent ? 'It does not get' : 'The model does not get',
      lost ? abridged({ text: lost, tone: 'dim' }, showing, 1 / 6) : [],
    ),
  ];
}

const describeOtherCopies = ({ otherCopies }: Detail): Paragraph[] =>
  section(
    'Other copies',
    otherCopies.map(({ ref, verdict, likeness }) => ({
      lead: BULLET,
      text: `${ref} (${VERDICT_WORDS[verdict]}, ${likeness})`,
    })),
  );

const describeNeighbours = ({ neighbours = [] }: Detail): Paragraph[] =>
  section(
    'Nearest skills',
    neighbours.map(({ id, verdict, percent }) => ({
      lead: BULLET,
      text: `${id} (${percent}% alike${verdict === 'disabled' ? ', disabled' : ''})`,
    })),
  );

/** "From acme/skills (tools/pdf), v2 at 1a2b3c4." */
function describeOrigin(env: Environment, { via, source, folder, ref, commit, pinned, fault }: Origin): string {
  const name = isAbsolute(source) ? shortPath(env, source) : source;
  const version = [pinned && 'pinned to', ref !== commit && ref, commit && `at ${commit.slice(0, 7)}`].filter(Boolean);
  const how = { lock: 'From', gh: 'Installed by gh skill from', clone: 'In a clone of' }[via];
  const told = [`${how} ${name}${folder ? ` (${folder})` : ''}`, version.join(' ')].filter(Boolean).join(', ');
  return fault ? `${told}. It cannot be fetched: ${fault}.` : `${told}.`;
}

/** What the user did with it, what it can make the agent do, and where it comes from. */
function describeBackground(
  { env, host }: Start,
  detail: Detail,
  row: SkillRow,
  powers: Paragraph[],
  width = Infinity,
): Paragraph[] {
  const { provenance, realPath, bodiless, plugin } = row.skill;
  const files = [row.path, realPath].flatMap((file) => (file ? briefPath(env, file) : []));
  const isFileless = bodiless && (plugin !== undefined || files.length === 0);
  const place = isFileless ? `It is part of ${plugin ?? host.label}, and has no file.` : files.join(' → ');
  // The path into a plugin's cache would take several lines of a narrow detail, and says little.
  const origin = plugin !== undefined && place.length > 2 * width ? `From ${plugin}` : place;
  return [
    BLANK,
    ...(row.use ? describeUse(row.use) : []),
    ...powers,
    { text: origin, tone: 'dim' },
    ...(row.origin ? [{ text: describeOrigin(env, row.origin) }] : []),
    ...(provenance ? [{ text: provenance.message }] : []),
    ...describeOtherCopies(detail),
  ];
}

/** All that there is to say about a row, short of its body. `why` prints this, and the Inventory's detail shows it. */
export function describeRow(start: Start, detail: Detail, frontEnd: FrontEnd, showing: Showing = {}): Passage[] {
  const { row } = detail;
  const title = describeTitle(start.env, row);
  // The list beside the app's detail tells which copy this is, and the room is better spent on what is wrong.
  const top = [...(frontEnd === 'app' ? title.slice(0, 1) : title), ...describeCause(detail, frontEnd, showing)];
  const description = describeDescription(row, showing);
  const place: Paragraph[] = frontEnd === 'app' ? [BLANK, { text: briefPath(start.env, row.path), tone: 'dim' }] : [];
  if (!row.skill) return [...top, ...description, ...(row.verdict === 'unseen' ? place : [])];
  const repair = isInClass(row.verdict, 'broken') ? [] : describeRepair(detail, frontEnd, showing);
  const whatIfs = describeWhatIfs(detail, frontEnd, showing);
  // On a short screen their heading takes the place of a blank line, so that they stay in view.
  const isShort = (showing.height ?? Infinity) <= SHORT_SCREEN;
  return [
    ...top,
    ...describeReview(detail),
    ...section('Findings', [...describeFindings(row, frontEnd), ...repair]),
    ...description,
    ...describeBackground(
      start,
      detail,
      row,
      detail.powers ? describePowers(detail.powers, frontEnd) : [],
      showing.width,
    ),
    ...(frontEnd === 'app'
      ? section(WHAT_IFS, whatIfs).slice(isShort ? 1 : 0)
      : whatIfs.length > 0
        ? [BLANK, ...whatIfs]
        : []),
    ...describeNeighbours(detail),
  ];
}

export const whereItLooked = (env: Environment, { host, searchedRoots, lacksAgents }: Overview): Paragraph[] => [
  { text: `${host.label} finds no skills.`, tone: 'strong' },
  ...(lacksAgents
    ? [{ text: `No agent was found on this machine, so ${host.label} is assumed. --host names yours.` }]
    : []),
  BLANK,
  { text: 'skilltop looked in:' },
  ...searchedRoots.map((root): Paragraph => ({ lead: BULLET, text: shortPath(env, root) })),
  BLANK,
  { text: 'Put a folder with a SKILL.md in one of them, or look around first with skilltop --demo.' },
];
