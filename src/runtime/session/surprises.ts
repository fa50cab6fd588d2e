// After a change: which copy of a skill the model gets, where that is not the one that the user would expect.
import { dirname } from 'node:path';
import { copiesOf, rowsOf, type SkillRow, skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { PlannedChange } from '../changes/commit.ts';
import { isInside } from '../model/environment.ts';
import type { Remedy } from '../model/problem.ts';
import { isInClass, type Status, VERDICT_WORDS } from '../model/row.ts';
import { listed } from '../model/wording.ts';

/** Sentences, and last perhaps an action that would mend it. */
export function describeSurprises(view: LibraryView, step: PlannedChange): Remedy[] {
  const { type, action, targets = [], moves = [] } = step;
  if (type !== 'change') return [];
  if (action === 'repair') return describeMended(view, new Set(step.refs));
  if (moves.length === 1 && moves[0]?.kind === 'create') return describeAdded(view, moves[0].path);
  const dropped = describeDropped(view, step);
  if (dropped.length > 0) return dropped;
  const named = new Set(targets);
  const rows = named.size > 0 ? skillRows(view).filter(({ key }) => named.has(key)) : [];
  const endsReview = (row: SkillRow) => step.endsReviews?.includes(row.id.toLowerCase());
  const isMeantToList = ['enable', 'pin', 'name-only', 'use'].includes(action);
  const lost = withoutAnyCopy(view, rows, (row) => isMeantToList || endsReview(row) === true);
  const unexplained = rows.filter(({ id }) => !lost.has(id.toLowerCase()));
  return [
    ...describeLost(view, [...lost.values()]),
    ...(isMeantToList ? describeStillOut(unexplained, rows.length) : []),
  ];
}

/** A mended description is mostly longer than what was read of it, and may no longer fit. */
function describeMended(view: LibraryView, mended: ReadonlySet<string>): Remedy[] {
  const lacksRoom = ({ verdict, decision }: SkillRow) =>
    verdict === 'budget' || (isInClass(verdict, 'cut') && decision.cause === undefined);
  const rows = skillRows(view).filter((row) => mended.has(row.key) && lacksRoom(row));
  if (rows.length === 0) return [];
  const [they, them] = mended.size > 1 ? ['They are', listed(rows.map(({ id }) => id))] : ['It is', 'it'];
  const loss = rows.every(({ verdict }) => verdict === 'budget') ? 'drops' : 'cuts';
  return [`${they} mended, but the budget now ${loss} ${them}.`, { kind: 'fit', refs: rows.map(({ key }) => key) }];
}

/** An added skill that is dropped neither enters nor leaves the catalog, so no effect would name it. */
export function describeDropped(view: LibraryView, { type, moves = [] }: PlannedChange): string[] {
  const added = new Set(moves.flatMap((move) => (move.kind === 'create' ? move.path : [])));
  if (type !== 'change' || added.size === 0) return [];
  const rows = skillRows(view).filter(({ verdict, path }) => verdict === 'budget' && added.has(dirname(path)));
  if (rows.length === 0) return [];
  return [
    `${view.host.label} has no room for ${listed(rows.map(({ id }) => id))}, and drops ${rows.length > 1 ? 'them' : 'it'}.`,
  ];
}

function describeAdded(view: LibraryView, added: string): string[] {
  const row = rowsOf(view).find(({ path }) => isInside(added, path));
  if (!row?.skill) return row ? [row.message] : [];
  const { shadowedBy } = row.decision;
  const hidden = view.inventory.skills.filter((skill) => skill.shadowedBy === row.key);
  return [
    ...(row.status === 'advertised'
      ? []
      : [`It is ${VERDICT_WORDS[row.verdict]}${shadowedBy ? ` by ${shadowedBy}` : ''}.`]),
    ...(hidden.length > 0 ? [`It shadows ${listed(hidden.map(({ ref }) => ref))}.`] : []),
  ];
}

/** By id, the copies of each skill whose winner is disabled, where the user may have expected another to take over. */
function withoutAnyCopy(view: LibraryView, rows: readonly SkillRow[], expectsOne: (row: SkillRow) => boolean) {
  const lost = new Map<string, SkillRow[]>();
  for (const row of rows) {
    const copies = copiesOf(view, row.id).filter(({ skill }) => skill.valid);
    if (copies.length < 2 || copies.some(({ status }) => status !== 'disabled' && status !== 'shadowed')) continue;
    if (expectsOne(row) || copies.some(({ skill }) => skill.enabled)) lost.set(row.id.toLowerCase(), copies);
  }
  return lost;
}

function describeLost({ host }: LibraryView, lost: readonly (readonly SkillRow[])[]): Remedy[] {
  const [copies, ...more] = lost;
  if (!copies) return [];
  const ids = listed(lost.map(([first]) => first?.id ?? ''));
  const refsWith = (wanted: Status) => listed(copies.flatMap(({ key, status }) => (status === wanted ? key : [])));
  const isShadowed = copies.some(({ status, skill }) => status === 'shadowed' && skill.enabled);
  const cause =
    more.length > 0
      ? 'the first copy of each is disabled'
      : isShadowed
        ? `${refsWith('disabled')} is disabled, and still shadows ${refsWith('shadowed')}`
        : 'all are disabled';
  return [
    `The model gets no copy of ${ids}: ${cause}.`,
    ...(host.abilities.review ? [{ kind: 'use-copy' } as const] : []),
  ];
}

function describeStillOut(rows: readonly SkillRow[], namedCount: number): string[] {
  const [only] = namedCount === 1 ? rows : [];
  if (only?.winner) return [`${only.key} stays shadowed by ${only.winner.ref}, so the model does not get this copy.`];
  if (only) return only.status === 'advertised' ? [] : [`It is still ${VERDICT_WORDS[only.verdict]}.`];
  const shadowed = rows.filter(({ winner }) => winner).map(({ key }) => key);
  return shadowed.length > 0 ? [`Other copies still shadow ${listed(shadowed)}.`] : [];
}
