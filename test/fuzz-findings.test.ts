// What `npm run fuzz` has found, each with the right value.
import { EventEmitter } from 'node:events';
import { describe, expect, it } from 'vitest';
import { readKeys } from '../src/app/tui/terminal/keys.ts';
import { folded, plainText, span } from '../src/components/line.ts';
import { parseState } from '../src/runtime/hosts/mevedel/state-text.ts';
import { marksIn } from '../src/runtime/invocation/authored.ts';
import { ctrl, KEY, paste } from './support/screen.tsx';

describe('key input', () => {
  function keysOf(sent) {
    const [input, keys] = [new EventEmitter(), []];
    readKeys(input, ({ name, text }) => keys.push(name === 'paste' ? { text } : name));
    input.emit('data', Buffer.from(sent));
    return keys;
  }

  it.each(['\x1b', '\x1b\x1b', '\x1b[', '\x1b[1;', '\x1bO'])('ends a paste that breaks off in %j', (end) => {
    expect(keysOf(`${paste(`a${end}`)}j`)).toEqual([{ text: `a${end}` }, 'j']);
  });

  it.each([
    [KEY.esc + ctrl('r'), ['esc', 'ctrl+r']],
    [KEY.esc + KEY.esc + ctrl('c'), ['esc', 'esc', 'ctrl+c']],
    [`\x1b[${ctrl('c')}`, ['ctrl+c']],
    [KEY.esc + paste('a'), ['esc', { text: 'a' }]],
  ])('loses no key of %j', (sent, keys) => {
    expect(keysOf(sent)).toEqual(keys);
  });
});

describe('folding a line', () => {
  const rowsOf = (text, width) => folded([span(text)], width).map(plainText);

  it.each([-1, 0, 1])('keeps characters whole that are wider than %i columns', (width) => {
    expect(rowsOf('😀a👩‍👩‍👧‍👦中', width)).toEqual(['😀', 'a', '👩‍👩‍👧‍👦', '中']);
  });

  it('keeps a letter with all its accents', () => {
    const heavy = `a${'\u0301'.repeat(40)}`;
    expect(rowsOf(`${heavy}bc`, 2)).toEqual([`${heavy}b`, 'c']);
  });
});

it.each(['\n', '\r\n'])('sees code below an empty list item, where lines end in %j', async (end) => {
  const marks = await marksIn('1. \n\n     !$code\n\n!$prose'.replaceAll('\n', end));
  expect(marks.map(({ token }) => token)).toEqual(['prose']);
});

describe('millions of repeats do not overflow the stack', () => {
  const MANY = 8_000_000;

  it.each(['\n\n', ';\n'])("of %j above mevedel's keys", (line) => {
    const state = parseState(Buffer.from(`${line.repeat(MANY)}(:disabled-keys ("a"))`));
    expect(state.value.keys).toEqual(new Set(['a']));
  });

  it("of an escape in one of mevedel's keys", () => {
    const state = parseState(Buffer.from(`(:disabled-keys ("${'\\n'.repeat(MANY)}))`));
    expect(state.message).toBe('line 1 should have a plain string or the end of the list');
  });

  it('of a letter in the name of a dependency', async () => {
    expect(await marksIn(`中 !$${'a'.repeat(2 * MANY)}`)).toHaveLength(1);
  });
});
