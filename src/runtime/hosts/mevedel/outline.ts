// niwa was called mevedel. The id stays, since command lines, skilltop.yaml and the journal hold it.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf } from '../../disk/files.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import type { HostOutline } from '../../model/host.ts';
import { existsWithoutSignature } from '../../settings/store.ts';

export const LABEL = 'niwa';
export const OWN_FOLDER = '.niwa';
export const FORMER_FOLDER = '.mevedel';

/** Emacs counts a git submodule as part of the repository around it. */
function isRepository(folder: string): boolean {
  const git = path.join(folder, '.git');
  if (!fs.existsSync(git)) return fs.existsSync(path.join(folder, '.hg'));
  try {
    return (
      !fs.statSync(git).isFile() || !/^gitdir: .*\.git\/(worktrees\/.*)?modules\//.test(fs.readFileSync(git, 'utf8'))
    );
  } catch {
    return true;
  }
}

/** What niwa takes for the project: the repository, else the nearest folder that it has marked, else the start. */
export function findWorkspace({ project, home, isThrowaway }: Environment): string | undefined {
  if (project === undefined) return undefined;
  const folders = ancestorsOf(project).filter((folder) => !isThrowaway || isInside(home, folder));
  const isMarked = (folder: string) => fs.existsSync(path.join(folder, OWN_FOLDER, 'workspace-id'));
  return folders.find(isRepository) ?? folders.find(isMarked) ?? project;
}

export const stateFileIn = (workspace: string) => path.join(workspace, OWN_FOLDER, 'skills-state.eld');

export const formerStateFileIn = (base: string) => path.join(base, FORMER_FOLDER, 'skills-state.el');

const WRITTEN_AT_HOME = ['plugin-consent.eld', 'trusted-hooks.eld', 'permissions.eld'];
const WRITTEN_IN_WORKSPACE = ['workspace-id', 'sessions'];

function isSetUp(env: Environment): boolean {
  const has = (base: string, names: readonly string[]) =>
    names.some((name) => fs.existsSync(path.join(base, OWN_FOLDER, name)));
  if (has(env.home, WRITTEN_AT_HOME) || existsWithoutSignature(formerStateFileIn(env.home))) return true;
  const workspace = findWorkspace(env);
  return !!workspace && (has(workspace, WRITTEN_IN_WORKSPACE) || existsWithoutSignature(stateFileIn(workspace)));
}

export const outline = {
  id: 'mevedel',
  label: LABEL,
  shortName: LABEL,
  isSetUp,
  ownFolders: (env) =>
    [findWorkspace(env) ?? [], env.home]
      .flat()
      .flatMap((base) => [OWN_FOLDER, FORMER_FOLDER].map((folder) => path.join(base, folder, 'skills'))),
} satisfies HostOutline;
