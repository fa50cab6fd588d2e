import * as z from 'zod/mini';
import type { Environment } from '../environment.ts';
import { readJsonLines } from '../json-lines.ts';
import { errorMessage, ok, type Result, refuse } from '../result.ts';
import { storedEvent } from './event-format.ts';
import type { EventReceipt } from './events.ts';
import { TRACE_VERSION, traceFiles } from './trace-files.ts';

const traceLine = z.extend(storedEvent, { version: z.literal(TRACE_VERSION), project: z.optional(z.string()) });

/** What the servers for this host did, in every project, newest first. */
export function readTrace(env: Environment, host: string): Result<EventReceipt[], 'read_failed'> {
  try {
    // By id, since a rotation between the two reads could show a line twice.
    const events = new Map<string, EventReceipt>();
    for (const json of traceFiles(env)
      .toReversed()
      .flatMap((file) => readJsonLines(file).reverse())) {
      const line = json.host === host ? traceLine.safeParse(json).data : undefined;
      if (line)
        events.set(line.id, {
          id: line.id,
          source: 'server',
          type: line.type,
          ts: line.ts,
          project: line.project,
          data: line.data,
        });
    }
    return ok([...events.values()]);
  } catch (error) {
    return refuse('read_failed', `The server's trace cannot be read: ${errorMessage(error)}.`);
  }
}
