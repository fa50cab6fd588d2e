// The reader: a skill's whole file, its other files, and the search in them.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { skillText } from '../support/sandbox.ts';
import { KEY, openApp } from '../support/screen.tsx';
import { library, RAW_CONTROL, sandbox } from './libraries.ts';

const REF = 'user:agents:pdf';
const FIELDS = { name: 'pdf', description: 'About pdf.' };

/** Opens the reader on a library of one skill. */
async function reading(content, files = {}, size = {}) {
  const box = library();
  const folder = path.dirname(box.skill(REF, content));
  for (const [name, text] of Object.entries(files)) box.write(path.join(folder, name), text);
  const app = await openApp(box, size);
  await app.press(KEY.enter);
  return { app, box, folder };
}

/** The rows between the rules, as they are spaced. */
const textOf = (app) =>
  app
    .lines()
    .slice(3, -3)
    .map((line) => line.slice(1).trimEnd());

async function rendered(markdown) {
  const { app } = await reading(skillText(FIELDS, markdown), {}, { rows: 60 });
  const lines = textOf(app);
  // Any powers stand above the frontmatter.
  return lines
    .slice(lines.indexOf('1  ---') + 5)
    .join('\n')
    .trimEnd();
}

const paragraphs = (count) => Array.from({ length: count }, (_, at) => `Step ${at + 1}.`).join('\n\n');
const openFile = (app, name) => app.press(`${KEY.enter}/${name}${KEY.enter}${KEY.enter}`);

