import fs from 'node:fs';
import type { Environment } from '../environment.ts';

export function realOrSame(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return file;
  }
}

/** As the agent's process would see it, without links. */
export const startFolderOf = (env: Environment) => realOrSame(env.project ?? env.home);
