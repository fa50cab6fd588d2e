// Connects the app to the real terminal and to the clock.

import { setImmediate as nextTurn } from 'node:timers/promises';
import { wantsMouse } from '../../runtime/session/hosts.ts';
import { atExit } from '../at-exit.ts';
import { RECEIPT_POLL_MS } from '../present/receipt.ts';
import type { Launch, Ports } from './app.ts';
import { App } from './app.ts';
import { Driver } from './driver.ts';
import { rememberProject } from './screens/projects.ts';
import { readKeys } from './terminal/keys.ts';
import { Terminal } from './terminal/terminal.ts';
import { mount } from './view/mount.tsx';
import type { WorkerSession } from './worker/client.ts';

/** A warm scan ends within this, and then no "Scanning" frame flashes by. */
const FIRST_SCAN_WAIT_MS = 60;
/** Just longer than a held key takes to repeat. */
const CURSOR_RESTS_MS = 70;
const REMEMBER_WAIT_MS = 10_000;
const FORCED_QUIT_MS = 1000;

export async function runApp(launch: Launch, session: WorkerSession, openSession: Ports['openSession']): Promise<void> {
  // Before the terminal's own clean-up is added, so that the screen is given back first.
  atExit(() => app.session.finishWriting());
  const terminal: Terminal = new Terminal(wantsMouse(launch.start.env), (size) => app.resize(size));
  const quit = () => process.exit(0);
  const app = new App(launch, terminal.size, session, {
    quit,
    openSession,
    suspend() {
      driver.dropWaitingKeys();
      return terminal.suspend();
    },
    lendTerminal(run) {
      driver.dropWaitingKeys();
      return terminal.lend(run);
    },
    copy: (text) => terminal.copy(text),
    mouse: terminal.reportsMouse ? { toggle: () => terminal.toggleMouse() } : undefined,
  });

  app.isStarting = true;
  // A scan that has ended by now can be asked for its first rows while Ink starts.
  await nextTurn();
  void app.refresh();
  const driver: Driver = new Driver(
    app,
    mount(app, (frame) => terminal.show(frame)),
  );

  const cursorRests = setTimeout(() => app.rest(), CURSOR_RESTS_MS);
  app.subscribe(() => cursorRests.refresh());
  setInterval(() => void app.poll(), RECEIPT_POLL_MS);

  await app.until(() => app.overview !== undefined, FIRST_SCAN_WAIT_MS);
  await driver.idle();
  let lastKeyAt = 0;
  readKeys(process.stdin, (keys) => {
    if (!terminal.isShowing) return;
    app.isKeyRepeating ||= keys.length > 1 || performance.now() - lastKeyAt < CURSOR_RESTS_MS;
    lastKeyAt = performance.now();
    // Among other keys it takes its turn, and those before it may be waiting for a lock.
    if (keys.some(({ name }) => name === 'ctrl+c')) setTimeout(quit, FORCED_QUIT_MS);
    driver.press(keys);
  });
  await terminal.hold();
  // After the first scan, which a write to the disk must not hold up.
  await app.until(() => app.overview !== undefined, REMEMBER_WAIT_MS);
  await driver.idle();
  await rememberProject(app);
}
