import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { reasons } from '../runtime/helpers.ts';
import { AGENT, pi } from './pi-helpers.ts';

describe('where pi looks', () => {
  it('goes through listed paths, its folders, the folders above and packages, in that order', async () => {
    const box = pi('user:agents:f', 'user:pi:e', 'project:agents:c');
    box.env.project = path.join(box.project, 'sub');
    for (const folder of [
      'project/sub/tools/a',
      'project/sub/.pi/skills/b',
      'home/d',
      'home/kit/skills/g',
      '.agents/skills/above',
    ])
      box.add(folder);
    box.write('project/sub/.pi/settings.json', '{ "skills": ["../tools"] }');
    box.settle('user', { skills: ['~/d/SKILL.md', '~/missing'], packages: ['../../kit'] });
    const below = ['project:listed:tools/a', 'project:pi:b', 'project:agents-up1:c'];
    const users = ['user:listed:~/d', 'user:pi:e', 'user:agents:f', 'package:kit:g'];
    expect(await box.listed()).toEqual([...below, ...users]);
    fs.rmSync(path.join(box.project, '.git'));
    expect(await box.listed()).toEqual([...below, 'project:agents-up2:above', ...users]);
  });

  it('takes loose files at the top of its own root and below the top of .agents, in byte order', async () => {
    const box = pi('user:pi:a', 'user:pi:c', 'user:pi:Zed');
    for (const root of [`${AGENT}/skills`, 'home/.agents/skills']) {
      box.page(`${root}/b.md`);
      box.page(`${root}/group/README.md`, 'deep');
      box.write(`${root}/notes.md`, '# No skill');
      box.write(`${root}/group/notes.md`, '# No skill');
    }
    expect(await box.listed()).toEqual([
      'user:pi:Zed',
      'user:pi:a',
      'user:pi:b.md',
      'user:pi:c',
      'user:agents:group/README.md',
    ]);
    expect((await box.view()).inventory.skills).toHaveLength(5);
    expect(await box.unseen()).toContain('b.md no_folder');
  });

  it('obeys ignore files in any letter case, and anchors those of a subfolder', async () => {
    const box = pi(...['Draft', 'keep', 'g/x', 'g/h/x', 'self', 'self/in'].map((id) => `user:agents:${id}`));
    box.write('home/.agents/skills/.gitignore', 'draft/\r\nk*\r\n!keep\r\n');
    box.write('home/.agents/skills/g/.ignore', 'x');
    box.write('home/.agents/skills/self/.fdignore', '/SKILL.md');
    expect(await box.listed()).toEqual(['user:agents:g/h/x', 'user:agents:keep', 'user:agents:self/in']);
    expect(await box.unseen()).toEqual(['Draft ignored', 'x ignored', 'self ignored']);
    expect((await box.view()).inventory.unseen[0].message).toContain('draft/');
  });

  it.each([
    ['no answer', () => ({}), {}, false],
    ['a trusted parent', ({ top }) => ({ [top]: true }), {}, true],
    [
      'a nearer refusal',
      ({ top, project }) => ({ [top]: true, [project]: false }),
      { defaultProjectTrust: 'always' },
      false,
    ],
    ['the default', ({ project }) => ({ [project]: null }), { defaultProjectTrust: 'always' }, true],
  ])('reads the project only with trust: %s', async (_, answers, settings, isTrusted) => {
    const box = pi('project:pi:ours');
    box.write('project/.pi/skills/README.md', '# Ours');
    box.settle('trust', answers(box));
    box.settle('user', settings);
    expect([await box.listed(), await box.unseen()]).toEqual(
      isTrusted ? [['project:pi:ours'], []] : [[], ['ours untrusted']],
    );
  });

  it("finds a package's skills by its manifest, and keeps the credentials in its source to itself", async () => {
    const box = pi();
    const folder = `${AGENT}/git/example.com/team/tools`;
    box.write(`${folder}/package.json`, JSON.stringify({ pi: { skills: ['./res/*', '!old'] } }));
    for (const name of ['res/a', 'res/old', 'skills/not-read']) box.add(`${folder}/${name}`);
    box.settle('user', { packages: ['https://me:hunter2@example.com/team/tools.git@v1', 'npm:@team/absent@1'] });
    expect(await box.listed()).toEqual(['package:tools:res/a']);
    const outputs = [['list'], ['plugins'], ['disable', 'a'], ['disable', 'tools', '--scope', 'project']].map((args) =>
      box.json(...args),
    );
    expect((await box.view()).inventory.notes).toEqual([expect.stringContaining('npm:@team/absent')]);
    expect(JSON.stringify([outputs, box.read('project')]) + fs.readFileSync(box.journal)).not.toContain('hunter2');
  });
});

it("checks a project's listed folders, listed files and own packages", () => {
  const box = pi();
  for (const folder of ['tools/a', 'one', 'kit/skills/b']) box.add(`project/${folder}`);
  box.settle('project', { skills: ['../tools', '../one/SKILL.md'], packages: ['../kit'] });
  box.write('project/skilltop.yaml', 'agents: [pi]\nrequire: [a, b, one]\n');
  expect(box.cli('check')).toMatchObject({ code: 0, stdout: expect.stringContaining('3 skills') });
});

