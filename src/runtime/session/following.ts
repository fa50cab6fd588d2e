// Keeps a library in step with the disk: its skill files, its settings and the hosts' records of use.

import { isDeepStrictEqual } from 'node:util';
import { effectBetween } from '../catalog/what-if.ts';
import { tryStat } from '../disk/files.ts';
import { followHost } from '../features/agents/views.ts';
import { findConfigFiles } from '../features/config/config.ts';
import { haveSameItems } from '../model/collections.ts';
import type { Host } from '../model/host.ts';
import { type Progress, pauseAfterReading } from '../model/job.ts';
import type { Discovery, FoundSkill } from '../model/skill.ts';
import type { Usage } from '../model/usage.ts';
import type { Follower, FollowListener } from '../scan/follow.ts';
import type { ScanDepth } from '../scan/scanner.ts';
import type { Library } from './library.ts';

export interface FollowOptions {
  depth: ScanDepth;
  readsUsage: boolean;
  readsPowers?: boolean;
  readsProfiles?: boolean;
}

/** Leaves the cores to the first frame, and waits for a burst of changes to end. */
const USAGE_DELAY_MS = 150;
const USAGE_REREAD_MS = 30_000;
const PROFILES_DELAY_MS = 100;
const PROFILES_REREAD_MS = 2000;
const POWERS_DELAY_MS = 250;
const POWERS_LEAST_PAUSE_MS = 3000;

/**
 * The new discovery with the old objects of all that has not changed, or the old discovery if nothing has. Indexes and
 * other derived values are kept by object, so they then outlive a rescan.
 */
function reuseUnchanged(last: Discovery | undefined, next: Discovery, answerWaiting: () => void): Discovery {
  if (!last) return next;
  const known = new Map(last.skills.map((skill) => [skill.ref, skill]));
  const skills = next.skills.map((skill) => {
    answerWaiting();
    const earlier = known.get(skill.ref);
    return earlier && isDeepStrictEqual(earlier, skill) ? earlier : skill;
  });
  const merged = { ...next, skills };
  return isDeepStrictEqual(merged, last) ? last : merged;
}

/** A renamed folder gives its skill a new ref, but the file stays the same. */
function findRenamed(last: Discovery | undefined, next: Discovery): Record<string, string> {
  if (!last || last === next) return {};
  const onlyIn = (one: Discovery, other: Discovery) => {
    const refs = new Set(other.skills.map(({ ref }) => ref));
    return one.skills.filter(({ ref, bodiless }) => !bodiless && !refs.has(ref));
  };
  const fileOf = ({ fingerprint: [inode, , modified] }: FoundSkill) => `${inode} ${modified}`;
  const added = new Map(onlyIn(next, last).map((skill) => [fileOf(skill), skill.ref]));
  const renamed: Record<string, string> = {};
  for (const skill of onlyIn(last, next)) {
    const ref = added.get(fileOf(skill));
    if (ref !== undefined) renamed[skill.ref] = ref;
  }
  return renamed;
}

export class Following {
  readonly profiles: ProfileFollower | undefined;
  readonly #library: Library;
  readonly #options: FollowOptions;
  readonly #usageReaders = new Map<Host, UsageFollower>();
  readonly #powers: PowerFollower | undefined;
  #follower: Follower;
  #others: readonly Host[] = [];
  /** The other hosts' usage and skill bodies are read too, which only some filters need. */
  #isThorough = false;
  #onScreen: readonly string[] = [];
  #writesSeen = 0;
  #onScanned: (() => void)[] = [];

  constructor(library: Library, options: FollowOptions) {
    this.#library = library;
    this.#options = options;
    library.depth = options.depth;
    if (options.readsUsage) this.#usageReaders.set(library.host, new UsageFollower(library, library.host));
    if (options.readsPowers) this.#powers = new PowerFollower(library);
    if (options.readsProfiles) this.profiles = new ProfileFollower(library);
    this.#follower = this.#start();
  }

