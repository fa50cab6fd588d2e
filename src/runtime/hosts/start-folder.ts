import path from 'node:path';
import type { Environment } from '../environment.ts';
import { realOrSame } from '../files.ts';

/** As the agent's process would see it, without links. */
export const startFolderOf = (env: Environment) => realOrSame(env.project ?? env.home);

/** The folder and each one above it, nearest first. */
export function ancestorsOf(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}
