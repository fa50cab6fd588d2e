// The whole app without a terminal: real keys, real files, and the frame that Ink draws.
import { EventEmitter, once } from 'node:events';
import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { onTestFinished, vi } from 'vitest';
import { libraryListener } from '../../src/app/tui/actions/library.ts';
import { Driver } from '../../src/app/tui/driver.ts';
import { otherAgents } from '../../src/app/tui/grid.ts';
import { App } from '../../src/app/tui/screen/App.tsx';
import { initialState } from '../../src/app/tui/state.ts';
import { Store } from '../../src/app/tui/store.ts';
import { readKeys } from '../../src/app/tui/terminal/keys.ts';
import { scanHosts } from '../../src/runtime/agents/scan.ts';
import { readUsage } from '../../src/runtime/usage/read.ts';

export const KEY = {
  enter: '\r',
  esc: '\x1b',
  tab: '\t',
  shiftTab: '\x1b[Z',
  backspace: '\x7f',
  delete: '\x1b[3~',
  up: '\x1b[A',
  down: '\x1b[B',
  right: '\x1b[C',
  left: '\x1b[D',
  home: '\x1b[H',
  end: '\x1b[F',
  pageUp: '\x1b[5~',
  pageDown: '\x1b[6~',
};

export const ctrl = (letter) => String.fromCharCode(letter.charCodeAt(0) & 0x1f);

export const paste = (text) => `\x1b[200~${text}\x1b[201~`;

const squeezed = (text) => text.replace(/\s+/g, ' ').trim();

/** Opens the app on a sandbox. With `scanned: false` it stays before its first scan until `rescan`. */
export async function openApp(box, { columns = 80, rows = 24, context = {}, dryRun = false, scanned = true } = {}) {
  const { host, env } = box;
  async function scan() {
    const [own, ...others] = await scanHosts([store.state.host, ...otherAgents(store.state)], env, 'full');
    libraryListener(store).update(own, others);
    libraryListener(store).usage(await readUsage(store.state.host, env, own, { now: Date.now() }));
  }
  const ports = {
    quit: vi.fn(),
    suspend: vi.fn(),
    copy: vi.fn(),
    lendTerminal: (run) => run(),
    rescan: scan,
    follow: () => store.inBackground(scan()),
  };
  const store = new Store(initialState({ host, env, context, dryRun }, { columns, rows }), ports);

  // Ink would draw an error in place of the app, and the test would fail far from its cause.
  let crash = null;
  function Guarded() {
    try {
      return App({ store });
    } catch (error) {
      crash = error;
      throw error;
    }
  }
  const ink = render(<Guarded />);
  Object.defineProperty(ink.stdout, 'columns', { get: () => store.state.size.columns });
  const close = () => ink.unmount();
  onTestFinished(close);

  const driver = new Driver(store, { draw: () => ink.rerender(<Guarded />), type: ink.stdin.write });
  const input = new PassThrough();
  const pressed = new EventEmitter();
  readKeys(input, (key) => {
    driver.press(key);
    pressed.emit(key.name);
  });

  const frame = () => ink.lastFrame();
  const screen = () => stripVTControlCharacters(frame());
  const lines = () => screen().split('\n');
  const rules = () => lines().flatMap((line, row) => (line.startsWith('─') ? [row] : []));
  const body = () => lines().slice(rules()[0] + 1, rules().at(-1));
  const list = () => body().map((line) => line.split('│')[0]);

  async function settle() {
    await driver.idle();
    if (crash) throw crash;
    if (screen().includes(' ERROR ')) throw new Error(screen());
    return screen();
  }

  const app = {
    ...{ ports, frame, screen, lines, close },

    /** Sends raw input as one chunk, and resolves with the screen once every key has had its effect. */
    async press(keys) {
      const read = new Promise((resolve) => input.once('data', resolve));
      input.write(keys);
      await read;
      // A last esc is a key only once nothing has followed it.
      if (keys.endsWith(KEY.esc)) await once(pressed, 'esc');
      return settle();
    },

    /** What the watcher does when the disk changes. */
    async rescan() {
      await scan();
      return settle();
    },

    resize(columns, rows) {
      store.update((state) => ({ ...state, size: { columns, rows } }));
      return settle();
    },

    // Parts of the screen, with runs of spaces and line breaks as one space.
    header: () => squeezed(lines()[0]),
    tabs: () => squeezed(lines()[1]),
    /** The list's rows below its heading, without the cursor. */
    rows: () =>
      list()
        .slice(1)
        .map((line) => squeezed(line.replace('▌', '')))
        .filter(Boolean),
    cursor: () => squeezed((list().find((line) => line.startsWith('▌')) ?? '').slice(1)),
    /** Beside the list. */
    detail: () => squeezed(body().reduce((text, line) => `${text} ${line.split('│')[1] ?? ''}`, '')),
    body: () => squeezed(body().join(' ').replaceAll('│', ' ')),
    status: () =>
      squeezed(
        lines()
          .slice(rules().at(-1) + 1, -1)
          .join(' '),
      ),
    footer: () => squeezed(lines().at(-1)),
  };
  await (scanned ? app.rescan() : app.resize(columns, rows));
  return app;
}
