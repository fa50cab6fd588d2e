import { rememberedContext, rememberHost, rememberMouse, saveWindow, type WindowPick } from '../catalog/picks.ts';
import { tryLstat } from '../disk/files.ts';
import { journalFile } from '../model/environment.ts';
import type { JobOptions } from '../model/job.ts';
import { describePlanned } from '../model/plan.ts';
import type { Discovery } from '../model/skill.ts';
import { findHostChoices, loadModels } from './hosts.ts';
import type { Library } from './library.ts';

type Runner<Request, Value> = (library: Library, request: Request, options: JobOptions) => Value | Promise<Value>;

/** A job whose module is loaded when it first runs, so that no command pays for another's code. */
const onDemand =
  <Request, Value>(load: () => Promise<Runner<Request, Value>>): Runner<Request, Value> =>
  async (...args) =>
    (await load())(...args);

const JOBS = {
  agents: onDemand(async () => (await import('./grid.ts')).loadGrid),
  doctor: onDemand(async () => (await import('./doctor.ts')).runDoctor),
  audit: onDemand(async () => (await import('./audit.ts')).runAudit),
  check: onDemand(async () => (await import('./check.ts')).runCheck),
  'repair steps': onDemand(async () => (await import('./repairs.ts')).findRepairSteps),
  powers: onDemand(async () => (await import('./powers.ts')).findPowers),
  why: onDemand(async () => (await import('./why.ts')).answerWhy),
  fit: onDemand(async () => (await import('./fit.ts')).runFit),
  compare: onDemand(async () => (await import('./copies.ts')).compareSkills),
  overlaps: onDemand(async () => (await import('./overlap.ts')).findOverlaps),
  neighbours: onDemand(async () => (await import('./overlap.ts')).findNeighbours),
  look: onDemand(async () => (await import('./review.ts')).runLook),
  'show changes': onDemand(async () => (await import('./review.ts')).showChanges),
  'changes in rows': onDemand(async () => (await import('./review.ts')).findShown),
  draft: onDemand(async () => (await import('./edit.ts')).openDraft),
  'check updates': onDemand(async () => (await import('./update.ts')).checkUpdates),
  'update detail': onDemand(async () => (await import('./update.ts')).describeUpdate),
  'conflict drafts': onDemand(async () => (await import('./update.ts')).openConflictDrafts),
  'settle conflicts': onDemand(async () => (await import('./update.ts')).settleConflicts),
  receipts: onDemand(async () => (await import('./receipts.ts')).readReceipts),
  search: onDemand(async () => (await import('./messages.ts')).searchOnce),
  prepare: onDemand(async () => (await import('./messages.ts')).prepare),
  try: onDemand(async () => (await import('./messages.ts')).tryMessage),
  'keep receipts': onDemand(async () => (await import('./receipts.ts')).keepTriedReceipts),
  plugins: onDemand(async () => (await import('./plugins.ts')).listPlugins),
  'plugin share': onDemand(async () => (await import('./plugins.ts')).findPluginShare),
  profiles: onDemand(async () => (await import('./profiles.ts')).listProfiles),
  'preview profile': onDemand(async () => (await import('./profiles.ts')).previewProfile),
  destinations: onDemand(async () => (await import('./requests.ts')).findDestinations),
  source: onDemand(async () => (await import('./install.ts')).listSource),
  'open picker': onDemand(async () => (await import('./picker.ts')).openPicker),
  'weigh choice': onDemand(async () => (await import('./picker.ts')).weighChoice),
  'close picker': onDemand(async () => (await import('./picker.ts')).closePicker),
  'close source': onDemand(async () => (await import('./install.ts')).closeSource),
  projects: onDemand(async () => (await import('./projects.ts')).findProjects),
  'enter project': onDemand(async () => (await import('./projects.ts')).enterProject),
  'remember project': onDemand(async () => (await import('./projects.ts')).rememberProject),
  /** Takes back the half of a change that a crash cut off, and says what that was. */
  recover: async ({ env }: Library, _: object) => (await import('../hosts/apply.ts')).recoverFromCrash(env),
  /** The change that a writer has only half made, if there is one. Only a writer that still runs or was killed leaves its lock. */
  async 'unfinished change'({ env }: Library, _: object) {
    if (!tryLstat(`${journalFile(env)}.lock`)) return undefined;
    const entry = (await import('../changes/journal.ts')).readJournal(env).interrupted.at(-1);
    return entry && describePlanned(entry);
  },
  /** A fresh scan with the settings applied, for a program that runs the selection itself. */
  async inventory(library: Library, _: object, options: JobOptions) {
    const { host, env } = library;
    return host.resolve(env, (await library.discover([host], 'head', options))[0] as Discovery);
  },
  hosts: ({ start }: Library, _: object) => findHostChoices(start),
  models: ({ host }: Library, { onlyOwn }: { onlyOwn?: boolean }) => (onlyOwn && !host.models ? [] : loadModels(host)),
  'remember host': ({ env, host }: Library, _: object) => rememberHost(env, host.id),
  'remember mouse': ({ env }: Library, { isOn }: { isOn: boolean }) => rememberMouse(env, isOn),
  /** An empty pick forgets the saved window. It gives the context that later runs will start with. */
  async 'save window'({ env, host, start }: Library, { pick }: { pick: WindowPick }) {
    await saveWindow(env, host.id, pick);
    return rememberedContext(env, host.id, start.context.offered);
  },
};

export type JobName = keyof typeof JOBS;
export type Job<Name extends JobName> = { kind: Name } & Parameters<(typeof JOBS)[Name]>[1];
export type JobResult<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;

export async function runJob<Name extends JobName>(
  library: Library,
  job: Job<Name>,
  options: JobOptions,
): Promise<JobResult<Name>> {
  const run = JOBS[job.kind] as Runner<Job<Name>, unknown>;
  return (await run(library, job, options)) as JobResult<Name>;
}
