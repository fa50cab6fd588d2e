// Repairs for rows that the user points at. They take no checkup of the library, so a detail can ask for one.

import type { Row } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { readIfPresent } from '../../disk/files.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { findMisreading } from '../../model/row.ts';
import { describeOwner } from '../../model/skill.ts';
import { findDamage } from '../../scan/damage.ts';
import { analyzeFile } from './analyze.ts';
import { collectInstalledFiles, FileSet } from './collect.ts';
import { addMoves } from './moves.ts';
import { planRepairs } from './repair-plan.ts';
import type { CheckedFile } from './types.ts';

async function analyzeNamed(file: CheckedFile): Promise<CheckedFile> {
  file.isNamed = true;
  try {
    const bytes = /\.(md|markdown|txt)$/i.test(file.path) ? readIfPresent(file.path) : undefined;
    file.analysis = bytes && (await analyzeFile(bytes, file.realPath));
  } catch {
    // A file that cannot be read has no repair, and its row says why.
  }
  return file;
}

/** The files of these rows of the first view, ready for `planRepairs`. */
export async function collectNamedFiles(
  views: readonly LibraryView[],
  rows: readonly Row[],
  job: JobOptions,
): Promise<CheckedFile[]> {
  const set = await collectInstalledFiles(views, job);
  const files = [...new Set(rows.flatMap(({ path }) => (path ? set.at(path) : [])))];
  await forEachInJob(job, 'Looking for repairs', files, async (file) => void (await analyzeNamed(file)));
  const { env, host } = views[0] as LibraryView;
  addMoves(env, files, (verdict) => verdict.host === host);
  return files;
}

/** The steps of a repair after which the host sees the row's file and reads it as it is written, if there is one. */
export async function stepsThatMend({ host, env, inventory }: LibraryView, row: Row): Promise<readonly string[]> {
  const { path, status, skill } = row;
  const problems = skill
    ? [findDamage(skill) ?? []].flat()
    : [...inventory.unseen, ...inventory.diagnostics].filter((each) => each.path === path);
  const file = await analyzeNamed(new FileSet().add({ host, path, status, problems }));
  file.ownership = describeOwner(skill ?? row);
  addMoves(env, [file], () => true);
  if (file.move) return [file.move.step];
  const [repair] = (await planRepairs(env, { files: [file] })).repairs;
  if (!repair || (!skill && !repair.renameTo)) return [];
  const reader = await host.reader();
  const after = await reader.readMetadata(repair.renameTo ?? path, () => ({ bytes: repair.after, whole: true }));
  return after.valid && !findMisreading(after) ? repair.steps : [];
}
