import { setTimeout as delay, setImmediate as nextTurn } from 'node:timers/promises';
import { atExit } from '../../at-exit.ts';
import { capabilitiesOf, hangUp } from '../../process.ts';
import type { Size } from '../app.ts';
import { FrameDiff } from './frame-diff.ts';

// The alternate screen, no cursor, no wrapping at the right edge, and bracketed paste.
const ENTER = '\x1b[?1049h\x1b[?25l\x1b[?7l\x1b[?2004h';
const LEAVE = '\x1b[m\x1b[?2004l\x1b[?7h\x1b[?25h\x1b[?1049l';
// Reports of buttons and the wheel, in the SGR form. Movement is not asked for.
const MOUSE_ON = '\x1b[?1000h\x1b[?1006h';
const MOUSE_OFF = '\x1b[?1000l\x1b[?1006l';
const synchronized = (bytes: string) => `\x1b[?2026h${bytes}\x1b[?2026l`;

const STOP_GRACE_MS = 50;

/** Input that never pauses must not keep the screen blank. */
const MOST_READS_DRAINED = 1000;

/** Resolves once the event loop has polled for input and found none. Node has no call to flush a terminal's input. */
async function drainInput(): Promise<void> {
  let reads = 0;
  const count = () => reads++;
  process.stdin.on('data', count);
  // The first turn may end before any poll.
  await nextTurn();
  for (let seen = -1; seen < reads && reads < MOST_READS_DRAINED; await nextTurn()) seen = reads;
  process.stdin.off('data', count);
}

/** The user's terminal, held in full-screen mode and given back however the process ends. */
export class Terminal {
  readonly #diff = new FrameDiff(capabilitiesOf(process.env));
  /** The Linux console and the hardware terminals have no such reports. */
  readonly reportsMouse = !/^(linux|vt\d|cons\d|ansi)/.test(process.env.TERM ?? '');
  #isMouseOn: boolean;
  #held = false;
  #showing = false;
  #frame = '';
  #flushing = false;

  constructor(wantsMouse: boolean, onResize: (size: Size) => void) {
    this.#isMouseOn = wantsMouse && this.reportsMouse;
    const { stdin, stdout } = process;
    atExit(() => this.release());
    // Before Node prints the error, which would vanish with the alternate screen.
    process.on('uncaughtExceptionMonitor', () => this.release());
    process.on('SIGTSTP', this.#onStopSignal);
    process.on('SIGCONT', () => this.#held && this.#repaint());
    stdin.on('end', hangUp).on('error', hangUp);
    stdout.on('resize', () => {
      this.#diff.forget();
      onResize(this.size);
    });
  }

  get size(): Size {
    return { columns: process.stdout.columns || 80, rows: process.stdout.rows || 24 };
  }

  /** Whether the app is on screen. Keys that come while it is not were typed for something else. */
  get isShowing(): boolean {
    return this.#showing;
  }

  /** Takes the terminal, and draws once all that was typed earlier has been read. */
  async hold(): Promise<void> {
    process.stdin.setRawMode(true);
    this.#held = true;
    process.stdout.write(ENTER + (this.#isMouseOn ? MOUSE_ON : ''));
    await drainInput();
    this.#showing = this.#held;
    this.#repaint();
  }

  release(): void {
    if (!this.#held) return;
    this.#held = false;
    this.#showing = false;
    try {
      process.stdout.write((this.#isMouseOn ? MOUSE_OFF : '') + LEAVE);
      process.stdin.setRawMode(false);
    } catch {
      // The connection has dropped, and there is no terminal left to restore.
    }
  }

  /** Of the frames made in one go, only the last is sent. */
  show(frame: string): void {
    this.#frame = frame;
    if (this.#flushing) return;
    this.#flushing = true;
    queueMicrotask(() => {
      this.#flushing = false;
      const bytes = this.#showing && this.#frame ? this.#diff.bytesFor(this.#frame) : '';
      if (bytes) process.stdout.write(synchronized(bytes));
    });
  }

  /** Gives whether it is then on. */
  toggleMouse(): boolean {
    this.#isMouseOn = !this.#isMouseOn;
    if (this.#held) process.stdout.write(this.#isMouseOn ? MOUSE_ON : MOUSE_OFF);
    return this.#isMouseOn;
  }

  copy(text: string): void {
    process.stdout.write(`\x1b]52;c;${Buffer.from(text).toString('base64')}\x07`);
  }

  lend<Value>(run: () => Value): Value {
    this.release();
    try {
      return run();
    } finally {
      this.#takeBack();
    }
  }

  #takeBack(): void {
    void this.hold();
    // A job that stood aside may not have been told of a resize. Node measures the terminal again on this event.
    setImmediate(() => process.emit('SIGWINCH'));
  }

  /** Stops the whole job, as the terminal itself would: a wrapper such as npm must stop too. */
  async suspend(): Promise<void> {
    if (process.platform === 'win32' || !this.#held) return;
    this.release();
    process.off('SIGTSTP', this.#onStopSignal);
    process.kill(0, 'SIGTSTP');
    // Not a wait for SIGCONT: with no shell to return to, the system ignores the stop and none would come.
    await delay(STOP_GRACE_MS);
    process.on('SIGTSTP', this.#onStopSignal);
    this.#takeBack();
  }

  readonly #onStopSignal = () => void this.suspend();

  #repaint(): void {
    this.#diff.forget();
    this.show(this.#frame);
  }
}
