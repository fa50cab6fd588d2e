import { type Line, plainText, span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { applyRepairs, planRepairs, type RepairPlan } from '../../../runtime/doctor/repair-plan.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import { counted } from '../../../runtime/wording.ts';
import { describeNotes } from '../../present/change.ts';
import { skippedLine } from '../../present/findings.ts';
import { repairDiff, repairLines } from '../../present/repairs.ts';
import { changeAnswer } from '../answers.ts';
import { canAsk, confirmed } from '../ask.ts';
import type { Answer, Request } from '../command.ts';
import { outputWidth } from '../output.ts';
import type { Doctor, Visit } from './doctor.ts';

/** Shows the repairs and makes them. What was done comes last, where it stays in sight. */
export async function fix({ setting, options }: Request, doctor: Doctor, before: Visit): Promise<Result<Answer>> {
  const { host, env } = setting;
  const diffsOf = ({ repairs }: RepairPlan) =>
    repairs.flatMap((repair): Line[] => [...repairLines(repair, doctor.shown), []]);
  const planned = await planRepairs(env, before.checkup);
  const asks = planned.repairs.length > 0 && !options.dryRun && canAsk(options);
  const origin = { host: host.id, across: options.host === ALL_HOSTS || undefined };
  if (asks) {
    const { outcome } = await applyRepairs(origin, env, planned, true);
    const notes = outcome.ok ? wrapped(describeNotes(env, outcome.value), outputWidth()) : [];
    if (!(await confirmed([...diffsOf(planned), ...notes], `Repair ${counted(planned.repairs.length, 'file')}?`)))
      return refuse('declined', 'Nothing was changed.');
  }
  // With nothing to write, no lock is taken either.
  const made = await applyRepairs(origin, env, planned, options.dryRun || planned.repairs.length === 0);
  if (!made.outcome.ok) return made.outcome;
  const isWritten = made.outcome.value.id !== undefined;
  if (isWritten) for (const { path, renameTo } of made.repairs) doctor.follow(path, renameTo ?? path);
  const after = isWritten ? await doctor.visit() : ok(before);
  if (!after.ok) return after;
  const change = changeAnswer(before.view as LibraryView, made.outcome, undefined, after.value.view);
  if (!change.ok) return change;
  const remaining = doctor.report(after.value.checkup);

  return ok({
    failed: remaining.failed,
    json: () => ({
      ...(change.value.json() as object),
      ...remaining.json(),
      dryRun: options.dryRun === true,
      repairs: made.repairs.map((repair) => ({
        path: repair.path,
        renameTo: repair.renameTo,
        steps: repair.steps,
        diff: repairDiff(repair).map(plainText).join('\n'),
      })),
      skipped: made.skipped,
    }),
    async lines(width) {
      const told =
        made.repairs.length > 0 && 'lines' in change.value
          ? await change.value.lines(width)
          : [[span('There is nothing to repair.')]];
      return [
        ...(asks ? [] : diffsOf(made)),
        ...remaining.lines(width),
        ...made.skipped.map((skipped) => skippedLine(skipped, doctor.shown)),
        [],
        ...told,
      ];
    },
  });
}
