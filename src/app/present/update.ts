// The words for skills that are behind their source, for `update` and its list in the app.

import { type Line, span, type Tone } from '../../components/line.ts';
import { BLANK, type Passage } from '../../components/prose.ts';
import { groupBy } from '../../runtime/model/collections.ts';
import { type Environment, shortPath } from '../../runtime/model/environment.ts';
import { counted, formatNumber, listedInFull } from '../../runtime/model/wording.ts';
import type { ConflictCause, ShownConflict, UpdateDetail, UpdateItem } from '../../runtime/session/update.ts';
import { type FrontEnd, shellWord, withRemedy } from './remedy.ts';
import { describeDiff, describeNewPowers } from './review.ts';

/** A command prints its list after the write. */
type ShownItem = Omit<UpdateItem, 'state'> & { state: UpdateItem['state'] | 'updated' };

const STATES: Record<ShownItem['state'], readonly [word: string, tone: Tone, counted: string]> = {
  conflict: ['conflict', 'bad', 'in conflict'],
  behind: ['behind', 'accent', 'behind'],
  updated: ['updated', 'good', 'updated'],
  clone: ['clone', 'warn', 'left to git'],
  failed: ['failed', 'bad', 'not checked'],
  skipped: ['skipped', 'warn', 'skipped'],
  gone: ['gone', 'warn', 'gone upstream'],
  pinned: ['pinned', 'dim', 'pinned'],
  current: ['current', 'good', 'up to date'],
};

export const stateSpan = ({ state }: ShownItem) => span(STATES[state][0], STATES[state][1]);

/** "1 in conflict", "2 behind". */
export const countStates = (items: readonly ShownItem[]): Line[] =>
  Array.from(
    groupBy(items, ({ state }) => state),
    ([state, { length }]) => [span(`${formatNumber(length)} ${STATES[state][2]}`, STATES[state][1])],
  );

/** For a check that leaves nothing to look at. */
export function describeNothingNew(items: readonly UpdateItem[]): string {
  if (items.length === 0) return 'No skill has an origin to update from.';
  return `There is no newer version of ${items.length === 1 ? items[0]?.id : counted(items.length, 'skill')}.`;
}

/** Whole sentences, apart from its diff and its powers. */
export function notesOf(env: Environment, { notes, refusal, clone }: ShownItem, frontEnd: FrontEnd): string[] {
  const pull = clone && `git -C ${shellWord(shortPath(env, clone))} pull --ff-only`;
  return [
    ...(refusal ? [withRemedy(refusal, frontEnd)] : []),
    ...(pull ? [`It lies in a git clone of yours, which skilltop leaves as it is. To update that: ${pull}`] : []),
    ...notes,
  ];
}

const CAUSES: Record<ConflictCause, string> = {
  both_changed: 'you and upstream both changed it',
  both_added: 'you and upstream both added it',
  deleted_by_you: 'you deleted it, and upstream changed it',
  deleted_upstream: 'you changed it, and upstream deleted it',
  no_base: 'it differs, and the version that was installed is not known',
  frontmatter: 'the two frontmatters do not merge into a valid one',
  file_and_folder: 'one side has a file where the other has a folder',
};

function sideLines(label: string, lines: readonly string[], tone: Tone): Passage[] {
  const lead = (at: number) => span(`${(at === 0 ? label : '').padEnd(6)} | `, 'dim');
  if (lines.length === 0) return [[lead(0), span('(nothing)', 'dim')]];
  return lines.map((text, at) => [lead(at), span(text.replaceAll('\t', '  '), tone)]);
}

function describeConflict({ file, cause, answer, hunks = [] }: ShownConflict): Passage[] {
  if (answer) return [{ text: `${file}: ${CAUSES[cause]}. Settled: ${answer}.`, tone: 'good' }];
  return [
    { text: `${file}: ${CAUSES[cause]}.`, tone: 'bad' },
    ...hunks.flatMap(({ line, mine, theirs }) => [
      [span(`line ${formatNumber(line)}`, 'dim')],
      ...sideLines('mine', mine, 'warn'),
      ...sideLines('theirs', theirs, 'accent'),
    ]),
  ];
}

function describeSource({ source, from, to }: ShownItem): string {
  const commits = [from, to].flatMap((commit) => commit?.slice(0, 7) ?? []);
  return to ? `${source}, ${from ? '' : 'to '}${commits.join(' to ')}` : source;
}

/** What needs a decision comes first, and the diff last. */
export function describeUpdate(
  env: Environment,
  item: ShownItem,
  { conflicts, diff }: UpdateDetail,
  frontEnd: FrontEnd,
): Passage[] {
  const parts: Passage[][] = [
    [
      [span(item.id, 'title'), span('  '), stateSpan(item), span(`  ${describeSource(item)}`, 'dim')],
      ...notesOf(env, item, frontEnd).map((text) => ({ text })),
      ...describeNewPowers(item.newPowers),
      ...conflicts.flatMap(describeConflict),
    ],
    describeDiff(diff),
  ];
  return parts.filter(({ length }) => length > 0).flatMap((part, at) => (at > 0 ? [BLANK, ...part] : part));
}

export const namesOf = (items: readonly UpdateItem[]) => listedInFull(items.map(({ id }) => id));
