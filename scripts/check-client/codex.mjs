// Each scenario holds every root line and entry line of the prediction against what Codex would send.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { stringify } from 'smol-toml';
import { CONFIG, createClient } from './codex-client.mjs';
import { add, addPlugin, enabled, link, ODD_SKILLS, PLUGINS, SIDECARS, USER } from './codex-files.mjs';
import { pluginScenarios } from './codex-plugins.mjs';
import { sessionScenarios } from './codex-sessions.mjs';
import { fill, MANY_SCRIPTS, ODD_FILES, skill } from './library.mjs';
import { codexPowers } from './markers.mjs';

const ROOTS = [USER, 'home/.codex/skills', 'project/.agents/skills', 'project/.codex/skills'];
const MODES = { descriptions: false, 'names only': true };

const trusting = (folder, trust_level = 'trusted') => ({ [folder]: { trust_level } });
const numbered = (count) => Array.from({ length: count }, (_, index) => String(index).padStart(5, '0'));

export async function scenarios({ binary, marketplaces, skills, seed, expectSame }) {
  const client = await createClient(binary);
  const { run, configure, catalog } = client;

  /** Codex goes first, since it unpacks its bundled skills. */
  async function compare(place, settings) {
    if (settings) configure(place, settings);
    const real = await catalog(place);
    try {
      expectSame(real, place.skilltop('budget').catalog.split('\n').filter(Boolean));
    } catch (error) {
      throw new Error(`${settings ? `with ${JSON.stringify(settings).slice(0, 300)}, ` : ''}${error.message}`);
    }
    return real.join('\n');
  }

  const roomy = { model_context_window: 872_000 };
  const atBudgets = (count, budgets, vocabulary) => (omit_skill_descriptions) => async (place) => {
    fill(place, ROOTS, { count, seed, skills, vocabulary });
    for (const max_context_tokens of budgets)
      await compare(place, { features: { omit_skill_descriptions }, skills: { max_context_tokens } });
  };
  const libraries = {
    'a few skills': atBudgets(3, [1, 20, 45 + seed, 90 + seed, 130 + seed, 700 + seed, undefined]),
    'dozens of skills': atBudgets(60, [300 + seed, 750 + seed, 2000 + seed, 50_000, undefined]),
    'hundreds of skills': atBudgets(600, [3000 + seed, 10_000, undefined]),
    'CJK and emoji': atBudgets(40, [500 + seed, 1200 + seed, 4001], MANY_SCRIPTS),
  };

  return {
    ...Object.fromEntries(
      Object.entries(libraries).flatMap(([name, scenario]) =>
        Object.entries(MODES).map(([mode, omit]) => [`${name}, ${mode}`, scenario(omit)]),
      ),
    ),

    ...pluginScenarios({ ...client, compare, marketplaces }),
    ...sessionScenarios({ ...client, compare, binary }),

    async 'models and windows'(place) {
      fill(place, ROOTS, { count: 200, seed, skills });
      configure(place);
      const { models } = JSON.parse(await run(place, 'debug', 'models'));
      const others = ['gpt-6.2-sol-preview', 'vendor/gpt-6.1-sol', 'a/b/gpt-6.1-sol', 'unheard-of'];
      for (const model of [...models.map(({ slug }) => slug), ...others]) await compare(place, { model });
      for (const model of ['gpt-5.5', 'gpt-6-sol', 'unheard-of'])
        await compare(place, { model, model_context_window: 2e6 });
      for (const model_context_window of [10, 0, -1]) await compare(place, { model_context_window });
      await compare(place, { features: { omit_skill_descriptions: undefined } });
    },

    async 'whole paths or aliases'(place) {
      const far = `far/${'long-name/'.repeat(14)}skills`;
      add(place, `${far}/a`, 'project/.agents/skills/b', 'home/.codex/skills/c');
      link(place, USER, far);
      for (const omit_skill_descriptions of [true, false]) {
        for (const max_context_tokens of [15, 30, 40, 55, 70, 90, 120])
          await compare(place, {
            features: { omit_skill_descriptions },
            skills: { max_context_tokens, bundled: { enabled: false } },
          });
      }
    },

    async 'broken frontmatter'(place) {
      for (const [name, text] of Object.entries({ ...ODD_FILES, ...ODD_SKILLS }))
        place.write(`${USER}/odd-${name}/SKILL.md`, text);
      await compare(place, roomy);
    },

    async sidecars(place) {
      for (const [index, text] of SIDECARS.entries()) {
        add(place, `${USER}/side-${index}`);
        place.write(`${USER}/side-${index}/agents/openai.yaml`, text);
      }
      add(place, `${USER}/yml`, `${USER}/linked`);
      place.write(`${USER}/yml/agents/openai.yml`, SIDECARS[0]);
      link(place, `${USER}/linked/agents/openai.yaml`, `${USER}/yml/agents/openai.yml`);
      await compare(place, {});
    },

    async symlinks(place) {
      add(
        place,
        'store/a',
        'store/b',
        'store/deep/c',
        'elsewhere/real',
        'elsewhere/file',
        'store/.hidden/shown',
        'checkout/skills/d',
      );
      place.write('checkout/.claude-plugin/plugin.json', '{"name":"kit"}');
      const links = {
        [USER]: 'store',
        'store/0': 'store/b',
        'store/z': 'store/deep/c',
        'store/other-name': 'elsewhere/real',
        'store/loop': 'store',
        'store/broken': 'nowhere',
        'store/shown': 'store/.hidden/shown',
        'store/file/SKILL.md': 'elsewhere/file/SKILL.md',
        'store/from-plugin': 'checkout/skills/d',
        'project/.agents/skills/a': 'store/a',
        'project/.codex/skills/real': 'elsewhere/real',
      };
      for (const [file, target] of Object.entries(links)) link(place, file, target);
      await compare(place, {});
      link(place, 'home/.codex/skills/.system/linked', 'elsewhere/file');
      await compare(place);
    },

    async 'nesting and order'(place) {
      const folders = [
        '',
        'a',
        'a/in',
        'a/node_modules/x',
        '1/2/3/4/5/six',
        '1/2/3/4/5/6/seven',
        '.dot/x',
        'Z',
        'é',
        '🚀',
        'ｶ',
      ];
      add(
        place,
        ...[...folders, 'g/same', 'g-h/same', 'g.h/same', 'n'.repeat(65), 'two  spaces'].map(
          (folder) => `${USER}/${folder}`,
        ),
      );
      add(place, 'home/.codex/skills/same');
      place.write(`${USER}/lower/skill.md`, skill({ description: 'Unseen' }));
      for (const length of [63, 64, 65, 66]) {
        place.write(`${USER}/p${length}/.cursor-plugin/plugin.json`, JSON.stringify({ name: 'p'.repeat(length) }));
        add(place, `${USER}/p${length}/${'s'.repeat(64)}`);
      }
      await compare(place, {});
    },

    async 'limits of a root'(place) {
      for (const name of numbered(1990)) fs.mkdirSync(path.join(place.top, USER, name), { recursive: true });
      add(place, ...numbered(20).map((name) => `${USER}/late-${name}`));
      const crowded = 'home/.codex/skills';
      for (const name of numbered(19_975)) place.write(`${crowded}/assets/${name}`, '');
      add(place, ...numbered(15).map((name) => `${crowded}/next-${name}`));
      await compare(place, {});
    },

    async ancestors(place) {
      for (const folder of ['.', 'project', 'project/a', 'project/a/b', 'project/a/b/below'])
        add(place, `${folder}/.agents/skills/agents-one`, `${folder}/.codex/skills/codex-one`);
      add(place, `${USER}/mine`, 'home/.codex/skills/mine');
      place.cwd = path.join(place.project, 'a/b');
      await compare(place, {});
      await compare(place, { project_root_markers: [] });
      place.write('project/a/TOP', '');
      await compare(place, { project_root_markers: ['TOP'] });
      fs.mkdirSync(path.join(place.project, 'a/.git'));
      await compare(place, {});
      place.cwd = place.home;
      await compare(place);
      place.env.CODEX_HOME = path.join(place.top, 'moved');
      configure(place, {}, 'moved/config.toml');
      await compare(place);
    },

    async trust(place) {
      fill(place, ROOTS, { count: 30, seed, skills });
      add(place, `${USER}/named`);
      const sub = path.join(place.project, 'sub');
      place.write(
        'project/.codex/config.toml',
        stringify({ skills: { max_context_tokens: 900, config: [{ name: 'named', enabled: false }] } }),
      );
      place.write(
        'project/sub/.codex/config.toml',
        stringify({ skills: { bundled: { enabled: false } }, model_context_window: 90_000 }),
      );
      place.cwd = sub;
      const mixed = { ...trusting(place.project), ...trusting(sub, 'untrusted') };
      for (const projects of [{}, trusting(place.project), trusting(sub), trusting(place.top), mixed])
        await compare(place, { projects });

      const git = (...args) =>
        execFileSync('git', ['-c', 'user.name=x', '-c', 'user.email=x@localhost', ...args], {
          cwd: place.project,
          env: place.env,
        });
      git('commit', '-q', '--allow-empty', '-m', 'Start');
      git('worktree', 'add', '-q', '../linked');
      place.write('linked/.codex/config.toml', 'skills.include_instructions = false\n');
      place.cwd = path.join(place.top, 'linked');
      await compare(place, { projects: trusting(place.project) });
    },

    async plugins(place) {
      add(place, `${USER}/a`, 'project/.agents/skills/b', `${PLUGINS}/m/bare/1/skills/x`);
      addPlugin(place, 'm/two/1.0.0', ['skills/a', 'skills/group/b'], { name: 'renamed' });
      addPlugin(place, 'm/two-more/1.0.0', ['skills/a', 'skills/b']);
      addPlugin(place, 'a/two/1.0.0', ['skills/a', 'skills/b']);
      addPlugin(place, 'm/one/1', ['skills/a'], {});
      addPlugin(place, 'm/off/1', ['skills/a']);
      addPlugin(place, 'm/unlisted/1', ['skills/a']);
      addPlugin(place, 'm/laid-out/1', ['skills/a', 'x/b', 'y/c'], { name: 'laid-out', skills: ['./y', './x/'] });
      for (const version of ['1.9.0', '1.10.0', '1.10.0-rc.1']) addPlugin(place, `m/new/${version}`, ['skills/a']);
      for (const version of ['local', 'zz']) addPlugin(place, `n/mine/${version}`, ['skills/a']);
      const on = enabled('two@m', 'two-more@m', 'two@a', 'one@m', 'bare@m', 'laid-out@m', 'new@m');
      const plugins = { ...on, 'mine@n': {}, 'off@m': { enabled: false } };
      await compare(place, { plugins });
      await compare(place, {
        plugins,
        skills: { max_context_tokens: 260, config: [{ name: 'renamed:a', enabled: false }] },
      });
      await compare(place, { plugins, features: { plugins: false } });
      place.write(
        'project/.codex/config.toml',
        stringify({ plugins: { 'two@m': { enabled: false }, ...enabled('unlisted@m') } }),
      );
      await compare(place, { plugins, projects: trusting(place.project) });
    },

    async 'rules by name and path'(place) {
      const names = ['name', 'path', 'folder', 'tilde', 'relative', 'both', 'again', 'padded', 'Case'];
      add(
        place,
        ...names.map((name) => `${USER}/${name}`),
        'project/.agents/skills/name',
        'project/.agents/skills/again',
        'store/linked',
      );
      link(place, `${USER}/linked`, 'store/linked');
      const fileOf = (name) => path.join(place.top, USER, name, 'SKILL.md');
      const off = [
        ...['name', 'again', ' padded ', 'case', 'imagegen'].map((name) => ({ name })),
        ...[fileOf('path'), fileOf('linked'), path.dirname(fileOf('folder'))].map((path) => ({ path })),
        { path: '~/.agents/skills/tilde/SKILL.md' },
        { path: '../.agents/skills/relative/SKILL.md' },
        { name: 'both', path: fileOf('both') },
        {},
      ].map((rule) => ({ ...rule, enabled: false }));
      await compare(place, { skills: { config: [...off, { path: fileOf('again'), enabled: true }] } });
    },

    async 'configs that stop it'(place) {
      add(place, `${USER}/a`);
      const faults = [{ max_context_tokens: 0 }, { config: [{ name: 'a' }] }, { config: {} }, { bundled: false }];
      for (const settings of [...faults.map((skills) => ({ skills })), { profile: 'a' }, { model: 4 }]) {
        configure(place, settings);
        await assert.rejects(catalog(place));
        const { state, catalog: predicted } = place.skilltop('budget');
        assert.deepEqual([state.ok, predicted], [false, ''], JSON.stringify(settings));
      }
    },

    async 'each kind of value in a config'(place) {
      const keys = [
        ...['profile', 'model', 'model_context_window', 'project_root_markers', 'plugins', 'plugins.kit@m'],
        ...['plugins.kit@m.enabled', 'projects', 'projects./elsewhere', 'projects./elsewhere.trust_level'],
        ...['omit_skill_descriptions', 'compress_skill_paths', 'plugins', 'config_tools'].map(
          (key) => `features.${key}`,
        ),
        ...['max_context_tokens', 'include_instructions', 'bundled', 'bundled.enabled', 'config', 'other'].map(
          (key) => `skills.${key}`,
        ),
        ...['skills', 'profiles.work.model', 'other'],
      ];
      const differences = [];
      for (const key of keys) {
        for (const value of ['x', 4, 0.5, true, [], {}]) {
          const settings = key.split('.').reduceRight((inner, name) => ({ [name]: inner }), value);
          // Only a value of the right kind is tried for a key that skilltop does not check.
          if (key.startsWith('profiles') && value !== 'x') continue;
          configure(place, settings);
          const starts = await catalog(place).then(Boolean, () => false);
          if (starts !== place.skilltop('budget').state.ok) differences.push(`${JSON.stringify(settings)}: ${starts}`);
        }
      }
      assert.deepEqual(differences, []);
      place.write('project/.codex/config.toml', 'profile = "x"\n');
      await compare(place, { projects: trusting(place.project) });
    },

    async "skilltop's own writes"(place) {
      add(place, `${USER}/twin`, 'project/.agents/skills/twin', `${USER}/say "hi" \\ 'there'`);
      addPlugin(place, 'm/kit/1.0.0', ['skills/a', 'skills/b']);
      const refs = [`user:agents:say "hi" \\ 'there'`, 'plugin:kit@m:a', 'system:bundled:imagegen'];
      const spellings = [
        ['', '\n[[skills.config]]\nname = "twin" # both\nenabled = false\n'],
        ['', '\n[skills]\nconfig = [\n  # both\n  { name = "twin", enabled = false },\n]\n'],
        ['skills.config = [{ name = "twin", enabled = false }]\n', ''],
        ['skills = { config = [{ name = "twin", enabled = false }] }\n', ''],
      ];
      const read = () => fs.readFileSync(path.join(place.top, CONFIG), 'utf8');
      for (const [head, tail] of spellings) {
        configure(place, { plugins: enabled('kit@m'), projects: trusting(place.project) });
        place.write(CONFIG, head + read() + tail);
        const original = read();
        const steps = [
          ['disable', ...refs],
          ['enable', 'user:agents:twin', ...refs],
          ['set', 'max_context_tokens', '150'],
          ['set', 'omit_skill_descriptions', 'true', '--scope', 'project'],
        ];
        let before = await compare(place);
        for (const step of steps) {
          place.skilltop(...step);
          const after = await compare(place);
          assert.notEqual(after, before, `${step.join(' ')} changed nothing`);
          before = after;
        }
        for (const _ of steps) place.skilltop('undo');
        assert.equal(read(), original);
      }
    },

    async 'a fit sends every target in full'(place) {
      fill(place, ROOTS, { count: 300, seed, skills });
      await compare(place, { features: { omit_skill_descriptions: false } });
      const whole = place.skilltop('budget', '--context-window', '100m').decisions.filter(({ fit }) => fit === 'full');
      const targets = whole.filter((_, at) => at % 30 === 29);
      const lacking = (sent) => targets.filter(({ entry }) => !sent.includes(entry.replace(/\(file: .*$/, '(file: ')));
      const original = await compare(place);
      assert.notDeepEqual(lacking(original), []);

      place.skilltop('fit', '--apply', ...targets.map(({ ref }) => ref));
      assert.deepEqual(lacking(await compare(place)), []);
      place.skilltop('undo');
      assert.equal(await compare(place), original);
    },

    powers: codexPowers(client),

    async 'the logged catalog'(place) {
      fill(place, ROOTS, { count: 80, seed, skills });
      configure(place);
      await run(place, 'exec', 'hello');
      assert.deepEqual(place.skilltop('budget').agreement.differences, []);
      add(place, `${USER}/added-since`);
      assert.match(place.skilltop('budget').agreement.differences[0], /added-since/);
    },
  };
}
