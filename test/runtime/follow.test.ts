import fs from 'node:fs';
import path from 'node:path';
import { expect, it, onTestFinished, vi } from 'vitest';
import { readView } from '../../src/runtime/catalog/view.ts';
import { followHost } from '../../src/runtime/features/agents/views.ts';
import { entry, library, v2 } from './helpers.ts';

const A = 'user:maka:a';
const eventually = (check) => vi.waitFor(check, { timeout: 15_000, interval: 10 });

/** Follows a library of one skill. Views are made on each update, so only an update can show a change. */
async function following(discover) {
  const box = library(A);
  const views = [];
  const failures = [];
  const follower = followHost({ ...box.host, discover: discover?.(box.host) ?? box.host.discover }, box.env, {
    progress() {},
    update: (discovery) => views.push(readView({ ...box, context: {} }, discovery)),
    failure: (message) => failures.push(message),
  });
  onTestFinished(() => follower.close());
  // The first look reads heads, and the second whole files.
  await eventually(() => expect(views.length).toBeGreaterThanOrEqual(2));
  const shows = (skills) => eventually(() => expect(views.at(-1).inventory.skills).toMatchObject(skills));
  return { box, views, failures, follower, shows, folder: path.dirname(box.fileOf(A)) };
}

it('follows a skill that is created, edited, renamed and deleted', async () => {
  const { box, shows, folder, failures } = await following();
  box.skill('user:maka:b');
  await shows([{ id: 'a' }, { id: 'b' }]);
  box.skill('user:maka:b', { description: 'Edited.' });
  await shows([{ id: 'a' }, { description: 'Edited.' }]);
  fs.renameSync(folder, `${folder}2`);
  await shows([{ id: 'a2' }, { id: 'b' }]);
  fs.rmSync(`${folder}2`, { recursive: true });
  await shows([{ id: 'b' }]);
  expect(failures).toEqual([]);
});

it('follows a file that an editor replaces, time after time', async () => {
  const { box, shows } = await following();
  for (const description of ['One.', 'Two.']) {
    fs.renameSync(box.write('draft', `---\nname: a\ndescription: ${description}\n---\n`), box.fileOf(A));
    await shows([{ description }]);
  }
});

it('follows a root that appears later, goes, and comes back', async () => {
  const { box, shows } = await following();
  box.skill('project:agents:a');
  await shows([{ scope: 'project' }, { shadowedBy: 'project:agents:a' }]);
  fs.rmSync(path.join(box.project, '.agents'), { recursive: true });
  await shows([{ ref: A, shadowedBy: undefined }]);
  box.skill('project:agents:b');
  await shows([{ id: 'b' }, { id: 'a' }]);
});

it('follows an unseen skill that is given the right file name', async () => {
  const { box, views, shows, folder } = await following();
  const file = box.write(`${folder}2/SKILL.md.txt`, fs.readFileSync(box.fileOf(A)));
  await eventually(() => expect(views.at(-1).inventory.unseen).toHaveLength(1));
  fs.renameSync(file, `${folder}2/SKILL.md`);
  await shows([{ id: 'a' }, { id: 'a2' }]);
});

it('follows the state file as it appears, changes and goes', async () => {
  const { box, shows } = await following();
  box.writeState(v2({ [A]: entry(false) }));
  await shows([{ enabled: false }]);
  await box.change('pin', A);
  await shows([{ enabled: false, pinned: true }]);
  fs.rmSync(box.stateFile);
  await shows([{ enabled: true, pinned: false }]);
});

it('reports a scan that fails, and catches up by itself', async () => {
  let failing = false;
  const { box, failures, shows } = await following(
    (host) =>
      (...args) =>
        failing ? Promise.reject(new Error('Out of luck')) : host.discover(...args),
  );
  failing = true;
  box.skill('user:maka:b');
  await eventually(() => expect(failures).toContain('Out of luck'));
  failing = false;
  await shows([{ id: 'a' }, { id: 'b' }]);
  expect(failures).toEqual(['Out of luck']);
});

it('gives no update once it is closed', async () => {
  const box = library(A);
  const update = vi.fn();
  let closing = null;
  const discover = (...args) => {
    closing = follower.close();
    return box.host.discover(...args);
  };
  const follower = followHost({ ...box.host, discover }, box.env, { progress() {}, update, failure: update });
  await eventually(() => expect(closing).not.toBeNull());
  await closing;
  expect(update).not.toHaveBeenCalled();
});
