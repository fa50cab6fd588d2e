import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { spawnInPty } from '../test/support/pty.mjs';
import { timeBareNode } from './commands.mjs';
import { median, milliseconds, ratio, spread } from './figures.mjs';
import { HOSTS } from './hosts.mjs';
import { write } from './library.mjs';

const FRAME_END = '\x1b[?2026l';
const LEAVE_SCREEN = '\x1b[?1049l';
const KEY_INTERVAL_MS = 25;
/** Longer than the app takes a key to be held. */
const REST_MS = 120;
const CURSOR = '▌';
/** The dim scope beside a match. The heading comes a frame before the matches. */
const MATCH = /2m *(user|project|workspace)/;
const MOST_MOVES_IN_JOB = 60;
/** Within this long, the app has saved its compiled code and given back the memory that it no longer needs. */
const SETTLE_MS = 3500;
/** Long enough to hold the rereading of a thousand skills, which comes every twenty seconds. */
const IDLE_MS = 20_000;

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
        60_000,
      );
      check = () => {
        const sent = output.slice(mark);
        const at = text instanceof RegExp ? sent.search(text) : sent.indexOf(text);
        if (at < 0 || !sent.includes(FRAME_END, at)) return;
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
    /** `between` is a key that clears the way for the next. */
    async time(keys, text, pause = KEY_INTERVAL_MS, between = undefined) {
      const times = [];
      for (const key of keys) {
        times.push(await frameAfter(() => child.write(key), text));
        if (between) child.write(between);
        await delay(pause);
      }
      return times;
    },
    /** Presses ctrl+c, and gives the time until the terminal is given back. */
    interrupt: () =>
      new Promise((resolve) => {
        const [from, mark] = [performance.now(), output.length];
        let time;
        check = () => {
          if (output.includes(LEAVE_SCREEN, mark)) time ??= performance.now() - from;
        };
        child.onExit(() => resolve(time ?? performance.now() - from));
        child.write('\x03');
      }),
    press: (keys) => child.write(keys),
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
  await delay(SETTLE_MS);
  const before = cpuMs();
  await delay(IDLE_MS);
  const idle = ((cpuMs() - before) / IDLE_MS) * 100;
  const kilobytes = /VmRSS:\s+(\d+)/.exec(fs.readFileSync(`/proc/${pid}/status`, 'utf8'))[1];
  return { 'Idle CPU': `${idle.toFixed(1)}%`, Memory: `${Math.round(kilobytes / 1024)} MB` };
}

async function outsideEdits(app, library) {
  const times = [];
  const folder = path.join(library.top, HOSTS[library.host].roots[0], 'skills/0-added');
  for (let run = 0; run < 3; run++) {
    const add = () => {
      fs.mkdirSync(folder);
      fs.writeFileSync(`${folder}/SKILL.md`, '---\nname: 0-added\ndescription: Added outside.\n---\n');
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
  const tried = (text, awaited) => app.time([`\x1b[200~${text}\x1b[201~`], awaited, 2 * KEY_INTERVAL_MS, '\x15');
  await app.time(['i']);
  const [first] = await tried(library.query(60), MATCH);
  const [loads, searches] = [[], []];
  for (let run = 0; run < 10; run++) {
    loads.push(...(await tried(`$${library.loadable[run % library.loadable.length]} now`, 'command')));
    searches.push(...(await tried(library.query(60), MATCH)));
  }
  await app.close();
  return {
    '`i`, first search to frame': milliseconds(first),
    '`i`, search to frame, p50 / worst': spread(searches),
    '`i`, load to frame, p50 / worst': spread(loads),
  };
}

export async function timeReceiptsPane(cli, library, runs, text = 'Top-20') {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const app = await openSettled(cli, library);
    times.push(...(await app.time(['4'], text)));
    await app.close();
  }
  return milliseconds(median(times));
}

/** Puts the cursor on a skill, by way of a filter. */
const goTo = (app, id) => app.time(['/', `\x1b[200~${id}\x1b[201~`, '\r', '\x1b'], '', REST_MS);

/** Grouped by verdict, a large library has most of its skills in the one group of those that do not fit. */
async function timeFolds(app, library) {
  await app.time(['B'], 'verdict', REST_MS);
  await goTo(app, library.loadable.at(-1));
  await app.time(['h'], '', REST_MS);
  const times = [];
  for (let run = 0; run < 10; run++)
    for (const marker of '▸▾') times.push(...(await app.time(['\r'], marker, 2 * REST_MS)));
  await app.time([...'BBZZ'], '', REST_MS);
  return spread(times);
}

async function timeToggles(app, library) {
  const toggles = [];
  await goTo(app, library.loadable[0]);
  for (let run = 0; run < 10; run++) {
    toggles.push(...(await app.time([' '], 'undo')));
    await delay(400);
    await app.time(['\x1b']);
  }
  return spread(toggles);
}

async function openSettled(cli, library) {
  const app = open(cli, library);
  await app.firstFrame(CURSOR);
  await delay(1500);
  return app;
}

/** Touches a file ten times a second, so that rescans run while the keys are timed. */
async function timeMovesInRescan(app, library) {
  const file = path.join(library.top, HOSTS[library.host].roots[0], 'skills/0-touched/SKILL.md');
  const timer = setInterval(() => write(file, `---\nname: touched\ndescription: At ${Date.now()}.\n---\n`), 100);
  const times = await app.time([...'j'.repeat(50), ...'k'.repeat(50)], CURSOR);
  clearInterval(timer);
  fs.rmSync(path.dirname(file), { recursive: true });
  await delay(1000);
  return spread(times);
}

/** Moves the cursor while a removal is planned, while room is looked for, and while a switch is written. */
async function timeMovesInJobs(app, library) {
  const times = [];
  const moveOrEnd = (end) => new RegExp(`${CURSOR}|${end}`);
  for (const [key, end] of Array(4)
    .fill([
      ['X', 'apply'],
      ['f', 'apply|in full|close|No switch'],
      [' ', 'undo'],
    ])
    .flat()) {
    // In a large library this row is over budget, so fit has work to do for it.
    await goTo(app, library.loadable.at(-1));
    const mark = app.output().length;
    const hasEnded = () => new RegExp(end).test(app.output().slice(mark));
    app.press(key);
    await delay(5);
    // A move clears a notice, so the end of a job can pass unseen.
    for (let step = 0; step < MOST_MOVES_IN_JOB && !hasEnded(); step++)
      times.push(...(await app.time([step % 2 ? 'k' : 'j'], moveOrEnd(end))));
    await delay(REST_MS);
    await app.time([key === ' ' ? 'u' : '\x1b'], '', 600);
  }
  return spread(times);
}

/** At a later point of the doctor's work in each run. */
async function timeInterrupts(cli, library, runs) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const app = await openSettled(cli, library);
    app.press('c');
    await delay(20 + 60 * run);
    times.push(await app.interrupt());
  }
  return spread(times);
}

