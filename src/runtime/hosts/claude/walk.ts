import fs from 'node:fs';
import path from 'node:path';
import { LIMITS } from '../../limits.ts';
import { type Fingerprint, NEAR_MISS, SKILL_FILE } from '../../model/skill.ts';
import type { CacheTable } from '../../skills/cache.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { Scanner } from '../../skills/scanner.ts';
import {
  belowSearch,
  brokenLink,
  CrowdedRoot,
  looseFile,
  notAFile,
  refuseIfCrowded,
  type SkippedFile,
  unreadable,
  wrongFileName,
} from '../../skills/unseen.ts';
import { formatNumber } from '../../wording.ts';
import { byName, LARGEST_FILE } from './names.ts';
import { LABEL } from './places.ts';

export interface SkillFile {
  /** Its place below the root, with forward slashes and without a file's extension. */
  key: string;
  path: string;
  realPath: string | undefined;
  fingerprint: Fingerprint;
}

type Kind = 'file' | 'folder' | 'link';

/** A folder's entries, in the client's order. */
export type Listing = (readonly [name: string, kind: Kind])[];

interface Place {
  path: string;
  real: string;
}

const MOST_SEARCHED_FOR_STRAYS = 200;

// path.join would normalise, which shows at ten thousand folders.
const childPath = (folder: Place, name: string): Place => ({
  path: folder.path + path.sep + name,
  real: folder.real + path.sep + name,
});

/** Collects the files of one root. Its public methods throw if the folder that they are given cannot be read. */
export class Walk {
  readonly files: SkillFile[] = [];
  readonly strays: SkippedFile[] = [];
  readonly #scanner: Scanner;
  readonly #listings: CacheTable<Listing>;
  readonly #entered = new Set<string>();
  /** Links may lead to one folder by any number of ways. */
  readonly #explained = new Set<string>();
  #entries = 0;

  constructor(scanner: Scanner, listings: CacheTable<Listing>) {
    this.#scanner = scanner;
    this.#listings = listings;
  }

