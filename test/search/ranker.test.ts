import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SearchIndex } from '../../src/runtime/features/search/search-index.ts';

function createRanker(skills, onlyQuery = undefined) {
  const index = new SearchIndex(onlyQuery);
  for (const each of skills) index.add(each);
  return index.rank.bind(index);
}
const rankOnce = (skills, query, ...rest) => createRanker(skills, query)(query, ...rest);

const everyone = () => true;
const skill = (id, description = '', name = id) => ({ ref: `user:agents:${id}`, id, name, description });
const idsFor = (skills, query) => createRanker(skills)(query, 8, everyone).ranked.map(({ index }) => skills[index].id);
const countIn = (description, query) => createRanker([skill('zz', description)])(query, 8, everyone).matchedCount;

describe('exact matches', () => {
  test('a ref comes before an id, an id before a name, and a name before the best wording', () => {
    const skills = [
      skill('kiln-kiln', 'Kiln, kiln, kiln'),
      skill('by-name', 'Kiln', 'Kiln'),
      skill('kiln', 'Bakes clay pots slowly overnight', 'Pottery oven'),
      { ...skill('by-ref'), ref: 'kiln' },
    ];
    expect(idsFor(skills, 'kiln')).toEqual(['by-ref', 'kiln', 'by-name', 'kiln-kiln']);
  });

  test.each([
    ['Crème', '  CRÈME\n'],
    ['Crème', 'cre\u0300me'],
    ['Cre\u0300me', 'crème'],
    ['Straße', 'STRASSE'],
    ['Οδός', 'ΟΔΌΣ'],
  ])('the name %j is the query %j', (name, query) => {
    const skills = [skill('wordy', `${name} ${name}`, `${name} ${name}`), skill('named', 'Other things', name)];
    expect(idsFor(skills, query)).toEqual(['named', 'wordy']);
  });

  test.each(['the', 'how-to', '🙂'])('%s is found, though it has no keyword', (id) => {
    expect(idsFor([skill('other', 'How to tune the 🙂'), skill(id)], id)).toEqual([id]);
  });

  test('a blank query does not match a blank name', () => {
    expect(idsFor([skill('nameless', '', '')], ' ')).toEqual([]);
  });
});

describe('words', () => {
  test.each([
    ['Prunes hedges', 'pruning'],
    ['One berry', 'berries'],
    ['Calls trim_hedge', 'hedge'],
    ['Calls trimHedge', 'hedges'],
    ['Calls trimHedge', 'trimhedge'],
    ['Calls trim-hedge', 'trimHedge'],
    ['An XMLParser', 'parser'],
    ['Reads utf8', '8'],
    ['Kilns—glazes', 'glaze'],
    ['Un résumé', 'resume'],
    ['A resume', 're\u0301sume\u0301'],
    ['Łódź', 'lodz'],
    ['ＰＤＦ', 'pdf'],
    ['Проверка кода', 'КОДА'],
    ['كَتَبَ', 'كتب'],
    ['हिंदी अनुवाद', 'अनुवाद'],
    ['整理花园的工具', '花园'],
    ['整理花园的工具', '花'],
    ['用Rust写代码', 'rust'],
    ['データを変換する', 'ﾃﾞｰﾀ'],
    ['문서를 번역', '문서'],
    ['แปลภาษาไทย', 'ภาษา'],
    ['𠮷野家', '𠮷'],
    ['Modern C++17', 'c++'],
    ['For C#.', 'c#'],
    ['ASP.NET sites', '.net'],
    ['Guards __proto__', '__proto__'],
    ['A constructor', 'constructor'],
    ['Runs PostgreSQL', 'postgre'],
    ['A deployment', 'deploym'],
  ])('%j is found by %j', (description, query) => {
    expect(countIn(description, query)).toBe(1);
  });

  test.each([
    ['Prunes the hedges', 'the kiln'],
    ['Prunes hedges', ''],
    ['Prunes hedges', '(*'],
    ['Prunes hedges', 'user agents'],
    ['Prunes hedges', 'constructor __proto__ toString'],
    ['Prunes hedges', 'pr'],
    ['Prunes hedges', 'hed kiln clay glaze'],
    ['Plain C and C#', 'c++'],
    ['Plain C and C++', 'c#'],
    ['整理花园', '花生'],
    ['काम', 'कम'],
    ['ガス', 'カス'],
  ])('%j is not found by %j', (description, query) => {
    expect(countIn(description, query)).toBe(0);
  });

  test('an id and a name are both searched', () => {
    const skills = [skill('hedge-trimmer', '', 'Garden shears')];
    expect([idsFor(skills, 'hedges'), idsFor(skills, 'shear')]).toEqual([['hedge-trimmer'], ['hedge-trimmer']]);
  });

  test.each(['a', 'aB', '1a', '花', 'a ', '.', '\u0301\u0316', '\uff9e\u0334'])(
    'a huge description of %j is read to its end',
    (unit) => {
      expect(countIn(`${unit.repeat(2 ** 18 / unit.length)} kiln`, 'kiln')).toBe(1);
    },
  );
});