/** After a few switches in the Agents pane. */
export async function measureGridMemory(cli, where) {
  const app = await openSettled(cli, { where });
  await app.time(['5'], 'catalog tokens', 1500);
  // The first rows are faults, which have no switch.
  await goTo(app, 'maka:whole');
  for (let run = 0; run < 4; run++) await app.time([' '], 'undo', 1500, '\x1b');
  const { Memory } = await resources(app.pid);
  await app.close();
  return { 'Memory with the grid open, ten agents': Memory };
}

export async function firstFrame(cli, library, runs) {
  // The timed runs are killed at their first frame, before they could fill the cache of compiled code.
  const app = await openSettled(cli, library);
  await delay(SETTLE_MS);
  await app.close();
  return firstFrames(cli, library, runs, CURSOR);
}

/** The figures that have a target. */
export async function measureApp(cli, library, runs) {
  const figures = { 'First frame with the list': await firstFrame(cli, library, runs) };
  const app = await openSettled(cli, library);
  const down = (count) => [...'j'.repeat(Math.min(count, library.count - 2))];
  const back = (keys) => keys.map(() => 'k');

  // This folds all groups and then unfolds them, so that the cursor has every row to pass.
  await app.time([...'ZZ'], '', REST_MS);
  const start = app.output().length;
  const held = await app.time(down(120));
  figures['Bytes per held key'] = String(Math.round(Buffer.byteLength(app.output().slice(start)) / held.length));
  figures['Held key to frame, p50 / p99'] = spread([...held, ...(await app.time(back(held), CURSOR))]);
  await delay(REST_MS);
  figures['Single key to frame, p50 / worst'] = spread(
    await app.time([...down(15), ...back(down(15))], CURSOR, REST_MS),
  );
  await app.time(['/']);
  figures['Filter key to frame, p50 / worst'] = spread(await app.time([...'review !lint', ...'\x7f'.repeat(12)]));
  await app.time(['\r']);
  figures['Toggle to frame, p50 / worst'] = await timeToggles(app, library);
  figures['Fold to frame, p50 / worst'] = await timeFolds(app, library);
  Object.assign(figures, await resources(app.pid));
  figures['Outside change to frame, p50 / worst'] = spread(await outsideEdits(app, library));
  if (library.count > 50) figures['Held key during rescans, p50 / p99'] = await timeMovesInRescan(app, library);
  if (library.count > 50) figures['Key during a job, p50 / worst'] = await timeMovesInJobs(app, library);
  figures['Full-screen clears'] = String(app.output().match(/\[[23]J/g)?.length ?? 0);
  await app.close();

  figures['ctrl+c during the doctor, p50 / worst'] = await timeInterrupts(cli, library, runs);
  figures['First frame, no cache'] = await firstFrames(cli, library, Math.min(runs, 3), 'skilltop', library.dropCache);
  spawnSync(process.execPath, [cli, 'list'], { ...library.where, stdio: 'ignore' });
  return figures;
}

/** Every other pane and list. */
export async function measurePanes(cli, library) {
  const app = await openSettled(cli, library);
  const once = async (key, text) => milliseconds((await app.time([key], text, REST_MS))[0]);
  const figures = {
    'Pane switch, p50 / worst': spread(await app.time([...'234123412341'])),
    'Window step, p50 / worst': spread(await app.time([...'+-+-'])),
    'Sort, p50 / worst': spread(await app.time([...'sssss'], 'Sorted', REST_MS, '\x1b')),
    'Agents opens': await once('5', 'catalog tokens'),
    'Doctor opens, first time': await once('c', 'Checked '),
  };
  await app.close();
  return { ...figures, ...(await measureOverlays(cli, library)), ...(await measureTrial(cli, library)) };
}

/** The picker lists one of the library's own roots. */
async function measureOverlays(cli, library) {
  const app = await openSettled(cli, library);
  const paste = (text) => `\x1b[200~${text}\x1b[201~`;
  async function opening(keys, text) {
    await app.time(keys.slice(0, -1), '', REST_MS);
    const [time] = await app.time(keys.slice(-1), text, REST_MS);
    await app.time(['\x1b'], '', REST_MS);
    return milliseconds(time);
  }
  const root = path.join(library.top, HOSTS[library.host].roots[0], 'skills');
  const figures = {
    'Reader opens': await opening(['/', paste(library.loadable[0]), '\r', '\r'], 'KiB'),
    'Profiles open': await opening(['P'], 'no profile'),
    'Picker opens, on one root': await opening(['I', paste(root), '\r'], 'HERE'),
  };
  await app.close();
  return figures;
}
