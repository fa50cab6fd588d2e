// Scenarios for what Claude Code's settings, variables and login do to its listing.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { MANAGED } from './claude-client.mjs';
import { SMALL_MODEL, settle, workflow, writeAll, writeFiles } from './claude-compare.mjs';
import { PROJECT, skill, USER } from './library.mjs';

const POLICY = `${MANAGED}/managed-settings.json`;
const DROP_INS = `${MANAGED}/managed-settings.d`;
const LOGIN = `${USER}/.credentials.json`;
const OPUS = 'claude-opus-4-6';

const login = (subscriptionType) => ({
  [LOGIN]: {
    claudeAiOauth: { accessToken: 'made-up', expiresAt: 4e12, scopes: ['user:inference'], subscriptionType },
  },
});

const agent = (fields, file = `${USER}/agents/mine.md`) => ({
  [file]: skill({ name: 'mine', description: 'An agent', ...fields }),
});

/** Each key whose value skilltop checks. */
const CHECKED_KEYS =
  `skillOverrides skillOverrides.a enabledPlugins enabledPlugins.a@b env permissions statusLine sandbox
  modelOverrides attribution skillListingMaxDescChars cleanupPeriodDays includeCoAuthoredBy alwaysThinkingEnabled
  disableAllHooks respectGitignore spinnerTipsEnabled autoMemoryEnabled disableBundledSkills disableWorkflows
  enableWorkflows enforceAvailableModels enableAllProjectMcpServers model apiKeyHelper outputStyle language agent
  autoUpdatesChannel permissions.defaultMode permissions.allow permissions.ask permissions.deny
  permissions.additionalDirectories availableModels enabledMcpjsonServers disabledMcpjsonServers`.split(/\s+/);
const KINDS_OF_VALUE = [null, false, 'true', 0, 1.5, ['x'], { a: 'on' }];

/** One of each kind of entry, from each place. */
function furnish(place) {
  writeAll(place, '.', {
    [`${USER}/skills/mine/SKILL.md`]: 'Personal',
    [`${USER}/commands/order.md`]: 'A personal command',
    [`${USER}/skills/kit/skills/inner/SKILL.md`]: 'In a personal plugin',
    [`${PROJECT}/skills/ours/SKILL.md`]: 'In the project',
    [`${MANAGED}/.claude/skills/rule/SKILL.md`]: 'Managed',
    [`${MANAGED}/.claude/commands/report.md`]: 'A managed command',
  });
  writeFiles(place, USER, {
    'skills/kit/.claude-plugin/plugin.json': { name: 'kit' },
    'workflows/w.js': workflow('w'),
  });
}

