import path from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { COMMANDS as KEYS } from '../../src/app/tui/keymap.ts';
import { HOSTS } from '../support/hosts.ts';
import { KEY, openApp, paste } from '../support/screen.tsx';
import { everyCommand, runEach } from './commands.ts';
import { furnished } from './furnished.ts';

const NOISE = 'n\x1b]0;t\x07\x9b\b\x7f\r\u202e\u2066\u200fz';
const SPELLED = '\\u{202e}';
const FOREIGN = ['日本語', '👩‍💻', 'שלום', 'مرحبا'];

// biome-ignore lint/suspicious/noControlCharactersInRegex: skilltop's own colours, progress line and prompt
const OWN = /\r?\x1b\[[\d;]*[mGJK]|\r\n/g;
const RAW = /.{0,30}(?:[^\P{Cc}\n\t]|\p{Bidi_Control}).{0,10}/gu;
const rawIn = (text) => text.replace(OWN, '').match(RAW) ?? [];

/** `named` is the skill with the worst name that the host takes. */
async function noisy(host) {
  const box = await furnished(host, { word: NOISE });
  const root = path.dirname(path.dirname(box.file));
  const names = [NOISE, 'n\u202ez', 'alpha'];
  for (const name of names) {
    box.skill(box.refOf(name), box.text(name));
    box.write(path.join(box.home, '.agents/skills', name, 'SKILL.md'), `${box.text(name)}Copy ${NOISE}\n`);
  }
  box.skill(box.refOf('raw'), `---\nname: raw\ndescription: Use when: ${NOISE}\n${NOISE}: [\n---\n${NOISE}\n`);
  box.skill(box.refOf('foreign'), { description: FOREIGN.join(' ') });
  box.write(path.join(root, `${NOISE}.md`), box.text(NOISE));
  box.write(path.join(root, `lower${NOISE}/skill.md`), box.text(NOISE));
  box.link(NOISE, path.join(root, `broken${NOISE}`));
  const { skills } = (await box.view()).inventory;
  const named = names
    .map((name) => box.refOf(name))
    .find((ref) => skills.some((each) => each.ref === ref && each.valid));
  return { ...box, named };
}

const rawAmong = (runs) => runs.flatMap(({ args, stdout, stderr }) => rawIn(stdout + stderr).map((raw) => [args, raw]));

describe.each(HOSTS)('$label', (host) => {
  test('no command sends a control character to the terminal', async () => {
    const box = await noisy(host);
    const runs = runEach(box, [
      ['why', box.refOf('foreign')],
      ['why', box.refOf('raw')],
      ['doctor', '--fix'],
      ['diff', box.named, box.refOf('raw')],
      ['prepare', '--skill', box.ref, NOISE],
      ...everyCommand(box, box.named, { flags: false }),
      ['budget', '--catalog'],
      ['list', '--json'],
    ]);
    expect(rawAmong(runs)).toEqual([]);
    for (const word of FOREIGN) expect(runs[0].stdout).toContain(word);
    expect(runs.filter(({ stdout }) => stdout.includes(SPELLED)).length).toBeGreaterThan(5);
    expect(runs.filter(({ stdout }) => stdout.includes('[y/N]'))).not.toEqual([]);
  });

  test('no pane or dialog does', async () => {
    const box = await noisy(host);
    vi.stubEnv('VISUAL', 'false');
    onTestFinished(vi.unstubAllEnvs);
    const app = await openApp(box, { columns: 120, rows: 30, dryRun: true });
    const frames = [];
    const press = async (...keys) => {
      for (const key of keys) frames.push([key, await app.press(key), app.frame()]);
    };
    for (const pane of '12345') await press(pane, 'G');
    const toNamed = `1/${paste(box.named.at(-1) === 'z' ? 'z' : 'alpha')}${KEY.enter}`;
    await press('5', 'g', 's', 'n', toNamed, KEY.enter, KEY.enter);
    const allKeys = [...new Set(KEYS.map(({ keys: [key] }) => key))];
    for (const key of allKeys.filter((key) => /^[^\dq/jkgG]$/.test(key))) {
      await press(key);
      if (/^enter|^esc|esc (back|cancel|close)/.test(app.footer())) await press(paste(NOISE), `${KEY.esc}\0`);
    }
    await press(`I${paste(box.source)}${KEY.enter}`, `${KEY.esc}\0`);
    expect(frames.flatMap(([key, , frame]) => rawIn(frame).map((raw) => [key, raw]))).toEqual([]);
    expect(frames.filter(([, screen]) => screen.includes(SPELLED)).length).toBeGreaterThan(10);
  });
});

test('no flag and no JSON does', async () => {
  const box = await noisy(HOSTS[0]);
  const flagged = everyCommand(box, box.named).filter(([, second]) => second?.startsWith('--'));
  const asJson = everyCommand(box, box.named, { flags: false }).map((line) => ['--json', ...line]);
  expect(rawAmong(runEach(box, [...asJson, ...flagged]))).toEqual([]);
});

test('no complaint about the command line does', async () => {
  const box = await noisy(HOSTS[0]);
  const [{ stdout: help }] = runEach(box, [['--help', '--host', 'all']]);
  const valued = help.match(/--[\w-]+(?= <)/g);
  const runs = runEach(box, [
    [NOISE],
    [`--${NOISE}`],
    ['help', NOISE],
    ['list', '--sort', NOISE],
    ['list', `status:${NOISE}`],
    ['search', 'a', '--limit', NOISE],
    ['set', NOISE, NOISE, '--host', 'claude'],
    ...valued.map((option) => ['budget', option, NOISE]),
    ...everyCommand(box, `${NOISE}:x:${NOISE}`, { flags: false, undoing: false }),
    ...['budget', 'completion', 'install', 'new', 'undo'].map((name) => [name, NOISE]),
  ]);
  expect(rawAmong(runs)).toEqual([]);
  expect(runs.filter(({ stderr }) => stderr.includes(SPELLED)).length).toBeGreaterThan(20);
});
