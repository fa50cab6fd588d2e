import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { library } from '../runtime/helpers.ts';
import { CLI } from '../support/built.mjs';

test.each([
  [['dis'], ['disable']],
  [['help', 'dis'], ['disable']],
  [['--host', 'n'], ['niwa']],
  [['why', '--ho'], ['--host']],
  [
    ['--host', 'co'],
    ['codex', 'copilot'],
  ],
  [
    ['disable', 'pdf', 'user:a'],
    ['user:agents:pdf', 'user:agents:two'],
  ],
  [['disable', 't'], []],
  [['--host=co'], ['--host=codex', '--host=copilot']],
  [
    ['list', 'is:p'],
    ['is:pinned', 'is:powered'],
  ],
  [['list', 'is:un'], ['is:unused']],
  [['remove', '--filter', 'source:a'], ['source:agents']],
  [['doctor', 'pd'], ['pdf']],
  [['--host', 'claude', 'why', 'pd'], []],
  [
    ['new', 'x', '--root', 'user:'],
    ['user:maka', 'user:agents'],
  ],
])('%j completes to %j', (words, candidates) => {
  const box = library('user:agents:pdf', 'user:agents:two', 'user:maka:two');
  expect(box.json('complete', '--', ...words).candidates).toEqual(candidates);
});

test.each([
  ['a', 'a', '<a $(touch run) *>'],
  ['b@', '@', '<@c>'],
])('bash gets the name that starts with %s as one quoted word, from the last word break', (typed, replaced, word) => {
  const box = library('user:maka:a $(touch run) *', 'user:maka:a\nb', 'user:maka:b@c');
  const script = `skilltop() { "${process.execPath}" "${CLI}" "$@"; }
    eval "$(skilltop completion bash)"
    COMP_LINE='skilltop why user:maka:${typed}' COMP_POINT=99
    _skilltop skilltop ${replaced}
    eval "printf '<%s>' \${COMPREPLY[*]}"`;
  const { stdout } = spawnSync('bash', ['-c', script], {
    ...box.launch,
    env: { ...box.launch.env, PATH: process.env.PATH },
    encoding: 'utf8',
  });
  expect(stdout).toBe(word);
  expect(fs.existsSync(path.join(box.project, 'run'))).toBe(false);
});
