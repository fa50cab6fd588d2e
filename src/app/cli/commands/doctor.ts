import fs from 'node:fs';
import path from 'node:path';
import type { Line } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { resolveTarget } from '../../../runtime/catalog/targets.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { checkLibrary, checkPaths, loadCheckupViews } from '../../../runtime/doctor/checkup.ts';
import { markOwners } from '../../../runtime/doctor/collect.ts';
import type { Checkup } from '../../../runtime/doctor/types.ts';
import { briefPath } from '../../../runtime/environment.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import { counted } from '../../../runtime/wording.ts';
import {
  countOf,
  describeCheckup,
  findingJson,
  findingLines,
  type PathShown,
  repairableCountOf,
  skillCountOf,
} from '../../present/findings.ts';
import { withRemedy } from '../../present/remedy.ts';
import type { Request, Run } from '../command.ts';
import { rowsFor } from '../targets.ts';

type Own = { fix: boolean; strict: boolean; quiet: boolean };

export interface Visit {
  checkup: Checkup;
  /** The selected host's, where the library was scanned. */
  view?: LibraryView;
}

/** What `--fix` needs of the plain command. */
export interface Doctor {
  visit(): Promise<Result<Visit>>;
  report(checkup: Checkup): { json(): object; lines(width: number): Iterable<Line>; failed: boolean };
  shown: PathShown;
  /** A repair renames a file that may have been given by its old name. */
  follow(from: string, to: string): void;
}

export const run: Run<Own> = async (request) => {
  const doctor = doctorFor(request);
  const visit = await doctor.visit();
  if (!visit.ok) return visit;
  if (request.options.fix) return (await import('./doctor-fix.ts')).fix(request, doctor, visit.value);
  return ok(doctor.report(visit.value.checkup));
};

function doctorFor(request: Request<Own>): Doctor {
  const { setting, args, options } = request;
  const { env } = setting;
  const shown = rememberLast((file: string) => briefPath({ ...env, project: process.cwd() }, file) || file);
  let places = args.filter((arg) => fs.existsSync(arg)).map((arg) => path.resolve(arg));
  // A repair may change an id or a ref, so a target is looked up only once.
  let rows: readonly { path: string }[] | undefined;

  async function visit(): Promise<Result<Visit>> {
    if (places.length > 0) return places.length === args.length ? visitPaths(request, places) : noSuchPath(args);
    const views = await loadCheckupViews(setting);
    const [view] = views;
    if (args.length > 0 && !rows) {
      const named = rowsFor(view, args);
      const isPath = args.some((arg) => /^[./]|\/$/.test(arg) && !resolveTarget(view, arg).ok);
      if (!named.ok) return isPath ? noSuchPath(args) : named;
      rows = named.value;
    }
    return ok({ view, checkup: await checkLibrary(views, { rows, forAllHosts: options.host === ALL_HOSTS }) });
  }

  return {
    visit,
    shown,
    report: (checkup) => ({
      json: () => checkupJson(checkup, options),
      lines: (width) => checkupLines(checkup, options, shown, width),
      failed: countOf(checkup, 'error') > 0 || (options.strict === true && countOf(checkup, 'warning') > 0),
    }),
    follow(from, to) {
      places = places.map((place) => (place === from ? to : place));
      rows = rows?.map((row) => (row.path === from ? { path: to } : row));
    },
  };
}

const noSuchPath = (args: readonly string[]) =>
  refuse('not_found', `There is no file or folder ${args.find((arg) => !fs.existsSync(arg))}.`);

async function visitPaths({ setting, options }: Request<Own>, places: readonly string[]): Promise<Result<Visit>> {
  const isForOne = options.host !== undefined && options.host !== ALL_HOSTS;
  const checked = await checkPaths(setting.env, places, isForOne ? [setting.host] : undefined);
  if (!checked.ok) return checked;
  if (!options.fix) return ok({ checkup: checked.value });
  const views = await loadCheckupViews(setting);
  await markOwners(checked.value.files, views);
  return ok({ checkup: checked.value, view: views[0] });
}

const findingsFor = ({ findings }: Checkup, { quiet }: Partial<Own>) =>
  quiet ? findings.filter(({ severity }) => severity !== 'note') : findings;

const notesOf = ({ notes }: Checkup) => notes.map((note) => withRemedy(note, 'command'));

function* checkupLines(checkup: Checkup, options: Partial<Own>, shown: PathShown, width: number): Generator<Line> {
  for (const finding of findingsFor(checkup, options)) yield* [...findingLines(finding, shown, width), []];
  const repairable = options.fix ? 0 : repairableCountOf(checkup);
  yield* wrapped(
    [
      ...(options.quiet ? [] : notesOf(checkup)).map((text) => ({ text, tone: 'dim' as const })),
      { text: describeCheckup(checkup), tone: 'strong' },
      ...(repairable > 0 ? [{ text: `--fix can repair ${counted(repairable, 'file')}.` }] : []),
    ],
    width,
  );
}

const checkupJson = (checkup: Checkup, options: Partial<Own>) => ({
  hosts: checkup.hosts.map(({ id }) => id),
  skillCount: skillCountOf(checkup),
  errorCount: countOf(checkup, 'error'),
  warningCount: countOf(checkup, 'warning'),
  noteCount: countOf(checkup, 'note'),
  findings: findingsFor(checkup, options).map(findingJson),
  notes: notesOf(checkup),
});
