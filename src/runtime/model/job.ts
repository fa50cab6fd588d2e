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
 * Cuts a job into slices of a few milliseconds, as in `if (slices.isOver()) await slices.next()`. A job with neither a
 * signal nor a listener, as in a command, is one endless slice.
 */
export function timeSlices({ signal, onProgress }: JobOptions) {
  let end = signal || onProgress ? performance.now() + SLICE_MS : undefined;
  return {
    isOver: () => end !== undefined && performance.now() >= end,
    /** Yields to the event loop, and rejects if the job was cancelled. */
    async next(): Promise<void> {
      await new Promise(setImmediate);
      signal?.throwIfAborted();
      end = performance.now() + SLICE_MS;
    },
  };
}

/** Visits the items in order, and reports progress after each slice. */
export async function forEachInJob<Item>(
  job: JobOptions,
  step: string,
  items: readonly Item[],
  visit: (item: Item, index: number) => unknown,
): Promise<void> {
  job.signal?.throwIfAborted();
  const slices = timeSlices(job);
  for (let index = 0; index < items.length; index++) {
    const result = visit(items[index] as Item, index);
    // Awaiting a plain value would still cost a microtask for each item.
    if (result instanceof Promise) await result;
    if (!slices.isOver()) continue;
    job.onProgress?.({ step, done: index + 1, total: items.length });
    await slices.next();
  }
}

/**
 * No watcher reports the files beside a SKILL.md, so the app reads them again now and then. This pause, in milliseconds,
 * keeps that to a fraction of a percent of a core in a usual library.
 */
export const pauseAfterReading = (skillCount: number, tookMs: number) =>
  Math.min(Math.max(20 * skillCount, 200 * tookMs), 100_000);
