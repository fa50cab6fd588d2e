import path from 'node:path';
import { Worker } from 'node:worker_threads';
import type { Setting } from '../../../runtime/catalog/view.ts';
import type { Follower, FollowListener } from '../../../runtime/skills/follow.ts';
import type { Discovery } from '../../../runtime/skills/types.ts';
import { withDelta } from './delta.ts';
import type { FromWorker, ToWorker, WorkerStart } from './protocol.ts';

export type Subscribe = (listener: FollowListener) => Pick<Follower, 'setOnScreen'> & { close(): void };

/** Scans and watches on another thread, from now on. What it finds waits until someone subscribes. */
export function followInWorker({ host, env }: Setting): Subscribe {
  const workerData: WorkerStart = { hostId: host.id, env };
  // The build puts the worker beside the command.
  const worker = new Worker(path.join(import.meta.dirname, 'worker.js'), { workerData });
  // A worker drops what it says while nobody listens.
  const early: FromWorker[] = [];
  let receive: (message: FromWorker) => void = (message) => early.push(message);
  worker.on('message', (message: FromWorker) => receive(message));
  return (listener) => {
    let discovery: Discovery | undefined;
    receive = (message) => {
      if (message.type === 'progress') return listener.progress(message.parsed);
      if (message.type === 'failure') return listener.failure(message.message);
      if (message.delta) discovery = withDelta(discovery, JSON.parse(message.delta));
      if (discovery) listener.update(discovery);
    };
    for (const message of early.splice(0)) receive(message);
    return {
      setOnScreen: (files: ToWorker) => worker.postMessage(files),
      close() {
        receive = () => {};
        void worker.terminate();
      },
    };
  };
}
