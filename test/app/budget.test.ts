import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { rememberedContext } from '../../src/runtime/catalog/picks.ts';
import { claudeSandbox } from '../hosts/claude-sandbox.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { crowded, library, numbered, SMALL } from './libraries.ts';

const TALL = { ...SMALL, columns: 120, rows: 40 };

/** The names in the list that `budget` prints, with each line in its place. */
const listed = (stdout) =>
  stdout
    .split('\n\n')[0]
    .split('\n')
    .slice(1)
    .map(
      (row) =>
        /^── (.*?) ─*$/.exec(row)?.[1] ??
        row
          .trim()
          .replace(/^\d+ +/, '')
          .split(/ {2}/)[0],
    );

describe('the line where the room ends', () => {
  test('is true for Maka, where a short entry gets in after a long one is skipped', () => {
    const box = crowded();
    box.skill('user:agents:fir');
    expect(listed(box.cli('budget', '--context-window', '128k').stdout)).toEqual([
      ...['(preamble)', '(omission notice)', 'alder', 'birch', 'cedar', 'fir'],
      ...['2 below are dropped', 'doum', 'elm'],
    ]);
  });

  test('follows use for Claude Code, and a name that the user chose to list alone is above it', () => {
    const box = claudeSandbox();
    box.write('home/.claude/settings.json', '{ "skillOverrides": { "chosen": "name-only" } }');
    const used = (usageCount) => ({ usageCount, lastUsedAt: Date.now() });
    box.write('home/.claude.json', JSON.stringify({ skillUsage: { cedar: used(9), birch: used(2) } }));
    for (const id of ['alder', 'birch', 'cedar', 'chosen'])
      box.skill(`user:claude:${id}`, { description: 'x'.repeat(900) });
    const { stdout } = box.cli('budget', '--context-window', '32k');
    const names = listed(stdout);
    const line = names.findIndex((name) => name.endsWith('below lose their description'));
    expect(names.slice(0, line)).toContain('chosen');
    expect(names.slice(line + 1, line + 4)).toEqual(['cedar', 'birch', 'alder']);
    // "- cedar" gets 7 columns, and would need 909, at 3 a token.
    expect(stdout).toMatch(/cedar +name only +~3 +~303 +7 +\d+\n/);
    expect(stdout).toMatch(/chosen +name only +~3 +~3 +8 +\d+\n/);
  });

  test('names the setting where Codex sends no descriptions, whatever the room', async () => {
    const box = libraryOf('codex');
    box.skill('user:agents:alder', { description: 'x'.repeat(400) });
    const app = await openApp(box, TALL);
    await app.press('2');
    expect(app.cursor()).toContain('1 below loses its description');
    expect(app.detail()).toContain('omit_skill_descriptions');
    const [, gets, needs] = /alder +name only .*?(\d+) +(\d+)/.exec(app.body());
    expect(Math.abs(needs - gets - 100)).toBeLessThanOrEqual(1);
  });

  test('is in view when the pane opens, however far down', async () => {
    const app = await openApp(library(...numbered(150)), SMALL);
    await app.press('2');
    expect(app.cursor()).toMatch(/^── \d+ below are dropped ─+$/);
    expect(app.detail()).toContain('Pinned skills get room first');
    expect(app.rows().at(-1)).toContain('dropped 0');
  });
});

test.each(['maka', 'claude', 'codex', 'mevedel'])('what %s would need is what it uses once there is room', (host) => {
  const box = libraryOf(host);
  box.write('home/.codex/config.toml', 'features.omit_skill_descriptions = false\n');
  for (const id of numbered(40))
    box.skill(`user:${host === 'claude' ? host : 'agents'}:${id}`, { description: `${id} `.repeat(45).trim() });
  const roomy = box.cli('budget', '--context-window', '1m').stdout;
  const used =
    /^Uses (~?[\d.]+k) of/m.exec(roomy)?.[1] ??
    `${(box.json('budget', '--context-window', '1m').used / 1000).toFixed(1)}k`;
  expect(roomy).not.toContain('would need');
  expect(box.cli('budget', '--context-window', '32k').stdout).toContain(` would need ${used}.`);
});

