// A project's files as a teammate gets them: those in the work tree that git does not ignore, or those of a commit.
// git is only asked to list and to print objects, so it runs no hook or filter and writes nothing.
import fs from 'node:fs';
import path from 'node:path';
import { readLinkTarget, tryLstat } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import { LIMITS } from '../../model/limits.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { excerpt } from '../../model/wording.ts';
import { runGit } from '../sources/git.ts';
import { splitBlobs } from '../sources/repository.ts';
import { below, parentOf } from '../sources/tree.ts';

interface TreeFile {
  path: string;
  size: number;
  isExecutable: boolean;
  /** Absent for a file that is too large for skilltop to read. */
  read?(): Buffer;
}

/** Paths go from the top, with forward slashes, and through no link. */
export interface ProjectTree {
  list(folder: string): Promise<ReadonlyMap<string, 'file' | 'folder' | { target: string }>>;
  open(files: readonly string[]): Promise<TreeFile[]>;
}

type Listing = Map<string, 'file' | 'folder' | { target: string }>;

export interface Checkout {
  env: Environment;
  top: string;
  signal?: AbortSignal;
}

const git = ({ env, top, signal }: Checkout, args: readonly string[], input?: string) =>
  runGit(env, path.join(top, '.git'), ['-C', top, `--work-tree=${top}`, ...args], { input, signal });

/** Agents keep one person's settings in files named so, and not every project tells git to ignore them. */
const LOCAL_SETTINGS = /\.local\.(jsonc?|toml|ya?ml)$/;

/** Whether a teammate gets a path. A file that is yet to be added counts, and so does all of a submodule. */
function sharedPaths(listing: string): (file: string) => boolean {
  const [files, folders] = [new Set<string>(), new Set<string>()];
  for (const line of listing.split('\0')) {
    const file = line.slice(2);
    // With a final slash, it is a repository of its own that was never added.
    if (!file || file.endsWith('/') || (line.startsWith('?') && LOCAL_SETTINGS.test(file))) continue;
    files.add(file);
    for (let at = parentOf(file); at && !folders.has(at); at = parentOf(at)) folders.add(at);
  }
  const isInSubmodule = (file: string): boolean =>
    file !== '' && !folders.has(file) && (files.has(file) || isInSubmodule(parentOf(file)));
  return (file) => folders.has(file) || isInSubmodule(file);
}

/** Outside a repository, or without git, every file counts but local settings. */
export async function readWorkTree(checkout: Checkout): Promise<ProjectTree> {
  const { top } = checkout;
  const args = ['ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard'];
  const listed = tryLstat(path.join(top, '.git')) && (await git(checkout, args));
  const isShared = listed?.ok ? sharedPaths(listed.value.toString()) : (file: string) => !LOCAL_SETTINGS.test(file);
  return {
    async list(folder) {
      const listing: Listing = new Map();
      for (const entry of fs.readdirSync(path.join(top, folder), { withFileTypes: true })) {
        const { name } = entry;
        if (!isShared(below(folder, name))) continue;
        if (entry.isSymbolicLink()) listing.set(name, { target: String(readLinkTarget(path.join(top, folder, name))) });
        else if (entry.isFile() || entry.isDirectory()) listing.set(name, entry.isFile() ? 'file' : 'folder');
      }
      return listing;
    },
    open: async (files) =>
      files.map((file) => {
        const place = path.join(top, file);
        const { size, mode } = fs.statSync(place);
        const read = size > LIMITS.fileBytes ? undefined : () => fs.readFileSync(place);
        return { path: file, size, isExecutable: (mode & 0o100) !== 0, read };
      }),
  };
}

const FETCH_HISTORY = 'Fetch its history with "git fetch --unshallow", or in GitHub Actions with fetch-depth: 0.';

