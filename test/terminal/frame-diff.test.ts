import fc from 'fast-check';
import { expect, test } from 'vitest';
import { FrameDiff } from '../../src/app/tui/terminal/frame-diff.ts';
import { clip, paint, span } from '../../src/components/line.ts';
import { emulator } from '../support/pty.mjs';

const [COLUMNS, ROWS] = [24, 3];
const CAPABLE = { colour: true, unicode: true };

const part = fc.tuple(
  fc.constantFrom('a', 'ab', ' ', '      ', 'a long word', '─│', '★', '中文', '🚀', 'e\u0301'),
  fc.constantFrom('plain', 'dim', 'strong', 'title', 'warn', 'selected'),
);
const line = fc.array(part, { maxLength: 8 });
const frame = fc.array(line, { minLength: ROWS, maxLength: ROWS }).map((lines) =>
  lines
    .map((parts) => parts.map(([text, tone]) => span(text, tone)))
    .map((spans) => paint(clip(spans, COLUMNS)))
    .join('\n'),
);

test('patches give the same cells as painting the whole frame', async () => {
  const [patched, whole] = [emulator(COLUMNS, ROWS), emulator(COLUMNS, ROWS)];
  await patched.write('\x1b[?7l');
  await fc.assert(
    fc.asyncProperty(fc.array(frame, { minLength: 2, maxLength: 6 }), async (frames) => {
      // Each run starts on what the last one left, as the app does after a resize.
      const diff = new FrameDiff(CAPABLE);
      for (const text of frames) {
        await Promise.all([
          patched.write(diff.bytesFor(text)),
          whole.write(`\x1b[m\x1b[2J\x1b[H${text.replaceAll('\n', '\r\n')}`),
        ]);
        expect(patched.cells()).toEqual(whole.cells());
      }
    }),
    { seed: 1, numRuns: 120 },
  );
});

test('a list that scrolls is moved by the terminal, to the same cells', async () => {
  const frameAt = (top) =>
    ['heading', ...Array.from({ length: 12 }, (_, row) => `skill ${top + row} 中 │ ${(top * row) % 7}`), 'footer'].join(
      '\n',
    );
  const [patched, whole] = [emulator(COLUMNS, 14), emulator(COLUMNS, 14)];
  const diff = new FrameDiff(CAPABLE);
  await patched.write(diff.bytesFor(frameAt(0)));
  for (const top of [1, 3, 6, 5, 2]) {
    const bytes = diff.bytesFor(frameAt(top));
    expect(bytes).toMatch(/\dM.*\dL/);
    await Promise.all([patched.write(bytes), whole.write(`\x1b[2J\x1b[H${frameAt(top).replaceAll('\n', '\r\n')}`)]);
    expect(patched.cells()).toEqual(whole.cells());
  }
});

test('only what changed is sent, until the screen is forgotten', () => {
  const diff = new FrameDiff(CAPABLE);
  diff.bytesFor('heading\nrow 1 of 9');
  expect(diff.bytesFor('heading\nrow 1 of 9')).toBe('');
  expect(diff.bytesFor('heading\nrow 2 of 9')).toBe('\x1b[2;5H2');
  diff.forget();
  expect(diff.bytesFor('heading\nrow 2 of 9')).toContain('heading');
});
