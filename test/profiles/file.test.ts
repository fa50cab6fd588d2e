import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { withProfile } from '../../src/runtime/features/config/edit.ts';

function edited(text, items, encoding = 'utf8') {
  const after = withProfile(text === undefined ? text : Buffer.from(text, encoding), 'p', items);
  return after.ok ? after.value.toString(encoding) : after.message;
}

test.each([
  ['', 'profiles:\n  p: [b, c]\n'],
  ['# Ours', '# Ours\nprofiles:\n  p: [b, c]\n'],
  ['version:   1 # One\n\n# End\n', 'version:   1 # One\nprofiles:\n  p: [b, c]\n\n# End\n'],
  ['require:\n- x\n', 'require:\n- x\nprofiles:\n  p: [b, c]\n'],
  ['profiles: # None\nversion: 1\n', 'profiles: # None\n  p: [b, c]\nversion: 1\n'],
  ['profiles: {}\n', 'profiles: {p: [b, c]}\n'],
  ['{"version": 1}\n', '{"version": 1, profiles: {p: [b, c]}}\n'],
  ['profiles:\n    q:\n    - x # X\nversion: 1', 'profiles:\n    q:\n    - x # X\n    p: [b, c]\nversion: 1'],
  ['profiles:\n  q:\nversion: 1\n', 'profiles:\n  q:\n  p: [b, c]\nversion: 1\n'],
  ['profiles:\n  p:\n  q: x\n', 'profiles:\n  p: [b, c]\n  q: x\n'],
  ['profiles:\n  p: # Soon\n', 'profiles:\n  p: [b, c] # Soon\n'],
  ['profiles:\n  p: a # One\n', 'profiles:\n  p: [b, c] # One\n'],
  ['profiles:\n  q: &q [a]\n  p: *q\n', 'profiles:\n  q: &q [a]\n  p: [b, c]\n'],
  ["profiles:\n  p: [a, 'b']  # Two\n", "profiles:\n  p: ['b', c]  # Two\n"],
  ['profiles:\n  p: [\n    a,\n    b, # B\n    z\n  ]\n', 'profiles:\n  p: [\n    b, c, # B\n  ]\n'],
  [
    'profiles:\n  p:\n    - a # A\n    # On b\n    - b # B\n    - z\n  q: x\n',
    'profiles:\n  p:\n    # A\n    # On b\n    - b # B\n    - c\n  q: x\n',
  ],
  ['profiles:\n  p:\n  - a\n  - z', 'profiles:\n  p:\n  - b\n  - c'],
])('%j keeps all else, also with a BOM, CRLF and UTF-16', (before, after) => {
  expect(edited(before, ['b', 'c'])).toBe(after);
  const windows = (text) => `\uFEFF# Top\n${text}`.replaceAll('\n', '\r\n');
  for (const encoding of ['utf8', 'utf16le'])
    expect(edited(windows(before), ['b', 'c'], encoding)).toBe(windows(after));
});

test.each([1, 8])('whatever YAML would misread is quoted, in a list on one line or on many', (step) => {
  const odd = [
    '*x',
    '!y',
    'true',
    'No',
    '2048',
    '1e3',
    '~',
    'a: b',
    'a #b',
    'a,b',
    '[x]',
    'x:',
    ' x',
    'a"\n',
    '\u0085',
    '<<',
    '表格',
  ];
  for (const items of step === 1 ? odd.map((item) => [item]) : [odd])
    for (const version of ['1.1', '1.2'])
      expect(parse(edited(undefined, items), { version }).profiles.p).toEqual(items);
});

test('an edit that would change another profile, or make the file invalid, is refused', () => {
  expect(edited('profiles:\n  p: &p [a]\n  q: *p\n', ['b'])).toContain('alias');
  expect(edited('', ['x'.repeat(300)])).toContain('1 to 256 characters');
  expect(edited('# café\n', ['b'], 'latin1')).toContain('not UTF-8');
});
