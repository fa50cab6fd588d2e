import path from 'node:path';
import { copiesOf, type Row, rowsOf, type SkillRow, skillRows } from '../catalog/rows.ts';
import { type LibraryView, viewOf } from '../catalog/view.ts';
import type { Plan } from '../changes/plan.ts';
import { isInside, shortPath } from '../environment.ts';
import { statOrNothing } from '../files.ts';
import { HOSTS } from '../hosts/index.ts';
import { ancestorsOf } from '../hosts/start-folder.ts';
import { readAuthored } from '../invocation/authored.ts';
import { dependentsOf } from '../invocation/dependents.ts';
import { isKnown, resolveRequest } from '../invocation/invocable.ts';
import { describeOwner } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';
import { compareCopies } from '../skills/fingerprint.ts';
import { counted, listed } from '../wording.ts';
import { ownFolderOf, rootAround } from './folder.ts';
import { placeOf, Routes } from './routes.ts';
import { differenceInFiles } from './spare-copies.ts';

const isLink = (entry: string) => statOrNothing(entry)?.isSymbolicLink() === true;

const isRoot = ({ skill, status }: Row) => !skill && status !== 'unseen';

/** Whether a row is a skill of the user's own. */
export const isRemovable = (row: Row) => !isRoot(row) && !describeOwner(row.skill ?? row);

/** The first link below the root, since what lies behind that is not the root's. Else the skill's folder, or its file. */
function entryOf(view: LibraryView, row: Row): Result<string> {
  if (isRoot(row)) return refuse('not_a_skill', `${row.name} is a root, and no skill.`);
  if (!isRemovable(row)) {
    const instead = row.skill
      ? ` To switch it off: skilltop disable ${row.key}${row.skill.plugin ? ' --plugin' : ''}`
      : '';
    return refuse('not_removable', `${row.skill?.ref ?? row.id} ${describeOwner(row.skill ?? row)}.${instead}`);
  }
  const own = ownFolderOf(view, row) ?? row.path;
  const root = rootAround(view, row) ?? path.dirname(own);
  return ok(ancestorsOf(own).findLast((place) => place !== root && isInside(root, place) && isLink(place)) ?? own);
}

const namesOf = ({ env }: LibraryView, rows: readonly Row[]) =>
  listed(
    rows.map((row) => row.skill?.ref ?? shortPath(env, row.path)),
    12,
  );

const noteOn = (view: LibraryView, rows: readonly Row[], sentence: (names: string) => string) =>
  rows.length > 0 ? [sentence(namesOf(view, rows))] : [];

async function notesOnDependents(view: LibraryView, after: LibraryView, gone: ReadonlySet<string>): Promise<string[]> {
  const isLost = (name: string) => resolveRequest(view, name).ok && !resolveRequest(after, name).ok;
  const broken = new Map<string, boolean>();
  for (const skill of await dependentsOf(view, gone)) {
    const read = await readAuthored(skill, (name) => isKnown(view, name));
    broken.set(skill.ref, !read.ok || read.value.dependencies.some(({ name }) => isLost(name)));
  }
  const those = (breaks: boolean) => skillRows(view).filter(({ key }) => broken.get(key) === breaks);
  return [
    ...noteOn(view, those(true), (names) => `That breaks ${names}, by a !$ dependency.`),
    ...noteOn(view, those(false), (names) => `Another copy then serves the !$ dependency of ${names}.`),
  ];
}

function notesOnCopies(view: LibraryView, after: LibraryView, gone: ReadonlySet<string>): string[] {
  const shadowed = new Set(view.inventory.skills.flatMap(({ ref, shadowedBy }) => (shadowedBy ? ref : [])));
  const heirs = skillRows(after).filter(({ key, skill }) => shadowed.has(key) && !skill.shadowedBy);
  const isUnlike = ({ key, id, skill }: SkillRow) => {
    const staying = gone.has(key) ? copiesOf(after, id) : [];
    return staying.length > 0 && staying.every((copy) => compareCopies(copy.skill, skill) === 'differs');
  };
  const hasOwnFiles = (row: SkillRow) => {
    const staying = gone.has(row.key) && !isUnlike(row) ? copiesOf(after, row.id) : [];
    return staying.length > 0 && staying.every((copy) => differenceInFiles(row, copy));
  };
  return [
    ...noteOn(view, heirs, (names) => `That stops shadowing ${names}.`),
    ...noteOn(view, skillRows(view).filter(isUnlike), (names) => `No copy that stays has the text of ${names}.`),
    ...noteOn(
      view,
      skillRows(view).filter(hasOwnFiles),
      (names) => `No copy that stays has the same files as ${names}.`,
    ),
  ];
}

