import { Worker } from 'node:worker_threads';
import type { Setting } from '../../../runtime/catalog/view.ts';
import type { Host } from '../../../runtime/hosts/host.ts';
import type { Discovery } from '../../../runtime/model/skill.ts';
import type { Usage } from '../../../runtime/model/usage.ts';
import type { Follower, FollowListener } from '../../../runtime/skills/follow.ts';
import { withDelta } from './delta.ts';
import type { FromWorker, ToWorker, WorkerStart } from './protocol.ts';
import type { UsageListener } from './usage.ts';

export interface LibraryListener extends FollowListener, UsageListener {
  usageOfAnother(hostId: string, usage: Usage | undefined): void;
}

export type Subscribe = (
  listener: LibraryListener,
) => Pick<Follower, 'setOnScreen'> & { rescan(): Promise<void>; close(): Promise<unknown> };

export type StartWorker = (setting: Setting, others?: readonly Host[], isThorough?: boolean) => Subscribe;

/** Left alone, a thread takes 48 MB for its young objects. */
const WORKER_LIMITS = { maxYoungGenerationSizeMb: 6 };

/** Scans and watches on another thread, from now on. What it finds waits until someone subscribes. */
export function followInWorker(
  workerFile: string,
  { host, env }: Setting,
  others: readonly Host[] = [],
  isThorough = false,
): Subscribe {
  const workerData: WorkerStart = { hostIds: [host, ...others].map(({ id }) => id), env, isThorough };
  const worker = new Worker(workerFile, { workerData, resourceLimits: WORKER_LIMITS });
  // A worker drops what it says while nobody listens.
  const early: FromWorker[] = [];
  let receive: (message: FromWorker) => void = (message) => early.push(message);
  worker.on('message', (message: FromWorker) => receive(message));
  return (listener) => {
    let discoveries: readonly Discovery[] = [];
    const awaited: (() => void)[] = [];
    const send = (message: ToWorker) => worker.postMessage(message);
    receive = (message) => {
      if (message.type === 'progress') return listener.progress(message.parsed);
      if (message.type === 'failure') return listener.failure(message.message);
      if (message.type === 'usage progress') return listener.usageProgress(message.share);
      if (message.type === 'usage') return listener.usage(message.usage);
      if (message.type === 'usage of another') return listener.usageOfAnother(message.hostId, message.usage);
      if (message.type === 'rescanned') return awaited.shift()?.();
      discoveries = message.deltas.map((delta, index) =>
        delta ? withDelta(discoveries[index], JSON.parse(delta)) : (discoveries[index] as Discovery),
      );
      const [own, ...rest] = discoveries as [Discovery, ...Discovery[]];
      listener.update(own, rest);
    };
    for (const message of early.splice(0)) receive(message);
    return {
      setOnScreen: (files) => send({ type: 'on screen', files }),
      rescan() {
        send({ type: 'rescan' });
        return new Promise((resolve) => awaited.push(resolve));
      },
      close() {
        receive = () => {};
        // Keys wait for a rescan, so one that will never be answered must end here.
        for (const resolve of awaited.splice(0)) resolve();
        return worker.terminate();
      },
    };
  };
}
