import { asPaste, type Burst, judgeBurst } from './burst.ts';
import { commandFor, dispatch, PASTE_DOES_NOTHING } from './dispatch.ts';
import { openPane } from './panes/index.ts';
import { openList, withNotice } from './state.ts';
import type { Store } from './store.ts';
import type { Key } from './terminal/keys.ts';
import { editFor } from './text-field.ts';

/** The two things that the driver needs of a mounted Ink tree. */
export interface Mounted {
  /** Renders the store's state, at once. */
  draw(): void;
  /** Hands raw input to the text field. */
  type(stroke: string): void;
}

/** The keys that came in one read of the terminal. */
interface Read {
  keys: readonly Key[];
  at: number;
  /** How often the waiting keys had been dropped by then. */
  epoch: number;
}

/** A long paste comes in several reads, at most this far apart, and the last may hold only its line break. */
const PASTE_GAP_MS = 100;

const isInterrupt = ({ name }: Key) => name === 'ctrl+c';

/** Feeds keys to the store in order, and draws once for each batch of them. */
export class Driver {
  readonly #store: Store;
  readonly #mounted: Mounted;
  #queue = Promise.resolve();
  #waiting = 0;
  #epoch = 0;
  #pastedAt = Number.NEGATIVE_INFINITY;
  #stale = false;
  #field: { typing: unknown; behind: number } = { typing: undefined, behind: 0 };

  constructor(store: Store, mounted: Mounted) {
    this.#store = store;
    this.#mounted = mounted;
    store.subscribe(() => {
      if (!this.#stale) queueMicrotask(() => this.#drawIfStale());
      this.#stale = true;
    });
  }

  /** Takes the keys of one read. A key that comes during a write waits for it, so `space j space` means what it says. */
  press(keys: readonly Key[]): void {
    const read = { keys, at: performance.now(), epoch: this.#epoch };
    const work = this.#waiting > 0 ? this.#queue.then(() => this.#handleRead(read)) : this.#handleRead(read);
    if (!work) return;
    this.#waiting++;
    this.#queue = work.finally(() => this.#waiting--);
  }

  /** For when another program takes the terminal: the keys that still wait were not meant for the screen that follows. */
  dropWaitingKeys(): void {
    this.#epoch++;
  }

  /** Resolves when every key so far has had its effect. */
  async idle(): Promise<void> {
    await this.#queue;
    while (this.#store.background) await this.#store.background;
    this.#drawIfStale();
  }

  #handleRead(read: Read): void | Promise<void> {
    const burst = judgeBurst(read.keys, this.#store.state.typing !== undefined);
    if (!burst.isPaste) return this.#handleFrom(0, read, burst);
    this.#pastedAt = read.at;
    const keys = [asPaste(read.keys), ...read.keys.filter(isInterrupt)];
    return this.#handleFrom(0, { ...read, keys }, burst);
  }

  #handleFrom(first: number, read: Read, burst: Burst): void | Promise<void> {
    for (let index = first; index < read.keys.length && read.epoch === this.#epoch; index++) {
      const key = read.keys[index] as Key;
      const refusal = this.#whyStray(key, read, burst);
      if (refusal) {
        if (read.keys.length > 1) this.#pastedAt = read.at;
        this.#store.update((state) => withNotice(state, refusal, 'warn'));
        const interrupt = read.keys.slice(index).find(isInterrupt);
        return interrupt && this.#handle(interrupt);
      }
      const work = this.#handle(key);
      if (work) return work.then(() => this.#handleFrom(index + 1, read, burst));
    }
  }

  /** Why a key, and with it the rest of its read, may be part of a paste and is passed over. */
  #whyStray(key: Key, { keys, at }: Read, { mayWrite, fieldText }: Burst): string | undefined {
    const { state } = this.#store;
    if (fieldText.has(key) && !state.typing) return PASTE_DOES_NOTHING;
    const followsPaste = at - this.#pastedAt < PASTE_GAP_MS;
    // A dialog is there to be read, so its answer never comes with other keys.
    const isTyped = !followsPaste && (state.confirmation ? keys.length === 1 : mayWrite);
    if (isTyped || !commandFor(state, key)?.writes) return undefined;
    return `Nothing changed: ${key.name} came with other keys, as in a paste. Press it on its own.`;
  }

  #handle(key: Key): void | Promise<void> {
    const { state } = this.#store;
    // A closed field must leave the tree, or one opened in the same chunk would inherit its cursor.
    if (!state.typing && this.#field.typing) {
      this.#field = { typing: undefined, behind: 0 };
      this.#drawIfStale();
    }
    if (!state.typing || commandFor(state, key)) {
      const { background } = this.#store;
      return background ? background.then(() => this.#handle(key)) : dispatch(this.#store, key);
    }
    if (state.notice) this.#store.update((present) => ({ ...present, notice: undefined }));
    const behind = this.#field.typing === state.typing ? this.#field.behind : 0;
    const edit = editFor(key, openList(state).filter, behind, openPane(state).field?.longest);
    this.#field = { typing: state.typing, behind: edit.behind };
    // The text field reads its value from the last render, so each stroke needs one.
    this.#drawIfStale();
    for (const stroke of edit.strokes) {
      this.#mounted.type(stroke);
      this.#stale = true;
      this.#drawIfStale();
    }
  }

  #drawIfStale(): void {
    if (!this.#stale) return;
    this.#stale = false;
    this.#mounted.draw();
  }
}
