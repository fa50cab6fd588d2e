// The doctor command, and its repairs under --fix.

import fs from 'node:fs';
import path from 'node:path';
import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { memoizeLast } from '../../../runtime/model/collections.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import type { Result } from '../../../runtime/model/result.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { counted } from '../../../runtime/model/wording.ts';
import type { Repairs } from '../../../runtime/session/repairs.ts';
import { describeNotes } from '../../present/change.ts';
import { diffLines, diffText, repairLines, skippedLines } from '../../present/diffs.ts';
import type { PathShown } from '../../present/findings.ts';
import { describeCheckup, findingJson, reportLines } from '../../present/findings.ts';
import { withRemedy } from '../../present/remedy.ts';
import { canAsk, confirmed } from '../answers.ts';
import { changeAnswer } from '../changes.ts';
import { type Answer, namedHosts, type Request, type Run } from '../command.ts';
import { outputWidth } from '../output.ts';

type Own = { fix: boolean; strict: boolean; quiet: boolean; all: boolean };

export const doctor: Run<Own> = async (request) => {
  const { session, start, args, options } = request;
  const missing = args.filter((arg) => !fs.existsSync(arg));
  const hasPaths = missing.length < args.length;
  if (hasPaths && missing.length > 0) return refuse('not_found', `There is no file or folder ${missing[0]}.`);
  const forAllHosts = options.host === ALL_HOSTS;
  const scope = hasPaths ? { paths: args.map((arg) => path.resolve(arg)) } : { targets: args };
  const checked = await session.run({
    kind: 'doctor',
    ...scope,
    hosts: namedHosts(request),
    forAllHosts,
    willRepair: options.fix,
  });
  if (!checked.ok) return checked;
  const shown = memoizeLast((file: string) => briefPath({ ...start.env, project: process.cwd() }, file) || file);
  return options.fix ? repair(request, shown) : ok(checkupAnswer(request, shown));
};

/** The findings of the session's last checkup. */
function checkupAnswer({ session, args, options }: Request<Own>, shown: PathShown) {
  const { summary } = session.rows({ list: 'doctor', folded: true }, { eachSide: 0 });
  const { counts } = summary;
  const list = (folded: boolean) =>
    session.rows({ list: 'doctor', folded }).items.filter(({ severity }) => !options.quiet || severity !== 'note');
  const showsAll =
    options.all === true || (args.length > 0 && (summary.skillCount <= 1 || !fs.existsSync(args[0] ?? '')));
  const notes = summary.notes.map((note) => withRemedy(note, 'command'));
  return {
    failed: counts.error > 0 || (options.strict === true && counts.warning > 0),
    json: () => ({
      hosts: summary.hosts.map(({ id }) => id),
      skillCount: summary.skillCount,
      errorCount: counts.error,
      warningCount: counts.warning,
      noteCount: counts.note,
      findings: list(false).map(findingJson),
      notes,
    }),
    *lines(width: number): Generator<Line> {
      const findings = list(!showsAll);
      yield* reportLines(findings, shown, width, showsAll);
      const repairable = options.fix ? 0 : summary.repairableCount;
      yield* wrapped(
        [
          ...(options.quiet ? [] : notes).map((text) => ({ text, tone: 'dim' as const })),
          { text: describeCheckup(summary), tone: 'strong' },
          ...(findings.some(({ repeats }) => repeats)
            ? [{ text: '--all shows every finding, and so does the name of a skill.' }]
            : []),
          ...(repairable > 0 ? [{ text: `--fix can repair ${counted(repairable, 'file')}.` }] : []),
        ],
        width,
      );
    },
  };
}

/** Shows the repairs and makes them. What was done comes last, where it stays in sight. */
async function repair(request: Request<Own>, shown: PathShown): Promise<Result<Answer>> {
  const {
    session,
    start: { env },
    options,
  } = request;
  const change = { kind: 'repair' } as const;
  let made = options.dryRun || canAsk(options) ? await session.preview(change) : await session.apply(change);
  if (!made.ok) return made;
  const planned = made.value.repairs as Repairs;
  const asks = planned.made.length > 0 && !options.dryRun && canAsk(options);
  if (asks) {
    const lines = [...repairLines(planned, shown), ...wrapped(describeNotes(env, made.value), outputWidth())];
    if (!(await confirmed(lines, `Repair ${counted(planned.made.length, 'file')}?`)))
      return refuse('declined', 'Nothing was changed.');
    made = await session.apply(made.value.handle);
    if (!made.ok) return made;
  }
  const checked = made.value.id === undefined ? undefined : await session.run({ kind: 'doctor', again: true });
  if (checked?.ok === false) return checked;

  const repairs = made.value.repairs as Repairs;
  const [told, remaining] = [changeAnswer(env, made.value), checkupAnswer(request, shown)];
  return ok({
    failed: remaining.failed,
    json: () => ({
      ...told.json(),
      ...remaining.json(),
      dryRun: options.dryRun === true,
      repairs: repairs.made.map(({ diff, ...each }) => ({ ...each, diff: diffText(diffLines(diff)) })),
      skipped: repairs.skipped,
    }),
    lines: async (width) => [
      ...(asks ? [] : repairLines(repairs, shown)),
      ...remaining.lines(width),
      ...skippedLines(repairs, shown),
      [],
      ...(repairs.made.length > 0 ? await told.lines(width) : [[span('There is nothing to repair.')]]),
    ],
  });
}
