import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { rememberedContext } from '../../src/runtime/catalog/picks.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { crowded, library, SMALL } from './libraries.ts';

const withoutBars = (rows) => rows.map((row) => row.replace(/ [━╸]+/, ''));

describe('the Budget pane', () => {
  test('adds the catalog up to the figure in the header, and then lists what is left out', async () => {
    const app = await openApp(crowded(), SMALL);
    await app.press('2');
    expect(withoutBars(app.rows())).toEqual([
      '(preamble) 682 682',
      '1 alder 4,647 5,329',
      '2 birch 4,647 9,976',
      '3 cedar 4,647 14,623',
      '(omission notice) 155 14,778',
      'doum 4,643 out',
      'elm 4,639 out',
    ]);
    expect(app.header()).toContain('~3.7k of 4k tokens');
  });

  test('compares windows, and shows where a clamp makes them equal', async () => {
    const screen = await (await openApp(crowded(), SMALL)).press('2');
    expect(screen).toMatch(/WINDOW +unknown +\[32k = 128k = 200k\] +256k +400k = 1m/);
    expect(screen).toMatch(/BUDGET +18,000 +16,000 clamped +20,480 +32,000 clamped/);
    expect(screen).toMatch(/IN \/ OUT +3 \/ 2 +3 \/ 2 +4 \/ 1 +5 \/ 0/);
  });

  test('shows an entry as the model reads it', async () => {
    const app = await openApp(library('a'));
    await app.press('2j');
    expect(app.detail()).toContain('The model reads <available-skill id="a" name="a">');
  });

  test('the cursor follows a pinned skill to the top', async () => {
    const app = await openApp(crowded(), SMALL);
    await app.press('2Gp');
    expect(app.cursor()).toMatch(/^1 ★ elm /);
  });

  test('a cost of five digits is shown whole', async () => {
    const box = library();
    box.skill('user:agents:huge', { description: 'x'.repeat(20_000) });
    const app = await openApp(box, SMALL);
    await app.press('2G');
    expect(app.cursor()).toMatch(/ 20,\d{3} out$/);
  });

  test('says why the catalog is empty', async () => {
    const app = await openApp(library('a'));
    await app.press(' 2');
    expect(app.body()).toContain('no skill is eligible');
  });
});

