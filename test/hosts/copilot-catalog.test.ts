import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it, vi } from 'vitest';
import { catalogText } from '../../src/runtime/model/report.ts';
import { codes, reasons } from '../runtime/helpers.ts';
import { CLI } from '../support/built.mjs';
import { copilot } from './copilot-helpers.ts';

const OWN = 'home/.copilot/skills';
const NO_BUILT_INS = { disabledSkills: ['customize-cloud-agent', 'github-pr-media'] };

/** Each entry costs 500 characters, and each name has 20. */
function crowded(count) {
  const box = copilot();
  box.settle('user', NO_BUILT_INS);
  const names = Array.from({ length: count }, (_, at) => `skill-${String(at).padStart(14, '0')}`);
  for (const name of names) box.add(`${OWN}/${name}`, { description: 'x'.repeat(500 - 87 - 20 - 'user'.length) });
  return { box, names };
}

describe('the catalog', () => {
  it('escapes a description, and charges only the entries', async () => {
    const box = copilot();
    box.settle('user', NO_BUILT_INS);
    box.add(`${OWN}/a`, { description: `<b> & "c's"` });
    const entry =
      '<skill>\n  <name>a</name>\n  <description>&lt;b&gt; &amp; &quot;c&apos;s&quot;</description>\n  <location>user</location>\n</skill>';
    const { report } = await box.view();
    expect(catalogText(report)).toBe(`<available_skills>\n${entry}\n</available_skills>`);
    expect(report).toMatchObject({ budget: 15_000, used: entry.length + 1 });
    expect(box.host.descriptionIn(entry)).toBe(`<b> & "c's"`);
  });

  it('describes 15,000 characters, names 5,000, and counts the rest', async () => {
    const { box, names } = crowded(260);
    const { report } = await box.view({ contextWindow: 1_000_000 });
    const fits = report.decisions.slice(0, 260).map(({ fit, reason }) => fit ?? reason);
    expect(fits).toEqual([...Array(30).fill('full'), ...Array(225).fill('name_only'), ...Array(5).fill('budget')]);
    expect(report).toMatchObject({ used: 15_000, advertisedCount: 255, omittedCount: 5 });
    expect(catalogText(report).split('\n').slice(-3)).toEqual([
      '</skill>',
      `Additional skills available (invoke by name): ${names.slice(30, 255).join(', ')}... and 5 more`,
      '</available_skills>',
    ]);
  });

  it.each([
    ['1499.9', 2],
    ['1500x', 3],
    ['0', 5],
    ['-1', 5],
    ['many', 5],
  ])('with SKILL_CHAR_BUDGET=%s, stops at the first entry that does not fit', async (value, described) => {
    const { box } = crowded(4);
    box.add(`${OWN}/tiny`);
    box.env.variables.SKILL_CHAR_BUDGET = value;
    expect((await box.view()).report.decisions.filter(({ fit }) => fit === 'full')).toHaveLength(described);
  });

  it('sorts each run of one kind by name, and keeps runs apart across a disabled skill', async () => {
    const box = copilot();
    for (const folder of ['sub/.github/skills/z', '.github/skills/off', 'sub/.agents/skills/b', 'sub/.claude/skills/a'])
      box.add(`project/${folder}`);
    for (const folder of [`${OWN}/d`, `${OWN}/group/E`, 'home/.agents/skills/c']) box.add(folder);
    box.write('project/sub/.claude/commands/Cmd.md', '# Title\nDo it.');
    box.settle('user', { disabledSkills: ['off'] });
    box.env.project = path.join(box.project, 'sub');
    expect(await box.names()).toEqual(['z', 'a', 'b', 'E', 'd', 'c', 'Cmd']);
  });

  it('tells where descriptions end, what makes room, and which budget would do', () => {
    const { box, names } = crowded(40);
    const words = (...args) => box.cli(...args).stdout.replace(/\s+/g, ' ');
    expect(words('why', names[35])).toContain(`The descriptions end at entry 30, ${names[29]}, and this is entry 36.`);
    expect(words('budget')).toContain('All fits with SKILL_CHAR_BUDGET = 20000');
    const fit = box.json('fit', names[35]);
    expect(fit.changes).toHaveLength(6);
    expect(fit.budgetByHand.values).toEqual({ SKILL_CHAR_BUDGET: 18_000 });
    for (const args of [
      ['set', '--fit'],
      ['set', 'SKILL_CHAR_BUDGET', '20k'],
    ])
      expect(box.cli(...args)).toMatchObject({
        code: 1,
        stderr: expect.stringContaining('export SKILL_CHAR_BUDGET=20000'),
      });
    expect(box.cli('fit', names[35], '--raise-budget', '--apply').stderr).toContain('SKILL_CHAR_BUDGET = 18000');
    expect(box.readState()).toEqual(NO_BUILT_INS);
  });
});

