import { expect, test } from 'vitest';
import { KEY, openApp } from '../support/screen.tsx';
import { withPlugins } from './libraries.ts';

const goTo = (app, filter) => app.press(`/${filter}${KEY.enter}G`);

test('L lists every plugin, and switches one that is off or has no skills', async () => {
  const box = withPlugins();
  const app = await openApp(box);
  await app.press('L');
  expect(app.rows()).toEqual(['on kit 3 ~17', 'on small 1 ~9', 'on bare 0 0', 'off idle 4 (~25)']);
  expect(await app.press('G ')).toContain('Enable the plugin idle@m?');
  await app.press(KEY.enter);
  expect(app.cursor()).toBe('on idle 4 ~25');
  expect(await box.ids()).toContain('idle:x');
  await goTo(app, 'bare');
  await app.press(` ${KEY.enter}`);
  expect(JSON.parse(box.read('local')).enabledPlugins).toEqual({ 'idle@m': true, 'bare@m': false });
});

test.each([
  ['', 'Switch off all of kit', ['small:tiny']],
  ['j', 'Switch off only b', ['a', 'c', 'small:tiny']],
  ['jj', 'Keep only b', ['b', 'small:tiny']],
])('space on one skill of a plugin offers a choice: %j %s', async (moves, choice, ids) => {
  const box = withPlugins();
  const before = await box.ids();
  const app = await openApp(box);
  await goTo(app, 'kit:b');
  await app.press(` ${moves}`);
  expect(app.cursor()).toContain(`${choice} in `);
  await app.press(KEY.enter);
  expect(await box.ids()).toEqual(before);
  await app.press(KEY.enter);
  expect(await box.ids()).toEqual(ids);
  await app.press('u');
  expect(await box.ids()).toEqual(before);
});

test('marks in two plugins and outside them are switched off as one change', async () => {
  const box = withPlugins();
  box.add('user:claude:mine', 'My own.');
  const app = await openApp(box);
  await goTo(app, 'kit:b or small:tiny or user:claude:mine');
  expect(await app.press('a ')).not.toContain('Keep only');
  await app.press(`j${KEY.enter}`);
  expect(app.body()).toContain('Also disabled: user:claude:mine.');
  await app.press(KEY.enter);
  expect(await box.ids()).toEqual(['a', 'c']);
});

test('a skill of a plugin that is off can be switched on alone', async () => {
  const box = withPlugins();
  const app = await openApp(box);
  await goTo(app, 'idle:y');
  await app.press(' j');
  expect(app.cursor()).toBe('Switch on only y in all your projects');
  await app.press(KEY.enter);
  await app.press(KEY.enter);
  expect((await box.ids()).filter((id) => /idle|^y/.test(id))).toEqual(['y']);
  expect(app.cursor()).toMatch(/^whole y\b/);
});

test('the choice says how far each way holds, and the plan of a copy foretells the catalog', async () => {
  const box = withPlugins();
  box.write('cache/kit/commands/d.md', '---\ndescription: A command.\n---\nBody.\n');
  const app = await openApp(box, { rows: 40 });
  await goTo(app, 'kit:b or kit:d');
  await app.press('a ');
  expect(app.body()).toMatch(/all of kit in this project .*Keep only these 2 skills in all your projects/);
  await app.press(`G${KEY.enter}`);
  const [, after] = /Keep only these 2 skills\? Before .* After (\d+ whole); /.exec(app.body());
  expect(app.body()).toContain('kit:b becomes b');
  expect(app.body()).toContain('kit:d becomes d');
  await app.press(KEY.enter);
  expect(app.lines()[2]).toContain(` ${after}`);
  const copy = app.cursor();
  await app.press('u');
  expect(app.cursor()).toBe(copy);
  expect(app.detail()).toMatch(/^kit:[bd] /);
});

test.each(['turn off plugin', 'keep only', 'unpack'])('the palette leads from "%s" to the plugins', async (words) => {
  const app = await openApp(withPlugins());
  await app.press(`:${words}`);
  expect(app.cursor()).toMatch(/^L Plugins/);
});

test('the Agents pane offers the same choice', async () => {
  const box = withPlugins();
  const app = await openApp(box);
  await app.press('5');
  await goTo(app, 'kit:b');
  await app.press(` G${KEY.enter}`);
  await app.press(KEY.enter);
  expect(await box.ids()).toEqual(['b', 'small:tiny']);
});
