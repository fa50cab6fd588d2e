// The other projects that the app can go to: those that it was opened in, and those that the agents know.

import path from 'node:path';
import { replaceFile } from '../changes/atomic.ts';
import { readIfPresent, resolveLinks, tryStat } from '../disk/files.ts';
import { loadAllHosts } from '../hosts/index.ts';
import { type Environment, expandHome, isInside, shortPath, stateFolder } from '../model/environment.ts';
import type { Host } from '../model/host.ts';
import { jsonOrNothing, valueAt } from '../model/json.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import type { Library } from './library.ts';

const VERSION = 1;
const MOST_RECENT = 30;
/** An agent lists every folder that it was ever started in, and each one costs a look at the disk. */
const MOST_OF_AN_AGENT = 200;

export interface KnownProject {
  folder: string;
  /** The agent that knows it. Absent for one that the app was opened in. */
  knownTo?: string;
}

const projectsFile = (env: Environment) => path.join(stateFolder(env), 'projects.json');

const isFolder = (folder: string) => tryStat(folder)?.isDirectory() === true;

const onlyPaths = (list: unknown): string[] =>
  Array.isArray(list) ? list.filter((entry) => typeof entry === 'string' && path.isAbsolute(entry)) : [];

/** The newest first. Nothing for a file that a later release wrote, which must stay as it is. */
function parseRecent(bytes: Buffer | undefined): string[] | undefined {
  const stored = bytes && jsonOrNothing(bytes.toString());
  return Number(valueAt(stored, ['version'])) > VERSION ? undefined : onlyPaths(valueAt(stored, ['projects']));
}

/** Puts the open project first among the recent ones. */
export function rememberProject({ env, hooks }: Library, _: object): void {
  const file = projectsFile(env);
  const before = readIfPresent(file);
  const recent = parseRecent(before);
  if (!recent || env.project === undefined || recent[0] === env.project) return;
  const projects = [...new Set([env.project, ...recent])].slice(0, MOST_RECENT);
  const after = Buffer.from(`${JSON.stringify({ version: VERSION, projects }, null, 2)}\n`);
  // Quitting at once would otherwise leave the temporary file behind.
  const allowExit = hooks.holdExit?.();
  try {
    replaceFile({ path: file, before, after, mode: 0o600, folderMode: 0o700 });
  } finally {
    allowExit?.();
  }
}

/** A list that cannot be read only makes the choice shorter. */
function readFolders(read: () => unknown): string[] {
  try {
    return onlyPaths(read());
  } catch {
    return [];
  }
}

const knownTo = (host: Host, env: Environment): KnownProject[] =>
  readFolders(() => Object.keys(host.readProjects?.(env) ?? {}))
    .slice(-MOST_OF_AN_AGENT)
    .reverse()
    .map((folder) => ({ folder, knownTo: host.label }));

/** Each folder that still exists, once. The open project and the home folder are left out. */
export function findProjects({ env, host }: Library, _: object): KnownProject[] {
  const recent = readFolders(() => parseRecent(readIfPresent(projectsFile(env)))).map((folder) => ({ folder }));
  const known = [...new Set([host, ...loadAllHosts()])].flatMap((each) => knownTo(each, env));
  const seen = new Set([env.home, env.project ?? env.home].map(resolveLinks));
  return [...recent, ...known].filter(({ folder }) => {
    const real = isFolder(folder) && resolveLinks(folder);
    return real && !seen.has(real) && seen.add(real);
  });
}

/** The environment for a folder as the user wrote it, relative to the open project. */
export function enterProject({ env }: Library, { written }: { written: string }): Result<Environment> {
  const folder = path.resolve(env.project ?? env.home, expandHome(env, written));
  if (env.isThrowaway && !isInside(env.home, folder))
    return refuse('no_project', 'The demo stays inside its own home folder.');
  if (!isFolder(folder)) return refuse('no_project', `${shortPath(env, folder)} is not a folder.`);
  // In the home folder, a project's roots would be the user's own.
  return ok({ ...env, project: resolveLinks(folder) === resolveLinks(env.home) ? undefined : folder });
}
