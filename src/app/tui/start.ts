import path from 'node:path';
import { followInWorker, type StartWorker } from './library/client.ts';
import type { Launch } from './state.ts';

// The build puts the worker beside the command.
const startWorker: StartWorker = (...args) => followInWorker(path.join(import.meta.dirname, 'worker.js'), ...args);

/** The scan starts first, so that it runs while Ink loads. The app ends the process itself. */
export async function startApp(launch: Launch): Promise<void> {
  const subscribe = startWorker(launch);
  // Yoga decodes its inlined WebAssembly with fetch if there is one, and that loads Node's whole HTTP client.
  Reflect.deleteProperty(globalThis, 'fetch');
  await (await import('./run.ts')).runApp(launch, subscribe, startWorker);
}
