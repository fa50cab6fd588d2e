import path from 'node:path';
import { likeness } from '../catalog/explain.ts';
import { copiesOf, type Row, rowsOf, type SkillRow, skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import type { Plan } from '../changes/plan.ts';
import { isInside, shortPath } from '../environment.ts';
import { dependentsOf } from '../invocation/dependents.ts';
import { ok, type Result, refuse } from '../result.ts';
import { statOrNothing } from '../skills/scanner.ts';
import { keeperOf } from '../skills/scopes.ts';
import { NEAR_MISS, SKILL_FILE } from '../skills/strays.ts';
import { counted, listed } from '../wording.ts';
import { placeOf, Routes } from './routes.ts';

/** The folder of a skill, or the link to it. A file that has no folder of its own goes alone. */
function entryOf(view: LibraryView, row: Row): Result<string> {
  if (!row.skill && row.status !== 'unseen') return refuse('not_a_skill', `${row.name} is a root, and no skill.`);
  const keeper = keeperOf(row.skill ?? row);
  if (keeper) return refuse('not_removable', `${row.id} ${keeper}. Disable it instead.`);
  const [folder, name] = [path.dirname(row.path), path.basename(row.path)];
  const isInFolder = (other: Row) => other !== row && isInside(folder, other.path);
  const isItsFolder = row.skill
    ? name.toLowerCase() === SKILL_FILE.toLowerCase()
    : NEAR_MISS.test(name) && !rowsOf(view).some(isInFolder);
  return ok(isItsFolder && !view.host.roots(view.env).some((root) => root.path === folder) ? folder : row.path);
}

const refsOf = (rows: readonly Row[]) =>
  listed(
    rows.map(({ key }) => key),
    6,
  );

function notesOnCopies(view: LibraryView, gone: ReadonlySet<Row>): string[] {
  const heirs = skillRows(view).filter(
    (row) => !gone.has(row) && [...gone].some(({ key }) => key === row.skill.shadowedBy),
  );
  const unlike = [...gone].filter((row): row is SkillRow => {
    const staying = copiesOf(view, row.id).filter((copy) => !gone.has(copy));
    return staying.length > 0 && staying.every(({ skill }) => row.skill && likeness(skill, row.skill) === 'differs');
  });
  return [
    ...(heirs.length > 0 ? [`That stops shadowing ${refsOf(heirs)}.`] : []),
    ...(unlike.length > 0 ? [`No copy that stays has the text of ${refsOf(unlike)}.`] : []),
  ];
}

/** Moves skills to the trash. `others` are the views of other agents, to tell which of them lose a skill too. */
export async function planRemove(
  view: LibraryView,
  rows: readonly Row[],
  others: readonly LibraryView[],
): Promise<Result<Plan>> {
  const byPlace = new Map<string, string>();
  for (const row of rows) {
    const entry = entryOf(view, row);
    if (!entry.ok) return entry;
    byPlace.set(placeOf(entry.value), entry.value);
  }
  const routes = new Routes(new Set(byPlace.keys()));
  const lostBy = (each: LibraryView) =>
    skillRows(each).filter((row) => !row.skill.bodiless && routes.leadsThrough(row.path));
  const gone = new Set<Row>([...rows, ...lostBy(view)]);
  const unnamed = [...gone].slice(rows.length);

  const entries = [...byPlace.values()];
  const isNested = (row: Row) => entries.some((entry) => row.path.startsWith(entry + path.sep));
  const twin = unnamed.find((row) => !isNested(row));
  if (twin)
    return refuse(
      'same_file',
      `${twin.key} is the same file under another name, and would go too. Remove the link that leads there, or name both.`,
    );

  const links = entries.filter((entry) => statOrNothing(entry)?.isSymbolicLink());
  const dependents = await dependentsOf(view, new Set([...gone].map(({ key }) => key)));
  const losers = others.filter((other) => lostBy(other).length > 0).map(({ host }) => host.label);
  const [only] = rows.length === 1 ? rows : [];
  return ok({
    action: 'remove',
    subject: only ? (copiesOf(view, only.id).length > 1 ? only.key : only.id) : counted(rows.length, 'skill'),
    refs: [...gone].flatMap(({ skill }) => skill?.ref ?? []),
    notes: [
      ...(dependents.length > 0
        ? [
            `That breaks ${listed(
              dependents.map(({ ref }) => ref),
              12,
            )}, by a !$ dependency.`,
          ]
        : []),
      ...(unnamed.length > 0
        ? [`${refsOf(unnamed)} ${unnamed.length > 1 ? 'lie' : 'lies'} inside, and will go too.`]
        : []),
      ...notesOnCopies(view, gone),
      ...(losers.length > 0 ? [`It is gone for ${listed(losers, 6)} too.`] : []),
      ...(links.length > 0
        ? [`Only the link goes for ${listed(links.map((link) => shortPath(view.env, link)))}.`]
        : []),
    ],
    edits: [],
    moves: [...byPlace]
      .filter(([place]) => !routes.leadsThrough(path.dirname(place)))
      // A link may be the way to another entry, so links go last.
      .sort(([, a], [, b]) => Number(links.includes(a)) - Number(links.includes(b)))
      .map(([, entry]) => ({ kind: 'trash', path: entry })),
  });
}