describe('the text', () => {
  test('has all the frontmatter as it is written, with its line numbers', async () => {
    const { app } = await reading('---\nname: pdf\n# kept\ndescription: About pdf.\nx-own:\n  deep: [1]\n---\nBody.\n');
    expect(textOf(app).slice(0, 9)).toEqual([
      ...['1  ---', '2  name: pdf', '3  # kept', '4  description: About pdf.', '5  x-own:', '6    deep: [1]', '7  ---'],
      ...['', 'Body.'],
    ]);
    await app.press(KEY.esc);
    expect(app.footer()).toContain('q quit');
  });

  test.each([
    ['Title\n=====\n## *Sub* ##\nsome **bold**\nand `a*b*` \\* &amp;', '# Title\n\n## Sub\n\nsome bold and a*b* * &'],
    ['- a\n  - b\n- [ ] c\n\n3. x\n7. y', '• a\n  • b\n• [ ] c\n\n3. x\n7. y'],
    ['> one\n> two\n>\n> > - three', '┃ one two\n┃\n┃ ┃ • three'],
    ['1. run\n   ```sh\n   if a:\n   \t**b**\n   ```', '1. run\n     sh\n     if a:\n         **b**'],
    ['|a|bb|c|\n|-|-|-|\n|1||3|extra|', 'a  bb  c\n─  ──  ─  ─────\n1      3  extra'],
    [
      '[t](u "hint") ![alt](i.png) [your name] [r][k]\n\n[k]: v',
      't (u "hint") image: alt (i.png) [your name] r (v)\n\n[k]: v',
    ],
    ['<!-- do\nthis -->\n\na <!-- b --> <i hidden>c</i>', '<!-- do\nthis -->\n\na <!-- b --> <i hidden>c</i>'],
    [
      'a\u200bb\u200dc\u{e0041}\ufe01\u3164 \x1b[2J\0 👩‍💻 ❤️',
      'a\\u{200b}b\\u{200d}c\\u{e0041}\\u{fe01}\\u{3164} \\x1b[2J\\x00 👩‍💻 ❤️',
    ],
  ])('renders %j', async (markdown, expected) => {
    expect(await rendered(markdown)).toBe(expected);
  });

  test.each([3, 12])('fits a table of %i long columns to the width, and loses no word', async (count) => {
    const cells = Array.from({ length: count }, (_, at) => `one${at}x two${at}x three${at}x four${at}x five${at}x`);
    const text = await rendered(
      [cells.map(() => 'Head'), cells.map(() => '-'), cells].map((row) => row.join('|')).join('\n'),
    );
    for (const word of cells.join(' ').split(' ')) expect(text).toContain(word);
  });

  test('keeps a readable line length on a wide screen', async () => {
    const { app } = await reading(skillText(FIELDS, 'word '.repeat(200)), {}, { columns: 200, rows: 60 });
    expect(Math.max(...textOf(app).map((line) => line.trim().length))).toBe(99);
  });

  const plain = skillText(FIELDS, '# Título\n\n- one\n- two');
  test.each([
    ['CRLF', Buffer.from(plain.replaceAll('\n', '\r\n')), 'SKILL.md'],
    ['a BOM', Buffer.from(`\ufeff${plain}`), 'byte order mark'],
    ['UTF-16', Buffer.from(`\ufeff${plain.replaceAll('\n', '\r\n')}`, 'utf16le'), 'UTF-16'],
    ['UTF-16 without a BOM', Buffer.from(plain, 'utf16le').swap16(), 'UTF-16'],
  ])('is the same with %s', async (_, bytes, told) => {
    const { app } = await reading(bytes);
    expect(app.body()).toMatch(/1 --- 2 name: pdf 3 description: About pdf. 4 --- # Título • one • two$/);
    expect(app.status()).toContain(told);
  });

  test.each([
    ['one line of 1 MB', `${'x'.repeat(1e6)} END`],
    ['deep quotes', `${'>'.repeat(20_000)} END`],
    ['deep lists', `${'- '.repeat(20_000)} END`],
    ['deep emphasis', `${'*'.repeat(2400)}a${'*'.repeat(2400)} END`],
    ['unclosed brackets', `${'[a]('.repeat(50_000)} END`],
  ])('can be read to its end past %s', async (_, body) => {
    const { app } = await reading(skillText(FIELDS, body));
    expect((await app.press('G')).replace(/[\s┃]/g, '')).toContain('END');
  });
});

describe('which rows open', () => {
  test('an invalid skill, under the cause', async () => {
    const { app } = await reading('---\nname: pdf\ndescription: [open\n---\nStill here.\n');
    expect(app.body()).toMatch(/^Line \d: .* 3 description: \[open 4 --- Still here.$/);
  });

  test('an unseen skill, with its files', async () => {
    const box = library();
    box.write(path.join(box.rootOf('user:agents'), 'repo/skills/deep/SKILL.md'), skillText(FIELDS, 'Far down.'));
    box.write(path.join(box.rootOf('user:agents'), 'repo/skills/deep/more.txt'), '');
    const app = await openApp(box);
    await app.press(`/is:unseen${KEY.enter}G${KEY.enter}`);
    expect(app.body()).toMatch(/1 other file: more.txt .* Far down.$/);
  });

  test('a command, without the commands beside it', async () => {
    const box = sandbox('claude');
    for (const name of ['zz-ship', 'other'])
      box.write(path.join(box.home, `.claude/commands/${name}.md`), `Do ${name}.`);
    const app = await openApp(box);
    await app.press(`/zz-ship${KEY.enter}G${KEY.enter}${KEY.enter}`);
    expect([app.body(), app.status()]).toEqual(['Do zz-ship.', 'The skill has no other files.']);
  });

  test('a bundled skill says that it has no file', async () => {
    const app = await openApp(sandbox('claude'));
    await app.press(`/scope:bundled${KEY.enter}G${KEY.enter}`);
    expect(app.status()).toContain('has no file to read');
  });

  test.each(['2', '5'])('the skill of a row in pane %s', async (pane) => {
    const app = await openApp(library('pdf'));
    await app.press(`${pane}/pdf${KEY.enter}G${KEY.enter}`);
    expect(app.body()).toMatch(/^1 --- .* Do the thing.$/);
  });
});

describe('moving and searching', () => {
  test('the keys of a pager scroll it, and it says where it is', async () => {
    const { app } = await reading(skillText(FIELDS, paragraphs(200)));
    const moves = { j: '2-19', ' ': '20-37', G: '387-404', k: '386-403', b: '368-385', g: '1-18' };
    for (const [key, lines] of Object.entries(moves)) expect(await app.press(key)).toContain(`lines ${lines} of 404`);
  });

  test('a new width keeps the place', async () => {
    const { app } = await reading(skillText(FIELDS, `${'word '.repeat(400)}\n\n${paragraphs(40)}`));
    await app.press('G');
    const top = app.body().slice(0, 16);
    await app.resize(40, 24);
    expect(app.body().slice(0, 16)).toBe(top);
  });

  test('a search counts its matches, and n and N go round them', async () => {
    const { app } = await reading(skillText(FIELDS, paragraphs(200)));
    await app.press(`/STEP 15${KEY.enter}`);
    for (const [key, step, number] of [
      ['n', 150, 2],
      ['N', 15, 1],
      ['N', 159, 11],
      ['n', 15, 1],
    ]) {
      await app.press(key);
      expect([app.cursor(), app.status()]).toEqual([`Step ${step}.`, `/STEP 15 ${number} of 11 matches`]);
    }
  });

  test('it finds a phrase across a line break and emphasis, and marks just that', async () => {
    const { app } = await reading(skillText(FIELDS, `${'x'.repeat(72)} red **fox** (a+b) red fox`));
    await app.press(`/red fox${KEY.enter}`);
    expect(app.status()).toBe('/red fox 1 of 2 matches');
    expect(app.frame()).toContain('\x1b[33m\x1b[7mred fox\x1b[27m');
    await app.press(`/(a+b${KEY.enter}`);
    expect(app.status()).toBe('/(a+b 1 match');
  });

  test('a search that is cancelled goes back to where it began', async () => {
    const { app } = await reading(skillText(FIELDS, paragraphs(200)));
    expect(await app.press('jj/step 180')).toContain('Step 180.');
    expect(await app.press(KEY.esc)).toContain('lines 3-20 of');
  });
});

describe('the other files', () => {
  test('open in place, and esc goes back to where you were', async () => {
    const files = { 'docs/forms.md': '# Forms\n\n- **one**', 'run.py': '# **raw**\n\tpass\x1b[2J\n' };
    const { app } = await reading(skillText(FIELDS, paragraphs(50)), files);
    expect(app.body()).toContain('2 other files: docs/ run.py');
    await app.press(`jjj${KEY.enter}${KEY.enter}`);
    expect(app.body()).toBe('# Forms • one');
    await app.press(`${KEY.esc}j${KEY.enter}`);
    expect(textOf(app).slice(0, 2)).toEqual(['1  # **raw**', '2      pass\\x1b[2J']);
    expect(app.screen()).not.toMatch(RAW_CONTROL);
    await app.press(KEY.esc);
    expect(app.cursor()).toContain('run.py');
    expect(await app.press(KEY.esc)).toContain('lines 4-21 of');
  });

  test.each([
    ['huge', (file) => fs.truncateSync(file, 2 ** 30), 'it has 1 GiB, and the limit is 2 MiB'],
    ['long', (file) => fs.writeFileSync(file, '\n'.repeat(100_001)), 'the limit is 100,000 lines'],
    ['binary', (file) => fs.writeFileSync(file, '\x89PNG\r\n\x1a\n\0\0\0\rIHDR', 'latin1'), 'it is binary'],
    ['a FIFO', (file) => fs.rmSync(file) ?? execFileSync('mkfifo', [file]), 'is a pipe'],
    ['a loop', (file) => fs.rmSync(file) ?? fs.symlinkSync('odd', file), 'in a loop'],
    ['a way out', (file, box) => fs.rmSync(file) ?? fs.symlinkSync(box.write('key', 'SECRET'), file), 'a link out of'],
    ['a way up', (file) => fs.rmSync(file) ?? fs.symlinkSync('..', file), 'a link out of'],
  ])('one that is %s is refused', async (_, make, told) => {
    const { app, box, folder } = await reading({}, { odd: '' });
    make(path.join(folder, 'odd'), box);
    expect(await openFile(app, 'odd')).not.toContain('SECRET');
    expect(app.status()).toContain(told);
    expect(app.cursor()).toContain('odd');
  });

  test('a crowded folder is one row, and each of its files can be reached', async () => {
    const files = Object.fromEntries(Array.from({ length: 600 }, (_, at) => [`data/${1000 + at}.txt`, `is ${at}`]));
    const { app } = await reading({}, files);
    await app.press(KEY.enter);
    expect(app.rows()).toEqual(['data/ folder']);
    await app.press(`${KEY.enter}G${KEY.enter}`);
    expect(app.body()).toBe('1 is 599');
  });

  test('e edits the file that is open, as a change that can be undone', async () => {
    const { app, box, folder } = await reading({}, { 'notes.md': 'Old.\n' });
    vi.stubEnv('VISUAL', 'echo New. >');
    onTestFinished(() => vi.unstubAllEnvs());
    await openFile(app, 'notes');
    await app.press('e');
    expect(app.body()).toBe('New.');
    expect(box.cli('undo').code).toBe(0);
    expect(fs.readFileSync(path.join(folder, 'notes.md'), 'utf8')).toBe('Old.\n');
  });
});
