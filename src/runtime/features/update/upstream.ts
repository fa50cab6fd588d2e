// What a skill's source has now, and what it had when the skill was installed.

import { posix } from 'node:path';
import { parse } from 'yaml';
import { memoize } from '../../model/collections.ts';
import type { Origin } from '../../model/origin.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { bodyOf, splitFrontmatter } from '../../scan/frontmatter.ts';
import { asRecord } from '../../settings/json.ts';
import { folderNameOf } from '../../settings/skill-lock.ts';
import { hashFiles } from '../sources/locks.ts';
import type { Repository } from '../sources/repository.ts';
import { below, type FileTree, parentOf } from '../sources/tree.ts';
import { type Entry, overlap, type Tree } from './merge.ts';

/** A skill's folder at one commit, or in a local source. */
export interface Version {
  files: Tree;
  folder: string;
  /** The installer's hash, which passes over links. */
  hash: string;
  /** Each hash or id that a tool may have recorded for it. */
  ids: readonly string[];
  leftOut: readonly string[];
}

export const hashTree = (tree: Iterable<readonly [string, Entry]>) =>
  hashFiles([...tree].flatMap(([name, { kind, bytes }]) => (kind === 'link' ? [] : [[name, bytes] as const])));

export const hasSkill = (tree: FileTree, folder: string) => tree.follow(below(folder, SKILL_FILE))?.kind === 'file';

/** Reads them in one batch. Throws where they are past the limits. */
export async function readVersions(tree: FileTree, folders: readonly string[]): Promise<Version[]> {
  const read = await tree.readFolders(folders);
  if (!read.ok) throw new Error(read.message);
  return read.value.map(({ files: contents, links, leftOut, borrowed }, at) => {
    const folder = folders[at] ?? '';
    const files = new Map<string, Entry>();
    for (const [name, { bytes, mode }] of contents)
      files.set(name, { kind: (mode ?? 0) & 0o100 ? 'executable' : 'file', bytes });
    for (const [name, target] of links) files.set(name, { kind: 'link', bytes: Buffer.from(target) });
    const top = tree.follow(folder);
    const own = [...files].filter(([name]) => !borrowed.has(name));
    const hash = hashTree(own);
    return {
      files,
      folder,
      hash,
      ids: [hash, top?.id ?? '', own.length < files.size ? hashTree(files) : hash],
      leftOut,
    };
  });
}

/** Equal for a folder that is the same in two commits, also in what its links bring in. It reads no file. */
export function signatureOf(tree: FileTree, folder: string): string {
  const { entries, links } = tree.list(folder);
  return JSON.stringify([Array.from(entries, ([name, { id, isExecutable }]) => [name, id, isExecutable]), [...links]]);
}

/** A repository's commits, each of which is listed once. */
export class History {
  readonly repository: Repository;
  readonly treeAt = memoize((commit) => this.repository.tree(commit));

  constructor(repository: Repository) {
    this.repository = repository;
  }

  async versionAt(commit: string, folder: string): Promise<(Version & { commit: string }) | undefined> {
    const tree = await this.treeAt(commit);
    const [version] = hasSkill(tree, folder) ? await readVersions(tree, [folder]) : [];
    return version && { ...version, commit };
  }

  /** The newest version with the recorded hash. Failing that, the one that the installed files still equal. */
  async search(tips: readonly string[], folder: string, hash: string | undefined, mine: Tree) {
    const ownHash = hashTree(mine);
    const tried = new Set<string>();
    let unedited: Awaited<ReturnType<History['versionAt']>>;
    for (const tip of new Set(tips)) {
      const versions = await this.repository.history(tip, this.#realFolder(await this.treeAt(tip), folder));
      const named = versions.find(({ id }) => id !== undefined && id === hash);
      if (named) return this.versionAt(named.commit, folder);
      for (const { commit, id } of versions) {
        if (!id || tried.has(id)) continue;
        tried.add(id);
        const version = await this.versionAt(commit, folder);
        if (hash && version?.ids.includes(hash)) return version;
        if (version?.ids.includes(ownHash)) unedited ??= version;
      }
    }
    return unedited;
  }

  #realFolder = (tree: FileTree, folder: string) => tree.follow(folder)?.path ?? folder;
}

/** What tells one skill from another. */
export function identityOf(bytes: Buffer | undefined) {
  const text = bytes?.toString() ?? '';
  const split = splitFrontmatter(text);
  let fields: Record<string, unknown> = {};
  try {
    fields = asRecord(split.kind === 'block' && parse(split.yaml, { logLevel: 'silent', uniqueKeys: false }));
  } catch {
    // Its instructions may still tell.
  }
  return { name: String(fields.name ?? ''), description: String(fields.description ?? ''), body: bodyOf(text) };
}

/** Skills that were made from one template share much of their instructions, so the description must be close too. */
const LEAST_SHARED = { lines: 0.5, words: 0.6 };

/**
 * The folder that a skill has moved to, or whose place was never recorded. It is the one with the skill's name, or else
 * one that is new since `earlier` and reads nearly the same.
 */
export async function findMoved(tree: FileTree, origin: Origin, text: Buffer | undefined, earlier?: FileTree) {
  const files = tree.entries.filter(({ kind, path }) => kind === 'file' && posix.basename(path) === SKILL_FILE);
  const texts = await tree.read(files);
  const own = identityOf(text);
  const name = folderNameOf(own.name || (origin.lock?.name ?? ''));
  const candidates = files.flatMap(({ path }, at) => {
    const [folder, other] = [parentOf(path), identityOf(texts[at])];
    const lines = other.body === own.body ? 1 : overlap(own.body.split('\n'), other.body.split('\n'));
    const words = overlap(own.description.split(/\s+/), other.description.split(/\s+/));
    const isAlike = lines >= LEAST_SHARED.lines && words >= LEAST_SHARED.words;
    const isNew = earlier !== undefined && !hasSkill(earlier, folder);
    const isNamed = folderNameOf(other.name || posix.basename(folder)) === name;
    const isSame = isNamed ? isAlike || isNew || !earlier : isAlike && isNew;
    return isSame ? { folder, score: 2 * Number(isNamed) + lines + words } : [];
  });
  return candidates.sort((a, b) => b.score - a.score || a.folder.length - b.folder.length)[0]?.folder;
}
