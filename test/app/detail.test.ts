import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { alone, claudeSandbox } from '../hosts/claude-sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { library } from './libraries.ts';

const MISREAD = '---\ndescription: Writes the #release notes.\n---\nBody.\n';

function claude(budget = undefined) {
  const box = claudeSandbox();
  box.settle('user', alone(budget));
  return box;
}

/** Puts the cursor on the one row that matches. */
const goTo = (app, filter) => app.press(`/${filter}${KEY.enter}G`);

describe('a broken skill', () => {
  test.each(['1', '2'])(
    'in pane %s says what the model reads, and r repairs it after showing the diff',
    async (pane) => {
      const box = claude();
      const file = box.skill('user:claude:notes', MISREAD);
      const app = await openApp(box);
      await app.press(pane);
      await goTo(app, 'notes');
      expect(app.detail()).toMatch(/^notes Misread .* reads only "Writes the"\. Line 2: .* r repairs it/);
      expect(await app.press('r')).toContain('+description: "Writes the #release notes."');
      expect(fs.readFileSync(file, 'utf8')).toBe(MISREAD);
      await app.press(KEY.enter);
      expect(app.status()).toContain('Repaired notes: it becomes whole.');
      await app.press('u');
      expect(app.status()).toContain('it is now misread');
      expect(fs.readFileSync(file, 'utf8')).toBe(MISREAD);
    },
  );

  test('one that is mended and then lacks room is told so, and no longer counts as broken', async () => {
    const box = claude(30);
    box.skill('user:claude:notes', MISREAD);
    const app = await openApp(box);
    await app.press(`r${KEY.enter}`);
    expect(app.status()).toContain('It is mended, but the budget now cuts it. f makes room.');
    expect(app.screen()).toContain('Broken 1 mended');
  });

  test('a misread one is whole in no count', async () => {
    const box = claude();
    box.skill('user:claude:notes', MISREAD);
    box.add('user:claude:fine', 'Is fine.');
    const app = await openApp(box);
    await app.press('X');
    expect(app.body()).toMatch(/Before 1 whole;.* After 1 whole;/);
  });

  test('an unseen one is renamed by r', async () => {
    const box = library();
    const file = box.fileOf('user:agents:lower');
    box.write(file.replace('SKILL.md', 'skill.md'), '---\nname: lower\ndescription: Is low.\n---\n');
    const app = await openApp(box);
    await goTo(app, 'lower');
    expect(app.detail()).toContain('r repairs it: rename it to SKILL.md');
    await app.press(`r${KEY.enter}`);
    expect(fs.existsSync(file)).toBe(true);
  });

  test('r on their group repairs those that are invalid too, as one change', async () => {
    const box = library('sound');
    box.skill('project:maka:near');
    box.skill('user:agents:colon', '---\nname: colon\ndescription: Use when: asked\n---\n');
    box.skill('user:agents:notes', MISREAD.replace('\n', '\nname: notes\n'));
    const app = await openApp(box);
    await app.press('g');
    expect(app.cursor()).toContain('Broken');
    expect(await app.press('r')).toContain('Repair 2 files?');
    await app.press(KEY.enter);
    expect(box.json('list').counts).toMatchObject({ whole: 4, broken: 0 });
  });

  test('one without a repair names e, and r says so too', async () => {
    const box = library();
    box.skill('user:agents:bare', '---\nname: bare\n---\n');
    const app = await openApp(box);
    await goTo(app, 'bare');
    expect(app.detail()).toMatch(/^bare Invalid Maka skips it\..* e edits the file/);
    await app.press('r');
    expect(app.status()).toBe('skilltop has no repair for that. e opens the file.');
  });
});

describe('at 80x24', () => {
  const LONG = 'acquire-codebase-knowledge';

  function crowdedOut() {
    const box = claude(1100);
    box.add(`user:claude:${LONG}`, 'word '.repeat(200).trim());
    for (const id of ['brand-guidelines', 'canvas-design', 'doc-coauthoring'])
      box.add(`user:claude:${id}`, 'x '.repeat(50));
    return box;
  }

  test('a long description leaves the what-ifs in view, on one line each', async () => {
    const app = await openApp(crowdedOut());
    await goTo(app, LONG);
    expect(app.detail()).toMatch(/The model reads (word )+\(\d+ more lines\) ~/);
    const lines = app.lines().map((line) => line.split('│')[1]?.trim());
    expect(lines).toEqual(
      expect.arrayContaining(['If you press', 'space  off: 3 become whole', 'n  name only: 3 become whole']),
    );
  });

  test("a switch's notice takes two lines, and names its skill once", async () => {
    const app = await openApp(crowdedOut());
    await goTo(app, LONG);
    await app.press(' ');
    expect(app.status()).toBe(
      `Disabled ${LONG}: 3 others become whole. In .claude/settings.local.json. It holds in this project only. u to undo`,
    );
    expect(app.lines().at(-4)).toMatch(/^─/);
  });
});
