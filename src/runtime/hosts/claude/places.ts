import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { ancestorsOf, readStart, realOrSame, resolveStartFolder } from '../../files.ts';
import type { Root } from '../../model/skill.ts';
import type { SettingsFile } from '../../settings/store.ts';
import { listPaths } from './folder.ts';

export const LABEL = 'Claude Code';
export const CHECKED_VERSION = '2.1.358';

/** The ones that skilltop writes, highest first. */
export const LAYERS = ['local', 'project', 'user'] as const;

export type RootKind = 'skills' | 'commands' | 'workflows';

export interface RootFolder extends Root {
  kind: RootKind;
}

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

function managedFolderOf({ options, isThrowaway, home, platform }: Environment): string {
  if (options.managed) return options.managed;
  return isThrowaway ? path.join(home, '.claude-managed') : (MANAGED_FOLDERS[platform] ?? '/etc/claude-code');
}

export const configFolderOf = ({ variables, project, home }: Environment) =>
  path.resolve(project ?? home, variables.CLAUDE_CONFIG_DIR || path.join(home, '.claude'));

export const stateFileOf = (env: Environment) =>
  path.join(env.variables.CLAUDE_CONFIG_DIR ? configFolderOf(env) : env.home, '.claude.json');

export const loginFileOf = (env: Environment) => path.join(configFolderOf(env), '.credentials.json');

export const dropInFolderOf = (env: Environment) => path.join(managedFolderOf(env), 'managed-settings.d');

export const transcriptsFolderOf = (env: Environment) => path.join(configFolderOf(env), 'projects');

interface Ancestry {
  /** From the start folder up to the repository's root, and never the home folder. */
  folders: string[];
  repository?: string;
  /** Where the repository is a linked worktree. */
  mainCheckout?: string;
}

function readAncestry(env: Environment): Ancestry {
  const home = realOrSame(env.home);
  const folders: string[] = [];
  for (let at = resolveStartFolder(env); at !== home && at !== folders.at(-1); at = path.dirname(at)) {
    folders.push(at);
    if (fs.existsSync(path.join(at, '.git'))) return { folders, repository: at, mainCheckout: findMainCheckout(at) };
  }
  return { folders };
}

const LONGEST_GIT_POINTER = 4096;

function findMainCheckout(repository: string): string | undefined {
  const pointerIn = (folder: string, name: string) => {
    const text = readStart(path.join(folder, name), LONGEST_GIT_POINTER).bytes.toString();
    return path.resolve(folder, text.replace(/^gitdir:/, '').trim());
  };
  try {
    const common = pointerIn(pointerIn(repository, '.git'), 'commondir');
    return path.basename(common) === '.git' ? path.dirname(common) : undefined;
  } catch {
    // .git is a folder, or a submodule's pointer.
    return undefined;
  }
}

/** One folder for a repository, its subfolders and all its worktrees. Outside a repository, the folder itself. */
export function findCheckout(folder: string): string {
  const repository = ancestorsOf(folder).find((at) => fs.existsSync(path.join(at, '.git')));
  return realOrSame(repository ? (findMainCheckout(repository) ?? repository) : folder);
}

/** Highest first: the drop-in files beat the main one, and a later name beats an earlier one. */
function managedFilesOf(env: Environment): string[] {
  const dropIns = listPaths(dropInFolderOf(env)).filter((file) => /^[^.].*\.json$/.test(path.basename(file)));
  return [...dropIns.sort().reverse(), path.join(managedFolderOf(env), 'managed-settings.json')];
}

/** Highest first. Of two local files, the repository's wins and is the one to write. */
export function settingsPlaces(env: Environment): SettingsFile[] {
  const { repository, mainCheckout } = readAncestry(env);
  const start = resolveStartFolder(env);
  const inProject = (layer: string, project: string, name: string): SettingsFile => ({
    layer,
    path: path.join(project, '.claude', name),
    project,
  });
  const user: SettingsFile = { layer: 'user', path: path.join(configFolderOf(env), 'settings.json') };
  const shared = inProject('project', start, 'settings.json');
  return [
    ...managedFilesOf(env).map((file): SettingsFile => ({ layer: 'managed', path: file })),
    ...[...new Set([mainCheckout ?? repository ?? start, start])].map((folder) =>
      inProject('local', folder, 'settings.local.json'),
    ),
    ...(realOrSame(path.dirname(shared.path)) === realOrSame(path.dirname(user.path)) ? [] : [shared]),
    user,
  ];
}

function rootsOfKind<Kind extends string>(env: Environment, ancestry: Ancestry, kind: Kind) {
  const { folders, repository, mainCheckout } = ancestry;
  const rootIn = (scope: string, folder: string, suffix = '') => ({
    kind,
    scope,
    source: `${kind === 'skills' ? 'claude' : kind}${suffix}`,
    path: path.join(folder, kind),
  });
  const project = folders.map((folder, up) => rootIn('project', path.join(folder, '.claude'), up ? `-up${up}` : ''));
  if (repository && mainCheckout && !fs.existsSync(path.join(repository, '.claude', kind)))
    project.push(rootIn('project', path.join(mainCheckout, '.claude'), '-main'));
  const user = rootIn('user', configFolderOf(env));
  const managed = rootIn('managed', path.join(managedFolderOf(env), '.claude'));
  if (kind === 'workflows') return [...project, user];
  return kind === 'agents' ? [managed, ...project, user] : [managed, user, ...project];
}

/** Within each kind, in order of precedence. */
export function findRootFolders(env: Environment): RootFolder[] {
  const ancestry = readAncestry(env);
  return (['skills', 'commands', 'workflows'] as const).flatMap((kind) => rootsOfKind(env, ancestry, kind));
}

/** The folders of agent definitions, in order of precedence. */
export const findAgentRoots = (env: Environment): Root[] => rootsOfKind(env, readAncestry(env), 'agents');