describe('the window', () => {
  test('+ and - step it, and say what that did', async () => {
    const app = await openApp(crowded(), SMALL);
    await app.press('+');
    expect(app.status()).toBe('200k window: the budget is clamped, and stays the same. M saves this preview.');
    await app.press('+');
    expect(app.status()).toBe('256k window: doum enters whole. M saves this preview.');
    await app.press('-');
    expect(app.status()).toBe('200k window: doum is dropped. M saves this preview.');
    await app.press('---');
    expect(app.status()).toContain('That is the smallest step.');
    expect(app.header()).toContain('32k window');
  });

  test('a typed one is a preview, which changes no command and ends with esc', async () => {
    const box = crowded();
    const app = await openApp(box);
    expect(app.header()).toContain('window unknown (m)');
    await app.press('m300k');
    expect(app.cursor()).toBe('300,000 tokens as typed 300k');
    expect(app.detail()).toContain('doum and elm enter whole');
    await app.press(KEY.enter);
    expect(app.header()).toMatch(/300k window \(preview\) .* of 6k tokens/);
    expect(box.json('budget').budget).toBe(18_000);
    await app.press(`+${KEY.esc}`);
    expect(app.header()).toMatch(/window unknown \(m\) .* of 4\.5k tokens/);
  });

  test('M saves a preview for later commands, and M again forgets it', async () => {
    const box = crowded();
    const app = await openApp(box);
    await app.press(`m300k${KEY.enter}M`);
    expect(app.header()).toMatch(/300k window [^(]* of 6k tokens/);
    expect(box.json('budget').budget).toBe(24_000);
    expect(box.cli('budget').stdout).toContain('saved in the app');
    await app.press('M');
    expect(app.header()).toContain('window unknown (m)');
    expect(box.json('budget').budget).toBe(18_000);
  });

  test("a window that version 0.2.0 stored counts as saved, and forgetting it keeps the other agents'", async () => {
    const box = crowded();
    const picks = {
      version: 1,
      host: 'maka',
      windows: { maka: { contextWindow: 300_000 }, codex: { model: 'gpt-5.5' } },
    };
    const file = box.write('home/.local/state/skilltop/picks.json', JSON.stringify(picks));
    expect(box.json('budget').budget).toBe(24_000);
    const app = await openApp(box, { context: rememberedContext(box.env, 'maka') });
    await app.press('M');
    expect(JSON.parse(fs.readFileSync(file, 'utf8'))).toEqual({ ...picks, windows: { codex: { model: 'gpt-5.5' } } });
  });

  test("the agent's configured model beats a saved window, and the app says so", async () => {
    const box = libraryOf('claude', 'user:claude:a');
    box.write('home/.claude/settings.json', '{ "model": "claude-haiku-4-5" }');
    const app = await openApp(box);
    await app.press(`m50k${KEY.enter}M`);
    expect(app.status()).toContain('its own settings name a model');
    expect(app.header()).toContain('200k window');
    expect(box.json('budget').contextWindow).toBe(200_000);
  });

  test('H keeps the window of the command line, and drops a preview', async () => {
    const app = await openApp(crowded(), { context: { contextWindow: 64_000 } });
    await app.press(`+Hj${KEY.enter}`);
    expect(app.header()).toMatch(/Claude Code .* 64k window [^(]*$/);
    await app.press(`Hk${KEY.enter}`);
    expect(app.header()).toMatch(/Maka .* 64k window [^(]*$/);
  });

  test('a model is picked by name', async () => {
    const app = await openApp(library('a'), { columns: 140 });
    await app.press(`mhaiku 4.5${KEY.enter}`);
    expect(app.header()).toContain('claude-haiku-4-5 200k window');
  });

  test('enter with no match says what to type, and esc changes nothing', async () => {
    const app = await openApp(library('a'), SMALL);
    await app.press(`mzzz${KEY.enter}`);
    expect(app.status()).toContain('No model matches. Type a window such as 128k or 1m.');
    await app.press(KEY.esc);
    expect(app.header()).toContain('128k window');
    expect(app.cursor()).toBe('whole a');
  });
});

describe('an unknown model is named, with the nearest known ones', () => {
  test.each([
    ['claude', 'claude-sonet-4-5', 'claude-sonnet-4-5', 0],
    ['claude', 'claude-opus-4-9', 'claude-opus-4-8', 0],
    ['codex', 'gpt-5.7-sol', 'gpt-5.6-sol', 0],
    ['gemini', 'something-else', 'gem', 0],
    ['mevedel', 'claude-hiaku-4-5', 'claude-haiku-4-5', 2],
  ])('by a command for %s: %s', (host, model, nearest, code) => {
    const run = libraryOf(host).cli('list', '--model', model);
    expect(run.stderr).toMatch(new RegExp(`"${model}" is unknown. Nearest known: .*${nearest}`));
    expect(run.code).toBe(code);
  });

  test.each([
    ['claude', ['sonnet', 'opus[1m]', 'us.anthropic.claude-sonnet-4-5-20250929-v1:0', 'claude-sonnet-4-20250514']],
    ['codex', ['openai/gpt-5.5', 'codex-auto-review']],
    ['gemini', ['auto', 'gemini-2.5-pro']],
  ])('but not an alias or a dated id of %s', (host, models) => {
    const box = libraryOf(host);
    for (const model of models) expect(box.cli('list', '--model', model)).toMatchObject({ code: 0, stderr: '' });
    expect(box.json('budget').unknownModel).toBeUndefined();
  });

  test("also when it comes from the agent's settings, and in the picker", async () => {
    const box = libraryOf('claude', 'user:claude:a');
    box.write('home/.claude/settings.json', '{ "model": "claude-sonet-4-5" }');
    expect(box.json('budget').unknownModel).toBe('claude-sonet-4-5');
    expect(box.cli('budget').stdout).toContain('Nearest known: claude-sonnet-4-5');
    const app = await openApp(box);
    expect(app.header()).toContain('(unknown model)');
    await app.press('mclaude-hiaku-4-5');
    expect(app.body()).toContain('"claude-hiaku-4-5" is unknown. Nearest known: claude-haiku-4-5');
  });
});
