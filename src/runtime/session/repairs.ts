// Prepares the doctor's repairs as one change: for the last checkup, for one of its findings, or for given rows.

import path from 'node:path';
import { rowsOf } from '../catalog/rows.ts';
import { rowsFor } from '../catalog/targets.ts';
import type { FileRepair, RepairPlan, SkippedRepair } from '../features/doctor/repair-plan.ts';
import type * as doctor from '../features/doctor/types.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { JobOptions } from '../model/job.ts';
import { ok, type Result } from '../model/result.ts';
import { SKILL_FILE } from '../model/skill.ts';
import { decodeText } from '../scan/content.ts';
import { lastChecked } from './doctor.ts';
import { entriesOf, kindsOf } from './findings.ts';
import type { Library } from './library.ts';
import { loadOtherViews, type PreparedChange } from './plans.ts';

export interface RepairRequest {
  kind: 'repair';
  /** The key of a finding. That names its file, which is then repaired whoever owns it. That of a kind
   * stands for all its findings, and names none. By default, all files. */
  finding?: string;
  /** The keys of rows. Their files are repaired whoever owns them, and no checkup is needed first. */
  targets?: readonly string[];
}

export interface Repairs {
  made: readonly (Pick<FileRepair, 'path' | 'renameTo' | 'steps'> & { diff: readonly string[] })[];
  skipped: readonly SkippedRepair[];
}

const folderOf = (file: string | undefined) => file && path.dirname(file);

/** Settings may hold secrets, so only their first character is shown. */
const shownText = ({ file }: FileRepair, bytes: Buffer) =>
  file.settings ? `${/^\uFEFF?./s.exec(decodeText(bytes))?.[0]}…\n` : decodeText(bytes);

async function filesToRepair(
  library: Library,
  { finding, targets }: RepairRequest,
  job: JobOptions,
): Promise<Result<Pick<doctor.Checkup, 'files' | 'findings'>>> {
  if (!targets) {
    const { checkup } = lastChecked(library);
    const chosen = finding === undefined ? entriesOf(checkup) : kindsOf(checkup).get(finding);
    const findings =
      chosen?.map((entry) => entry.finding) ??
      entriesOf(checkup).flatMap(({ key, finding: one }) =>
        key === finding ? { ...one, file: { ...one.file, isNamed: true } } : [],
      );
    // A fault that skilltop.yaml ignores has no finding, and so sets off no repair.
    const faulty = findings.filter(({ repair, file }) => !chosen || repair || file.analysis?.whyNotRepaired);
    return ok({ files: [...new Set(faulty.map(({ file }) => file))], findings });
  }
  const rows = rowsFor(library.view, targets);
  if (!rows.ok) return rows;
  const { collectNamedFiles } = await import('../features/doctor/named-repairs.ts');
  // Renaming a file would break another agent's link to it, so only then do the others have to be read.
  const others = rows.value.every(({ skill }) => skill) ? [] : await loadOtherViews(library, job);
  return ok({ files: await collectNamedFiles([library.view, ...others], rows.value, job), findings: [] });
}

/** What a repair would do to the file of a row. Nothing if there is none, or the row would be as broken after it. */
export async function findRepairSteps({ view }: Library, { key }: { key: string }): Promise<readonly string[]> {
  const row = rowsOf(view).find((each) => each.key === key);
  return row ? (await import('../features/doctor/named-repairs.ts')).stepsThatMend(view, row) : [];
}

export async function prepareRepair(
  library: Library,
  request: RepairRequest,
  job: JobOptions,
): Promise<Result<PreparedChange>> {
  const [{ applyRepairs, planRepairs }, { unifiedDiff }] = await Promise.all([
    import('../features/doctor/repair-plan.ts'),
    import('./diff.ts'),
  ]);
  const files = await filesToRepair(library, request, job);
  if (!files.ok) return files;
  const checked = request.targets ? undefined : lastChecked(library);
  const planned = await planRepairs(library.env, files.value, job);
  const origin = {
    host: library.host.id,
    across: checked?.request.forAllHosts || (checked?.request.hosts?.length ?? 0) > 1 || undefined,
  };
  const diffOf = memoizeWeak((repair: FileRepair) =>
    unifiedDiff(shownText(repair, repair.before), shownText(repair, repair.after)),
  );
  let attempted: RepairPlan = planned;
  return ok({
    async attempt(dryRun) {
      // With nothing to write, no lock is taken either.
      const { outcome, ...made } = await applyRepairs(
        origin,
        library.env,
        planned,
        dryRun || planned.repairs.length === 0,
      );
      attempted = made;
      const renamed = new Map(made.repairs.map((repair) => [repair.path, repair.renameTo]));
      if (checked && outcome.ok && outcome.value.id)
        checked.paths = checked.paths?.map(
          (file) => renamed.get(file) ?? folderOf(renamed.get(path.join(file, SKILL_FILE))) ?? file,
        );
      return outcome;
    },
    extras() {
      const made = attempted.repairs.map((repair) => {
        const { path, renameTo, steps } = repair;
        return { path, renameTo, steps, diff: diffOf(repair) };
      });
      return { repairs: { made, skipped: attempted.skipped } };
    },
  });
}
