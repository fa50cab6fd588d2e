// Where pi keeps its sessions, and the catalog that the newest one here has logged.
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { readStart, resolveStartFolder, tryStat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import { jsonOrNothing, valueAt } from '../../model/json.ts';
import type { Scan } from '../../scan/discovery.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import type { LoggedCatalog } from '../agreement.ts';
import { unescapeXml } from '../strategies.ts';
import { listFolder } from '../usage-logs.ts';
import { agentFolder, resolvePath } from './outline.ts';
import type { PiLayers } from './settings.ts';

// However many sessions there are and however long, a scan reads no more than this.
const MOST_LOGS = 20;
const OPENING_BYTES = 4 * 1024 * 1024;
const HEADER_BYTES = 8 * 1024;

export const sessionsPath = (env: Environment) => path.join(agentFolder(env), 'sessions');

/** The folder that the user has chosen instead, in which the sessions of all projects lie together. */
export function findChosenFolder(env: Environment, { layers }: PiLayers): string | undefined {
  const given =
    env.variables.PI_CODING_AGENT_SESSION_DIR || layers.findLast(({ values }) => values.sessionDir)?.values.sessionDir;
  return given && resolvePath(given, resolveStartFolder(env), env.home);
}

/** The folder in which a session ran, from its first line. It throws where the file cannot be read. */
export const readWorkingFolder = (file: string) =>
  valueAt(jsonOrNothing(readStart(file, HEADER_BYTES).bytes.toString().split('\n', 1)[0] ?? ''), ['cwd']);

const ENTRY = /^ {2}<skill>\n {4}<name>([^<]*)<\/name>\n.*?\n {2}<\/skill>$/gms;

/** A session logs its whole prompt at its first request, and later each section that has changed. */
function readCatalog(file: string, start: string): LoggedCatalog | null {
  try {
    if (readWorkingFolder(file) !== start) return null;
    const lines = readStart(file, OPENING_BYTES).bytes.toString().split('\n');
    const records = lines.filter((line) => line.includes('"sections":')).map(jsonOrNothing);
    const sectionOf = (record: unknown, name: string) => valueAt(record, ['message', 'sections', name]);
    const record =
      records.findLast((each) => sectionOf(each, 'skills') !== undefined) ??
      records.find((each) => sectionOf(each, 'cwd'));
    const ts = Date.parse(String(valueAt(record, ['timestamp'])));
    const entries = [...String(sectionOf(record, 'skills')).matchAll(ENTRY)];
    return ts ? { ts, entries: entries.map(([entry, name = '']) => [unescapeXml(name), crc32(entry)]) } : null;
  } catch {
    return null;
  }
}

/** Only the folder is followed, since a log grows with each turn. A log's name starts with its time. */
export function readNewestCatalog({ env, scanner }: Scan, settings: PiLayers): LoggedCatalog | undefined {
  const start = resolveStartFolder(env);
  const usual = path.join(sessionsPath(env), `--${start.replace(/^[/\\]/, '').replace(/[/\\:]/g, '-')}--`);
  const folder = findChosenFolder(env, settings) ?? usual;
  if (!scanner.tryStat(folder)) return undefined;
  const catalogs = scanner.table<LoggedCatalog | null>(`pi logs ${folder} ${start}`, folder);
  const names = listFolder(folder).flatMap(({ name }) => (name.endsWith('.jsonl') ? name : []));
  let newest: LoggedCatalog | null | undefined;
  for (const name of names.sort().slice(-MOST_LOGS).reverse()) {
    const file = path.join(folder, name);
    const stats = tryStat(file);
    newest = stats && catalogs.getOrRead(name, fingerprintOf(stats), () => readCatalog(file, start));
    if (newest) break;
  }
  catalogs.save();
  return newest ?? undefined;
}
