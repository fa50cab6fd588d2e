import { commandFor, dispatch } from './dispatch.ts';
import { openPane } from './panes/index.ts';
import { openList } from './state.ts';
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

/** Feeds keys to the store in order, and draws once for each batch of them. */
export class Driver {
  readonly #store: Store;
  readonly #mounted: Mounted;
  #queue = Promise.resolve();
  #waiting = 0;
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

  /** A key that comes during a write waits for it, so `space j space` in one chunk means what it says. */
  press(key: Key): void {
    const work = this.#waiting > 0 ? this.#queue.then(() => this.#handle(key)) : this.#handle(key);
    if (!work) return;
    this.#waiting++;
    this.#queue = work.finally(() => this.#waiting--);
  }

  /** Resolves when every key so far has had its effect. */
  async idle(): Promise<void> {
    await this.#queue;
    while (this.#store.background) await this.#store.background;
    this.#drawIfStale();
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
