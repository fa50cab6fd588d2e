// Plans that move skills to the trash, with notes on all else that this would take or break.

import path from 'node:path';
import { originOf } from '../../catalog/origins.ts';
import { copiesOf, type Row, rowsOf, type SkillRow, skillRows } from '../../catalog/rows.ts';
import { type LibraryView, readView } from '../../catalog/view.ts';
import { ancestorsOf, tryLstat } from '../../disk/files.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { groupBy } from '../../model/collections.ts';
import { isInside, shortPath } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import type { Plan } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { describeOwner, realFileOf } from '../../model/skill.ts';
import { counted, listedInFull } from '../../model/wording.ts';
import { compareCopies } from '../../scan/fingerprint.ts';
import { readSkillBody } from '../invocation/dependencies.ts';
import { isKnown, resolveRequest } from '../invocation/invocable.ts';
import { lockFileFor, planLockEdit } from '../sources/locks.ts';
import { differenceInFiles } from './copies.ts';
import { breakageTest, enclosingRoot, findOwnFolder, resolveParent } from './locations.ts';

const isLink = (entry: string) => tryLstat(entry)?.isSymbolicLink() === true;

const isRoot = ({ skill, status }: Row) => !skill && status !== 'unseen';

/** Whether a row is a skill of the user's own. */
export const isRemovable = (row: Row) => !isRoot(row) && !describeOwner(row.skill ?? row);

/**
 * What goes to the trash: the skill's folder, or its file if it has none. If the way there from the root passes a link,
 * only that link goes, since what lies behind it belongs to some other place.
 */
function findEntryToRemove(view: LibraryView, row: Row): Result<string> {
  if (isRoot(row)) return refuse('not_a_skill', `${row.name} is a root, and no skill.`);
  const { skill, key, id } = row;
  if (!isRemovable(row))
    return refuse(
      'not_removable',
      `${skill?.ref ?? id} ${describeOwner(skill ?? row)}.`,
      skill && { kind: 'disable', ref: key, wholePlugin: Boolean(skill.plugin) },
    );
  const own = findOwnFolder(view, row) ?? row.path;
  const root = enclosingRoot(view, row) ?? path.dirname(own);
  return ok(ancestorsOf(own).findLast((entry) => entry !== root && isInside(root, entry) && isLink(entry)) ?? own);
}

const listRows = ({ env }: LibraryView, rows: readonly Row[]) =>
  listedInFull(rows.map((row) => row.skill?.ref ?? shortPath(env, row.path)));

const listPaths = ({ env }: LibraryView, paths: readonly string[]) =>
  listedInFull(paths.map((file) => shortPath(env, file)));

/** A sentence that lists these rows, or no note if there are none. */
const noteOn = (view: LibraryView, rows: readonly Row[], sentence: (names: string) => string) =>
  rows.length > 0 ? [sentence(listRows(view, rows))] : [];

/** Moves skills to the trash, and the links that lead to them. `others` are the views of the other agents. */
export async function planRemove(
  view: LibraryView,
  rows: readonly Row[],
  others: readonly LibraryView[],
  job: JobOptions = {},
): Promise<Result<Plan>> {
  const { env, discovery } = view;
  const entriesByRealPath = new Map<string, string>();
  for (const row of rows) {
    const entry = findEntryToRemove(view, row);
    if (!entry.ok) return entry;
    entriesByRealPath.set(resolveParent(entry.value), entry.value);
  }
  const wouldBreak = breakageTest(new Set(entriesByRealPath.keys()));
  const root = loadAllHosts()
    .flatMap((host) => host.roots(env))
    .find((each) => wouldBreak(each.path));
  if (root) return refuse('not_removable', `That would take the root ${shortPath(env, root.path)} with it.`);

  // Rows that were not named go too if they lie inside a named skill, or are reached through a link to or from one.
  const named = new Set(rows);
  const unnamed = (await findLostRows(view, wouldBreak, job)).filter((row) => !named.has(row));
  const folders = rows.flatMap((row) => findOwnFolder(view, row) ?? []);
  const nested = unnamed.filter((row) => folders.some((folder) => isInside(folder, row.path)));
  const linked = unnamed.filter((row) => !nested.includes(row));
  const links = [...entriesByRealPath.values()].filter(isLink);
  const refusal = refuseLinkedLoss(view, linked, links);
  if (refusal) return refusal;

  const gone = new Set([...rows, ...unnamed].flatMap(({ skill }) => skill?.ref ?? []));
  const after = readView(view, { ...discovery, skills: discovery.skills.filter(({ ref }) => !gone.has(ref)) });
  const [only] = rows.length === 1 ? rows : [];
  const areAllLinks = links.length > 1 && links.length === entriesByRealPath.size;
  const losses = [{ view, lost: linked }];
  for (const other of others) losses.push({ view: other, lost: await findLostRows(other, wouldBreak, job) });
  const deadLinks = losses.flatMap((loss) =>
    loss.lost.flatMap((row) => findDeadLink(loss.view, row, wouldBreak) ?? []),
  );
  const trashed = new Map([...deadLinks.map((link) => [resolveParent(link), link] as const), ...entriesByRealPath]);
  const broken = linked.filter((row) => !findDeadLink(view, row, wouldBreak));
  return ok({
    action: 'remove',
    subject: only ? (copiesOf(view, only.id).length > 1 ? only.key : only.id) : counted(rows.length, 'skill'),
    refs: [...gone],
    notes: [
      ...(await notesOnDependents(view, after, gone, job)),
      ...noteOn(view, nested, (names) => `${names} ${nested.length > 1 ? 'lie' : 'lies'} inside, and will go too.`),
      ...noteOn(view, broken, (names) => `That leaves ${names} leading nowhere.`),
      ...(await notesOnCopies(view, after, gone, job)),
      ...noteOnLosers(losses.slice(1), wouldBreak),
      ...(links.length > 0 ? [`Only the link goes for ${areAllLinks ? 'each' : listPaths(view, links)}.`] : []),
      ...(links.length > 0 ? noteOnKeepers(rows, others, wouldBreak) : []),
    ],
    edits: [],
    moves: [...trashed]
      .filter(([realPath]) => !wouldBreak(path.dirname(realPath)))
      .map(([, entry]) => entry)
      // A link may be the way to another entry, so links go last.
      .sort((a, b) => Number(isLink(a)) - Number(isLink(b)))
      .map((entry) => ({ kind: 'trash', path: entry })),
  });
}