  /** Follows these hosts too from now on. Resolves when they have been scanned, or the scan has failed. */
  followOthers(others: readonly Host[], isThorough: boolean): Promise<void> {
    if (!haveSameItems(others, this.#others) || (isThorough && !this.#isThorough && others.length > 0)) {
      this.#others = others;
      this.#isThorough ||= isThorough;
      for (const host of this.#isThorough ? others : [])
        if (!this.#usageReaders.has(host)) this.#usageReaders.set(host, new UsageFollower(this.#library, host));
      void this.#follower.close();
      this.#follower = this.#start();
      this.#follower.setOnScreen(this.#onScreen);
    }
    const isScanned = [this.#library.host, ...others].every((host) => this.#library.isScanned(host));
    return isScanned ? Promise.resolve() : new Promise((resolve) => this.#onScanned.push(resolve));
  }

  #start(): Follower {
    const library = this.#library;
    const hosts = [library.host, ...this.#others];
    const listener: FollowListener = {
      busy: library.answerWaiting,
      progress: (filesRead) => library.emit({ type: 'scanning', filesRead }),
      update: (own, others) => this.#update(hosts, [own, ...others]),
      failure: (message) => {
        library.emit({ type: 'scan failed', message });
        this.#endWaiting();
      },
    };
    const { depth } = this.#options;
    return followHost(library.host, library.env, listener, {
      depth,
      others: this.#others,
      readsAllBodies: this.#isThorough,
    });
  }

  #update(hosts: readonly Host[], found: readonly Discovery[]): void {
    const library = this.#library;
    const before = library.isScanned() && !library.isWriting ? library.view : undefined;
    const earlier = library.discoveryOf(library.host);
    const discoveries = hosts.map((host, index) => {
      const last = library.discoveryOf(host);
      const next = reuseUnchanged(last, found[index] as Discovery, library.answerWaiting);
      if (next !== last || !library.hasReadUsage(host)) this.#usageReaders.get(host)?.readSoon();
      return next;
    });
    library.setDiscoveries(hosts, discoveries, this.#writesSeen !== library.writeCount);
    if (library.discoveryOf(library.host) !== earlier) this.#powers?.readSoon();
    this.#writesSeen = library.writeCount;
    const effect = before && effectBetween(before, library.view);
    library.announce({ effect, renamed: findRenamed(earlier, library.view.discovery) });
    this.#endWaiting();
  }

  #endWaiting(): void {
    for (const resolve of this.#onScanned.splice(0)) resolve();
  }

  /** In a large library, only these skill files are watched. */
  setOnScreen(files: readonly string[]): void {
    this.#onScreen = files;
    this.#follower.setOnScreen(files);
  }

  /** Resolves when any change that is quick to find has been seen, or with `everything`, any at all. */
  async catchUp(everything = false): Promise<void> {
    const follower = this.#follower;
    await follower.catchUp(everything);
    if (follower !== this.#follower) await this.catchUp(everything);
  }

  /** Resolves once the host's records have been read for the first time. */
  untilUsageIsRead(): Promise<void> | undefined {
    return this.#usageReaders.get(this.#library.host)?.firstReading;
  }

  close(): Promise<void> {
    for (const reader of this.#usageReaders.values()) reader.close();
    this.#powers?.close();
    this.profiles?.close();
    return this.#follower.close();
  }
}

/** Reads one host's records of use after each change to its skills, and now and then in between. */
class UsageFollower {
  readonly firstReading: Promise<void>;
  readonly #library: Library;
  readonly #host: Host;
  #endFirstReading = () => {};
  #usage: Usage | undefined;
  #percent = 0;
  #timer: NodeJS.Timeout | undefined;
  #work = Promise.resolve();

  constructor(library: Library, host: Host) {
    this.#library = library;
    this.#host = host;
    this.firstReading = new Promise((resolve) => {
      this.#endFirstReading = resolve;
    });
  }

  readSoon(delayMs = USAGE_DELAY_MS): void {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      this.#work = this.#work.then(() => this.#read());
      this.readSoon(USAGE_REREAD_MS);
    }, delayMs);
  }

  async #read(): Promise<void> {
    const [library, host] = [this.#library, this.#host];
    const { readUsage } = await import('../features/usage/read.ts');
    const discovery = library.discoveryOf(host) as Discovery;
    const options = { now: Date.now(), onProgress: this.#showProgress };
    const usage = await readUsage(host, library.env, discovery, options).catch(() => undefined);
    if (library.hasReadUsage(host) && isDeepStrictEqual(usage, this.#usage)) return;
    this.#usage = usage;
    library.setUsage(host, usage);
    library.announce();
    this.#endFirstReading();
  }

  readonly #showProgress = ({ done, total }: Progress): void => {
    const library = this.#library;
    const percent = Math.floor((100 * done) / total);
    if (this.#host !== library.host || library.hasReadUsage() || percent === this.#percent) return;
    this.#percent = percent;
    library.emit({ type: 'reading usage', share: done / total });
  };

  close(): void {
    clearTimeout(this.#timer);
  }
}

/** Reads the powers of the library's skills after each change to them, and now and then in between. It yields to keys. */
class PowerFollower {
  readonly #library: Library;
  readonly #closing = new AbortController();
  #timer: NodeJS.Timeout | undefined;
  #isReading = false;
  #isOutdated = false;

  constructor(library: Library) {
    this.#library = library;
  }

  readSoon(delayMs = POWERS_DELAY_MS): void {
    clearTimeout(this.#timer);
    this.#isOutdated = this.#isReading;
    if (!this.#isReading && !this.#closing.signal.aborted) this.#timer = setTimeout(() => this.#read(), delayMs);
  }

  async #read(): Promise<void> {
    const library = this.#library;
    const start = performance.now();
    this.#isReading = true;
    // The marks stay as they are if it fails, and the next reading tries again.
    await library.readPowers(library.host, { signal: this.#closing.signal }).catch(() => undefined);
    this.#isReading = false;
    const skillCount = library.discoveryOf(library.host)?.skills.length ?? 0;
    const pause = Math.max(pauseAfterReading(skillCount, performance.now() - start), POWERS_LEAST_PAUSE_MS);
    this.readSoon(this.#isOutdated ? POWERS_DELAY_MS : pause);
  }

  close(): void {
    this.#closing.abort();
    clearTimeout(this.#timer);
  }
}

/** Works out the active profile after each change to the library or to a skilltop.yaml. Without that file it loads nothing. */
class ProfileFollower {
  readonly #library: Library;
  #timer: NodeJS.Timeout | undefined;
  #isClosed = false;
  #stamp = '';
  #version = -1;
  #work = Promise.resolve();

  constructor(library: Library) {
    this.#library = library;
  }

  readSoon(delayMs = PROFILES_DELAY_MS): void {
    clearTimeout(this.#timer);
    if (this.#isClosed) return;
    this.#timer = setTimeout(() => {
      this.readSoon(PROFILES_REREAD_MS);
      // The header stays as it is if this fails, and the next change tries again.
      this.#work = this.#work.then(() => this.#read()).catch(() => undefined);
    }, delayMs);
  }

  async #read(): Promise<void> {
    const library = this.#library;
    const stamp = findConfigFiles(library.env)
      .map((file) => `${file} ${tryStat(file)?.ctimeMs}`)
      .join();
    const isEdited = stamp !== this.#stamp;
    if (!isEdited && (stamp === '' || library.version === this.#version)) return;
    // A list of profiles that is on screen is out of date too.
    if (isEdited) library.version++;
    [this.#stamp, this.#version] = [stamp, library.version];
    const profile = await (await import('./profiles.ts')).findProfileState(library);
    if (!isEdited && isDeepStrictEqual(profile, library.profile)) return;
    library.profile = profile;
    library.announce();
  }

  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }
}
