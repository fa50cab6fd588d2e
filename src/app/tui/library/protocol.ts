import type { Environment } from '../../../runtime/environment.ts';
import type { Usage } from '../../../runtime/model/usage.ts';

export interface WorkerStart {
  /** The open agent first. */
  hostIds: readonly string[];
  env: Environment;
  /** The other agents' usage and skill bodies are read too, which only some filters need. */
  isThorough: boolean;
}

export type FromWorker =
  | { type: 'progress'; parsed: number }
  | { type: 'failure'; message: string }
  /** For each agent, as JSON, which crosses threads faster than objects do. Without any, only settings have changed. */
  | { type: 'update'; deltas: readonly (string | undefined)[] }
  | { type: 'usage progress'; share: number }
  | { type: 'usage'; usage: Usage | undefined }
  | { type: 'usage of another'; hostId: string; usage: Usage | undefined }
  | { type: 'rescanned' };

export type ToWorker = { type: 'on screen'; files: readonly string[] } | { type: 'rescan' };
