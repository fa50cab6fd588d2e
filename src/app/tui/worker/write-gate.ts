// Keeps the process from ending in the middle of a write. Signals reach only the main thread, and the process stops its
// worker wherever that is, so the two threads share one number that says whether a write is under way.

const IDLE = 0;
const WRITING = 1;
const CLOSED = 2;

/** A write that takes longer is cut off after all, and the next change takes back what was made of it. */
const LONGEST_WAIT_MS = 30_000;

export type WriteGate = Int32Array;

export const newWriteGate = (): WriteGate => new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

/** For the worker, once it holds the write lock. Gives the function that ends the write. */
export function enterWrite(gate: WriteGate): () => void {
  if (Atomics.compareExchange(gate, 0, IDLE, WRITING) === CLOSED) throw new Error('skilltop is quitting');
  return () => leaveWrite(gate);
}

export function leaveWrite(gate: WriteGate): void {
  Atomics.compareExchange(gate, 0, WRITING, IDLE);
  Atomics.notify(gate, 0);
}

/** For the main thread. It blocks until any write has ended, and lets no other begin. */
export function closeWriteGate(gate: WriteGate): void {
  while (Atomics.compareExchange(gate, 0, IDLE, CLOSED) === WRITING)
    if (Atomics.wait(gate, 0, WRITING, LONGEST_WAIT_MS) === 'timed-out') return;
}
