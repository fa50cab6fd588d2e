// Runs the doctor on the library or on given paths. The session keeps the last checkup, for its list and its repairs.

import fs from 'node:fs';
import { resolveTarget, rowsFor } from '../catalog/targets.ts';
import type { LibraryView } from '../catalog/view.ts';
import { hostsInUse } from '../features/agents/views.ts';
import { checkLibrary, checkPaths } from '../features/doctor/checkup.ts';
import { markOwners } from '../features/doctor/collect.ts';
import type * as doctor from '../features/doctor/types.ts';
import { loadAllHosts } from '../hosts/index.ts';
import { memoizeWeak } from '../model/collections.ts';
import type { JobOptions } from '../model/job.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { type CheckupSummary, entriesOf, type Finding, listFindings, plainFinding, summarize } from './findings.ts';
import { knownHost } from './hosts.ts';
import type { Library } from './library.ts';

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

export function lastChecked(library: Library): Checked {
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
  library.lists.doctor = (_, query) => listFindings(last.checkup, query);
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
