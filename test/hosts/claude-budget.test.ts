import fs from 'node:fs';
import path from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { layOutDemo } from '../../src/app/demo.ts';
import { readView } from '../../src/runtime/catalog/view.ts';
import { Scanner } from '../../src/runtime/scan/scanner.ts';
import { Snapshot } from '../../src/runtime/scan/watch.ts';
import { alone, claudeSandbox } from './claude-sandbox.ts';

const DAY_MS = 86_400_000;

describe('the budget', () => {
  it.each([
    [{}, {}, 30_000],
    [{ model: 'claude-sonnet-4-5-20250929' }, {}, 8000],
    [{ model: 'claude-sonnet-4-20250514' }, {}, 8000],
    [{ model: 'claude-opus-4-6[1m]' }, {}, 40_000],
    [{ model: 'claude-opus-4-7' }, { CLAUDE_CODE_DISABLE_1M_CONTEXT: '1' }, 6000],
    [{ model: 'sonnet' }, { ANTHROPIC_DEFAULT_SONNET_MODEL: 'claude-sonnet-4-6' }, 8000],
    [{ model: 'opus' }, { ANTHROPIC_MODEL: 'claude-haiku-4-5' }, 8000],
    [{ model: 'other' }, { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '128000' }, 3840],
    [{ model: 'opus' }, { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '128000' }, 30_000],
    [{ model: 'opus' }, { CLAUDE_CODE_MAX_CONTEXT_TOKENS: '128000', DISABLE_COMPACT: '1' }, 3840],
    [{ skillListingBudgetFraction: 0.02 }, { SLASH_COMMAND_TOOL_CHAR_BUDGET: '0' }, 60_000],
    [{ env: { SLASH_COMMAND_TOOL_CHAR_BUDGET: '1e4' } }, { SLASH_COMMAND_TOOL_CHAR_BUDGET: '5' }, 10_000],
  ])('under %j and %j is %i', async (settings, variables, budget) => {
    const box = claudeSandbox();
    box.settle('user', settings);
    box.env.variables = variables;
    expect((await box.view()).report.budget).toBe(budget);
  });

  it('takes a model or window that is given over the configured one', async () => {
    const box = claudeSandbox();
    box.settle('user', { model: 'claude-sonnet-4-5' });
    const { report } = await box.view({ model: 'opus' });
    expect(report).toMatchObject({ model: 'claude-opus-5-6', contextWindow: 1_000_000, budget: 30_000 });
    expect((await box.view({ contextWindow: 100_000 })).report.budget).toBe(4000);
    expect((await box.view({ contextWindow: 100_000, remembered: true })).report.budget).toBe(8000);
  });

  it('charges the bundled skills, of which only two can lose their text', async () => {
    const box = claudeSandbox();
    expect((await box.view()).report.used).toBe(6448);
    expect((await box.view({ contextWindow: 1000 })).report.used).toBe(6314);
    box.settle('user', { skillListingMaxDescChars: 200 });
    expect((await box.row('bundled:claude:claude-api')).cost).toBe(213);
  });
});

