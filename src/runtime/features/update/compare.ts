// Compares installed skills with one source as it is now, and finds the base of each that is behind.

import path from 'node:path';
import { resolveLinks, tryLstat } from '../../disk/files.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import type { Origin } from '../../model/origin.ts';
import { errorMessage, type Refusal, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { runGit } from '../sources/git.ts';
import { isUnshared, type LockRecord, rootsOfAllHosts } from '../sources/locks.ts';
import type { Resolved } from '../sources/repository.ts';
import type { FileTree } from '../sources/tree.ts';
import { readFolder } from './folder.ts';
import type { Installed } from './installed.ts';
import { asInstalled, asPlainFiles, inStyleOfGh, withGhKeys } from './installers.ts';
import type { Tree } from './merge.ts';
import {
  findMoved,
  type History,
  hashTree,
  hasSkill,
  identityOf,
  readVersions,
  signatureOf,
  type Version,
} from './upstream.ts';

/** A newer version, and what it takes to merge and record it. */
export interface NewVersion {
  state: 'behind';
  /** Absent where the installed version is not known. */
  base?: Tree;
  theirs: Tree;
  from?: string;
  to?: string;
  notes: string[];
  record?: LockRecord;
  /** Writes the new origin into a skill that holds its own. */
  stamp?(tree: Tree): Tree;
}

/** A `skipped` skill can have no update as things are. For a `failed` one, its source could not be asked. */
export type UpdateStatus =
  | NewVersion
  | { state: 'current' }
  | { state: 'pinned' | 'gone'; message: string }
  | { state: 'skipped' | 'failed'; refusal: Refusal };

export type Tracked = Installed & { origin: Origin };

export interface CheckOptions extends JobOptions {
  /** The branch, tag or commit to follow from now on. */
  ref?: string;
}

export const CURRENT = { state: 'current' } as const;

/** A skill that its upstream had from `gh skill` holds that tool's keys too, and those say nothing of this copy. */
export const isFromGh = ({ skill, origin }: Tracked) =>
  skill.origin?.via === 'gh' && skill.origin.source === origin.source;

/** A source as it is now. One in a local folder has no commit, and has a history only if it lies in a repository. */
export interface Upstream {
  tree: FileTree;
  tip?: Resolved;
  history?: History;
  /** Searches the history by the recorded hash. */
  search(origin: Origin, mine: Tree): Promise<(Version & { commit: string }) | undefined>;
}

async function findBase(
  { origin }: Tracked,
  source: Upstream,
  mine: Tree,
): Promise<Partial<Version & { commit: string }>> {
  const { commit, folder, hash } = origin;
  const isCached = commit && folder !== undefined && (await source.history?.repository.hasCommits([commit]));
  const recorded = isCached ? await source.history?.versionAt(commit, folder) : undefined;
  if (recorded && (!hash || recorded.ids.includes(hash))) return recorded;
  return (await source.search(origin, mine)) ?? (hashTree(mine) === hash ? { files: mine } : (recorded ?? {}));
}

/** Without a commit, only the hash tells, which overlooks execute bits. */
const isInstalled = ({ origin, folder, view }: Tracked, { ids, files }: Version) =>
  ids.includes(origin.hash ?? '') &&
  (view.env.platform === 'win32' ||
    [...files].every(
      ([name, { kind }]) => kind !== 'executable' || (tryLstat(path.join(folder, name))?.mode ?? 0o100) & 0o100,
    ));

/** A stranger can guess where the user keeps a private skill, and name that in a lock. An install never records such a source. */
function isUsersOwn({ origin: { lock, localPath }, view }: Tracked, folder: string): boolean {
  const place = localPath && resolveLinks(path.join(localPath, folder));
  if (!lock || !place || !isUnshared(lock.file, { localPath: place })) return false;
  return rootsOfAllHosts(view.env).some(
    (root) => isInside(root, path.join(localPath, folder)) || isInside(resolveLinks(root), place),
  );
}

async function findNewVersion(
  each: Tracked,
  source: Upstream,
  found: Version | undefined,
  ref?: string,
): Promise<UpdateStatus> {
  const { origin } = each;
  const { tree, tip, history } = source;
  const mine = readFolder(each.folder, () => false);
  const base = await findBase(each, source, mine);
  const known = (base.files ?? mine).get(SKILL_FILE)?.bytes;
  const earlier = base.commit && history ? await history.treeAt(base.commit) : undefined;
  const folder = found?.folder ?? (await findMoved(tree, origin, known, earlier));
  if (folder === undefined) return { state: 'gone', message: 'Upstream no longer has it. It is kept as it is.' };
  if (isUsersOwn(each, folder))
    return {
      state: 'skipped',
      refusal: refuse(
        'bad_source',
        "The project's lock names a skill of your own as its source, which is not copied into a project.",
      ),
    };
  const version = found ?? ((await readVersions(tree, [folder]))[0] as Version);
  if (origin.folder === undefined && ref === undefined && isInstalled(each, version)) return CURRENT;

  const notes = version.leftOut.map((cause) => `Left out: ${cause}.`);
  if (!found && origin.folder !== undefined) notes.push(`Upstream has moved it to ${folder || 'the top'}.`);
  const [oldName, newName] = [known, version.files.get(SKILL_FILE)?.bytes].map((text) => identityOf(text).name);
  if (base.files && oldName && newName && oldName !== newName)
    notes.push(`Its name is now ${newName}. Its folder here stays, and a switch for ${oldName} may no longer hold.`);
  const wanted =
    ref === 'HEAD' ? undefined : ref !== undefined && tip?.kind === 'commit' ? tip.commit : (ref ?? origin.ref);
  if (ref !== undefined)
    notes.push(
      `It ${tip?.kind === 'branch' ? 'follows' : 'is pinned to'} ${wanted ?? 'the default branch'} from now on.`,
    );
  const [treeId] = (tip && (await history?.repository.lookUp([`${tip.commit}:${folder}`]))) ?? [];
  const { url, localPath } = origin;
  const isWholeSource = localPath !== undefined && origin.folder === undefined && folder === '';
  const record = { url, localPath, folder: isWholeSource ? undefined : folder, ref: wanted, commit: tip?.commit };
  // Windows has no execute bits and seldom links, and their absence is no edit of the user's.
  const asKept = (files: Tree) => (each.view.env.platform === 'win32' ? asPlainFiles(files, mine) : files);
  const newer: NewVersion = {
    ...{ state: 'behind', from: base.commit, to: tip?.commit, notes, theirs: asKept(version.files) },
    base: base.files && (origin.commit ? asKept(base.files) : asInstalled(base.files, mine)),
    record: origin.lock && { ...record, hash: version.hash, tree: treeId },
  };
  if (!isFromGh(each)) return newer;
  const prefix = { branch: 'refs/heads/', tag: 'refs/tags/', commit: '' }[tip?.kind ?? 'commit'];
  const pin = {
    'github-ref': wanted && prefix + wanted.replace(prefix, ''),
    'github-pinned': tip?.kind === 'branch' ? undefined : wanted,
  };
  const keys = { 'github-path': folder, 'github-tree-sha': treeId, ...(ref !== undefined && pin) };
  return {
    ...newer,
    base: newer.base && inStyleOfGh(newer.base, mine),
    theirs: inStyleOfGh(newer.theirs, mine),
    stamp: (merged) => withGhKeys(merged, keys),
  };
}

/** Whether a skill's folder is the same as at its recorded commit. */
async function isSameUpstream(
  env: Environment,
  { commit, folder, clone }: Origin,
  { tree, tip, history }: Upstream,
): Promise<boolean> {
  if (!commit || !history || !tip || folder === undefined) return false;
  if (commit === tip.commit) return true;
  const earlier = await history.treeAt(commit).catch(() => undefined);
  if (earlier && signatureOf(earlier, folder) === signatureOf(tree, folder)) return true;
  // A clone with commits of its own lacks nothing if it has had upstream's newest.
  const question = ['merge-base', '--is-ancestor', tip.commit, commit];
  return clone !== undefined && (await runGit(env, path.join(clone, '.git'), question)).ok;
}

export type Report = (each: Installed, status: UpdateStatus) => void;

export async function compareAll(
  env: Environment,
  group: readonly Tracked[],
  source: Upstream,
  report: Report,
  options: CheckOptions,
) {
  const { ref } = options;
  const followsAnotherRef = ({ origin }: Tracked) =>
    origin.ref !== ref && !(ref === 'HEAD' && origin.ref === undefined);
  const isRepinned = (each: Tracked) =>
    ref !== undefined && (followsAnotherRef(each) || each.skill.origin?.pinned === true);
  const open: Tracked[] = [];
  for (const each of group)
    if (!isRepinned(each) && (await isSameUpstream(env, each.origin, source))) report(each, CURRENT);
    else open.push(each);
  const folderOf = ({ origin }: Tracked) => origin.folder ?? (origin.localPath && '');
  const folders = open.flatMap((each) => folderOf(each) ?? []).filter((folder) => hasSkill(source.tree, folder));
  const versions = new Map((await readVersions(source.tree, folders)).map((version) => [version.folder, version]));
  await forEachInJob(options, 'Comparing skills', open, async (each) => {
    const version = versions.get(folderOf(each) ?? '\0');
    const isSame = version && !isRepinned(each) && !(each.origin.commit && source.tip) && isInstalled(each, version);
    const newer = () => findNewVersion(each, source, version, isRepinned(each) ? ref : undefined);
    report(each, isSame ? CURRENT : await newer().catch(asFailure(options)));
  });
}

export const asFailure =
  ({ signal }: JobOptions) =>
  (error: unknown): UpdateStatus => {
    signal?.throwIfAborted();
    return { state: 'failed', refusal: refuse('read_failed', errorMessage(error)) };
  };