export function settingsScenarios({ client, agree }) {
  /** Tries each set-up alone. One has the user's settings, and may have variables and other files. */
  async function agreeOnEach(place, setUps) {
    // On its very first start, the client rewrites some values of `model` in the settings.
    await client.listing(place);
    const { env } = place;
    for (const setUp of setUps) {
      const [settings, variables, files = {}] = setUp;
      settle(place, settings);
      writeFiles(place, '.', files);
      place.env = { ...env, ...variables };
      await agree(place, setUp);
      for (const file of Object.keys(files)) fs.rmSync(path.join(place.top, file));
    }
  }

  /** More than any budget holds, so that each budget gives another listing. */
  function overfill(place) {
    for (let at = 0; at < 45; at++) writeAll(place, USER, { [`skills/s${at}/SKILL.md`]: 'word '.repeat(180).trim() });
  }

  return {
    async 'a value voids a file only where the client rejects it'(place) {
      writeAll(place, USER, { 'skills/mine/SKILL.md': 'Personal' });
      for (const key of CHECKED_KEYS) {
        for (const value of KINDS_OF_VALUE) {
          const [top, inner] = key.split('.');
          settle(place, { skillListingBudgetFraction: 0.0001, [top]: inner ? { [inner]: value } : value });
          // skilltop may accept more than the client does, since it does not know every valid value.
          if (place.skilltop('list').state.ok) continue;
          assert((await client.listing(place)).includes('- mine: Personal'), `${key} may be ${JSON.stringify(value)}`);
        }
      }
      const off = { skillOverrides: { mine: 'off' } };
      const accepted = [{ attribution: false }, { attribution: true }, { enabledMcpjsonServers: 'a' }, { hooks: 1 }];
      await agreeOnEach(
        place,
        [...accepted, { disableBundledSkills: null }].map((values) => [{ ...off, ...values }]),
      );
    },

    async 'spellings of a model'(place) {
      overfill(place);
      const models = `anthropic/claude-opus-4.6 anthropic/claude-opus-4.7 anthropic/claude-opus-4.1 claude-opus-4
        anthropic/claude-3.5-sonnet claude-haiku-4.5 claude-sonnet-4.7 Claude-Sonnet-4-5 claude-opus-4-1[1m] best
        us.anthropic.claude-opus-4-1-20250805-v1:0 claude-opus-4-20250514 claude-haiku-4 sonnet-4-5 claude-opus-4-60`;
      await agreeOnEach(place, [
        ...models.split(/\s+/).map((model) => [{ model }]),
        [{ model: 'ours', modelOverrides: { [SMALL_MODEL]: 'ours' } }],
        [{ model: 'claude-opus-4-1' }, { CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP: '1' }],
      ]);
    },

    async 'default models, pins and providers'(place) {
      overfill(place);
      const pinned = { ANTHROPIC_DEFAULT_OPUS_MODEL: OPUS };
      await agreeOnEach(place, [
        ...[{}, { model: 'opus' }, { model: 'default' }].map((values) => [
          values,
          { ANTHROPIC_DEFAULT_MODEL: SMALL_MODEL },
        ]),
        [{}, { ANTHROPIC_DEFAULT_MODEL: 'haiku', ANTHROPIC_DEFAULT_HAIKU_MODEL: SMALL_MODEL }],
        [{}, { ANTHROPIC_DEFAULT_MODEL: 'opus', ...pinned }],
        ...[undefined, 'opus', 'best', 'claude-opus-4-1'].map((model) => [{ model }, pinned]),
        ...['pro', 'max'].map((plan) => [{}, pinned, login(plan)]),
        [{}, { ANTHROPIC_DEFAULT_OPUS_MODEL: 'claude-opus-4-5' }],
        [{}, { ANTHROPIC_DEFAULT_OPUS_MODEL: 'theirs', CLAUDE_CODE_MAX_CONTEXT_TOKENS: '300000' }],
        [{ model: 'fable' }, { ANTHROPIC_DEFAULT_FABLE_MODEL: SMALL_MODEL }],
        [{}, { ANTHROPIC_MODEL: 'opus' }, { 'home/.claude.json': { env: { ANTHROPIC_MODEL: SMALL_MODEL } } }],
        ...['BEDROCK', 'VERTEX', 'FOUNDRY'].flatMap((provider) => {
          const cloud = { [`CLAUDE_CODE_USE_${provider}`]: '1' };
          return [
            ...['haiku', 'sonnet', 'claude-opus-4-1'].map((model) => [{ model }, cloud]),
            [{}, { ...cloud, ...pinned }],
            [{}, { ...cloud, ANTHROPIC_DEFAULT_SONNET_MODEL: SMALL_MODEL }],
          ];
        }),
      ]);
    },

    async 'lists of allowed models'(place) {
      overfill(place);
      const lists = [[], ['opus'], ['sonnet'], ['sonnet-4-5'], ['claude-sonnet-4'], ['sonnet', 'claude-sonnet-4-6']];
      await agreeOnEach(place, [
        ...lists.map((availableModels) => [{ model: SMALL_MODEL, availableModels }]),
        ...[[SMALL_MODEL], ['claude-sonnet-4-6']].map((availableModels) => [{ model: 'sonnet', availableModels }]),
        ...[true, false].map((enforceAvailableModels) => [{ availableModels: [OPUS], enforceAvailableModels }]),
        [{ availableModels: ['opus'] }, { ANTHROPIC_DEFAULT_MODEL: SMALL_MODEL }],
        [{ model: SMALL_MODEL, availableModels: [SMALL_MODEL] }, {}, { [POLICY]: { availableModels: ['opus'] } }],
        [{ model: SMALL_MODEL }, {}, { [POLICY]: { deniedModels: [SMALL_MODEL] } }],
        [{}, {}, { [POLICY]: { deniedModels: ['claude-opus-5', 'claude-opus-4-8', 'claude-opus-4-7'] } }],
      ]);
    },

    async "the session's agent"(place) {
      overfill(place);
      const small = agent({ model: SMALL_MODEL });
      const tools = ['Read, Grep', 'Read Skill', ['Read', 'Skill(s1)'], '*', [], null, 'skill'];
      const files = [
        small,
        agent({ model: SMALL_MODEL }, `${PROJECT}/agents/team/other-name.md`),
        agent({ model: SMALL_MODEL, description: undefined }),
        { ...small, ...agent({ model: 'inherit' }, `${PROJECT}/agents/mine.md`) },
        { ...small, ...agent({ model: 'haiku' }, `${USER}/agents/z.md`) },
        { ...small, [POLICY]: { strictPluginOnlyCustomization: ['agents'] } },
        ...tools.map((tools) => agent({ tools })),
        ...['Skill', ['Skill(s1)'], 'Bash'].map((disallowedTools) => agent({ disallowedTools })),
      ];
      await agreeOnEach(place, [
        ...files.map((files) => [{ agent: 'mine' }, { ANTHROPIC_MODEL: 'opus' }, files]),
        ...['Explore', 'statusline-setup', 'absent'].map((name) => [{ agent: name, model: SMALL_MODEL }]),
      ]);
    },

    async 'modes that take entries or the listing away'(place) {
      furnish(place);
      const names = `SIMPLE SAFE_MODE DISABLE_ATTACHMENTS DISABLE_WORKFLOWS DISABLE_POLICY_SKILLS DISABLE_CRON
        DISABLE_CLAUDE_API_SKILL DISABLE_BUNDLED_SKILLS`.split(/\s+/);
      await agreeOnEach(place, [
        ...names.flatMap((name) => {
          const env = { [`CLAUDE_CODE_${name}`]: '1' };
          return [[{}, env], [{ env }], [{}, {}, { [`${PROJECT}/settings.json`]: { env } }]];
        }),
        [{ env: { CLAUDE_CODE_SIMPLE: '0' } }, { CLAUDE_CODE_SIMPLE: '1' }],
        [{}, { CLAUDE_CODE_WORKFLOWS: '0' }],
        [{ disableWorkflows: true }],
        [{ enableWorkflows: false }],
        ...['*', 'Sk*', 'Skill(mine)'].map((rule) => [{ permissions: { deny: [rule] } }]),
        [{ permissions: { deny: ['Skill'] } }, {}, { [POLICY]: { allowManagedPermissionRulesOnly: true } }],
      ]);
    },

    async 'bad values in managed settings'(place) {
      furnish(place);
      const off = { skillOverrides: { mine: 'off' } };
      const policies = [
        { ...off, cleanupPeriodDays: 'x', model: 5, skillListingBudgetFraction: 2 },
        { skillOverrides: { mine: 'off', ours: false }, disableBundledSkills: 'yes' },
        { enabledPlugins: { 'kit@skills-dir': false, 'a@b': 5 }, disableBundledSkills: 'false', disableWorkflows: 1 },
        { permissions: { deny: ['Skill'], allow: 5 } },
      ];
      await agreeOnEach(
        place,
        policies.map((policy) => [{}, {}, { [POLICY]: policy }]),
      );
      place.write(POLICY, '{,}');
      await assert.rejects(client.listing(place), /could not be parsed/);
      assert.match(
        place.skilltop('list', '--managed', path.join(place.top, MANAGED)).state.message,
        /refuses to start/,
      );
    },

    async 'managed drop-in files, and skills only from plugins'(place) {
      furnish(place);
      const set = (mine) => ({ skillOverrides: { mine } });
      const only = (strictPluginOnlyCustomization) => ({ strictPluginOnlyCustomization });
      const dropIns = (files) =>
        Object.fromEntries(Object.entries(files).map(([name, value]) => [`${DROP_INS}/${name}`, value]));
      const policies = [
        { [POLICY]: { skillOverrides: { mine: 'off', ours: 'off' } }, ...dropIns({ 'a.json': set('name-only') }) },
        dropIns({ 'a.json': set('off'), 'B.json': set('on') }),
        dropIns({ '.a.json': set('off'), 'b.JSON': set('off'), 'c/d.json': set('off') }),
        ...[['skills'], ['hooks'], ['unknown'], true, false, 'skills'].map((value) => ({ [POLICY]: only(value) })),
        ...[['skills'], true].map((value) => dropIns({ 'a.json': only(value), 'b.json': only(['mcp']) })),
      ];
      await agreeOnEach(place, [[only(true)], ...policies.map((files) => [{}, {}, files])]);
    },

    async 'subscription logins'(place) {
      furnish(place);
      await agreeOnEach(place, [
        ...['pro', 'max', 'team', null].map((plan) => [{}, {}, login(plan)]),
        [{ enableWorkflows: true }, {}, login('pro')],
        [{}, { CLAUDE_CODE_WORKFLOWS: '1' }, login('pro')],
        [{ env: { ANTHROPIC_API_KEY: 'none' } }, {}, login('pro')],
        [{}, { ANTHROPIC_AUTH_TOKEN: 'none' }, login('max')],
        [{}, { CLAUDE_CODE_USE_BEDROCK: '1' }, login('max')],
      ]);
    },

    async 'an earlier session never outweighs a newer fact'(place) {
      furnish(place);
      const remove = (file) => fs.rmSync(path.join(place.top, file), { recursive: true });
      const { env } = place;
      const steps = {
        'Pro login': () => writeFiles(place, '.', login('pro')),
        'an unrelated setting': () => settle(place, { skillOverrides: { mine: 'off' } }),
        'Max login': () => writeFiles(place, '.', login('max')),
        'switched off': () =>
          settle(place, { skillOverrides: { simplify: 'off', 'workflow-authoring': 'off', schedule: 'off' } }),
        'switched on': () => settle(place, { model: SMALL_MODEL }),
        logout: () => remove(LOGIN),
        'a cap': () => settle(place, { skillListingMaxDescChars: 100 }),
        'no bundled skills': () => settle(place, { disableBundledSkills: true }),
        'no settings': () => remove(`${USER}/settings.json`),
        'a variable': () => Object.assign(place, { env: { ...env, CLAUDE_CODE_DISABLE_CRON: '1' } }),
        'no variable': () => Object.assign(place, { env }),
        'only personal skills': () => {
          for (const folder of [
            PROJECT,
            `${MANAGED}/.claude`,
            ...['skills', 'commands', 'workflows'].map((name) => `${USER}/${name}`),
          ])
            remove(folder);
          writeAll(place, `${USER}/skills`, {
            'dataviz/SKILL.md': 'Mine',
            'run/SKILL.md': 'Mine',
            'zebra/SKILL.md': 'Mine',
          });
        },
        'those deleted': () => remove(`${USER}/skills`),
      };
      for (const [name, change] of Object.entries(steps)) {
        change();
        await agree(place, name, { keepsLogs: true });
      }
    },
  };
}
