import fc from 'fast-check';
import { parse, parseTree, visit } from 'jsonc-parser';
import { expect, it, vi } from 'vitest';
import { editJson } from '../../src/runtime/settings/json-edit.ts';

const set = (path, after, more = {}) => ({ path: path.split('.'), after, ...more });
const remove = (path, more = {}) => set(path, undefined, more);
const inList = { inList: true };

it.each([
  ['{\n  "a": 1 // one\n}', 'b', {}, '{\n  "a": 1, // one\n  "b": 2\n}'],
  ['{\n  "a": 1,\n  // "c": 3,\n}', 'b', {}, '{\n  "a": 1,\n  // "c": 3,\n  "b": 2,\n}'],
  ['{\r\n\t// none\r\n}', 'b', {}, '{\r\n\t// none\r\n  "b": 2\r\n}'],
  ['{ "a": 1 // one\n}', 'b', {}, '{ "a": 1, // one\n  "b": 2\n}'],
  ['{"a": 1 /* , */}', 'b', {}, '{"a": 1, /* , */ "b": 2}'],
  ['{"a":1}', 'x.y.__proto__', {}, '{"a":1,"x":{"y":{"__proto__":2}}}'],
  ['\uFEFF// top\n{}\n', 'x.y', inList, '\uFEFF// top\n{\n  "x": [\n    "y"\n  ]\n}\n'],
  ['{\n  "x": ["a", 1]\n}', 'x.b', inList, '{\n  "x": ["a", 1, "b"]\n}'],
])('adds to %j, and a removal gives it back', (before, path, more, after) => {
  expect(editJson(before, [set(path, 2, more)])).toBe(after);
  expect(editJson(after, [remove(path, more)])).toBe(before);
});

it.each([
  ['// only this', [set('a', 1)], '// only this\n{\n  "a": 1\n}\n'],
  ['{\n  "a": 1, // one\n  "b": 2\n}', [remove('a')], '{\n  // one\n  "b": 2\n}'],
  ['{"x": {"a": 1 /* why */}}', [remove('x.a')], '{"x": {/* why */}}'],
  ['{"x": {}, "y": 1}', [remove('x.a'), remove('y.a')], '{"x": {}, "y": 1}'],
  ['{"x": {"a": 1}, "x": {"b": 1}}', [remove('x.b')], '{}'],
  ['{"x": ["a", "b", "a"]}', [remove('x.a', inList), set('x.b', true, inList)], '{"x": ["b"]}'],
  ['{"a": 1, "*": 2}', [set('a', 3, { last: true })], '{"*": 2, "a": 3}'],
  ['{\n  "a": 1,\n}', [set('a', 3, { last: true })], '{\n  "a": 3,\n}'],
  ['{\n  "x": "on"\n}', [set('x', { '*': 'on' }), set('x.a', 1)], '{\n  "x": {\n    "*": "on",\n    "a": 1\n  }\n}'],
  ['{"y": 1}', [set('x.a', 1), remove('x.a')], '{"y": 1}'],
])('edits %j', (before, edits, after) => expect(editJson(before, edits)).toBe(after));

it('parses the text no more often for a thousand objects than for two', () => {
  const [few, many] = [2, 1000].map((count) => {
    const counted = vi.fn(parseTree);
    const keys = Array.from({ length: count }, (_, at) => `skills.entries.s${at}.enabled`);
    const edit = (text, edits) => editJson(text, edits, { parseTree: counted });
    const off = edit(
      '{"y": 1}',
      keys.map((key) => set(key, false)),
    );
    expect(Object.values(parse(off).skills.entries)).toEqual(keys.map(() => ({ enabled: false })));
    expect(
      edit(
        off,
        keys.map((key) => remove(key)),
      ),
    ).toBe('{"y": 1}');
    return counted.mock.calls.length;
  });
  expect(many).toBe(few);
});

it('changes the values that it is asked to, and keeps the comments, in any layout', () => {
  const gap = fc.constantFrom('', ' ', '\n  ', '\r\n\r\n', ' // a, "b" \n', '/* }, */', '\n/* //\n */ ');
  const name = fc.constantFrom('a', 'b', 'c,', '//', '*');
  const items = fc.uniqueArray(fc.tuple(name, gap, gap), { selector: ([key]) => key });
  const edits = fc.uniqueArray(fc.tuple(name, fc.constantFrom(undefined, 2), fc.boolean()), {
    selector: ([key]) => key,
  });
  const commentsOf = (text) => {
    const comments: string[] = [];
    visit(text, { onComment: (at, length) => void comments.push(text.slice(at, at + length).trim()) });
    return comments;
  };
  const holds = fc.property(items, gap, fc.boolean(), fc.boolean(), edits, (found, tail, comma, inList, wanted) => {
    const endsInComma = comma && found.length > 0;
    const inner = found.map(([key, lead, pad]) => `${lead}"${key}"${inList ? '' : ': 1'}${pad}`).join(',');
    const [open, close] = inList ? '[]' : '{}';
    const before = `{"n": 1e3, "x": {"y": ${open}${inner}${endsInComma ? ',' : ''}${tail}${close}}}`;
    const after = editJson(
      before,
      wanted.map(([key, value, last]) => ({ path: ['x', 'y', key], after: value, last, inList })),
    );

    const expected = new Map(found.map(([key]) => [key, 1]));
    for (const [key, value, last] of wanted) {
      if (last || !value) expected.delete(key);
      if (value) expected.set(key, value);
    }
    const errors = [];
    const result = parse(after, errors, { allowTrailingComma: endsInComma }).x?.y ?? [];
    expect(errors).toEqual([]);
    expect(inList ? result : Object.entries(result)).toEqual([...(inList ? expected.keys() : expected)]);
    expect(commentsOf(after)).toEqual(commentsOf(before));
    expect(after).toMatch(/^\{"n": 1e3/);
  });
  fc.assert(holds, { seed: 5, numRuns: 2000 });
});
