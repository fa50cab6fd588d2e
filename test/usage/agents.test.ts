import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { DatabaseSync } from '@photostructure/sqlite';
import { describe, expect, it } from 'vitest';
import { appendToTrace } from '../../src/runtime/features/receipts/events.ts';
import { claudeSandbox } from '../hosts/claude-sandbox.ts';
import { createRunTrace } from '../support/run-trace.mjs';
import { sandbox } from '../support/sandbox.ts';
import { claudeRecords, countsIn, daysAgo, iso, lines, transcript, usageIn } from './records.ts';

describe('Claude Code', () => {
  it('counts a call, a typed command and a forked skill once each, also in a forked session', async () => {
    const box = claudeSandbox();
    const [a, b] = [box.skill('user:claude:a', { name: 'nick' }), box.skill('user:claude:b')];
    box.described('home/.claude/commands/c.md', 'A command.');
    const { call, typed, body, record } = claudeRecords(box.project);
    const shared = [...call('nick', a), ...call('nick'), ...typed('a', a), ...typed('c'), ...call('c')];
    transcript(box, 'one', shared, call('b', undefined, { outcome: { agentId: 'x' } }));
    transcript(box, 'one/subagents/agent-x', body(b, '', { agentId: 'x' }));
    transcript(box, 'one/subagents/agent-y', body(b, '', { agentId: 'y' }));
    transcript(
      box,
      'fork',
      shared,
      call('a', undefined, { result: { is_error: true } }),
      record('user', 'What is <command-name>/a</command-name>?'),
      record('user', `Base directory for this skill: ${path.dirname(a)}`),
    );
    expect(await countsIn(box)).toEqual({ 'user:claude:a': 3, 'user:claude:b': 2, 'user:commands:c': 2 });
  });

  it("credits the copy that was loaded, else the winner, and never another project's namesake", async () => {
    const box = claudeSandbox();
    const [, shadowed] = ['user', 'project'].map((scope) => box.skill(`${scope}:claude:twin`));
    box.skill('project:claude:deploy');
    box.writeJson('home/.claude.json', { skillUsage: { deploy: { usageCount: 9, lastUsedAt: daysAgo(1) } } });
    const [here, there] = [claudeRecords(box.project), claudeRecords(`${box.project}-2`)];
    transcript(box, 'here', here.call('twin', shadowed), here.call('twin'), here.call('twin'));
    transcript(box, 'there', there.call('deploy'), there.call('deploy', box.at('x/.claude/skills/deploy/SKILL.md')));
    expect(await countsIn(box)).toEqual({ 'project:claude:twin': 1, 'user:claude:twin': 2 });
  });

  it("follows links, and a plugin's skill from one version to the next", async () => {
    const box = claudeSandbox();
    const real = box.described('store/real/SKILL.md', 'Linked.');
    box.link('store/real', 'home/.claude/skills/linked');
    box.install({ kit: { 'skills/tool/SKILL.md': { description: 'A tool.' } } });
    const { call } = claudeRecords(box.project);
    transcript(box, 'one', call('linked', real), call('kit:tool', box.at('cache/old/skills/tool/SKILL.md')));
    const tool = (await box.view()).inventory.skills.find(({ id }) => id === 'kit:tool');
    expect(await countsIn(box)).toEqual({ 'user:claude:linked': 1, [tool.ref]: 1 });
  });

  it('takes older uses from the counters, and charts twelve weeks', async () => {
    const box = claudeSandbox();
    for (const id of ['a', 'old', '__proto__']) box.skill(`user:claude:${id}`);
    transcript(box, 'one', ...[0, 6, 7, 83, 84].map((days) => claudeRecords(box.project, daysAgo(days)).call('a')));
    const counter = (usageCount, days) => ({ usageCount, lastUsedAt: daysAgo(days) + 5 });
    box.writeJson('home/.claude.json', { skillUsage: { a: counter(7, 0), old: counter(3, 40) } });
    expect(await usageIn(box)).toEqual({
      'user:claude:a': { count: 7, last: daysAgo(0), weeks: [1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 2] },
      'user:claude:old': { count: 3, last: daysAgo(40) + 5, weeks: [0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0] },
    });
  });
});

it('Codex: counts a mention or a read once in a turn, and not the catalog or the raw call', async () => {
  const box = sandbox('codex');
  const [a, b] = ['user:agents:a', 'project:agents:b', 'user:agents:c'].map((ref) => box.skill(ref));
  const line = (type, payload) => ({ timestamp: iso(daysAgo(1)), type, payload });
  const message = (role, text) =>
    line('response_item', { role, content: [{ text }], internal_chat_message_metadata_passthrough: { turn_id: '1' } });
  const run = (turn_id, step) =>
    line('event_msg', {
      ...{ type: 'item_completed', turn_id },
      item: { type: 'CommandExecution', cwd: pathToFileURL(box.project), parsed_cmd: [step] },
    });
  box.write(
    'home/.codex/sessions/2030/06/14/rollout-1.jsonl',
    lines(
      message('developer', `<skills_instructions>\n- b: (file: ${b})`),
      message('user', `<skill>\n<name>a</name>\n<path>${a}</path>\nDo it.`),
      line('response_item', { type: 'function_call', arguments: `cat ${b}` }),
      run('1', { type: 'read', path: a }),
      run('1', { type: 'read', path: '.agents/skills/b/SKILL.md' }),
      run('1', { type: 'read', path: b }),
      run('1', { type: 'unknown', cmd: 'cat ~/.agents/skills/c/SKILL.md' }),
      run('2', { type: 'unknown', cmd: 'cat x > ~/.agents/skills/c/SKILL.md' }),
      run('2', { type: 'read', path: '/elsewhere/.agents/skills/b/SKILL.md' }),
    ),
  );
  box.write('home/.codex/archived_sessions/rollout-2.jsonl', lines(run('3', { type: 'read', path: a })));
  expect(await countsIn(box)).toEqual({ 'user:agents:a': 2, 'project:agents:b': 1, 'user:agents:c': 1 });
});

