import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { claudeSandbox } from './claude-sandbox.ts';

const SONNET = 'claude-sonnet-4-5';
const OPUS = 'claude-opus-4-6';
const BEDROCK = { CLAUDE_CODE_USE_BEDROCK: '1' };

/** One of each kind of entry. */
function library() {
  const box = claudeSandbox();
  for (const ref of ['managed:claude:rule', 'user:claude:mine', 'project:claude:ours']) {
    const [scope, , id] = ref.split(':');
    box.described(
      `${{ managed: 'managed', user: 'home', project: 'project' }[scope]}/.claude/skills/${id}/SKILL.md`,
      'D',
    );
  }
  box.described('home/.claude/commands/order.md', 'D');
  box.write('home/.claude/workflows/w.js', "export const meta = { name: 'flow', description: 'D' }");
  box.writeJson('home/.claude/skills/kit/.claude-plugin/plugin.json', { name: 'kit' });
  box.described('home/.claude/skills/kit/skills/in/SKILL.md', 'D');
  return { ...box, ids: async () => (await box.listing()).map((entry) => entry.slice(2, -3)).join(' ') };
}

const ALL = 'rule mine ours order flow kit:in';

describe('the model', () => {
  it.each([
    [{}, { ANTHROPIC_DEFAULT_MODEL: SONNET }, 8000],
    [{ model: 'opus' }, { ANTHROPIC_DEFAULT_MODEL: SONNET }, 30_000],
    [{ model: 'anthropic/claude-opus-4.6' }, {}, 8000],
    [{ model: 'anthropic/claude-opus-4.7' }, {}, 30_000],
    [{ model: 'anthropic/claude-3.5-sonnet' }, {}, 8000],
    [{ model: 'claude-opus-4-1' }, {}, 30_000],
    [{ model: 'claude-opus-4-1' }, BEDROCK, 8000],
    [{ model: 'haiku' }, {}, 30_000],
    [{ model: 'haiku' }, BEDROCK, 8000],
    [{ model: 'haiku', env: { CLAUDE_CODE_USE_VERTEX: 1 } }, {}, 8000],
    [{}, { ...BEDROCK, ANTHROPIC_DEFAULT_SONNET_MODEL: SONNET }, 8000],
    [{}, { ANTHROPIC_DEFAULT_OPUS_MODEL: OPUS }, 40_000],
    [{ model: 'opus' }, { ANTHROPIC_DEFAULT_OPUS_MODEL: OPUS }, 8000],
    [{ model: 'fable' }, { ANTHROPIC_DEFAULT_FABLE_MODEL: SONNET }, 8000],
    [{ model: 'arn:ours', modelOverrides: { [SONNET]: 'arn:ours' } }, BEDROCK, 8000],
    [{ model: SONNET, availableModels: ['opus'] }, {}, 30_000],
    [{ model: 'opus', availableModels: [OPUS] }, {}, 8000],
    [{ availableModels: [OPUS] }, {}, 30_000],
    [{ availableModels: [OPUS], enforceAvailableModels: true }, {}, 8000],
  ])('under %j and %j has a budget of %i', async (settings, variables, budget) => {
    const box = claudeSandbox();
    box.settle('user', settings);
    box.env.variables = variables;
    expect((await box.view()).report.budget).toBe(budget);
  });

  it("comes from the state file's variables before the shell's, and beats a saved window", async () => {
    const box = claudeSandbox();
    box.env.variables = { ANTHROPIC_DEFAULT_MODEL: 'opus' };
    box.writeJson('home/.claude.json', { env: { ANTHROPIC_DEFAULT_MODEL: SONNET } });
    expect((await box.view({ contextWindow: 100_000, remembered: true })).report.budget).toBe(8000);
  });
});

describe("the session's agent", () => {
  const define = (box, file, fields) => box.write(file, skillText({ name: 'a', description: 'An agent', ...fields }));

  it("gives the model, and the project's definition beats the user's", async () => {
    const box = claudeSandbox();
    box.settle('user', { agent: 'a', model: 'claude-sonnet-5-6' });
    define(box, 'home/.claude/agents/team/file.md', { model: SONNET });
    expect((await box.view()).report.model).toBe(SONNET);
    define(box, 'project/.claude/agents/a.md', { model: 'inherit' });
    expect((await box.view()).report.model).toBe('claude-sonnet-5-6');
  });

  it.each([
    [{ tools: 'Read, Grep' }, ''],
    [{ tools: [] }, ''],
    [{ disallowedTools: 'Skill' }, ''],
    [{ tools: ['Read', 'Skill(mine)'] }, ALL],
    [{ tools: '*' }, ALL],
    [{ tools: 'Read', name: 'other' }, ALL],
  ])('with %j gets the listing "%s"', async (fields, ids) => {
    const box = library();
    box.settle('project', { agent: 'a' });
    define(box, 'home/.claude/agents/a.md', fields);
    expect(await box.ids()).toBe(ids);
    if (!ids) expect((await box.row('user:claude:mine')).remedy).toContain('~/.claude/agents/a.md');
  });
});

