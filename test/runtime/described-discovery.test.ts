import path from 'node:path';
import { expect, it } from 'vitest';
import { createDiscovery } from '../../src/runtime/scan/discovery.ts';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { sandbox, skillText } from '../support/sandbox.ts';

const ACME = {
  roots: [
    { scope: 'project', source: 'agents', path: '.agents/skills' },
    { scope: 'user', source: 'acme', path: (env) => env.variables.ACME_HOME ?? '~/.acme/skills' },
  ],
  walk: { depth: 1, links: 'follow', dotFolders: 'skip' },
  frontmatter: { yaml: 'strict', required: ['name', 'description'], id: 'name' },
};

async function scan(box, changes = {}) {
  return createDiscovery('Acme', { ...ACME, ...changes }).discover(box.env, new Scanner(box.env), 'full');
}

async function read(text, frontmatter = {}) {
  const box = sandbox();
  box.write('home/.acme/skills/folder/SKILL.md', text);
  return (await scan(box, { frontmatter: { ...ACME.frontmatter, ...frontmatter } })).skills[0];
}

it('puts a root in the project, in the home folder or where a variable says', () => {
  const { env, home, project, top } = sandbox();
  const paths = (changes) =>
    createDiscovery('Acme', ACME)
      .roots({ ...env, ...changes })
      .map((root) => root.path);
  expect(paths({})).toEqual([path.join(project, '.agents/skills'), path.join(home, '.acme/skills')]);
  expect(paths({ project: undefined, variables: { ACME_HOME: top } })).toEqual([top]);
});

it('finds the skills root by root, and what the rules leave out', async () => {
  const box = sandbox();
  for (const folder of ['home/.acme/skills/a', 'project/.agents/skills/z', 'home/.acme/skills/.old'])
    box.write(`${folder}/SKILL.md`, skillText({ name: 'tidy', description: 'Tidies.', 'allowed-tools': 'Read Grep' }));
  expect(await scan(box)).toMatchObject({
    skills: [
      { ref: 'project:agents:z', id: 'tidy', valid: true, declaredTools: ['Read', 'Grep'] },
      { ref: 'user:acme:a' },
    ],
    unseen: [{ id: '.old', code: 'hidden_folder', message: expect.stringContaining('Acme') }],
  });
});

it('can end the search at each folder that has a SKILL.md, valid or not, and at such a root', async () => {
  const box = sandbox();
  const add = (folder) =>
    box.write(`${folder}/SKILL.md`, skillText({ name: path.basename(folder), description: 'A.' }));
  box.write('home/.acme/skills/group/broken/SKILL.md', 'No frontmatter');
  for (const folder of ['group/broken/parts/inner', 'group/sound']) add(`home/.acme/skills/${folder}`);
  for (const folder of ['', '/below']) add(`project/.agents/skills${folder}`);
  expect(await scan(box, { walk: { insideSkills: 'skip' } })).toMatchObject({
    skills: [{ ref: 'project:agents:.' }, { ref: 'user:acme:group/broken' }, { ref: 'user:acme:group/sound' }],
    unseen: [
      { id: 'below', code: 'inside_skill', severity: 'warning' },
      { id: 'inner', code: 'inside_skill', message: expect.stringContaining('broken') },
    ],
  });
});

it.each([
  ['# No frontmatter', 'missing_frontmatter', 1],
  ['---\nname: a\n', 'malformed_frontmatter', 1],
  ['---\nname: a\ndescription: Use when: asked\n---\n', 'malformed_frontmatter', 3],
  ['---\nname: a\nname: b\ndescription: Twice.\n---\n', 'malformed_frontmatter', 3],
  ['---\nname: a\n---\n', 'missing_description', 1],
  ['---\ndescription: A.\nname: " "\n---\n', 'missing_name', 3],
  ['---\nname: 7\ndescription: A.\n---\n', 'invalid_name', 2],
])('refuses %j as %s', async (text, code, line) => {
  expect(await read(text)).toMatchObject({ valid: false, issues: [{ code, severity: 'error', line }] });
});

it('follows the rules for YAML, required fields and the id', async () => {
  const twice = '\uFEFF---\r\nname: a\r\nname: b\r\ndescription: Twice.\r\n---\r\n';
  expect(await read(twice, { yaml: 'lenient' })).toMatchObject({ valid: true, id: 'b', description: 'Twice.' });
  expect(await read(twice, { yaml: 'lenient', id: 'folder' })).toMatchObject({ id: 'folder', name: 'b' });
  const unnamed = '---\ndescription: Posts to #ops\n---\n';
  expect(await read(unnamed, { required: ['description'] })).toMatchObject({
    ...{ valid: true, id: 'folder', name: 'folder' },
    hints: [{ code: 'comment_in_value' }],
  });
});

it('shows the skills of a root that the host does not load as unseen', async () => {
  const box = sandbox();
  const file = box.write('project/skills/a/SKILL.md', skillText({ name: 'a', description: 'A.' }));
  const problem = { code: 'untrusted', severity: 'warning', message: 'It is not trusted.', remedy: 'Trust it.' };
  const root = { scope: 'project', source: 'acme', path: path.join(box.project, 'skills') };
  const roots = () => [{ ...root, problem }];
  expect(await scan(box, { roots })).toMatchObject({ skills: [], unseen: [{ ...problem, path: file }] });
  expect(createDiscovery('Acme', { ...ACME, roots }).whyIgnored(box.env, root)).toBe('It is not trusted. Trust it.');
});
