import fs from 'node:fs';
import path from 'node:path';
import { crc32, deflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { sandbox, skillText } from '../support/sandbox.ts';

/** A zip file of `[name, content, { mode, size, crc }]`, where the last two may lie. */
function zipOf(entries) {
  const fields = (...pairs) =>
    Buffer.concat(pairs.map(([length, value]) => Buffer.from(Uint32Array.of(value).buffer, 0, length)));
  const [local, central] = [[], []];
  let offset = 0;
  for (const [name, content, { mode = 0o100644, size, crc } = {}] of entries) {
    const [bytes, label] = [Buffer.from(content), Buffer.from(name)];
    const packed = deflateRawSync(bytes);
    const shared = fields(
      [2, 20],
      [2, 0],
      [2, 8],
      [4, 0],
      [4, crc ?? crc32(bytes)],
      [4, packed.length],
      [4, size ?? bytes.length],
      [2, label.length],
      [2, 0],
    );
    local.push(Buffer.concat([fields([4, 0x04034b50]), shared, label, packed]));
    central.push(
      fields([4, 0x02014b50], [2, 0x0314]),
      shared,
      fields([2, 0], [4, 0], [4, mode * 0x10000], [4, offset]),
      label,
    );
    offset += local.at(-1).length;
  }
  const directory = Buffer.concat(central);
  const end = fields(
    [4, 0x06054b50],
    [4, 0],
    [2, entries.length],
    [2, entries.length],
    [4, directory.length],
    [4, offset],
    [2, 0],
  );
  return Buffer.concat([...local, directory, end]);
}

const TEXT = skillText({ name: 'pdf', description: 'Reads.' });
const SKILL = ['pdf/SKILL.md', TEXT];

test.each([
  ['pack.zip', 'outer/pdf/'],
  ['pack.skill', ''],
  ['windows.zip', 'pdf\\'],
])('%s is installed with its execute bits and names, and without a link that leads out', (name, folder) => {
  const box = sandbox('claude');
  const archive = zipOf([
    [`${folder}SKILL.md`, TEXT],
    [`${folder}süß.sh`, '#!/bin/sh\n', { mode: 0o100755 }],
    [`${folder}out`, box.home, { mode: 0o120777 }],
    [`${folder}.git/config`, ''],
    ['__MACOSX/pdf/SKILL.md', 'x'],
  ]);
  const made = box.json('install', box.write(name, archive));
  expect(made.notes.join()).toContain('pdf/out is a link that leads out');
  const installed = path.join(box.home, '.claude/skills/pdf');
  expect(fs.readdirSync(installed).sort()).toEqual(['SKILL.md', 'süß.sh']);
  expect(fs.statSync(path.join(installed, 'süß.sh')).mode & 0o100).toBe(0o100);
});

test.each([
  ['a path that climbs', 'bad_archive', [SKILL, ['pdf/../../out', 'x']]],
  ['an absolute path', 'bad_archive', [SKILL, ['/out', 'x']]],
  ['one name twice', 'bad_archive', [SKILL, SKILL]],
  ['a wrong checksum', 'bad_archive', [[...SKILL, { crc: 1 }]]],
  ['more bytes than it declares', 'bad_archive', [SKILL, ['pdf/big', Buffer.alloc(2 ** 20), { size: 10 }]]],
  ['too many bytes', 'too_large', [SKILL, ['pdf/big', '', { size: 2 ** 28 }]]],
  ['too many entries', 'too_large', Array.from({ length: 20_001 }, (_, index) => [`pdf/${index}`, ''])],
])('an archive with %s is refused', (_, reason, entries) => {
  const box = sandbox('claude');
  expect(box.json('install', box.write('pack.zip', zipOf(entries)))).toMatchObject({ reason });
  expect(fs.existsSync(path.join(box.home, '.claude'))).toBe(false);
});

test('no file is written through a link of the same archive', () => {
  const box = sandbox('claude');
  const archive = zipOf([SKILL, ['pdf/way', box.project, { mode: 0o120777 }], ['pdf/way/planted', 'x']]);
  expect(box.cli('install', box.write('pack.zip', archive)).code).toBe(0);
  expect(fs.readdirSync(box.project)).toEqual([]);
});
