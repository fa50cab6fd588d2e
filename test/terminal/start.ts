import { onTestFinished } from 'vitest';
import { runInTerminal } from '../support/pty.mjs';

const PATIENCE_MS = 25_000;

/** Runs a command in a sandbox, by default the built app, and ends it with the test. */
export function start(box, { env, ...options } = {}) {
  const app = runInTerminal({ ...box.launch, env: { ...box.launch.env, ...env }, ...options });
  let running = true;
  app.exited.then(() => {
    running = false;
  });
  onTestFinished(async () => {
    if (running) app.kill('SIGKILL');
    await app.exited;
  });
  return { ...app, until: (wanted) => app.until(wanted, PATIENCE_MS) };
}

/** As `start`, once the first scan is on screen. */
export async function opened(box, options = {}) {
  const app = start(box, options);
  await app.until(/─ 1 of \d|- 1 of \d/);
  return app;
}

/** Whether a frame of this size is drawn: the footer ends in the last corner. */
export const fills = (columns, rows) => (screen) => screen.split('\n')[rows - 1].indexOf('q quit') === columns - 7;

/** A pattern for the cursor's row. */
export const cursorOn = (text) => new RegExp(`▌[^│\\n]*${text}`);
