import { skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { checkSkillPath } from '../changes/landing.ts';
import { statOrNothing } from '../files.ts';
import { describeOwner, type FoundSkill } from '../model/skill.ts';
import { FileSet, remarksOn, whyUnseen } from './sightings.ts';
import type { CheckedFile } from './types.ts';

const ownerOf = (skill: Pick<FoundSkill, 'scope' | 'plugin' | 'provenance'>) =>
  skill.provenance && skill.provenance.status !== 'missing_lock' ? 'has a lock' : describeOwner(skill);

/** Every file that these hosts read or pass over. The paths of the first view are the ones shown. */
export function installedFiles(views: readonly LibraryView[]): FileSet {
  const set = new FileSet();
  for (const view of views) {
    const { host, inventory } = view;
    for (const { skill, key, path, status } of skillRows(view)) {
      if (skill.bodiless) continue;
      const file = set.add({ host, path, key, status, metadata: skill, remarks: remarksOn(skill) }, skill.realPath);
      file.fingerprint = skill.fingerprint;
      file.keeper ??= ownerOf(skill);
    }
    for (const unseen of inventory.unseen) {
      const { path } = unseen;
      const remark = whyUnseen(unseen);
      // Nothing is lost where the host reads the same file under another path.
      if (set.at(path).sightings.some((other) => other.host === host && other.metadata)) remark.severity = 'note';
      const file = set.add({ host, path, key: path, status: 'unseen', remarks: [remark] });
      file.keeper ??= describeOwner(unseen);
    }
    for (const { path, scope, source, code, message, remedy } of inventory.diagnostics) {
      const remarks = [{ severity: 'error', code, message, remedy, path } as const];
      set.add({ host, path, key: `${scope}:${source}`, status: code, remarks });
    }
  }
  return set;
}

/** A folder that was given to `doctor` may hold installed skills that are not the user's own. */
export function inheritKeepers(files: readonly CheckedFile[], views: readonly LibraryView[]): void {
  const installed = installedFiles(views);
  for (const file of files) file.keeper ??= installed.at(file.realPath).keeper;
}

/** The settings files that the host cannot use, or that skilltop would refuse to write. */
export function faultySettings({ host, env, inventory: { state } }: LibraryView): CheckedFile[] {
  const fileAt = (path: string, isOnlyBom = false) => ({
    path,
    realPath: path,
    sightings: [],
    settings: { isOnlyBom },
  });
  const leaving = host.settingsFiles(env).flatMap((path): CheckedFile[] => {
    const check = statOrNothing(path) && (state.ok || state.path !== path) ? checkSkillPath(env, path) : undefined;
    if (!check || check.ok) return [];
    return [{ ...fileAt(path), remarks: [{ severity: 'warning', code: check.reason, message: check.message }] }];
  });
  if (state.ok) return leaving;
  const { path, reason: code, message, remedy, line, ignored, isOnlyBom } = state;
  const severity = ignored ? 'warning' : 'error';
  return [...leaving, { ...fileAt(path, isOnlyBom), remarks: [{ severity, code, message, remedy, line }] }];
}
