import { expect, test } from 'vitest';
import { placeOf } from '../../src/runtime/catalog/groups.ts';
import { sandbox } from '../support/sandbox.ts';

test('a place is named by its folder only where its scope has several', async () => {
  const box = sandbox();
  for (const ref of ['project:maka:one', 'user:maka:two', 'user:agents:three']) box.skill(ref);
  const view = await box.view();
  expect(view.inventory.skills.map((skill) => placeOf(view, skill).label)).toEqual([
    'This project',
    'Yours (~/.maka)',
    'Yours (~/.agents)',
  ]);
});

test('a plugin is named with its marketplace only where another has its name', async () => {
  const box = sandbox('codex');
  for (const folder of ['east/docs', 'west/docs', 'west/science']) {
    const plugin = `home/.codex/plugins/cache/${folder}/1.0.0`;
    box.write(`${plugin}/.codex-plugin/plugin.json`, JSON.stringify({ name: folder.slice(5) }));
    box.write(`${plugin}/skills/one/SKILL.md`, '---\nname: one\ndescription: About one.\n---\n');
  }
  const view = await box.view();
  const places = view.inventory.skills.map((skill) => placeOf(view, skill)).filter(({ plugin }) => plugin);
  expect(places.map(({ plugin, label }) => [plugin, label]).sort()).toEqual([
    ['docs@east', 'docs@east (plugin)'],
    ['docs@west', 'docs@west (plugin)'],
    ['science@west', 'science (plugin)'],
  ]);
});
