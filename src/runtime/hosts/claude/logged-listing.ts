import fs from 'node:fs';
import { crc32 } from 'node:zlib';
import { isRecord } from '../../collections.ts';
import { jsonOrNothing } from '../../json-lines.ts';
import { ELLIPSIS, widthOf } from './measure.ts';
import type { LoggedEntry, LoggedListing } from './own.ts';

/** Read at each end of a transcript: a session logs its listing as it starts, and again if it starts over. */
const END_BYTES = 4 * 1024 * 1024;

const MARK = '"skill_listing"';
const ROUTE_START = '{"type":"api-request-route"';
const LINE_FEED = 0x0a;

/** The last initial listing that lies near either end of a transcript. None of its text is kept. */
export function readListing(file: string, size: number): LoggedListing | undefined {
  let descriptor: number | undefined;
  try {
    descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
    const buffer = Buffer.allocUnsafe(Math.min(size, END_BYTES));
    for (const start of new Set([size - buffer.length, 0])) {
      const listing = lastListingIn(buffer.subarray(0, fs.readSync(descriptor, buffer, 0, buffer.length, start)));
      if (listing) return listing;
    }
  } catch {
    // It only serves to check the prediction, which stands without it.
  } finally {
    if (descriptor !== undefined) fs.closeSync(descriptor);
  }
  return undefined;
}

function lastListingIn(bytes: Buffer): LoggedListing | undefined {
  for (let mark = bytes.lastIndexOf(MARK); mark >= 0; ) {
    const start = bytes.lastIndexOf(LINE_FEED, mark) + 1;
    const end = bytes.indexOf(LINE_FEED, mark);
    const listing = listingOf(jsonOrNothing(bytes.toString('utf8', start, end < 0 ? bytes.length : end)));
    if (listing) return { ...listing, isSubscriber: wasSubscriber(bytes.subarray(0, start)) };
    mark = bytes.subarray(0, start).lastIndexOf(MARK);
  }
  return undefined;
}

/** The client logs how it authenticates before it logs its listing. */
function wasSubscriber(before: Buffer): boolean | undefined {
  const start = before.lastIndexOf(ROUTE_START);
  const route = start < 0 ? undefined : jsonOrNothing(before.toString('utf8', start, before.indexOf(LINE_FEED, start)));
  return isRecord(route) && typeof route.credential === 'string' ? route.credential === 'login' : undefined;
}

function listingOf(record: unknown): LoggedListing | undefined {
  if (!isRecord(record) || record.isSidechain || !isRecord(record.attachment)) return undefined;
  const { type, isInitial, content, names } = record.attachment;
  const ts = typeof record.timestamp === 'string' ? Date.parse(record.timestamp) : Number.NaN;
  if (type !== 'skill_listing' || isInitial !== true || typeof content !== 'string' || !ts) return undefined;
  const lines = content.split(/\n(?=- )/).filter((line) => line.startsWith('- '));
  return {
    ts,
    version: typeof record.version === 'string' ? record.version : undefined,
    cwd: typeof record.cwd === 'string' ? record.cwd : undefined,
    entries: lines.map((line, at) => entryOf(line, Array.isArray(names) ? names[at] : undefined)),
  };
}

function entryOf(line: string, givenName: unknown): LoggedEntry {
  const colon = line.indexOf(': ');
  const label = line.slice('- '.length, colon < 0 ? undefined : colon);
  // A name may itself end in brackets, so the record's own list is the better source.
  const name = givenName === label ? label : label.replace(/ \(\S+\)$/, '');
  const digest = crc32(line);
  if (colon < 0) return { name, digest };
  const text = line.slice(colon + ': '.length);
  const breaks = [...text.matchAll(/\n/g)].map(({ index }) => index);
  const size = { length: text.length, width: widthOf(text.replaceAll('\n', '')), breaks };
  return text.endsWith(ELLIPSIS) ? { name, digest, size, capped: true } : { name, digest, size };
}
