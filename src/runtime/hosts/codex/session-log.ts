import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { childPath, readStart, resolveStartFolder, statOrNothing } from '../../files.ts';
import { jsonOrNothing } from '../../json-lines.ts';
import { valueAt } from '../../key-path.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { digestsOf } from './agreement.ts';
import { bundledEntriesIn } from './bundled.ts';
import type { LoggedCatalog } from './own.ts';
import { codexHomeOf } from './places.ts';

// However many logs there are and however long, a scan reads no more than this.
const MOST_LOGS = 200;
const MOST_FOLDERS = 100;
const MOST_WITHOUT_CATALOG = 4;
const HEADER_BYTES = 8 * 1024;
const OPENING_BYTES = 1024 * 1024;

const DATE_LEVELS = 3;
const STARTING_UP_MS = 60_000;
const CATALOG_TAG = '<skills_instructions>';

type Reading = LoggedCatalog | 'elsewhere' | 'no catalog';

/** The catalog at the start of the newest session in this folder. No log is watched, since one grows with each turn. */
export function readNewestCatalog(env: Environment, scanner: Scanner): LoggedCatalog | undefined {
  const sessions = path.join(codexHomeOf(env), 'sessions');
  if (!scanner.tryStat(sessions)) return undefined;
  const folder = resolveStartFolder(env);
  const listings = scanner.table<string[]>(`codex log folders ${sessions} ${folder}`);
  const readings = scanner.table<Reading>(`codex logs ${sessions} ${folder}`);
  let [folders, logs, withoutCatalog] = [0, 0, 0];

  function* newestFirst(place: string, level: number): Generator<string> {
    // New logs appear only on the way to the newest day.
    const stats = folders++ <= DATE_LEVELS ? scanner.tryStat(place) : statOrNothing(place, fs.statSync);
    if (!stats) return;
    const fingerprint = fingerprintOf(stats);
    const pattern = level < DATE_LEVELS ? /^\d+$/ : /^rollout-.*\.jsonl$/;
    for (const name of listings.through(place, fingerprint, () => lastNames(place, pattern))) {
      if (level === DATE_LEVELS) yield childPath(place, name);
      else if (folders < MOST_FOLDERS) yield* newestFirst(childPath(place, name), level + 1);
    }
  }

  try {
    for (const file of newestFirst(sessions, 0)) {
      if (++logs > MOST_LOGS || withoutCatalog === MOST_WITHOUT_CATALOG) break;
      const stats = statOrNothing(file);
      if (!stats?.isFile()) continue;
      const fingerprint = fingerprintOf(stats);
      const reading = readings.through(file, fingerprint, () => readLog(file, folder));
      if (typeof reading === 'object') return reading;
      if (reading === 'elsewhere') continue;
      withoutCatalog++;
      // Its catalog may be about to be written.
      if (stats.size < OPENING_BYTES && Date.now() - stats.birthtimeMs < STARTING_UP_MS) scanner.tryStat(file);
    }
    return undefined;
  } finally {
    listings.save();
    readings.save();
  }
}

function lastNames(folder: string, pattern: RegExp): string[] {
  try {
    return fs
      .readdirSync(folder)
      .filter((name) => pattern.test(name))
      .sort()
      .slice(-MOST_LOGS)
      .reverse();
  } catch {
    return [];
  }
}

function readLog(file: string, folder: string): Reading {
  try {
    // The first line is long, and names the folder early.
    const header = readStart(file, HEADER_BYTES).bytes.toString();
    const cwd = /"cwd":\s*("(?:[^"\\]|\\.)*")/.exec(header)?.[1];
    if (cwd && jsonOrNothing(cwd) !== folder) return 'elsewhere';

    const [first = '', ...lines] = readStart(file, OPENING_BYTES).bytes.toString().split('\n');
    const meta = valueAt(jsonOrNothing(first), ['payload']);
    if (valueAt(meta, ['cwd']) !== folder) return 'no catalog';
    const version = /^\d[\w.+-]{0,40}$/.exec(String(valueAt(meta, ['cli_version'])))?.[0];
    for (const record of lines.filter((line) => line.includes(CATALOG_TAG)).map(jsonOrNothing)) {
      const text = catalogIn(record);
      const ts = Date.parse(String(valueAt(record, ['timestamp']))) || fs.statSync(file).mtimeMs;
      if (text) return { ts, version, ...digestsOf(text), bundled: bundledEntriesIn(text) };
    }
    return 'no catalog';
  } catch {
    return 'elsewhere';
  }
}

function catalogIn(record: unknown): string | undefined {
  const parts = valueAt(record, ['payload', 'content']);
  if (valueAt(record, ['payload', 'role']) !== 'developer' || !Array.isArray(parts)) return undefined;
  return parts.map((part) => String(valueAt(part, ['text']))).find((text) => text.startsWith(CATALOG_TAG));
}
