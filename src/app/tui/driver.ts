// Feeds keys to the app in order, and decides when to draw.
import type { App } from './app.ts';
import type { Burst } from './burst.ts';
import { asPaste, judgeBurst } from './burst.ts';
import { commandFor, dispatch, PASTE_DOES_NOTHING } from './keymap.ts';
import { wouldWrite } from './screen.ts';
import type { Key } from './terminal/keys.ts';
import { editFor } from './terminal/text-field.ts';

/** What the driver needs of a mounted Ink tree. */
export interface Mounted {
  /** Renders the app as it is, at once. */
  render(): void;
  /** Sends what was last rendered to the terminal. */
  show(): void;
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
/** A key that comes this soon after the start of a job was typed for the job's result, and waits for that. */
const TYPED_AHEAD_MS = 100;
/**
 * How long a frame waits for rows or a detail that are on their way, so that it is drawn once and whole. A move, a typed
 * letter and any key during a job must show within a screen's refresh, so their frames wait less.
 */
const FRAME_WAIT_MS = { usual: 100, urgent: 6 };

const STROKES_PER_SPARE_RENDER = 10;

const isInterrupt = ({ name }: Key) => name === 'ctrl+c';

export class Driver {
  readonly #app: App;
  readonly #mounted: Mounted;
  #queue = Promise.resolve();
  #waiting = 0;
  #epoch = 0;
  #strokeCount = 0;
  #pastedAt = Number.NEGATIVE_INFINITY;
  /** When several keys last came in one read. */
  #togetherAt = Number.NEGATIVE_INFINITY;
  #field: { typing: unknown; behind: number } = { typing: undefined, behind: 0 };
  #isRendered = true;
  #isFlushDue = false;
  #isUrgent = false;
  #deadline: { at: number; timer: NodeJS.Timeout } | undefined;

