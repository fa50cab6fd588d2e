// The app's worker thread. It holds the session, and answers the screen's thread through `client.ts`.

import { parentPort, receiveMessageOnPort, workerData } from 'node:worker_threads';
import type { Progress } from '../../../runtime/model/job.ts';
import { errorMessage } from '../../../runtime/model/result.ts';
import { Session } from '../../../runtime/session/session.ts';
import type { Call, FromWorker, ToWorker, WorkerData } from './client.ts';
import type { READING } from './reading.ts';
import { enterWrite } from './write-gate.ts';

if (!parentPort) throw new Error('This is the worker of the skilltop app, and not a command.');
const port = parentPort;
const { start, gate } = workerData as WorkerData;

/** These answer at once and change nothing, so they can be served in the middle of other work. */
const READS = new Set<Call['method']>(['rows', 'marked', 'detail', 'groupDetail', 'cellReasons', 'simulate']);
/** The second argument of these is their options, to which a signal and a listener for progress are added. */
const JOBS = new Set<Call['method']>(['run', 'preview', 'apply', 'undo']);

/** Each report costs a frame, which takes a core from the job. */
const PROGRESS_MS = 100;

const controllers = new Map<number, AbortController>();
const deferred: Call[] = [];

/** A pause this long is taken to mean that the user has stopped working. */
const IDLE_MS = 2000;
const LEAST_GROWTH_BYTES = 16 * 2 ** 20;
const heapSize = () => process.memoryUsage().heapTotal;
let sizeWhenCollected = heapSize();

/** A rescan leaves a copy of the library behind, and V8 keeps that memory until it next runs short. */
async function releaseMemory(): Promise<void> {
  if (heapSize() - sizeWhenCollected < LEAST_GROWTH_BYTES) return;
  // Without a flag, this is the only way to ask for a collection. It opens no port.
  const inspector = new (await import('node:inspector/promises')).Session();
  inspector.connect();
  await inspector.post('HeapProfiler.collectGarbage');
  inspector.disconnect();
  sizeWhenCollected = heapSize();
}

// Node may be built without an inspector, and the app then only takes more memory.
const idle = setTimeout(() => releaseMemory().catch(() => {}), IDLE_MS);

function send(message: FromWorker): void {
  // A poll that finds nothing new is no sign of work.
  if (message.type !== 'result' || message.value) idle.refresh();
  port.postMessage(message);
}

const session = new Session(start, {
  onEvent: (event) => send({ type: 'event', event }),
  whileBusy() {
    for (let next = receiveMessageOnPort(port); next; next = receiveMessageOnPort(port)) receive(next.message, true);
  },
  holdExit: () => enterWrite(gate),
});

async function read(name: keyof typeof READING, ...args: unknown[]): Promise<unknown> {
  return Reflect.apply((await import('./reading.ts')).READING[name], undefined, args);
}

function receive(message: ToWorker, isBusy = false): void {
  if (message.type === 'cancel') controllers.get(message.id)?.abort();
  else if (READS.has(message.method)) answer(message);
  else {
    if (JOBS.has(message.method)) controllers.set(message.id, new AbortController());
    deferred.push(message);
    if (isBusy) setImmediate(answerDeferred);
    else answerDeferred();
  }
}

function answerDeferred(): void {
  for (let call = deferred.shift(); call; call = deferred.shift()) answer(call);
}

function answer({ id, method, args }: Call): void {
  const signal = controllers.get(id)?.signal;
  let reportedAt = performance.now();
  function onProgress(progress: Progress): void {
    // The start of a step is always told, since a fetch may not be heard from again.
    if (progress.done > 0 && performance.now() - reportedAt < PROGRESS_MS) return;
    reportedAt = performance.now();
    send({ type: 'progress', id, progress });
  }
  const given = signal ? [args[0], { ...(args[1] as object), signal, onProgress }] : args;
  const succeed = (value: unknown) => {
    controllers.delete(id);
    send({ type: 'result', id, value });
  };
  const fail = (error: unknown) => {
    controllers.delete(id);
    send({ type: 'error', id, message: errorMessage(error) });
  };
  try {
    const result = Reflect.apply(method === 'read' ? read : session[method], session, given);
    // A read must not wait for a promise, which would settle only when the work that it interrupts has ended.
    if (result instanceof Promise) result.then(succeed).catch(fail);
    else succeed(result);
  } catch (error) {
    fail(error);
  }
}

port.on('message', (message: ToWorker) => receive(message));
void session.follow();
