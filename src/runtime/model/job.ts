// Long work that shows its progress, can be cancelled, and lets its thread answer other requests meanwhile.

export interface Progress {
  /** What is being done, for the user to read, as in "Reading skills". A job may have several steps. */
  step: string;
  done: number;
  total: number;
}

export interface JobOptions {
  /** Once it is aborted, the job rejects with the signal's reason. */
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** How long a job may keep the event loop to itself. */
const SLICE_MS = 4;

/**
 * Visits the items in order. Every few milliseconds it reports progress and yields to the event loop. With neither a
 * signal nor a listener, as in a command, it is a plain loop.
 */
export async function forEachInJob<Item>(
  { signal, onProgress }: JobOptions,
  step: string,
  items: readonly Item[],
  visit: (item: Item, index: number) => unknown,
): Promise<void> {
  signal?.throwIfAborted();
  let sliceEnd = signal || onProgress ? performance.now() + SLICE_MS : undefined;
  for (let index = 0; index < items.length; index++) {
    const result = visit(items[index] as Item, index);
    // Awaiting a plain value would still cost a microtask for each item.
    if (result instanceof Promise) await result;
    if (sliceEnd === undefined || performance.now() < sliceEnd) continue;
    onProgress?.({ step, done: index + 1, total: items.length });
    await new Promise(setImmediate);
    signal?.throwIfAborted();
    sliceEnd = performance.now() + SLICE_MS;
  }
}
