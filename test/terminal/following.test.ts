// The built app and its worker, with nobody asking for a rescan.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { library } from '../app/libraries.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { claudeRecords, transcript } from '../usage/records.ts';
import { cursorOn, opened } from './start.ts';

test('an edit to a skill reaches the screen', async () => {
  const box = library('a');
  const app = await opened(box);
  box.skill('user:agents:a', { name: 'renamed', description: 'Edited outside.' });
  expect(await app.until('Edited outside.')).toMatch(cursorOn('renamed'));
});

test("the agent's records of use reach the screen", async () => {
  const box = libraryOf('claude', 'user:claude:often');
  const { call } = claudeRecords(box.project, Date.now());
  transcript(box, 'one', call('often'), call('often'));
  expect(await (await opened(box)).until('2 uses')).toMatch(cursorOn('often'));
});

test('the cursor follows a skill whose folder is renamed', async () => {
  const box = library('a', 'b', 'c', 'd');
  const app = await opened(box);
  app.press('j');
  await app.until('About b.');
  const root = box.rootOf('user:agents');
  // Its new row goes last, so the cursor's old place is another skill's.
  box.skill('user:agents:b', { name: 'zebra', description: 'About b, edited.' });
  await app.until('edited');
  fs.renameSync(path.join(root, 'b'), path.join(root, 'z'));
  expect(await app.until('Changed on disk: zebra')).toContain('skills/z/');
});

/** The inodes on which a process holds an inotify watch. */
const watchedBy = (pid) =>
  fs.readdirSync(`/proc/${pid}/fdinfo`).flatMap((descriptor) => {
    const info = fs.readFileSync(`/proc/${pid}/fdinfo/${descriptor}`, 'utf8');
    return Array.from(info.matchAll(/^inotify .*\bino:(\w+)/gm), ([, inode]) => Number.parseInt(inode, 16));
  });

// A sweep finds an unwatched change too, only later. So this looks at the watches themselves.
test.runIf(process.platform === 'linux')('in a large library, the skills on screen are watched', async () => {
  const box = library(...Array.from({ length: 1100 }, (_, at) => `s${at + 1000}`));
  const app = await opened(box);
  // By name, so that the dropped skills do not come first.
  app.press('s');
  // A file is watched through its folder.
  const isWatched = (id) => watchedBy(app.pid).includes(fs.statSync(path.join(box.rootOf('user:agents'), id)).ino);
  await vi.waitFor(() => expect([isWatched('s1000'), isWatched('s2099')]).toEqual([true, false]), 12_000);
  app.press('G');
  await vi.waitFor(() => expect([isWatched('s1000'), isWatched('s2099')]).toEqual([false, true]), 12_000);
});
