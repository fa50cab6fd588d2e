// Whatever reaches the terminal and is no deliberate key must change no file.
import fs from 'node:fs';
import { describe, expect, test, vi } from 'vitest';
import { library, numbered, underReview } from '../app/libraries.ts';
import { CLI } from '../support/built.mjs';
import { cursorOn, opened, start } from './start.ts';

const ESC = '\x1b';
const FORMS = ['forms', 'pdf', 'query'];

/** Keys are handled in order, so once ctrl+c has ended the app, all before it has had its effect. */
async function expectNoWrite(app, box) {
  app.press('\x03');
  expect((await app.exited).exitCode).toBe(0);
  expect(fs.existsSync(box.stateFile)).toBe(false);
}

/** Sends each key in a read of its own, after the screen has answered the one before. */
async function typeEach(app, ...steps) {
  for (const [keys, answer] of steps) {
    app.press(keys);
    await app.until(answer);
  }
}

describe('alt and a key', () => {
  test.each([
    ['a letter', 'y'],
    ['backspace', '\x7f'],
    ['enter', '\r'],
    ['an arrow', `${ESC}[D`],
  ])('with %s leaves the filter open', async (_name, key) => {
    const box = library(...FORMS);
    const app = await opened(box);
    await typeEach(app, ['/forms', '1 match']);
    app.press(ESC + key);
    await typeEach(app, [' zz', /\/forms zz +0 matches/]);
    await expectNoWrite(app, box);
  });

  test('is no command in a list or a dialog', async () => {
    const box = library(...FORMS);
    const app = await opened(box);
    await typeEach(
      app,
      [`${ESC}p`, 'alt+p is not a key'],
      [`${ESC} `, 'alt+space is not a key'],
      [`${ESC}[3;3~`, 'alt+delete is not a key'],
      ['a', '3 marked'],
      [' ', 'Disable 3 skills?'],
      [`${ESC}y`, /Disable 3 skills\?.*Press enter to apply/s],
    );
    await expectNoWrite(app, box);
  });
});

describe('a paste without bracket codes', () => {
  test.each(['a quick note\n', 'a \r', 'please pin\r', '    indented', 'ok', 'but no\r', '1 2 3\r', 'mop\r '])(
    '%j writes nothing from the list',
    async (text) => {
      const box = library(...FORMS);
      const app = await opened(box);
      await typeEach(app, [text, /paste/]);
      await expectNoWrite(app, box);
    },
  );

  test.each(['some words\r', 'y\n', '\r\r', 'jj\r', '/nope \r'])('%j does not answer a dialog', async (text) => {
    const box = library(...FORMS);
    const app = await opened(box);
    await typeEach(app, ['a', '3 marked'], [' ', 'Disable 3 skills?'], [text, /Disable 3 skills\?.*paste/s]);
    await expectNoWrite(app, box);
  });

  test('of several lines goes into an open filter whole', async () => {
    const box = library(...FORMS);
    const app = await opened(box);
    await typeEach(app, ['/', 'is:broken'], ['about\r pdf\r', /\/about pdf +1 match/]);
    await expectNoWrite(app, box);
  });
});

describe('keys that only arrive together still count', () => {
  test('a held key, a typed filter, and switches between moves', async () => {
    const box = library(...numbered(30));
    const app = await opened(box);
    await typeEach(
      app,
      ['j'.repeat(20), cursorOn('skill-21')],
      [' j ', 'Disabled skill-22'],
      ['/about skill-07', '1 match'],
      ['\r', 'q quit'],
      [' ', 'Disabled skill-07'],
    );
    const disabled = Object.entries(box.readState().skills).filter(([, { enabled }]) => !enabled);
    expect(disabled.map(([ref]) => ref.slice(-2)).sort()).toEqual(['07', '21', '22']);
  });
});