/** Where the work tree's branch left `ref`, so that what `ref` has gained since does not count as taken away. */
export async function findBase(checkout: Checkout, ref: string): Promise<Result<{ commit: string; note?: string }>> {
  if (!tryLstat(path.join(checkout.top, '.git')))
    return refuse('no_repository', 'The project is in no git repository, so there is no base to compare it with.');
  const ask = async (...args: string[]) => {
    const answer = await git(checkout, args);
    return answer.ok ? ok(answer.value.toString().trim()) : answer;
  };
  const fork = await ask('merge-base', '--end-of-options', ref, 'HEAD');
  if (fork.ok) return ok({ commit: fork.value });
  if (fork.reason === 'no_git') return refuse('no_git', 'A base is read with git, which cannot be started.');
  const shallow = await ask('rev-parse', '--is-shallow-repository');
  if (!shallow.ok) return refuse('no_repository', `git cannot read the repository: ${shallow.message.trim()}`);
  const advice = shallow.value === 'true' ? ` This is a shallow clone. ${FETCH_HISTORY}` : '';
  const named = await ask('rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{commit}`);
  if (!named.ok || !/^[\da-f]+$/.test(named.value))
    return refuse('unknown_ref', `The repository has no branch, tag or commit "${excerpt(ref)}".${advice}`);
  return ok({ commit: named.value, note: `HEAD shares no commit with ${ref}, so ${ref} itself is the base.${advice}` });
}

interface Blob {
  id: string;
  mode: string;
  /** The repository that has it, which for a submodule's file is not the project's. */
  checkout: Checkout;
}

async function readObjects(checkout: Checkout, option: string, ids: readonly string[]): Promise<Buffer> {
  const read = await git(checkout, ['cat-file', `${option}=%(objectsize)`, '--buffer'], `${ids.join('\n')}\n`);
  if (read.ok && !(option === '--batch-check' && read.value.includes('missing'))) return read.value;
  throw new Error('git lacks files of the base, as it does in a partial clone. Clone without --filter.');
}

const readBlobs = async (checkout: Checkout, ids: readonly string[]) =>
  ids.length === 0 ? [] : splitBlobs(await readObjects(checkout, '--batch', ids), ids);

/** A submodule is read from its own repository when it is first entered. It is empty if that lacks its commit. */
export async function readCommit(project: Checkout, commit: string): Promise<ProjectTree> {
  const listings = new Map<string, Listing>();
  const blobs = new Map<string, Blob>();
  const submodules = new Map<string, string>();

  async function load(checkout: Checkout, id: string, at: string): Promise<void> {
    const listed = await git(checkout, ['ls-tree', '-r', '-t', '-z', '--full-tree', id]);
    if (!listed.ok && !at) throw new Error(`git cannot read the base: ${listed.message.trim()}`);
    const links: [Listing, string, string][] = [];
    for (const line of listed.ok ? listed.value.toString().split('\0') : []) {
      const [, mode, type, id = '', inner] = /^(\d+) (\w+) (\w+)\t(.*)$/s.exec(line) ?? [];
      if (!mode || !inner) continue;
      const file = below(at, inner);
      const [folder, name] = [parentOf(file), path.posix.basename(file)];
      const listing: Listing = listings.get(folder) ?? new Map();
      listings.set(folder, listing.set(name, type === 'blob' ? 'file' : 'folder'));
      if (type === 'commit') submodules.set(file, id);
      else if (mode === '120000') links.push([listing, name, id]);
      else if (type === 'blob') blobs.set(file, { id, mode, checkout });
    }
    const targets = await readBlobs(
      checkout,
      links.map(([, , id]) => id),
    );
    for (const [index, [listing, name]] of links.entries()) listing.set(name, { target: String(targets[index]) });
  }

  async function openIn(checkout: Checkout, files: readonly string[]): Promise<TreeFile[]> {
    const ids = files.map((file) => (blobs.get(file) as Blob).id);
    const sizes = (await readObjects(checkout, '--batch-check', ids)).toString().trim().split('\n').map(Number);
    const isSmall = (index: number) => (sizes[index] as number) <= LIMITS.fileBytes;
    if (sizes.reduce((sum, size, index) => sum + (isSmall(index) ? size : 0), 0) > LIMITS.copiedBytes)
      throw new Error("The agents' folders at the base are larger than skilltop copies.");
    const contents = (
      await readBlobs(
        checkout,
        ids.filter((_, index) => isSmall(index)),
      )
    ).values();
    return files.map((file, index) => {
      const bytes = isSmall(index) ? contents.next().value : undefined;
      const isExecutable = blobs.get(file)?.mode === '100755';
      return { path: file, size: sizes[index] as number, isExecutable, read: bytes && (() => bytes) };
    });
  }

  await load(project, commit, '');
  return {
    async list(folder) {
      const id = submodules.get(folder);
      submodules.delete(folder);
      if (id) await load({ ...project, top: path.join(project.top, folder) }, id, folder);
      return listings.get(folder) ?? new Map();
    },
    async open(files) {
      const byRepository = groupBy(files, (file) => (blobs.get(file) as Blob).checkout);
      return (await Promise.all(Array.from(byRepository, (group) => openIn(...group)))).flat();
    },
  };
}
