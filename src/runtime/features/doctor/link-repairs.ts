// Mends a link that leads nowhere, or that has become a text file.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, childPath, resolveLinks, tryLstat, tryStat } from '../../disk/files.ts';
import { findOwningProject } from '../../disk/write-target.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { readLinkText } from '../../scan/damage.ts';
import { readSomeEntries } from './content-checks.ts';
import type { Move } from './types.ts';

type Proposal = Omit<Move, 'code'> | undefined;

interface Surroundings {
  env: Environment;
  /** The skill files below a folder. */
  skillsBelow(folder: string): string[];
}

/** What lies there may be back when the drive is. */
const REMOVABLE = /^\/(Volumes|mnt|media|run\/media|net|Network)\//;

const relink = (link: string, linkTo: string, step: string): Proposal => ({
  step,
  moves: [
    { kind: 'trash', path: link },
    { kind: 'create', path: link, content: { linkTo } },
  ],
});

/** A cloned project must not get a link to any file of the user's by asking for it. */
function staysInItsProject(env: Environment, link: string, target: string): boolean {
  const project = findOwningProject(env, link);
  return project === undefined || isInside(resolveLinks(project), resolveLinks(target));
}

export function restoreLink(env: Environment, file: string): Proposal {
  const written = env.platform !== 'win32' && tryLstat(file)?.isFile() ? readLinkText(file) : undefined;
  if (written === undefined) return undefined;
  const target = path.resolve(resolveLinks(path.dirname(file)), written);
  const stats = tryStat(target);
  const isFitting = /\.md$/i.test(file) ? stats?.isFile() && /\.md$/i.test(target) : stats?.isDirectory();
  if (!isFitting || isInside(resolveLinks(target), resolveLinks(file))) return undefined;
  return staysInItsProject(env, file, target) ? relink(file, written, `make it a link to ${written}`) : undefined;
}

/**
 * The places that a dead link may have meant: its path as seen from a folder above it, as when it was made from there
 * or on another machine, and else the same name one folder up or further down, as when a collection is rearranged.
 */
function findMeantTargets(
  { env, skillsBelow }: Surroundings,
  link: string,
  target: string,
  fits: (file: string) => boolean,
): string[] {
  const top = resolveLinks(findOwningProject(env, link) ?? env.home);
  const bases = ancestorsOf(resolveLinks(path.dirname(link))).filter((folder) => isInside(top, folder));
  const parts = fs
    .readlinkSync(link)
    .split(/[\\/]/)
    .filter((part) => !['', '.', '..', '~'].includes(part));
  const ownParts = /\/SKILL\.md$/.test(target) ? 2 : 1;
  const unique = (files: string[]) => [...new Set(files.filter(fits).map(resolveLinks))];
  // A bare name would match any namesake, so at least one folder above it must match too.
  for (let from = 0; from < Math.max(parts.length - ownParts, 1); from++) {
    const found = unique(bases.map((base) => path.join(base, ...parts.slice(from))));
    if (found.length > 0) return found;
  }
  const holder =
    ancestorsOf(target)
      .slice(ownParts)
      .find((each) => tryStat(each)) ?? target;
  const own = path.join(...parts.slice(-ownParts));
  const near = unique([holder, path.dirname(holder)].map((folder) => path.join(folder, own)));
  // A home folder is too large to search, and holds namesakes that have nothing to do with the link.
  if (near.length > 0 || isInside(holder, resolveLinks(env.home))) return near;
  return unique(
    skillsBelow(holder)
      .map((file) => (ownParts > 1 ? file : path.dirname(file)))
      .filter((each) => each.endsWith(path.sep + own)),
  );
}

/** Points the link at the one place that it can have meant. With none, it drops the link of a skill. */
export function mendDeadLink(around: Surroundings, link: string, kind: 'skill' | 'root'): Proposal {
  const { env } = around;
  if (!tryLstat(link)?.isSymbolicLink() || tryStat(link)) return undefined;
  const folder = resolveLinks(path.dirname(link));
  const written = fs.readlinkSync(link);
  const target = path.resolve(folder, written);
  // The fault may lie in a link further on, or in a drive or a submodule that is not there just now.
  const lastFound = ancestorsOf(target).find((each) => tryLstat(each)) ?? target;
  const isEmpty = readSomeEntries(lastFound).length === 0;
  const mayReturn =
    (isEmpty && !(path.basename(lastFound) === 'skills' && tryStat(lastFound))) || REMOVABLE.test(target);
  if (mayReturn) return undefined;

  const fits = (file: string) => {
    if (/\.md$/.test(link)) return tryStat(file)?.isFile() === true;
    return kind === 'root' ? tryStat(file)?.isDirectory() === true : tryStat(childPath(file, SKILL_FILE)) !== undefined;
  };
  const [meant, another] = findMeantTargets(around, link, target, fits);
  if (meant && !another && staysInItsProject(env, link, meant) && !isInside(meant, folder)) {
    const linkTo = path.isAbsolute(written) && !findOwningProject(env, link) ? meant : path.relative(folder, meant);
    return relink(link, linkTo, `point it at ${linkTo}`);
  }
  // A project's link to a place outside it may work on a teammate's machine.
  if (meant || kind === 'root' || !staysInItsProject(env, link, lastFound)) return undefined;
  const isAllOfItsFolder =
    path.basename(link) === SKILL_FILE &&
    readSomeEntries(folder).length === 1 &&
    !/^skills?$/.test(path.basename(folder)) &&
    !tryLstat(path.dirname(link))?.isSymbolicLink();
  return {
    step: 'remove the dead link',
    moves: [{ kind: 'trash', path: isAllOfItsFolder ? path.dirname(link) : link }],
  };
}