/**
 * Adds to a removal the edits that drop each lock entry of which no copy stays, or `sync` would bring the skill back. A link
 * is no copy. It reads the locks afresh, and refuses where one that may name a removed folder cannot be parsed.
 */
export function withLockEdits(views: readonly LibraryView[], plan: Plan): Result<Plan> {
  const { env } = views[0] as LibraryView;
  const removed = (plan.moves ?? []).map((move) => move.path);
  const wouldBreak = breakageTest(new Set(removed.map(resolveParent)));
  const copies = views.flatMap((view) =>
    view.discovery.skills.flatMap((skill) => {
      const lock = originOf(view, skill)?.lock;
      return lock ? { ...lock, goes: wouldBreak(realFileOf(skill)) } : [];
    }),
  );
  const byFile = groupBy(copies, ({ file }) => file);
  const roots = new Set(removed.filter((entry) => !isLink(entry)).map((entry) => path.dirname(entry)));
  const edits = [...plan.edits];
  for (const file of new Set([...byFile.keys(), ...Array.from(roots, (root) => lockFileFor(env, root))])) {
    const byName = groupBy(byFile.get(file) ?? [], ({ name }) => name);
    const dropped = [...byName].filter(([, same]) => same.every(({ goes }) => goes));
    const edit = planLockEdit(env, file, new Map(dropped.map(([name]) => [name, undefined])));
    if (!edit.ok) return edit;
    edits.push(...edit.value);
  }
  return ok({ ...plan, edits });
}

async function findLostRows(
  view: LibraryView,
  wouldBreak: (entry: string) => boolean,
  job: JobOptions,
): Promise<Row[]> {
  const lost: Row[] = [];
  await forEachInJob(job, `Following the paths of ${view.host.label}`, rowsOf(view), (row) => {
    if (!row.skill?.bodiless && wouldBreak(row.path)) lost.push(row);
  });
  return lost;
}

/** Refuses to lose a skill that the user did not name, only because a link ties it to one that they did. */
function refuseLinkedLoss(view: LibraryView, linked: readonly Row[], removedLinks: readonly string[]) {
  for (const row of linked) {
    const shared = removedLinks.find((link) => isInside(link, row.path));
    if (shared)
      return refuse(
        'shared_link',
        `The link ${shortPath(view.env, shared)} also brings ${listRows(view, [row])}. Name every skill behind it, or disable the one.`,
      );
    if (row.skill)
      return refuse(
        'same_file',
        `${row.key} is the same file under another name, and would go too. Remove the link that leads there, or name both.`,
      );
  }
  return undefined;
}

/** Tells of the skills that load a removed one with `!$`. That takes reading every body. */
async function notesOnDependents(
  view: LibraryView,
  after: LibraryView,
  gone: ReadonlySet<string>,
  job: JobOptions,
): Promise<string[]> {
  const leadsToRemoved = (name: string) => {
    const found = resolveRequest(view, name);
    return found.ok && gone.has(found.value.ref);
  };
  const isLost = (name: string) => resolveRequest(view, name).ok && !resolveRequest(after, name).ok;
  const broken: Row[] = [];
  const redirected: Row[] = [];
  await forEachInJob(job, 'Looking for dependents', skillRows(view), async (row) => {
    if (row.skill.bodiless || gone.has(row.key)) return;
    const read = await readSkillBody(row.skill, (name) => isKnown(view, name));
    const names = read.ok ? read.value.dependencies.map(({ name }) => name) : [];
    if (names.some(leadsToRemoved)) (names.some(isLost) ? broken : redirected).push(row);
  });
  return [
    ...noteOn(view, broken, (names) => `That breaks ${names}, by a !$ dependency.`),
    ...noteOn(view, redirected, (names) => `Another copy then serves the !$ dependency of ${names}.`),
  ];
}

