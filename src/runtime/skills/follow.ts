import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Environment } from '../environment.ts';
import type { Discovery } from '../model/skill.ts';
import { errorMessage } from '../result.ts';
import { type ScanDepth, Scanner } from './scanner.ts';
import { PathWatcher, Probes } from './watch.ts';

export interface Followed {
  discover(scanner: Scanner, depth: ScanDepth): Promise<Parameters<FollowListener['update']>>;
  /** Files outside the roots whose change also calls for a new look, such as settings. */
  files: readonly string[];
  /** How deep to read after the first scan, which reads only heads. */
  depth?: ScanDepth;
}

export interface FollowListener {
  /** How many files have been read so far, during the first scan. */
  progress(parsed: number): void;
  /** `others` are those of the agents that are followed beside the first, in their order. */
  update(discovery: Discovery, others: readonly Discovery[]): void;
  failure(message: string): void;
  /** Called very often during a scan, which does not yield. */
  busy?(): void;
}

export interface Follower {
  /** In a large library, only these skill files are watched. */
  setOnScreen(files: readonly string[]): void;
  /** Resolves when any change that is quick to find has been reported, or with `everything`, any at all. */
  catchUp(everything?: boolean): Promise<void>;
  close(): Promise<void>;
}

const MOST_WATCHED = 1000;
const MOST_CHECKED_AT_ONCE = 250;
const MOST_LANDMARKS = 200;
/** The rest of the work would take a core from whoever shows the first result. */
const FIRST_FRAME_MS = 200;
const SETTLE_MS = 30;
const TICK_MS = 500;
const TICKS_PER_SWEEP = 7;
const PROGRESS_EVERY = 250;

/**
 * Scans now, and again whenever a path that the scan looked at changes. Three things notice a change:
 * watches, at once; a check of the landmarks on each tick, for paths that cannot be watched because they are not
 * there yet; and a sweep of everything every few seconds, for what is too much to watch or lies on a network disk.
 */
export function follow(env: Environment, followed: Followed, listener: FollowListener): Follower {
  const { depth: usualDepth = 'full' } = followed;
  let probes = new Probes();
  let watcher: PathWatcher | undefined;
  let settings = followed.files;
  let landmarks: readonly string[] = [];
  let onScreen: readonly string[] = [];
  let watchesAll = true;
  let isSmall = true;
  let parsed = 0;
  let ticks = 0;
  let started = false;
  let closed = false;
  // A scan that failed has not looked at everything, so its probes cannot tell when to look again.
  let unfinished = false;
  let lastFailure: string | undefined;
  let cue: NodeJS.Timeout | undefined;
  let work = Promise.resolve();

  const scanner = new Scanner(env, {
    probed(file, stats) {
      probes.record(file, stats);
      listener.busy?.();
    },
    glanced: (file, stats) => probes.recordGlance(file, stats),
    parsed: () => !started && ++parsed % PROGRESS_EVERY === 0 && listener.progress(parsed),
  });

  /** One thing at a time, so that scans never overlap. */
  function enqueue(task: () => Promise<void> | undefined): void {
    work = work.then(() => (closed ? undefined : task())).catch(fail);
  }

  function fail(error: unknown): void {
    const message = errorMessage(error);
    if (message !== lastFailure) listener.failure(message);
    lastFailure = message;
  }

  /** A settings file may be a link into dotfiles, and be edited there. */
  function probeSettings(file: string): string[] {
    if (!scanner.tryLstat(file)?.isSymbolicLink() || !scanner.tryStat(file)) return [file];
    const real = fs.realpathSync.native(file);
    scanner.tryLstat(real);
    return [file, real];
  }

  async function scan(depth: ScanDepth): Promise<void> {
    const earlier = probes;
    probes = new Probes();
    unfinished = true;
    settings = followed.files.flatMap(probeSettings);
    const [discovery, others] = await followed.discover(scanner, depth);
    if (closed) return;
    listener.update(discovery, others);
    const count = Math.max(...[discovery, ...others].map(({ skills }) => skills.length));
    watchesAll = count <= MOST_WATCHED;
    isSmall = count <= MOST_CHECKED_AT_ONCE;
    // A file that has just changed is often still being written.
    const fresh = started ? probes.differingFrom(earlier, probes.paths('file')) : [];
    const [folders, absent] = [probes.paths('folder'), probes.paths('absent')];
    landmarks = [...settings, ...[folders, absent, fresh].flatMap((paths) => paths.slice(0, MOST_LANDMARKS))];
    started = true;
    unfinished = false;
    lastFailure = undefined;
    rewatch();
  }

  const watched = () => [
    ...probes.paths('folder').slice(0, MOST_LANDMARKS),
    ...(watchesAll ? probes.paths('file') : [...settings, ...onScreen]),
  ];
  const rewatch = () => watcher?.watch([...new Set(watched())]);

  const rescanIfChanged = (everything: boolean) =>
    enqueue(() =>
      unfinished || probes.anyChanged(everything ? undefined : [...landmarks, ...onScreen])
        ? scan(usualDepth)
        : undefined,
    );

  function onCue(): void {
    cue ??= setTimeout(() => {
      cue = undefined;
      rescanIfChanged(watchesAll);
    }, SETTLE_MS);
  }

  enqueue(() => scan('head'));
  if (usualDepth === 'full') {
    enqueue(() => delay(FIRST_FRAME_MS));
    enqueue(() => scan('full'));
  }
  enqueue(async () => {
    watcher = await PathWatcher.start(onCue);
    rewatch();
  });
  const timer = setInterval(
    () => rescanIfChanged(++ticks % TICKS_PER_SWEEP === 0 || (watchesAll && watcher?.failed === true)),
    TICK_MS,
  );

  return {
    setOnScreen(files) {
      onScreen = files;
      if (!watchesAll) rewatch();
    },
    catchUp(everything = false) {
      rescanIfChanged(everything || isSmall || (watchesAll && cue !== undefined));
      return work;
    },
    async close() {
      closed = true;
      clearInterval(timer);
      clearTimeout(cue);
      await work;
      await watcher?.close();
    },
  };
}
