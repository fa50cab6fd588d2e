import fs from 'node:fs';
import path from 'node:path';
import type { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Scanner } from './scanner.ts';
import { NEAR_MISS, SKILL_FILE } from './strays.ts';
import { refuseIfCrowded } from './unusable-root.ts';

/** The few entries of a folder that matter to the search. It is cached, so a folder of assets is read only once. */
export interface Listing {
  /** How many entries it has, of any kind. */
  size: number;
  /** Where anything called SKILL.md stands among them, from 1. */
  skill?: number;
  /** Folders, and links that may lead to one, in the order of their names. */
  below?: string[];
  /** Those of `below` that are links. */
  links?: string[];
  /** Files that were probably meant to be a SKILL.md. */
  misnamed?: string[];
}

// path.join would normalise, which shows at ten thousand folders.
export const inside = (folder: string, name: string) => folder + path.sep + name;

/** Lists each folder of one walk once, however many links lead to it. It throws the cause of a failure. */
export function listerOf(scanner: Scanner, table: CacheTable<Listing>) {
  const listed = new Map<string, Listing>();
  return (folder: string, key: string, isRoot: boolean): Listing => {
    let listing = listed.get(folder);
    if (!listing) {
      const fingerprint = fingerprintOf(scanner.glance(folder) ?? fs.statSync(folder));
      listing = table.through(key, fingerprint, () => readListing(folder, isRoot));
      listed.set(folder, listing);
    }
    return listing;
  };
}

export type Lister = ReturnType<typeof listerOf>;

function readListing(folder: string, isRoot: boolean): Listing {
  const entries = fs.readdirSync(folder, { withFileTypes: true });
  if (isRoot) refuseIfCrowded(entries.length);
  const listing: Listing = { size: entries.length };
  const add = (kind: 'below' | 'links' | 'misnamed', name: string) => {
    listing[kind] ??= [];
    listing[kind].push(name);
  };
  for (const entry of entries) {
    const { name } = entry;
    if (name === SKILL_FILE) listing.skill = entries.filter((other) => other.name <= SKILL_FILE).length;
    else if (entry.isDirectory()) add('below', name);
    else if (isRoot ? /\.md$/i.test(name) : NEAR_MISS.test(name)) add('misnamed', name);
    else if (entry.isSymbolicLink()) {
      add('below', name);
      add('links', name);
    }
  }
  listing.below?.sort();
  return listing;
}
