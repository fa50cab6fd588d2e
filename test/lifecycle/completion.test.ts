import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { library } from '../runtime/helpers.ts';
import { CLI } from '../support/built.mjs';

test.each([
  [['dis'], ['disable']],
  [['why', '--ho'], ['--host']],
  [['--host', 'co'], ['codex']],
  [
    ['disable', 'pdf', 'user:a'],
    ['user:agents:pdf', 'user:agents:two'],
  ],
  [['disable', 't'], []],
  [['--host', 'claude', 'why', 'pd'], []],
  [
    ['new', 'x', '--root', 'user:'],
    ['user:maka', 'user:agents'],
  ],
])('%j completes to %j', (words, candidates) => {
  const box = library('user:agents:pdf', 'user:agents:two', 'user:maka:two');
  expect(box.json('complete', '--', ...words).candidates).toEqual(candidates);
});

test('bash gets each name as one quoted word, after the last colon', () => {
  const box = library('user:maka:a $(touch run) *', 'user:maka:a\nb');
  const script = `skilltop() { "${process.execPath}" "${CLI}" "$@"; }
    eval "$(skilltop completion bash)"
    COMP_WORDBREAKS=': ' COMP_LINE='skilltop why user:maka:a' COMP_POINT=99
    _skilltop
    eval "printf '<%s>' \${COMPREPLY[*]}"`;
  const { stdout } = spawnSync('bash', ['-c', script], {
    ...box.launch,
    env: { ...box.launch.env, PATH: process.env.PATH },
    encoding: 'utf8',
  });
  expect(stdout).toBe('<a $(touch run) *>');
  expect(fs.existsSync(path.join(box.project, 'run'))).toBe(false);
});