/** Moves skills to the trash. `others` are the views of other agents, to tell which of them lose a skill too. */
export async function planRemove(
  view: LibraryView,
  rows: readonly Row[],
  others: readonly LibraryView[],
): Promise<Result<Plan>> {
  const { env, discovery } = view;
  const byPlace = new Map<string, string>();
  for (const row of rows) {
    const entry = entryOf(view, row);
    if (!entry.ok) return entry;
    byPlace.set(placeOf(entry.value), entry.value);
  }
  const routes = new Routes(new Set(byPlace.keys()));
  const root = HOSTS.flatMap((host) => host.roots(env)).find((each) => routes.leadsThrough(each.path));
  if (root) return refuse('not_removable', `That would take the root ${shortPath(env, root.path)} with it.`);

  const lostBy = (each: LibraryView) =>
    rowsOf(each).filter((row) => !row.skill?.bodiless && routes.leadsThrough(row.path));
  const named = new Set(rows);
  const unnamed = lostBy(view).filter((row) => !named.has(row));
  const folders = rows.flatMap((row) => ownFolderOf(view, row) ?? []);
  const nested = unnamed.filter((row) => folders.some((folder) => isInside(folder, row.path)));
  const linked = unnamed.filter((row) => !nested.includes(row));
  const links = [...byPlace.values()].filter(isLink);
  for (const row of linked) {
    const shared = links.find((link) => isInside(link, row.path));
    if (shared)
      return refuse(
        'shared_link',
        `The link ${shortPath(env, shared)} also brings ${namesOf(view, [row])}. Name every skill behind it, or disable the one.`,
      );
    if (row.skill)
      return refuse(
        'same_file',
        `${row.key} is the same file under another name, and would go too. Remove the link that leads there, or name both.`,
      );
  }

  const gone = new Set([...rows, ...unnamed].flatMap(({ skill }) => skill?.ref ?? []));
  const after = viewOf(view, { ...discovery, skills: discovery.skills.filter(({ ref }) => !gone.has(ref)) });
  const isLeftWithout = (other: LibraryView) =>
    lostBy(other).some(({ skill, id }) => skill && copiesOf(other, id).every((copy) => routes.leadsThrough(copy.path)));
  const losers = others.filter(isLeftWithout).map(({ host }) => host.label);
  const theirLinks = others.flatMap((other) => lostBy(other).map((row) => ownFolderOf(other, row) ?? row.path));
  const dangling = [...new Set(theirLinks)].filter((link) => isLink(link) && !byPlace.has(placeOf(link)));
  const [only] = rows.length === 1 ? rows : [];
  return ok({
    action: 'remove',
    subject: only ? (copiesOf(view, only.id).length > 1 ? only.key : only.id) : counted(rows.length, 'skill'),
    refs: [...gone],
    notes: [
      ...(await notesOnDependents(view, after, gone)),
      ...noteOn(view, nested, (names) => `${names} ${nested.length > 1 ? 'lie' : 'lies'} inside, and will go too.`),
      ...noteOn(view, linked, (names) => `That leaves ${names} leading nowhere.`),
      ...notesOnCopies(view, after, gone),
      ...(losers.length > 0 ? [`It is gone for ${listed(losers, 6)} too.`] : []),
      ...(dangling.length > 0
        ? [
            `Their links will lead nowhere: ${listed(
              dangling.map((link) => shortPath(env, link)),
              6,
            )}.`,
          ]
        : []),
      ...(links.length > 0 ? [`Only the link goes for ${listed(links.map((link) => shortPath(env, link)))}.`] : []),
    ],
    edits: [],
    moves: [...byPlace]
      .filter(([place]) => !routes.leadsThrough(path.dirname(place)))
      // A link may be the way to another entry, so links go last.
      .sort(([, a], [, b]) => Number(links.includes(a)) - Number(links.includes(b)))
      .map(([, entry]) => ({ kind: 'trash', path: entry })),
  });
}