describe('roots', () => {
  it('lets the kind of folder outrank nearness, and ends at the repository', async () => {
    const box = copilot();
    for (const folder of ['project/.github/skills/a', 'project/sub/.agents/skills/a', '.agents/skills/above'])
      box.add(folder);
    for (const folder of ['home/.claude/skills/claudes', `${OWN}/q/inner`, `${OWN}/.hidden`]) box.add(folder);
    for (const folder of ['q', 'q-r']) box.add(`${OWN}/${folder}`, { name: 'q' });
    box.env.project = path.join(box.project, 'sub');
    expect(await box.refs()).toEqual(['project:copilot-up1:a', 'user:copilot:q-r']);
  });

  it("outside a repository, takes the home folder's skills for the project's, but keeps them the user's", async () => {
    const box = copilot('user:copilot:a', 'user:agents:b');
    box.env.project = path.dirname(box.write('home/work/file', ''));
    expect(await box.refs()).toEqual(['user:agents:b', 'user:copilot:a']);
    expect(catalogText((await box.view()).report)).toContain('About b.</description>\n  <location>project<');
  });

  it('follows the variables and the settings that add, move and skip roots', async () => {
    const box = copilot('user:agents:shared', 'project:claude:skipped');
    for (const folder of ['moved/skills/skipped', 'project/near/b', 'custom/a', 'home/tilde/c']) box.add(folder);
    const settings = {
      skill_directories: [`${box.top}/custom`, '~/tilde'],
      ignoredSkillsLocations: [`${box.project}/.claude`],
    };
    box.write('moved/settings.json', JSON.stringify(settings));
    Object.assign(box.env.variables, { COPILOT_HOME: `${box.top}/moved`, COPILOT_SKILLS_DIRS: ' near ,' });
    expect(await box.refs()).toEqual(['user:copilot:skipped', 'config:path2:a', 'config:path1:b']);
    expect(codes((await box.view()).inventory.unseen)).toEqual(['ignored_root']);
  });

  it('reads the built-in skills of the newest version, and else says that it estimates', async () => {
    const box = copilot();
    const estimated = await box.view();
    expect(estimated.inventory.notes).toEqual([expect.stringContaining('estimate')]);
    expect(estimated.report.used).toBe(87 + 21 + 329 + 7 + (87 + 15 + 221 + 7));
    for (const version of ['1.0.99', '1.0.102', '1.0.102-1'])
      for (const name of [`v${version}`, 'discover-resources'])
        box.add(`home/.cache/copilot/pkg/linux-x64/${version}/builtin/${name}`);
    const view = await box.view();
    expect([reasons(view), view.inventory.notes]).toEqual([{ 'bundled:copilot:v1.0.102': 'advertised' }, undefined]);
  });
});

it('is checked in a repository with .github/skills, and not in one with only workflows', () => {
  const box = copilot('project:claude:a');
  const checked = () => String(spawnSync(process.execPath, [CLI, 'check', '--json'], box.launch).stdout);
  fs.rmSync(path.join(box.project, '.git'), { recursive: true });
  box.write('project/.github/workflows/ci.yml', '');
  expect(checked()).not.toContain('copilot');
  box.skill('project:copilot:b');
  expect(checked()).toContain('"copilot"');
});