it('Gemini CLI: counts a call that succeeded once, however often its line is rewritten', async () => {
  const base = sandbox('gemini');
  const box = { ...base, host: { ...base.host, uses: () => import('../../src/runtime/hosts/gemini/uses.ts') } };
  box.write('home/.gemini/trustedFolders.json', JSON.stringify({ [box.project]: 'TRUST_FOLDER' }));
  box.write('home/.gemini/projects.json', JSON.stringify({ projects: { [box.project]: 'here' } }));
  for (const ref of ['project:gemini:a', 'user:gemini:a']) box.skill(ref);
  const reply = (id, status, resultDisplay?) => ({
    ...{ id, type: 'gemini' },
    toolCalls: [{ id, name: 'activate_skill', args: { name: 'a' }, status, timestamp: iso(daysAgo(1)), resultDisplay }],
  });
  const chat = (slug, ...replies) => box.write(`home/.gemini/tmp/${slug}/chats/session-1.jsonl`, lines(replies));
  chat('here', reply('1', 'scheduled'), reply('1', 'success'), reply('1', 'success'), reply('2', 'error'));
  chat('there', reply('3', 'success'), reply('4', 'success', 'Resources loaded from `/there/.gemini/skills/a`:'));
  expect(await countsIn(box)).toEqual({ 'project:gemini:a': 1, 'user:gemini:a': 1 });
});

it('OpenCode: counts a call once it has completed', async () => {
  const base = sandbox('opencode');
  const box = { ...base, host: { ...base.host, uses: () => import('../../src/runtime/hosts/opencode/uses.ts') } };
  const dir = path.dirname(box.skill('user:opencode:a'));
  const database = new DatabaseSync(box.write('home/.local/share/opencode/opencode.db', ''));
  database.exec(`PRAGMA journal_mode = WAL; CREATE TABLE session (id TEXT PRIMARY KEY, directory TEXT);
    CREATE TABLE part (id TEXT PRIMARY KEY, session_id TEXT, time_created INTEGER, data TEXT)`);
  const call = (status) =>
    JSON.stringify({ type: 'tool', tool: 'skill', state: { status, input: { name: 'a' }, metadata: { dir } } });
  for (const [id, data] of [call('completed'), call('running'), call('error'), '{"skill"'].entries())
    database.prepare('INSERT INTO part VALUES (?, 1, ?, ?)').run(`p${id}`, daysAgo(1), data);
  expect(await countsIn(box)).toEqual({ 'user:opencode:a': 1 });
  database.prepare("UPDATE part SET data = ? WHERE id = 'p1'").run(call('completed'));
  expect(await countsIn(box)).toEqual({ 'user:opencode:a': 2 });
  database.close();
});

it("Maka: counts the loads in its run trace, and those through skilltop's server", async () => {
  const box = sandbox();
  for (const ref of ['user:maka:a', 'project:maka:b']) box.skill(ref);
  const serve = (host, project, skillRef) =>
    appendToTrace({ ...box.env, project }, host, { type: 'skill_loaded', data: { skillRef } });
  serve('maka', box.project, 'project:maka:b');
  serve('maka', box.home, 'project:maka:b');
  serve('codex', box.project, 'project:maka:b');
  expect(await countsIn(box)).toBeUndefined();

  const { database, add } = createRunTrace(box.workspace);
  const load = (times) => {
    database.exec('BEGIN');
    for (let made = 0; made < times; made++) add('skill_loaded', { skillRef: 'user:maka:a' });
    add('skill_load_failed', { skillRef: 'user:maka:a' });
    database.exec('COMMIT');
  };
  load(4500);
  expect(await countsIn(box)).toEqual({ 'user:maka:a': 4500, 'project:maka:b': 1 });
  load(1);
  expect(await countsIn(box)).toMatchObject({ 'user:maka:a': 4501 });
  database.exec('DELETE FROM core_agent_run_events');
  load(2);
  expect(await countsIn(box)).toMatchObject({ 'user:maka:a': 2 });
  database.close();
});

it('is unknown where there is no record that can be read', async () => {
  const [maka, claude] = [sandbox(), claudeSandbox()];
  maka.write('home/workspace/runtime.sqlite', 'Not a database.');
  fs.mkdirSync(claude.at('home/.claude/projects/p/folder.jsonl'), { recursive: true });
  transcript(claude, 'empty');
  for (const box of [maka, claude, sandbox('codex'), sandbox('mevedel')]) expect(await usageIn(box)).toBeUndefined();
  transcript(claude, 'one', { type: 'user' });
  expect(await usageIn(claude)).toEqual({});
});