  /** Exactly FOLDER/NAME/SKILL.md. */
  skillsIn(folder: string): void {
    this.#each(this.#placeOf(folder), (name, place, isFolder) => {
      if (isFolder) {
        if (!this.#take(name, childPath(place, SKILL_FILE))) this.#explainEmpty(name, place);
      } else if (/\.md$/i.test(name)) this.strays.push(looseFile(LABEL, name, place.path));
    });
  }

  /** Markdown at any depth. A SKILL.md stands for its folder and hides the files beside it. */
  commandsIn(folder: string): void {
    const visit = (place: Place, keys: readonly string[]) => {
      if (keys.length > LIMITS.folderDepth)
        return void this.strays.push(belowSearch(LABEL, path.basename(place.path), place.path));
      if (this.#entered.has(place.real)) return;
      this.#entered.add(place.real);
      const files = new Map<string, Place>();
      const folders = new Map<string, Place>();
      this.#each(place, (name, child, isFolder) => {
        if (isFolder) folders.set(name, child);
        else if (name.endsWith('.md')) files.set(name.slice(0, -'.md'.length), child);
      });
      const descend = (name: string, child: Place) => this.#guarded(name, child, () => visit(child, [...keys, name]));
      // The client sorts by path and then gathers the files of each folder where its first one stands.
      const [firstFile] = files.keys();
      const comesFirst = (name: string) => firstFile === undefined || byName(`${name}/`, `${firstFile}.md`) < 0;
      for (const [name, child] of folders) if (comesFirst(name)) descend(name, child);
      const [, skill] = [...files].find(([name]) => name.toLowerCase() === 'skill') ?? [];
      if (skill) this.#take(keys.join('/') || path.basename(folder), skill);
      else for (const [name, file] of files) this.#take([...keys, name].join('/'), file);
      for (const [name, child] of folders) if (!comesFirst(name)) descend(name, child);
    };
    visit(this.#placeOf(folder), []);
  }

  workflowsIn(folder: string): void {
    this.#each(this.#placeOf(folder), (name, place, isFolder) => {
      if (!isFolder && name.endsWith('.js')) this.#take(name.slice(0, -'.js'.length), place);
    });
  }

  /** False where nothing is there. */
  file(key: string, file: string): boolean {
    return this.#take(key, childPath(this.#placeOf(path.dirname(file)), path.basename(file)));
  }

  #placeOf(folder: string): Place {
    return { path: folder, real: fs.realpathSync.native(folder) };
  }

  #list({ real }: Place): Listing {
    // The second call throws the cause.
    const fingerprint = fingerprintOf(this.#scanner.tryLstat(real) ?? fs.statSync(real));
    const read = (): Listing =>
      fs
        .readdirSync(real, { withFileTypes: true })
        .sort((a, b) => byName(a.name, b.name))
        .map((entry) => [entry.name, entry.isSymbolicLink() ? 'link' : entry.isDirectory() ? 'folder' : 'file']);
    return this.#listings.through(real, fingerprint, read);
  }

  #guarded(name: string, place: Place, look: () => void): void {
    try {
      look();
    } catch (error) {
      if (error instanceof CrowdedRoot) throw error;
      this.strays.push(unreadable(LABEL, name, place.path, error));
    }
  }

  /** Follows links. */
  #each(folder: Place, use: (name: string, place: Place, isFolder: boolean) => void): void {
    const listing = this.#list(folder);
    this.#entries += listing.length;
    refuseIfCrowded(this.#entries);
    for (const [name, kind] of listing) {
      const place = childPath(folder, name);
      this.#guarded(name, place, () => {
        if (kind !== 'link') return use(name, place, kind === 'folder');
        const target = this.#scanner.tryStat(place.real);
        if (target) use(name, this.#placeOf(place.path), target.isDirectory());
        else this.strays.push(brokenLink(name, place.path));
      });
    }
  }

  #take(key: string, { path: file, real }: Place): boolean {
    let stats = this.#scanner.lstat(real);
    if (!stats) return false;
    if (stats.isSymbolicLink() && this.#scanner.tryStat(real)) {
      real = fs.realpathSync.native(real);
      stats = this.#scanner.lstat(real);
    }
    if (stats?.isSymbolicLink()) this.strays.push(brokenLink(key, file));
    else if (!stats?.isFile()) this.strays.push(notAFile(key, file));
    else if (stats.size > LARGEST_FILE) this.strays.push(tooLarge(key, file));
    else
      this.files.push({
        key,
        path: file,
        realPath: real === file ? undefined : real,
        fingerprint: fingerprintOf(stats),
      });
    return true;
  }

  /** Looks for what the owner of a folder without a SKILL.md may take for a skill. */
  #explainEmpty(id: string, folder: Place): void {
    if (this.#explained.has(folder.real)) return;
    this.#explained.add(folder.real);
    for (const [name, kind] of this.#list(folder).slice(0, MOST_SEARCHED_FOR_STRAYS)) {
      const place = childPath(folder, name);
      const below = childPath(place, SKILL_FILE);
      if (kind !== 'folder' && NEAR_MISS.test(name)) this.strays.push(wrongFileName(LABEL, id, place.path));
      else if (kind !== 'file' && this.#scanner.tryStat(below.real)?.isFile())
        this.strays.push(nested(name, below.path));
    }
  }
}

const tooLarge = (id: string, file: string): SkippedFile => ({
  id,
  path: file,
  code: 'too_large',
  severity: 'error',
  message: `${LABEL} skips a file of more than ${formatNumber(LARGEST_FILE)} bytes.`,
  remedy: 'Move most of it into files beside it.',
});

const nested = (id: string, file: string): SkippedFile => ({
  id,
  path: file,
  code: 'too_deep',
  severity: 'warning',
  message: `It lies two folders below the root, and ${LABEL} reads only FOLDER/${SKILL_FILE}.`,
  remedy: 'Move its folder directly into the root, or link it there.',
});
