import { journalFile } from '../changes/journal-file.ts';
import type { Environment } from '../environment.ts';
import { statOrNothing } from '../files.ts';
import type { Host } from '../hosts/host.ts';
import { ok, type Result } from '../result.ts';
import { Probes } from '../skills/watch.ts';
import { formatNumber } from '../wording.ts';
import { type ChangeReceipt, readChanges } from './changes.ts';
import { EVENT_TYPES, storedEvent } from './event-format.ts';
import type { EventReceipt } from './events.ts';
import { newestFirst } from './query.ts';
import { readTrace } from './trace.ts';
import { traceFiles } from './trace-files.ts';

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
}

const MOST_AGENT_EVENTS_OF_A_TYPE = 1000;

function sourcesOf(host: Host, env: Environment): Source[] {
  const { runTrace } = host;
  const own: Source[] = [
    { name: 'journal', files: [journalFile(env)], read: () => readChanges(host, env) },
    { name: 'server', files: traceFiles(env), read: () => readTrace(env, host.id) },
  ];
  if (!runTrace) return own;
  const read = async () => {
    const records = await runTrace.read(env, EVENT_TYPES, MOST_AGENT_EVENTS_OF_A_TYPE);
    if (!records.ok) return records;
    const events = records.value.flatMap((record) => storedEvent.safeParse(record).data ?? []);
    return ok(events.map((event): Receipt => ({ ...event, source: 'agent' })));
  };
  return [...own, { name: 'agent', files: runTrace.files(env), read }];
}

/** Reads its source again only after one of its files has changed, or after a failure, which may have been a lock. */
function remembering({ name, files, read }: Source) {
  let last: { probes: Probes; log: ReceiptLog } | undefined;
  return async (): Promise<ReceiptLog> => {
    const failure = last?.log.gaps.find(({ reason }) => reason === 'read_failed');
    if (last && !failure && !last.probes.anyChanged()) return last.log;
    const probes = new Probes();
    for (const file of files) probes.record(file, statOrNothing(file));
    const result = await read();
    if (last && !result.ok && result.message === failure?.message) return last.log;
    const log = result.ok
      ? { receipts: result.value, gaps: name === 'agent' ? olderEvents(result.value) : [] }
      : { receipts: [], gaps: [{ source: name, reason: result.reason, message: result.message }] };
    last = { probes, log };
    return log;
  };
}

function olderEvents(events: readonly Receipt[]): ReceiptLog['gaps'] {
  const most = MOST_AGENT_EVENTS_OF_A_TYPE;
  const isCut = EVENT_TYPES.some((type) => events.filter((event) => event.type === type).length >= most);
  const message = `Only the agent's newest ${formatNumber(most)} events of each kind are read.`;
  return isCut ? [{ source: 'agent', reason: 'older_events', message }] : [];
}

/** Gives the stored receipts of a host as they are now, and the same object for as long as nothing changes. */
export function receiptReader(host: Host, env: Environment): () => Promise<ReceiptLog> {
  const readers = sourcesOf(host, env).map(remembering);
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
