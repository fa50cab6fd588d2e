import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { pi } from './pi-helpers.ts';

const [MINE, OURS] = ['user:agents:mine', 'project:agents:ours'];

describe('a switch', () => {
  it("gets an absolute path in the user's file, and a relative one in the project's", async () => {
    const box = pi(MINE, OURS, 'user:pi:mine');
    box.settle('user', '\uFEFF{\r\n  "theme": "dark"\r\n}\r\n');
    await box.change('disable', MINE, OURS);
    expect(box.stateText()).toBe(
      `\uFEFF{\r\n  "theme": "dark",\r\n  "skills": [\r\n    "-${box.fileOf(MINE)}"\r\n  ]\r\n}\r\n`,
    );
    expect(box.read('project')).toEqual({ skills: ['-skills/ours/SKILL.md'] });
    expect(await box.listed()).toEqual(['user:pi:mine']);
  });

  it("turns a user's skill off or on for one project, without naming the home folder there", async () => {
    const box = pi(MINE);
    const written = '~/.agents/skills/mine/SKILL.md';
    const { value } = await box.apply({ action: 'disable', refs: [MINE], layer: 'project' });
    expect([box.read('project'), value.notes]).toEqual([
      { skills: [written, `-${written}`] },
      [expect.stringContaining('commit')],
    ]);
    expect(fs.existsSync(box.stateFile)).toBe(false);
    expect(await box.apply({ action: 'enable', refs: [MINE], layer: 'user' })).toMatchObject({ reason: 'no_effect' });
    await box.change('enable', MINE);
    expect(box.read('project')).toEqual({});

    await box.change('disable', MINE);
    await box.apply({ action: 'enable', refs: [MINE], layer: 'project' });
    expect([box.read('project'), await box.listed()]).toEqual([{ skills: [written] }, [MINE]]);
    box.env.project = box.top;
    expect(await box.listed()).toEqual([]);
  });

  it("never leaves a project's skill listed for the user's other projects", async () => {
    const box = pi(OURS);
    await box.apply({ action: 'disable', refs: [OURS], layer: 'user' });
    expect(box.read('user')).toEqual({ skills: [box.fileOf(OURS), `-${box.fileOf(OURS)}`] });
    await box.change('enable', OURS);
    expect(box.read('user')).toEqual({});
    await box.change('disable', OURS);
    expect(await box.apply({ action: 'enable', refs: [OURS], layer: 'user' })).toMatchObject({
      message: expect.stringContaining('--scope project'),
    });
  });

  it('spares a namesake in the other root of its scope', async () => {
    const box = pi(OURS, 'project:pi:ours', MINE, 'user:pi:mine');
    box.settle('user', { skills: ['-skills/mine'] });
    await box.change('disable', OURS);
    await box.change('enable', MINE);
    expect(await box.listed()).toEqual(['project:pi:ours', MINE]);
    expect(box.read('project').skills).toEqual(['../.agents/skills/ours/SKILL.md', '-../.agents/skills/ours/SKILL.md']);
  });

  it.each([
    [
      ['project:pi:ours', OURS],
      ['project:pi:ours', OURS],
    ],
    [
      ['project:pi:ours', OURS],
      [OURS, 'project:pi:ours'],
    ],
    [
      [OURS, 'project:pi:ours'],
      ['project:pi:ours', OURS],
    ],
    [
      [OURS, 'project:pi:ours'],
      [OURS, 'project:pi:ours'],
    ],
  ])('writes no path of this machine to disable %j, and leaves nothing after enabling %j', async (off, on) => {
    const box = pi(OURS, 'project:pi:ours');
    await box.change('disable', off[0]);
    expect(await box.listed()).toEqual([off[1]]);
    await box.change('disable', off[1]);
    expect(await box.listed()).toEqual([]);
    expect(box.read('project').skills.filter((entry) => /^-?[/~]/.test(entry))).toEqual([]);
    await box.change('enable', on[0]);
    expect(await box.listed()).toEqual([on[0]]);
    await box.change('enable', on[1]);
    expect(await box.listed()).toEqual(['project:pi:ours']);
    expect(box.read('project').skills ?? []).toEqual([]);
  });

  it("says why a package's damaged manifest does not count", async () => {
    const box = pi();
    for (const folder of ['skills/usual', 'more/named']) box.add(`home/kit/${folder}`);
    box.write('home/kit/package.json', '{ "pi": { "skills": ["more"] }, }');
    box.settle('user', { packages: ['~/kit'] });
    expect(await box.listed()).toEqual(['package:kit:usual']);
    expect((await box.view()).inventory.notes).toEqual([
      expect.stringMatching(/~\/kit\/package.json: line 1 has a comma/),
    ]);
  });

  it('calls a package a package', () => {
    const box = pi();
    box.add('home/kit/skills/one');
    box.write('home/kit/extensions/start.ts', '');
    box.settle('user', { packages: ['~/kit'] });
    const commands = [['why', 'kit'], ['disable', 'kit'], ['audit'], ['undo']];
    const said = commands.map((words) => box.cli(...words).stdout);
    for (const text of said) expect(text).toContain('package');
    expect(said.join('')).not.toMatch(/plugin|servers/);
  });

  it("makes an exception to a glob, and keeps a listed file's path", async () => {
    const box = pi(MINE);
    box.add('home/far');
    const settings = { skills: ['!m*', '~/far/SKILL.md'] };
    box.settle('user', settings);
    await box.change('enable', MINE);
    await box.change('disable', 'user:listed:~/far');
    expect(await box.listed()).toEqual([MINE]);
    await box.change('disable', MINE);
    await box.change('enable', 'user:listed:~/far');
    expect(box.read('user')).toEqual(settings);
  });

  it('is refused where the project is not trusted, or the list has its old form', async () => {
    const box = pi(MINE);
    box.settle('trust', {});
    box.settle('user', { skills: { customDirectories: ['~/more'] } });
    expect(await box.apply({ action: 'disable', refs: [MINE], layer: 'project' })).toMatchObject({
      reason: 'untrusted',
    });
    expect(await box.apply({ action: 'disable', refs: [MINE] })).toMatchObject({ reason: 'invalid_settings' });
  });
});

