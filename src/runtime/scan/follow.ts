// Keeps a discovery up to date while the disk changes.
import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import type { Environment } from '../model/environment.ts';
import { errorMessage } from '../model/result.ts';
import type { Discovery } from '../model/skill.ts';
import { type ScanDepth, Scanner } from './scanner.ts';
import { PathWatcher, Snapshot } from './watch.ts';

export interface FollowTarget {
  discover(scanner: Scanner, depth: ScanDepth): Promise<Parameters<FollowListener['update']>>;
  /** Files outside the roots whose change also calls for a new look, such as settings. */
  files: readonly string[];
  /** How deep to read after the first scan, which reads only frontmatter. */
  depth?: ScanDepth;
}

export interface FollowListener {
  /** How many files have been read so far, during the first scan. */
  progress(parsed: number): void;
  /** `others` are those of the agents that are followed beside the first, in their order. */
  update(discovery: Discovery, others: readonly Discovery[]): void;
  failure(message: string): void;
  /** Called very often during a scan. A scan does not yield to the event loop, so no timer could run meanwhile. */
  busy?(): void;
}

export interface Follower {
  /** In a large library, only these skill files are watched. */
  setOnScreen(files: readonly string[]): void;
  /** Resolves when any change that is quick to find has been reported, or with `everything`, any at all. */
  catchUp(everything?: boolean): Promise<void>;
  close(): Promise<void>;
}

/** In a library of more skills, only those on screen are watched. */
const MOST_WATCHED = 1000;
/** Up to this many skills, `catchUp` checks every file. */
const MOST_CHECKED_AT_ONCE = 250;
const MOST_PRIORITY_PATHS = 200;
/** The full scan waits this long after the first, so that it does not slow the first frame. */
const FIRST_FRAME_MS = 200;
/** One edit causes a burst of watch events, which this gathers into one check. */
const DEBOUNCE_MS = 30;
/** Setting up a thousand watches holds the thread, which must first answer those who ask what the scan found. */
const REWATCH_AFTER_MS = 30;
const TICK_MS = 500;
const TICKS_PER_FULL_CHECK = 7;
const PROGRESS_EVERY = 250;

/**
 * Scans now, and again whenever a path that the scan looked at changes. Three things notice a change:
 * - Watches, at once.
 * - On each tick, a check of the priority paths: settings, the first folders, roots that do not exist yet and so
 *   cannot be watched, and files that have just changed.
 * - Every few seconds, a check of everything, for what is too much to watch or lies on a network disk.
 */
export function follow(env: Environment, target: FollowTarget, listener: FollowListener): Follower {
  const { depth: usualDepth = 'full' } = target;
  let snapshot = new Snapshot();
  let watcher: PathWatcher | undefined;
  let settings = target.files;
  let priorityPaths: readonly string[] = [];
  let onScreen: readonly string[] = [];
  let watchesAll = true;
  let checksAllAtOnce = true;
  let parsed = 0;
  let ticks = 0;
  let started = false;
  let closed = false;
  // A scan that failed has not looked at everything, so its snapshot cannot tell when to look again.
  let unfinished = false;
  let lastFailure: string | undefined;
  let pendingRewatch: NodeJS.Timeout | undefined;
  let pendingCheck: NodeJS.Timeout | undefined;
  let work = Promise.resolve();

  const scanner = new Scanner(env, {
    watch(file, stats) {
      snapshot.record(file, stats);
      listener.busy?.();
    },
    poll: (file, stats) => snapshot.recordPolled(file, stats),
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
  function watchSettingsFile(file: string): string[] {
    if (!scanner.tryLstat(file)?.isSymbolicLink() || !scanner.tryStat(file)) return [file];
    const real = fs.realpathSync.native(file);
    scanner.tryLstat(real);
    return [file, real];
  }

  async function scan(depth: ScanDepth): Promise<void> {
    const earlier = snapshot;
    snapshot = new Snapshot();
    unfinished = true;
    settings = target.files.flatMap(watchSettingsFile);
    const [discovery, others] = await target.discover(scanner, depth);
    if (closed) return;
    listener.update(discovery, others);
    const count = Math.max(...[discovery, ...others].map(({ skills }) => skills.length));
    watchesAll = count <= MOST_WATCHED;
    checksAllAtOnce = count <= MOST_CHECKED_AT_ONCE;
    // A file that has just changed is often still being written.
    const justChanged = started ? snapshot.differingFrom(earlier, snapshot.paths('file')) : [];
    const [folders, absent] = [snapshot.paths('folder'), snapshot.paths('absent')];
    priorityPaths = [
      ...settings,
      ...[folders, absent, justChanged].flatMap((paths) => paths.slice(0, MOST_PRIORITY_PATHS)),
    ];
    started = true;
    unfinished = false;
    lastFailure = undefined;
    clearTimeout(pendingRewatch);
    pendingRewatch = setTimeout(rewatch, REWATCH_AFTER_MS);
  }

  const watched = () => [
    ...snapshot.paths('folder').slice(0, MOST_PRIORITY_PATHS),
    ...(watchesAll ? snapshot.paths('file') : [...settings, ...onScreen]),
  ];
  const rewatch = () => watcher?.watch([...new Set(watched())]);

  const rescanIfChanged = (everything: boolean) =>
    enqueue(() =>
      unfinished || snapshot.anyChanged(everything ? undefined : [...priorityPaths, ...onScreen])
        ? scan(usualDepth)
        : undefined,
    );

  function onWatchEvent(): void {
    pendingCheck ??= setTimeout(() => {
      pendingCheck = undefined;
      rescanIfChanged(watchesAll);
    }, DEBOUNCE_MS);
  }

  enqueue(() => scan('head'));
  if (usualDepth === 'full') {
    enqueue(() => delay(FIRST_FRAME_MS));
    enqueue(() => scan('full'));
  }
  // On Windows nobody can rename or remove a folder while one inside it is watched.
  const onlyPolls = env.platform === 'win32';
  enqueue(async () => {
    if (onlyPolls) return;
    watcher = await PathWatcher.start(onWatchEvent);
    rewatch();
  });
  const timer = setInterval(
    () =>
      rescanIfChanged(++ticks % TICKS_PER_FULL_CHECK === 0 || (watchesAll && (onlyPolls || watcher?.failed === true))),
    TICK_MS,
  );

  return {
    setOnScreen(files) {
      onScreen = files;
      if (!watchesAll) rewatch();
    },
    catchUp(everything = false) {
      rescanIfChanged(everything || checksAllAtOnce || (watchesAll && pendingCheck !== undefined));
      return work;
    },
    async close() {
      closed = true;
      clearInterval(timer);
      clearTimeout(pendingCheck);
      clearTimeout(pendingRewatch);
      await work;
      await watcher?.close();
    },
  };
}
