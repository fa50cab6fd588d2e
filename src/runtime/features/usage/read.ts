// Counts the uses of each skill, from the agent's own records and from the trace of skilltop's server.

import { logFile } from '../../hosts/usage-logs.ts';
import { fieldAt, folderNameOf, LOADED_EVENT, usesInLoadEvent } from '../../hosts/usage-records.ts';
import { clamp, memoizeWeak } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import type { JobOptions } from '../../model/job.ts';
import { valueAt } from '../../model/json.ts';
import type { Discovery } from '../../model/skill.ts';
import { NEVER_USED, type RecordFile, type Usage, type Use, WEEKS } from '../../model/usage.ts';
import { TRACE_VERSION, traceFiles } from '../receipts/events.ts';
import { copyFinder, otherProjectTest } from './credit.ts';
import { Ledger, updateLedger } from './ledger.ts';

const WEEK_MS = 7 * 24 * 60 * 60 * 1000;
/** The agent updates its tally and writes the record of the same use within this time. */
const SAME_USE_MS = 60_000;

// Kept between calls, so that they stay cheap where no cache can be written.
const ledgersOf = memoizeWeak((_: Environment) => new Map<string, Ledger>());

/** The loads through skilltop's own server. */
function serverTraces(env: Environment, host: string): RecordFile[] {
  const eventsIn = (line: unknown) =>
    fieldAt(line, 'host') === host && valueAt(line, ['version']) === TRACE_VERSION ? usesInLoadEvent(line) : [];
  return traceFiles(env).map((file) => logFile(file, { keywords: [LOADED_EVENT], eventsIn }));
}

/**
 * How often and when each skill was used. Gives nothing where the agent has no records that can be read: usage is then
 * unknown, and not zero. A later call reads only what is new.
 */
export async function readUsage(
  host: Host,
  env: Environment,
  discovery: Discovery,
  { now, ...job }: JobOptions & { now: number },
): Promise<Usage | undefined> {
  const reader = await host.uses?.();
  if (!reader) return undefined;
  const ledger = ledgersOf(env).get(host.id) ?? new Ledger(env, host.id);
  ledgersOf(env).set(host.id, ledger);
  const traces = serverTraces(env, host.id);
  const files = function* () {
    yield* reader.recordFiles(env);
    yield* traces;
  };
  await updateLedger(ledger, files(), job);

  const tallies = reader.tallies?.(discovery) ?? [];
  // The server's trace alone says nothing of the skills that the agent loaded by itself.
  const traced = traces.filter(({ path }) => ledger.files.has(path));
  if (ledger.files.size === traced.length && tallies.length === 0) return undefined;

  const usage: Record<string, { count: number; last: number; weeks: number[] } & Pick<Use, 'here'>> = {};
  function add(ref: string, ts: number, isElsewhere = false) {
    usage[ref] ??= { ...NEVER_USED, weeks: [...NEVER_USED.weeks] };
    const use = usage[ref];
    const week = WEEKS - 1 - clamp(Math.floor((now - ts) / WEEK_MS), 0, WEEKS);
    if (isElsewhere) use.here ??= { count: use.count, last: use.last };
    else if (use.here) use.here = { count: use.here.count + 1, last: Math.max(use.here.last, ts) };
    use.count++;
    use.last = Math.max(use.last, ts);
    if (week >= 0) use.weeks[week] = (use.weeks[week] as number) + 1;
    return use;
  }

  const find = copyFinder(host, env, discovery, reader);
  const { times, subjects } = ledger.merged(Array.from(ledger.files.values(), ({ uses }) => uses));
  const refs = new Map<number, string | undefined>();
  const refsByName = new Map<string, Set<string | undefined>>();
  for (const index of new Set(subjects)) {
    const subject = ledger.subjects[index] ?? {};
    const name = subject.name ?? folderNameOf(subject.path ?? '');
    const ref = find(subject)?.ref;
    refs.set(index, ref);
    refsByName.set(name, (refsByName.get(name) ?? new Set<string | undefined>()).add(ref));
  }
  const isElsewhere = otherProjectTest(env);
  subjects.forEach((subject, at) => {
    const ref = refs.get(subject);
    if (ref) add(ref, times[at] as number, isElsewhere(ledger.subjects[subject] ?? {}));
  });

  // A tally still counts uses whose records were deleted. It goes by name, so it is skipped where that means several skills.
  for (const [name, count, last] of tallies) {
    const ref = find({ name })?.ref;
    if (!ref || count < 1 || [...(refsByName.get(name) ?? [])].some((other) => other !== ref)) continue;
    const known = usage[ref];
    const use = known && last <= known.last + SAME_USE_MS ? known : add(ref, last);
    use.count = Math.max(use.count, count);
  }
  return usage;
}
