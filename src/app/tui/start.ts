import path from 'node:path';
import type { Start } from '../../runtime/session/data.ts';
import type { Launch } from './app.ts';
import { WorkerSession } from './worker/client.ts';

/** The scan starts first, so that it runs while Ink loads. The app ends the process itself. */
export async function startApp(launch: Launch): Promise<void> {
  // The build puts the worker beside the command.
  const openSession = (start: Start) => new WorkerSession(path.join(import.meta.dirname, 'worker.js'), start);
  const session = openSession(launch.start);
  await (await import('./run.ts')).runApp(launch, session, openSession);
}
