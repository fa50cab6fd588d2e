// Runs the doctor, lists its findings and prepares its repairs. The session keeps the last checkup.

import fs from 'node:fs';
import path from 'node:path';
import { rowsOf } from '../catalog/rows.ts';
import { resolveTarget, rowsFor } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import { hostsInUse } from '../features/agents/views.ts';
import { checkLibrary, checkPaths } from '../features/doctor/checkup.ts';
import { describeCode } from '../features/doctor/codes.ts';
import { markOwners } from '../features/doctor/collect.ts';
import type { FileRepair, RepairPlan, SkippedRepair } from '../features/doctor/repair-plan.ts';
import type * as doctor from '../features/doctor/types.ts';
import { loadAllHosts } from '../hosts/index.ts';
import { groupBy, memoizeWeak } from '../model/collections.ts';
import { matchesWords } from '../model/filter.ts';
import type { JobOptions } from '../model/job.ts';
import type { Severity } from '../model/problem.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { SKILL_FILE } from '../model/skill.ts';
import { decodeText } from '../scan/content.ts';
import type { Item, Query } from './data.ts';
import { knownHost } from './hosts.ts';
import type { Library } from './library.ts';
import type { ListSources } from './lists.ts';
import { loadOtherViews, type PreparedChange } from './plans.ts';

export interface Finding extends Item, Omit<doctor.Finding, 'file' | 'effects'> {
  /** Present where it is the first of several of one kind, and stands for them all. */
  repeats?: Repeats;
  /** Findings with the same harm, severity and code are of one kind. */
  kind: string;
  ref?: string;
  effects: readonly (Omit<doctor.HostEffect, 'host'> & { host: string; hostLabel: string })[];
  /** The file is someone else's, so it is repaired only when the user names it. */
  needsNaming: boolean;
  /** A settings file may hold secrets, so it is never opened as a draft. */
  isSettings: boolean;
}

export interface Repeats {
  count: number;
  skillCount: number;
  /** How many of them have a repair. */
  repairCount: number;
  /** What their code means, without the docs' Markdown. */
  meaning?: string;
  /** The first skills, each with the place of its first finding. */
  skills: readonly (Pick<doctor.Finding, 'skill' | 'path' | 'line'> & { count: number })[];
}

export interface FindingsQuery extends Query {
  /** Findings of one kind are folded into their first, unless a filter is given. */
  folded?: boolean;
  /** The kinds that stay unfolded. */
  unfolded?: readonly string[];
}

export interface CheckupSummary {
  hosts: readonly { id: string; label: string }[];
  skillCount: number;
  counts: Record<Severity, number>;
  /** How many files a repair of everything would change. */
  repairableCount: number;
  /** Whether any finding has a repair, counting those of files that must be named. */
  hasRepairs: boolean;
  notes: doctor.Checkup['notes'];
}

export interface DoctorRequest {
  /** Absolute paths to check in place of the library. */
  paths?: readonly string[];
  /** The hosts that the user asked for, the session's own first. Nothing is then said of another. */
  hosts?: readonly string[];
  /** Also find out whose the files are and who links to them, which a repair must know. */
  willRepair?: boolean;
  /** Only these skills of the library. */
  targets?: readonly string[];
  forAllHosts?: boolean;
  errorsOnly?: boolean;
  /** Check the same files as last time, under the names that a repair has given them. */
  again?: boolean;
}

/** What was checked. Files are held by path, since a repair may change a skill's id and ref. */
interface Checked {
  request: DoctorRequest;
  paths?: readonly string[];
  checkup: doctor.Checkup;
}

/** `views` stand in for those of the agents that are present. */
const stateOf = memoizeWeak((_: Library): { last?: Checked; views?: readonly LibraryView[] } => ({}));

function lastChecked(library: Library): Checked {
  const { last } = stateOf(library);
  if (!last) throw new Error('The doctor has not run.');
  return last;
}

