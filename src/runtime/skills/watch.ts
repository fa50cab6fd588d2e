import { type FSWatcher, watch } from 'chokidar';

/** Watches exactly the paths given, and nothing inside them: a skill's assets cost no watch. */
export class PathWatcher {
  #watcher: FSWatcher | undefined;
  #paths: ReadonlySet<string> = new Set();
  readonly #onCue: () => void;
  /** The system ran out of watches, or the like. */
  failed = false;

  /** A cue means only that something may have changed. */
  constructor(onCue: () => void) {
    this.#onCue = onCue;
  }

  /** Starts afresh each time, since a watch does not survive its folder being replaced. */
  watch(paths: readonly string[]): void {
    if (paths.length === this.#paths.size && paths.every((path) => this.#paths.has(path))) return;
    const wanted = new Set(paths);
    this.#paths = wanted;
    const previous = this.#watcher;
    this.#watcher = watch([...wanted], {
      ignoreInitial: true,
      depth: 0,
      followSymlinks: false,
      ignored: (path) => !wanted.has(path),
    })
      .on('raw', this.#onCue)
      .on('all', this.#onCue)
      .on('ready', this.#onCue)
      .on('error', () => {
        this.failed = true;
      });
    void previous?.close();
  }

  async close(): Promise<void> {
    await this.#watcher?.close();
  }
}