describe('fitting', () => {
  function library(budget) {
    const box = claudeSandbox();
    box.add('user:claude:a', 'aaaa');
    box.add('user:claude:b', 'bbbbbbbb', { name: 'x' });
    box.add('user:claude:c', '漢字');
    box.settle('user', alone(budget));
    return box;
  }

  it.each([
    [1, '- a|- b (x)|- c'],
    [26, '- a: aaaa|- b (x)|- c'],
    [27, '- a: aaaa|- b (x)|- c: 漢字'],
    [36, '- a: aaaa|- b (x): bbbbbbbb|- c'],
    [37, '- a: aaaa|- b (x): bbbbbbbb|- c: 漢字'],
  ])('in %i columns sends %s', async (budget, listing) => {
    expect((await library(budget).listing()).join('|')).toBe(listing);
  });

  it('serves the most used first, where a use halves each week down to a tenth', async () => {
    const box = library(21);
    const used = (usageCount, days) => ({ usageCount, lastUsedAt: Date.now() - days * DAY_MS });
    box.writeJson('home/.claude.json', { skillUsage: { a: used(7, 14), c: used(2, 0) } });
    expect(await box.listing()).toEqual(['- a', '- b (x)', '- c: 漢字']);
    box.writeJson('home/.claude.json', { skillUsage: { a: used(21, 900), c: used(2, 0) } });
    expect(await box.listing()).toEqual(['- a: aaaa', '- b (x)', '- c']);
  });

  it('merges overrides by key, and drops the alias of a name-only skill', async () => {
    const box = library(100);
    box.settle('user', { ...alone(), skillOverrides: { a: 'off', b: 'off', c: 'on', x: 'off' } });
    box.settle('project', { skillOverrides: { a: 'on', b: 'user-invocable-only' } });
    box.settle('local', { skillOverrides: { b: 'name-only' } });
    box.settle('managed', { skillOverrides: { c: 'user-invocable-only' } });
    expect(await box.listing()).toEqual(['- a: aaaa', '- b']);
    expect(await box.row('user:claude:c')).toMatchObject({ reason: 'manual', mode: 'user-only' });
    expect((await box.row('user:claude:b')).hints[0].message).toContain('the key must be "b"');
  });

  it('caps an entry by length, and charges it by width', async () => {
    const box = claudeSandbox();
    box.add('user:claude:a', `${'x'.repeat(1534)}🚀🚀`);
    box.add('user:claude:b', 'हिन्दी กำลัง');
    const entry = `- a: ${'x'.repeat(1534)}\uFFFD…`;
    expect(await box.row('user:claude:a')).toMatchObject({ entry, cost: 1541, fit: 'shortened' });
    expect((await box.row('user:claude:b')).cost).toBe(15);
  });

  it('sends nothing where the Skill tool is denied', async () => {
    const box = library(100);
    box.settle('project', { permissions: { deny: ['Skill'] } });
    expect((await box.view()).report).toMatchObject({ used: 0, advertisedCount: 0 });
  });

  it('finds the fraction that fits everything', async () => {
    const box = claudeSandbox();
    box.settle('user', { model: 'claude-sonnet-4-5' });
    for (const id of 'ab') box.add(`user:claude:${id}`, 'x'.repeat(1000));
    const toFit = async () => box.host.budgetSettings.toFit(await box.view(), {});
    expect(await toFit()).toEqual({ values: { skillListingBudgetFraction: 0.0106 }, tokens: 2115 });
    box.settle('local', { skillListingBudgetFraction: 0.0106 });
    expect(await toFit()).toBeUndefined();
    box.env.variables.SLASH_COMMAND_TOOL_CHAR_BUDGET = '8000';
    expect(await toFit()).toMatchObject({ values: {}, shortfall: expect.stringContaining('Raise it to 8,460') });
  });
});

