// Folders as the walker and the search for unseen skills meet them, and their cached listings.
import fs from 'node:fs';
import { childPath } from '../disk/files.ts';
import { LIMITS } from '../model/limits.ts';
import { MISNAMED_SKILL_FILE, SKILL_FILE } from '../model/skill.ts';
import { formatNumber } from '../model/wording.ts';
import type { CacheTable } from './cache.ts';
import { fingerprintOf } from './fingerprint.ts';
import type { Scanner } from './scanner.ts';

/** The few entries of a folder that matter to a scan. It is cached, so a folder of assets is read only once. */
export interface Listing {
  /** How many entries it has, of any kind. */
  size: number;
  /** Where SKILL.md comes among the entries sorted by name, from 1. A host's limit on entries may end before it. */
  skillAt?: number;
  /** Folders, and all links, since any may lead to a folder. */
  folders?: string[];
  /** Those of `folders` that are links. */
  links?: string[];
  /** Files and links that have the rules' `extension`. Without that rule, those probably meant to be a SKILL.md. */
  files?: string[];
  /** Other files whose names leave open that they were meant as a skill. Only their content can tell. */
  strays?: string[];
  /** The Markdown files, and links with such a name, that the rule `pages` takes. */
  pages?: string[];
  /** Those of the rules' `ignoreFiles` that it has, in their order. */
  ignoreFiles?: string[];
}

export interface ListingRules {
  /** Each file with this extension, or one of these, is a skill, and SKILL.md is a name like any other. */
  extension?: string | readonly string[];
  /** Where any other Markdown file may be a skill too: directly in the root, or everywhere below that. */
  pages?: 'top' | 'below';
  /** The names of files such as `.gitignore`. The host reads them in `whySkipped` and `whyFileSkipped`. */
  ignoreFiles?: readonly string[];
  /** The order of the names in a folder. By default, that of their UTF-16 units. */
  compareNames?(a: string, b: string): number;
}

export interface Folder {
  name: string;
  /** Its path below the top of the walk, with forward slashes. */
  key: string;
  path: string;
  /** Its path with every link resolved. */
  real: string;
  /** 0 for the top of the walk. */
  depth: number;
  parent: Folder | undefined;
  isLink: boolean;
  /** It is a link, or lies below one, so the walk may have been here by another path. */
  isBehindLink: boolean;
  /** Once the walker has entered and listed it. */
  listing: Listing | undefined;
}

const TOP_KEY = '.';

export const keyBelow = (folder: Folder, name: string) => (folder.depth === 0 ? name : `${folder.key}/${name}`);

/** Throws where the folder is missing. */
export const openTopFolder = (scanner: Scanner, path: string, name: string): Folder => ({
  name,
  key: TOP_KEY,
  path,
  real: scanner.realPath(path),
  depth: 0,
  parent: undefined,
  isLink: false,
  isBehindLink: false,
  listing: undefined,
});

/** Throws for a link that leads nowhere. */
export function openSubfolder(scanner: Scanner, parent: Folder, name: string, isLink: boolean): Folder {
  const path = childPath(parent.path, name);
  const entry = parent.real === parent.path ? path : childPath(parent.real, name);
  return {
    name,
    key: keyBelow(parent, name),
    path,
    real: isLink ? scanner.realPath(entry) : entry,
    depth: parent.depth + 1,
    parent,
    isLink,
    isBehindLink: isLink || parent.isBehindLink,
    listing: undefined,
  };
}

const NO_LINKS: ReadonlySet<string> = new Set();

export const linksIn = ({ links }: Listing) => (links ? new Set(links) : NO_LINKS);

export class TooManyEntries extends Error {}

/** Lists folders through the cache. */
export class Lister {
  readonly #scanner: Scanner;
  readonly #table: CacheTable<Listing>;
  readonly #rules: ListingRules;
  /** Any number of links may lead to one folder, which is still read only once. */
  readonly #behindLinks = new Map<string, Listing>();

  constructor(scanner: Scanner, table: CacheTable<Listing>, rules: ListingRules = {}) {
    this.#scanner = scanner;
    this.#table = table;
    this.#rules = rules;
  }

