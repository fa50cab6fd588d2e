import { parentPort, workerData } from 'node:worker_threads';
import { followHost } from '../../../runtime/hosts/follow-host.ts';
import { hostById } from '../../../runtime/hosts/index.ts';
import type { Discovery } from '../../../runtime/model/skill.ts';
import type { FollowListener } from '../../../runtime/skills/follow.ts';
import { deltaBetween } from './delta.ts';
import type { FromWorker, ToWorker, WorkerStart } from './protocol.ts';
import { followUsage } from './usage.ts';

const { hostIds, env, isThorough } = workerData as WorkerStart;
const [host, ...others] = hostIds.flatMap((id) => hostById(id) ?? []);
if (!host || !parentPort) throw new Error('This is the worker of the skilltop app, and not a command.');

const send = (message: FromWorker) => parentPort?.postMessage(message);
let last: readonly Discovery[] = [];

const usageReaders = [
  followUsage(host, env, {
    usageProgress: (share) => send({ type: 'usage progress', share }),
    usage: (usage) => send({ type: 'usage', usage }),
  }),
  ...(isThorough ? others : []).map((other) =>
    followUsage(other, env, {
      usageProgress() {},
      usage: (usage) => send({ type: 'usage of another', hostId: other.id, usage }),
    }),
  ),
];

const listener: FollowListener = {
  progress: (parsed) => send({ type: 'progress', parsed }),
  failure: (message) => send({ type: 'failure', message }),
  update(own, found) {
    const discoveries = [own, ...found];
    const deltas = discoveries.map((discovery, index) => deltaBetween(last[index], discovery));
    last = discoveries;
    for (const [index, discovery] of discoveries.entries()) if (deltas[index]) usageReaders[index]?.(discovery);
    send({ type: 'update', deltas: deltas.map((delta) => delta && JSON.stringify(delta)) });
  },
};
const follower = followHost(host, env, listener, { others, readsAllBodies: isThorough });

parentPort.on('message', (message: ToWorker) => {
  if (message.type === 'on screen') follower.setOnScreen(message.files);
  else void follower.catchUp(true).then(() => send({ type: 'rescanned' }));
});