describe('in a package', () => {
  const [A, B] = ['package:kit:a', 'package:kit:b'];
  function withKit(entry, manifest = {}) {
    const box = pi();
    for (const id of ['a', 'b']) box.add(`home/kit/skills/${id}`);
    box.write('home/kit/extensions/run.js', '');
    box.write('home/kit/package.json', JSON.stringify(manifest));
    box.settle('user', { packages: [entry] });
    return box;
  }

  it('a switch goes in its entry, starts no undeclared extension, and is undone among others', async () => {
    const box = withKit('~/kit', { pi: { skills: ['skills'] } });
    const { id } = await box.change('disable', A);
    await box.change('disable', B);
    await box.undo(id);
    expect(box.read('user').packages).toEqual([{ source: '~/kit', extensions: [], skills: ['-skills/b/SKILL.md'] }]);
    await box.change('enable', B);
    expect(box.read('user').packages).toEqual(['~/kit']);
  });

  it('one skill comes back from an empty filter alone', async () => {
    const box = withKit({ source: '~/kit', skills: [] });
    await box.change('enable', B);
    expect(await box.listed()).toEqual([B]);
    await box.change('disable', B);
    expect(box.read('user').packages).toEqual([{ source: '~/kit', skills: [] }]);
  });

  it("a project adjusts the user's entry", async () => {
    const box = withKit('~/kit');
    await box.apply({ action: 'disable', refs: [A], layer: 'project' });
    expect(box.read('project').packages).toEqual([
      { source: '~/kit', autoload: false, skills: ['-skills/a/SKILL.md'] },
    ]);
    expect(await box.listed()).toEqual([B]);
    await box.change('enable', A);
    expect(box.read('project')).toEqual({});
  });

  it.each([undefined, 'project'])('the whole is switched in the layer %s, and its filters come back', async (layer) => {
    const entry = { source: '~/kit', extensions: [], skills: ['!a'] };
    const box = withKit(entry);
    await box.apply({ action: 'disable', refs: [], plugins: ['kit'], layer });
    expect([await box.listed(), box.json('plugins').plugins]).toMatchObject([[], [{ enabled: false }]]);
    expect(await box.apply({ action: 'enable', refs: [B] })).toMatchObject({ reason: 'no_effect' });
    await box.apply({ action: 'enable', refs: [], plugins: ['kit'] });
    expect([await box.listed(), box.read('user').packages]).toEqual([[B], [entry]]);
  });
});

it('any run of switches changes its targets alone, and a switch for the project never changes another', async () => {
  const box = pi();
  const roots = [
    'home/.pi/agent/skills',
    'home/.agents/skills',
    'project/.pi/skills',
    'project/.agents/skills',
    'home/more',
    'project/tools',
    'home/kit/skills',
  ];
  for (const root of roots) for (const id of ['same', 'draft']) box.add(`${root}/${id}`);
  box.settle('user', { skills: ['~/more', '!dr*', '-skills/same'], packages: [{ source: '~/kit', skills: ['s*'] }] });
  box.settle('project', { skills: ['../tools', '-skills/draft'] });
  const states = async () =>
    Object.fromEntries((await box.view({}, 'head')).inventory.skills.map(({ ref, enabled }) => [ref, enabled]));
  const intents = fc.record({
    action: fc.constantFrom('enable', 'disable'),
    refs: fc.subarray(Object.keys(await states()), { minLength: 1, maxLength: 3 }),
    layer: fc.constantFrom(undefined, 'user', 'project'),
  });
  for (const intent of fc.sample(intents, { seed: 7, numRuns: 150 })) {
    const [before, users] = [await states(), box.stateText()];
    const { ok } = await box.apply(intent);
    const wanted = ok ? intent.refs.map((ref) => [ref, intent.action === 'enable']) : [];
    expect([ok || intent.layer === 'user', await states()], JSON.stringify(intent)).toEqual([
      true,
      { ...before, ...Object.fromEntries(wanted) },
    ]);
    if (intent.layer === 'project') expect(box.stateText()).toBe(users);
    const listedByUser = box.read('user').skills.filter((entry) => entry.startsWith(box.project + path.sep));
    expect(box.read('user').skills).toEqual(expect.arrayContaining(listedByUser.map((entry) => `-${entry}`)));
  }
});
