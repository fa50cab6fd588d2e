import { parentPort, workerData } from 'node:worker_threads';
import { followHost } from '../../../runtime/hosts/follow-host.ts';
import { hostById } from '../../../runtime/hosts/index.ts';
import type { Discovery } from '../../../runtime/skills/types.ts';
import { deltaBetween } from './delta.ts';
import type { FromWorker, ToWorker, WorkerStart } from './protocol.ts';

const { hostId, env } = workerData as WorkerStart;
const host = hostById(hostId);
if (!host || !parentPort) throw new Error('This is the worker of the skilltop app, and not a command.');

const send = (message: FromWorker) => parentPort?.postMessage(message);
let last: Discovery | undefined;

const follower = followHost(host, env, {
  progress: (parsed) => send({ type: 'progress', parsed }),
  failure: (message) => send({ type: 'failure', message }),
  update(discovery) {
    const delta = deltaBetween(last, discovery);
    last = discovery;
    send({ type: 'update', delta: delta && JSON.stringify(delta) });
  },
});
parentPort.on('message', (files: ToWorker) => follower.setOnScreen(files));
