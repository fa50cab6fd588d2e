// Finds the listings that Claude Code logged in its transcripts, and compares the newest with the prediction.
import type { Stats } from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { readEnd, readStart, resolveStartFolder, tryStat } from '../../disk/files.ts';
import { groupBy, isRecord } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { Agreement } from '../../model/host.ts';
import { jsonOrNothing } from '../../model/json.ts';
import { advertisedInOrder, type Decision, type Selection } from '../../model/report.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { type Disagreement, describeDisagreement } from '../agreement.ts';
import { ELLIPSIS, widthOf } from './catalog.ts';
import { LABEL, listPaths, transcriptsPath } from './paths.ts';
import { type ClaudeInventory, discoveryData, type LoggedEntry, type LoggedListing } from './types.ts';

/** How many of the newest folders, and of the newest transcripts in them, are looked at. */
const MOST_FOLDERS = 8;
const MOST_FILES = 8;
/** The client names a folder of transcripts after the project's path. It cuts a longer name, and adds a digest. */
const LONGEST_FOLDER_NAME = 200;
/** A transcript no larger than this may not have its listing yet. */
const STARTING_BYTES = 64 * 1024;

interface PathWithStats {
  path: string;
  stats: Stats;
}

const statNewestFirst = (paths: readonly string[]): PathWithStats[] =>
  paths
    .flatMap((path) => {
      const stats = tryStat(path);
      return stats ? [{ path, stats }] : [];
    })
    .sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);

/**
 * The newest listing logged for this project (`here`), and for any (`anywhere`). It opens only a few transcripts,
 * however many there are. The scanner watches this project's folder, so a new session here starts a new scan.
 */
export function readNewestListings(env: Environment, scanner: Scanner) {
  const top = transcriptsPath(env);
  const start = resolveStartFolder(env);
  const recent = scanner.table<string[]>(`claude sessions ${top} ${start}`);
  const listings = scanner.table<LoggedListing | null>(`claude listings ${top} ${start}`);

  function listTranscripts({ path: folder, stats }: PathWithStats): string[] {
    const fingerprint = fingerprintOf(stats);
    const read = () =>
      statNewestFirst(listPaths(folder).filter((file) => file.endsWith('.jsonl')))
        .slice(0, MOST_FILES)
        .map(({ path }) => path);
    return recent.getOrRead(folder, fingerprint, read);
  }

  function readListingCached({ path: file, stats }: PathWithStats): LoggedListing | null {
    const read = () => (stats.isFile() && readListing(file, stats.size)) || null;
    return listings.getOrRead(file, fingerprintOf(stats), read);
  }

  function findNewest(folders: readonly PathWithStats[], cwd: string | undefined, known?: LoggedListing) {
    let newest = known;
    for (const file of statNewestFirst(folders.flatMap(listTranscripts)).slice(0, MOST_FILES)) {
      // No record is newer than its file.
      if (newest && file.stats.mtimeMs < newest.ts) break;
      const listing = readListingCached(file);
      // Watch a session that has just started until its listing appears.
      if (!listing && cwd && file.stats.size <= STARTING_BYTES) scanner.tryStat(file.path);
      // Two projects can share a folder name.
      const belongs = listing && (!cwd || (listing.cwd ?? cwd) === cwd);
      if (belongs && listing.ts > (newest?.ts ?? 0)) newest = listing;
    }
    return newest;
  }

  const name = start.replace(/[^A-Za-z0-9]/g, '-');
  const projectFolder = path.join(top, name.slice(0, LONGEST_FOLDER_NAME));
  const isForProject = ({ path }: PathWithStats) =>
    name.length > LONGEST_FOLDER_NAME ? path.startsWith(projectFolder) : path === projectFolder;
  const folders = statNewestFirst(listPaths(top));
  const projectFolders = folders.filter(isForProject);
  scanner.tryStat(projectFolders[0]?.path ?? projectFolder);
  const here = findNewest(projectFolders, start);
  const otherFolders = folders.filter((folder) => !isForProject(folder)).slice(0, MOST_FOLDERS);
  const anywhere = findNewest(otherFolders, undefined, here);
  recent.save();
  listings.save();
  return { here, anywhere };
}

/**
 * How much is read at each end of a transcript. A session logs its listing when it starts, and again if it starts over.
 */
const END_BYTES = 4 * 1024 * 1024;

const LISTING_MARK = '"skill_listing"';
const ROUTE_START = '{"type":"api-request-route"';
const LINE_FEED = 0x0a;

/** The last full listing that lies near either end of a transcript. Only names, sizes and digests are kept. */
function readListing(file: string, size: number): LoggedListing | undefined {
  try {
    const nearEnd = lastListingIn(readEnd(file, END_BYTES));
    return nearEnd ?? (size > END_BYTES ? lastListingIn(readStart(file, END_BYTES).bytes) : undefined);
  } catch {
    // The prediction stands without a log.
    return undefined;
  }
}