/** Full scans of the session's host, which comes first, of any that are asked for, and where needed of all that are present. */
async function loadViews(
  library: Library,
  job: JobOptions,
  { hosts: ids, willRepair }: DoctorRequest,
): Promise<[LibraryView, ...LibraryView[]]> {
  const [given, ...rest] = stateOf(library).views ?? [];
  if (given) return [given, ...rest];
  const { host, env } = library;
  const asked = ids?.map(knownHost);
  const others = (asked && !willRepair ? asked : hostsInUse(env, ...(asked ?? []))).filter((other) => other !== host);
  if (library.following) await library.rescan();
  if (library.isScanned() && library.depth === 'full')
    return [library.view, ...(await library.loadViews(others, 'full', job))];
  // In one scan, so that a file that several hosts see is read once.
  const hosts = [host, ...others];
  const discoveries = await library.discover(hosts, 'full', job);
  library.depth = 'full';
  library.setDiscoveries([host], discoveries);
  return [library.view, ...library.viewsFrom(others, discoveries.slice(1))];
}

export async function runDoctor(
  library: Library,
  asked: DoctorRequest,
  job: JobOptions,
): Promise<Result<CheckupSummary>> {
  const { request, paths = request.paths }: Omit<Checked, 'checkup'> = asked.again
    ? lastChecked(library)
    : { request: asked };
  const checked = request.paths
    ? await checkGivenPaths(library, request, paths ?? [], job)
    : await checkInstalled(library, request, paths, job);
  // A repair may have removed all that there was to check.
  const nothing = () => ({ request, paths, checkup: { hosts: [library.host], files: [], findings: [], notes: [] } });
  if (!checked.ok && !asked.again) return checked;
  const last = checked.ok ? checked.value : nothing();
  stateOf(library).last = last;
  library.lists.doctor = findingsList;
  library.version++;
  library.announce();
  return ok(summarize(last.checkup));
}

/** The errors for exactly these agents, and what else the hosts themselves find, from full scans of them. */
export async function findingsFor(
  library: Library,
  views: readonly LibraryView[],
  job: JobOptions,
): Promise<Finding[]> {
  stateOf(library).views = views;
  const checked = await runDoctor(library, { forAllHosts: true, errorsOnly: true }, job);
  if (!checked.ok) throw new Error(checked.message);
  return entriesOf(lastChecked(library).checkup).map(plainFinding);
}

async function checkGivenPaths(
  library: Library,
  request: DoctorRequest,
  paths: readonly string[],
  job: JobOptions,
): Promise<Result<Checked>> {
  const asked = request.forAllHosts ? loadAllHosts() : request.hosts?.map(knownHost);
  const checkup = await checkPaths(library.env, paths, asked, job);
  if (!checkup.ok) return checkup;
  if (request.willRepair) await markOwners(checkup.value.files, await loadViews(library, job, request));
  return ok({ request, paths, checkup: checkup.value });
}

async function checkInstalled(
  library: Library,
  request: DoctorRequest,
  knownPaths: readonly string[] | undefined,
  job: JobOptions,
): Promise<Result<Checked>> {
  const { targets = [], forAllHosts, errorsOnly } = request;
  const onlyFor = request.hosts?.map(knownHost);
  const views = await loadViews(library, job, request);
  let paths = knownPaths;
  if (!paths && targets.length > 0) {
    const named = rowsFor(views[0], targets);
    const isPath = targets.some((target) => /^[./]|\/$/.test(target) && !resolveTarget(views[0], target).ok);
    if (!named.ok) return isPath ? noSuchPath(targets) : named;
    paths = named.value.map((row) => row.path);
  }
  const rows = paths?.map((file) => ({ path: file }));
  return ok({
    request,
    paths,
    checkup: await checkLibrary(views, { ...job, rows, onlyFor, forAllHosts, errorsOnly }),
  });
}

