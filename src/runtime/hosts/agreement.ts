// Finds the catalog that an agent has logged, and puts in words how it differs from
// the one that skilltop predicts.

import { crc32 } from 'node:zlib';
import { readStart, resolveStartFolder, tryStat } from '../disk/files.ts';
import { groupBy } from '../model/collections.ts';
import type { Agreement } from '../model/host.ts';
import { jsonOrNothing } from '../model/json.ts';
import { advertisedInOrder, type Selection } from '../model/report.ts';
import { listed } from '../model/wording.ts';
import type { Scan } from '../scan/discovery.ts';
import { fingerprintOf } from '../scan/fingerprint.ts';

/**
 * The names of the skills in which a catalog that the agent logged differs from the prediction, by kind of difference.
 */
export interface Disagreement {
  /** Logged, and not in the inventory. */
  unknown: readonly string[];
  /** Logged and in the inventory, but not predicted. */
  leftOut: readonly string[];
  /** Predicted, but not logged. */
  unlisted: readonly string[];
  /** Logged without the description that was predicted. */
  bare?: readonly string[];
  /** Logged with a description, where only the name was predicted. */
  described?: readonly string[];
  /** Logged with other text. */
  reworded: readonly string[];
}

const DIFFERENCE_SENTENCES: Record<keyof Disagreement, (names: string) => string> = {
  unknown: (names) => `listed ${names}, which skilltop does not know`,
  leftOut: (names) => `listed ${names}, which the prediction leaves out`,
  unlisted: (names) => `did not list ${names}`,
  bare: (names) => `sent no description for ${names}`,
  described: (names) => `described ${names}, for which the prediction has only the name`,
  reworded: (names) => `sent other text for ${names}`,
};

/**
 * The `differences` of an `Agreement`. Each kind of difference gets one sentence, since a change of model alters
 * hundreds of entries.
 */
export function describeDisagreement(agent: string, disagreement: Disagreement, isSameOrder: boolean): string[] {
  const sentences = Object.entries(DIFFERENCE_SENTENCES).flatMap(([kind, say]) => {
    const names = disagreement[kind as keyof Disagreement] ?? [];
    return names.length > 0 ? `${agent} ${say(listed(names))}.` : [];
  });
  return sentences.length > 0 || isSameOrder ? sentences : [`${agent} listed the same entries in another order.`];
}

/** A catalog as names and the CRC-32 of each entry, so that the text of the user's skills is not kept. */
export interface LoggedCatalog extends Omit<Agreement, 'differences'> {
  /** An entry that is only a name has no digest. */
  entries: readonly (readonly [name: string, digest?: number])[];
}

/** Enough for the part of a log's first line that names its folder. */
export const HEADER_BYTES = 8 * 1024;

export const readOpeningLines = (log: string, bytes: number) => readStart(log, bytes).bytes.toString().split('\n');

/** The first line of a log, which tells where its session ran. It throws where the file cannot be read. */
export const readFirstRecord = (log: string) => jsonOrNothing(readOpeningLines(log, HEADER_BYTES)[0] ?? '');

/** A log is another program's text, so only what looks like a version is shown. */
export const asVersion = (value: unknown) => /^\d[\w.+-]{0,40}$/.exec(String(value))?.[0];

/**
 * What `read` gives for the first of these logs that has a catalog for the start folder. They all lie below `top`. None
 * is watched, since a log grows with each turn.
 */
export function readFirstCatalog(
  { env, scanner }: Scan,
  top: string,
  logs: readonly string[],
  read: (log: string, start: string) => LoggedCatalog | undefined,
): LoggedCatalog | undefined {
  const start = resolveStartFolder(env);
  const table = scanner.table<LoggedCatalog | null>(`logged catalogs ${top} ${start}`, top);
  function attempt(log: string): LoggedCatalog | null {
    try {
      return read(log, start) ?? null;
    } catch {
      // The prediction stands without a log.
      return null;
    }
  }
  let found: LoggedCatalog | null = null;
  for (const log of logs) {
    const stats = tryStat(log);
    found = stats?.isFile() ? table.getOrRead(log, fingerprintOf(stats), () => attempt(log)) : null;
    if (found) break;
  }
  table.save();
  return found ?? undefined;
}

/** `predicted` is the catalog in the logged one's form. By default, that of each decision's id and entry. */
export function compareWithLog(
  agent: string,
  { ts, version, entries }: LoggedCatalog,
  { inventory, report }: Selection,
  predicted: LoggedCatalog['entries'] = advertisedInOrder(report).map(({ id, entry = '' }) => [id, crc32(entry)]),
): Agreement {
  const [theirs, ours] = [groupBy(entries, ([name]) => name), groupBy(predicted, ([name]) => name)];
  const known = new Set(inventory.skills.map(({ id }) => id));
  const changed = [...ours.keys()].filter(
    (name) => theirs.has(name) && String(theirs.get(name)) !== String(ours.get(name)),
  );
  const isBare = (side: typeof ours, name: string) => side.get(name)?.[0]?.[1] === undefined;
  const disagreement = {
    unknown: [...theirs.keys()].filter((name) => !known.has(name) && !ours.has(name)),
    leftOut: [...theirs.keys()].filter((name) => known.has(name) && !ours.has(name)),
    unlisted: [...ours.keys()].filter((name) => !theirs.has(name)),
    bare: changed.filter((name) => isBare(theirs, name)),
    described: changed.filter((name) => isBare(ours, name)),
    reworded: changed.filter((name) => !isBare(theirs, name) && !isBare(ours, name)),
  };
  return { ts, version, differences: describeDisagreement(agent, disagreement, String(entries) === String(predicted)) };
}
