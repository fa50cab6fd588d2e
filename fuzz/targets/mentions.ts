import { parser } from '@lezer/markdown';
import fc from 'fast-check';
import { expect } from 'vitest';
import { findDependencyTokens, nameDependencies } from '../../src/runtime/features/invocation/dependencies.ts';
import { parseMessage, userText, withPick } from '../../src/runtime/features/invocation/message.ts';
import { detectCode } from '../../src/runtime/features/invocation/text-ranges.ts';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { oneOf, runOf, soupOf } from '../texts.ts';

const NAMES = ['pdf', 'a.b', 'user:agents:pdf', '校对'];
const MARKDOWN = ['`', '``', '```', '~~~', '\n', '\n\n', ' ', '    ', '\t', '> ', '- ', '1. ', '# ', '\\', 'x'];
const TOKENS = [...MARKDOWN, ...'$!\'"“”‘’(.:-', ' --', '/skill:', '$pdf', ' !$pdf', ' /skill:pdf', ...NAMES];
const isKnown = (name) => NAMES.includes(name);
const requestsIn = async (text) => (await parseMessage(text, isKnown)).requests;

/** Each stretch of a message, with the requests that it makes. */
const stretch = oneOf(...NAMES).chain((name) =>
  oneOf(
    ...[`$${name}`, `($${name})`, `$${name}.`, `$${name},`].map((text) => ({ text, names: [name] })),
    ...[`\`$${name}\``, `"a $${name}"`, `'a $${name}'`, `“$${name}”`, `\\$${name}`, `x$${name}`].map((text) => ({
      text,
    })),
    ...[`\n\`\`\`\n$${name}\n\`\`\`\n`, '$5', '$HOME', "don't", "users'", '5"', 'word'].map((text) => ({ text })),
    { text: '/skill:pdf', names: ['pdf'] },
  ),
);

fuzz('mentions', {
  'finds the requests that were written': () =>
    fc.asyncProperty(fc.array(stretch), async (stretches) => {
      const requests = await requestsIn(stretches.map(({ text }) => text).join(' '));
      expect(requests.map(({ name }) => name)).toEqual(stretches.flatMap(({ names = [] }) => names));
    }),
  'requests lie in order, and all other words stay': () =>
    fc.asyncProperty(soupOf(TOKENS), async (text) => {
      const message = await parseMessage(text, isKnown);
      let [at, expected] = [0, ''];
      for (const { name, form, start, end } of message.requests) {
        expect(start).toBeGreaterThanOrEqual(at);
        expect(text.slice(start, end).trim()).toBe((form === 'marker' ? '/skill:' : '$') + name);
        expected += text.slice(Math.max(at, message.restStart), start);
        if (form === 'mention') expected += `[skill:${name} -- attached]`;
        at = end;
      }
      expected += text.slice(Math.max(at, message.restStart));
      expect(userText(message, isKnown).replace(/\s/g, '')).toBe(expected.replace(/\s/g, ''));
    }),
  'CRLF gives the same requests': () =>
    fc.asyncProperty(soupOf(TOKENS), async (soup) => {
      const text = soup.replaceAll('\r', '');
      const namesIn = async (text) =>
        [await requestsIn(text), await findDependencyTokens(text)].map((all) => all.length);
      expect(await namesIn(text.replaceAll('\n', '\r\n'))).toEqual(await namesIn(text));
    }),
  'code is where a whole Markdown parser has it': () =>
    fc.asyncProperty(runOf(oneOf(...MARKDOWN, 'x', 'x'), 14), async (text) => {
      const code = [];
      parser.parse(text).iterate({
        enter: ({ name, from, to }) => void (/^(InlineCode|FencedCode|CodeBlock)$/.test(name) && code.push([from, to])),
      });
      // That parser opens no span with the rest of a run whose first backtick is escaped, where CommonMark does.
      fc.pre(!text.includes('\\``'));
      const letters = Array.from(text.matchAll(/x/g), ({ index }) => index);
      const expected = letters.filter((at) => code.some(([from, to]) => from <= at && at < to));
      expect(letters.filter(await detectCode(text))).toEqual(expected);
    }),
  'time is linear': () =>
    growsLinearly(TOKENS, async (text) => {
      userText(await parseMessage(`${text} $pdf`, isKnown), isKnown);
      nameDependencies(await findDependencyTokens(text), {}, isKnown);
      withPick({ text }, 'pdf');
    }),
});
