// Reads the catalog that OpenClaw stored with its newest session, and compares the prediction with it.
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { tryStat } from '../../disk/files.ts';
import { findWriteAheadLog, openDatabase, selectValues } from '../../disk/sqlite.ts';
import { jsonOrNothing } from '../../model/json.ts';
import { catalogText, type Selection } from '../../model/report.ts';
import type { Fingerprint } from '../../model/skill.ts';
import type { Scan } from '../../scan/discovery.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { compareWithLog, type LoggedCatalog } from '../agreement.ts';
import { unescapeXml } from '../catalogs.ts';
import { LABEL } from './outline.ts';

export interface StoredCatalog extends LoggedCatalog {
  /** As `provider/id`, and the window that OpenClaw found for it. */
  model: string;
  window?: number;
}

export const databaseOf = (agentFolder: string) => path.join(agentFolder, 'openclaw-agent.sqlite');

const NEWEST = `SELECT json_object('ts', updated_at, 'text', entry_json ->> '$.skillsSnapshot.prompt',
    'model', (entry_json ->> 'modelProvider') || '/' || (entry_json ->> 'model'), 'window', entry_json ->> 'contextTokens')
  FROM session_nodes WHERE CASE WHEN json_valid(entry_json) THEN entry_json ->> '$.skillsSnapshot.prompt' IS NOT NULL END
  ORDER BY updated_at DESC LIMIT 1`;

const entriesIn = (text: string): LoggedCatalog['entries'] =>
  Array.from(text.matchAll(/<name>(.*?)<\/name>.*?<\/location>/gs), ([entry, name = '']) =>
    entry.includes('<description>') ? [unescapeXml(name), crc32(entry)] : [unescapeXml(name)],
  );

async function readNewest(file: string): Promise<StoredCatalog | null> {
  const database = await openDatabase(file);
  try {
    const { ts, text, model, window } = asRecord(database && jsonOrNothing(String(selectValues(database, NEWEST)[0])));
    if (typeof text !== 'string') return null;
    return {
      ts: Number(ts),
      model: asText(model) ?? '',
      window: Number(window) || undefined,
      entries: entriesIn(text),
    };
  } finally {
    database?.close();
  }
}

/** The database changes with each message, so it is not watched. */
export async function readLoggedCatalog({ scanner }: Scan, agentFolder: string): Promise<StoredCatalog | undefined> {
  const file = databaseOf(agentFolder);
  const stats = tryStat(file);
  if (!stats) return undefined;
  const log = tryStat(findWriteAheadLog(file));
  const fingerprint: Fingerprint = fingerprintOf(log && log.mtimeMs > stats.mtimeMs ? log : stats);
  const table = scanner.table<StoredCatalog | null>(`openclaw catalog ${file}`, agentFolder);
  try {
    const [startedAt, known] = [Date.now(), table.get('', fingerprint)];
    if (known !== undefined) return known ?? undefined;
    const logged = await readNewest(file);
    return table.readAndKeep('', fingerprint, () => logged, startedAt) ?? undefined;
  } catch {
    // It is busy, or of another version. The prediction stands without it.
    return undefined;
  } finally {
    table.save();
  }
}

/** The stored catalog is from before any cut for the window, so `selection` must be too. */
export const compareWithStored = (logged: StoredCatalog, selection: Selection) =>
  compareWithLog(LABEL, logged, selection, entriesIn(catalogText(selection.report)));
