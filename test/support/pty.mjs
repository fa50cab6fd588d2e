// The built app in a real pseudo-terminal, read through a terminal emulator. The benchmark and the README's picture use it too.
import { createRequire } from 'node:module';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { CLI } from './built.mjs';

// The add-on reads its table from the start of a Buffer's memory, which for a pooled Buffer is someone else's.
const { poolSize } = Buffer;
Buffer.poolSize = 0;
const graphemes = createRequire(import.meta.url)('@xterm/addon-unicode-graphemes');
Buffer.poolSize = poolSize;

export function emulator(columns, rows) {
  const terminal = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  terminal.loadAddon(new graphemes.UnicodeGraphemesAddon());
  const lines = () =>
    Array.from({ length: terminal.rows }, (_, row) =>
      terminal.buffer.active.getLine(terminal.buffer.active.baseY + row),
    );
  return {
    terminal,
    write: (data) => new Promise((resolve) => terminal.write(data, resolve)),
    screen: () =>
      lines()
        .map((line) => line.translateToString(false, 0, terminal.cols).trimEnd())
        .join('\n'),
    /** Rows of cells as a person sees them: on a space, only inverse shows. */
    cells: () =>
      lines().map((line) =>
        Array.from({ length: terminal.cols }, (_, column) => {
          const cell = line.getCell(column);
          const text = cell.getChars() || (cell.getWidth() > 0 ? ' ' : '');
          if (text === ' ' && !cell.isInverse()) return { text };
          const colour = cell.isFgDefault() ? undefined : cell.getFgColor();
          return { text, colour, bold: !!cell.isBold(), dim: !!cell.isDim(), inverse: !!cell.isInverse() };
        }),
      ),
  };
}

export const spawnInPty = ({ command = [process.execPath, CLI], args = [], cwd, env, columns = 80, rows = 24 }) =>
  pty.spawn(command[0], [...command.slice(1), ...args], { name: 'xterm-256color', cols: columns, rows, cwd, env });

export function runInTerminal(options) {
  const child = spawnInPty(options);
  const { terminal, write, screen, cells } = emulator(options.columns ?? 80, options.rows ?? 24);
  const watchers = new Set();
  let output = '';
  child.onData(async (data) => {
    await write(data);
    output += data;
    for (const watcher of watchers) watcher();
  });

  return {
    pid: child.pid,
    terminal,
    screen,
    cells,
    output: () => output,
    exited: new Promise((resolve) => child.onExit(resolve)),
    press: (keys) => child.write(keys),
    kill: (signal) => child.kill(signal),
    resize(columns, rows) {
      terminal.resize(columns, rows);
      child.resize(columns, rows);
    },
    /** Resolves with the screen once a whole frame holds a text, matches a pattern or meets a test. */
    until: (wanted, timeout = 10_000) =>
      new Promise((resolve, reject) => {
        const met = (text) =>
          typeof wanted === 'function'
            ? wanted(text)
            : typeof wanted === 'string'
              ? text.includes(wanted)
              : wanted.test(text);
        const timer = setTimeout(() => reject(new Error(`Never saw ${wanted} on:\n${screen()}`)), timeout);
        const check = () => {
          if (terminal.modes.synchronizedOutputMode || !met(screen())) return;
          watchers.delete(check);
          clearTimeout(timer);
          resolve(screen());
        };
        watchers.add(check);
        check();
      }),
  };
}
