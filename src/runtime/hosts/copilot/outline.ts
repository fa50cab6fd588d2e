// Where Copilot CLI keeps its files, and the folders above its start in which it looks for skills.
import fs from 'node:fs';
import path from 'node:path';
import {
  ancestorsOf,
  ancestorsUpTo,
  resolveLinks,
  resolveStartFolder,
  resolveVariablePath,
  tryStat,
} from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { HostOutline } from '../../model/host.ts';

export const LABEL = 'Copilot CLI';

export const copilotPath = (env: Environment, name: string) =>
  path.join(resolveVariablePath(env, 'COPILOT_HOME') ?? path.join(env.home, '.copilot'), name);

const isRepository = (folder: string) =>
  tryStat(path.join(folder, '.git'))?.isFile() || fs.existsSync(path.join(folder, '.git', 'HEAD'));

/** The start folder and each one above it, up to the top of the repository. Outside one, up to the home folder. */
export function findChain(env: Environment): { folders: string[]; repository?: string } {
  const start = resolveStartFolder(env);
  const repository = ancestorsOf(start).find(isRepository);
  const top = repository ?? resolveLinks(env.home);
  return { folders: ancestorsUpTo(start, (folder) => folder === top), repository };
}

export const outline = {
  id: 'copilot',
  label: LABEL,
  // Settings and skills are no sign of the agent, since skilltop may have created them.
  isSetUp: (env) => ['config.json', 'session-state'].some((name) => fs.existsSync(copilotPath(env, name))),
  ownFolders: (env) => [
    ...(env.project === undefined ? [] : findChain(env).folders).map((folder) =>
      path.join(folder, '.github', 'skills'),
    ),
    ...['skills', 'installed-plugins'].map((name) => copilotPath(env, name)),
  ],
} satisfies HostOutline;
