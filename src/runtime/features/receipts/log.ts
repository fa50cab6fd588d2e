// Reads the stored receipts of a host from its three sources: the journal, the server's trace and the agent's own trace.

import * as z from 'zod/mini';
import { changesConcerning } from '../../changes/footprint.ts';
import { readJournal } from '../../changes/journal.ts';
import type { JournalEntry } from '../../changes/journal-format.ts';
import { trashPath } from '../../changes/moves.ts';
import { readJsonLines, tryLstat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import { journalFile } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { describeDone, describePlanned, type KeyChange, type MoveSummary } from '../../model/plan.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { formatNumber } from '../../model/wording.ts';
import { Snapshot } from '../../scan/watch.ts';
import { EVENT_TYPES, type EventReceipt, TRACE_VERSION, traceFiles } from './events.ts';
import { newestFirst } from './query.ts';

export interface ChangeReceipt {
  id: string;
  source: 'journal';
  type: JournalEntry['type'];
  /** Milliseconds since the epoch. */
  ts: number;
  data: {
    host: string;
    project?: string;
    summary: string;
    action: string;
    refs: readonly string[];
    /** The id of this change, or of the one that this undid or redid. `undone` is that change's state now. */
    change: string;
    undone: boolean;
    files: readonly { path: string; keys: readonly KeyChange[] }[];
    moves?: readonly MoveSummary[];
  };
}

export type Receipt = ChangeReceipt | EventReceipt;

export interface ReceiptLog {
  /** Newest first. */
  receipts: readonly Receipt[];
  /** What is missing from it, and why. */
  gaps: readonly { source: Receipt['source']; reason: string; message: string }[];
}

interface Source {
  name: Receipt['source'];
  files: readonly string[];
  read(): Result<readonly Receipt[]> | Promise<Result<readonly Receipt[]>>;
  /** Says what a limit has left out of these receipts. */
  findGaps?(receipts: readonly Receipt[]): ReceiptLog['gaps'];
}

const MOST_AGENT_EVENTS_OF_A_TYPE = 1000;
const MOST_CHANGES = 1000;

/** A value of the wrong type is dropped, and does not cost the rest of its event. */
const optionalFields = <Key extends string, Schema extends z.ZodMiniType>(schema: Schema, ...keys: Key[]) =>
  Object.fromEntries(keys.map((key) => [key, z.catch(z.optional(schema), undefined)])) as unknown as Record<
    Key,
    z.ZodMiniOptional<Schema>
  >;

/** The names are Maka's. Any other key is dropped, so that nothing that a user wrote is passed on. */
const eventData = z.object({
  ...optionalFields(z.number(), 'policyVersion', 'budgetChars', 'usedChars'),
  ...optionalFields(z.number(), 'totalCount', 'eligibleCount', 'advertisedCount', 'omittedCount'),
  ...optionalFields(z.number(), 'queryChars', 'resultCount', 'matchedCount', 'totalEligible', 'selectionDurationMs'),
  ...optionalFields(z.number(), 'shadowCandidateCount', 'shadowRank', 'requestChars'),
  ...optionalFields(
    z.boolean(),
    'success',
    'truncated',
    'queryTruncated',
    'shadowHitAt1',
    'shadowHitAt5',
    'shadowHitAt20',
  ),
  ...optionalFields(
    z.string(),
    'invocation',
    'reason',
    'skillRef',
    'skillId',
    'skillName',
    'skillScope',
    'skillSource',
  ),
  ...optionalFields(z.readonly(z.array(z.string())), 'declaredTools'),
});

export type EventData = z.infer<typeof eventData>;

const storedEvent = z.object({ id: z.string(), type: z.enum(EVENT_TYPES), ts: z.number(), data: eventData });

const traceLine = z.extend(storedEvent, { version: z.literal(TRACE_VERSION), project: z.optional(z.string()) });

/** Makes a function that reads a host's receipts as they are now. It returns the same object until something changes. */
export function receiptReader(host: Host, env: Environment, mostChanges = MOST_CHANGES): () => Promise<ReceiptLog> {
  const readers = receiptSources(host, env, mostChanges).map(cachedReader);
  let last: { parts: ReceiptLog[]; log: ReceiptLog } | undefined;
  return async () => {
    const parts = await Promise.all(readers.map((read) => read()));
    if (!last?.parts.every((part, index) => part === parts[index])) {
      const receipts = newestFirst(...parts.map((part) => part.receipts));
      last = { parts, log: { receipts, gaps: parts.flatMap(({ gaps }) => gaps) } };
    }
    return last.log;
  };
}

function receiptSources(host: Host, env: Environment, mostChanges: number): Source[] {
  const { runTrace } = host;
  function gapOfOlderChanges({ length }: readonly Receipt[]): ReceiptLog['gaps'] {
    const message = `Only the newest ${formatNumber(mostChanges)} changes are shown. The receipts command lists them all.`;
    return length >= mostChanges ? [{ source: 'journal', reason: 'older_changes', message }] : [];
  }
  const own: Source[] = [
    {
      name: 'journal',
      files: [journalFile(env)],
      read: () => readChangeReceipts(host, env, mostChanges),
      findGaps: gapOfOlderChanges,
    },
    { name: 'server', files: traceFiles(env), read: () => readTrace(env, host.id) },
  ];
  if (!runTrace) return own;
  const read = async () => {
    const records = await runTrace.read(env, EVENT_TYPES, MOST_AGENT_EVENTS_OF_A_TYPE);
    if (!records.ok) return records;
    const events = records.value.flatMap((record) => storedEvent.safeParse(record).data ?? []);
    return ok(events.map((event): Receipt => ({ ...event, source: 'agent' })));
  };
  return [...own, { name: 'agent', files: runTrace.files(env), read, findGaps: gapOfOlderEvents }];
}

/** Reads a source again only after one of its files has changed, or after a failure, since a lock may have gone. */
function cachedReader({ name, files, read, findGaps }: Source) {
  let last: { snapshot: Snapshot; log: ReceiptLog } | undefined;
  return async (): Promise<ReceiptLog> => {
    const failure = last?.log.gaps.find(({ reason }) => reason === 'read_failed');
    if (last && !failure && !last.snapshot.anyChanged()) return last.log;
    const snapshot = new Snapshot();
    for (const file of files) snapshot.record(file, tryLstat(file));
    const result = await read();
    if (last && !result.ok && result.message === failure?.message) return last.log;
    const log = result.ok
      ? { receipts: result.value, gaps: findGaps?.(result.value) ?? [] }
      : { receipts: [], gaps: [{ source: name, reason: result.reason, message: result.message }] };
    last = { snapshot, log };
    return log;
  };
}

function gapOfOlderEvents(events: readonly Receipt[]): ReceiptLog['gaps'] {
  const most = MOST_AGENT_EVENTS_OF_A_TYPE;
  const isCut = EVENT_TYPES.some((type) => events.filter((event) => event.type === type).length >= most);
  const message = `Only the agent's newest ${formatNumber(most)} events of each kind are read.`;
  return isCut ? [{ source: 'agent', reason: 'older_events', message }] : [];
}

/** The changes to the files that this host reads in this project, newest first. */
function readChangeReceipts(host: Host, env: Environment, most: number): Result<ChangeReceipt[], 'read_failed'> {
  try {
    const journal = readJournal(env);
    const newest = [];
    for (const item of journal.history(changesConcerning([host], env))) if (newest.push(item) >= most) break;
    const receipts = newest.map(({ row, isUndone: undone }): ChangeReceipt => {
      const entry = journal.readEntry(row);
      const { id, type, ts, project, action, refs } = entry;
      const summary = type === 'change' ? describeDone(entry) : describePlanned(entry);
      const files = entry.files.map(({ path, keys }) => ({ path, keys }));
      const moves = entry.moves?.map(({ kind, path, other }) => ({
        kind,
        path,
        ...(kind === 'rename' && { from: other }),
        ...(kind === 'trash' && { keptAt: trashPath(env, other) }),
      }));
      return {
        id,
        source: 'journal',
        type,
        ts,
        data: { host: entry.host, project, summary, action, refs, change: entry.of ?? id, undone, files, moves },
      };
    });
    return ok(receipts);
  } catch (error) {
    return refuse('read_failed', `The journal cannot be read: ${errorMessage(error)}.`);
  }
}

/** What the servers for this host did, in every project, newest first. */
export function readTrace(env: Environment, host: string): Result<EventReceipt[], 'read_failed'> {
  try {
    // By id, since a rotation between the two reads could show a line twice.
    const events = new Map<string, EventReceipt>();
    for (const file of traceFiles(env).toReversed()) {
      for (const json of readJsonLines(file).reverse()) {
        const line = json.host === host ? traceLine.safeParse(json).data : undefined;
        if (!line) continue;
        const { id, type, ts, project, data } = line;
        events.set(id, { id, source: 'server', type, ts, project, data });
      }
    }
    return ok([...events.values()]);
  } catch (error) {
    return refuse('read_failed', `The server's trace cannot be read: ${errorMessage(error)}.`);
  }
}
