import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, it } from 'vitest';
import { claudeSandbox } from '../hosts/claude-sandbox.ts';
import { connect } from '../server/connect.ts';
import { skillText } from '../support/sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { opened } from '../terminal/start.ts';
import { library, sandbox } from './libraries.ts';

const json = (file) => JSON.parse(fs.readFileSync(file, 'utf8'));

/** The bundled skills leave 8,000 columns room for one of these two descriptions. */
function claude() {
  const box = claudeSandbox();
  box.write('home/.claude/settings.json', '{ "model": "claude-sonnet-4-5" }\n');
  for (const id of ['alder', 'birch'])
    box.skill(`user:claude:${id}`, { description: `${id} `.repeat(200).trim() }, `${id} body`);
  return {
    ...box,
    local: path.join(box.project, '.claude/settings.local.json'),
    user: path.join(box.home, '.claude/settings.json'),
  };
}

describe('H', () => {
  it('opens another agent, whose library is then followed, and the pick lasts', async () => {
    const box = library('for-maka');
    box.skill('user:maka:own');
    // Without --host.
    const args = box.launch.args.slice(2);
    box.write('home/.claude/skills/for-claude/SKILL.md', skillText({ description: 'One.' }));
    const app = await opened(box, { args });
    expect(app.screen()).toContain('for-maka');
    app.press('Hj\r');
    expect(await app.until('for-claude')).not.toContain('for-maka');
    box.write('home/.claude/skills/added/SKILL.md', skillText({ description: 'Two.' }));
    await app.until(/whole +added/);
    expect((await opened(box, { args })).screen()).toContain('for-claude');
  });

  it('keys that follow it act on the new agent', async () => {
    const box = library('a');
    const app = await openApp(box);
    await app.press('Hjj\r ');
    expect(box.json('list', '--host', 'codex').skills).toMatchObject([{ id: 'a', enabled: false }]);
    expect(box.json('list').skills).toMatchObject([{ id: 'a', enabled: true }]);
  });
});

