import { EventEmitter } from 'node:events';
import chalk from 'chalk';
import { render } from 'ink';
import type { App } from '../app.ts';
import type { Mounted } from '../driver.ts';
import { AppView } from './AppView.tsx';

/**
 * Mounts the app on stand-in streams. In debug mode Ink hands over each whole frame at once: no throttle, no clears,
 * and no silence under CI. Its input gets only the strokes meant for the text field.
 */
export function mount(app: App, onFrame: (frame: string) => void): Mounted {
  // The text cursor is drawn with chalk, which would turn itself off under CI. Colour is decided when cells are sent.
  chalk.level = 1;
  const ignore = () => {};
  // Ink also draws by itself after a stroke, and that frame may be waiting for its rows.
  let frame = '';
  const keep = (written: string) => {
    frame = written;
  };
  const strokes: string[] = [];
  const stdin = Object.assign(new EventEmitter(), {
    isTTY: true,
    read: () => strokes.shift() ?? null,
    setEncoding: ignore,
    setRawMode: ignore,
    ref: ignore,
    unref: ignore,
  });
  const stdout = Object.assign(new EventEmitter(), { columns: app.size.columns, write: keep });
  const ink = render(<AppView app={app} />, {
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
    render() {
      stdout.columns = app.size.columns;
      ink.rerender(<AppView app={app} />);
    },
    show: () => onFrame(frame),
    type(stroke) {
      strokes.push(stroke);
      stdin.emit('readable');
    },
  };
}
