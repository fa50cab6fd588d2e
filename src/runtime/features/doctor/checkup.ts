// The doctor's entry points. Each collects files, runs the one list of checks on them, and merges their problems into findings.

import type { Row } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { counted } from '../../model/wording.ts';
import { collectFaultySettings, collectFilesAt, collectInstalledFiles, findSkillFiles } from './collect.ts';
import { checkContents } from './content-checks.ts';
import { byHarm, findingsMaker } from './findings.ts';
import { checkForeignFields } from './foreign-fields.ts';
import { checkCopies, checkDependencies } from './library-checks.ts';
import { checkLoading } from './load-checks.ts';
import { addMoves } from './moves.ts';
import { type Omissions, readOmissions } from './omissions.ts';
import { collectOutOfStep } from './out-of-step.ts';
import { addDeadAgentFolders, addPassedOver, checkDamage } from './passed-over.ts';
import { findHostsFor, loadProjectViews } from './repository.ts';
import { checkExecuteBits } from './scripts.ts';
import { checkSimilarSkills } from './similar.ts';
import type { CheckedFile, Checkup, Examination, Finding } from './types.ts';

/** Every check, in order, for a library and for paths alike. The first gives each file its analysis. */
const CHECKS: readonly ((examination: Examination) => unknown)[] = [
  ({ env, name, files, job }) => checkContents(env, name, files(), job),
  checkDamage,
  checkForeignFields,
  checkLoading,
  checkExecuteBits,
  checkCopies,
  checkSimilarSkills,
  checkDependencies,
];

async function runChecks(examination: Examination): Promise<void> {
  for (const check of CHECKS) await check(examination);
}

type Views = readonly [LibraryView, ...LibraryView[]];

export interface CheckupOptions extends JobOptions {
  /** Report only on these rows of the first view, which then count as named by the user. */
  rows?: readonly Pick<Row, 'path'>[];
  /** Check the files of every view, and count the errors of every host. */
  forAllHosts?: boolean;
  /** Check for these hosts, and say nothing of others. A repair still learns from those who links to a file, and whose it is. */
  onlyFor?: readonly Host[];
  /** Warnings and notes may be left out. Only hosts find errors, so the text of a file in which none does is not analysed. */
  errorsOnly?: boolean;
}

const hasError = ({ verdicts }: CheckedFile) =>
  verdicts.some(
    ({ status, problems }) => status === 'invalid' || problems.some(({ severity }) => severity === 'error'),
  );

/** A file with several paths is excluded by its real one, or by all the others. */
const isExcluded = ({ realPath, path, verdicts }: CheckedFile, { excludes }: Omissions) =>
  excludes(realPath) || (excludes(path) && verdicts.every((verdict) => excludes(verdict.path)));

/** Checks the library of the first view. The others tell what each problem means for their hosts. */
export async function checkLibrary(views: Views, options: CheckupOptions = {}): Promise<Checkup> {
  const { rows, forAllHosts, onlyFor, errorsOnly, ...job } = options;
  const [{ env }] = views;
  const checkedViews = views.filter(({ host }, at) => onlyFor?.includes(host) ?? (forAllHosts || at === 0));
  const hosts = checkedViews.map(({ host }) => host);
  const omissions = await readOmissions(env);
  const set = await collectInstalledFiles(views, job);
  addDeadAgentFolders(env, hosts, set);
  const named = rows && [...new Set(rows.flatMap((row) => (row.path ? set.at(row.path) : [])))];
  for (const file of named ?? []) file.isNamed = true;
  const isChecked = ({ verdicts, problems }: CheckedFile) =>
    problems.length > 0 || verdicts.some(({ host, isIdle }) => !isIdle && hosts.includes(host));
  const files = () =>
    set.files.filter(
      (file) => file.isNamed || (isChecked(file) && !isExcluded(file, omissions) && (!errorsOnly || hasError(file))),
    );
  const name = `${hosts.map(({ id }) => id)} ${env.project}`;
  if (errorsOnly) await checkContents(env, name, files(), job);
  else await runChecks({ env, hosts, views: checkedViews, set, files, name, job });

  const report = { env, hosts, omissions, mentioned: onlyFor ? hosts : views.map(({ host }) => host), job };
  if (named) return toCheckup(named, report);
  const reported = errorsOnly ? set.files.filter((file) => isChecked(file) && !isExcluded(file, omissions)) : files();
  const outOfStep = errorsOnly ? [] : await collectOutOfStep(checkedViews);
  const checkup = await toCheckup(
    [...reported, ...checkedViews.flatMap(collectFaultySettings), ...outOfStep, ...omissions.faults],
    report,
  );
  const notes: Checkup['notes'][number][] = checkedViews
    .flatMap(({ inventory }) => inventory.notes ?? [])
    .map((message) => ({ message }));
  const unchecked = set.files.filter(
    ({ verdicts }) => verdicts.some(({ isIdle }) => !isIdle) && !verdicts.some(({ host }) => hosts.includes(host)),
  ).length;
  if (unchecked > 0 && !onlyFor)
    notes.push({
      message: `Only other agents read ${counted(unchecked, 'more file')}.`,
      remedy: { kind: 'check-all-hosts' },
    });
  return { ...checkup, notes: [...notes, ...checkup.notes] };
}

