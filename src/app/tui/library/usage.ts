import { isDeepStrictEqual } from 'node:util';
import type { Environment } from '../../../runtime/environment.ts';
import type { Host } from '../../../runtime/hosts/host.ts';
import type { Progress } from '../../../runtime/model/job.ts';
import type { Discovery } from '../../../runtime/model/skill.ts';
import type { Usage } from '../../../runtime/model/usage.ts';

export interface UsageListener {
  /** The share that is read, during the first reading. */
  usageProgress(share: number): void;
  usage(usage: Usage | undefined): void;
}

/** Leaves the cores to the first frame, and waits for a burst of changes to end. */
const SETTLE_MS = 150;
const REREAD_MS = 30_000;

/** Reads the agent's records after each discovery that it is given, and now and then in between. */
export function followUsage(host: Host, env: Environment, listener: UsageListener): (discovery: Discovery) => void {
  let latest: Discovery;
  let told: { usage: Usage | undefined } | undefined;
  let percent = 0;
  let timer: NodeJS.Timeout | undefined;
  let work = Promise.resolve();

  function onProgress({ done, total }: Progress): void {
    if (told || Math.floor((100 * done) / total) === percent) return;
    percent = Math.floor((100 * done) / total);
    listener.usageProgress(done / total);
  }

  async function read(): Promise<void> {
    const { readUsage } = await import('../../../runtime/usage/read.ts');
    const usage = await readUsage(host, env, latest, { now: Date.now(), onProgress }).catch(() => undefined);
    if (!told || !isDeepStrictEqual(usage, told.usage)) listener.usage(usage);
    told = { usage };
  }

  function readIn(ms: number): void {
    clearTimeout(timer);
    timer = setTimeout(() => {
      work = work.then(read);
      readIn(REREAD_MS);
    }, ms);
  }

  return (discovery) => {
    latest = discovery;
    readIn(SETTLE_MS);
  };
}
