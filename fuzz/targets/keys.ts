import { EventEmitter } from 'node:events';
import fc from 'fast-check';
import { expect, onTestFinished, vi } from 'vitest';
import { readKeys } from '../../src/app/tui/terminal/keys.ts';
import { ctrl, KEY, paste } from '../../test/support/screen.tsx';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { mutated, oneOf, runOf, soupOf } from '../texts.ts';

const TOKENS = [...'\x1b[O;~?$1AjM]P\\\x07\x03\x9b', '\x1b[', '\x1b[200~', '\x1b[201~', ...Object.values(KEY)];
const REPORTS = [
  '\x1b[M p!',
  '\x1b[<0;9;9m',
  '\x1b[O',
  '\x1b[?2026;2$y',
  '\x1b]11;rgb:e/e/e\x07',
  '\x1bP>|tmux 3\x1b\\',
];
const nameOf = (key) => key.replace('shiftTab', 'shift+tab').toLowerCase();

const press = fc.oneof(
  oneOf(...'jG/?é中😀').map((text) => ({ sent: text, keys: [{ name: text, text }] })),
  // An esc that another key follows at once is that key with alt.
  oneOf(...Object.entries(KEY).filter(([key]) => key !== 'esc')).map(([key, sent]) => ({
    sent,
    keys: [{ name: nameOf(key) }],
  })),
  oneOf(...'cdruwz').map((letter) => ({ sent: ctrl(letter), keys: [{ name: `ctrl+${letter}` }] })),
  oneOf(...'yj').map((letter) => ({ sent: KEY.esc + letter, keys: [{ name: `alt+${letter}` }] })),
  oneOf('\x1b[<0;9;9M').map((sent) => ({
    sent,
    keys: [{ name: 'mouse', pointer: { column: 8, row: 8, notches: 0 } }],
  })),
  oneOf(...REPORTS).map((sent) => ({ sent, keys: [] })),
  soupOf(['a', ' ', '\r', '\x03', KEY.up, KEY.esc], 5).map((text) => ({
    sent: paste(text),
    keys: [{ name: 'paste', text: text.trim() }],
  })),
);
const sound = runOf(press.map(({ sent }) => sent));
const cuts = fc.array(fc.noBias(fc.nat(60)));

function keysOf(sent, cuts = []) {
  const [input, keys, bytes] = [new EventEmitter(), [], Buffer.from(sent)];
  readKeys(input, (read) => {
    for (const key of read) keys.push(key);
  });
  const starts = [0, ...cuts.toSorted((a, b) => a - b)];
  for (const [at, start] of starts.entries()) input.emit('data', bytes.subarray(start, starts[at + 1]));
  return keys;
}

// A key at the end, since a last esc is only a key once time has passed.
const END = 'j';

fuzz('keys', {
  'gives the keys that were pressed': () =>
    fc.property(fc.array(press), cuts, (presses, cuts) => {
      const keys = keysOf(presses.map(({ sent }) => sent).join('') + END, cuts);
      expect(keys.slice(0, -1)).toEqual(presses.flatMap(({ keys }) => keys));
    }),
  'any chunking gives the same keys': () =>
    fc.property(fc.oneof(mutated(sound, TOKENS), soupOf(TOKENS)), cuts, (sent, cuts) => {
      const keys = keysOf(sent + END);
      expect(keysOf(sent + END, cuts)).toEqual(keys);
      for (const { name, text = '' } of keys) if (name !== 'paste') expect(name + text).toMatch(/^\P{Cc}+$/u);
    }),
  'after any input and a pause, ctrl+c gets out': () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    onTestFinished(() => vi.useRealTimers());
    return fc.property(soupOf(TOKENS), (sent) => {
      const [input, keys] = [new EventEmitter(), []];
      readKeys(input, (read) => {
        for (const key of read) keys.push(key);
      });
      input.emit('data', Buffer.from(sent));
      vi.advanceTimersByTime(2000);
      input.emit('data', Buffer.from(ctrl('c')));
      expect(keys.at(-1)).toEqual({ name: 'ctrl+c' });
    });
  },
  'time is linear': () => growsLinearly(TOKENS, (sent) => keysOf(sent + END)),
});
