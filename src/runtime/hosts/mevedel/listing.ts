import fs from 'node:fs';
import { NEAR_MISS, SKILL_FILE } from '../../skills/strays.ts';

/** The few entries of a folder that matter to the search. It is cached, so a folder of assets is read only once. */
export interface Listing {
  /** Anything called SKILL.md. */
  skill?: true;
  /** Folders, and links that may lead to one, in the order of their names. */
  below?: string[];
  /** Those of `below` that are links. */
  links?: string[];
  /** Files that were probably meant to be a SKILL.md. */
  misnamed?: string[];
}

export function readListing(folder: string, isRoot: boolean): Listing {
  const listing: Listing = {};
  const add = (kind: 'below' | 'links' | 'misnamed', name: string) => {
    listing[kind] ??= [];
    listing[kind].push(name);
  };
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    const { name } = entry;
    if (name === SKILL_FILE) listing.skill = true;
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
