// Where pi keeps its files, and how it reads a path that someone has written.
import fs from 'node:fs';
import path from 'node:path';
import { resolveStartFolder } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { HostOutline } from '../../model/host.ts';

export const LABEL = 'pi';

export function expandPath(written: string, home: string): string {
  if (written === '~' || written.startsWith('~/')) return path.join(home, written.slice(1));
  return written.startsWith('file:///') ? decodeURI(written.slice('file://'.length)) : written;
}

export const resolvePath = (written: string, base: string, home: string) =>
  path.resolve(base, expandPath(written.trim(), home));

/** The user's own folder. */
export function agentFolder(env: Environment): string {
  const given = env.variables.PI_CODING_AGENT_DIR;
  return given ? resolvePath(given, resolveStartFolder(env), env.home) : path.join(env.home, '.pi', 'agent');
}

/** pi looks for this folder only where it starts. */
export const projectFolder = (env: Environment) => env.project && path.join(resolveStartFolder(env), '.pi');

export const outline = {
  id: 'pi',
  label: LABEL,
  isSetUp: (env) => ['auth.json', 'sessions'].some((name) => fs.existsSync(path.join(agentFolder(env), name))),
  ownFolders: (env) =>
    [projectFolder(env), agentFolder(env)].flatMap((folder) => (folder ? path.join(folder, 'skills') : [])),
} satisfies HostOutline;
