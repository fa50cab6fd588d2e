import fs from 'node:fs';
import path from 'node:path';
import { resolveStartFolder } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { HostOutline } from '../../model/host.ts';

/** A path as Qwen Code takes it from a variable or a setting: below `~`, or relative to the start folder. */
export function resolveGivenPath(env: Environment, given: string): string {
  const [, belowHome] = /^(?:~|%userprofile%)((?:[/\\].*)?)$/is.exec(given) ?? [];
  return belowHome === undefined
    ? path.resolve(resolveStartFolder(env), given)
    : path.resolve(env.home, ...belowHome.split(/[/\\]/));
}

/** A file in the agent's own folder. */
export const qwenPath = (env: Environment, ...names: string[]) =>
  path.join(resolveGivenPath(env, env.variables.QWEN_HOME || '~/.qwen'), ...names);

export const outline = {
  id: 'qwen',
  label: 'Qwen Code',
  // Settings and skills are no sign of the agent, since skilltop may have created them.
  isSetUp: (env) =>
    ['projects', 'extension-store', 'installation_id'].some((name) => fs.existsSync(qwenPath(env, name))),
  ownFolders: (env) => [
    ...(env.project ? [path.join(env.project, '.qwen', 'skills')] : []),
    qwenPath(env, 'skills'),
    qwenPath(env, 'extensions'),
  ],
} satisfies HostOutline;

export const LABEL = outline.label;
