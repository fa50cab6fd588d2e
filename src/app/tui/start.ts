import path from 'node:path';
import { followInWorker, type StartWorker } from './library/client.ts';
import type { Launch } from './state.ts';

// The build puts the worker beside the command.
const startWorker: StartWorker = (...args) => followInWorker(path.join(import.meta.dirname, 'worker.js'), ...args);

/** The scan starts first, so that it runs while Ink loads. The app ends the process itself. */
export async function startApp(launch: Launch): Promise<void> {
  const subscribe = startWorker(launch);
  await (await import('./run.ts')).runApp(launch, subscribe, startWorker);
}
