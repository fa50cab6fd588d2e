// The doctor's entry points. Each collects files, runs the checks on them, and merges their problems into findings.

import type { Row } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { HOSTS } from '../../hosts/index.ts';
import type { Environment } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { ok, type Result } from '../../model/result.ts';
import { counted } from '../../model/wording.ts';
import { collectFaultySettings, collectFilesAt, collectInstalledFiles } from './collect.ts';
import { checkContents } from './content-checks.ts';
import { severityRank, toFindings } from './findings.ts';
import { checkCopies, checkDependenciesAmong, checkInstalledDependencies, checkNamesakes } from './library-checks.ts';
import type { CheckedFile, Checkup, Finding } from './types.ts';

type Views = readonly [LibraryView, ...LibraryView[]];

export interface CheckupOptions extends JobOptions {
  /** Report only on these rows of the first view, which then count as named by the user. */
  rows?: readonly Pick<Row, 'path'>[];
  /** Check the files of every view, and count the errors of every host. */
  forAllHosts?: boolean;
  /** Warnings and notes may be left out. Only hosts find errors, so the text of a file in which none does is not analysed. */
  errorsOnly?: boolean;
}

const hasError = ({ verdicts }: CheckedFile) =>
  verdicts.some(
    ({ status, problems }) => status === 'invalid' || problems.some(({ severity }) => severity === 'error'),
  );

/** Checks the library of the first view. The others tell what each problem means for their hosts. */
export async function checkLibrary(
  views: Views,
  { rows, forAllHosts, errorsOnly, ...job }: CheckupOptions = {},
): Promise<Checkup> {
  const [{ env }] = views;
  const checkedViews = forAllHosts ? views : views.slice(0, 1);
  const hosts = checkedViews.map(({ host }) => host);
  const set = await collectInstalledFiles(views, job);
  // A function, since the checks add files to the set.
  const relevantFiles = () =>
    set.files.filter(
      ({ verdicts, problems }) => problems.length > 0 || verdicts.some(({ host }) => hosts.includes(host)),
    );
  const analysed = errorsOnly ? relevantFiles().filter(hasError) : relevantFiles();
  await checkContents(env, `${hosts.map(({ id }) => id)} ${env.project}`, analysed, job);
  for (const view of errorsOnly ? [] : checkedViews) {
    await checkCopies(view, set, job);
    await checkInstalledDependencies(view, set, [...set.files], job);
  }
  if (rows) {
    const named = new Set(rows.flatMap((row) => (row.path ? set.at(row.path) : [])));
    for (const file of named) file.isNamed = true;
    return toCheckup(hosts, [...named], job);
  }
  const files = relevantFiles();
  const notes: Checkup['notes'][number][] = checkedViews
    .flatMap(({ inventory }) => inventory.notes ?? [])
    .map((message) => ({ message }));
  const unchecked = set.files.filter(({ verdicts }) => verdicts.length > 0).length - files.length;
  if (unchecked > 0)
    notes.push({
      message: `Only other agents read ${counted(unchecked, 'more file')}.`,
      remedy: { kind: 'check-all-hosts' },
    });
  return { ...(await toCheckup(hosts, [...files, ...checkedViews.flatMap(collectFaultySettings)], job)), notes };
}

/** Checks skill files, skill folders and repositories by every host's reading rules, whatever the user's settings. */
export async function checkPaths(
  env: Environment,
  paths: readonly string[],
  hosts: readonly Host[] = HOSTS,
  job: JobOptions = {},
): Promise<Result<Checkup>> {
  const remaining = HOSTS.filter((host) => !hosts.some(({ id }) => id === host.id));
  const found = await collectFilesAt(env, paths, [...hosts, ...remaining], job);
  if (!found.ok) return found;
  const files = found.value;
  await checkContents({ ...env, project: undefined }, paths.join('\n'), files, job);
  checkNamesakes(env, files);
  await checkDependenciesAmong(files, job);
  return ok(await toCheckup(hosts, files, job));
}

/** The findings of one file for one host. It reads no other skill, so the file's other copies are not compared. */
export async function checkFile(view: LibraryView, path: string): Promise<Finding[]> {
  const set = await collectInstalledFiles([view], {});
  const file = set.at(path);
  await checkContents(view.env, 'one file', [file], {});
  await checkInstalledDependencies(view, set, [file], {});
  return toFindings(file, [view.host]);
}

/** What an edit brought in, the most severe first. A finding that has only moved to another line is not new. */
export function newFindings(earlier: readonly Finding[], later: readonly Finding[]): Finding[] {
  const keyOf = ({ code, message, excerpt }: Finding) => `${code} ${excerpt?.text ?? message}`;
  const known = new Set(earlier.map(keyOf));
  return later.filter((finding) => !known.has(keyOf(finding))).sort((a, b) => severityRank(a) - severityRank(b));
}

async function toCheckup(hosts: readonly Host[], files: readonly CheckedFile[], job: JobOptions): Promise<Checkup> {
  const byFile: { findings: Finding[]; worst: number }[] = [];
  await forEachInJob(job, 'Collecting findings', files, (file) => {
    const findings = toFindings(file, hosts);
    if (findings.length > 0) byFile.push({ findings, worst: Math.min(...new Set(findings.map(severityRank))) });
  });
  byFile.sort((a, b) => b.worst - a.worst);
  return { hosts, files, findings: byFile.flatMap(({ findings }) => findings), notes: [] };
}