describe('frontmatter', () => {
  async function read(yaml) {
    const box = copilot();
    box.skill('user:copilot:folder', `---\n${yaml}\n---\n# Title\n\n One \nTwo\nThree\nFour\n`);
    const { inventory, report } = await box.view();
    return { ...inventory.skills[0], reason: report.decisions[0].reason };
  }

  it.each([
    ['', { name: 'folder', description: 'One Two Three' }],
    ['name: " a  b "\ndescription: ""', { name: 'a-b', description: '' }],
    ['description: |\n  a\n  b', { description: 'a\nb' }],
    ['description: |\n  a\nx: 1', { description: 'a\n' }],
    [`description: ${'🚀'.repeat(512)}`, { reason: 'advertised' }],
    ['disable-model-invocation: true', { reason: 'manual' }],
    ['Disable-Model-Invocation: true', { reason: 'advertised' }],
  ])('takes %j', async (yaml, expected) => expect(await read(yaml)).toMatchObject({ valid: true, ...expected }));

  it.each([
    ['description: Use when: asked', 'malformed_frontmatter', 2],
    ['a: 1\na: 2', 'malformed_frontmatter', 3],
    ['description:', 'invalid_field', 2],
    ['name: a\nargument-hint: [file]', 'invalid_field', 3],
    ['user-invocable: "true"', 'invalid_field', 2],
    ['name: _a', 'invalid_name', 2],
    [`description: ${'x'.repeat(1025)}`, 'description_too_long', 2],
  ])('rejects %j', async (yaml, code, line) =>
    expect(await read(yaml)).toMatchObject({ reason: 'invalid', issues: [{ code, line }] }),
  );
});

describe('session logs', () => {
  const event = (type, data, id = type) => JSON.stringify({ type, data, id, timestamp: new Date().toISOString() });
  const log = (box, session, cwd, ...events) =>
    box.write(
      `home/.copilot/session-state/${session}/events.jsonl`,
      `${[event('session.start', { copilotVersion: '1.0.103', context: { cwd } }), ...events].join('\n')}\n`,
    );

  it("compares the prediction with this folder's last catalog", async () => {
    const { box, names } = crowded(32);
    const content = `Intro\n${catalogText((await box.view()).report)}\nRest`;
    log(box, 'here', box.project, event('system.message', { content }));
    log(box, 'there', box.home, event('system.message', { content: content.replace(names[0], 'other') }));
    expect(box.host.agreement(await box.view())).toMatchObject({ version: '1.0.103', differences: [] });
    await box.change('disable', `user:copilot:${names[0]}`);
    expect(box.host.agreement(await box.view()).differences).toEqual([
      `Copilot CLI listed ${names[0]}, which the prediction leaves out.`,
      `Copilot CLI sent no description for ${names[30]}.`,
    ]);
  });

  it("reads another folder's log only once", async () => {
    const box = copilot('user:copilot:a');
    log(box, 'there', box.home, event('user.message', { content: 'Hello' }));
    // A file that has only just changed is not cached.
    await setTimeout(50);
    await box.view();
    const opened = vi.spyOn(fs, 'openSync');
    await box.view();
    const files = opened.mock.calls.map(([file]) => String(file));
    opened.mockRestore();
    expect(files.length).toBeGreaterThan(0);
    expect(files.filter((file) => file.endsWith('events.jsonl'))).toEqual([]);
  });

  it('counts each load once, and no mention', () => {
    const box = copilot('user:copilot:a', 'user:copilot:b');
    const use = (id) => event('skill.invoked', { name: 'a', path: box.fileOf('user:copilot:a') }, id);
    log(box, 'first', box.project, use('1'), event('user.message', { content: 'skill.invoked', name: 'b' }));
    log(box, 'fork', box.project, use('1'), use('2'));
    const counts = Object.fromEntries(box.json('usage').skills.map(({ id, usage }) => [id, usage.count]));
    expect(counts).toMatchObject({ a: 2, b: 0 });
  });
});
