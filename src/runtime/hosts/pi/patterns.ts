// The entries with which pi picks among files: `GLOB` keeps only what matches, `!GLOB` turns off, `+PATH` turns on again,
// and `-PATH` turns off whatever the others say. They name a file, or the folder of a SKILL.md, and never a skill's name.
import path from 'node:path';
import { groupBy } from '../../model/collections.ts';
import { isGlob } from '../../model/glob.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import defer * as matching from './matching.ts';
import { expandPath } from './outline.ts';

export const isSigned = (entry: string) => /^[-+!]/.test(entry);

/** In the list `skills`, any other entry is a path to load. */
export const isPattern = (entry: string) => isSigned(entry) || isGlob(entry);

export const withSlashes = (file: string) => (path.sep === '/' ? file : file.replaceAll(path.sep, '/'));

export const relativeTo = (base: string, file: string) => withSlashes(path.relative(base, file));

const pathsOf = (file: string) => (path.basename(file) === SKILL_FILE ? [file, path.dirname(file)] : [file]);

/** What a `+` or `-` entry names. pi compares texts, so a relative path with a needless `/` or `..` names nothing. */
export function exactTarget(entry: string, base: string, home: string): string | undefined {
  const written = expandPath(entry.slice(1).replace(/^\.[/\\]/, ''), home);
  if (path.isAbsolute(written)) return withSlashes(written);
  const target = path.resolve(base, written);
  return relativeTo(base, target) === withSlashes(written) ? withSlashes(target) : undefined;
}

export class Filter {
  readonly entries: readonly string[];
  readonly #base: string;
  readonly #exact: ReadonlyMap<string | undefined, string[]>;
  readonly #globs: readonly { entry: string; glob: { match(text: string): boolean } }[];

  constructor(entries: readonly string[], base: string, home: string) {
    const isExact = (entry: string) => /^[-+]/.test(entry);
    this.entries = entries;
    this.#base = base;
    this.#exact = groupBy(entries.filter(isExact), (entry) => exactTarget(entry, base, home));
    this.#globs = entries
      .filter((entry) => !isExact(entry))
      .map((entry) => ({ entry, glob: matching.compileGlob(withSlashes(expandPath(entry.replace(/^!/, ''), home))) }));
  }

  /** The `+` and `-` entries for this file. */
  naming(file: string): string[] {
    return this.#exact.size > 0 ? pathsOf(file).flatMap((each) => this.#exact.get(withSlashes(each)) ?? []) : [];
  }

  #globsMatching(file: string): string[] {
    if (this.#globs.length === 0) return [];
    const texts = pathsOf(file).flatMap((each) => [
      path.basename(each),
      relativeTo(this.#base, each),
      withSlashes(each),
    ]);
    return this.#globs.flatMap(({ entry, glob }) => (texts.some((text) => glob.match(text)) ? entry : []));
  }

  /** The entry that keeps the file out unless a `+` names it. */
  globAgainst(file: string): string | undefined {
    const matching = this.#globsMatching(file);
    const narrowing = matching.length === 0 ? this.#globs.find(({ entry }) => !isSigned(entry))?.entry : undefined;
    return matching.find(isSigned) ?? narrowing;
  }

  /** The entry that turns the file off, if one does. Their order plays no part. */
  entryAgainst(file: string): string | undefined {
    const naming = this.naming(file);
    return naming.length > 0 ? naming.find((entry) => entry.startsWith('-')) : this.globAgainst(file);
  }

  /** All entries that match the file, in the order in which they are written. */
  matching(file: string): string[] {
    const matching = [...this.naming(file), ...this.#globsMatching(file)];
    return matching.sort((a, b) => this.entries.lastIndexOf(a) - this.entries.lastIndexOf(b));
  }
}
