// The sizes are those that OpenClaw 2026.9.6 sent.
import fs from 'node:fs';
import path from 'node:path';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, test } from 'vitest';
import { catalogText } from '../../src/runtime/model/report.ts';
import { openclaw, own } from './openclaw-helpers.ts';

function threeSkills() {
  const box = openclaw();
  for (const [name, length] of Object.entries({ alpha: 300, beta: 40, gamma: 100 }))
    box.skill(own(name), { description: 'x'.repeat(length) });
  return box;
}

const lengthsIn = ({ decisions }) => decisions.map(({ entry }) => entry && (/x{2,}\.*/.exec(entry)?.[0].length ?? 0));

test.each([
  [1213, [300, 40, 100], 1211],
  [1212, [188, 40, 100], 1212],
  [1000, [38, 38, 38], 998],
  [895, [0, 0, 0], 771],
  [770, [0, 0, undefined], 682],
  [600, [0, undefined, undefined], 581],
  [520, [7, undefined, undefined], 518],
  [130, [undefined, undefined, undefined], 114],
  [50, [undefined, undefined, undefined], 0],
])('a budget of %i characters', async (maxSkillsPromptChars, lengths, used) => {
  const box = threeSkills();
  box.writeState({ skills: { limits: { maxSkillsPromptChars } } });
  const { report } = await box.view();
  expect([lengthsIn(report), report.used]).toEqual([lengths, used]);
});

test("the model's window cuts descriptions once more, never below 64", async () => {
  const box = threeSkills();
  const models = { providers: { local: { models: [{ id: 'a/b', contextWindow: 9000, contextTokens: 5500 }] } } };
  box.writeState({ models, agents: { defaults: { model: { primary: 'local/a/b' } } } });
  const { report } = await box.view();
  expect([lengthsIn(report), report.used]).toEqual([[189, 40, 100], 1100]);
  expect((await box.why('alpha')).cause).toContain('A 5.5k window leaves the catalog 1,100 characters');
  expect(lengthsIn((await box.view({ contextWindow: 1000 })).report)).toEqual([64, 40, 64]);
});

test('entries are collated and escaped, and a hidden skill costs nothing', async () => {
  const box = openclaw('Beta', 'gamma');
  box.skill(own('alpha'), { description: `<a> & 'b'` });
  box.skill(own('hidden'), { 'disable-model-invocation': 'yes' });
  expect(await box.listed()).toEqual(['alpha', 'Beta', 'gamma']);
  expect(catalogText((await box.view()).report)).toContain('>&lt;a&gt; &amp; &apos;b&apos;<');
});

describe('a library that overflows', () => {
  function crowded() {
    const box = openclaw();
    for (let at = 100; at < 280; at++)
      box.skill(own(`skill-with-a-long-name-${at}`), { description: 'Helps. '.repeat(8) });
    return box;
  }
  const LAST = 'skill-with-a-long-name-279';

  test('why says where the list ends, and fit makes room by switches', () => {
    const box = crowded();
    expect(box.cli('why', LAST).stdout.replace(/\s+/g, ' ')).toContain(
      'its 18,000 characters hold 120 of the 180, up to skill-with-a-long-name-219',
    );
    expect(box.cli('fit', LAST, '--apply').code).toBe(0);
    expect(box.json('budget').decisions.at(-1)).toMatchObject({ id: LAST, fit: 'full' });
  });

  test('fit raises the count of skills only for a target that lies past it', () => {
    const box = crowded();
    box.cli('fit', 'skill-with-a-long-name-100', '--raise-budget', '--apply');
    expect(Object.keys(box.readState().skills.limits)).toEqual(['maxSkillsPromptChars']);
    box.writeState({ skills: { limits: { maxSkillsInPrompt: 20 } } });
    box.cli('fit', 'skill-with-a-long-name-279', '--raise-budget', '--context-window', '1m', '--apply');
    expect(box.json('budget', '--context-window', '1m').decisions.at(-1)).toMatchObject({ fit: 'full' });
  });
});

describe("the agent's database", () => {
  function database(box) {
    const file = path.join(box.home, '.openclaw/agents/main/agent/openclaw-agent.sqlite');
    fs.mkdirSync(path.dirname(file), { recursive: true });
    const open = new DatabaseSync(file);
    open.exec(`CREATE TABLE session_nodes (entry_json, updated_at);
      CREATE TABLE transcript_events (session_id, seq, event_json, created_at, event_zstd, navigation_json)`);
    return open;
  }

  test("gives the newest session's catalog to compare with, and the window of its model", async () => {
    const box = threeSkills();
    box.writeState({ agents: { defaults: { model: 'local/m' } } });
    const skillsSnapshot = { prompt: catalogText((await box.view()).report) };
    const open = database(box);
    const insert = open.prepare('INSERT INTO session_nodes VALUES (?, ?)');
    insert.run(JSON.stringify({ skillsSnapshot, modelProvider: 'local', model: 'm', contextTokens: 1000 }), 2000);
    insert.run(JSON.stringify({ skillsSnapshot: { prompt: '' } }), 1000);
    open.close();
    expect(box.json('budget')).toMatchObject({ contextWindow: 1000, agreement: { ts: 2000, differences: [] } });
    await box.change('disable', own('beta'));
    expect(box.json('budget').agreement.differences).toEqual([
      'OpenClaw listed beta, which the prediction leaves out.',
    ]);
  });

  test('gives each reading of a skill as one use, also from a compressed event', () => {
    const box = threeSkills();
    const event = (id, name, file, role = 'assistant') =>
      JSON.stringify({
        id,
        message: { role, content: [{ type: 'toolCall', id: 'c', name, arguments: { path: file } }] },
      });
    // A zstd frame with one block that is stored as it is.
    function packed(text) {
      const header = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0x20, text.length, 0, 0, 0]);
      header.writeUIntLE((text.length << 3) | 1, 6, 3);
      return Buffer.concat([header, Buffer.from(text)]);
    }
    const file = (name) => `~/.openclaw/skills/${name}/SKILL.md`;
    const open = database(box);
    const insert = open.prepare('INSERT INTO transcript_events VALUES (?, ?, ?, ?, ?, ?)');
    for (const session of ['parent', 'fork']) insert.run(session, 1, event('1', 'read', file('alpha')), 5, null, null);
    insert.run('parent', 2, null, 6, packed(event('2', 'read', file('beta'))), '{"role":"assistant"}');
    insert.run('parent', 3, event('3', 'write', file('gamma')), 7, null, null);
    insert.run('parent', 4, null, 8, Buffer.from('damaged'), '{"role":"assistant"}');
    open.close();
    const counts = box.json('usage').skills.map(({ id, usage }) => [id, usage.count]);
    expect(Object.fromEntries(counts)).toEqual({ alpha: 1, beta: 1, gamma: 0 });
  });
});

test('installers and a direct call of a tool are powers, and a command in the body is none', () => {
  const box = openclaw();
  const install = [
    { kind: 'brew', formula: 'acme/tool' },
    { kind: 'download', url: 'https://me:pw@example.test/a' },
  ];
  const fields = { 'command-dispatch': 'tool', 'command-tool': 'exec', 'allowed-tools': 'Bash' };
  box.skill(own('able'), { ...fields, metadata: { openclaw: { install } } }, '!`date`');
  const [{ powers }] = box.json('audit', 'able').skills;
  expect(
    powers
      .filter(({ agents }) => agents.includes('openclaw'))
      .map(({ kind, text }) => `${kind} ${text}`)
      .sort(),
  ).toEqual(['grant exec', 'remote_code brew acme/tool', 'remote_code download https://***@example.test/a']);
});
