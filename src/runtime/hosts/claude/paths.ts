// Where Claude Code keeps its settings, its state and its roots.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, readStart, resolveLinks, resolveStartFolder } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { Root } from '../../model/skill.ts';
import type { SettingsFile } from '../../settings/store.ts';

export const LABEL = 'Claude Code';
export const CHECKED_VERSION = '2.1.358';

/** The settings layers that skilltop writes, from the one that wins to the lowest. */
export const LAYERS = ['local', 'project', 'user'] as const;

export type RootKind = 'skills' | 'commands' | 'workflows';

interface RootFolder extends Root {
  kind: RootKind;
}

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

function managedPath({ options, isThrowaway, home, platform }: Environment): string {
  if (options.managed) return options.managed;
  return isThrowaway ? path.join(home, '.claude-managed') : (MANAGED_FOLDERS[platform] ?? '/etc/claude-code');
}

export const configPath = ({ variables, project, home }: Environment) =>
  path.resolve(project ?? home, variables.CLAUDE_CONFIG_DIR || path.join(home, '.claude'));

export const stateFilePath = (env: Environment) =>
  path.join(env.variables.CLAUDE_CONFIG_DIR ? configPath(env) : env.home, '.claude.json');

export const loginFilePath = (env: Environment) => path.join(configPath(env), '.credentials.json');

export const dropInsPath = (env: Environment) => path.join(managedPath(env), 'managed-settings.d');

export const transcriptsPath = (env: Environment) => path.join(configPath(env), 'projects');

/** The folders in which the client looks for project files. */
interface Ancestry {
  /** From the start folder up to the repository's root, and never the home folder. */
  folders: string[];
  repository?: string;
  /** Set where the repository is a linked worktree. */
  mainCheckout?: string;
}

function readAncestry(env: Environment): Ancestry {
  const home = resolveLinks(env.home);
  const folders: string[] = [];
  for (let at = resolveStartFolder(env); at !== home && at !== folders.at(-1); at = path.dirname(at)) {
    folders.push(at);
    if (fs.existsSync(path.join(at, '.git'))) return { folders, repository: at, mainCheckout: findMainCheckout(at) };
  }
  return { folders };
}

const LONGEST_GIT_POINTER = 4096;

/** The main checkout of a linked git worktree. Nothing for any other repository. */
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

/**
 * The folder that identifies a project: the same for a repository, its subfolders and all its worktrees. Outside a
 * repository, it is the folder itself.
 */
export function findCheckout(folder: string): string {
  const repository = ancestorsOf(folder).find((at) => fs.existsSync(path.join(at, '.git')));
  return resolveLinks(repository ? (findMainCheckout(repository) ?? repository) : folder);
}

/**
 * The managed settings, the winning file first: drop-in files beat the main one, and a later name beats an earlier one.
 */
function findManagedFiles(env: Environment): string[] {
  const dropIns = listPaths(dropInsPath(env)).filter((file) => /^[^.].*\.json$/.test(path.basename(file)));
  return [...dropIns.sort().reverse(), path.join(managedPath(env), 'managed-settings.json')];
}

/** All settings files, the winning one first. Of two local files, the repository's wins and is the one to write. */
export function findSettingsFiles(env: Environment): SettingsFile[] {
  const { repository, mainCheckout } = readAncestry(env);
  const start = resolveStartFolder(env);
  const inProject = (layer: string, project: string, name: string): SettingsFile => ({
    layer,
    path: path.join(project, '.claude', name),
    project,
  });
  const user: SettingsFile = { layer: 'user', path: path.join(configPath(env), 'settings.json') };
  const shared = inProject('project', start, 'settings.json');
  return [
    ...findManagedFiles(env).map((file): SettingsFile => ({ layer: 'managed', path: file })),
    ...[...new Set([mainCheckout ?? repository ?? start, start])].map((folder) =>
      inProject('local', folder, 'settings.local.json'),
    ),
    ...(resolveLinks(path.dirname(shared.path)) === resolveLinks(path.dirname(user.path)) ? [] : [shared]),
    user,
  ];
}

function findRootsOfKind<Kind extends string>(env: Environment, ancestry: Ancestry, kind: Kind) {
  const { folders, repository, mainCheckout } = ancestry;
  const makeRoot = (scope: string, folder: string, suffix = '') => ({
    kind,
    scope,
    source: `${kind === 'skills' ? 'claude' : kind}${suffix}`,
    path: path.join(folder, kind),
  });
  const project = folders.map((folder, up) => makeRoot('project', path.join(folder, '.claude'), up ? `-up${up}` : ''));
  if (repository && mainCheckout && !fs.existsSync(path.join(repository, '.claude', kind)))
    project.push(makeRoot('project', path.join(mainCheckout, '.claude'), '-main'));
  const user = makeRoot('user', configPath(env));
  const managed = makeRoot('managed', path.join(managedPath(env), '.claude'));
  if (kind === 'workflows') return [...project, user];
  return kind === 'agents' ? [managed, ...project, user] : [managed, user, ...project];
}

/** The roots of skills, commands and workflows, each kind in order of precedence. */
export function findRootFolders(env: Environment): RootFolder[] {
  const ancestry = readAncestry(env);
  return (['skills', 'commands', 'workflows'] as const).flatMap((kind) => findRootsOfKind(env, ancestry, kind));
}

/** The folders of agent definitions, in order of precedence. */
export const findAgentRoots = (env: Environment): Root[] => findRootsOfKind(env, readAncestry(env), 'agents');

/** The size in bytes above which the client skips a file in a root. */
export const LARGEST_FILE = 1_000_000;

/**
 * The paths of a folder's entries, or none if it cannot be read. This bypasses the scanner, so nothing watches the
 * folder.
 */
export function listPaths(folder: string): string[] {
  try {
    return fs.readdirSync(folder).map((name) => folder + path.sep + name);
  } catch {
    return [];
  }
}

/**
 * Sorts items into the order in which the file system lists their names. The client keeps that order wherever it does
 * not sort.
 */
export function inStoredOrder<Item>(folder: string, items: readonly Item[], nameOf: (item: Item) => string): Item[] {
  if (items.length < 2) return [...items];
  const positions = new Map<string, number>();
  // `readdirSync` would not do, since it sorts its result.
  const reader = fs.opendirSync(folder);
  try {
    for (let entry = reader.readSync(); entry; entry = reader.readSync()) positions.set(entry.name, positions.size);
  } finally {
    reader.closeSync();
  }
  return items.toSorted((a, b) => (positions.get(nameOf(a)) ?? 0) - (positions.get(nameOf(b)) ?? 0));
}
