import path from 'node:path';
import fc from 'fast-check';
import { expect } from 'vitest';
import { parseFilter } from '../../src/runtime/catalog/filter.ts';
import { rowsOf } from '../../src/runtime/catalog/rows.ts';
import { readView } from '../../src/runtime/catalog/view.ts';
import { gridOf } from '../../src/runtime/features/agents/grid.ts';
import { parseGridFilter } from '../../src/runtime/features/agents/targets.ts';
import { scanHosts } from '../../src/runtime/features/agents/views.ts';
import { matchesWords } from '../../src/runtime/model/filter.ts';
import { VERDICT_WORDS } from '../../src/runtime/model/row.ts';
import { HOSTS } from '../../test/support/hosts.ts';
import { sandbox } from '../../test/support/sandbox.ts';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { mutated, oneOf, runOf, sequence, soupOf } from '../texts.ts';

const FIELDS = ['status', 'scope', 'source', 'is', 'constructor', ...HOSTS.map(({ id }) => id)];
const VALUES = [...Object.keys(VERDICT_WORDS), 'user', 'agents', 'pinned', 'used', 'disputed'];
const TOKENS = ['!', ':', ' ', '*', '(', 'pdf', 'Σ', ...FIELDS, ...VALUES];
const WORDS = ['Straße', 'ΟΔΟΣΤΡΩΜΑ', 'İzmir', 'café', 'cafe\u0301', '中文😀', 'a.*(b', 'C:\\pdf', 'wow!'];

const sound = sequence(oneOf('', '!'), oneOf(...FIELDS), ':', oneOf(...VALUES));
const filters = runOf(fc.oneof(mutated(sound, TOKENS), soupOf(TOKENS, 3), oneOf(...WORDS)), 2, ' ');

async function library() {
  const box = sandbox();
  for (const [at, description] of WORDS.entries()) box.skill(`user:agents:s${at}`, { description });
  box.skill('project:agents:s0');
  box.skill('user:agents:broken', 'No frontmatter.');
  box.write(path.join(box.home, '.claude/skills/pdf/SKILL.md'), '---\nname: pdf\ndescription: Reads.\n---\n');
  const discoveries = await scanHosts(HOSTS, box.env, 'full');
  const views = HOSTS.map((host, at) => readView({ host, env: box.env, context: {} }, discoveries[at]));
  return { rows: views.flatMap(rowsOf), grid: gridOf(views).rows };
}

/** Two filters together are both of them, and `!` gives the rest. */
function isBooleanAlgebra(parse, rows) {
  const matches = (filter) => {
    const test = parse(filter);
    if (!test.ok) expect(test.reason).toMatch(/^(bad_filter|usage_unknown)$/);
    return test.ok ? rows.map(test.value) : undefined;
  };
  return fc.property(filters, filters, (a, b) => {
    const [first, second] = [matches(a), matches(b)];
    expect(matches(`${a} ${b}`)).toEqual(first && second?.map((met, at) => met && first[at]));
    if (/^[^!\s]\S*$/.test(a)) expect(matches(`!${a}`)).toEqual(first?.map((met) => !met));
  });
}

fuzz('filter', {
  'terms combine': async () => isBooleanAlgebra(parseFilter, (await library()).rows),
  'terms combine in the grid': async () => isBooleanAlgebra(parseGridFilter, (await library()).grid),
  'the grid reads a word as the list does': async () => {
    const { grid } = await library();
    return fc.property(sequence(oneOf('', '!', '!!'), oneOf(...WORDS, 'pdf', 'is:enabled')), (term) => {
      const single = grid.filter(({ cells }) => cells.flatMap(({ rows }) => rows).length === 1);
      const test = parseFilter(term).value;
      expect(single.map(parseGridFilter(term).value)).toEqual(single.map(({ first }) => test(first)));
    });
  },
  'any part of a text finds it': () =>
    fc.property(fc.oneof(oneOf(...WORDS), soupOf(['a', 'Σ', 'Ο', 'I'])), fc.nat(8), fc.nat(8), (text, from, length) => {
      const characters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
      const part = characters.slice(from, from + length).join('');
      return part.includes('!') || matchesWords(part, text);
    }),
  'time is linear': () => growsLinearly(TOKENS, (text) => [parseFilter(text), parseGridFilter(text)]),
});
