// What `npm run fuzz` has found, each with the right value.
import { EventEmitter } from 'node:events';
import { describe, expect, it } from 'vitest';
import { readKeys } from '../src/app/tui/terminal/keys.ts';
import { folded, plainText, span } from '../src/components/line.ts';
import { findDependencyTokens } from '../src/runtime/features/invocation/dependencies.ts';
import { parseState } from '../src/runtime/hosts/mevedel/settings.ts';
import { matchesWords } from '../src/runtime/model/filter.ts';
import { parseToml } from '../src/runtime/settings/toml.ts';
import { TomlEdit } from '../src/runtime/settings/toml-edit.ts';
import { ctrl, KEY, paste } from './support/screen.tsx';

describe('key input', () => {
  function keysOf(sent) {
    const [input, keys] = [new EventEmitter(), []];
    readKeys(input, (read) => keys.push(...read.map(({ name, text }) => (name === 'paste' ? { text } : name))));
    input.emit('data', Buffer.from(sent));
    return keys;
  }

  it.each(['\x1b', '\x1b\x1b', '\x1b[', '\x1b[1;', '\x1bO'])('ends a paste that breaks off in %j', (end) => {
    expect(keysOf(`${paste(`a${end}`)}j`)).toEqual([{ text: `a${end}` }, 'j']);
  });

  it.each([
    [KEY.esc + ctrl('r'), ['alt+ctrl+r']],
    [KEY.esc + KEY.esc + ctrl('c'), ['esc', 'esc', 'ctrl+c']],
    [`\x1b[${ctrl('c')}`, ['alt+[', 'ctrl+c']],
    [KEY.esc + KEY.esc + KEY.up, ['esc', 'alt+up']],
    [KEY.esc + KEY.esc + paste('a'), ['esc', 'esc', { text: 'a' }]],
    ['\x1b[?1;2cj', ['j']],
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
  const marks = await findDependencyTokens('1. \n\n     !$code\n\n!$prose'.replaceAll('\n', end));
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
    expect(await findDependencyTokens(`中 !$${'a'.repeat(2 * MANY)}`)).toHaveLength(1);
  });
});

it('finds a Greek word by a start that ends in a sigma', () => {
  expect(matchesWords('ΟΔΟΣ', 'ΟΔΟΣΤΡΩΜΑ')).toBe(true);
});

it.each([
  [[0], ['b', 'c']],
  [[1], ['a', 'c']],
  [[0, 1], ['c']],
])('removes entries %j of a TOML list whose commas start their lines', (removed, left) => {
  const toml = new TomlEdit('skills.config = [\n  { name = "a" } # note\n  , { name = "b" }\n  ,\n]\n');
  for (const index of removed) toml.remove(['skills', 'config', index]);
  toml.append(['skills', 'config'], [{ name: 'c' }]);
  expect(parseToml(toml.finish()).skills.config.map(({ name }) => name)).toEqual(left);
});

it('reads TOML behind one BOM, and not behind two', () => {
  expect(parseToml('\uFEFFa = true')).toEqual({ a: true });
  expect(() => parseToml('\uFEFF\uFEFFa = true')).toThrow();
});
