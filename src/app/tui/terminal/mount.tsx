import { EventEmitter } from 'node:events';
import chalk from 'chalk';
import { render } from 'ink';
import type { Mounted } from '../driver.ts';
import { App } from '../screen/App.tsx';
import type { Store } from '../store.ts';

/**
 * Mounts the app on stand-in streams. In debug mode Ink hands over each whole frame at once: no throttle, no clears,
 * and no silence under CI. Its input gets only the strokes meant for the text field.
 */
export function mount(store: Store, onFrame: (frame: string) => void): Mounted {
  // The text cursor is drawn with chalk, which would turn itself off under CI. Colour is decided when cells are sent.
  chalk.level = 1;
  const ignore = () => {};
  const strokes: string[] = [];
  const stdin = Object.assign(new EventEmitter(), {
    isTTY: true,
    read: () => strokes.shift() ?? null,
    setEncoding: ignore,
    setRawMode: ignore,
    ref: ignore,
    unref: ignore,
  });
  const stdout = Object.assign(new EventEmitter(), { columns: store.state.size.columns, write: onFrame });
  const ink = render(<App store={store} />, {
    stdin: stdin as unknown as NodeJS.ReadStream,
    stdout: stdout as unknown as NodeJS.WriteStream,
    debug: true,
    exitOnCtrlC: false,
    patchConsole: false,
    isScreenReaderEnabled: false,
  });
  // Ink swallows an error in rendering unless someone waits for its exit. Left unhandled, it ends the process.
  void ink.waitUntilExit();
  return {
    draw() {
      stdout.columns = store.state.size.columns;
      ink.rerender(<App store={store} />);
    },
    type(stroke) {
      strokes.push(stroke);
      stdin.emit('readable');
    },
  };
}
