// Where pi keeps its sessions, and the catalog that the newest one here has logged.
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { childPath, resolveStartFolder } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import { jsonOrNothing, valueAt } from '../../model/json.ts';
import type { Scan } from '../../scan/discovery.ts';
import { type LoggedCatalog, readFirstCatalog, readFirstRecord, readOpeningLines } from '../agreement.ts';
import { unescapeXml } from '../catalogs.ts';
import { listFolder } from '../usage-logs.ts';
import { agentFolder, resolvePath } from './outline.ts';
import type { PiLayers } from './settings.ts';

// However many sessions there are and however long, a scan reads no more than this.
const MOST_LOGS = 20;
const OPENING_BYTES = 4 * 1024 * 1024;

export const sessionsPath = (env: Environment) => path.join(agentFolder(env), 'sessions');

/** The folder that the user has chosen instead, in which the sessions of all projects lie together. */
export function findChosenFolder(env: Environment, { layers }: PiLayers): string | undefined {
  const given =
    env.variables.PI_CODING_AGENT_SESSION_DIR || layers.findLast(({ values }) => values.sessionDir)?.values.sessionDir;
  return given && resolvePath(given, resolveStartFolder(env), env.home);
}

export const readWorkingFolder = (log: string) => valueAt(readFirstRecord(log), ['cwd']);

const ENTRY = /^ {2}<skill>\n {4}<name>([^<]*)<\/name>\n.*?\n {2}<\/skill>$/gms;

/** A session logs its whole prompt at its first request, and later each section that has changed. */
function readCatalog(log: string, start: string): LoggedCatalog | undefined {
  if (readWorkingFolder(log) !== start) return undefined;
  const lines = readOpeningLines(log, OPENING_BYTES);
  const records = lines.filter((line) => line.includes('"sections":')).map(jsonOrNothing);
  const sectionOf = (record: unknown, name: string) => valueAt(record, ['message', 'sections', name]);
  const record =
    records.findLast((each) => sectionOf(each, 'skills') !== undefined) ??
    records.find((each) => sectionOf(each, 'cwd'));
  const ts = Date.parse(String(valueAt(record, ['timestamp'])));
  const entries = [...String(sectionOf(record, 'skills')).matchAll(ENTRY)];
  return ts ? { ts, entries: entries.map(([entry, name = '']) => [unescapeXml(name), crc32(entry)]) } : undefined;
}

/** A log's name starts with its time. */
export function readNewestCatalog(scan: Scan, settings: PiLayers): LoggedCatalog | undefined {
  const { env, scanner } = scan;
  const slug = resolveStartFolder(env)
    .replace(/^[/\\]/, '')
    .replace(/[/\\:]/g, '-');
  const folder = findChosenFolder(env, settings) ?? path.join(sessionsPath(env), `--${slug}--`);
  if (!scanner.tryStat(folder)) return undefined;
  const logs = listFolder(folder).flatMap(({ name }) => (name.endsWith('.jsonl') ? childPath(folder, name) : []));
  return readFirstCatalog(scan, folder, logs.sort().slice(-MOST_LOGS).reverse(), readCatalog);
}
