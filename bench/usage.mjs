// Reading 1 GB of transcripts, once in lines of the usual length and once in a few huge ones.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { median, milliseconds } from './figures.mjs';
import { placeAt, writeSkills } from './library.mjs';

const TOTAL_BYTES = 2 ** 30;
const REPORT_MEMORY = 'data:text/javascript,process.on("exit",()=>console.error(process.resourceUsage().maxRSS))';

const SHAPES = {
  '1 GB of transcripts': { files: 1000, usesInFile: 20, lineBytes: 1024 },
  '1 GB in lines of 128 MB': { files: 4, usesInFile: 2, lineBytes: 2 ** 27 },
};

let serial = 0;

/** A call and the body that it loads, which is as long as a line. */
function use(cwd, folder, text) {
  const [id, timestamp] = [`toolu_${++serial}`, new Date(Date.now() - serial * 60_000)];
  const record = (type, block, fields) => ({ type, message: { content: [block] }, timestamp, cwd, ...fields });
  const body = { type: 'text', text: `Base directory for this skill: ${folder}\n\n${text}` };
  return [
    record('assistant', { type: 'tool_use', id, name: 'Skill', input: { skill: path.basename(folder) } }),
    record('user', body, { isMeta: true, sourceToolUseID: id }),
  ]
    .map((line) => `${JSON.stringify(line)}\n`)
    .join('');
}

/** Returns a function that adds one more use. */
function writeTranscripts({ cwd, env }, { files, usesInFile, lineBytes }) {
  const [root, folder] = ['skills', 'projects/project'].map((below) => path.join(env.HOME, '.claude', below));
  const skills = fs.readdirSync(root);
  const text = 'Some "words" in a line\n'.repeat(lineBytes / 26);
  const turn = `${JSON.stringify({ type: 'user', message: { content: text } })}\n`;
  const turns = turn.repeat(Math.max(Math.round(TOTAL_BYTES / files / usesInFile / turn.length) - 1, 0));
  const add = (file, body, rest) =>
    fs.appendFileSync(
      path.join(folder, `${file}.jsonl`),
      use(cwd, path.join(root, skills[serial % skills.length]), body) + rest,
    );
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  for (let index = 0; index < files * usesInFile; index++) add(index % files, text, turns);
  spawnSync('sync');
  return () => add(0, '', '');
}

function run(cli, command, where) {
  const start = performance.now();
  const args = ['--import', REPORT_MEMORY, cli, command, '--json', '--host', 'claude'];
  const { status, stderr } = spawnSync(process.execPath, args, { ...where, maxBuffer: 2 ** 30 });
  if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
  return { time: performance.now() - start, megabytes: Math.round(Number(stderr) / 1024) };
}

export async function measureUsage(cli, { top, count, samples }, runs) {
  const folder = path.join(top, 'usage');
  const where = placeAt(folder);
  writeSkills(folder, ['home/.claude', 'project/.claude'], count, samples);
  const figures = {};
  for (const [name, shape] of Object.entries(SHAPES)) {
    const addUse = writeTranscripts(where, shape);
    run(cli, 'budget', where);
    const first = run(cli, 'usage', where);
    figures[`Usage, first read of ${name}`] = `${(first.time / 1000).toFixed(1)} s, ${first.megabytes} MB`;
    const extra = Array.from({ length: runs }, () => {
      addUse();
      run(cli, 'budget', where);
      return run(cli, 'usage', where).time - run(cli, 'budget', where).time;
    });
    figures[`Usage, later read of ${name}, beyond \`budget\``] = milliseconds(median(extra));
  }
  fs.rmSync(folder, { recursive: true });
  return figures;
}