describe('logged listings', () => {
  function log(box, session, entries, { cwd = box.project, day = 1, isInitial = true, before = '' } = {}) {
    const attachment = { type: 'skill_listing', isInitial, content: entries.join('\n') };
    const record = { type: 'attachment', attachment, cwd, version: '2.2.0', timestamp: `2020-01-0${day}T00:00:00Z` };
    const folder = `home/.claude/projects/${cwd.replace(/[^a-z0-9]/gi, '-')}`;
    return box.write(
      `${folder}/${session}.jsonl`,
      `${before}{"text":"skill_listing"}\n${JSON.stringify(record)}\n{"torn`,
    );
  }

  it('renews bundled sizes from whole entries of the newest initial listing in any project', async () => {
    const box = claudeSandbox();
    log(box, 'old', ['- simplify: old']);
    const entries = ['- run: mine', '- dataviz: cut…', '- simplify: a\nb', '- init'];
    log(box, 'new', entries, { cwd: box.at('other'), day: 2, before: `${'x'.repeat(5_000_000)}\n` });
    log(box, 'later', ['- simplify: not initial'], { day: 3, isInitial: false });
    const costs = Object.fromEntries((await box.view()).report.decisions.map(({ id, cost }) => [id, cost]));
    expect(costs).toMatchObject({ simplify: 14, run: 368, dataviz: 1447, init: 67 });
  });

  it('takes no size from a skill that replaces a bundled one', async () => {
    const box = claudeSandbox();
    box.described('other/.claude/skills/dataviz/SKILL.md', 'Theirs');
    log(box, 's', ['- dataviz: Theirs'], { cwd: box.at('other') });
    expect((await box.row('bundled:claude:dataviz')).cost).toBe(1447);
    expect(box.host.agreement(await box.view())).toBeUndefined();
  });

  it('says where the prediction differs from the log of this project', async () => {
    const box = claudeSandbox();
    box.settle('user', alone());
    for (const id of 'abc') box.add(`user:claude:${id}`, 'D');
    const agreement = async () => box.host.agreement(await box.view());
    log(box, 'first', ['- a: D', '- b: D', '- c: D']);
    expect(await agreement()).toEqual({ ts: 1577836800000, version: '2.2.0', differences: [] });
    log(box, 'second', ['- b: D', '- a: D', '- c: D'], { day: 2 });
    expect((await agreement()).differences).toEqual(['Claude Code listed the same entries in another order.']);
    log(box, 'third', ['- a', '- b: E', '- novel: F'], { day: 3 });
    expect((await agreement()).differences).toEqual([
      'Claude Code listed novel, which skilltop does not know.',
      'Claude Code did not list c.',
      'Claude Code sent no description for a.',
      'Claude Code sent other text for b.',
    ]);
  });

  it('keeps no text of a transcript or of the state file, and rescans only for a new session', async () => {
    const box = claudeSandbox();
    box.add('user:claude:a', 'D');
    const transcript = log(box, 's', ['- simplify: SECRET']);
    box.writeJson('home/.claude.json', { token: 'SECRET' });
    box.settle('user', { env: { KEY: 'SECRET' }, apiKeyHelper: 'SECRET' });
    // A file that has only just changed is neither cached nor trusted.
    await setTimeout(50);
    const probes = new Snapshot();
    let parsed = 0;
    const observer = {
      watch: probes.record.bind(probes),
      poll: probes.recordPolled.bind(probes),
      parsed: () => parsed++,
    };
    const scan = () => box.host.discover(box.env, new Scanner(box.env, observer), 'head');
    await scan();
    const inventory = box.host.resolve(box.env, await scan());
    expect(parsed).toBe(1);
    const cache = box.at('home/.cache/skilltop');
    const kept = fs.readdirSync(cache).map((name) => fs.readFileSync(path.join(cache, name), 'utf8'));
    expect(kept.join() + JSON.stringify(inventory)).not.toContain('SECRET');

    fs.appendFileSync(transcript, '\n{}');
    box.writeJson('home/.claude.json', {});
    expect(probes.anyChanged()).toBe(false);
    log(box, 'next', []);
    expect(probes.anyChanged()).toBe(true);
  });
});

it('the demo overflows, and shows a plugin and each override', async () => {
  const { host, env: base, top } = claudeSandbox();
  const env = { ...base, ...layOutDemo(path.resolve('fixtures/demo'), path.join(top, 'demo')) };
  const { report } = readView({ host, env, context: {} }, await host.discover(env, new Scanner(env), 'head'));
  expect(Object.fromEntries(report.decisions.map(({ id, fit, reason }) => [id, fit ?? reason]))).toMatchObject({
    'query-plans': 'full',
    'warehouse-feed': 'name_only',
    'interview-notes': 'name_only',
    'svn-import': 'disabled',
    'keybindings-help': 'manual',
    'data-lab:clean-table': 'full',
    'browser-kit:trace-viewer': 'name_only',
  });
  expect(host.settingsFiles(env).filter((file) => !file.startsWith(top))).toEqual([]);
});
