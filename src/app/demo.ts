// The demo: the library in fixtures/demo, laid out in a throwaway home with the records that cannot be fixtures.

import { createHash } from 'node:crypto';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { deflateSync } from 'node:zlib';
import type { Start } from '../runtime/session/data.ts';
import { hostInfo, knownHost } from '../runtime/session/hosts.ts';
import { atExit } from './at-exit.ts';
import type { Place } from './process.ts';

/** The demo's host lacks a browser and a screen, so that two skills are incompatible. */
export const DEMO_OFFERS = { tools: ['Read', 'Write', 'Edit', 'Grep', 'Bash', 'WebFetch'], capabilities: [] };

const FIXTURES = path.join(import.meta.dirname, '../fixtures/demo');

const DAY_MS = 24 * 60 * 60 * 1000;

/**
 * How many days ago each skill was used in Claude Code. Last quarter's analysis used the skills of one plugin so much
 * that they still come first in the budget, and push out some that are used now.
 */
const RECENT_USES: Record<string, readonly number[]> = {
  'cart-pricing': [1, 2, 2, 5, 8, 9, 13, 16, 22, 27],
  'ci-failures': [1, 3, 6, 6, 10, 15, 20],
  'status-update': [2, 2, 11, 24],
  'warehouse-feed': [4],
  'release-kit:smoke-test': [7],
};

/** Claude Code deletes a transcript after 30 days, so of older uses it has only a count and the last day. */
const OLDER_USES: Record<string, readonly [count: number, daysAgo: number]> = {
  'query-plans': [31, 38],
  'api-mocks': [18, 45],
  'design-doc': [14, 52],
  'data-lab:choose-chart': [41, 64],
  'data-lab:clean-table': [37, 64],
  'data-lab:cohort-retention': [16, 71],
  'data-lab:demand-forecast': [22, 66],
  'data-lab:find-outliers': [13, 75],
  'data-lab:fit-regression': [15, 70],
  'data-lab:notebook-tidy': [19, 64],
  'data-lab:price-elasticity': [12, 78],
  'data-lab:sample-size': [11, 80],
  'data-lab:survey-results': [10, 73],
  'data-lab:window-queries': [26, 65],
};

function writeJsonLines(file: string, ...values: readonly object[]): void {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, values.map((value) => `${JSON.stringify(value)}\n`).join(''));
}

/** Claude Code's records hold dates and whole paths, so they cannot be fixtures. */
function writeClaudeUsage(home: string, project: string, otherProject: string): void {
  const now = Date.now();
  const timeOf = (daysAgo: number) => now - daysAgo * DAY_MS;
  const recent = Object.entries(RECENT_USES);
  const counters = [
    ...Object.entries(OLDER_USES),
    ...recent.map(([name, days]) => [name, [days.length, Math.min(...days)]] as const),
  ];
  const skillUsage = counters.map(([name, [usageCount, daysAgo]]) => [
    name,
    { usageCount, lastUsedAt: timeOf(daysAgo) },
  ]);
  writeJsonLines(path.join(home, '.claude.json'), {
    skillUsage: Object.fromEntries(skillUsage),
    projects: { [project]: {}, [otherProject]: {} },
  });
  const calls = recent.flatMap(([skill, days]) =>
    days.map((daysAgo, at) => ({
      type: 'assistant',
      timestamp: new Date(timeOf(daysAgo)).toISOString(),
      cwd: project,
      message: { content: [{ type: 'tool_use', id: `${skill} ${at}`, name: 'Skill', input: { skill } }] },
    })),
  );
  writeJsonLines(path.join(home, '.claude/projects', project.replace(/[^a-z\d]/gi, '-'), 'demo.jsonl'), ...calls);
}

/** Lists the plugins in Claude Code's cache as installed, which takes whole paths too. */
function installClaudePlugins(home: string): void {
  const folder = path.join(home, '.claude/plugins');
  const cache = path.join(folder, 'cache/team');
  const installs = fs.readdirSync(cache).map((name) => {
    const versions = fs.readdirSync(path.join(cache, name));
    return [
      `${name}@team`,
      versions.map((version) => ({ scope: 'user', version, installPath: path.join(cache, name, version) })),
    ];
  });
  writeJsonLines(path.join(folder, 'installed_plugins.json'), { version: 2, plugins: Object.fromEntries(installs) });
  writeJsonLines(path.join(folder, 'known_marketplaces.json'), {
    team: {
      source: { source: 'git', url: 'https://example.com/team.git' },
      installLocation: path.join(folder, 'marketplaces/team'),
    },
  });
}

