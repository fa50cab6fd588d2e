// Scenarios in which Codex runs a turn: what it logs, and what it gets from skilltop's server.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { CLI } from '../../test/support/built.mjs';
import { add, USER } from './codex-files.mjs';

/** This model takes plain tool calls. Codex's own sandbox cannot start everywhere, and the commands are the scenario's. */
const WITH_SHELL = { model: 'gpt-5.5', sandbox_mode: 'danger-full-access' };

/** Each is a turn of its own, with the skills that it prints. */
const COMMANDS = [
  ['cat a/SKILL.md', 'a'],
  ['cat a/SKILL.md b/SKILL.md', 'a b'],
  ['pwd && cat a/SKILL.md', 'a'],
  ['cd b && pwd && sed -n 1,200p SKILL.md', 'b'],
  ['head -n 50 a/SKILL.md "b/SKILL.md" 2>/dev/null', 'a b'],
  ['cat {a,b}/SKILL.md ~/.agents/skills/c/SKILL.md', 'a b c'],
  ['for name in a b; do cat "$name/SKILL.md"; done', 'a b'],
  ['root="$HOME/.agents/skills"\nnl "$root"/c/SKILL.md | head', 'c'],
  ['wc -l a/SKILL.md; ls b/SKILL.md', ''],
  ['sed -i s/none/none/ a/SKILL.md; cat b/SKILL.md > copy.txt', ''],
  ["cat > notes.txt <<'END'\ncat a/SKILL.md\nEND", ''],
];

export function sessionScenarios({ run, configure, turn, compare, binary }) {
  const usesOf = (place, id) => place.skilltop('usage').skills.find((skill) => skill.id === id).usage.count;

  /** `register` adds the server to a Codex whose home is not the usual one. */
  const servesOnlyEnabled = (register) => async (place) => {
    add(place, `${USER}/kept-on`, `${USER}/switched-off`);
    place.write('bin/skilltop', `#!/bin/sh\nexec '${process.execPath}' '${CLI}' "$@"\n`);
    fs.chmodSync(path.join(place.top, 'bin/skilltop'), 0o755);
    fs.symlinkSync(binary, path.join(place.top, 'bin/codex'));
    place.env.PATH = `${place.top}/bin:${place.env.PATH}`;
    place.env.CODEX_HOME = path.join(place.top, 'moved');
    // A model that Codex does not know gets a server's instructions, and so its catalog, with the first request.
    configure(place, { model: 'unheard-of' }, 'moved/config.toml');
    place.skilltop('disable', 'switched-off');
    await register(place);
    const tools = JSON.stringify((await turn(place, 'hello')).tools);
    assert.deepEqual([tools.includes('kept-on'), tools.includes('switched-off')], [true, false]);
  };

  return {
    async 'uses in shell commands'(place) {
      add(place, 'project/.agents/skills/a', 'project/.agents/skills/b', `${USER}/c`);
      place.cwd = path.join(place.project, '.agents/skills');
      configure(place, WITH_SHELL);
      const expected = { a: 0, b: 0, c: 0 };
      for (const [command, printed] of COMMANDS) {
        const { input } = await turn(place, 'hello', command);
        const { output } = input.findLast(({ type }) => type === 'function_call_output');
        const shown = Object.keys(expected).filter((id) => output.includes(`Does what ${id} needs.`));
        assert.equal(shown.join(' '), printed, command);
        for (const id of shown) expected[id]++;
        assert.deepEqual({ a: usesOf(place, 'a'), b: usesOf(place, 'b'), c: usesOf(place, 'c') }, expected, command);
      }
    },

    async 'uses of a plugin that is updated'(place) {
      const plugins = [{ name: 'kit', source: './kit' }];
      place.write('market/.claude-plugin/marketplace.json', JSON.stringify({ name: 'm', plugins }));
      add(place, 'market/kit/skills/a');
      configure(place, WITH_SHELL);
      await run(place, 'plugin', 'marketplace', 'add', path.join(place.top, 'market'));
      const install = async (version) => {
        place.write('market/kit/.claude-plugin/plugin.json', JSON.stringify({ name: 'kit', version }));
        await run(place, 'plugin', 'add', 'kit@m');
        return place.skilltop('list').skills.find(({ id }) => id === 'kit:a').path;
      };
      const first = await install('1.0.0');
      await turn(place, '$kit:a');
      await turn(place, 'hello', `cat ${first}`);
      assert.equal(usesOf(place, 'kit:a'), 2);
      assert.notEqual(await install('1.1.0'), first);
      assert.equal(usesOf(place, 'kit:a'), 2);
    },

    async 'bundled skills that differ from their folder'(place) {
      add(place, `${USER}/a`);
      assert.match(await compare(place, { features: { config_tools: true } }), /match-settings/);
      await turn(place, 'hello');
      assert.doesNotMatch(await compare(place, {}), /match-settings/);

      await turn(place, 'hello');
      fs.rmSync(path.join(place.home, '.codex/skills'), { recursive: true });
      const learned = place.skilltop('budget').catalog;
      assert.equal(learned.trimEnd(), await compare(place));
    },

    'the server, set up as documented': servesOnlyEnabled(({ cwd, env }) => {
      const page = fs.readFileSync(new URL('../../docs/server.md', import.meta.url), 'utf8');
      execFileSync('sh', ['-c', /`(codex mcp add .*?)`/.exec(page)[1]], { cwd, env, stdio: 'pipe' });
    }),

    'the server, added without its variable': servesOnlyEnabled(async (place) => {
      // Codex makes no folder of helper programs in a home that lies in the temporary folder.
      place.env.TMPDIR = fs.mkdtempSync(path.join(place.top, 'tmp-'));
      await run(place, 'mcp', 'add', 'skills', '--', 'skilltop', 'serve', '--host', 'codex');
    }),
  };
}
