// The files of a commit or an archive, and what of them may be written into a skill's folder.

import { posix } from 'node:path';
import { looksPrivate } from '../../changes/reach.ts';
import { digestOf } from '../../disk/files.ts';
import { isReservedName } from '../../disk/windows.ts';
import { groupBy } from '../../model/collections.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import type { FileContent } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';

export interface TreeEntry {
  /** From the top, with `/`. It is as the source has it, and may be unsafe. */
  path: string;
  kind: 'file' | 'link' | 'folder' | 'submodule' | 'other';
  /** In a repository, git's id. Elsewhere, its path. */
  id: string;
  size: number;
  isExecutable: boolean;
  /** Its permissions, where the source has more of them than an execute bit. */
  mode?: number;
}

/** A folder that is safe to write. It serves as the content of a planned move. */
export interface FolderFiles {
  files: Map<string, FileContent>;
  /** Each leads to a file or folder of these. */
  links: Map<string, string>;
  privateFiles: string[];
  /** The files that are copies of what a link led to. */
  borrowed: Set<string>;
  /** What was left out and why, as in "data is a link that leads out of the source". */
  leftOut: string[];
}

type ReadEntries = (entries: readonly TreeEntry[]) => Promise<Buffer[]>;

const LONGEST_LINK = 4096;
const MOST_LINKS_FOLLOWED = 40;

export const parentOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf('/'), 0));
export const below = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);
export const isAtOrBelow = (folder: string, path: string) =>
  !folder || path === folder || path.startsWith(`${folder}/`);

/** Also `.git` as macOS and Windows would read it: in any case, with ignorable characters, or by its short name. */
export function isUnsafeName(name: string): boolean {
  const isGit = /^(\.git|git~1)[. ]*(:.*)?$/i.test(name.replace(/\p{Cf}/gu, ''));
  return isGit || isReservedName(name) || /^\.{0,2}$|[\\\p{Cc}\ufffd]/u.test(name) || Buffer.byteLength(name) > 255;
}

const LFS_POINTER = /^version https:\/\/git-lfs\.github\.com\/spec\/v1\r?\n(.*\r?\n)*?oid sha256:/;
const LONGEST_LFS_POINTER = 1024;

const isLfsPointer = (bytes: Buffer) => bytes.length < LONGEST_LFS_POINTER && LFS_POINTER.test(bytes.toString());

export class FileTree {
  readonly entries: readonly TreeEntry[];
  readonly read: ReadEntries;
  readonly #byPath: Map<string, TreeEntry>;
  readonly #children: Map<string, TreeEntry[]>;
  readonly #targets = new Map<TreeEntry, string>();

  private constructor(entries: readonly TreeEntry[], read: ReadEntries) {
    this.entries = entries;
    this.read = read;
    // Of two entries with one path, the first counts.
    this.#byPath = new Map(entries.toReversed().map((entry) => [entry.path, entry]));
    this.#byPath.set('', { path: '', kind: 'folder', id: '', size: 0, isExecutable: false });
    this.#children = groupBy(entries, (entry) => parentOf(entry.path));
  }

  /** `entries` has one for each folder too. */
  static async of(entries: readonly TreeEntry[], read: ReadEntries): Promise<FileTree> {
    const tree = new FileTree(entries, read);
    const links = entries.filter(({ kind, size }) => kind === 'link' && size <= LONGEST_LINK);
    const targets = await read(links);
    for (const [index, link] of links.entries()) tree.#targets.set(link, String(targets[index]));
    return tree;
  }

  /** Text for each file that is equal for equal bytes and execute bits. */
  async identify(files: readonly TreeEntry[]): Promise<Map<TreeEntry, string>> {
    const unnamed = files.filter(({ id, path }) => id === path);
    const digests = new Map<TreeEntry, string>();
    // One at a time, since mirrors may be many and large.
    for (const file of unnamed) digests.set(file, digestOf((await this.read([file]))[0] as Buffer));
    return new Map(files.map((file) => [file, `${digests.get(file) ?? file.id} ${file.isExecutable}`]));
  }