const noSuchPath = (given: readonly string[]) =>
  refuse('not_found', `There is no file or folder ${given.find((file) => !fs.existsSync(file))}.`);

const needsNaming = ({ file }: doctor.Finding) => file.ownership !== undefined && !file.isNamed;

const summarize = memoizeWeak(({ hosts, files, findings, notes }: doctor.Checkup): CheckupSummary => {
  const count = (wanted: Severity) => findings.filter(({ severity }) => severity === wanted).length;
  const repairable = findings.filter(({ repair }) => repair);
  return {
    hosts: hosts.map(({ id, label }) => ({ id, label })),
    skillCount: files.filter(({ analysis }) => analysis).length,
    counts: { error: count('error'), warning: count('warning'), note: count('note') },
    repairableCount: new Set(repairable.flatMap((finding) => (needsNaming(finding) ? [] : finding.path))).size,
    hasRepairs: repairable.length > 0,
    notes,
  };
});

interface Entry extends Item {
  finding: doctor.Finding;
  /** All that a folded entry stands for. */
  members?: readonly doctor.Finding[];
}

const kindOf = ({ harm, severity, code }: doctor.Finding) => `${harm} ${severity} ${code}`;

const MOST_SKILLS_NAMED = 30;

function describeRepeats(members: readonly doctor.Finding[]): Repeats {
  const bySkill = [...groupBy(members, ({ file }) => file).values()] as [doctor.Finding, ...doctor.Finding[]][];
  return {
    count: members.length,
    skillCount: bySkill.length,
    repairCount: members.filter(({ repair }) => repair).length,
    meaning: describeCode(members[0]?.code ?? '')?.meaning.replace(/[`[]|\]\(.*?\)/g, ''),
    skills: bySkill
      .slice(0, MOST_SKILLS_NAMED)
      .map(({ 0: { skill, path, line }, length: count }) => ({ skill, path, line, count })),
  };
}

export function plainFinding({ key, finding, members }: Entry): Finding {
  const { file, effects, ...problem } = finding;
  return {
    ...problem,
    key,
    kind: kindOf(finding),
    repeats: members && describeRepeats(members),
    standsFor: members?.length,
    ref: file.verdicts.find(({ metadata }) => metadata)?.key,
    effects: effects.map(({ host, ...effect }) => ({ host: host.id, ...effect, hostLabel: host.label })),
    needsNaming: needsNaming(finding),
    isSettings: file.settings !== undefined,
  };
}

const entriesOf = memoizeWeak(({ findings }: doctor.Checkup) =>
  findings.map((finding, index): Entry => ({ key: `${index} ${finding.path}`, finding })),
);

const kindsOf = memoizeWeak((checkup: doctor.Checkup) => groupBy(entriesOf(checkup), ({ finding }) => kindOf(finding)));

/** This many findings of one kind are each worth reading, if they are about different skills and say different things. */
const FEW = 3;

function fold(kind: string, entries: readonly Entry[]): readonly Entry[] {
  const members = entries.map(({ finding }) => finding);
  const differIn = (part: 'file' | 'message') => new Set(members.map((each) => each[part])).size === members.length;
  if (members.length <= FEW && differIn('file') && differIn('message')) return entries;
  return [{ key: kind, finding: members[0] as doctor.Finding, members }];
}

const findingsList: ListSources['doctor'] = (library, { filter, folded, unfolded }) => {
  const { checkup } = lastChecked(library);
  const matches = ({ finding: { severity, skill, code, message } }: Entry) =>
    matchesWords(filter ?? '', `${severity} ${skill} ${code} ${message}`);
  const items = filter
    ? entriesOf(checkup).filter(matches)
    : [...kindsOf(checkup)].flatMap(([kind, all]) => (folded && !unfolded?.includes(kind) ? fold(kind, all) : all));
  return { items, summary: summarize(checkup), toPlain: plainFinding };
};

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
