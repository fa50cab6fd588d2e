// Where a write really goes once links are followed, and whether it may go there.
import fs from 'node:fs';
import path from 'node:path';
import { memoize } from '../model/collections.ts';
import { type Environment, isInside, shortPath } from '../model/environment.ts';
import { errorMessage, ok, type Result, refuse } from '../model/result.ts';
import { tryLstat } from './files.ts';

/** The bit of a file's mode that lets its owner write it. */
export const OWNER_WRITES = 0o200;

/** The real path that a write to `file` would change, which need not exist yet. Throws for a link that leads nowhere. */
export function resolveWriteTarget(file: string): string {
  return tryLstat(file)
    ? fs.realpathSync.native(file)
    : path.join(resolveWriteTarget(path.dirname(file)), path.basename(file));
}

/**
 * Whether a settings file may be written. The user's own is written through a link, as into dotfiles. A project's must
 * really lie in its `project`, since a cloned project could link it to any file.
 */
export function checkSettingsFile(file: string, project?: string): Result<true, 'blocked_path'> {
  try {
    const target = resolveWriteTarget(file);
    if (project === undefined || isInside(resolveWriteTarget(project), target)) return ok(true);
    return refuse('blocked_path', `${file} leads out of the project, to ${target}, so it is not written.`);
  } catch (error) {
    return refuse('blocked_path', `${file} is behind a link that cannot be followed: ${errorMessage(error)}.`);
  }
}

/**
 * The project that owns `entry`. That is a folder above the project if the entry is in one of its dot folders, as in a
 * repository's `.claude`. The user's own files have no project.
 */
export function findOwningProject(
  { project, home }: Environment,
  entry: string,
  follow = resolveWriteTarget,
): string | undefined {
  if (project === undefined) return undefined;
  for (const start of [project, follow(project)]) {
    let folder = start;
    while (!isInside(folder, entry) && folder !== path.dirname(folder)) folder = path.dirname(folder);
    const isProjectFile = folder === start || path.relative(folder, entry).startsWith('.');
    if (isProjectFile && !isInside(follow(folder), follow(home))) return folder;
  }
  return undefined;
}

/** The outermost project that owns these files, unless one of them is the user's own. */
export function findCommonProject(env: Environment, files: readonly string[]): string | undefined {
  const follow = memoize(resolveWriteTarget);
  const projects: string[] = [];
  for (const file of files) {
    const project = findOwningProject(env, file, follow);
    if (project === undefined) return undefined;
    projects.push(project);
  }
  return projects.sort()[0];
}

/** Whether a skill's file, or a folder that holds skills, may be written, by the same rule as a settings file. */
export const checkSkillPath = (env: Environment, entry: string) =>
  checkSettingsFile(entry, findOwningProject(env, entry));

/** Writing below a project that has moved would make its folder again, with nothing else in it. */
export function checkProjectIsThere(env: Environment, entries: readonly string[]): Result<true, 'project_gone'> {
  if (env.project === undefined || fs.existsSync(env.project)) return ok(true);
  // The agent may have been started below the repository's root, which then is what moved.
  let gone = env.project;
  while (!fs.existsSync(path.dirname(gone))) gone = path.dirname(gone);
  return entries.some((entry) => isInside(gone, entry))
    ? refuse('project_gone', `The project is no longer at ${shortPath(env, env.project)}.`)
    : ok(true);
}
