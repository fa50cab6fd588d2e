import { followInWorker } from './library/client.ts';
import type { Launch } from './state.ts';

/** The scan starts first, so that it runs while Ink loads. The app ends the process itself. */
export async function startApp(launch: Launch): Promise<void> {
  const subscribe = followInWorker(launch);
  await (await import('./run.ts')).runApp(launch, subscribe);
}
