// What Qwen Code finds and sends. scripts/check-client/qwen.mjs holds the same rules against the real client.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { advertisedInOrder } from '../../src/runtime/model/report.ts';
import { skillText } from '../support/sandbox.ts';
import { countsIn, daysAgo, iso, lines } from '../usage/records.ts';
import { qwenSandbox } from './qwen-sandbox.ts';

const decisionOn = async (box, id) => (await box.view()).report.decisions.find((decision) => decision.id === id);

describe('roots', () => {
  test('the first copy wins, from the project to the folders that the settings name', async () => {
    const box = qwenSandbox();
    box.user({ skills: { directories: ['~/team', '$ELSEWHERE'] } });
    box.ofProject({ skills: { directories: ['tools'] } });
    box.env.variables.ELSEWHERE = path.join(box.home, 'more');
    const roots = [
      'project/.qwen/skills',
      'project/.agents/skills',
      'home/.qwen/skills',
      'home/.agents/skills',
      'home/team',
      'home/more',
      'project/tools',
    ];
    for (const root of roots) box.add(`${root}/twin`);
    box.add('project/tools/ours');
    expect(
      (await box.view()).inventory.skills
        .filter(({ id }) => id === 'twin')
        .map(({ ref, shadowedBy }) => (shadowedBy ? ref : `${ref} wins`)),
    ).toEqual([
      'project:qwen:twin wins',
      'project:agents:twin',
      'user:qwen:twin',
      'user:agents:twin',
      'user:dir-team:twin',
      'user:dir-more:twin',
      'project:dir-tools:twin',
    ]);
    expect((await decisionOn(box, 'ours')).entry).toContain('<location>\nuser\n');
  });

  test('QWEN_HOME moves its own folder, and not .agents', async () => {
    const box = qwenSandbox();
    for (const folder of ['.qwen/skills/left', 'moved/skills/moved', '.agents/skills/shared'])
      box.add(`home/${folder}`);
    box.env.variables.QWEN_HOME = '~/moved';
    expect(await box.listed()).toEqual(['moved', 'shared']);
  });

  test('takes a dot folder, and names the leftover of an installation as unseen', async () => {
    const box = qwenSandbox();
    for (const folder of ['.dot', 'x.backup-1-2']) box.add(`home/.qwen/skills/${folder}`);
    expect(await box.listed()).toEqual(['.dot']);
    expect((await box.view()).inventory.unseen).toMatchObject([{ id: 'x.backup-1-2', code: 'hidden_folder' }]);
  });

  test('reads the bundled skills of the installed client, and else says that it estimates them', async () => {
    const box = qwenSandbox();
    const { report, inventory } = await box.view();
    expect(report).toMatchObject({ used: 5856, advertisedCount: 14 });
    expect(inventory.notes).toEqual([expect.stringContaining('estimate')]);

    box.writeJson('client/package.json', { name: '@qwen-code/qwen-code' });
    box.add('client/bundled/newer', { description: `One\n${'x'.repeat(9000)}` });
    box.link(box.write('client/cli-entry.js', ''), path.join(box.top, 'bin/qwen'));
    box.env.variables.PATH = path.join(box.top, 'bin');
    const installed = await box.view();
    expect(installed.report.decisions).toMatchObject([{ ref: 'bundled:qwen:newer', fit: 'full', cost: 9112 }]);
    expect(installed.inventory.notes).toBeUndefined();
  });
});

