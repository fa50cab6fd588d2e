import type { Environment } from '../../../runtime/environment.ts';

export interface WorkerStart {
  hostId: string;
  env: Environment;
}

export type FromWorker =
  | { type: 'progress'; parsed: number }
  | { type: 'failure'; message: string }
  /** `delta` is JSON, which crosses threads faster than objects do. Without one, only settings can have changed. */
  | { type: 'update'; delta: string | undefined };

/** The skill files on screen. */
export type ToWorker = readonly string[];
