import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { catalogText } from '../../src/runtime/model/report.ts';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { codex, DESCRIPTIONS, rule } from './codex-helpers.ts';

const budgetOf = (tokens) => `${DESCRIPTIONS}skills.max_context_tokens = ${tokens}\n`;

/** Without descriptions, their lines cost 7, 12 and 7 tokens. */
function threeSkills() {
  const box = codex();
  box.skill('user:agents:a', { description: 'abcdefghijklmnopqrst' });
  box.skill('user:agents:b-is-longer', { description: 'xyz' });
  box.skill('user:agents:c', { description: '一二三四五六' });
  return box;
}

describe('the catalog', () => {
  test('has only names and paths by default, by scope and then by bytes', async () => {
    const box = codex();
    for (const ref of ['user:agents:a', 'user:codex:Z', 'project:agents:a', 'admin:codex:y', 'system:bundled:z'])
      box.skill(ref);
    const { report } = await box.view();
    expect(report.decisions.map(({ entry }) => entry)).toEqual([
      '- z: (file: r2/z/SKILL.md)',
      '- y: (file: r3/y/SKILL.md)',
      '- a: (file: r4/a/SKILL.md)',
      '- Z: (file: r0/Z/SKILL.md)',
      '- a: (file: r1/a/SKILL.md)',
    ]);
    expect(report.decisions[0]).toMatchObject({
      fit: 'name_only',
      cost: 7,
      cause: expect.stringContaining('omit_skill_descriptions'),
    });
    expect(report.overhead[0].cost).toBeGreaterThan(0);
    expect(report.used).toBe(35 + report.overhead[0].cost);
    expect(catalogText(report).split('\n', 1)).toEqual([`- \`r0\` = \`${box.home}/.codex/skills\``]);
  });

  test.each([
    [37, ['abcdefghijklmnopqrst', 'xyz', '一二三四五六']],
    [32, ['abcdefgh', 'xyz', '一二三四']],
    [27, ['abcd', '', '']],
    [26, ['', '', '']],
    [19, ['', '', undefined]],
    [18, ['', undefined, '']],
  ])('at %i tokens keeps %j', async (tokens, kept) => {
    const box = threeSkills();
    box.writeState(budgetOf(tokens));
    const { decisions } = (await box.view()).report;
    expect(decisions.map(({ entry }) => entry && /: (.*?) ?\(file/.exec(entry)[1])).toEqual(kept);
  });

  test('caps a description at 1,024 characters, which is shortened though it has all its room', async () => {
    const box = codex();
    box.skill('user:agents:a', { description: '🚀'.repeat(1025) });
    box.writeState(DESCRIPTIONS);
    expect((await box.view()).report.decisions).toMatchObject([
      { fit: 'full', entry: `- a: ${'🚀'.repeat(1021)}... (file: r0/a/SKILL.md)` },
    ]);
    expect(box.json('list', 'is:cut')).toMatchObject({ skills: [{ id: 'a', verdict: 'shortened', fit: 'full' }] });
    const { stdout } = box.cli('why', 'a');
    expect(stdout).toContain("cut at Codex's cap of 1,024 characters");
    expect(stdout).not.toContain('skilltop fit');
  });

  test('uses whole paths where the table of roots would cost more', async () => {
    const box = codex();
    const far = `far/${'x'.repeat(200)}`;
    box.link('home/.agents/skills', far);
    box.write(`${far}/a/SKILL.md`, '---\ndescription: Helps.\n---\n');
    box.writeState('skills.max_context_tokens = 10');
    expect((await box.view()).report).toMatchObject({ overhead: [], used: 0, omittedCount: 1 });
  });

  test('can be switched off, whole or for the bundled skills', async () => {
    const box = codex();
    box.skill('system:bundled:a');
    box.skill('user:agents:b');
    box.writeState('[skills]\ninclude_instructions = false\nbundled.enabled = false');
    expect((await box.view()).report).toMatchObject({
      used: 0,
      decisions: [
        { reason: 'disabled', remedy: expect.stringContaining('skills.bundled.enabled') },
        { reason: 'manual', cause: expect.stringContaining('include_instructions') },
      ],
    });
  });
});

describe('the budget', () => {
  test.each([
    ['', {}, 5440],
    ['model = "vendor/gpt-6.1-sol-preview"', {}, 10_000],
    ['model_context_window = 2000000', {}, 17_440],
    ['model_context_window = 2000000', { model: 'unheard-of' }, 5440],
    ['model_context_window = 64000', { contextWindow: 100_000 }, 2000],
    ['model_context_window = 0', {}, 8000],
    ['skills.max_context_tokens = 50000', { contextWindow: 1e6 }, 10_000],
  ])('with %j and %j is %i', async (config, context, budget) => {
    const box = codex();
    box.writeState(config);
    expect((await box.view(context)).report.budget).toBe(budget);
  });

  test("comes from a project's config only once that is trusted", async () => {
    const box = codex();
    box.write('project/.codex/config.toml', '# Ours\n[skills]\nmax_context_tokens = 300\n');
    const untrusted = await box.view();
    expect(untrusted.report.budget).toBe(5440);
    expect(untrusted.inventory.state).toMatchObject({
      ignored: true,
      message: expect.stringContaining('skills.max_context_tokens on line 3'),
    });
    box.writeState(box.trust);
    const { inventory } = await box.view();
    expect(box.host.budgetSettings.list(inventory)[0]).toMatchObject({ value: 300, layer: 'project' });
  });

  test('to fit is the least that sends everything', async () => {
    const box = threeSkills();
    box.writeState('skills.max_context_tokens = 20');
    expect(box.host.budgetSettings.toFit(await box.view(), {})).toEqual({
      values: { omit_skill_descriptions: false, max_context_tokens: 37 },
      tokens: 37,
    });
    box.writeState(budgetOf(37));
    expect(box.host.budgetSettings.toFit(await box.view(), {})).toBeUndefined();
  });

  test('to fit stops at the cap, unless the window gives more', async () => {
    const box = codex();
    for (let n = 10; n < 60; n++) box.skill(`user:agents:s${n}`, { description: 'x'.repeat(1000) });
    box.writeState(budgetOf(500));
    const fitting = async (context) => box.host.budgetSettings.toFit(await box.view(context), context);
    expect(await fitting({})).toMatchObject({
      values: { max_context_tokens: 10_000 },
      shortfall: expect.stringContaining('12,900'),
    });
    expect(await fitting({ contextWindow: 800_000 })).toEqual({ values: { max_context_tokens: null }, tokens: 12_900 });
  });
});

describe('rules', () => {
  test('match a name or a file, and the last one wins', async () => {
    const box = codex();
    const [twin, , , folder] = ['user:agents:twin', 'user:codex:twin', 'user:agents:tilde', 'user:agents:folder'].map(
      (ref) => box.skill(ref),
    );
    const rules = [
      rule('name', 'twin'),
      rule('path', twin, true),
      rule('path', '~/.agents/skills/tilde/SKILL.md'),
      rule('path', folder.slice(0, -9)),
    ];
    box.writeState(`${rules.join('')}${rule('name', 'folder')}path = "x"\n`);
    expect(await box.reasons()).toEqual({
      'user:agents:folder': 'advertised',
      'user:agents:tilde': 'disabled',
      'user:agents:twin': 'advertised',
      'user:codex:twin': 'disabled',
    });
    const { skills, notes } = (await box.view()).inventory;
    expect(skills[0].hints).toMatchObject([{ code: 'rule_names_folder' }]);
    expect(notes).toContainEqual(expect.stringContaining('Rule 5 of skills.config has no effect'));
  });

  test('in a project have no effect, and are shown so', async () => {
    const box = codex();
    box.skill('user:agents:a');
    box.writeState(box.trust);
    box.write('project/.codex/config.toml', rule('name', 'a'));
    const { skills, notes } = (await box.view()).inventory;
    expect(skills).toMatchObject([{ enabled: true, hints: [{ code: 'ignored_rule' }] }]);
    expect(notes).toContainEqual(expect.stringMatching(/^skills.config on line 1 .* has no effect/));
  });

  test("with a plugin's version in their path get a hint", async () => {
    const box = codex();
    const [file] = box.plugin('m/kit/1.0.0', ['a']);
    box.writeState(`plugins."kit@m" = {}\n${rule('path', file)}`);
    expect((await box.view()).inventory.skills).toMatchObject([
      { enabled: false, hints: [{ message: expect.stringContaining('will lapse') }] },
    ]);
    box.plugin('m/kit/1.1.0', ['a']);
    expect((await box.view()).inventory.skills).toMatchObject([
      { enabled: true, hints: [{ message: expect.stringContaining('lapsed') }] },
    ]);
  });
});

describe('the logged catalog', () => {
  function log(box, name, cwd, catalog) {
    const text = `<skills_instructions>\n${catalog}\n</skills_instructions>`;
    const records = [
      { type: 'session_meta', payload: { cwd, cli_version: '0.177.4' } },
      { payload: { role: 'user', content: [{ text: '<skills_instructions>\n- pasted: (file: hunter2)' }] } },
      { timestamp: '2026-12-01T00:00:00Z', payload: { role: 'developer', content: [{ text }] } },
    ];
    return box.write(
      `home/.codex/sessions/2026/12/${name}.jsonl`,
      records.map((record) => JSON.stringify(record)).join('\n'),
    );
  }

  test('is the newest for this project, and is kept as names and digests', async () => {
    const box = threeSkills();
    expect(box.host.agreement(await box.view())).toBeUndefined();
    const sent = catalogText((await box.view()).report);
    log(box, '01/rollout-1', box.project, '- old: (file: r0/old/SKILL.md)');
    log(box, '02/rollout-2', box.project, sent);
    log(box, '02/rollout-3', box.home, '- elsewhere: (file: r0/x/SKILL.md)');
    expect(box.host.agreement(await box.view())).toEqual({
      ts: 1_796_083_200_000,
      version: '0.177.4',
      differences: [],
    });

    log(box, '03/rollout-4', box.project, sent.replace('- a: ', '- a: hunter2 ').replace('- c:', '- d:'));
    const view = await box.view();
    expect(box.host.agreement(view).differences).toEqual([
      'Codex listed d, which skilltop does not know.',
      'Codex did not list c.',
      'Codex sent other text for a.',
    ]);
    expect(JSON.stringify(view.discovery)).not.toContain('hunter2');
  });

  test('stands in for the bundled skills only while their folder is missing', async () => {
    const box = codex();
    box.writeState(DESCRIPTIONS);
    const root = `- \`r0\` = \`${box.home}/.codex/skills/.system\``;
    const sent = `${root}\n- drawing: Draws. (file: r0/drawing/SKILL.md)`;
    log(box, '01/rollout-1', box.project, `${sent}\n- mine: Gone since. (file: /elsewhere/mine/SKILL.md)`);
    expect(catalogText((await box.view()).report)).toBe(sent);
    box.write('home/.codex/skills/.system/newer/SKILL.md', '---\ndescription: Newer.\n---\n');
    expect(await box.reasons()).toEqual({ 'system:bundled:newer': 'advertised' });
  });

  test("shows that Codex lists a bundled skill in spite of its sidecar, unless the sidecar or the feature's setting says otherwise since", async () => {
    const box = codex();
    const [SETTINGS, logged] = ['match-settings-to-the-task', new Date('2026-12-01')];
    const written = { older: new Date(+logged - 1000), newer: new Date(+logged + 1000), [SETTINGS]: new Date(0) };
    const root = `${box.home}/.codex/skills/.system`;
    for (const [name, time] of Object.entries(written)) {
      box.write(`${root}/${name}/SKILL.md`, '---\ndescription: Helps.\n---\n');
      const sidecar = box.write(`${root}/${name}/agents/openai.yaml`, 'policy:\n  allow_implicit_invocation: false\n');
      fs.utimesSync(sidecar, time, time);
    }
    const entries = Object.keys(written).map((name) => `- ${name}: (file: ${root}/${name}/SKILL.md)`);
    log(box, '01/rollout-1', box.project, entries.join('\n'));
    expect(await box.reasons()).toEqual({
      'system:bundled:older': 'advertised',
      'system:bundled:newer': 'manual',
      [`system:bundled:${SETTINGS}`]: 'manual',
    });
    box.writeState('features.config_tools = true');
    expect(await box.reasons()).toMatchObject({ [`system:bundled:${SETTINGS}`]: 'advertised' });
  });

  test('is found in a log of any size, which live reload does not follow', async () => {
    const box = threeSkills();
    const file = log(box, '01/rollout-1', box.project, catalogText((await box.view()).report));
    fs.appendFileSync(file, '\n');
    fs.truncateSync(file, 3 * 2 ** 30);
    expect(box.host.agreement(await box.view()).differences).toEqual([]);
    const followed = [];
    const follow = (path) => followed.push(path);
    await box.host.discover(box.env, new Scanner(box.env, { watch: follow, poll: follow, parsed() {} }), 'full');
    expect(followed).toContain(`${box.home}/.codex/sessions/2026/12/01`);
    expect(followed).not.toContain(file);
  });
});
