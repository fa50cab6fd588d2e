// A described host needs no other code: one line in the list of hosts, and every command works for it.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { world } from '../durability/world.ts';
import { addHost } from '../support/hosts.ts';
import { acme } from './acme.ts';

addHost(acme);

test('an invented agent is listed, explained, switched, repaired, shared with and undone', async () => {
  const box = await world();
  box.add('project/.agents/skills/ours');
  box.write('home/.acme/skills/colon/SKILL.md', '---\nname: colon\ndescription: Use when: asked\n---\n');
  box.add('home/.acme/skills/clone/skills/deep');
  const settings = box.write('home/.acme/settings.json', '{\n  // Mine\n  "theme": "dark"\n}\n');
  const start = box.files();
  const json = async (...args) => JSON.parse((await box.run(...args, '--host', 'acme', '--json')).stdout);
  const verdicts = async () =>
    Object.fromEntries((await json('budget')).decisions.map(({ id, reason }) => [id, reason]));

  expect(await verdicts()).toEqual({ ours: 'advertised', colon: 'invalid' });
  expect((await json('list')).unseen).toMatchObject([{ reason: 'too_deep' }]);
  expect((await box.run('why', 'ours', '--host', 'acme')).stdout).toContain(
    'If you disable it, no other skill changes. It saves ~',
  );
  await json('doctor', '--fix');
  expect(await json('disable', 'ours', 'colon')).toMatchObject({ left: ['project:agents:ours', 'user:acme:colon'] });
  expect(fs.readFileSync(settings, 'utf8')).toMatch(/\/\/ Mine.*"dark".*"colon"/s);
  expect(JSON.parse(fs.readFileSync(path.join(box.project, '.acme/settings.json')))).toEqual({
    skills: { disabled: ['ours'] },
  });
  await box.run('share', 'solo', '--to', 'acme');
  expect(await verdicts()).toEqual({ ours: 'disabled', colon: 'disabled', deep: 'advertised', solo: 'advertised' });
  expect((await json('agents')).agents.map(({ host }) => host)).toContain('acme');

  for (const _change of box.ids()) await json('undo');
  expect(box.files()).toEqual(start);
});

test('the page on adding a host shows that agent as it is', () => {
  const source = fs.readFileSync(new URL('./acme.ts', import.meta.url), 'utf8');
  const page = fs.readFileSync(new URL('../../docs/adding-a-host.md', import.meta.url), 'utf8');
  expect(page).toContain(source.slice(source.indexOf('const DISABLED')));
});
