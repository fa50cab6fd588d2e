import fc from 'fast-check';
import { parse, visit } from 'jsonc-parser';
import { expect } from 'vitest';
import { isRecord } from '../../src/runtime/model/collections.ts';
import { valueAt } from '../../src/runtime/model/json.ts';
import { editJson } from '../../src/runtime/settings/json-edit.ts';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { mutated, oneOf, runOf, sequence } from '../texts.ts';

const TOKENS = [...'{}[],:" \n', '//', '/*', '*/', '"a"', '"a":1,'];
const KEYS = ['a', 'b', '*', 'x"y', '//', '$&'];
const gap = runOf(oneOf(' ', '\n', '\r\n', '\n  ', '\t', '// a, "b"\n', '/* , } */', '/*\n//*/'), 2);
const name = oneOf(...KEYS.map((key) => JSON.stringify(key)), '"\\u0061"');
const items = (open, item, close) =>
  fc
    .tuple(runOf(sequence(gap, item, gap), 3, ','), oneOf('', '', ','), gap)
    .map(([inner, comma, tail]) => open + inner + (inner && comma) + tail + close);
const objectOf = (value) => items('{', sequence(name, gap, ':', gap, value), '}');
const leaf = fc.oneof(oneOf('1e3', 'null', '"/* a */"'), items('[', name, ']'));
const sound = sequence(gap, objectOf(fc.oneof(leaf, objectOf(leaf))), gap);
const edits = fc.record({
  path: fc.array(oneOf(...KEYS), { minLength: 1, maxLength: 2 }),
  after: oneOf(undefined, true, '$&"\n'),
  last: fc.boolean(),
  inList: fc.boolean(),
});

function read(text) {
  const errors = [];
  const value = parse(text, errors, { allowTrailingComma: true });
  return errors.length === 0 && isRecord(value) ? value : undefined;
}

function commentsOf(text) {
  const comments = [];
  visit(text, { onComment: (at, length) => void comments.push(text.slice(at, at + length)) });
  return comments;
}

const cases = fc
  .tuple(mutated(sound, TOKENS), edits)
  .filter(([text, { path, inList }]) => read(text) && !(inList && path.length < 2));

fuzz('jsonc', {
  'an edit reads back, and changes no other key': () =>
    fc.property(cases, ([text, edit]) => {
      const { path, after, inList } = edit;
      const [before, edited] = [read(text), read(editJson(text, [edit]))];
      expect(edited).toBeDefined();
      const parent = valueAt(edited, path.slice(0, -1));
      if (inList) expect(Array.isArray(parent) && parent.includes(path.at(-1))).toBe(after !== undefined);
      else expect(valueAt(edited, path)).toEqual(after);
      const others = (object, key) => ({ ...object, [key]: undefined });
      expect(others(edited, path[0])).toEqual(others(before, path[0]));
      if (path.length > 1 && !inList && isRecord(before[path[0]]))
        expect(others(parent, path[1])).toEqual(others(before[path[0]], path[1]));
    }),
  'a new key keeps every comment, and a second edit changes nothing': () =>
    fc.property(cases, ([text, { after = 1 }]) => {
      const edit = { path: ['new', 'key'], after };
      const edited = editJson(text, [edit]);
      expect(editJson(edited, [edit])).toBe(edited);
      const undone = editJson(edited, [{ path: edit.path }]);
      expect([commentsOf(edited), commentsOf(undone), read(undone)]).toEqual([
        commentsOf(text),
        commentsOf(text),
        read(text),
      ]);
    }),
  'time is linear': () =>
    growsLinearly([' ', '\n', '/**/', '//\n', '"a":1,', '"b":[],'], (inner) => {
      const text = `{${inner}"z":1}`;
      if (read(text)) editJson(text, [{ path: ['a'] }, { path: ['b', 'c'], after: 1 }]);
    }),
});
