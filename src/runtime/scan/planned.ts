// A scanner that also finds the skill folders which a plan would add. With it, a host's own discovery tells what the
// host would make of them, and nothing is written.
import type { Stats } from 'node:fs';
import path from 'node:path';
import type { ReadStart } from '../disk/files.ts';
import { groupBy } from '../model/collections.ts';
import type { Environment } from '../model/environment.ts';
import { type Fingerprint, SKILL_FILE } from '../model/skill.ts';
import { type FolderEntry, Scanner } from './scanner.ts';

export interface PlannedFolder {
  /** Where it would lie, by the path under which the host knows that root. */
  path: string;
  /** The same, with the links on the way to the root resolved. */
  entry: string;
  /** The real folder that it would link to, or be a copy of. */
  source: string;
  isLink: boolean;
  /** For a link to a folder that is planned too, the real path which that would have. */
  target?: string;
  /** The file that would be its SKILL.md, if that is not the one in `source`. */
  skillFile?: string;
}

export class PlanScanner extends Scanner {
  /** Both are keyed by each of a folder's two paths. */
  readonly #planned: ReadonlyMap<string, PlannedFolder>;
  readonly #byRoot: ReadonlyMap<string, readonly [string, PlannedFolder][]>;

  constructor(env: Environment, folders: readonly PlannedFolder[]) {
    // A throwaway environment reads the cache and never writes it, which keeps the planned folders out of it.
    super({ ...env, isThrowaway: true });
    const planned = new Map(
      folders.flatMap((folder) => [folder.path, folder.entry].map((at) => [at, folder] as const)),
    );
    this.#byRoot = groupBy(planned, ([at]) => path.dirname(at));
    for (const folder of folders) if (folder.target && !planned.has(folder.target)) planned.set(folder.target, folder);
    this.#planned = planned;
  }

  /** For a path in a planned folder, the path that has its content now. */
  #sourceOf(file: string): string | undefined {
    for (let at = file; at !== path.dirname(at); at = path.dirname(at)) {
      const folder = this.#planned.get(at);
      if (folder?.skillFile && file === path.join(at, SKILL_FILE)) return folder.skillFile;
      if (folder) return folder.source + file.slice(at.length);
    }
    return undefined;
  }

  #firstIn = (root: string) => this.#byRoot.get(root)?.[0]?.[1];

  /** A root that gains folders gets the stats of one of them, so that it exists and its cached listing does not count. */
  override tryStat(file: string): Stats | undefined {
    return super.tryStat(this.#firstIn(file)?.source ?? this.#sourceOf(file) ?? file);
  }

  override lstat(file: string): Stats | undefined {
    return this.#sourceOf(file) ? this.tryStat(file) : (super.lstat(file) ?? this.#missingRoot(file));
  }

  override tryLstat(file: string): Stats | undefined {
    return this.#sourceOf(file) ? this.tryStat(file) : (super.tryLstat(file) ?? this.#missingRoot(file));
  }

  #missingRoot = (file: string) => this.#firstIn(file) && this.tryStat(file);

  override realPath(file: string): string {
    const [folder, first] = [this.#planned.get(file), this.#firstIn(file)];
    if (folder) return folder.isLink ? (folder.target ?? folder.source) : folder.entry;
    return first ? path.dirname(first.entry) : super.realPath(file);
  }

  override readFolder(folder: string): FolderEntry[] {
    const added = (this.#byRoot.get(folder) ?? []).map(([at, { isLink }]) => ({
      name: path.basename(at),
      isDirectory: () => !isLink,
      isSymbolicLink: () => isLink,
    }));
    if (this.#planned.get(folder)?.skillFile)
      return [{ name: SKILL_FILE, isDirectory: () => false, isSymbolicLink: () => false }];
    if (added.length === 0) return super.readFolder(this.#sourceOf(folder) ?? folder);
    return super.tryStat(folder) ? [...super.readFolder(folder), ...added] : added;
  }

  override readStartFor(fingerprint: Fingerprint): ReadStart {
    const read = super.readStartFor(fingerprint);
    return (file, most) => read(this.#sourceOf(file) ?? file, most);
  }
}