/** Tells which copies take over, and where those that stay differ from one that goes. */
async function notesOnCopies(
  view: LibraryView,
  after: LibraryView,
  gone: ReadonlySet<string>,
  job: JobOptions,
): Promise<string[]> {
  const shadowed = new Set(view.inventory.skills.flatMap(({ ref, shadowedBy }) => (shadowedBy ? ref : [])));
  const unshadowed = skillRows(after).filter(({ key, skill }) => shadowed.has(key) && !skill.shadowedBy);
  const withOwnText: Row[] = [];
  const withOwnFiles: Row[] = [];
  await forEachInJob(job, 'Comparing copies', skillRows(view), (row) => {
    const staying = gone.has(row.key) ? copiesOf(after, row.id) : [];
    if (staying.length === 0) return;
    if (staying.every((copy) => compareCopies(copy.skill, row.skill) === 'differs')) withOwnText.push(row);
    else if (staying.every((copy) => differenceInFiles(row, copy))) withOwnFiles.push(row);
  });
  return [
    ...noteOn(view, unshadowed, (names) => `That stops shadowing ${names}.`),
    ...noteOn(view, withOwnText, (names) =>
      gone.size > 1 ? `No other copy has the text of ${names}.` : 'This is the only copy with this text.',
    ),
    ...noteOn(view, withOwnFiles, (names) =>
      gone.size > 1 ? `No other copy has the same files as ${names}.` : 'This is the only copy with these files.',
    ),
  ];
}

/** The rows of one agent whose files a removal takes away. */
interface Loss {
  view: LibraryView;
  lost: readonly Row[];
}

/** The link of the user's own that leads to a lost row, if that link itself would lead nowhere. */
function findDeadLink(view: LibraryView, row: Row, wouldBreak: (entry: string) => boolean): string | undefined {
  const entry = findEntryToRemove(view, row);
  return entry.ok && isLink(entry.value) && wouldBreak(entry.value) ? entry.value : undefined;
}

const labelsOf = (views: readonly LibraryView[]) => listedInFull(views.map(({ host }) => host.label));

/** Tells which other agents lose their last copy of a skill. */
function noteOnLosers(losses: readonly Loss[], wouldBreak: (entry: string) => boolean): string[] {
  const losers = losses.flatMap(({ view, lost }) =>
    lost.some(({ skill, id }) => skill && copiesOf(view, id).every((copy) => wouldBreak(copy.path))) ? view : [],
  );
  return losers.length > 0 ? [`It is gone for ${labelsOf(losers)} too.`] : [];
}

/** Where only a link goes, tells which other agents still read the file behind it. */
function noteOnKeepers(
  rows: readonly Row[],
  others: readonly LibraryView[],
  wouldBreak: (entry: string) => boolean,
): string[] {
  const files = new Set(rows.flatMap(({ skill }) => skill?.fingerprint.join() ?? []));
  const keepers = others.filter(({ discovery }) =>
    discovery.skills.some((skill) => files.has(skill.fingerprint.join()) && !wouldBreak(skill.path)),
  );
  return keepers.length > 0 ? [`It stays for ${labelsOf(keepers)}.`] : [];
}

/**
 * Settles a review so that the model gets this copy. The other copies keep their switches, which hold in other projects
 * too. No switch lets a shadowed copy through, so the copies that come before it go to the trash.
 */
export async function planUseCopy(
  view: LibraryView,
  row: SkillRow,
  others: readonly LibraryView[],
  job: JobOptions = {},
): Promise<Result<Plan>> {
  const { host, env, discovery } = view;
  if (!row.skill.valid)
    return refuse('invalid', `${row.key} is invalid, so the model cannot get it. Mend its file first.`);
  const copies = copiesOf(view, row.id).filter(({ skill }) => skill.valid);
  const refs = copies.map(({ key }) => key);
  const decided = await host.plan(env, discovery, { action: 'keep', refs, enable: row.key });
  if (!decided.ok) return decided;
  const plan = { ...decided.value, action: 'use', subject: row.key, targets: [row.key] };

  const earlier = copies.slice(0, refs.indexOf(row.key));
  if (earlier.length === 0) return ok(plan);
  const removal = await planRemove(view, earlier, others, job);
  if (!removal.ok) return removal;
  const names = listedInFull(earlier.map(({ key }) => key));
  const why = `${host.label} takes the first copy even when that is disabled, so this removes ${names}.`;
  const notes = [why, ...removal.value.notes, ...(plan.edits.length > 0 ? plan.notes : [])];
  return withLockEdits([view, ...others], { ...plan, notes, moves: removal.value.moves });
}
