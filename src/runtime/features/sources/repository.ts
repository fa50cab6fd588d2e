// Reads a fetched repository: its refs, the tree of a commit, many files at once, and the history of a path.
import type { Environment } from '../../model/environment.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { runGit } from './git.ts';
import { checkRef, type Remote } from './source.ts';
import { FileTree, type TreeEntry } from './tree.ts';

/** Where the cache keeps the commit of the remote's HEAD. */
export const DEFAULT_BRANCH = 'refs/skilltop/default';
export const FULL_ID = /^[\da-f]{40}$/i;
export const SHORT_ID = /^[\da-f]{4,39}$/i;

const KINDS: Record<string, TreeEntry['kind']> = { '040000': 'folder', '120000': 'link', '160000': 'submodule' };

export interface Resolved {
  commit: string;
  /** A tag or a commit is a pin, which upstream does not move on. */
  kind: 'branch' | 'tag' | 'commit';
}

/** A commit in a path's history, with the id of the folder or file there, which is absent where it was deleted. */
export interface PathVersion {
  commit: string;
  id?: string;
}

/** Takes apart the output of `git cat-file --batch=%(objectsize)`. */
export function splitBlobs(output: Buffer, ids: readonly string[]): Buffer[] {
  let at = 0;
  return ids.map((id) => {
    const start = output.indexOf('\n', at) + 1;
    const size = Number(output.toString('latin1', at, start));
    if (Number.isNaN(size)) throw new Error(`The repository lacks the file ${id}, as a partial or damaged clone does.`);
    at = start + size + 1;
    return output.subarray(start, start + size);
  });
}

/** Its methods use no network. They throw only if the cache is damaged or the job is cancelled. */
export class Repository {
  readonly remote: Remote;
  /** Runs git in the bare repository. No argument may come unchecked from a source or a lock. */
  readonly git: (args: readonly string[], input?: string) => Promise<Buffer>;

  constructor(env: Environment, folder: string, remote: Remote, signal?: AbortSignal) {
    this.remote = remote;
    this.git = async (args, input) => {
      const result = await runGit(env, folder, args, { input, signal });
      if (result.ok) return result.value;
      throw new Error(`git cannot read the cached copy of ${remote.url} in ${folder}: ${result.message.trim()}`);
    };
  }

  /** The id of the object that each name stands for, such as `COMMIT:path`. */
  async lookUp(names: readonly string[]): Promise<(string | undefined)[]> {
    const input = names.map((name) => `${name.replace(/[\r\n]/g, '?')}\n`).join('');
    const lines = (await this.git(['cat-file', '--batch-check=%(objectname)'], input)).toString().split('\n');
    return names.map((_, index) => (FULL_ID.test(lines[index] ?? '') ? lines[index] : undefined));
  }

  async hasCommits(ids: readonly string[]): Promise<boolean> {
    const found = await this.lookUp(ids.map((id) => `${id}^{commit}`)).catch(() => [undefined]);
    return found.every(Boolean);
  }

  /** A branch comes before a tag of the same name, as in `git clone --branch`. With no ref, the default branch. */
  async resolve(ref?: string): Promise<Result<Resolved>> {
    const checked = checkRef(ref ?? 'HEAD');
    if (!checked.ok) return checked;
    const names =
      ref === undefined || ref === 'HEAD'
        ? [DEFAULT_BRANCH, 'refs/heads/main', 'refs/heads/master']
        : [
            `refs/heads/${ref}`,
            `refs/tags/${ref}`,
            ...(/^refs\/(heads|tags)\/|^[\da-f]{4,40}$/i.test(ref) ? [ref] : []),
          ];
    const commits = await this.lookUp(names.map((name) => `${name}^{commit}`));
    const index = commits.findIndex(Boolean);
    const [name, commit] = [names[index], commits[index]];
    if (!name || !commit)
      return refuse(
        'unknown_ref',
        `${this.remote.url} has no ${ref ? `branch, tag or commit "${ref}"` : 'default branch'}.`,
      );
    return ok({ commit, kind: name.startsWith('refs/tags/') ? 'tag' : name.startsWith('refs/') ? 'branch' : 'commit' });
  }

  /** Every entry of a commit, or of a tree that is given by its id. Read files through what it gives. */
  async tree(id: string): Promise<FileTree> {
    const listing = await this.git(['ls-tree', '-r', '-t', '-l', '-z', '--end-of-options', id]);
    const entries = listing
      .toString()
      .split('\0')
      .flatMap((line): TreeEntry[] => {
        const [, mode = '', id = '', size, path] = /^(\d+) \w+ (\w+) +(\S+)\t(.*)$/s.exec(line) ?? [];
        const isExecutable = mode === '100755';
        return path ? [{ path, kind: KINDS[mode] ?? 'file', id, size: Number(size) || 0, isExecutable }] : [];
      });
    return FileTree.of(entries, (wanted) => this.readBlobs(wanted.map((entry) => entry.id)));
  }

  /** With git's id of the whole tree, which a lock may record for a skill at the top. */
  async treeWithId(commit: string) {
    const [tree, [treeId]] = await Promise.all([this.tree(commit), this.lookUp([`${commit}^{tree}`])]);
    return { tree, treeId };
  }

  /** One run of git, however many there are. */
  async readBlobs(ids: readonly string[]): Promise<Buffer[]> {
    if (ids.length === 0) return [];
    const distinct = [...new Set(ids)];
    const output = await this.git(['cat-file', '--batch=%(objectsize)', '--buffer'], `${distinct.join('\n')}\n`);
    const blobs = new Map(splitBlobs(output, distinct).map((blob, index) => [distinct[index], blob]));
    return ids.map((id) => blobs.get(id) as Buffer);
  }

  /** The commits up to `commit` that changed a path, newest first. The repository must be fetched with its history. */
  async history(commit: string, path: string): Promise<PathVersion[]> {
    const args = ['rev-list', '--full-history', '--end-of-options', commit, '--', ...(path ? [path] : [])];
    const commits = (await this.git(args)).toString().split('\n').filter(Boolean);
    const ids = await this.lookUp(commits.map((each) => `${each}:${path}`));
    return commits.map((each, index) => ({ commit: each, id: ids[index] }));
  }
}
