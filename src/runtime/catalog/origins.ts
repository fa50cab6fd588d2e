// Finds the origin of each skill: in a lock file, in its own frontmatter, or in the clone that it lies in. It runs no git.

import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, childPath, readIfPresent, resolveLinks, tryStat } from '../disk/files.ts';
import { findOwningProject } from '../disk/write-target.ts';
import { memoize, memoizeWeak } from '../model/collections.ts';
import { type Environment, isInside } from '../model/environment.ts';
import { gitOrigin, type Origin } from '../model/origin.ts';
import { type Discovery, describeOwner, type FoundSkill, realFileOf, SKILL_FILE } from '../model/skill.ts';
import { fingerprintOf } from '../scan/fingerprint.ts';
import { entryFinder, lockFileOf, originOfEntry, readLock } from '../settings/skill-lock.ts';
import type { LibraryView } from './view.ts';

/** `path.dirname` is measurably slower at ten thousand skills. Above the top it gives an empty text. */
const parentOf = (file: string) => file.slice(0, Math.max(file.lastIndexOf(path.sep), 0));

function readText(file: string): string | undefined {
  try {
    return readIfPresent(file)?.toString();
  } catch {
    return undefined;
  }
}

/** The origin of the working tree at `top`, from the files of its repository. Nothing if it has no remote. */
function readClone(top: string): Origin | undefined {
  // In a submodule or a linked worktree, .git is a file that names the real folder.
  const named = /^gitdir: (.+)/.exec(readText(childPath(top, '.git')) ?? '')?.[1];
  const own = path.resolve(top, named?.trim() ?? '.git');
  const common = path.resolve(own, readText(childPath(own, 'commondir'))?.trim() ?? '.');
  const config = readText(childPath(common, 'config')) ?? '';
  const remotes = [...config.matchAll(/^\s*\[remote "(.*)"\][^[]*?^\s*url\s*=\s*"?(.*?)"?\s*$/gm)];
  const url = (remotes.find(([, name]) => name === 'origin') ?? remotes[0])?.[2];
  if (!url) return undefined;
  const head = readText(childPath(own, 'HEAD'))?.trim() ?? '';
  const ref = /^ref: refs\/heads\/((?:(?!\.\.).)+)$/.exec(head)?.[1];
  const packed = () =>
    readText(childPath(common, 'packed-refs'))
      ?.split('\n')
      .find((line) => line.endsWith(` refs/heads/${ref}`));
  const tip = ref ? (readText(path.join(common, 'refs/heads', ref)) ?? packed()) : head;
  const commit = /^[\da-f]{40,64}/.exec(tip ?? '')?.[0];
  return {
    ...gitOrigin('clone', { url: url.startsWith('.') ? path.resolve(top, url) : url, ref, commit }),
    clone: top,
  };
}

/** Where the links among the user's dotfiles lead. A repository that holds such a file is the user's own. */
const findDotfileTargets = ({ home }: Environment) =>
  [home, path.join(home, '.config')].flatMap((folder) => {
    try {
      return fs
        .readdirSync(folder, { withFileTypes: true })
        .filter((entry) => entry.isSymbolicLink() && (folder !== home || entry.name.startsWith('.')))
        .map(({ name }) => resolveLinks(childPath(folder, name)));
    } catch {
      return [];
    }
  });

/** With `alone`, the skill's own folder may be the top of the clone. */
function cloneFinder({ env, host }: LibraryView): (folder: string, alone: boolean) => Origin | undefined {
  let own: string[] | undefined;
  const holdsOwnFiles = (top: string) => {
    const places = () => [env.home, env.project ?? env.home, ...host.roots(env).map((root) => root.path)];
    own ??= [...places().map(resolveLinks), ...findDotfileTargets(env)];
    const real = resolveLinks(top);
    return own.some((place) => isInside(real, place));
  };
  function cloneAround(folder: string): Origin | undefined {
    if (!fs.existsSync(childPath(folder, '.git'))) return above(parentOf(folder));
    const origin = holdsOwnFiles(folder) ? undefined : readClone(folder);
    return [folder, origin?.source ?? ''].some((name) => /dot-?files$/i.test(name)) ? undefined : origin;
  }
  const above = memoize((folder) => (folder ? cloneAround(folder) : undefined));
  return (folder, alone) => {
    const origin = alone ? cloneAround(folder) : above(parentOf(folder));
    return origin && { ...origin, folder: path.relative(origin.clone ?? folder, folder).replaceAll(path.sep, '/') };
  };
}

/** Gives the origin that a lock records for a skill. A lock that cannot be read records none. */
function lockFinder({ env, host }: LibraryView): (skill: FoundSkill) => Origin | undefined {
  const lockAt = memoize((file) => {
    const lock = readLock(env, file);
    return lock.ok && lock.value.bytes ? { lock: lock.value, findEntry: entryFinder(lock.value) } : undefined;
  });
  const [home, follow] = [resolveLinks(env.home), memoize(resolveLinks)];

  /** The lock that speaks for a folder of skills. A project's covers no folder deep inside it. */
  const lockOver = memoize((root) => {
    const project = findOwningProject(env, root, follow);
    const base = project ?? (isInside(home, root) ? home : env.home);
    const isRoot = /^(\.[^.].*[/\\])?skills?$/.test(path.relative(base, root));
    const found =
      isRoot || (!project && host.roots(env).some((each) => each.path === root))
        ? lockAt(lockFileOf(env, project))
        : undefined;
    return found && { ...found, shared: path.join(base, '.agents', 'skills') };
  });

  function originAt(file: string, skill: FoundSkill): Origin | undefined {
    const folder = parentOf(file);
    const root = parentOf(folder);
    const [found, id] = [lockOver(root), folder.slice(root.length + 1)];
    const name = found?.findEntry(id);
    if (!found || name === undefined || !file.endsWith(SKILL_FILE)) return undefined;
    // The entry is for the copy in .agents, if there is one. Another skill of that name is not the same for that.
    const shared = childPath(childPath(found.shared, id), SKILL_FILE);
    const isNamesake =
      shared !== file &&
      resolveLinks(shared) !== resolveLinks(file) &&
      (readText(shared) ?? readText(file)) !== readText(skill.path);
    return isNamesake ? undefined : originOfEntry(found.lock, name);
  }

  return (skill) => (skill.realPath ? originAt(skill.realPath, skill) : undefined) ?? originAt(skill.path, skill);
}

/** The user's lock, and those of the project and of each folder above it that may own skills. */
export const lockFilesOf = (env: Environment) => [
  ...(env.project ? ancestorsOf(env.project) : [])
    .filter((folder) => !isInside(folder, env.home))
    .map((folder) => lockFileOf(env, folder)),
  lockFileOf(env, undefined),
];

function originFinder(view: LibraryView, hasLock: boolean) {
  const [inLock, inClone] = [hasLock ? lockFinder(view) : undefined, cloneFinder(view)];
  const finder = (alone: boolean) => {
    const found = new Map<string, Origin | undefined>();
    return (skill: FoundSkill) => {
      if (skill.bodiless || describeOwner(skill)) return undefined;
      if (!found.has(skill.ref))
        found.set(skill.ref, inLock?.(skill) ?? skill.origin ?? inClone(parentOf(realFileOf(skill)), alone));
      return found.get(skill.ref);
    };
  };
  return { any: finder(true), shared: finder(false) };
}

// Switching a skill makes a new view of the same discovery, for which no folder need be looked at again.
const known = new WeakMap<Discovery, { stamp: string; finder: ReturnType<typeof originFinder> }>();

const finderOf = memoizeWeak((view: LibraryView) => {
  const stats = lockFilesOf(view.env).map(tryStat);
  const stamp = stats.map((each) => each && fingerprintOf(each)).join(' ');
  const last = known.get(view.discovery);
  const finder = last?.stamp === stamp ? last.finder : originFinder(view, stats.some(Boolean));
  known.set(view.discovery, { stamp, finder });
  return finder;
});

/** Where a skill came from. A link has the origin of the copy that it leads to. What belongs to a plugin or the agent has none. */
export const originOf = (view: LibraryView, skill: FoundSkill) => finderOf(view).any(skill);

/**
 * As `originOf`, but blind to a skill whose own folder is a clone. That saves a look at every folder, where only what skills
 * have in common matters.
 */
export const sharedOriginFinder = (view: LibraryView) => finderOf(view).shared;
