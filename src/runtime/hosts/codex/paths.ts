// Where Codex keeps its files, and which folders it counts as the project.
import path from 'node:path';
import { ancestorsOf, readStart, resolveStartFolder, tryStat } from '../../disk/files.ts';
import { type Environment, programDataFolder } from '../../model/environment.ts';

export const LABEL = 'Codex';
export const CONFIG_FILE = 'config.toml';

export const codexHomePath = ({ variables: { CODEX_HOME }, home, project }: Environment) =>
  CODEX_HOME ? path.resolve(project ?? home, CODEX_HOME) : path.join(home, '.codex');

export const userConfigPath = (env: Environment) => path.join(codexHomePath(env), CONFIG_FILE);

export const bundledRootPath = (env: Environment) => path.join(codexHomePath(env), 'skills', '.system');

/**
 * Codex keeps its helper programs in a folder of its home, which it puts on the PATH of each process that it starts.
 */
const HELPER_FOLDER = /^(.+)[\\/]tmp[\\/]arg0(?:-\w+)?[\\/]codex-arg0\w+$/;

/** Codex does not pass CODEX_HOME on to an MCP server, which would then follow the switches of another home. */
export function withClientHome(env: Environment): Environment {
  if (env.variables.CODEX_HOME) return env;
  const folders = env.variables.PATH?.split(path.delimiter) ?? [];
  const CODEX_HOME = folders.map((folder) => HELPER_FOLDER.exec(folder)?.[1]).find(Boolean);
  return { ...env, variables: { ...env.variables, CODEX_HOME } };
}

export const projectConfigPath = (folder: string) => path.join(folder, '.codex', CONFIG_FILE);

/** The machine-wide folder. A throwaway home, such as the demo's, has none unless one is given. */
export function adminPath(env: Environment): string | undefined {
  const usual = env.platform === 'win32' ? path.join(programDataFolder(env), 'OpenAI', 'Codex') : '/etc/codex';
  return env.options.admin ?? (env.isThrowaway ? undefined : usual);
}

/** From the start folder up to the nearest one with a marker. Without any, only the start folder. */
function findUpToMarker(
  env: Environment,
  markers: readonly string[],
  has: (folder: string, marker: string) => unknown,
) {
  const ancestors = ancestorsOf(resolveStartFolder(env));
  const top = ancestors.findIndex((folder) => markers.some((marker) => has(folder, marker)));
  return ancestors.slice(0, Math.max(top, 0) + 1);
}

/** The folders whose `.agents` counts, nearest first. */
export const findAgentsFolders = (env: Environment, markers: readonly string[]) =>
  findUpToMarker(env, markers, (folder, marker) => tryStat(path.join(folder, marker)));

/** The folders whose `.codex` counts, nearest first. Here a `.git` folder marks a project only with a HEAD in it. */
export const findCodexFolders = (env: Environment, markers: readonly string[]) =>
  findUpToMarker(env, markers, (folder, marker) =>
    marker === '.git' && tryStat(path.join(folder, marker))?.isDirectory()
      ? tryStat(path.join(folder, marker, 'HEAD'))
      : tryStat(path.join(folder, marker)),
  );

const GIT_FILE_BYTES = 4096;

/** The repository's main checkout, whose trust a linked worktree shares. */
export function findMainCheckout(env: Environment): string | undefined {
  const top = findCodexFolders(env, ['.git']).at(-1) as string;
  try {
    const pointer = readStart(path.join(top, '.git'), GIT_FILE_BYTES).bytes.toString();
    const checkout = /^gitdir:\s*(.*)[\\/]\.git[\\/]worktrees[\\/][^\\/]+$/.exec(pointer.trim())?.[1];
    return checkout && path.resolve(top, checkout);
  } catch {
    return top;
  }
}
