// One journal serves all projects and hosts. This tells which of its changes concern those that the user is working in.
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, isInside } from '../model/environment.ts';
import { ACCEPTED_OWNER } from '../model/plan.ts';
import type { Root } from '../model/skill.ts';
import { isLockFile } from '../settings/skill-lock.ts';
import type { FileRecord, JournalEntry } from './journal-format.ts';

/** Where a change was made and which files it wrote. That decides which projects and hosts it concerns. */
export interface Footprint extends Pick<JournalEntry, 'host' | 'across' | 'project'> {
  files: Pick<FileRecord, 'path' | 'onlyIn'>[];
  /** The paths that it moved, or wrote and that are not settings. Also the folders in which it accepted skills. */
  skillFiles: string[];
}

/**
 * The project to which a record's keys are confined. Older entries do not say, but a rule for a project's skill shows it
 * in the path that it names.
 */
export function projectOfKeys({ project, refs }: Pick<JournalEntry, 'project' | 'refs'>, { onlyIn, keys }: FileRecord) {
  if (onlyIn || !project || keys.length === 0 || !refs.every((ref) => ref.startsWith('project:'))) return onlyIn;
  for (let folder = project; folder !== path.dirname(folder); folder = path.dirname(folder))
    if (keys.every((key) => key.path.some((part) => part.includes(`${folder}${path.sep}.`)))) return folder;
  return undefined;
}

const acceptedIn = ({ host, keys }: FileRecord) =>
  host === ACCEPTED_OWNER ? [...new Set(keys.map((key) => path.dirname(key.path.at(-1) ?? '')))] : [];

export const footprintOf = ({ host, across, project, refs, files, moves = [] }: JournalEntry): Footprint => ({
  host,
  across,
  project,
  files: files.map((file) => ({ path: file.path, onlyIn: projectOfKeys({ project, refs }, file) })),
  skillFiles: [...files.filter(({ keys, path }) => keys.length === 0 || isLockFile(path)), ...moves]
    .map((file) => file.path)
    .concat(files.flatMap(acceptedIn)),
});

/** Picks changes by their footprint. A change's undos and redos go with it. */
export type ChangeFilter = (footprint: Footprint) => boolean;

/** What the journal needs to know of a host, to tell which changes concern it. */
export interface HostFiles {
  id: string;
  roots(env: Environment): readonly Root[];
  settingsFiles(env: Environment): readonly string[];
}

/**
 * Whether one folder lies at or below the other, within one repository. A repository of the home folder is no project.
 */
function areInOneProject(home: string, first: string, second: string): boolean {
  if (first === second) return true;
  const [outer, inner] = first.length < second.length ? [first, second] : [second, first];
  if (!isInside(outer, inner)) return false;
  for (let folder = inner; !isInside(folder, home) && folder !== path.dirname(folder); folder = path.dirname(folder))
    if (fs.existsSync(path.join(folder, '.git'))) return isInside(folder, outer);
  return false;
}

/**
 * Picks the changes to files that these hosts read here, and those made in this project, also from another of its
 * folders.
 */
export function changesConcerning(hosts: readonly HostFiles[], env: Environment): ChangeFilter {
  const settings = new Set(hosts.flatMap((host) => host.settingsFiles(env)));
  let roots: readonly Root[] | undefined;
  const isInRoot = (file: string) => {
    roots ??= hosts.flatMap((host) => host.roots(env));
    return roots.some((root) => isInside(root.path, file));
  };
  // The user's own settings may hold a rule for one other project's skill.
  const holdsHere = ({ path, onlyIn }: Footprint['files'][number]) =>
    settings.has(path) && (!onlyIn || isInside(onlyIn, path) || isInside(onlyIn, env.project ?? env.home));
  return ({ files, skillFiles, host, across, project }) => {
    if (files.some(holdsHere)) return true;
    const isMadeHere = areInOneProject(env.home, project ?? env.home, env.project ?? env.home);
    if (isMadeHere && across) return true;
    const isOurs = isMadeHere && hosts.some(({ id }) => id === host);
    // Settings of the user's that are not read here belong to another set-up of the host, such as another workspace.
    return (isOurs && files.some(({ onlyIn }) => onlyIn)) || skillFiles.some((file) => isOurs || isInRoot(file));
  };
}
