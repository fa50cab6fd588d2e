// Copilot CLI's session logs: the catalog that it last sent in this folder, and how the prediction compares with that.
import { crc32 } from 'node:zlib';
import { childPath, tryStat } from '../../disk/files.ts';
import { jsonOrNothing, valueAt } from '../../model/json.ts';
import { advertisedInOrder, type Selection } from '../../model/report.ts';
import type { Scan } from '../../scan/discovery.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import {
  asVersion,
  compareWithLog,
  type LoggedCatalog,
  readFirstCatalog,
  readFirstRecord,
  readOpeningLines,
} from '../agreement.ts';
import { listFolder } from '../usage-logs.ts';
import { copilotPath, LABEL } from './outline.ts';

export const NAMES_OPENING = 'Additional skills available (invoke by name): ';

// However many logs there are and however long, a scan reads no more than this.
const MOST_LOGS = 100;
const OPENING_BYTES = 1024 * 1024;

export const logOf = (session: string) => childPath(session, 'events.jsonl');

function readCatalog(log: string, folder: string): LoggedCatalog | undefined {
  const start = valueAt(readFirstRecord(log), ['data']);
  if (valueAt(start, ['context', 'cwd']) !== folder) return undefined;
  const lines = readOpeningLines(log, OPENING_BYTES);
  const record = jsonOrNothing(lines.find((line) => line.startsWith('{"type":"system.message"')) ?? '');
  const prompt = String(valueAt(record, ['data', 'content']));
  const catalog = /^<available_skills>\n(.*?)^<\/available_skills>/ms.exec(prompt)?.[1];
  if (catalog === undefined) return undefined;
  const whole = catalog.matchAll(/<skill>\n {2}<name>([^<]*)<\/name>.*?<\/skill>/gs);
  const line = catalog.trimEnd().split('\n').at(-1) ?? '';
  const names = line.startsWith(NAMES_OPENING)
    ? line.slice(NAMES_OPENING.length).replace(/\.{3} and \d+ more$/, '')
    : '';
  return {
    ts: Date.parse(String(valueAt(record, ['timestamp']))) || 0,
    version: asVersion(valueAt(start, ['copilotVersion'])),
    entries: [
      ...Array.from(whole, ([entry, name = '']): [string, number] => [name, crc32(entry)]),
      ...(names.match(/[^, ]+/g) ?? []).map((name): [string] => [name]),
    ],
  };
}

export function readNewestCatalog(scan: Scan): LoggedCatalog | undefined {
  const top = copilotPath(scan.env, 'session-state');
  const stats = scan.scanner.tryStat(top);
  if (!stats) return undefined;
  const recent = scan.scanner.table<string[]>(`copilot sessions ${top}`, top);
  const logs = recent.getOrRead(top, fingerprintOf(stats), () =>
    listFolder(top)
      .map(({ name }) => childPath(top, name))
      // A session that has sent nothing yet has no log.
      .map((session) => ({ file: logOf(session), time: (tryStat(logOf(session)) ?? tryStat(session))?.mtimeMs ?? 0 }))
      .sort((a, b) => b.time - a.time)
      .slice(0, MOST_LOGS)
      .map(({ file }) => file),
  );
  recent.save();
  return readFirstCatalog(scan, top, logs, readCatalog);
}

/** `nameOf` gives the name that a skill has in the catalog. */
export function agreement(selection: Selection, logged: LoggedCatalog, nameOf: (ref: string) => string | undefined) {
  const predicted = advertisedInOrder(selection.report).map(({ ref, id, fit, entry }) => {
    const name = nameOf(ref) ?? id;
    if (fit === 'name_only') return [name] as const;
    // Of a built-in skill that was not found on disk, any text will do.
    const digest = entry === undefined ? logged.entries.find(([other]) => other === name)?.[1] : crc32(entry);
    return [name, digest ?? 0] as const;
  });
  return compareWithLog(LABEL, logged, selection, predicted);
}