function lastListingIn(bytes: Buffer): LoggedListing | undefined {
  for (let mark = bytes.lastIndexOf(LISTING_MARK); mark >= 0; ) {
    const start = bytes.lastIndexOf(LINE_FEED, mark) + 1;
    const end = bytes.indexOf(LINE_FEED, mark);
    const listing = parseListing(jsonOrNothing(bytes.toString('utf8', start, end < 0 ? bytes.length : end)));
    if (listing) return { ...listing, isSubscriber: wasSubscriber(bytes.subarray(0, start)) };
    mark = bytes.subarray(0, start).lastIndexOf(LISTING_MARK);
  }
  return undefined;
}

/** Whether the session ran on a claude.ai login. The client logs that before its listing. */
function wasSubscriber(before: Buffer): boolean | undefined {
  const start = before.lastIndexOf(ROUTE_START);
  const route = start < 0 ? undefined : jsonOrNothing(before.toString('utf8', start, before.indexOf(LINE_FEED, start)));
  return isRecord(route) && typeof route.credential === 'string' ? route.credential === 'login' : undefined;
}

function parseListing(record: unknown): LoggedListing | undefined {
  if (!isRecord(record) || record.isSidechain || !isRecord(record.attachment)) return undefined;
  const { type, isInitial, content, names } = record.attachment;
  const ts = typeof record.timestamp === 'string' ? Date.parse(record.timestamp) : Number.NaN;
  if (type !== 'skill_listing' || isInitial !== true || typeof content !== 'string' || !ts) return undefined;
  const lines = content.split(/\n(?=- )/).filter((line) => line.startsWith('- '));
  return {
    ts,
    version: typeof record.version === 'string' ? record.version : undefined,
    cwd: typeof record.cwd === 'string' ? record.cwd : undefined,
    entries: lines.map((line, at) => parseEntry(line, Array.isArray(names) ? names[at] : undefined)),
  };
}

function parseEntry(line: string, givenName: unknown): LoggedEntry {
  const colon = line.indexOf(': ');
  const label = line.slice('- '.length, colon < 0 ? undefined : colon);
  // The label is `name` or `name (alias)`. A name may itself end in brackets, which the record's list of names reveals.
  const name = givenName === label ? label : label.replace(/ \(\S+\)$/, '');
  const digest = crc32(line);
  if (colon < 0) return { name, digest };
  const text = line.slice(colon + ': '.length);
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index);
  const size = { length: text.length, width: widthOf(text.replaceAll('\n', '')), breaks };
  return text.endsWith(ELLIPSIS) ? { name, digest, size, capped: true } : { name, digest, size };
}

/** How a predicted entry differs from the logged one. Nothing where they agree. */
function compareEntry(
  { id, entry, fit, cost }: Decision,
  logged: LoggedEntry | undefined,
): keyof Disagreement | undefined {
  if (!logged) return 'unlisted';
  if (!logged.size !== (fit === 'name_only')) return logged.size ? 'described' : 'bare';
  if (entry !== undefined) return crc32(entry) === logged.digest ? undefined : 'reworded';
  return !logged.size || widthOf(`- ${id}: `) + logged.size.width === cost ? undefined : 'reworded';
}

/** Compares the predicted listing with the newest one that the client logged for this project. */
export function agreement({ inventory, report }: Selection & { inventory: ClaudeInventory }): Agreement | undefined {
  const { logged } = discoveryData(inventory.settings.discovery);
  if (!logged) return undefined;
  const predicted = advertisedInOrder(report);
  const loggedByName = new Map(logged.entries.map((entry) => [entry.name, entry]));
  const known = new Set(inventory.skills.map(({ id }) => id));
  const listed = new Set(predicted.map(({ id }) => id));
  const kinds = groupBy(predicted, (decision) => compareEntry(decision, loggedByName.get(decision.id)));
  const ids = (kind: keyof Disagreement) => kinds.get(kind)?.map(({ id }) => id) ?? [];
  const disagreement = {
    unknown: [...loggedByName.keys()].filter((name) => !known.has(name)),
    leftOut: [...loggedByName.keys()].filter((name) => known.has(name) && !listed.has(name)),
    unlisted: ids('unlisted'),
    bare: ids('bare'),
    described: ids('described'),
    reworded: ids('reworded'),
  };
  const isSameOrder = predicted.every(({ id }, at) => logged.entries[at]?.name === id);
  return {
    ts: logged.ts,
    version: logged.version,
    differences: describeDisagreement(LABEL, disagreement, isSameOrder),
  };
}
