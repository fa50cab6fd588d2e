import fs from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { spawnInPty } from '../test/support/pty.mjs';
import { timeBareNode } from './commands.mjs';
import { median, milliseconds, ratio, spread } from './figures.mjs';

const FRAME_END = '\x1b[?2026l';
const KEY_INTERVAL_MS = 30;
const IDLE_MS = 7000;

/** The app in a 120x40 pseudo-terminal. No emulator runs, so that it takes no time from the app. */
function open(cli, library) {
  const startedAt = performance.now();
  const child = spawnInPty({ command: [process.execPath, cli], ...library.where, columns: 120, rows: 40 });
  let output = '';
  let check;
  child.onData((data) => {
    output += data;
    check?.();
  });
  /** Does something, and gives the time until the end of the next frame, or of the first that holds `text`. */
  const frameAfter = (act, text = '', from = performance.now()) =>
    new Promise((resolve, reject) => {
      const mark = output.length;
      const timer = setTimeout(
        () => reject(new Error(`No frame with "${text}" in ${JSON.stringify(output.slice(-2000))}`)),
        30_000,
      );
      check = () => {
        const at = output.indexOf(text, mark);
        if (at < 0 || !output.includes(FRAME_END, at)) return;
        check = undefined;
        clearTimeout(timer);
        resolve(performance.now() - from);
      };
      act();
    });
  return {
    pid: child.pid,
    frameAfter,
    output: () => output,
    firstFrame: (text) => frameAfter(() => {}, text, startedAt),
    async time(keys, text) {
      const times = [];
      for (const key of keys) {
        times.push(await frameAfter(() => child.write(key), text));
        await delay(KEY_INTERVAL_MS);
      }
      return times;
    },
    close: () =>
      new Promise((resolve) => {
        child.onExit(resolve);
        child.kill();
      }),
  };
}

async function firstFrames(cli, library, runs, text, prepare) {
  const [bare, times] = [[], []];
  for (let run = 0; run < runs; run++) {
    prepare?.();
    bare.push(timeBareNode(library.where));
    const app = open(cli, library);
    times.push(await app.firstFrame(text));
    await app.close();
  }
  return ratio(times, bare);
}

/** From /proc, so on Linux only. */
async function resources(pid) {
  if (process.platform !== 'linux') return {};
  const cpuMs = () => {
    const fields = fs.readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ')[1].split(' ');
    return (Number(fields[11]) + Number(fields[12])) * 10;
  };
  await delay(1000);
  const before = cpuMs();
  await delay(IDLE_MS);
  const idle = ((cpuMs() - before) / IDLE_MS) * 100;
  const kilobytes = /VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
  return { 'Idle CPU': `${idle.toFixed(1)}%`, Memory: `${Math.round(kilobytes / 1024)} MB` };
}

async function outsideEdits(app, library) {
  const times = [];
  const folder = `${library.where.cwd}/.maka/skills/0-added`;
  for (let run = 0; run < 3; run++) {
    const add = () => {
      fs.mkdirSync(folder);
      fs.writeFileSync(`${folder}/SKILL.md`, '---\nname: "0"\ndescription: Added outside.\n---\n');
    };
    times.push(await app.frameAfter(add));
    await delay(600);
    times.push(await app.frameAfter(() => fs.rmSync(folder, { recursive: true })));
    await delay(600);
  }
  return times;
}

/** To the frame that shows the result, which follows the one that shows the key. */
async function measureTrial(cli, library) {
  const app = await openSettled(cli, library);
  const pasted = (text) => `\x15\x1b[200~${text}\x1b[201~`;
  await app.time(['i']);
  const [first] = await app.time([pasted('reviewing releases')], 'project');
  const [loads, searches] = [[], []];
  for (let run = 0; run < 20; run++) {
    loads.push(...(await app.time([pasted(`$${library.loadable[run % library.loadable.length]} now`)], 'command')));
    searches.push(...(await app.time([pasted(library.query(60))], 'project')));
  }
  await app.close();
  return {
    '`i`, first search to frame': milliseconds(first),
    '`i`, search to frame, p50 / worst': spread(searches),
    '`i`, load to frame, p50 / worst': spread(loads),
  };
}

export async function timeReceiptsPane(cli, library, runs) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const app = await openSettled(cli, library);
    times.push(...(await app.time(['4'], 'Top-20')));
    await app.close();
  }
  return milliseconds(median(times));
}

export async function timeToggles(app) {
  const toggles = [];
  for (let run = 0; run < 10; run++) {
    toggles.push(...(await app.time([' '], 'undo')));
    await delay(400);
    await app.time([run % 2 ? 'j' : '\x1b']);
  }
  return spread(toggles);
}

export async function openSettled(cli, library) {
  const app = open(cli, library);
  await app.firstFrame('1 of ');
  await delay(1500);
  return app;
}

export async function measureApp(cli, library, runs) {
  const figures = { 'First frame with the list': await firstFrames(cli, library, runs, '1 of ') };
  const app = await openSettled(cli, library);

  const start = app.output().length;
  const moves = await app.time([...'j'.repeat(90), ...'k'.repeat(90), ...'j'.repeat(20)]);
  figures['Key to frame, p50 / p99'] = spread(moves);
  figures['Bytes per key'] = String(Math.round(Buffer.byteLength(app.output().slice(start)) / moves.length));
  await app.time(['/']);
  figures['Filter key to frame, p50 / worst'] = spread(await app.time([...'review !lint', ...'\x7f'.repeat(12)]));
  await app.time(['\r']);
  figures['Pane switch, p50 / worst'] = spread(await app.time([...'234123412341']));
  figures['Window step, p50 / worst'] = spread(await app.time([...'++-+--']));
  figures['Toggle to frame, p50 / worst'] = await timeToggles(app);
  figures['Outside change to frame, p50 / worst'] = spread(await outsideEdits(app, library));
  Object.assign(figures, await resources(app.pid));
  figures['Full-screen clears'] = String(app.output().match(/\[[23]J/g)?.length ?? 0);
  await app.close();

  Object.assign(figures, await measureTrial(cli, library));
  figures['First frame, no cache'] = await firstFrames(cli, library, Math.min(runs, 3), 'skilltop', library.dropCache);
  return figures;
}
