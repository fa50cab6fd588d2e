// The whole app without a terminal: real keys, real files, the built worker, and the frame that Ink draws.
import { EventEmitter, once } from 'node:events';
import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import { render } from 'ink-testing-library';
import { onTestFinished, vi } from 'vitest';
import { App } from '../../src/app/tui/app.ts';
import { Driver } from '../../src/app/tui/driver.ts';
import { readKeys } from '../../src/app/tui/terminal/keys.ts';
import { AppView } from '../../src/app/tui/view/AppView.tsx';
import { WorkerSession } from '../../src/app/tui/worker/client.ts';
import { hostInfo } from '../../src/runtime/session/hosts.ts';
import { WORKER } from './built.mjs';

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

/** The reports of a click on the first place where a screen has this text. */
export function clickOn(screen, text) {
  const lines = screen.split('\n');
  const row = lines.findIndex((line) => line.includes(text));
  const place = `\x1b[<0;${lines[row].indexOf(text) + 1};${row + 1}`;
  return `${place}M${place}m`;
}

/** Down, or for negative notches up. */
export const wheel = (notches, column, row) =>
  `\x1b[<${notches > 0 ? 65 : 64};${column};${row}M`.repeat(Math.abs(notches));

const squeezed = (text) => text.replace(/\s+/g, ' ').trim();

/** An escape byte that starts no sequence, and is not part of a bracketed paste. */
const AFTER_ESC = new RegExp(String.raw`(?<=${KEY.esc})(?![[O])(?!(?:(?!\[200~).)*\[201~)`, 's');

const PATIENCE_MS = 25_000;

/**
 * Opens the app on a sandbox, once its skills and usage are read. With `scanned: false` the worker's findings never
 * arrive.
 */
export async function openApp(box, { columns = 80, rows = 24, context = {}, dryRun = false, scanned = true } = {}) {
  const start = { host: hostInfo(box.host), env: box.env, context };
  const openSession = (given) => new WorkerSession(WORKER, given);
  const ports = { quit: vi.fn(), suspend: vi.fn(), copy: vi.fn(), lendTerminal: (run) => run(), openSession };
  const session = openSession(start);
  if (!scanned) session.listen = () => {};
  const root = new App({ start, dryRun }, { columns, rows }, session, ports);
  onTestFinished(() => root.session.close());

  // Ink would draw an error in place of the app, and the test would fail far from its cause.
  let crash = null;
  function Guarded() {
    try {
      return AppView({ app: root });
    } catch (error) {
      crash = error;
      throw error;
    }
  }
  const ink = render(<Guarded />);
  Object.defineProperty(ink.stdout, 'columns', { get: () => root.size.columns });
  const close = () => ink.unmount();
  onTestFinished(close);

  const driver = new Driver(root, { render: () => ink.rerender(<Guarded />), show() {}, type: ink.stdin.write });
  const input = new PassThrough();
  const pressed = new EventEmitter();
  let typing = Promise.resolve();
  readKeys(input, (keys) => {
    // These two would cancel what the keys before them have started, whose result a user would first see.
    const cancelling = keys.findIndex(({ name }) => name === 'esc' || name === 'ctrl+c');
    const pressEach = (some) => some.map((key) => driver.press([key]));
    typing = typing.then(async () => {
      pressEach(cancelling < 0 ? keys : keys.slice(0, cancelling));
      if (cancelling < 0) return;
      await driver.idle();
      pressEach(keys.slice(cancelling));
    });
    for (const key of keys) pressed.emit(key.name);
  });

  const together = new PassThrough();
  readKeys(together, (keys) => driver.press(keys));

  const frame = () => ink.lastFrame();
  const screen = () => stripVTControlCharacters(frame());
  const lines = () => screen().split('\n');
  const rules = () => lines().flatMap((line, row) => (line.startsWith('─') ? [row] : []));
  const body = () => lines().slice(rules()[0] + 1, rules().at(-1));
  const list = () => body().map((line) => line.split('│')[0]);

  const isInventory = () => root.screen === root.panes.inventory;
  const withoutCost = (line) => (isInventory() ? line.replace(/ (~?[\d.]+[km]?|-)$/, '') : line);
  const allRows = () =>
    list()
      .slice(1)
      .map((line) => squeezed(line.replace('▌', '')))
      .filter(Boolean);

  async function settle() {
    await typing;
    await driver.idle();
    // A key waits only a second for a new worker's first scan, which a busy machine may not finish in that time.
    if (scanned) await root.until(() => !root.screen.isLoading, PATIENCE_MS);
    // As the clock would, a moment later.
    await root.poll();
    await driver.idle();
    if (crash) throw crash;
    if (screen().includes(' ERROR ')) throw new Error(screen());
    return screen();
  }

  const app = {
    ...{ ports, frame, screen, lines, close },

    /** Types raw input key by key, and resolves with the screen once every key has had its effect. */
    async press(keys) {
      // An esc is a key only once nothing has followed it for a moment.
      for (const part of keys.split(AFTER_ESC)) {
        const read = once(input, 'data');
        input.write(part);
        await read;
        if (part.endsWith(KEY.esc)) await once(pressed, 'esc');
      }
      return settle();
    },

    /** Sends raw input in one read, as a slow link or a paste without bracket codes does. */
    async burst(keys) {
      const read = once(together, 'data');
      together.write(keys);
      await read;
      return settle();
    },

    /** Resolves with the screen once the worker has reported every change on disk so far. */
    async rescan() {
      await root.session.call('rescan');
      return settle();
    },

    /** Runs `during` while a key that moves the cursor is held, and then lets go. */
    async holding(key, during) {
      root.isKeyRepeating = true;
      await app.press(key);
      await during();
      root.rest();
      return settle();
    },

    resize(columns, rows) {
      root.resize({ columns, rows });
      return settle();
    },

    // Parts of the screen, with runs of spaces and line breaks as one space.
    header: () => squeezed(lines()[0]),
    tabs: () => squeezed(lines()[1]),
    /** The list's rows below its heading, without the cursor. */
    allRows,
    /** The same, but in the Inventory only the skills, and without the cost that ends a row. */
    rows: () =>
      allRows()
        .filter((line) => !isInventory() || !/^●? ?[▸▾]/.test(line))
        .map(withoutCost),
    cursor: () => withoutCost(squeezed((list().find((line) => line.startsWith('▌')) ?? '').slice(1))),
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
  const isAllRead = () => root.overview && ![root.overview.usage, root.overview.changes].includes('unread');
  if (scanned) await Promise.all([app.rescan(), root.until(isAllRead, PATIENCE_MS)]);
  await app.resize(columns, rows);
  return app;
}
