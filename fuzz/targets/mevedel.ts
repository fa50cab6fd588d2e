import fc from 'fast-check';
import { expect } from 'vitest';
import { parseState, serializeState } from '../../src/runtime/hosts/mevedel/settings.ts';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { mutated, oneOf, runOf, sequence, soupOf } from '../texts.ts';

const TOKENS = [...'()";\\ \nnta', 'nil', ':disabled-keys', '(:disabled-keys (', '\\"', '"a"'];
const space = runOf(oneOf(' ', '\n', '\t', '\r\n'), 2);
const literal = sequence('"', runOf(oneOf('a', ' ', ';', ')', '中', '\n', '\\"', '\\\\', '\\n', '\\t'), 4), '"', space);
const list = fc.oneof(oneOf('nil'), sequence('(', runOf(literal, 4), ')'));
const sound = sequence(
  runOf(oneOf(';; a "note" (\n', '\n'), 2),
  '(',
  space,
  ':disabled-keys ',
  list,
  space,
  ')',
  space,
);
const read = (text) => parseState(Buffer.from(text));

/** Reads Lisp's tokens, and leaves the strings to JSON, whose escapes mean the same. */
function keysByTokens(text) {
  const tokens = text.replace(/^\uFEFF/, '').match(/;[^\n]*|"(?:\\.|[^"\\])*"|[()"]|[^ \t\r\n()";]+/gs) ?? [];
  const shape = tokens.map((token) => (/^".*"$/s.test(token) ? 'S' : token[0] === ';' ? '' : `<${token}>`)).join('');
  if (!/^<\(><:disabled-keys>(<nil>|<\(>S*<\)>)<\)>$/.test(shape)) return undefined;
  const asJson = (token) => token.replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1));
  return new Set(tokens.filter((token) => token[0] === '"').map((token) => JSON.parse(asJson(token))));
}

fuzz('mevedel', {
  'reads every sound file': () =>
    fc.property(sound, (text) => {
      expect(read(text)).toMatchObject({ ok: true, value: { keys: keysByTokens(text) } });
    }),
  'what it accepts, a Lisp reader reads alike, also once it is written': () =>
    fc.property(mutated(sound, TOKENS), (text) => {
      const state = read(text);
      if (!state.ok) return state.reason === 'invalid_state';
      expect(state.value.keys).toEqual(keysByTokens(text));
      expect(parseState(serializeState(state.value))).toEqual(state);
    }),
  'any key is only a value': () =>
    fc.property(fc.array(soupOf(TOKENS)), (keys) => {
      const bytes = serializeState({ head: '', tail: '\n', keys: new Set(keys) });
      expect([parseState(bytes).value.keys, keysByTokens(bytes.toString())]).toEqual([new Set(keys), new Set(keys)]);
    }),
  'time is linear': () => growsLinearly(TOKENS, (text) => [read(text), read(`(:disabled-keys ("${text}`)]),
});