/** Writes one commit of a skill's file as git's loose objects, since running git would hold up the demo's start. */
function writeCommit(repository: string, text: string, parent?: string): string {
  function writeObject(type: string, content: Buffer): string {
    const object = Buffer.concat([Buffer.from(`${type} ${content.length}\0`), content]);
    const id = createHash('sha1').update(object).digest('hex');
    fs.mkdirSync(path.join(repository, 'objects', id.slice(0, 2)), { recursive: true });
    fs.writeFileSync(path.join(repository, 'objects', id.slice(0, 2), id.slice(2)), deflateSync(object));
    return id;
  }
  const file = Buffer.from(writeObject('blob', Buffer.from(text)), 'hex');
  const tree = writeObject('tree', Buffer.concat([Buffer.from('100644 SKILL.md\0'), file]));
  const people = ['author', 'committer'].map((role) => `${role} Demo <demo@example.com> 0 +0000\n`).join('');
  return writeObject('commit', Buffer.from(`tree ${tree}\n${parent ? `parent ${parent}\n` : ''}${people}\nDemo\n`));
}

/** Gives `upgrade-guide` an origin on this machine, which has gained a command and changed a line that the user has edited. */
function writeUpstream(home: string): void {
  const repository = path.join(home, 'src/upgrade-guide.git');
  const installed = fs.readFileSync(path.join(home, '.claude/skills/upgrade-guide/SKILL.md'), 'utf8');
  const base = installed.replace('each removed name', 'what has changed');
  const newer = base
    .replace('what has changed', 'deprecated calls')
    .replace('---\n\n', '---\n\nThese are behind: !`npm outdated`\n\n');
  const commit = writeCommit(repository, base);
  fs.mkdirSync(path.join(repository, 'refs'));
  fs.writeFileSync(path.join(repository, 'HEAD'), `${writeCommit(repository, newer, commit)}\n`);
  const entry = { source: repository, sourceType: 'git', skillPath: 'SKILL.md', commit };
  const file = path.join(home, '.agents/.skill-lock.json');
  const lock = JSON.parse(fs.readFileSync(file, 'utf8'));
  writeJsonLines(file, { ...lock, skills: { ...lock.skills, 'upgrade-guide': entry } });
}

/** Lays the demo library out in `home`. It reads no variable, so it cannot reach the user's own files. */
export function layOutDemo(fixtures: string, home: string): Place {
  const project = path.join(home, 'src', 'shop');
  const blog = path.join(home, 'src', 'blog');
  const workspace = path.join(home, 'maka-workspace');
  for (const [part, place] of Object.entries({ home, project, blog, workspace })) {
    fs.cpSync(path.join(fixtures, part), place, { recursive: true });
  }
  // A package cannot hold links, so they are made here: one to an unseen skill, two that share a skill, and one that blocks a root.
  // A junction needs no special rights on Windows, and other systems ignore the type.
  fs.symlinkSync('../../dotfiles/skills/dotfile-sync', path.join(home, '.agents/skills/dotfile-sync'), 'junction');
  fs.symlinkSync('../../.agents/skills/bundle-size', path.join(home, '.claude/skills/bundle-size'), 'junction');
  fs.symlinkSync('../../.maka/skills/ask-first', path.join(project, '.claude/skills/ask-first'), 'junction');
  fs.mkdirSync(path.join(project, '.agents'));
  fs.symlinkSync('../.maka/skills', path.join(project, '.agents/skills'), 'junction');
  // The lock says that these came from the team's collection, which lets the demo install and update with no network.
  for (const name of ['changelog', 'cron-schedules', 'env-audit'])
    fs.cpSync(path.join(home, '.claude/skills', name), path.join(home, 'src/team-skills', name), { recursive: true });
  installClaudePlugins(home);
  writeUpstream(home);
  writeClaudeUsage(home, project, blog);
  return { home, project, variables: {}, options: { workspace }, isThrowaway: true };
}

/**
 * Puts the files of fixtures/demo/before in place for one look, so that Review has something to show: a skill has gained
 * a command since, and a plugin has been updated.
 */
export async function ageDemo(start: Start): Promise<void> {
  const [{ Session }, { home }] = [await import('../runtime/session/session.ts'), start.env];
  const session = new Session({ ...start, host: hostInfo(knownHost('claude')), context: {} });
  const cache = path.join(home, '.claude/plugins/cache/team/release-kit');
  const [earlier, present] = [path.join(cache, '1.0.3'), path.join(cache, '1.0.4')];
  fs.renameSync(present, earlier);
  fs.rmSync(path.join(earlier, 'hooks'), { recursive: true });
  fs.cpSync(path.join(FIXTURES, 'before'), path.join(home, '.claude'), { recursive: true });
  installClaudePlugins(home);
  await session.scan();
  await session.run({ kind: 'look' });
  fs.rmSync(earlier, { recursive: true });
  for (const part of ['skills/branch-cleanup', 'plugins/cache/team/release-kit'])
    fs.cpSync(path.join(FIXTURES, 'home/.claude', part), path.join(home, '.claude', part), { recursive: true });
  installClaudePlugins(home);
}

/** A throwaway copy, removed when the process ends. */
export function createDemo(): Place {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'skilltop-demo-')));
  atExit(() => fs.rmSync(home, { recursive: true, force: true, maxRetries: 2 }));
  return layOutDemo(FIXTURES, home);
}