  /** Throws where the folder cannot be read. */
  list(folder: Folder, cacheKey: string): Listing {
    const { real, isBehindLink } = folder;
    const known = isBehindLink && this.#behindLinks.get(real);
    if (known) return known;
    // The second call only serves to throw the cause.
    const fingerprint = fingerprintOf(this.#scanner.tryStat(real) ?? fs.statSync(real));
    const listing = this.#table.getOrRead(cacheKey, fingerprint, () => readListing(this.#scanner, folder, this.#rules));
    if (isBehindLink) this.#behindLinks.set(real, listing);
    return listing;
  }
}

export const ARCHIVE = /\.(skill|zip|tar|tgz|tar\.(gz|bz2|xz|zst)|7z|rar)$/i;

/** SKILL.md as an editor, a browser or a desktop renames it. `SKILL.md.off` and `SKILL.md.bak` are put aside on purpose. */
export const NEAR_SKILL_FILE =
  /^[\s.]?skill(\.md)?( ?\(\d+\)| \d+| copy| - copy| alias| - shortcut)?[._]?(md|mdx|mdc|txt|rtf|docx?|odt|pages|pdf|html?|ya?ml)?(\.(txt|rtf|lnk|icloud|cloud))?\s*$/i;

/** As Dropbox, Nextcloud, Syncthing and OneDrive name the version that lost. */
export const CONFLICTED_COPY = /^skill\b.*(conflicted copy|[ .(_-]conflict[ )-]|-(DESKTOP|LAPTOP)-\w+|MacBook).*\.md$/i;

/** The pages that describe a folder, in any language and format. */
const ABOUT_A_FOLDER =
  /^(readme|licen[cs]e|notice|changelog|contributing|index|agents|claude|gemini|template)([._-][a-z]{2}([_-][a-z]+)?)?(\.\w+)?$/i;

/** A command's file as an editor or a cloud drive renames it, or a skill's archive among the commands. */
export const NEAR_COMMAND = /^(?!\._|readme\.).+\.(md\.(txt|rtf|icloud)|markdown|skill|zip)$/i;

const NEVER_A_SKILL =
  /^[._~]|\.(png|jpe?g|gif|svg|webp|json|toml|lock|log|csv|py|sh|ini|db|bak|off|disabled|orig)$|~$/i;
const SHARED_FOLDER =
  /^[._]|(^|[-_])(shared|common)([-_]|$)|^(agents|commands|rules|docs?|references?|resources|assets|templates?|examples?|scripts|lib|archived?|backups?|disabled|old|dist)$/i;
/** Past this many, a folder is a store of documents. */
const MOST_STRAYS = 200;

function mayBeStray(name: string, folder: Folder): boolean {
  if (NEAR_SKILL_FILE.test(name) || CONFLICTED_COPY.test(name)) return true;
  if (folder.depth > 1 || ABOUT_A_FOLDER.test(name)) return false;
  if (folder.depth === 1) return !SHARED_FOLDER.test(folder.name) && /^[^._].*\.(md|skill|zip)$/i.test(name);
  const kept = /^\.(.+)\.icloud$/.exec(name)?.[1];
  return kept ? ARCHIVE.test(kept) || !kept.includes('.') : !NEVER_A_SKILL.test(name);
}

function readListing(scanner: Scanner, folder: Folder, rules: ListingRules): Listing {
  const { extension, compareNames, ignoreFiles } = rules;
  const { real, depth } = folder;
  const takesPages = rules.pages === (depth === 0 ? 'top' : 'below');
  const entries = scanner.readFolder(real);
  if (depth === 0 && entries.length > LIMITS.foldersPerRoot)
    throw new TooManyEntries(`it has more than the ${formatNumber(LIMITS.foldersPerRoot)} entries that skilltop lists`);
  const isWanted = (name: string) =>
    extension
      ? [extension].flat().some((ending) => name.endsWith(ending))
      : MISNAMED_SKILL_FILE.test(name) || (depth === 0 && /\.md$/i.test(name) && !ABOUT_A_FOLDER.test(name));
  const mayHaveStrays = !extension && (depth === 0 || !entries.some(({ name }) => name === SKILL_FILE));
  const listing: Listing = { size: entries.length };
  const add = (kind: Exclude<keyof Listing, 'size' | 'skillAt'>, name: string) => {
    listing[kind] ??= [];
    listing[kind].push(name);
  };
  for (const entry of entries) {
    const { name } = entry;
    if (name === SKILL_FILE && !extension) {
      listing.skillAt = entries.filter((other) => other.name <= SKILL_FILE).length;
      continue;
    }
    if (entry.isDirectory() || entry.isSymbolicLink()) add('folders', name);
    if (entry.isSymbolicLink()) add('links', name);
    if (ignoreFiles?.includes(name)) add('ignoreFiles', name);
    else if (takesPages && !entry.isDirectory() && /^[^.].*\.md$/s.test(name)) add('pages', name);
    else if (!entry.isDirectory() && isWanted(name)) add('files', name);
    else if (mayHaveStrays && !entry.isDirectory() && mayBeStray(name, folder)) add('strays', name);
    else if (extension === '.md' && !entry.isDirectory() && NEAR_COMMAND.test(name)) add('strays', name);
  }
  listing.ignoreFiles &&= ignoreFiles?.filter((name) => listing.ignoreFiles?.includes(name));
  listing.strays &&= listing.strays.sort().slice(0, MOST_STRAYS);
  listing.folders?.sort(compareNames);
  listing.files?.sort(compareNames);
  return listing;
}
