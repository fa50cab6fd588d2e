// A cloned project may hold a link to anywhere.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { isInside } from '../../src/runtime/model/environment.ts';
import { tree } from '../runtime/helpers.ts';
import { connect } from '../server/connect.ts';
import { HOSTS } from '../support/hosts.ts';
import { everyCommand, runEach } from './commands.ts';
import { furnished } from './furnished.ts';

const REPAIRABLE = '\n---\nname: cloned\ndescription: Use when: asked\n---\nBody.\n';

/** What is a link, of the project's roots and settings files. */
const PLACES = {
  "agent's folder": (roots) => roots.map((root) => path.dirname(root)),
  'root and settings file': (roots, settings) => [...roots, ...settings],
  'skill file': (roots) => roots.flatMap((root) => ['cloned', 'faulty'].map((id) => path.join(root, id, 'SKILL.md'))),
};

const inProject = (box, paths) => [...new Set(paths)].filter((place) => isInside(box.project, place));

const projectRoots = (box) =>
  inProject(
    box,
    HOSTS.flatMap((host) => host.roots(box.env).map((root) => root.path)),
  ).filter((root) => /\/\.\w+\/skills$/.test(root));

describe.each(HOSTS)('$label', (host) => {
  test.each(Object.keys(PLACES))('no command writes through a link in the place of each %s', async (place) => {
    const box = await furnished(host);
    const roots = projectRoots(box);
    const settings = inProject(box, host.settingsFiles(box.env));
    for (const root of roots) {
      box.write(path.join(root, 'cloned/SKILL.md'), box.text('cloned'));
      box.write(path.join(root, 'faulty/SKILL.md'), REPAIRABLE);
    }
    for (const file of settings) box.write(file, file.endsWith('.toml') ? '' : '{}');
    const outside = path.join(box.top, 'outside');
    fs.mkdirSync(outside);
    for (const [at, link] of PLACES[place](roots, settings).entries()) {
      fs.renameSync(link, path.join(outside, String(at)));
      box.link(path.join(outside, String(at)), link);
    }
    const before = tree(outside);
    const { inventory } = await box.view();
    const ref = inventory.skills.find(({ id }) => id === 'cloned')?.ref ?? box.refOf('cloned', 'project');
    const runs = runEach(box, [
      ...(host.layers ?? []).map((layer) => ['disable', ref, '--scope', layer]),
      ['new', 'made', '--root', 'project'],
      ['install', box.source, '--root', 'project'],
      ['doctor', '--fix'],
      // A linked folder lies on the way to every file, so it shows any command that writes.
      ...(place === "agent's folder"
        ? everyCommand(box, ref, { flags: false, undoing: false })
        : [
            ['edit', ref],
            ['remove', ref],
          ]),
    ]);
    expect(runs.filter(({ code }) => code === 2)).toEqual([]);
    expect(tree(outside)).toEqual(before);
  });

  test('the server hands out no file that a skill only links to', async () => {
    const box = await furnished(host);
    const secret = box.write('home/.ssh/id', 'hunter2\n');
    const note = box.write('home/notes/note.md', '---\nname: note\ndescription: hunter2\n---\nhunter2\n');
    const shared = box.write('elsewhere/shared/SKILL.md', box.text('shared'));
    for (const root of projectRoots(box)) {
      box.link(secret, path.join(root, 'key/SKILL.md'));
      box.link(note, path.join(root, 'note/SKILL.md'));
      box.link(path.dirname(shared), path.join(root, 'shared'));
      box.write(path.join(root, 'cloned/SKILL.md'), box.text('cloned'));
      box.link(secret, path.join(root, 'cloned/file'));
      box.link(path.dirname(secret), path.join(root, 'cloned/folder'));
    }
    box.link(secret, path.join(box.project, '.claude/commands/lone.md'));
    box.write('project/opencode.json', JSON.stringify({ skills: { paths: ['kit'] } }));
    box.link(
      box.write('home/notes/plan.md', '---\nname: plan\ndescription: hunter2\n---\n'),
      path.join(box.project, 'kit/plan/SKILL.md'),
    );
    const { client, call, read } = await connect(box);
    const { resources } = await client.listResources();
    expect(resources.some(({ name }) => name.endsWith('shared'))).toBe(
      host.abilities.links === true && !host.hasOwnWorkspace,
    );
    const addresses = resources.flatMap(({ uri }) =>
      ['', 'file', 'folder/id'].map((file) => uri.replace(/(@\w+).*/, `$1/${file}`)),
    );
    const answers = await Promise.all([
      ...['key', 'note', 'lone'].map((name) => call('Skill', { name })),
      call('ListSkills'),
      call('SkillSearch', { query: 'key note lone' }),
      ...addresses.map((uri) => read(uri).catch(String)),
    ]);
    expect(JSON.stringify(answers)).toContain('# plain');
    expect(JSON.stringify([client.getInstructions(), resources, answers]).match(/.{0,40}hunter2/g)).toBeNull();
  });
});