describe('frontmatter', () => {
  const read = async (yaml, name = 'a') => {
    const box = qwenSandbox();
    box.skill('user:qwen:a', `---\nname: ${name}\n${yaml}\n---\n`);
    const { inventory, report } = await box.view();
    return { ...inventory.skills[0], reason: report.decisions[0].reason };
  };

  test.each([
    ['description: 4.50', '4.5'],
    ['description: [a, b]', 'a,b'],
    ['description: !note Tagged', 'Tagged'],
    ['description: Use when: asked\n  twice', 'Use when: asked'],
    ['description: First\ndescription: "Last \\"one\\""', 'Last "one"'],
    ['description: |\n  Lost\nother: a: b', '|'],
  ])('reads %j', async (yaml, description) =>
    expect(await read(yaml)).toMatchObject({ description, reason: 'advertised' }),
  );

  test.each([
    ['description: " "', 'has no description'],
    ['description: {a: b}', 'not a mapping'],
    ['description: A\npaths: "*.ts"', 'paths must be a list'],
    ['description: A\npaths: [../x]', 'inside the project'],
    ['description: A\nallowedTools: Read', 'allowedTools must be a list'],
    ['description: A\nmodel: 4', 'model must be text'],
  ])('refuses %j', async (yaml, cause) =>
    expect(await read(yaml)).toMatchObject({
      reason: 'invalid',
      issues: [{ message: expect.stringContaining(cause) }],
    }),
  );

  test.each([
    ['disable-model-invocation: "true"', 'manual'],
    ['disable-model-invocation: yes', 'advertised'],
    ['paths:\n  - "*.ts"\nother: a: b', 'dormant'],
    ['paths: []', 'advertised'],
  ])('with %j it is %s', async (yaml, reason) => expect((await read(`description: A\n${yaml}`)).reason).toBe(reason));

  test('refuses a name with a space, and a space after the dashes', async () => {
    expect((await read('description: A', 'a b')).issues).toMatchObject([{ code: 'invalid_name', line: 2 }]);
    const box = qwenSandbox();
    box.skill('user:qwen:a', '---\nname: a\ndescription: A\n--- \n');
    box.skill('user:qwen:b', '\uFEFF---\r\nname: b\r\ndescription: B\r\n---\r\n');
    expect((await box.view()).inventory.skills[0].issues[0].message).toContain('space after it');
    expect(await box.listed()).toEqual(['b']);
  });
});

