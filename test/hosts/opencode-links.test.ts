// The walker's limits, for a host that follows every link to any depth.
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { libraryOf } from '../runtime/helpers.ts';

const inRoot = (box, below) => path.join(box.rootOf('user:agents'), below);

it('ends at a loop, and at folders that all link to each other', async () => {
  const box = libraryOf('opencode', 'user:agents:a');
  box.link('..', inRoot(box, 'a/up'));
  box.link('.', inRoot(box, 'a/self'));
  const names = [...'bcdefghijklm'];
  for (const from of names) for (const to of names) box.link(`../${to}`, inRoot(box, `${from}/${to}`));
  expect((await box.view()).inventory).toMatchObject({
    skills: [{ bodiless: true }, { id: 'a' }],
    unseen: [],
    diagnostics: [],
  });
});

it('stops at 100,000 folders, and keeps what it found', { timeout: 60_000 }, async () => {
  const box = libraryOf('opencode', 'user:agents:a', 'user:agents:z');
  for (let n = 0; n < 320; n++) {
    fs.mkdirSync(path.join(box.top, `wide/${n}`), { recursive: true });
    box.link(path.join(box.top, 'wide'), inRoot(box, `a/${n}`));
  }
  expect((await box.view()).inventory).toMatchObject({
    skills: [{ bodiless: true }, { id: 'a' }],
    diagnostics: [{ code: 'read_failed', message: expect.stringContaining('100,000 folders') }],
  });
});
