// The agents that log their sessions, each on a library in its own roots.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { openSettled, timeToggles } from './app.mjs';
import { timeCommand } from './commands.mjs';
import { spread, timeEach } from './figures.mjs';
import { placeAt, writeSkills } from './library.mjs';

const LOG_FILES = 200;
const LOG_BYTES = 5 * 2 ** 20;

const AGENTS = {
  claude: {
    roots: ['home/.claude', 'project/.claude'],
    settings: ['.claude/settings.json', '{ "model": "claude-sonnet-4-5" }\n'],
    logFile: (project, index) => `.claude/projects/${project.replace(/[^A-Za-z0-9]/g, '-')}/${index}.jsonl`,
    logStart: (cwd) => [
      {
        type: 'attachment',
        cwd,
        timestamp: new Date(),
        attachment: { type: 'skill_listing', isInitial: true, content: '- a: b', names: ['a'] },
      },
    ],
  },
  codex: {
    roots: ['home/.codex', 'home/.agents', 'project/.agents'],
    settings: ['.codex/config.toml', '[features]\nomit_skill_descriptions = false\n'],
    logFile: (_, index) =>
      `.codex/sessions/2026/01/${10 + (index % 20)}/rollout-2026-01-${10 + (index % 20)}T10-00-00-${index}.jsonl`,
    logStart: (cwd) => [
      { type: 'session_meta', timestamp: new Date(), payload: { cwd } },
      {
        type: 'response_item',
        payload: { role: 'developer', content: [{ text: '<skills_instructions>\n- a: (file: a)' }] },
      },
    ],
  },
};

function write(file, content) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, content);
}

function writeLogs({ logFile, logStart }, { cwd, env }) {
  const turn = `${JSON.stringify({ type: 'user', text: 'word '.repeat(200) })}\n`;
  const start = logStart(cwd).map((record) => `${JSON.stringify(record)}\n`);
  const log = start.join('') + turn.repeat(LOG_BYTES / turn.length);
  for (let index = 0; index < LOG_FILES; index++) write(path.join(env.HOME, logFile(cwd, index)), log);
  spawnSync('sync');
}

/** The fit alone, for an inventory in which another skill is off each time. */
async function timeRefits(cli, host, { cwd, env }) {
  const { scanSkills, selectSkillsForContext } = await import(
    pathToFileURL(path.join(path.dirname(cli), 'library/index.js'))
  );
  const inventory = await scanSkills({ host, home: env.HOME, project: cwd });
  const without = (index) => inventory.skills.with(index, { ...inventory.skills[index], enabled: false });
  return spread(
    await timeEach(Array(30).keys(), (index) => selectSkillsForContext({ ...inventory, skills: without(index) })),
  );
}

export async function measureAgents(cli, { top, count, samples }, runs) {
  const figures = {};
  for (const [host, agent] of Object.entries(AGENTS)) {
    const where = placeAt(path.join(top, host));
    where.env.SKILLTOP_HOST = host;
    writeSkills(path.join(top, host), agent.roots, count, samples);
    write(path.join(where.env.HOME, agent.settings[0]), agent.settings[1]);
    spawnSync('sync');
    const budget = (times) => timeCommand(cli, ['budget', '--json'], where, times);
    budget(1);
    figures[`${host}: \`budget --json\``] = budget(runs);
    figures[`${host}: refit, p50 / worst`] = await timeRefits(cli, host, where);
    const app = await openSettled(cli, { where });
    figures[`${host}: key to frame, p50 / p99`] = spread(await app.time([...'j'.repeat(60), ...'k'.repeat(40)]));
    figures[`${host}: toggle to frame, p50 / worst`] = await timeToggles(app);
    await app.close();
    writeLogs(agent, where);
    figures[`${host}: \`budget --json\`, 1 GB of logs`] = budget(runs);
    fs.rmSync(path.join(top, host), { recursive: true });
  }
  return figures;
}
