import fc from 'fast-check';
import { expect } from 'vitest';
import { fillArguments } from '../../src/runtime/features/invocation/bodies.ts';
import { applyReplacements } from '../../src/runtime/features/invocation/text-ranges.ts';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { oneOf, soupOf } from '../texts.ts';

const NAMES = ['env', 'env-file', 'to'];
const BODY = [...'$\\[]019.,/- x', '$0', '$1', '$ARGUMENTS', '$ARGUMENTS[', ...NAMES.map((name) => `$${name}`)];
const GIVEN = [...' "\'[]ab', '$0', '$ARGUMENTS', '[skill:', ' -- ', '[skill:pdf -- attached]'];
const never = () => false;

function fill(body, given) {
  const { replacements, unplaced } = fillArguments(body, given, { argumentNames: NAMES }, never, never);
  return { text: applyReplacements(body, replacements), unplaced };
}

const argument = fc.oneof(
  oneOf('a', "don't", '$1', '$&', '中😀', '[skill:pdf -- attached]').map((meant) => ({ meant, written: meant })),
  fc.tuple(soupOf(GIVEN, 4), oneOf('"', "'")).map(([soup, quote]) => {
    const meant = soup.replaceAll(quote, '');
    return { meant, written: quote + meant + quote };
  }),
);
const placeholder = fc
  .nat(2)
  .chain((at) => oneOf(`$${at}`, `$ARGUMENTS[${at}]`, `$${NAMES[at]}`).map((text) => ({ at, text })));

fuzz('arguments', {
  'each argument goes where it is named, or is handed on': () =>
    fc.property(fc.array(argument, { maxLength: 4 }), fc.array(placeholder, { maxLength: 4 }), (given, places) => {
      const { text, unplaced } = fill(
        places.map(({ text }) => text).join('|'),
        given.map(({ written }) => written).join(' '),
      );
      expect(text).toBe(places.map(({ at, text }) => given[at]?.meant ?? text).join('|'));
      const rest = given.filter((_, position) => !places.some(({ at }) => at === position));
      expect(unplaced).toBe(rest.map(({ written }) => written).join(' '));
    }),
  'no word is lost': () =>
    fc.property(soupOf(BODY), fc.array(soupOf(GIVEN, 3), { maxLength: 5 }), (body, between) => {
      const { text, unplaced } = fill(body, between.map((soup, at) => `${soup}<${at}>`).join(''));
      for (const at of between.keys()) expect(text + unplaced).toContain(`<${at}>`);
    }),
  'without arguments only escapes change': () =>
    fc.property(soupOf(BODY), (body) => {
      expect(fill(body, '').text.replaceAll('\\', '')).toBe(body.replaceAll('\\', ''));
    }),
  'time is linear in the body': () => growsLinearly(BODY, (body) => fill(body, 'a b')),
  'time is linear in the arguments': () => growsLinearly(GIVEN, (given) => fill('$0 $to', given)),
});