  constructor(app: App, mounted: Mounted) {
    this.#app = app;
    this.#mounted = mounted;
    app.subscribe(() => {
      this.#isRendered = false;
      if (!this.#isFlushDue) queueMicrotask(() => this.#flush());
      this.#isFlushDue = true;
    });
  }

  /** Takes the keys of one read. A key that must wait holds back those after it, so `space j space` means what it says. */
  press(keys: readonly Key[]): void {
    const { job } = this.#app;
    const alone = keys.length === 1 ? keys[0]?.name : undefined;
    // These two get past the keys that wait, which were typed for what is now given up.
    if (alone === 'ctrl+c' || (alone === 'esc' && job && !job.isWrite)) {
      this.dropWaitingKeys();
      return void dispatch(this.#app, keys[0] as Key);
    }
    const read = { keys, at: performance.now(), epoch: this.#epoch };
    const work = this.#waiting > 0 ? this.#queue.then(() => this.#handleRead(read)) : this.#handleRead(read);
    if (!work) return;
    this.#waiting++;
    this.#queue = work.finally(() => this.#waiting--);
  }

  /** For when the keys that still wait were not meant for the screen that follows. */
  dropWaitingKeys(): void {
    this.#epoch++;
  }

  /** Resolves when every key so far has had its effect, and that is on screen. */
  async idle(): Promise<void> {
    const app = this.#app;
    const nextWork = () => (this.#waiting > 0 ? this.#queue : (app.job?.done ?? app.dialog?.renewal ?? app.refresh()));
    for (let work = nextWork(); work; work = nextWork()) await work;
    this.#draw();
  }

  #handleRead(read: Read): void | Promise<void> {
    if (read.keys.length > 1) this.#togetherAt = read.at;
    const burst = judgeBurst(read.keys, this.#app.screen.typing !== undefined);
    if (!burst.isPaste) return this.#handleFrom(0, read, burst);
    this.#pastedAt = read.at;
    const keys = [asPaste(read.keys), ...read.keys.filter(isInterrupt)];
    return this.#handleFrom(0, { ...read, keys }, burst);
  }

  #handleFrom(first: number, read: Read, burst: Burst): void | Promise<void> {
    const app = this.#app;
    for (let index = first; index < read.keys.length && read.epoch === this.#epoch; index++) {
      const key = read.keys[index] as Key;
      const earlier = this.#whatComesFirst(key, read);
      if (earlier) return earlier.then(() => this.#handleFrom(index, read, burst));
      const refusal = this.#whyStray(key, read, burst);
      if (refusal) {
        if (read.keys.length > 1) this.#pastedAt = read.at;
        app.tell(refusal, 'warn');
        const interrupt = read.keys.slice(index).find(isInterrupt);
        return interrupt && this.#handle(interrupt);
      }
      const work = this.#handle(key);
      if (work) return work.then(() => this.#handleFrom(index + 1, read, burst));
    }
  }

  /** What a key must wait for, so that it acts on what the keys before it have brought on screen. */
  #whatComesFirst(key: Key, read: Read): Promise<unknown> | undefined {
    const app = this.#app;
    const { job, screen } = app;
    const command = commandFor(app, key);
    // While the detail fills the screen, the keys that move scroll it instead.
    const needs = command?.needs === 'rows' && screen.isZoomed ? undefined : command?.needs;
    if (job) {
      const mayPass = needs === 'rows' && !job.holdsMoves;
      const isTypedAhead = read.at < job.startedAt + TYPED_AHEAD_MS;
      if (!mayPass && (job.isWrite || (isTypedAhead && !command?.leavesJob && !isInterrupt(key)))) return job.done;
      if (command?.needs === undefined) return undefined;
    }
    if (!command || needs === 'nothing' || (needs === 'rows' && screen.hasRows)) return undefined;
    if (!needs && app.detailLevel === 'titleOnly') app.putOffWhatIfs();
    return app.dialog?.renewal ?? app.refresh();
  }

  /** Why a key, and with it the rest of its read, may be part of a paste and is passed over. */
  #whyStray(key: Key, { keys, at }: Read, { mayWrite, fieldText }: Burst): string | undefined {
    const app = this.#app;
    if (fieldText.has(key) && !app.screen.typing) return PASTE_DOES_NOTHING;
    // Text in a field never reads as a paste, but its line break must not run the palette's command.
    const followsPaste = at - Math.max(this.#pastedAt, app.screen.typing ? this.#togetherAt : -Infinity) < PASTE_GAP_MS;
    // A dialog is there to be read, so its answer never comes with other keys.
    const isTyped = !followsPaste && (app.dialog ? keys.length === 1 : mayWrite);
    if (isTyped || !wouldWrite(commandFor(app, key), app.screen)) return undefined;
    return `Nothing changed: ${key.name} came with other keys, as in a paste. Press it on its own.`;
  }

  #handle(key: Key): void | Promise<void> {
    const app = this.#app;
    const { screen } = app;
    // A closed field must leave the tree, or one opened in the same chunk would inherit its cursor.
    if (!screen.typing && this.#field.typing) {
      this.#field = { typing: undefined, behind: 0 };
      this.#render();
    }
    const command = commandFor(app, key);
    const isText = screen.typing !== undefined && !command && !app.job && !key.pointer;
    this.#isUrgent ||= isText || command?.needs === 'rows' || app.job !== undefined;
    if (!isText) return dispatch(app, key);

    const behind = this.#field.typing === screen.typing ? this.#field.behind : 0;
    const edit = editFor(key, screen.filter, behind, screen.field?.longest);
    this.#field = { typing: screen.typing, behind: edit.behind };
    for (const stroke of edit.strokes) {
      // The text field reads its value from the last render, so each stroke needs one.
      this.#render();
      // Each new value leaves React an update to make, and after 50 such renders in a row it throws. This one ends the run.
      if (++this.#strokeCount % STROKES_PER_SPARE_RENDER === 0) this.#mounted.render();
      this.#mounted.type(stroke);
      this.#isRendered = false;
    }
    app.notice = undefined;
    app.changed();
  }

  #flush(): void {
    this.#isFlushDue = false;
    if (this.#app.refresh()) this.#drawAtTheLatest();
    else this.#draw();
  }

  #drawAtTheLatest(): void {
    const waitMs = this.#isUrgent ? FRAME_WAIT_MS.urgent : FRAME_WAIT_MS.usual;
    const at = performance.now() + waitMs;
    if (this.#deadline && this.#deadline.at <= at) return;
    clearTimeout(this.#deadline?.timer);
    this.#deadline = { at, timer: setTimeout(() => this.#draw(), waitMs) };
  }

  #draw(): void {
    clearTimeout(this.#deadline?.timer);
    this.#deadline = undefined;
    this.#isUrgent = false;
    this.#render();
    this.#mounted.show();
  }

  #render(): void {
    if (this.#isRendered) return;
    this.#isRendered = true;
    this.#mounted.render();
  }
}