describe("the terminal's reports and replies", () => {
  const REPORTS = {
    'X10 mouse': `${ESC}[M pu`,
    'SGR mouse': `${ESC}[<2;12;5M${ESC}[<2;12;5m`,
    'urxvt mouse': `${ESC}[32;12;5M`,
    focus: `${ESC}[I${ESC}[O`,
    'a mode report': `${ESC}[?2026;2$y`,
    'device attributes': `${ESC}[?64;1;2;6;9;15;16;17;18;21;22;28;29;30;31;32;33;34;35;36;37;38;39;40;41;42c`,
    'a colour, ended by a bell': `${ESC}]11;rgb:1e1e/1e1e/1e1e\x07`,
    'a title, ended by ST': `${ESC}]lup to date${ESC}\\`,
    "the terminal's version": `${ESC}P>|tmux 3.3a${ESC}\\`,
    'a graphics reply': `${ESC}_Gi=1;no such op${ESC}\\`,
  };

  /** In a filter, any byte that gets through shows. */
  async function inFilter() {
    const box = library(...FORMS);
    const app = await opened(box);
    await typeEach(app, ['/x', '0 matches']);
    return { box, app };
  }
  const holds = (text) => (screen) => screen.split('\n').at(-2).trim().split(' ')[0] === `/${text}`;

  test.each(Object.entries(REPORTS))('%s is no key, wherever a read cuts it', async (_name, report) => {
    const { box, app } = await inFilter();
    // A cut right after an escape byte is a matter of timing, and has a test of its own.
    for (let cut = 2; cut <= report.length; cut++) {
      if (report[cut - 1] === ESC) continue;
      // The answer to the letter before it shows that the first part has been read.
      await typeEach(app, [`a${report.slice(0, cut)}`, holds('xa')], [`${report.slice(cut)}\x7f`, holds('x')]);
    }
    await expectNoWrite(app, box);
  });

  test('an X10 report does not switch or pin, also with bytes that are not UTF-8', async () => {
    const box = library(...FORMS);
    const app = await opened(box);
    for (const position of ['p!', '\xc3\xa9', '\xff\xc3']) app.press(Buffer.from(`${ESC}[M ${position}`, 'latin1'));
    await typeEach(app, ['j', cursorOn('pdf')]);
    await expectNoWrite(app, box);
  });

  test('the rest of a report that comes after its escape byte has passed for esc is no key', async () => {
    const box = library(...FORMS);
    const app = await opened(box);
    await typeEach(app, [ESC, 'nothing to go back from'], ['[M p!j', cursorOn('pdf')]);
    await expectNoWrite(app, box);
  });
});

describe('keys typed while the app is not on screen', () => {
  test.each([' ', 'p', 'j \r'])('%j before the first frame does nothing', async (keys) => {
    const box = library(...FORMS);
    const go = `${box.top}/go`;
    const script = `echo waiting; until [ -e "${go}" ]; do sleep 0.05; done; exec "$@"`;
    // The scan has ended before the first frame, as with a warm cache, so that a switch would find its row.
    const preload = box.write(
      'preload.mjs',
      `const scanned = new Promise((resolve) => process.on('worker', (worker) => worker.once('message', resolve)));
      const { instantiate } = WebAssembly;
      WebAssembly.instantiate = (...args) => scanned.then(() => instantiate(...args));`,
    );
    const command = ['/bin/sh', '-c', script, 'sh', process.execPath, '--import', preload, CLI];
    const app = start(box, { command, env: { PATH: process.env.PATH } });
    await app.until('waiting');
    app.press(keys);
    // The terminal's echo shows that the keys are in its queue.
    await vi.waitFor(() => expect(app.output().split('waiting\r\n')[1]).toBeTruthy());
    box.write(go, '');
    await app.until(cursorOn('forms'));
    await typeEach(app, ['j', cursorOn('pdf')]);
    await expectNoWrite(app, box);
  });

  test.each([
    ['while the editor closes', 'e', ' '],
    ['just after e', 'ej ', '-'],
  ])('those typed %s do nothing', async (_when, opening, late) => {
    const box = library(...FORMS);
    const go = `${box.top}/go`;
    const editor = box.write('editor.sh', `echo editing; until [ -e "${go}" ]; do sleep 0.05; done`);
    const app = await opened(box, { env: { PATH: process.env.PATH, EDITOR: `sh ${editor}` } });
    await typeEach(app, [opening, 'editing']);
    app.press(late);
    await vi.waitFor(() => expect(app.output().split('editing\r\n')[1]).toBeTruthy());
    box.write(go, '');
    await app.until(cursorOn('forms'));
    await typeEach(app, ['j', cursorOn('pdf')]);
    await expectNoWrite(app, box);
  });
});

describe('a change to what is out of sight asks first', () => {
  test.each([
    ['in the Inventory', '1', ' '],
    ['for one agent', '5', ' '],
    ['for all agents', '5', 'A'],
  ])('one marked row that is scrolled away, %s', async (_where, pane, key) => {
    const box = library(...numbered(40));
    const app = await opened(box);
    await typeEach(
      app,
      [pane, pane === '5' ? 'catalog tokens' : 'VERDICT'],
      ['x', '1 marked'],
      ['G', cursorOn('skill-40')],
      [key, /Disable skill-01.*\?/],
    );
    await expectNoWrite(app, box);
  });

  test('D in Review', async () => {
    const box = underReview();
    const app = await opened(box);
    await typeEach(app, ['3', 'VS WINNER'], ['D', 'enter apply']);
    expect(box.readState().schemaVersion).toBe(1);
  });
});
