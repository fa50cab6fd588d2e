// Copilot CLI's session logs: the catalog that it last sent in this folder, and how the prediction compares with that.
import { crc32 } from 'node:zlib';
import { childPath, readStart, resolveStartFolder, tryStat } from '../../disk/files.ts';
import type { Agreement } from '../../model/host.ts';
import { jsonOrNothing, valueAt } from '../../model/json.ts';
import { advertisedInOrder, type Selection } from '../../model/report.ts';
import type { Scan } from '../../scan/discovery.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import { describeDisagreement } from '../agreement.ts';
import { listFolder } from '../usage-logs.ts';
import { copilotPath, LABEL } from './outline.ts';

export const NAMES_OPENING = 'Additional skills available (invoke by name): ';

// However many logs there are and however long, a scan reads no more than this.
const MOST_LOGS = 100;
const HEADER_BYTES = 8 * 1024;
const OPENING_BYTES = 1024 * 1024;

export interface LoggedCatalog extends Omit<Agreement, 'differences'> {
  /** Each name, with a digest of its entry if it had one. The text of the user's skills is not kept. */
  entries: [name: string, digest?: number][];
}

export const logOf = (session: string) => childPath(session, 'events.jsonl');

/** The data of a log's first event. */
export const readStartOfSession = (log: string) =>
  valueAt(jsonOrNothing(readStart(log, HEADER_BYTES).bytes.toString().split('\n', 1)[0] ?? ''), ['data']);

function readLog(file: string, folder: string): LoggedCatalog | null {
  try {
    const start = readStartOfSession(file);
    if (valueAt(start, ['context', 'cwd']) !== folder) return null;
    const lines = readStart(file, OPENING_BYTES).bytes.toString().split('\n');
    const record = jsonOrNothing(lines.find((line) => line.startsWith('{"type":"system.message"')) ?? '');
    const prompt = String(valueAt(record, ['data', 'content']));
    const catalog = /^<available_skills>\n(.*?)^<\/available_skills>/ms.exec(prompt)?.[1];
    if (catalog === undefined) return null;
    const whole = catalog.matchAll(/<skill>\n {2}<name>([^<]*)<\/name>.*?<\/skill>/gs);
    const line = catalog.trimEnd().split('\n').at(-1) ?? '';
    const names = line.startsWith(NAMES_OPENING)
      ? line.slice(NAMES_OPENING.length).replace(/\.{3} and \d+ more$/, '')
      : '';
    return {
      ts: Date.parse(String(valueAt(record, ['timestamp']))) || 0,
      version: /^\d[\w.+-]{0,40}$/.exec(String(valueAt(start, ['copilotVersion'])))?.[0],
      entries: [
        ...Array.from(whole, ([entry, name = '']): [string, number] => [name, crc32(entry)]),
        ...(names.match(/[^, ]+/g) ?? []).map((name): [string] => [name]),
      ],
    };
  } catch {
    // The prediction stands without a log.
    return null;
  }
}

/** Only the folder of sessions is watched, since a log grows with each turn. */
export function readNewestCatalog({ env, scanner }: Scan): LoggedCatalog | undefined {
  const top = copilotPath(env, 'session-state');
  const stats = scanner.tryStat(top);
  if (!stats) return undefined;
  const folder = resolveStartFolder(env);
  const recent = scanner.table<string[]>(`copilot sessions ${top}`, top);
  const catalogs = scanner.table<LoggedCatalog | null>(`copilot logs ${top} ${folder}`, top);
  const files = recent.getOrRead(top, fingerprintOf(stats), () =>
    listFolder(top)
      .map(({ name }) => childPath(top, name))
      // A session that has sent nothing yet has no log.
      .map((session) => ({ file: logOf(session), time: (tryStat(logOf(session)) ?? tryStat(session))?.mtimeMs ?? 0 }))
      .sort((a, b) => b.time - a.time)
      .slice(0, MOST_LOGS)
      .map(({ file }) => file),
  );
  let newest: LoggedCatalog | null = null;
  for (const file of files) {
    const log = tryStat(file);
    newest = log?.isFile() ? catalogs.getOrRead(file, fingerprintOf(log), () => readLog(file, folder)) : null;
    if (newest) break;
  }
  recent.save();
  catalogs.save();
  return newest ?? undefined;
}

/** `nameOf` gives the name that a skill has in the catalog. */
export function compareWithLog(
  { inventory, report }: Selection,
  { ts, version, entries }: LoggedCatalog,
  nameOf: (ref: string) => string | undefined,
): Agreement {
  const theirs = new Map(entries.map(([name, digest]) => [name, digest]));
  const ours = new Map(advertisedInOrder(report).map((decision) => [nameOf(decision.ref) ?? '', decision]));
  const known = new Set(inventory.skills.map(({ ref, name }) => nameOf(ref) ?? name));
  const extra = [...theirs.keys()].filter((name) => !ours.has(name));
  const inBoth = [...ours].filter(([name]) => theirs.has(name));
  const where = (fit: string, test: (digest: number | undefined, entry: string | undefined) => boolean) =>
    inBoth.flatMap(([name, decision]) => (decision.fit === fit && test(theirs.get(name), decision.entry) ? name : []));
  const disagreement = {
    unknown: extra.filter((name) => !known.has(name)),
    leftOut: extra.filter((name) => known.has(name)),
    unlisted: [...ours.keys()].filter((name) => !theirs.has(name)),
    bare: where('full', (digest) => digest === undefined),
    described: where('name_only', (digest) => digest !== undefined),
    reworded: where('full', (digest, entry) => digest !== undefined && entry !== undefined && digest !== crc32(entry)),
  };
  const isSameOrder = String([...theirs.keys()]) === String([...ours.keys()]);
  return { ts, version, differences: describeDisagreement(LABEL, disagreement, isSameOrder) };
}
