// Reads the catalog that OpenClaw stored with its newest session, and compares the prediction with it.
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { tryStat } from '../../disk/files.ts';
import { findWriteAheadLog, openDatabase, selectValues } from '../../disk/sqlite.ts';
import type { Agreement } from '../../model/host.ts';
import { jsonOrNothing } from '../../model/json.ts';
import type { Fingerprint } from '../../model/skill.ts';
import type { Scan } from '../../scan/discovery.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import { asRecord, asText } from '../../settings/json.ts';
import { describeDisagreement } from '../agreement.ts';
import { unescapeXml } from '../strategies.ts';
import { LABEL } from './outline.ts';

/** Names and digests, so that no text of a session is kept. */
type Entries = [name: string, digest: number, isDescribed: boolean][];

export interface LoggedCatalog {
  ts: number;
  /** As `provider/id`, and the window that OpenClaw found for it. */
  model: string;
  window?: number;
  /** As they were before any cut for the window. */
  entries: Entries;
}

export const databaseOf = (agentFolder: string) => path.join(agentFolder, 'openclaw-agent.sqlite');

const NEWEST = `SELECT json_object('ts', updated_at, 'text', entry_json ->> '$.skillsSnapshot.prompt',
    'model', (entry_json ->> 'modelProvider') || '/' || (entry_json ->> 'model'), 'window', entry_json ->> 'contextTokens')
  FROM session_nodes WHERE CASE WHEN json_valid(entry_json) THEN entry_json ->> '$.skillsSnapshot.prompt' IS NOT NULL END
  ORDER BY updated_at DESC LIMIT 1`;

const entriesIn = (text: string): Entries =>
  Array.from(text.matchAll(/<name>(.*?)<\/name>.*?<\/location>/gs), ([entry, name = '']) => [
    unescapeXml(name),
    crc32(entry),
    entry.includes('<description>'),
  ]);

async function readNewest(file: string): Promise<LoggedCatalog | null> {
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
export async function readLoggedCatalog({ scanner }: Scan, agentFolder: string): Promise<LoggedCatalog | undefined> {
  const file = databaseOf(agentFolder);
  const stats = tryStat(file);
  if (!stats) return undefined;
  const log = tryStat(findWriteAheadLog(file));
  const fingerprint: Fingerprint = fingerprintOf(log && log.mtimeMs > stats.mtimeMs ? log : stats);
  const table = scanner.table<LoggedCatalog | null>(`openclaw catalog ${file}`, agentFolder);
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

/** `known` are the names of all skills in the inventory. */
export function compareWithLog({ ts, entries }: LoggedCatalog, predictedText: string, known: Set<string>): Agreement {
  const predicted = entriesIn(predictedText);
  const ours = new Map(predicted.map((entry) => [entry[0], entry]));
  const theirs = new Set(entries.map(([name]) => name));
  const logged = (matches: (entry: Entries[0], our?: Entries[0]) => unknown) =>
    entries.filter((entry) => matches(entry, ours.get(entry[0]))).map(([name]) => name);
  const disagreement = {
    unknown: logged(([name]) => !known.has(name)),
    leftOut: logged(([name], our) => known.has(name) && !our),
    unlisted: [...ours.keys()].filter((name) => !theirs.has(name)),
    bare: logged(([, , isDescribed], our) => our?.[2] && !isDescribed),
    described: logged(([, , isDescribed], our) => our && !our[2] && isDescribed),
    reworded: logged(([, digest, isDescribed], our) => our?.[2] === isDescribed && our[1] !== digest),
  };
  return { ts, differences: describeDisagreement(LABEL, disagreement, String(entries) === String(predicted)) };
}