describe('order', () => {
  test('a word in a name counts more than one in a description', () => {
    expect(idsFor([skill('clay-pots', 'Kiln care'), skill('kiln-care', 'Clay pots')], 'kiln')).toEqual([
      'kiln-care',
      'clay-pots',
    ]);
  });

  test('a name that repeats its id gains nothing by its spelling', () => {
    const skills = [skill('kiln-care'), skill('kiln-logs', '', 'Kiln Logs')];
    expect(idsFor(skills, 'kiln')).toEqual(['kiln-care', 'kiln-logs']);
  });

  test.each([
    ['more words shared', 'clay kiln', ['clay pot', 'clay kiln'], ['1', '0']],
    ['a rare word', 'clay kiln', ['clay', 'clay', 'kiln'], ['2', '0', '1']],
    ['a repeated word', 'clay kiln kilns', ['clay', 'kiln'], ['1', '0']],
    ['a short description', 'kiln', ['kiln pot glaze wheel', 'kiln pot'], ['1', '0']],
    ['a whole word', 'pot', ['potter potato potash pothole', 'pot clay glaze wheel'], ['1', '0']],
    ['.NET itself', '.net', ['Fishing net', 'Modern .NET'], ['1', '0']],
  ])('%s wins', (_, query, descriptions, ids) => {
    const skills = descriptions.map((description, index) => skill(String(index), description));
    expect(idsFor(skills, query)).toEqual(ids);
  });

  test.each([
    [0, []],
    [3, [4, 0, 2]],
    [9, [4, 0, 2, 3]],
  ])('ties keep their order, and all eligible matches are counted, with at most %i', (most, indexes) => {
    const skills = [...['d', 'c', 'b', 'e'].map((id) => skill(id, 'Kiln')), skill('kiln'), skill('f')];
    const { ranked, matchedCount } = createRanker(skills)('kiln', most, (index) => index !== 1);
    expect([ranked.map(({ index }) => index), matchedCount]).toEqual([indexes, 4]);
  });

  test('an exact match must be eligible too', () => {
    expect(rankOnce([skill('kiln')], 'kiln', 8, () => false)).toEqual({ ranked: [], matchedCount: 0 });
  });

  test('an empty library has no matches', () => {
    expect(rankOnce([], 'kiln', 8, everyone)).toEqual({ ranked: [], matchedCount: 0 });
  });
});

test('rankOnce equals a ranker that has answered other queries', () => {
  const known = 'the pot pots potter Pottery potHole tie tying try tries café c++ c .net 花园 花 v2 __proto__'.split(
    ' ',
  );
  const word = fc.oneof(
    { arbitrary: fc.constantFrom(...known), weight: 6 },
    { arbitrary: fc.string({ unit: 'binary', maxLength: 4 }), weight: 1 },
  );
  const text = fc
    .tuple(fc.array(word, { maxLength: 6 }), fc.constantFrom(' ', '-', ''))
    .map(([words, joint]) => words.join(joint));
  const library = fc.array(fc.record({ ref: text, id: text, name: text, description: text }), { maxLength: 12 });
  fc.assert(
    fc.property(library, fc.array(text, { minLength: 1, maxLength: 4 }), fc.nat(9), (skills, queries, most) => {
      const ranker = createRanker(skills);
      const isEligible = (index) => index % 4 !== 3;
      for (const query of queries) {
        expect(rankOnce(skills, query, most, isEligible)).toEqual(ranker(query, most, isEligible));
      }
    }),
    { seed: 7, numRuns: 500 },
  );
});