/** Checks skill files, skill folders and repositories, whatever the user's settings. Without `asked`, it finds out for whom. */
export async function checkPaths(
  given: Environment,
  paths: readonly string[],
  asked?: readonly Host[],
  job: JobOptions = {},
): Promise<Result<Checkup>> {
  const found: string[] = [];
  for (const place of paths) {
    const below = findSkillFiles(place, undefined, true);
    if (!below.ok) return below;
    found.push(...below.value);
  }
  const omissions = await readOmissions(given, paths);
  const wanted = found.filter((file) => !omissions.excludes(file));
  const listed = loadAllHosts().filter(({ id }) => omissions.agents.includes(id));
  const hosts = asked ?? (listed.length > 0 ? listed : findHostsFor(given, paths, wanted));
  const views = await loadProjectViews(given, paths, hosts);
  const set = await collectInstalledFiles(views, job);
  const records = await addPassedOver(set, given, paths, hosts);
  const holdsAny = (place: string) =>
    [...found, ...[...set.files, ...records].map(({ path }) => path)].some((file) => isInside(place, file));
  const empty = paths.find((place) => !holdsAny(place));
  if (empty) return refuse('not_found', `There is no ${SKILL_FILE} in ${empty}.`);

  const env = { ...given, project: undefined };
  await collectFilesAt(set, { env: given, paths, files: wanted, hosts, isAsked: asked !== undefined }, job);
  const files = () => set.files.filter((file) => !isExcluded(file, omissions));
  await runChecks({ env, hosts, views, set, files, paths, name: paths.join('\n'), job });
  const settings = [...views.flatMap(collectFaultySettings), ...omissions.faults].filter(({ path }) =>
    paths.some((place) => isInside(place, path)),
  );
  return ok(
    await toCheckup([...files(), ...settings, ...records], { env: given, hosts, mentioned: hosts, omissions, job }),
  );
}

/** The findings of one file for one host. No other file is analysed. */
export async function checkFile(view: LibraryView, path: string): Promise<Finding[]> {
  const { env, host } = view;
  const set = await collectInstalledFiles([view], {});
  const file = Object.assign(set.at(path), { isNamed: true });
  await runChecks({ env, hosts: [host], views: [view], set, files: () => [file], name: 'one file', job: {} });
  // A copy has its excerpt read now, before an edit changes the file.
  return findingsMaker(env, [host], [host])(file).map((finding) => ({ ...finding }));
}

/** What an edit brought in, the worst first. A finding that has only moved to another line is not new. */
export function newFindings(earlier: readonly Finding[], later: readonly Finding[]): Finding[] {
  const keyOf = ({ code, message, excerpt, path }: Finding) =>
    `${code} ${code === 'not_executable' ? path : (excerpt?.text ?? message)}`;
  const known = new Set(earlier.map(keyOf));
  return later.filter((finding) => !known.has(keyOf(finding))).sort(byHarm);
}

interface Report extends Pick<Examination, 'env' | 'hosts' | 'job'> {
  mentioned: readonly Host[];
  omissions: Omissions;
}

async function toCheckup(files: readonly CheckedFile[], report: Report): Promise<Checkup> {
  const { env, hosts, mentioned, omissions, job } = report;
  addMoves(env, files, ({ host }, code) => hosts.includes(host) && !omissions.ignores(code));
  const findingsOf = findingsMaker(env, hosts, mentioned);
  const all: Finding[] = [];
  await forEachInJob(job, 'Collecting findings', files, (file) => all.push(...findingsOf(file)));
  const findings = all.filter(
    ({ code, path, file }) => !omissions.ignores(code) && (file.isNamed || !omissions.excludes(path)),
  );
  const leftOut = all.length - findings.length;
  const notes = [...omissions.notes, ...(leftOut ? [`skilltop.yaml leaves out ${counted(leftOut, 'finding')}.`] : [])];
  return { hosts, files, findings: findings.sort(byHarm), notes: notes.map((message) => ({ message })) };
}
