// Where skills lie: the roots that take a new one, the folder that is a skill's own, and the paths that lead to it.
import fs from 'node:fs';
import path from 'node:path';
import type { Row } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { resolveLinks, tryLstat } from '../../disk/files.ts';
import { resolveWriteTarget } from '../../disk/write-target.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { describeOwner, MISNAMED_SKILL_FILE, type Root, SKILL_FILE } from '../../model/skill.ts';

export const nameOfRoot = ({ scope, source }: Root) => `${scope}:${source}`;

/** The roots that a skill may be added to: the agent's own first, and among equals the user's before the project's. */
export function writableRoots(host: Host, env: Environment): Root[] {
  const rank = ({ scope, source }: Root) => 2 * Number(source !== host.ownSource) + Number(scope !== 'user');
  return host
    .roots(env)
    .filter((root) => !describeOwner(root) && /[\\/]skills$/.test(root.path))
    .filter(({ scope }) => scope !== 'project' || env.project !== undefined)
    .sort((a, b) => rank(a) - rank(b));
}

/** The workspace of an agent that has one counts as the project only where skilltop is started in it. */
const isProjects = ({ project }: Environment, { scope, path: folder }: Root) =>
  scope === 'project' ||
  (scope === 'workspace' && project !== undefined && isInside(resolveLinks(project), resolveRoot(folder)));

/** Whether the project's skills and files mean anything to the agent. */
export const worksInProject = (host: Host, env: Environment) =>
  !host.hasOwnWorkspace || host.roots(env).some((root) => isProjects(env, root));

export const describeOwnWorkspace = ({ label }: Host) =>
  `${label} works in a folder of its own, and reads no skills of this project.`;

export interface RootChoice {
  /** `scope:source`, or a scope. */
  root?: string;
  /** By default, the user's. */
  scope?: string;
}

/** Refuses a root in which the agent would not see a new skill. */
export function chooseRoot({ host, env, inventory }: LibraryView, { root, scope = 'user' }: RootChoice): Result<Root> {
  const roots = writableRoots(host, env);
  const wanted = root ?? scope;
  const found = roots.find((each) =>
    wanted === 'project' ? isProjects(env, each) : nameOfRoot(each) === wanted || each.scope === wanted,
  );
  if (!found && wanted === 'project' && host.hasOwnWorkspace) return refuse('no_root', describeOwnWorkspace(host));
  if (!found)
    return refuse(
      'no_root',
      `${host.label} reads no root "${wanted}" here. It reads ${roots.map(nameOfRoot).join(', ')}.`,
    );
  const unusable = inventory.diagnostics.find(({ path }) => path === found.path);
  const cause = unusable ? `${unusable.message} ${unusable.remedy}` : host.whyIgnored?.(env, found);
  return cause
    ? refuse('ignored_root', `${host.label} would not see it in ${shortPath(env, found.path)}. ${cause}`)
    : ok(found);
}

/** A root need not exist yet, and one behind a broken link stays as it is written. */
export function resolveRoot(root: string): string {
  try {
    return resolveWriteTarget(root);
  } catch {
    return root;
  }
}

/** The path under which an agent knows each of its roots, by the real one. */
export const rootsByRealPath = memoizeWeak(
  ({ host, env }: LibraryView) => new Map(host.roots(env).map((root) => [resolveRoot(root.path), root.path])),
);

const rootsInnermostFirst = memoizeWeak(({ host, env }: LibraryView) =>
  host
    .roots(env)
    .map((root) => root.path)
    .sort((a, b) => b.length - a.length),
);

/** The path of the root in which a row was found. */
export const enclosingRoot = (view: LibraryView, row: Row) =>
  rootsInnermostFirst(view).find((root) => isInside(root, row.path));

/** The folder that is the skill's own. A command file has none, nor has a file that lies directly in a root. */
export function findOwnFolder(view: LibraryView, row: Row): string | undefined {
  const [folder, name] = [path.dirname(row.path), path.basename(row.path)];
  const root = enclosingRoot(view, row);
  if (folder === root) return undefined;
  if (name === SKILL_FILE) return folder;
  const isMisnamed = MISNAMED_SKILL_FILE.test(name) && /[\\/]skills?$/.test(root ?? '');
  return isMisnamed && !tryLstat(path.join(folder, SKILL_FILE)) ? folder : undefined;
}

/** Resolves the links in the path of an entry's folder. If the entry is a link itself, the result is that link. */
export const resolveParent = (entry: string) => path.join(resolveLinks(path.dirname(entry)), path.basename(entry));

/**
 * Makes a test of whether a path would break if these entries were removed: it is one of them, lies in one, or leads
 * to one by a link. Each entry is given as `resolveParent` returns it.
 */
export function breakageTest(removed: ReadonlySet<string>): (entry: string) => boolean {
  const known = new Map<string, boolean>();
  return function wouldBreak(entry): boolean {
    const answer = known.get(entry);
    if (answer !== undefined || entry === path.dirname(entry)) return answer ?? false;
    // A provisional answer ends a loop of links.
    known.set(entry, false);
    const real = resolveParent(entry);
    const target = tryLstat(real)?.isSymbolicLink() && path.resolve(path.dirname(real), fs.readlinkSync(real));
    const breaks = removed.has(real) || wouldBreak(path.dirname(entry)) || (!!target && wouldBreak(target));
    known.set(entry, breaks);
    return breaks;
  };
}