describe('what pi sends', () => {
  it.each([
    ['description: Use when: asked', 'invalid'],
    ['description: 4.50', 'invalid'],
    ['description: A.\ndescription: B.', 'invalid'],
    ['description: !note Tagged\nname: 123', 'advertised'],
    ['description: A.\ndisable-model-invocation: true', 'manual'],
    ['description: A.\ndisable-model-invocation: "true"', 'advertised'],
  ])('reads %j as %s', async (yaml, reason) => {
    const box = pi();
    box.skill('user:pi:a', `\uFEFF---\n${yaml}\n---junk\n`.replaceAll('\n', '\r\n'));
    expect((await box.view()).report.decisions).toMatchObject([{ id: 'a', reason }]);
  });

  it('charges 321 characters, and 97 for each skill beside its escaped values', async () => {
    const box = pi();
    const file = box.skill('user:pi:a', { description: " <it's> " });
    const size = 321 + 97 + 'a'.length + ' &lt;it&apos;s&gt; '.length + file.length;
    expect((await box.view()).report.used).toBe(size);
    box.settle('user', { defaultTools: ['-read'] });
    expect((await box.view()).report.used).toBe(size - 9);
    box.settle('project', { defaultTools: ['-bash'] });
    expect((await box.view()).report.used).toBe(0);
  });

  it('lets the next copy in once the winner is off, but not a link to the same file', async () => {
    const box = pi('user:pi:twin', 'user:agents:twin', 'user:agents:linked');
    box.link(path.dirname(box.fileOf('user:agents:linked')), path.dirname(box.fileOf('user:pi:linked')));
    await box.change('disable', 'user:pi:twin', 'user:pi:linked');
    expect(reasons(await box.view())).toMatchObject({
      'user:agents:twin': 'advertised',
      'user:agents:linked': 'shadowed',
    });
  });

  it.each([
    [['!a*', '+skills/ab'], 'ab b'],
    [['+skills/a', '-./skills/a/SKILL.md'], 'ab b'],
    [['-a', '-skills/a/', '!A'], 'a ab b'],
    [['-~/.agents/skills/b', 'a*'], 'a ab'],
  ])('under %j lists %s', async (skills, ids) => {
    const box = pi('user:pi:a', 'user:pi:ab', 'user:agents:b');
    box.settle('user', { skills });
    box.settle('project', { skills: ['!*'] });
    expect((await box.listed()).map((ref) => ref.split(':')[2]).join(' ')).toBe(ids);
  });

  it('ignores a file that it cannot parse, and stops at a list of the wrong shape', async () => {
    const box = pi('user:pi:a');
    box.settle('user', '{ "skills": ["!a"], }');
    expect([await box.listed(), (await box.view()).inventory.state.ignored]).toEqual([['user:pi:a'], true]);
    box.settle('user', { skills: [1] });
    expect((await box.view()).inventory.state.message).toContain('does not start');
  });
});

describe("pi's sessions", () => {
  function log(box, name, ...messages) {
    const records = messages.map((message, id) => ({ id: `${id}`, timestamp: '2026-01-02T03:04:05Z', message }));
    const lines = [{ type: 'session', cwd: box.project }, ...records].map((record) => `${JSON.stringify(record)}\n`);
    box.write(`${AGENT}/sessions/-${box.project.replaceAll('/', '-')}--/${name}.jsonl`, lines.join(''));
  }

  it('count a command and a read once each, even in a fork, and not the catalog', async () => {
    const box = pi('user:pi:typed', 'project:pi:opened', 'user:pi:idle');
    const messages = [
      { role: 'system', sections: { skills: box.json('budget').catalog }, toolsAdded: [{ name: 'read' }] },
      { role: 'user', content: [{ text: `<skill name="typed" location="${box.fileOf('user:pi:typed')}">\n` }] },
      {
        role: 'assistant',
        content: [{ type: 'toolCall', name: 'read', arguments: { path: '.pi/skills/opened/SKILL.md' } }],
      },
    ];
    for (const name of ['1', 'fork']) log(box, name, ...messages);
    expect(Object.fromEntries(box.json('usage').skills.map(({ id, usage }) => [id, usage.count]))).toEqual({
      typed: 1,
      opened: 1,
      idle: 0,
    });
  });

  it('show where the newest catalog differs from the prediction', async () => {
    const box = pi('user:pi:a&b', 'user:pi:c');
    log(box, '1', { sections: { cwd: 'here' } });
    expect(box.json('budget').agreement.differences).toEqual(['pi did not list a&b and c.']);
    log(box, '2', { sections: { cwd: 'here' } }, { sections: { skills: box.json('budget').catalog } });
    expect(box.json('budget').agreement.differences).toEqual([]);
    box.skill('user:pi:c', { description: 'New.' });
    expect(box.json('budget').agreement.differences).toEqual(['pi sent other text for c.']);
  });
});

it("audits a package's extensions, which run unless its entry leaves them out", () => {
  const box = pi();
  for (const name of ['a.ts', 'b.ts', 'sub/index.js', 'sub/helper.js']) box.write(`home/kit/extensions/${name}`, '');
  box.settle('user', { packages: [{ source: '~/kit', extensions: ['!b.ts'], skills: [] }] });
  const hooks = box.json('audit').skills.flatMap(({ powers }) => powers.filter(({ when }) => when === 'start'));
  expect(hooks.map(({ file, agents }) => `${file} ${agents}`).sort()).toEqual([
    'extensions/a.ts pi',
    'extensions/b.ts ',
    'extensions/sub/index.js pi',
  ]);
});