  /** What a path leads to, through any links. Nothing where it is absent or leaves the tree. */
  follow(path: string): TreeEntry | undefined {
    const steps = path.split('/');
    let [at, followed] = [this.#byPath.get(''), 0];
    for (let step = steps.shift(); step !== undefined; step = steps.shift()) {
      if (at?.kind !== 'folder' || (step === '..' && at.path === '')) return undefined;
      if (step === '' || step === '.') continue;
      const next = this.#byPath.get(step === '..' ? parentOf(at.path) : below(at.path, step));
      const target = next && this.#targets.get(next);
      if (target === undefined) at = next;
      else if (target === '' || target.startsWith('/') || ++followed > MOST_LINKS_FOLLOWED) return undefined;
      else steps.unshift(...target.split('/'));
    }
    return at;
  }

  /**
   * The entries that a copy of a folder gets, by their paths in it. A link within the folder stays a link, and one to
   * another place in the source becomes a copy of what is there. It stops once it is past the limit on files.
   */
  list(folder: string): { entries: Map<string, TreeEntry>; links: Map<string, string>; leftOut: string[] } {
    const [entries, inner] = [new Map<string, TreeEntry>(), new Map<string, [link: TreeEntry, to: string]>()];
    const [folders, leftOut] = [new Set(['']), [] as string[]];
    const top = this.follow(folder)?.path ?? folder;
    const visit = (from: string, to: string, entered: readonly string[]) => {
      const children = this.#children.get(from) ?? [];
      const taken = new Set(children.some(({ path }) => path === below(from, SKILL_FILE)) ? ['skill.md'] : []);
      for (const child of children) {
        if (entries.size + folders.size + leftOut.length > LIMITS.copiedFiles) return;
        const name = child.path.slice(from ? from.length + 1 : 0);
        const [path, folded] = [below(to, name), name.normalize().toLowerCase()];
        const real = child.kind === 'link' ? this.follow(child.path) : child;
        const isTaken = (taken.has(folded) && name !== SKILL_FILE) || this.#byPath.get(child.path) !== child;
        taken.add(folded);
        if (name.split('/').some(isUnsafeName)) leftOut.push(`${path} has a name that is not safe to write`);
        else if (isTaken) leftOut.push(`${path} has the name of another file, apart from case`);
        else if (!real || real.kind === 'link')
          leftOut.push(`${path} is a link that leads out of the source, or nowhere`);
        else if (real.kind === 'submodule') leftOut.push(`${path} is a submodule`);
        else if (real.kind === 'other') leftOut.push(`${path} is no regular file`);
        else if (real !== child && [from, ...entered].some((each) => isAtOrBelow(real.path, each)))
          leftOut.push(`${path} is a link to a folder above it`);
        // Some agents pass over a SKILL.md that is a link.
        else if (real !== child && isAtOrBelow(top, real.path) && path !== SKILL_FILE)
          inner.set(path, [child, real.path.slice(top ? top.length + 1 : 0)]);
        else if (real.kind === 'file') entries.set(path, real);
        else if (entered.length > LIMITS.folderDepth) leftOut.push(`${path} lies too deep`);
        else {
          folders.add(path);
          visit(real.path, path, [...entered, from]);
        }
      }
    };
    if (this.#byPath.get(top)?.kind === 'folder') visit(top, '', []);
    const links = new Map<string, string>();
    for (const [path, [link, to]] of inner) {
      const [direct, written] = [posix.relative(`/${parentOf(path)}`, `/${to}`), this.#targets.get(link)];
      if (entries.has(to) || folders.has(to)) links.set(path, written === `./${direct}` ? written : direct);
      else leftOut.push(`${path} is a link to a file that is left out`);
    }
    return { entries, links, leftOut };
  }

  /** The content of many folders, in their order, read in one batch. One that is absent has no files. */
  async readFolders(folders: readonly string[]): Promise<Result<FolderFiles[]>> {
    const lists: ReturnType<FileTree['list']>[] = [];
    let [count, bytes] = [0, 0];
    for (const folder of folders) {
      const list = this.list(folder);
      lists.push(list);
      count += list.entries.size;
      for (const { size } of list.entries.values()) bytes += size;
      if (count >= LIMITS.copiedFiles)
        return refuse(
          'too_large',
          `That is more than the ${formatNumber(LIMITS.copiedFiles)} files that skilltop copies.`,
        );
      if (bytes > LIMITS.copiedBytes)
        return refuse('too_large', `That is more than the ${describeBytes(LIMITS.copiedBytes)} that skilltop copies.`);
    }
    const read = (await this.read(lists.flatMap(({ entries }) => [...entries.values()]))).values();
    return ok(
      lists.map(({ entries, links, leftOut }, index) => {
        const [files, borrowed] = [new Map<string, FileContent>(), new Set<string>()];
        const top = this.follow(folders[index] as string)?.path ?? '';
        for (const [name, { path, isExecutable, mode = isExecutable ? 0o755 : undefined }] of entries) {
          const bytes = read.next().value as Buffer;
          files.set(name, { bytes, mode });
          if (isLfsPointer(bytes)) leftOut.push(`${name} is kept in Git LFS, and only its pointer comes`);
          if (path !== below(top, name)) borrowed.add(name);
        }
        const privateFiles = [...files.keys()].filter((name) => looksPrivate(posix.basename(name), false));
        return { files, links, privateFiles, borrowed, leftOut };
      }),
    );
  }
}
