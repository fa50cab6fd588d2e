import { errorMessage } from '../../runtime/result.ts';
import { settled } from './cursor.ts';
import { layoutOf } from './layout.ts';
import { openPane } from './panes/index.ts';
import { type AppState, openList, withList, withNotice } from './state.ts';

/** What the app can ask of the process that it runs in. */
export interface Ports {
  quit(): void;
  suspend(): void | Promise<void>;
  /** Runs a program that takes the terminal, and then takes it back. */
  lendTerminal<Value>(run: () => Value): Value;
  copy(text: string): void;
  /** Follows the libraries of the state's agents from now on, in place of the last. */
  follow(): void;
  /** Resolves when the state shows the skill files as they are now. */
  rescan(): Promise<void>;
}

/** Holds the state. Actions are pure functions from one state to the next, or call `update` around their I/O. */
export class Store {
  #state: AppState;
  readonly #listeners = new Set<() => void>();
  #background: Promise<unknown> | undefined;
  readonly ports: Ports;

  constructor(state: AppState, ports: Ports) {
    this.#state = state;
    this.ports = ports;
  }

  get state(): AppState {
    return this.#state;
  }

  update(action: (state: AppState) => AppState): void {
    const before = this.#state;
    const after = withCursorInView(action(before));
    const sameItem = openList(before).key === openList(after).key;
    this.#state = sameItem || after.detailTop === 0 ? after : { ...after, detailTop: 0 };
    for (const listener of this.#listeners) listener();
  }

  /** What a key could not do, as for a file that cannot be read, costs that key and not the app. */
  fail(error: unknown): void {
    this.update((state) => withNotice(state, `That failed: ${errorMessage(error)}`, 'bad'));
  }

  /** Work that no key waits for while text is typed, but whose result the next command must see. */
  inBackground(work: Promise<unknown>): void {
    const all = Promise.all([this.#background, work.catch((error) => this.fail(error))]).then(() => {
      if (this.#background === all) this.#background = undefined;
    });
    this.#background = all;
  }

  get background(): Promise<unknown> | undefined {
    return this.#background;
  }

  /** Resolves when the state meets `test`, or after `patienceMs`. */
  until(test: (state: AppState) => boolean, patienceMs: number): Promise<void> {
    return new Promise((resolve) => {
      const end = () => {
        clearTimeout(timer);
        this.#listeners.delete(check);
        resolve();
      };
      const check = () => test(this.#state) && end();
      const timer = setTimeout(end, patienceMs);
      this.subscribe(check);
      check();
    });
  }

  subscribe(listener: () => void): void {
    this.#listeners.add(listener);
  }
}

const withCursorInView = (state: AppState) =>
  withList(state, settled(openList(state), openPane(state).items(state), layoutOf(state).listRows));