describe('a mode', () => {
  it.each([
    ['CLAUDE_CODE_SIMPLE', '', 0],
    ['CLAUDE_CODE_SAFE_MODE', '', 13],
    ['CLAUDE_CODE_DISABLE_WORKFLOWS', 'rule mine ours order kit:in', 17],
    ['CLAUDE_CODE_DISABLE_CRON', ALL, 18],
  ])('set by %s leaves "%s"', async (name, ids, count) => {
    const box = library();
    box.env.variables = { [name]: '1' };
    expect([await box.ids(), (await box.view()).report.advertisedCount]).toEqual([ids, count]);
  });

  it("without a listing is named, and a project's settings cannot choose it", async () => {
    const box = library();
    const settings = { env: { CLAUDE_CODE_SIMPLE: '1' } };
    box.settle('project', settings);
    expect(await box.ids()).toBe(ALL);
    box.settle('user', settings);
    expect((await box.view()).inventory.notes).toEqual(['CLAUDE_CODE_SIMPLE is set, so Claude Code sends no listing.']);
  });
});

it.each([
  { attribution: false },
  { attribution: true },
  { enabledMcpjsonServers: 'a' },
  { disableBundledSkills: null },
])('a settings file with %j is obeyed and written', async (values) => {
  const box = library();
  box.settle('local', { skillOverrides: { mine: 'off' }, ...values });
  expect((await box.apply({ action: 'disable', refs: ['project:claude:ours'] })).ok).toBe(true);
  expect(await box.ids()).toBe('rule order flow kit:in');
});

describe('managed settings', () => {
  it('lose only the key that has a bad value', async () => {
    const box = library();
    const enabledPlugins = { 'kit@skills-dir': false, 'a@b': 5 };
    box.settle('managed', { cleanupPeriodDays: 'x', skillOverrides: { mine: 'off' }, enabledPlugins });
    expect(await box.ids()).toBe('rule ours order flow');
    const { state, notes } = (await box.view()).inventory;
    expect(state.ok).toBe(true);
    expect(notes.join()).toContain(
      'cleanupPeriodDays on line 2 must be a whole number above 0, so Claude Code ignores it',
    );
    box.settle('managed', { skillOverrides: { mine: 'off', ours: false }, disableWorkflows: 'yes' });
    expect(await box.ids()).toBe('rule mine ours order kit:in');
  });

  it('keep the client from starting if they are not JSON', async () => {
    const box = library();
    box.write('managed/managed-settings.json', '{,}');
    expect((await box.view()).inventory.state.message).toContain('refuses to start');
  });

  it('are merged with the drop-in files, of which the last name wins', async () => {
    const box = library();
    box.settle('managed', { skillOverrides: { mine: 'off', ours: 'off' } });
    const overrides = {
      '10.json': { mine: 'on', order: 'on' },
      '9.json': { order: 'off' },
      '.z.json': { rule: 'off' },
    };
    for (const [name, skillOverrides] of Object.entries(overrides))
      box.writeJson(`managed/managed-settings.d/${name}`, { skillOverrides });
    expect(await box.ids()).toBe('rule mine flow kit:in');
    expect((await box.apply({ action: 'enable', refs: ['user:commands:order'] })).message).toMatch(
      /9\.json.*administrator/,
    );
  });

  it.each([
    [['skills'], 'rule flow p:s'],
    [true, 'rule flow p:s'],
    [['hooks'], 'rule mine ours order flow p:s'],
    [false, 'rule mine ours order flow p:s kit:in'],
  ])('with strictPluginOnlyCustomization %j leave "%s"', async (strictPluginOnlyCustomization, ids) => {
    const box = library();
    box.install({ p: { 'skills/s/SKILL.md': { description: 'D' } } });
    box.settle('user', { enabledPlugins: { 'p@m': true }, strictPluginOnlyCustomization: true });
    box.settle('managed', { strictPluginOnlyCustomization });
    expect(await box.ids()).toBe(ids);
  });

  it('let no switch bring back a personal skill that they lock out', async () => {
    const box = library();
    box.settle('managed', { strictPluginOnlyCustomization: ['skills'] });
    expect((await box.apply({ action: 'enable', refs: ['user:claude:mine'] })).message).toContain('administrator');
    expect(fs.existsSync(box.at('project/.claude/settings.local.json'))).toBe(false);
  });
});