describe('switches', () => {
  it('the list says who lost a description, and n and o set the states between on and off', async () => {
    const box = claude();
    const app = await openApp(box);
    expect(app.rows().slice(0, 2)).toEqual(['name only birch', 'whole alder']);
    await app.press('jn');
    expect(app.rows().slice(0, 2)).toEqual(['whole birch', 'name only alder']);
    expect(app.status()).toContain('In .claude/settings.local.json.');
    await app.press('ko');
    expect(json(box.local).skillOverrides).toEqual({ alder: 'name-only', birch: 'user-invocable-only' });
  });

  it('w and --scope pick the layer', async () => {
    const box = claude();
    const app = await openApp(box);
    await app.press('jww ');
    expect(box.cli('disable', 'birch', '--scope', 'project').code).toBe(0);
    expect(json(box.user).skillOverrides).toEqual({ alder: 'off' });
    expect(json(path.join(box.project, '.claude/settings.json')).skillOverrides).toEqual({ birch: 'off' });
  });

  it.each([
    ['claude', ['pin', 'a'], 'has no pins'],
    ['codex', ['pin', 'a'], 'has no pins'],
    ['codex', ['name-only', 'a'], 'no name-only state'],
    ['codex', ['disable', 'a', '--scope', 'local'], 'no local settings'],
    ['maka', ['disable', 'a', '--scope', 'user'], 'one settings file'],
    ['maka', ['set', '--fit'], 'no budget settings'],
  ])('%s refuses %j', (host, args, cause) => {
    const box = library('a');
    box.write('home/.claude/skills/a/SKILL.md', skillText({ description: 'One.' }));
    expect(box.cli(...args, '--host', host)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  });

  it('a switch that changes nothing offers no undo', () => {
    const { code, stdout } = claude().cli('enable', 'alder');
    expect([code, stdout.includes('undo')]).toEqual([0, false]);
  });

  it('a file that the agent ignores is named, and the other layers still work', async () => {
    const box = claude();
    box.write(path.join(box.project, '.claude/settings.json'), '{ "skillOverrides": { "birch": false } }');
    const app = await openApp(box);
    expect(app.screen()).toContain('skillOverrides');
    await app.press('j ');
    expect(json(box.local).skillOverrides).toEqual({ alder: 'off' });
  });
});

describe('budget settings', () => {
  it('the pane names the value that fits all, and b previews, applies and undoes it', async () => {
    const box = claude();
    const app = await openApp(box, { rows: 40 });
    expect(await app.press('2')).toMatch(
      /All fits with skillListingBudgetFraction = 0\.01\d+, at ~[\d,]+ tokens.*Rules checked on Claude Code \d/s,
    );
    expect(await app.press(`b${KEY.enter}`)).toMatch(/Set skillListingBudgetFraction.*birch/s);
    expect(fs.existsSync(box.local)).toBe(false);
    await app.press(KEY.enter);
    expect(await app.press('1')).toContain('15 whole');
    await app.press('u');
    expect(fs.existsSync(box.local)).toBe(false);
    await app.press(`b1.1%${KEY.enter}${KEY.enter}`);
    expect(json(box.local)).toEqual({ skillListingBudgetFraction: 0.011 });
  });

  it('set shows, changes and removes them', () => {
    const box = sandbox('codex');
    box.skill('user:agents:a');
    const fits = () => box.json('budget').decisions.map(({ fit }) => fit);
    expect(box.json('set').toFit.values).toEqual({ omit_skill_descriptions: false });
    expect([box.json('set', '--fit', '--dry-run').grew, fits()]).toEqual([['user:agents:a'], ['name_only']]);
    box.cli('set', '--fit');
    box.cli('set', 'max_context_tokens', '2k');
    expect([fits(), box.json('budget').budget]).toEqual([['full'], 2000]);
    box.cli('set', 'max_context_tokens', 'default');
    expect(box.json('budget').budget).toBe(5440);
    expect([box.cli('set', 'max_context_tokens', 'lots').code, box.cli('set', 'max_context_tokens', '0').code]).toEqual(
      [2, 1],
    );
  });
});

it("the command line beats the agent's model, which beats the last pick, which beats its default", () => {
  const box = claude();
  box.write(
    'home/.local/state/skilltop/picks.json',
    '{"version":1,"windows":{"claude":{"model":"claude-opus-4-6[1m]"}}}',
  );
  const budget = (...args) => box.json('budget', ...args).budget;
  expect([budget('--model', 'claude-opus-5-6'), budget('--context-window', '100k'), budget()]).toEqual([
    30_000, 4000, 8000,
  ]);
  fs.rmSync(box.user);
  expect(budget()).toBe(40_000);
});

it("the server honours Claude Code's states, and serves nothing bundled or beside a command file", async () => {
  const box = claude();
  box.write('home/.claude/commands/ship.md', 'Ship $0.');
  box.write('home/.claude/commands/other.md', '---\ndisable-model-invocation: true\n---\nCLOSED');
  box.cli('user-only', 'birch');
  const { texts, read, addressOf } = await connect(box);
  expect(Array.from((await texts('ListSkills'))[0].matchAll(/^- (\S+)/gm), ([, name]) => name)).toEqual([
    'alder',
    'ship',
  ]);
  expect((await texts('Skill', { name: 'ship', arguments: 'it' }))[0]).toContain('Ship it.');
  for (const name of ['birch', 'dataviz']) expect((await texts('Skill', { name }))[0]).toMatch(/^not_invocable/);
  await expect(read(`${await addressOf('ship')}/other.md`)).rejects.toThrow('No such file');
  expect(box.json('prepare', '$birch').disposition).toBe('ready');
});

describe("Claude Code's budget", () => {
  it('totals to what is used, separators included', () => {
    const box = claude();
    const rows = box.cli('budget').stdout.split('\n\n')[0].split('\n');
    const costs = rows.map((row) => Number(/~\S+ +([\d,]+)( +\d+)? *$/.exec(row)?.[1].replace(',', '') ?? 0));
    expect(rows[1]).toMatch(/\(separators\).* 14 *$/);
    expect(costs.reduce((sum, cost) => sum + cost)).toBe(box.json('budget').used);
  });

  it('does not promise that all fits while the cap cuts an entry', () => {
    const box = claude();
    box.skill('user:claude:cedar', { description: 'c'.repeat(2000) });
    expect(box.cli('budget').stdout).toMatch(/The most fits .* skillListingMaxDescChars still cuts cedar/);
  });
});

it('a refusal in the app names the key for the scope', async () => {
  const box = claude();
  box.write(box.local, '{,');
  const app = await openApp(box);
  await app.press(' ');
  expect(app.screen().replace(/\s+/g, ' ')).toContain('use another scope (w)');
});
