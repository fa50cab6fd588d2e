// Finds the catalog in Codex's newest session log, and compares the prediction with it.

import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { childPath, readStart, resolveStartFolder, tryLstat, tryStat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { Agreement } from '../../model/host.ts';
import { jsonOrNothing, valueAt } from '../../model/json.ts';
import { catalogText, type Selection } from '../../model/report.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { asVersion, compareWithLog, HEADER_BYTES, readOpeningLines } from '../agreement.ts';
import { listFolder } from '../usage-logs.ts';
import { ENTRY_LINE, ROOT_LINE } from './entries.ts';
import { codexHomePath, LABEL } from './paths.ts';
import { type LoggedCatalog, settingsOf } from './types.ts';

// However many logs there are and however long, a scan reads no more than this.
const MOST_LOGS = 200;
const MOST_FOLDERS = 100;
const MOST_WITHOUT_CATALOG = 4;
const OPENING_BYTES = 1024 * 1024;

/** Logs lie in folders by year, month and day. */
const DATE_LEVELS = 3;
const STARTING_UP_MS = 60_000;
const CATALOG_TAG = '<skills_instructions>';

/** A log's catalog, or why it has none: its session ran in another folder, or it has not logged one. */
type LogResult = LoggedCatalog | 'elsewhere' | 'no catalog';

/** The catalog at the start of the newest session in this folder. Logs grow with each turn, so they are not watched. */
export function readNewestCatalog(env: Environment, scanner: Scanner): LoggedCatalog | undefined {
  const sessions = path.join(codexHomePath(env), 'sessions');
  if (!scanner.tryStat(sessions)) return undefined;
  const folder = resolveStartFolder(env);
  const listings = scanner.table<string[]>(`codex log folders ${sessions} ${folder}`);
  const results = scanner.table<LogResult>(`codex logs ${sessions} ${folder}`);
  let [folders, logs, withoutCatalog] = [0, 0, 0];

  function* newestFirst(parent: string, level: number): Generator<string> {
    // Only the folders that lead to the newest day are watched, since new logs appear only there.
    const stats = folders++ <= DATE_LEVELS ? scanner.tryStat(parent) : tryStat(parent);
    if (!stats) return;
    const fingerprint = fingerprintOf(stats);
    const pattern = level < DATE_LEVELS ? /^\d+$/ : /^rollout-.*\.jsonl$/;
    for (const name of listings.getOrRead(parent, fingerprint, () => listNewestFirst(parent, pattern))) {
      if (level === DATE_LEVELS) yield childPath(parent, name);
      else if (folders < MOST_FOLDERS) yield* newestFirst(childPath(parent, name), level + 1);
    }
  }

  try {
    for (const file of newestFirst(sessions, 0)) {
      if (++logs > MOST_LOGS || withoutCatalog === MOST_WITHOUT_CATALOG) break;
      const stats = tryLstat(file);
      if (!stats?.isFile()) continue;
      const fingerprint = fingerprintOf(stats);
      const result = results.getOrRead(file, fingerprint, () => readLog(file, folder));
      if (typeof result === 'object') return result;
      if (result === 'elsewhere') continue;
      withoutCatalog++;
      // A session that has just started may be about to log its catalog, so this one log is watched.
      if (stats.size < OPENING_BYTES && Date.now() - stats.birthtimeMs < STARTING_UP_MS) scanner.tryStat(file);
    }
    return undefined;
  } finally {
    listings.save();
    results.save();
  }
}

const listNewestFirst = (folder: string, pattern: RegExp) =>
  listFolder(folder)
    .flatMap(({ name }) => (pattern.test(name) ? name : []))
    .sort()
    .slice(-MOST_LOGS)
    .reverse();

function readLog(file: string, folder: string): LogResult {
  try {
    // The first line is long, but it names the session's folder near its start.
    const header = readStart(file, HEADER_BYTES).bytes.toString();
    const cwd = /"cwd":\s*("(?:[^"\\]|\\.)*")/.exec(header)?.[1];
    if (cwd && jsonOrNothing(cwd) !== folder) return 'elsewhere';

    const [first = '', ...lines] = readOpeningLines(file, OPENING_BYTES);
    const meta = valueAt(jsonOrNothing(first), ['payload']);
    if (valueAt(meta, ['cwd']) !== folder) return 'no catalog';
    const version = asVersion(valueAt(meta, ['cli_version']));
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

const BUNDLED_FILE = /\/skills\/\.system\/([\w-]+\/SKILL\.md)$/;

function bundledEntriesIn(catalog: string): LoggedCatalog['bundled'] {
  const lines = catalog.split('\n');
  const roots = new Map(lines.map((line) => ROOT_LINE.exec(line) ?? []).map(([, alias, root]) => [alias, root]));
  return lines.flatMap((line) => {
    const [, name, description = '', written = ''] = ENTRY_LINE.exec(line) ?? [];
    const file = BUNDLED_FILE.exec(written.replace(/^r\d+/, (alias) => roots.get(alias) ?? alias))?.[1];
    return name && file ? [{ name, description, file }] : [];
  });
}

/** A catalog as names and digests, so that the text of the user's skills is not kept. */
function digestsOf(catalog: string): Pick<LoggedCatalog, 'rootsDigest' | 'entries'> {
  const lines = catalog.split('\n');
  return {
    rootsDigest: crc32(lines.filter((line) => ROOT_LINE.test(line)).join('\n')),
    entries: lines.flatMap((line) => {
      const name = ENTRY_LINE.exec(line)?.[1];
      return name === undefined ? [] : [[name, crc32(line)] as const];
    }),
  };
}

/** Compares the predicted catalog with the one that Codex logged. */
export function agreement(selection: Selection): Agreement | undefined {
  const { logged } = settingsOf(selection.inventory);
  if (!logged) return undefined;
  const predicted = digestsOf(catalogText(selection.report));
  const compared = compareWithLog(LABEL, logged, selection, predicted.entries);
  if (logged.rootsDigest === predicted.rootsDigest) return compared;
  return { ...compared, differences: [...compared.differences, 'Codex named other skill roots.'] };
}