describe('the Budget pane', () => {
  test('gives what each group gets and needs, as the command does', async () => {
    const box = crowded();
    box.skill('project:maka:fir', { description: 'x'.repeat(869) });
    const app = await openApp(box, SMALL);
    for (const text of [await app.press('2'), box.cli('budget', '--context-window', '128k').stdout]) {
      expect(text).toContain('Uses ~3.9k of 4k tokens (15,778/16,000 chars). All whole would need ~6.2k.');
      expect(text).toMatch(/Yours +5 +87% +~3.5k +~5.8k +━+╌+ *\n/);
      expect(text).toMatch(/This project +1 +6% +~250 +~250 +━+ *\n/);
    }
    expect(box.json('budget', '--context-window', '128k').tokens).toEqual({ used: 3945, budget: 4000 });
  });

  test('on a short screen it keeps the group that lacks the most, and sums the smallest', async () => {
    const box = library('last');
    box.skill('user:agents:last', { description: 'x'.repeat(20_000) });
    for (const root of ['project:maka', 'project:agents', 'workspace:legacy', 'user:maka'])
      box.skill(`${root}:${root.replace(':', '-')}`);
    const screen = await (await openApp(box, SMALL)).press('2');
    expect(screen).toMatch(/Yours \(~\/.agents\) +1 +0% +0 +~5k +╌+ *\n \(3 others\) +2 /);
  });

  test("windows with the same result share a column, and the user's own is named", async () => {
    const app = await openApp(crowded(), TALL);
    const screen = await app.press('2');
    expect(screen).toMatch(/WINDOW +unknown, 32k-\[128k\]-200k +256k +400k-1m *\n/);
    expect(screen).toMatch(/BUDGET +~4k to ~4.5k +~5.1k +~8k *\n WHOLE +3 +4 +5 *\n DROPPED +2 +1 +0 *\n/);
    await app.press('++++');
    expect(await app.resize(30, 40)).toMatch(/WINDOW +256k +400k-\[1m\]/);
  });

  test('a short screen keeps the total and the windows', async () => {
    const screen = await (await openApp(crowded(), { ...SMALL, rows: 16 })).press('2');
    expect(screen).toMatch(/Uses ~3.7k of 4k tokens.*\n With other context windows.*\n WINDOW .*\[128k\]/);
  });

  test('a window that would do is named, though an unknown one shares its column', () => {
    const box = library();
    for (const id of ['a', 'b']) box.skill(`user:agents:${id}`, { description: 'x'.repeat(8000) });
    expect(box.cli('why', 'b', '--context-window', '128k').stdout).toContain('256k window');
  });

  test('enter on the first row shows the catalog as it is sent', async () => {
    const app = await openApp(library('a', 'b'), TALL);
    await app.press(`2${KEY.enter}`);
    expect(app.body()).toMatch(/The entries below describe.*<available-skill id="a".*<available-skill id="b"/);
  });

  test('shows an entry as the model reads it', async () => {
    const app = await openApp(library('a'));
    await app.press('2G');
    expect(app.detail()).toContain('The model reads <available-skill id="a" name="a">');
  });

  test('the cursor follows a pinned skill to the top', async () => {
    const app = await openApp(crowded(), SMALL);
    await app.press('2Gp');
    expect(app.cursor()).toMatch(/^★ elm +whole/);
  });

  test('the detail has the cost in the exact unit', async () => {
    const box = library();
    box.skill('user:agents:huge', { description: 'x'.repeat(20_000) });
    const app = await openApp(box, SMALL);
    await app.press('2G');
    expect(app.cursor()).toBe('huge dropped 0 ~5k');
    expect(app.detail()).toMatch(/Gets 0 of the 20,\d{3} characters/);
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
    expect(box.cli('budget').stdout).toContain('remembers this window');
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
