import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { planRewrite, readFolder } from '../../src/runtime/features/update/folder.ts';
import { mergeTrees, settle } from '../../src/runtime/features/update/merge.ts';
import { holdsMarkers, markedText } from '../../src/runtime/features/update/text-merge.ts';
import { applyPlan, revert } from '../../src/runtime/hosts/apply.ts';
import { sandbox } from '../support/sandbox.ts';

/** A name that ends in * is an executable, and one that ends in @ a link. */
const treeOf = (files) =>
  new Map(
    Object.entries(files).map(([name, content]) => [
      name.replace(/[*@]$/, ''),
      { kind: { '*': 'executable', '@': 'link' }[name.at(-1)] ?? 'file', bytes: Buffer.from(content) },
    ]),
  );
const filesOf = (tree) =>
  Object.fromEntries(
    Array.from(tree, ([name, { kind, bytes }]) => [name + { executable: '*', link: '@', file: '' }[kind], `${bytes}`]),
  );
const merge = (base, mine, theirs) => mergeTrees(sandbox().env, base && treeOf(base), treeOf(mine), treeOf(theirs));
const LINES = '1\n2\n3\n4\n5\n';
const [MINE, THEIRS, BOTH] = ['one\n2\n3\n4\n5\n', '1\n2\n3\n4\nfive\n', 'one\n2\n3\n4\nfive\n'];
const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;

describe('a clean merge', () => {
  test.each([
    ['takes both edits of a file', { a: LINES }, { a: MINE }, { a: THEIRS }, { a: BOTH }],
    ['keeps added files and deletions', { a: '1', b: '2' }, { a: '1', m: 'm' }, { b: '2', t: 't' }, { m: 'm', t: 't' }],
    ['keeps CRLF and a BOM', { a: LINES }, { a: windows(MINE) }, { a: THEIRS }, { a: windows(BOTH) }],
    ['takes CRLF from upstream', { a: LINES }, { a: MINE }, { a: windows(THEIRS) }, { a: windows(BOTH) }],
    ['overlooks a final newline', { a: '1' }, { a: '1\n' }, { a: '1\n2' }, { a: '1\n2\n' }],
    ['deletes a file that only turned CRLF', { a: LINES }, { a: windows(LINES) }, {}, {}],
    ['joins an edit and an execute bit', { a: LINES }, { a: MINE }, { 'a*': LINES }, { 'a*': MINE }],
    ["keeps the user's execute bit", { a: '\0a' }, { 'a*': '\0a' }, { a: '\0b' }, { 'a*': '\0b' }],
    ['follows a rename upstream', { a: LINES }, { a: MINE }, { 'd/b': THEIRS }, { 'd/b': BOTH }],
    ["follows the user's rename", { a: LINES }, { b: MINE }, { a: THEIRS }, { b: BOTH }],
    ['turns a file into a folder', { a: '1' }, { a: '1' }, { 'a/b': '2' }, { 'a/b': '2' }],
    [
      "with no base keeps the user's files",
      undefined,
      { a: windows(LINES), m: 'm' },
      { a: LINES },
      { a: windows(LINES), m: 'm' },
    ],
  ])('%s', (_, base, mine, theirs, expected) => {
    const { merged, conflicts } = merge(base, mine, theirs);
    expect(conflicts).toEqual([]);
    expect(filesOf(merged)).toEqual(expected);
  });

  test('leaves bytes that are no UTF-8 as they are', () => {
    const latin1 = (text) => ({ a: Buffer.from(`\xe9${text}`, 'latin1') });
    expect(merge(latin1(LINES), latin1(MINE), latin1(THEIRS)).merged.get('a').bytes).toEqual(latin1(BOTH).a);
  });
});

describe('a conflict', () => {
  const head = (first, last) => ({ 'SKILL.md': `---\n${first}name: a\ndescription: B.\nmodel: c\n${last}---\nD\n` });
  test.each([
    ['both_changed', { a: LINES }, { a: MINE }, { a: `uno${THEIRS.slice(1)}` }, { a: BOTH }],
    ['both_changed', { a: '\0' }, { a: '\0m' }, { a: '\0t' }, { a: '\0m' }],
    ['both_changed', { 'a@': 'b' }, { 'a@': 'm' }, { 'a@': 't' }, { 'a@': 'm' }],
    ['both_added', {}, { a: '' }, { a: 't\n' }, { a: '' }],
    ['deleted_upstream', { a: LINES }, { a: MINE }, {}, { a: MINE }],
    ['deleted_by_you', { a: LINES }, {}, { a: THEIRS }, {}],
    ['file_and_folder', {}, { a: 'm' }, { 'a/b': 't' }, { a: 'm' }],
    ['frontmatter', head('', ''), head('license: x\n', ''), head('', 'license: y\n'), head('license: x\n', '')],
    ['no_base', undefined, { a: `${LINES}6\n` }, { a: LINES }, { a: `${LINES}6\n` }],
    ['no_base', undefined, {}, { a: LINES }, {}],
  ])('%s is settled for either side (%#)', (cause, base, mine, theirs, withMine) => {
    const merged = merge(base, mine, theirs);
    expect(merged.conflicts[0].cause).toBe(cause);
    expect(filesOf(settle(merged, () => 'mine'))).toEqual(withMine);
    expect(filesOf(settle(merged, () => 'theirs'))).toEqual(theirs);
  });

  test("has markers that are told from the text's own", () => {
    const own = 'Title\n=======\n<<<<<<< HEAD\n';
    const { segments } = merge({ a: `${own}1\n` }, { a: `${own}m\n` }, { a: `${own}t\n` }).conflicts[0].text;
    expect(markedText(segments)).toBe(`${own}<<<<<<< mine\nm\n=======\nt\n>>>>>>> theirs\n`);
    expect(holdsMarkers(`${own}m\nt\n`, segments)).toBe(false);
    for (const left of ['<<<<<<< mine', '=======', '>>>>>>> theirs'])
      expect(holdsMarkers(`${own}m\n${left}\nt\n`, segments)).toBe(true);
  });
});

test('a folder is rewritten to any other, and back by one undo', async () => {
  const { env, host, home } = sandbox();
  const folder = path.join(home, 'skill');
  const first = { a: '1', 'd/e/f': '2', 'd/g': '3', 'k/x': '4', 'run*': '5', tool: '6', bin: '\0', 'l@': 'a' };
  const second = { 'a/b/c': '1', 'a/l@': 'b/c', d: '2', 'k/y': '4', run: '5', 'tool*': '7', bin: '\0\0', 'l@': 'd' };
  const read = () => readFolder(folder, () => true);
  fs.mkdirSync(folder);
  for (const files of [first, second]) {
    const plan = { action: 'update', subject: 'a', refs: [], notes: [], ...planRewrite(folder, read(), treeOf(files)) };
    expect(await applyPlan({ host: host.id }, env, () => ({ ok: true, value: plan }))).toMatchObject({ ok: true });
    expect(filesOf(read())).toEqual(files);
  }
  expect(await revert([host], env, 'undo')).toMatchObject({ ok: true });
  expect(filesOf(read())).toEqual(first);
  expect(fs.readdirSync(path.join(folder, 'k'))).toEqual(['x']);
});
