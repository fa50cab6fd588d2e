// A term means the same in every command that takes a filter, and in the app.
import { describe, expect, test, vi } from 'vitest';
import { gemini } from '../hosts/gemini-helpers.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';
import { openApp } from '../support/screen.tsx';
import { claudeRecords, transcript } from '../usage/records.ts';
import { agentsLibrary } from './agents-library.ts';

const idsOf = (refs) => refs.map((ref) => ref.split(':').at(-1)).sort();

describe('every command picks the same skills', () => {
  test.each([
    ['is:used', ['Often']],
    ['!IS:USED', ['hidden', 'local']],
    ['is:unused', ['hidden', 'local']],
    ['is:flagged', ['hidden']],
    ['Scope:User oFTEN', ['Often']],
  ])('%s', (terms, ids) => {
    const box = libraryOf('claude', 'user:claude:Often', 'project:claude:local');
    box.skill('user:claude:hidden', {}, `${'Plain text. '.repeat(2000)}Turns\u202e round.`);
    transcript(box, 'one', claudeRecords(box.project, Date.now()).call('Often'));
    const filter = `source:Claude !scope:bundled ${terms}`;
    const listed = (command) => idsOf(box.json(command, filter).skills.map(({ id }) => id));
    const planned = (...args) => [...new Set(idsOf(box.json(...args, '--dry-run', '--filter', filter).refs))];
    expect({
      list: listed('list'),
      usage: listed('usage'),
      agents: listed('agents'),
      disable: planned('disable'),
      everywhere: planned('disable', '--host', 'all'),
      remove: planned('remove'),
    }).toEqual({ list: ids, usage: ids, agents: ids, disable: ids, everywhere: ids, remove: ids });
  });
});

test.each(['source:MyExt', 'source:myext', 'SOURCE:MYE'])('%s matches a source with capitals', (filter) => {
  const box = gemini('user:gemini:other');
  box.write('home/.gemini/extensions/MyExt/gemini-extension.json', JSON.stringify({ name: 'MyExt', version: '1' }));
  box.write('home/.gemini/extensions/MyExt/skills/s/SKILL.md', skillText({ name: 's', description: 'Does it.' }));
  for (const command of ['list', 'agents']) expect(box.json(command, filter).skills.map(({ id }) => id)).toEqual(['s']);
});

describe('usage across agents', () => {
  /** Maka is the open agent and has no records. Claude Code sees two of its three skills, and has used one. */
  function shared() {
    const box = agentsLibrary('claude');
    for (const id of ['idle', 'often'])
      box.link(box.add(`home/.agents/skills/${id}`), `${box.home}/.claude/skills/${id}`);
    box.add('home/.agents/skills/unknown');
    transcript(box, 'one', claudeRecords(box.project, Date.now()).call('often'));
    return box;
  }

  test('a file that no agent with records sees is neither used nor unused', () => {
    const box = shared();
    const ids = (filter) => box.json('agents', filter).skills.map(({ id }) => id);
    expect([ids('is:used'), ids('is:unused'), ids('!is:used')]).toEqual([['often'], ['idle'], ['idle']]);
  });

  test('a file that one agent has used is not unused, though another has never used it', () => {
    const box = shared();
    box.write('home/.codex/sessions/2030/06/01/rollout-2030-06-01T12-00-00-a.jsonl', '{"type":"session_meta"}\n');
    expect(box.json('agents', 'is:unused').skills.map(({ id }) => id)).toEqual(['idle', 'unknown']);
  });

  test('without any records the filter is refused', () => {
    expect(agentsLibrary('claude').json('agents', 'is:used')).toMatchObject({ ok: false, reason: 'usage_unknown' });
  });

  test("the Agents pane reads the other agents' records", async () => {
    const app = await openApp(shared());
    await app.press('5/is:used');
    await vi.waitFor(
      () =>
        expect(app.rows().filter((row) => /^\w+ whole/.test(row))).toEqual([
          expect.stringMatching(/^often whole \S+ whole/),
        ]),
      20_000,
    );
  });
});
