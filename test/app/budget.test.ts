import { describe, expect, test } from 'vitest';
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
    expect(app.header()).toContain('14,778/16,000 chars');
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
    expect(app.status()).toBe('200k window: the budget is clamped, and stays the same.');
    await app.press('+');
    expect(app.status()).toBe('256k window: doum enters the catalog.');
    await app.press('-');
    expect(app.status()).toBe('200k window: doum leaves the catalog.');
    await app.press('---');
    expect(app.status()).toContain('That is the smallest step.');
    expect(app.header()).toContain('32k window');
  });

  test('a typed one is previewed, applied and remembered', async () => {
    const box = crowded();
    const app = await openApp(box);
    expect(app.header()).toContain('window unknown (m)');
    await app.press('m300k');
    expect(app.cursor()).toBe('300,000 tokens as typed 300k');
    expect(app.detail()).toContain('doum and elm enter the catalog');
    await app.press(KEY.enter);
    expect(app.header()).toMatch(/300k window .*\/24,000 chars/);
    expect(box.json('budget').budget).toBe(24_000);
  });

  test('a model is picked by name', async () => {
    const app = await openApp(library('a'), { columns: 140 });
    await app.press(`mhaiku 4.5${KEY.enter}`);
    expect(app.header()).toContain('Claude Haiku 4.5 200k window');
  });

  test('enter with no match says what to type, and esc changes nothing', async () => {
    const app = await openApp(library('a'), SMALL);
    await app.press(`mzzz${KEY.enter}`);
    expect(app.status()).toContain('No model matches. Type a window such as 128k or 1m.');
    await app.press(KEY.esc);
    expect(app.header()).toContain('128k window');
    expect(app.cursor()).toBe('advertised a user');
  });
});
