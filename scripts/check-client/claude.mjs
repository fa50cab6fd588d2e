// Scenarios for Claude Code. Each compares the whole listing: text for the user's skills, widths for the bundled ones.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { startClient } from './claude-client.mjs';
import { comparing, git, SMALL_MODEL, settle, writeAll, writeJson } from './claude-compare.mjs';
import { marketplaceScenario, pluginScenarios } from './claude-plugins.mjs';
import { powerScenarios } from './claude-powers.mjs';
import { settingsScenarios } from './claude-settings.mjs';
import { fill, MANY_SCRIPTS, ODD_FILES, PROJECT, skill, USER } from './library.mjs';
import { claudeOffMeansOff } from './markers.mjs';

const ROOTS = [`${USER}/skills`, `${PROJECT}/skills`];
const DAY_MS = 24 * 60 * 60 * 1000;

function link(place, target, file) {
  fs.mkdirSync(path.dirname(path.join(place.top, file)), { recursive: true });
  fs.symlinkSync(path.join(place.top, target), path.join(place.top, file));
}

export async function scenarios({ binary, marketplaces, skills, seed, expectSame }) {
  const client = await startClient(binary);
  const library = (place, count, more) => fill(place, ROOTS, { count, seed, skills, ...more });
  const agree = comparing(client, expectSame);

  async function installPlugins(place) {
    const plugins = [
      { name: 'zeta', source: './zeta', skills: ['./more'] },
      { name: 'alpha', source: './alpha' },
      { name: 'shared', source: './', strict: false, skills: ['./loose/two', './loose/one'] },
      { name: 'single', source: './single' },
    ];
    writeJson(place, 'market/.claude-plugin/marketplace.json', { name: 'local', owner: { name: 'Us' }, plugins });
    writeJson(place, 'market/alpha/.claude-plugin/plugin.json', { name: 'renamed', commands: ['./verbs'] });
    writeAll(place, 'market', {
      'zeta/skills/a.b/SKILL.md': { name: 'dotted', description: 'A converted name', paths: 'src/**' },
      'zeta/skills/mute/SKILL.md': { name: 'mute' },
      'zeta/more/added/SKILL.md': 'From the marketplace entry',
      'zeta/commands/top.md': 'A command',
      'zeta/commands/group/inner.md': { name: 'other', description: 'A nested command' },
      'alpha/verbs/go.md': 'A declared command',
      'alpha/commands/unused.md': 'Replaced by the declared ones',
      'loose/one/SKILL.md': 'One',
      'loose/two/SKILL.md': 'Two',
      'skills/unlisted/SKILL.md': 'Not in the list',
      'single/SKILL.md': { name: 'whole', description: 'At the root' },
    });
    fill(place, ['market/alpha/skills'], { count: 20, seed: seed + 1, skills });
    await client.run(place, 'plugin', 'marketplace', 'add', path.join(place.top, 'market'));
    for (const { name } of plugins) await client.run(place, 'plugin', 'install', `${name}@local`);
  }

  return {
    async 'plain roots, under each budget'(place) {
      library(place, 120);
      for (const model of [SMALL_MODEL, 'opus', `${SMALL_MODEL}[1m]`, 'claude-sonnet-4-20250514', 'claude-opus-4-1']) {
        settle(place, { model });
        await agree(place);
      }
    },

    async 'budget settings and variables'(place) {
      library(place, 60);
      for (const values of [
        { skillListingBudgetFraction: 0.0041 },
        { skillListingMaxDescChars: 300, model: SMALL_MODEL },
        { disableBundledSkills: true, env: { CLAUDE_CODE_DISABLE_1M_CONTEXT: '1' } },
        { model: 'unheard-of', env: { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '300000' } },
        { model: 'opus', env: { ANTHROPIC_MODEL: 'claude-haiku-4-5' } },
        { skillListingBudgetFraction: 0.5, env: { SLASH_COMMAND_TOOL_CHAR_BUDGET: '1e4' } },
        { permissions: { deny: ['Skill'] } },
      ]) {
        settle(place, values);
        await agree(place);
      }
    },

    async 'CJK, emoji and other scripts'(place) {
      library(place, 80, { vocabulary: MANY_SCRIPTS });
      writeAll(place, ROOTS[0], { '漢字/SKILL.md': { name: 'かな', description: 'A wide label' } });
      for (const model of [SMALL_MODEL, 'opus']) {
        settle(place, { model });
        await agree(place);
      }
    },

    async 'broken frontmatter'(place) {
      for (const [id, text] of Object.entries(ODD_FILES)) place.write(`${ROOTS[0]}/${id}/SKILL.md`, text);
      await agree(place);
    },

    async 'overrides in each layer'(place) {
      const [a, b, c, d, e] = new Set(library(place, 40));
      const user = { [a]: 'off', [b]: 'off', [c]: 'name-only', dataviz: 'off', loop: 'name-only' };
      settle(place, { model: SMALL_MODEL, skillOverrides: user });
      writeJson(place, `${PROJECT}/settings.json`, { skillOverrides: { [a]: 'on', [d]: 'user-invocable-only' } });
      writeJson(place, `${PROJECT}/settings.local.json`, { skillOverrides: { [d]: 'name-only', [e]: 'off' } });
      await agree(place);
      writeJson(place, `${PROJECT}/settings.local.json`, { skillOverrides: { [e]: 'off', [d]: false } });
      await agree(place);
    },

    async 'usage scores'(place) {
      const counters = library(place, 80)
        .slice(0, 30)
        .map((id, at) => [id, { usageCount: 1 + ((at * 7) % 11), lastUsedAt: Date.now() - at * 1.3 * DAY_MS }]);
      const init = { usageCount: 50, lastUsedAt: 0 };
      writeJson(place, 'home/.claude.json', { skillUsage: { ...Object.fromEntries(counters), init } });
      settle(place, { skillListingBudgetFraction: 0.004 });
      await agree(place);
    },

    async 'duplicates, aliases and odd names'(place) {
      writeAll(place, ROOTS[0], {
        'both/SKILL.md': 'Personal',
        'hidden/SKILL.md': { name: 'held', description: 'Manual', 'disable-model-invocation': true },
        'asleep/SKILL.md': { name: 'free', description: 'Dormant', paths: 'a' },
        'loop/SKILL.md': 'Replaces a bundled skill',
        ...Object.fromEntries(['.dot', 'a b', 'a  b', 'a<b', 'synced', 'g/deep'].map((id) => [`${id}/SKILL.md`, id])),
        'lower/skill.md': 'Misnamed',
      });
      writeAll(place, ROOTS[1], {
        'both/SKILL.md': { name: 'lost', description: 'Shadowed' },
        'hidden/SKILL.md': 'Takes over',
        'asleep/SKILL.md': 'Takes over',
        'claude-api/SKILL.md': 'Never listed',
        ...Object.fromEntries(
          ['held', 'free', 'lost'].map((name) => [`x-${name}/SKILL.md`, { name, description: 'x' }]),
        ),
      });
      place.write(`${ROOTS[0]}/huge/SKILL.md`, skill({ description: 'Too large' }).padEnd(1_000_001));
      await agree(place);
    },

    async symlinks(place) {
      writeAll(place, 'store', { 'root/own/SKILL.md': 'In a linked root', 'a/SKILL.md': 'A', 'b.md': 'B' });
      link(place, 'store/root', ROOTS[0]);
      link(place, 'store/a', `${ROOTS[1]}/folder`);
      link(place, 'store/a', `${ROOTS[1]}/folder-again`);
      link(place, 'store/b.md', `${ROOTS[1]}/file/SKILL.md`);
      link(place, 'store/b.md', `${PROJECT}/commands/same-file.md`);
      link(place, 'nowhere', `${ROOTS[1]}/broken`);
      link(place, `${ROOTS[1]}/circle`, `${ROOTS[1]}/circle`);
      await agree(place);
    },

    async 'command files and workflows'(place) {
      writeAll(place, USER, {
        'skills/deploy/SKILL.md': 'The skill',
        'commands/deploy.md': 'Loses to the skill',
        'commands/zip.md': { name: 'ignored', description: 'Personal', paths: 'a' },
        'commands/git/sync.md': 'Nested',
        'commands/kit/SKILL.md': 'A folder',
        'commands/kit/notes.md': 'Hidden by the SKILL.md',
        'commands/kit/below/more.md': 'Still read',
      });
      writeAll(place, PROJECT, { 'commands/zip.md': 'Loses to the personal one', 'commands/init.md': 'Mine' });
      place.write(`${PROJECT}/commands/blank.md`, '');
      for (const [folder, name] of [USER, PROJECT].flatMap((folder) =>
        ['both', folder[0]].map((name) => [folder, name]),
      )) {
        const meta = `{ name: '${name}', description: "From ${folder}", whenToUse: 'It\\'s late' }`;
        place.write(`${folder}/workflows/${name}-flow.js`, `export const meta = ${meta}\n`);
      }
      await agree(place);
    },

    async 'ancestors and worktrees'(place) {
      writeAll(place, '.', {
        '.claude/skills/above/SKILL.md': 'Above the repository',
        [`${ROOTS[1]}/root/SKILL.md`]: 'At the root',
        [`${ROOTS[1]}/second/SKILL.md`]: 'Also at the root',
        [`${ROOTS[1]}/near/SKILL.md`]: 'Far',
        [`${PROJECT}/commands/far.md`]: 'A command at the root',
        'project/app/.claude/skills/near/SKILL.md': 'Near',
      });
      writeJson(place, `${PROJECT}/settings.json`, { skillOverrides: { root: 'off' } });
      writeJson(place, `${PROJECT}/settings.local.json`, { skillOverrides: { near: 'name-only' } });
      writeJson(place, 'project/app/.claude/settings.local.json', { skillOverrides: { near: 'off', far: 'off' } });
      git(place, 'project', 'commit', '-q', '--allow-empty', '-m', 'Start');
      git(place, 'project', 'worktree', 'add', '-q', '../tree');
      for (const folder of ['project/app', 'tree']) {
        place.cwd = path.join(place.top, folder);
        await agree(place);
        place.skilltop(folder === 'tree' ? 'enable' : 'disable', 'second');
        await agree(place);
      }
    },

    async 'another config folder'(place) {
      library(place, 10);
      place.env.CLAUDE_CONFIG_DIR = path.join(place.top, 'config');
      writeAll(place, 'config', { 'skills/moved/SKILL.md': 'In the other folder' });
      writeJson(place, 'config/settings.json', { model: SMALL_MODEL });
      await agree(place);
    },

    async plugins(place) {
      settle(place, { model: SMALL_MODEL, skillOverrides: { 'zeta:added': 'off', kit: 'name-only' } });
      await installPlugins(place);
      writeJson(place, `${ROOTS[0]}/kit/.claude-plugin/plugin.json`, { name: 'tools' });
      writeAll(place, `${ROOTS[0]}/kit`, {
        'SKILL.md': 'Its own',
        'skills/in/SKILL.md': 'Inner',
        'commands/c.md': 'C',
      });
      await agree(place);
      const off = ['zeta@local', 'tools@skills-dir', 'cc-plugin-plugin-authoring@builtin'].map((key) => [key, false]);
      writeJson(place, `${PROJECT}/settings.local.json`, { enabledPlugins: Object.fromEntries(off) });
      await agree(place);

      // As from a remote marketplace, whose plugins are read from the cache.
      const known = path.join(place.top, USER, 'plugins/known_marketplaces.json');
      const { local } = JSON.parse(fs.readFileSync(known, 'utf8'));
      const installLocation = path.join(place.top, USER, 'plugins/marketplaces/local');
      fs.cpSync(local.installLocation, installLocation, { recursive: true });
      writeJson(place, known, { local: { ...local, installLocation, source: { source: 'github', repo: 'us/local' } } });
      writeAll(place, installLocation, { 'alpha/skills/new/SKILL.md': 'Not in the cache' });
      settle(place, { enabledPlugins: { 'single@local': true, 'alpha@local': true } });
      await agree(place);
    },

    async 'a fit sends every target in full'(place) {
      library(place, 300);
      for (const model of ['opus', SMALL_MODEL]) {
        settle(place, { model });
        const original = await client.listing(place);
        client.forget(place);
        const texts = new Map(
          place
            .skilltop('budget', '--context-window', '100m')
            .decisions.filter(({ fit, entry }) => fit === 'full' && entry)
            .map(({ ref, entry }) => [ref, entry]),
        );
        const targets = [...texts.keys()].filter((_, at) => at % 30 === 29);
        const lacking = (listing) =>
          targets.filter((ref) => !`${listing.join('\n')}\n`.includes(`${texts.get(ref)}\n`));
        assert.notDeepEqual(lacking(original), []);

        place.skilltop('fit', '--apply', ...targets);
        assert.deepEqual(lacking(await client.listing(place)), []);
        await agree(place);
        place.skilltop('undo');
        expectSame(await client.listing(place), original);
      }
    },

    async "skilltop's own writes"(place) {
      library(place, 30);
      writeAll(place, ROOTS[0], { 'one/SKILL.md': 'One', 'two/SKILL.md': 'Two', 'three/SKILL.md': 'Three' });
      place.write(`${USER}/settings.json`, `\uFEFF{\r\n\t"model": "${SMALL_MODEL}"\r\n}`);
      await agree(place);
      await installPlugins(place);
      const original = await client.listing(place);
      const changes = [
        ['disable', 'one', 'dataviz', '--scope', 'user'],
        ['enable', 'one'],
        ['name-only', 'two', '--scope', 'project'],
        ['user-only', 'three'],
        ['disable', 'zeta:added', '--plugin'],
        ['set', 'skillListingBudgetFraction', '0.02'],
      ];
      for (const change of changes) {
        place.skilltop(...change);
        await agree(place);
      }
      assert.deepEqual(place.skilltop('budget').agreement.differences, []);
      for (const _ of changes) place.skilltop('undo');
      expectSame(await client.listing(place), original);
    },

    'off means off': claudeOffMeansOff(client),
    ...settingsScenarios({ client, agree }),
    ...pluginScenarios({ client, agree }),
    ...powerScenarios({ client, seed }),
    ...Object.fromEntries(
      marketplaces.map((folder) => [`marketplace ${folder}`, marketplaceScenario({ client, agree }, folder)]),
    ),
  };
}
