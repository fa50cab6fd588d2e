import { type SkillRow, skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { groupBy } from '../collections.ts';
import { briefPath, type Environment, isInside, shortPath } from '../environment.ts';
import { realOrSame } from '../files.ts';
import { adviceOnCopies } from '../lifecycle/spare-copies.ts';
import { foldText } from '../wording.ts';
import type { FileSet } from './sightings.ts';
import type { CheckedFile, Remark } from './types.ts';

const areIdentical = (a: CheckedFile, b: CheckedFile) =>
  a.examination !== undefined && a.examination.digest === b.examination?.digest;

/** Says of each later copy of an id how it differs from the first, and which of them the model gets. */
export function remarkOnCopies(view: LibraryView, set: FileSet): void {
  const linkedRoots = remarkOnLinkedRoots(view, set);
  const rows = skillRows(view).filter(({ skill }) => skill.valid);
  const byRef = new Map(rows.map((row) => [row.key, row]));
  for (const copies of groupBy(rows, ({ id }) => foldText(id)).values()) {
    const lead = copies.find(({ skill }) => skill.shadowedBy === undefined);
    for (const row of copies) {
      const first = byRef.get(row.skill.shadowedBy ?? '') ?? lead;
      if (!first || first === row || row.skill.bodiless) continue;
      const file = set.at(row.path);
      const other = first.skill.bodiless ? undefined : set.at(first.path);
      if (file === other && linkedRoots.some((root) => isInside(root, row.path) || isInside(root, first.path)))
        continue;
      const remark = { ...likenessOf(first, file, other), path: row.path };
      if (file !== other) remark.message += ` ${whoWins(first, row)}`;
      const advice = remark.code === 'identical_copy' ? adviceOnCopies(first, row) : undefined;
      if (advice) remark.message += ` ${advice.message}`;
      if (advice?.spare) remark.remedy = `To remove it: skilltop remove ${advice.spare} --host ${view.host.id}`;
      file.sightings.find(({ host, key }) => host === view.host && key === row.key)?.remarks.push(remark);
    }
  }
}

function likenessOf({ key }: SkillRow, file: CheckedFile, other: CheckedFile | undefined): Remark {
  if (file === other)
    return { severity: 'note', code: 'same_file', message: `It is the same file as ${key}, under a second name.` };
  if (other && areIdentical(file, other))
    return { severity: 'note', code: 'identical_copy', message: `Its text is the same as that of ${key}.` };
  const ref = file.sightings.find((sighting) => sighting.metadata)?.key;
  return {
    severity: 'warning',
    code: 'duplicate_id',
    message: `${key} has the same name and a different text.`,
    remedy: other && `To compare them: skilltop diff ${key} ${ref}`,
  };
}

function whoWins({ skill: first }: SkillRow, { skill, decision }: SkillRow): string {
  if (skill.shadowedBy !== undefined)
    return first.enabled
      ? (decision.cause ?? 'That copy wins.')
      : 'That copy is disabled and still shadows this one, so the model gets neither.';
  if (first.enabled)
    return skill.enabled ? 'Neither shadows the other.' : 'This copy is disabled, and that one is in use.';
  return skill.enabled ? 'That copy is disabled, and this one takes over.' : 'Both are disabled.';
}

/** One note for a root that is another under a second name, in place of one for each skill. Gives those roots. */
function remarkOnLinkedRoots({ host, env }: LibraryView, set: FileSet): string[] {
  const roots = new Set(host.roots(env).map(({ path }) => path));
  return [...groupBy(roots, realOrSame).values()].flatMap(([first = '', ...others]) => {
    for (const path of others) {
      const message = `This root is the same folder as ${shortPath(env, first)}. Each skill in it is one file under two names, and no duplicate.`;
      set.at(path).remarks.push({ severity: 'note', code: 'same_root', message, path });
    }
    return others;
  });
}

export const nameOf = ({ sightings }: CheckedFile) => sightings.find(({ metadata }) => metadata?.name)?.metadata?.name;

/** For skills that are not installed, of which none comes first. */
export function remarkOnNamesakes(env: Environment, files: readonly CheckedFile[]): void {
  for (const [first, ...others] of groupBy(files.filter(nameOf), (file) => foldText(nameOf(file) ?? '')).values()) {
    for (const file of others) {
      if (!first || areIdentical(first, file)) continue;
      const message = `${briefPath(env, first.path)} has the same name and a different text.`;
      file.remarks.push({ severity: 'warning', code: 'duplicate_id', message });
    }
  }
}
