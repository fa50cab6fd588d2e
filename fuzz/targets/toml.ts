import fc from 'fast-check';
import { expect } from 'vitest';
import { isTable, parseToml } from '../../src/runtime/settings/toml.ts';
import { TomlEdit } from '../../src/runtime/settings/toml-edit.ts';
import { fuzz } from '../fuzz.ts';
import { growsLinearly } from '../growth.ts';
import { mutated, oneOf, runOf, sequence, soupOf } from '../texts.ts';

const TOKENS = [...' \t\n#,"\'[]{}=.', '\\u0041', '😀'];
const end = oneOf('\n', '\n\n', ' # note\n', '\n# note\n', '\n  ');
const gap = oneOf('', ' ', '\n', ' # note\n');
const name = oneOf('name = "a"', "name='😀 #'", '"name" = """\nb\n"""');
const inlineRule = sequence('{ ', name, ', enabled = false }');
const array = sequence('[', runOf(sequence(gap, inlineRule, gap), 3, ','), oneOf('', ','), gap, ']');
const rules = runOf(sequence('[[skills.config]]', end, name, end, 'enabled = false', end), 3);
const skills = fc.oneof(
  rules,
  sequence(
    oneOf('[skills]', '[ "skills" ]'),
    end,
    oneOf('', 'most = 1\n'),
    fc.oneof(rules, sequence('config = ', array, end)),
  ),
  sequence('skills.most = 1', end, fc.oneof(rules, sequence('skills.config = ', array, end))),
  sequence('skills = { ', oneOf('', 'most = 1, '), 'config = ', array, ' }', end),
);
const sound = sequence(oneOf('', '\uFEFF', 'model = "[skills]"\n'), skills, oneOf('', '[other]\nmost = 1'));

/** As plain data, in which a table or list that holds nothing is as good as none. */
function read(text) {
  const plain = (_, value) => (typeof value === 'bigint' ? Number(value) : value);
  try {
    const { skills: table = {}, ...rest } = JSON.parse(JSON.stringify(parseToml(text), plain));
    const { config = [], ...skills } = table;
    // The editor is not for a file in which these keys have other types.
    const isSound = isTable(table) && Array.isArray(config) && typeof skills.most !== 'object';
    return isSound ? { rest, skills, config } : undefined;
  } catch {
    return undefined;
  }
}

const files = fc
  .tuple(mutated(sound, TOKENS), oneOf('\n', '\r\n'))
  .map(([text, lineEnd]) => text.replaceAll('\n', lineEnd))
  .filter(read);
const changes = fc.record({
  most: oneOf(undefined, 2),
  removed: fc.subarray([0, 1, 2]),
  added: fc.array(
    soupOf(TOKENS, 4).map((name) => ({ name, enabled: false })),
    { maxLength: 2 },
  ),
});

function edit(text, { most, removed, added }) {
  const toml = new TomlEdit(text);
  if (most) toml.set(['skills', 'most'], most);
  for (const index of removed) toml.remove(['skills', 'config', index]);
  toml.append(['skills', 'config'], added);
  return toml.finish();
}

fuzz('toml', {
  'another parser reads the edits back, and nothing else has changed': () =>
    fc.property(files, changes, (text, change) => {
      const { rest, skills, config } = read(text);
      expect(read(edit(text, change))).toEqual({
        rest,
        skills: { ...skills, most: change.most ?? skills.most },
        config: [...config.filter((_, index) => !change.removed.includes(index)), ...change.added],
      });
    }),
  'comments stay': () =>
    fc.property(sound.filter(read), changes, (text, change) => {
      expect(edit(text, change).match(/# note/g)).toEqual(text.match(/# note/g));
    }),
  'time is linear': () =>
    growsLinearly([' ', '\n', '#\n', '{name="a"},'], (inner) => {
      const text = `skills.config = [${inner}]\n`;
      if (read(text)) edit(text, { most: 2, removed: [0], added: [{ name: 'b' }] });
    }),
});