describe('the catalog', () => {
  test('escapes an entry, and sorts as the locale does', async () => {
    const box = qwenSandbox();
    for (const name of ['b', 'A', '1', '_a'])
      box.skill(`user:qwen:${name}`, { description: "<it's>", when_to_use: 'R&D' });
    expect(await box.listed()).toEqual(['_a', '1', 'A', 'b']);
    expect((await decisionOn(box, 'b')).entry).toBe(
      '<skill>\n<name>\nb\n</name>\n<description>\n&lt;it&apos;s&gt; — R&amp;D (user)\n</description>\n<location>\nuser\n</location>\n</skill>',
    );
  });

  test('cuts to the first line at 8,001 characters, to which a command counts, and fit finds the room', async () => {
    const box = qwenSandbox();
    box.write('home/.qwen/commands/c.md', 'Do it.');
    box.skill('user:qwen:folded', { description: 'Only the line break goes.\n' });
    const pad = (length) => box.skill('user:qwen:a', { description: `One\n${'x'.repeat(length)}` });
    pad(1);
    const room = 8000 - (await box.view()).report.used;
    pad(room + 1);
    expect((await box.view()).report.used).toBe(8000);
    expect((await decisionOn(box, 'a')).fit).toBe('full');
    pad(room + 2);
    expect(await decisionOn(box, 'a')).toMatchObject({
      fit: 'shortened',
      entry: expect.stringContaining('\nOne (user)\n'),
    });
    expect(await decisionOn(box, 'folded')).toMatchObject({
      fit: 'full',
      entry: expect.stringContaining('goes. (user)'),
    });
    expect(box.cli('fit', 'a', '--apply').code).toBe(0);
    expect((await decisionOn(box, 'a')).fit).toBe('full');
  });

  test('explains a catalog that is larger than the threshold and loses nothing', () => {
    const box = qwenSandbox();
    box.skill('user:qwen:a', { description: 'word '.repeat(1000).trim() });
    const { stdout } = box.cli('budget');
    expect(stdout).toMatch(/carries ~2\.7k tokens \(10,954 characters\).*No skill is dropped/s);
    expect(stdout).toMatch(/Built in +14 +53%/);
    expect(box.cli('disable', 'loop').stdout).not.toContain('of 2k');
  });

  test('says so where the store of extensions is damaged', async () => {
    const box = qwenSandbox();
    box.extension('kit', ['a']);
    box.write('home/.qwen/extension-store/state.json', '{');
    expect((await box.view()).inventory.notes.join()).toContain('extension-store/state.json is damaged');
  });

  test('the review passes over the skills in its installation, whatever they grant', () => {
    const box = qwenSandbox();
    box.write('client/package.json', '{"name":"@qwen-code/qwen-code"}');
    box.launch.env.PATH = path.dirname(box.write('client/qwen', ''));
    for (const folder of ['client/bundled/theirs', 'home/.qwen/skills/mine'])
      box.add(folder, { allowedTools: ['edit'] });
    expect(box.cli('list').stdout).toContain('bundled:qwen:theirs');
    expect(box.cli('review').stdout.match(/^new \w+/gm)).toEqual(['new mine']);
  });

  test("lists commands after the skills, and an extension's last and under a free name", async () => {
    const box = qwenSandbox();
    box.skill('user:qwen:z');
    box.extension('kit', [], { displayName: 'Kit' });
    const described = skillText({ description: 'Described' });
    for (const [file, text] of Object.entries({
      'commands/git/push.md': 'Do it.',
      'commands/old.toml': 'prompt = "Do it."',
      'commands/z.md': described,
      'commands/hint.md': '---\nargument-hint: [file]\n---\n',
      'extensions/kit/commands/a.md': described,
      'extensions/kit/commands/old.md': described,
      'extensions/kit/commands/bare.md': 'Do it.',
    }))
      box.write(`home/.qwen/${file}`, text);
    expect(await box.listed()).toEqual(['z', 'git:push', 'old', 'a', 'Kit.old']);
    expect(advertisedInOrder((await box.view()).report).at(-2).entry).toBe(
      '<skill>\n<name>\na\n</name>\n<description>\n[Kit] Described\n</description>\n</skill>',
    );
    await box.change('disable', 'user:qwen:z', 'user:commands:git/push');
    expect(box.readState()).toEqual({ skills: { disabled: ['z'] }, slashCommands: { disabled: ['git:push'] } });
    expect(await box.listed()).toEqual(['old', 'z', 'a', 'Kit.old']);
    await box.apply({ action: 'disable', refs: [], plugins: ['kit'] });
    expect(await box.listed()).toEqual(['old', 'z']);
  });
});

test('counts each call that worked and each typed name once, also in a forked chat', async () => {
  const box = qwenSandbox();
  const body = `Base directory for this skill: ${path.dirname(box.skill('user:qwen:a'))}\nSteps.`;
  box.write('home/.qwen/commands/c.md', 'Do it.');
  const record = (uuid, type, fields) => ({ uuid, type, timestamp: iso(daysAgo(1)), cwd: box.project, ...fields });
  const result = (uuid, status, output, name = 'skill') =>
    record(uuid, 'tool_result', {
      message: { parts: [{ functionResponse: { name, response: { output } } }] },
      toolCallResult: { status, resultDisplay: output },
    });
  const typed = (uuid, rawCommand) => record(uuid, 'system', { systemPayload: { rawCommand, outputHistoryItems: [] } });
  const chat = lines(
    result('1', 'success', body),
    result('2', 'success', 'Skill "a" is already loaded in context.'),
    result('3', 'error', body),
    result('4', 'success', body, 'read_file'),
    typed('5', '/a now'),
    record('6', 'user', { parentUuid: '5', message: { parts: [{ text: body }] } }),
    typed('7', '/c'),
  );
  for (const name of ['one', 'fork']) box.write(`home/.qwen/projects/p/chats/${name}.jsonl`, chat);
  expect(await countsIn(box)).toEqual({ 'user:qwen:a': 3, 'user:commands:c': 1 });
  fs.renameSync(path.join(box.home, '.qwen/projects'), path.join(box.home, 'projects'));
  box.user({ advanced: { runtimeOutputDir: '~' } });
  expect(await countsIn(box)).toEqual({ 'user:qwen:a': 3, 'user:commands:c': 1 });
});
