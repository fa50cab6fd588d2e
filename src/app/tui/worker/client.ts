// The session as the screen's thread sees it: the same calls, each answered by the worker.

import { Worker } from 'node:worker_threads';
import type { JobOptions, Progress } from '../../../runtime/model/job.ts';
import { errorMessage } from '../../../runtime/model/result.ts';
import type { ChangeOptions } from '../../../runtime/session/changes.ts';
import type { Range, SessionEvent, Start } from '../../../runtime/session/data.ts';
import type { Job, JobName, JobResult } from '../../../runtime/session/jobs.ts';
import type { ListName, PageOf, QueryOf } from '../../../runtime/session/lists.ts';
import type { PlanHandle } from '../../../runtime/session/plans.ts';
import type { ChangeRequest } from '../../../runtime/session/requests.ts';
import type { Session } from '../../../runtime/session/session.ts';
import type { READING } from './reading.ts';
import type { WriteGate } from './write-gate.ts';
import { closeWriteGate, leaveWrite, newWriteGate } from './write-gate.ts';

export interface WorkerData {
  start: Start;
  gate: WriteGate;
}

export interface Call {
  type: 'call';
  id: number;
  /** `read` is the reader's, whose first argument names a function of `reading.ts`. */
  method: keyof Session | 'read';
  args: readonly unknown[];
}

export type ToWorker = Call | { type: 'cancel'; id: number };

export type FromWorker =
  | { type: 'event'; event: SessionEvent }
  | { type: 'progress'; id: number; progress: Progress }
  | { type: 'result'; id: number; value: unknown }
  | { type: 'error'; id: number; message: string };

export type WorkerEvent = SessionEvent | { type: 'stopped'; message: string };

interface Pending {
  resolve(value: unknown): void;
  reject(error: unknown): void;
  onProgress?: JobOptions['onProgress'];
}

/**
 * Left alone, a thread takes 48 MB for its young objects, and lets garbage grow to four times what is alive. With a limit
 * below 2 GB, which is still room for some 400,000 skills, V8 collects at twice that.
 */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 16, maxOldGenerationSizeMb: 2000 };

type Reading = typeof READING;

type Answer<Method extends keyof Session> = Promise<Awaited<ReturnType<Session[Method]>>>;

export class WorkerSession {
  readonly #worker: Worker;
  readonly #gate = newWriteGate();
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  #whyStopped: string | undefined;
  /** The scan starts before the app is there to hear of it. */
  readonly #earlyEvents: WorkerEvent[] = [];
  #listener = (event: WorkerEvent): void => void this.#earlyEvents.push(event);

  constructor(workerFile: string, start: Start) {
    const workerData: WorkerData = { start, gate: this.#gate };
    this.#worker = new Worker(workerFile, { workerData, resourceLimits: WORKER_LIMITS })
      .on('message', (message: FromWorker) => this.#receive(message))
      .on('error', (error) => this.#stop(errorMessage(error)))
      .on('exit', (code) => this.#stop(`it ended with code ${code}`));
  }

  listen(listener: (event: WorkerEvent) => void): void {
    this.#listener = listener;
    for (const event of this.#earlyEvents.splice(0)) listener(event);
  }

  #receive(message: FromWorker): void {
    if (message.type === 'event') this.#listener(message.event);
    else if (message.type === 'progress') this.#pending.get(message.id)?.onProgress?.(message.progress);
    else {
      const pending = this.#pending.get(message.id);
      this.#pending.delete(message.id);
      if (message.type === 'result') pending?.resolve(message.value);
      else pending?.reject(new Error(message.message));
    }
  }

  #stop(message: string): void {
    if (this.#whyStopped !== undefined) return;
    this.#whyStopped = message;
    leaveWrite(this.#gate);
    this.#listener({ type: 'stopped', message });
    for (const { reject } of this.#pending.values()) reject(new Error(message));
    this.#pending.clear();
  }

  /** A cancelled call rejects at once, without waiting for the worker to notice. */
  #send<Value>(
    method: Call['method'],
    args: readonly unknown[],
    { signal, onProgress }: JobOptions = {},
  ): Promise<Value> {
    const id = ++this.#lastId;
    const post = (message: ToWorker) => this.#worker.postMessage(message);
    return new Promise((resolve, reject) => {
      if (this.#whyStopped !== undefined) throw new Error(this.#whyStopped);
      signal?.throwIfAborted();
      this.#pending.set(id, { resolve: resolve as Pending['resolve'], reject, onProgress });
      signal?.addEventListener('abort', () => {
        if (this.#pending.delete(id)) post({ type: 'cancel', id });
        reject(signal.reason);
      });
      post({ type: 'call', id, method, args });
    });
  }

  /** For the calls that take no job options and have no type parameter. */
  call<Method extends keyof Session>(method: Method, ...args: Parameters<Session[Method]>): Answer<Method> {
    return this.#send(method, args);
  }

  rows<Name extends ListName>(query: QueryOf<Name>, range: Range): Promise<PageOf<Name>> {
    return this.#send('rows', [query, range]);
  }

  read<Name extends keyof Reading>(name: Name, ...args: Parameters<Reading[Name]>): Promise<ReturnType<Reading[Name]>> {
    return this.#send('read', [name, ...args]);
  }

  run<Name extends JobName>(job: Job<Name>, options?: JobOptions): Promise<JobResult<Name>> {
    return this.#send('run', [job], options);
  }

  preview(change: ChangeRequest | PlanHandle, { signal, onProgress, ...how }: ChangeOptions): Answer<'preview'> {
    return this.#send('preview', [change, how], { signal, onProgress });
  }

  /** It takes no signal, since a write cannot be cancelled. */
  apply(change: ChangeRequest | PlanHandle, how: Omit<ChangeOptions, keyof JobOptions>): Answer<'apply'> {
    return this.#send('apply', [change, how]);
  }

  /** Blocks this thread until a write that is under way has ended, and lets no other begin. */
  finishWriting(): void {
    if (this.#whyStopped === undefined) closeWriteGate(this.#gate);
  }

  async close(): Promise<void> {
    this.#listener = () => {};
    this.finishWriting();
    await this.#worker.terminate();
  }
}
