import fs from 'node:fs';
import { describe, expect, it } from 'vitest';
import { claudeSandbox } from './claude-sandbox.ts';

const DAY_MS = 86_400_000;
const LOGIN = 'home/.claude/.credentials.json';

/** The width of each bundled entry that is sent, by id and in order. */
const sent = async (box, context = {}) =>
  Object.fromEntries(
    (await box.view(context)).report.decisions
      .filter(({ ref, rank }) => rank && ref.startsWith('bundled:'))
      .sort((a, b) => a.rank - b.rank)
      .map(({ id, cost }) => [id, cost]),
  );

const without = (widths, ...ids) => Object.fromEntries(Object.entries(widths).filter(([id]) => !ids.includes(id)));

function after(widths, id, added) {
  const entries = Object.entries(widths);
  return Object.fromEntries(
    entries.flatMap((entry) => (entry[0] === id ? [entry, ...Object.entries(added)] : [entry])),
  );
}

async function machine() {
  const box = claudeSandbox();
  const usual = await sent(box);
  /** Logs a session with entries of these widths. By default it is newer than every file. */
  function log(widths, { version = '2.1.358', age = -60_000, credential = undefined, cwd = box.project } = {}) {
    const content = Object.entries(widths).map(([id, width]) => `- ${id}: `.padEnd(width, 'x'));
    const attachment = { type: 'skill_listing', isInitial: true, content: content.join('\n') };
    const records = [
      ...(credential ? [{ type: 'api-request-route', credential }] : []),
      { type: 'attachment', attachment, cwd, version, timestamp: new Date(Date.now() - age).toISOString() },
    ];
    const file = `home/.claude/projects/${cwd.replace(/[^a-z0-9]/gi, '-')}/session.jsonl`;
    box.write(file, records.map((record) => `${JSON.stringify(record)}\n`).join(''));
  }
  const logIn = (subscriptionType) =>
    box.writeJson(LOGIN, { claudeAiOauth: { accessToken: 'SECRET', subscriptionType } });
  const max = after(usual, 'loop', { schedule: 463 });
  return { box, log, logIn, usual, max, pro: without(max, 'workflow-authoring') };
}

describe('a login', () => {
  it('adds schedule, and on the Pro plan leaves workflows to be asked for', async () => {
    const { box, logIn, usual, max, pro } = await machine();
    logIn('max');
    expect(Object.entries(await sent(box))).toEqual(Object.entries(max));
    logIn('pro');
    expect(await sent(box)).toEqual(pro);
    box.settle('user', { enableWorkflows: true });
    expect(await sent(box)).toEqual(max);
    box.env.variables = { ANTHROPIC_API_KEY: 'SECRET' };
    expect(await sent(box)).toEqual(usual);
    expect(JSON.stringify((await box.view()).inventory)).not.toContain('SECRET');
  });

  it('that only a log shows is learnt from it, also after the settings change', async () => {
    const { box, log, pro } = await machine();
    log(pro, { age: DAY_MS });
    box.settle('local', { skillOverrides: { other: 'off' } });
    expect(await sent(box)).toEqual(pro);
    expect(box.host.agreement(await box.view()).differences).toEqual([]);
  });

  it('gives way to a later log of the same login', async () => {
    const { box, log, logIn, max } = await machine();
    logIn('pro');
    log(max, { credential: 'login' });
    expect(await sent(box)).toEqual(max);
  });

  it('beats the log of an earlier one', async () => {
    const { box, log, logIn, usual, max, pro } = await machine();
    log(after(usual, 'run', { 'for-keys': 50 }), { age: DAY_MS, credential: 'key' });
    logIn('max');
    expect(await sent(box)).toEqual(max);
    log(pro, { age: DAY_MS, credential: 'login' });
    expect(await sent(box)).toEqual(max);
    fs.rmSync(box.at(LOGIN));
    box.env.platform = 'linux';
    expect(await sent(box)).toEqual(usual);
    box.env.platform = 'darwin';
    expect(await sent(box)).toEqual(pro);
  });
});

describe('a logged listing', () => {
  it('adds, resizes and removes bundled skills, and only commands among them lose their text', async () => {
    const { box, log, usual } = await machine();
    const newer = { ...after(without(usual, 'simplify'), 'loop', { novel: 500 }), dataviz: 900, review: 80 };
    log(newer, { version: '2.2.0' });
    expect(Object.entries(await sent(box))).toEqual(Object.entries(newer));
    expect(await sent(box, { contextWindow: 1000 })).toMatchObject({ novel: 500, review: 8 });
    await box.apply({ action: 'disable', refs: ['bundled:claude:novel'] });
    expect(await sent(box)).not.toHaveProperty('novel');
  });

  it.each([
    ['is recent', {}, undefined, true],
    ['is a month old', { age: 30 * DAY_MS }, undefined, false],
    ['was followed by an update', {}, '2.1.358', false],
  ])('of an older version that %s', async (_, more, lastReleaseNotesSeen, isLearnt) => {
    const { box, log, usual } = await machine();
    const older = { ...after(usual, 'run', { retired: 70 }), loop: 100 };
    box.writeJson('home/.claude.json', { lastReleaseNotesSeen });
    log(older, { version: '2.1.99', ...more });
    expect(await sent(box)).toEqual(isLearnt ? older : usual);
  });

  it('keeps a skill that was only switched off, here or in the logged project', async () => {
    const { box, log, usual } = await machine();
    const off = { skillOverrides: { simplify: 'off' } };
    box.writeJson('other/.claude/settings.json', off);
    log(without(usual, 'simplify'), { cwd: box.at('other') });
    expect(await sent(box)).toEqual(usual);

    fs.rmSync(box.at('home/.claude/projects'), { recursive: true });
    box.settle('local', off);
    log(without(usual, 'simplify'), { age: 60_000 });
    expect((await box.row('bundled:claude:simplify')).reason).toBe('disabled');
    await box.apply({ action: 'enable', refs: ['bundled:claude:simplify'] });
    expect(await sent(box)).toEqual(usual);
  });

  it('takes nothing away if it has none of the usual skills', async () => {
    const { box, log, usual } = await machine();
    log({ mine: 30, 'plugin-authoring': 275 });
    expect(await sent(box)).toEqual(usual);
  });

  it.each([[['gone']], [['run', 'zebra']], [['dataviz', 'zebra']], [['dataviz']]])(
    'does not take the deleted skills %j for bundled ones',
    async (ids) => {
      const { box, log, usual } = await machine();
      log({ ...Object.fromEntries(ids.map((id) => [id, 30])), ...without(usual, ...ids), 'server:prompt': 30 });
      expect(Object.entries(await sent(box))).toEqual(Object.entries(usual));
    },
  );
});
