import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test, vi } from 'vitest';
import { underReview, withAwkwardText } from '../app/libraries.ts';
import { fills, opened } from './start.ts';

const BUILD = fileURLToPath(new URL('../../scripts/build.mjs', import.meta.url));

const press = (keys) => (app) => app.press(keys);
const resize = (columns, rows) => (app) => app.resize(columns, rows);

/** Each step, and what shows that its last frame is drawn. */
const STEPS = [
  [press('/emoji\r'), /\/emoji +1 match\n.*q quit/],
  [press('\x1b/中'), /\/中 +1 match/],
  [press('\x15\r2G'), /WINDOW.*─ (\d+) of \1 rows ─/s],
  [resize(131, 33), fills(131, 33)],
  [press('1a'), ' marked'],
  [press(' '), 'enter apply'],
  [press('n3'), 'VS WINNER'],
  [press('5'), 'catalog tokens'],
  [press('1'), 'VERDICT'],
  [resize(57, 30), fills(57, 30)],
];

test('the tuned build draws the same cells as stock Ink', { timeout: 120_000 }, async () => {
  const box = withAwkwardText(underReview());
  const out = path.join(box.top, 'stock');
  execFileSync(process.execPath, [BUILD, '--stock', '--out', out]);
  const apps = await Promise.all([opened(box), opened(box, { command: [process.execPath, path.join(out, 'cli.js')] })]);
  const [tuned, stock] = apps;
  expect(tuned.screen()).toContain('中文校对');
  // The count of what waits for review follows the first frame.
  await vi.waitFor(() => expect(tuned.cells()).toEqual(stock.cells()), { timeout: 10_000 });
  for (const [act, drawn] of STEPS) {
    apps.forEach(act);
    await Promise.all(apps.map((app) => app.until(drawn)));
    // After keys in one chunk, the detail follows in a frame of its own.
    await vi.waitFor(() => expect(tuned.cells()).toEqual(stock.cells()), { timeout: 10_000 });
  }
});
