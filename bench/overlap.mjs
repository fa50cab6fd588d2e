import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { median, milliseconds, ratio } from './figures.mjs';
import { placeAt, seededRandom, setUp, write } from './library.mjs';

const REPORT_CPU = `process.on('exit', () => console.error(process.cpuUsage().user + process.cpuUsage().system))`;

/** CPU time, which other work on the machine bends far less than it does the wall time. */
function cpuTime(args, where) {
  const { stderr } = spawnSync(process.execPath, ['-r', where.preload, ...args], { ...where, maxBuffer: 2 ** 30 });
  const time = Number(stderr);
  if (!time) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return time / 1000;
}

/** Each skill mixes common words with those of its own topic, and every fiftieth takes the topic before it. */
function writeTopics(root, count) {
  const random = seededRandom(count);
  const word = (number) => `w${number.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit])}`;
  let topic;
  for (let index = 0; index < count; index++) {
    if (index % 50 !== 49) topic = Array.from({ length: 30 }, () => word(3000 + random(20_000)));
    const pick = () => (random(3) > 0 ? word(random(1 + random(3000))) : topic[random(1 + random(30))]);
    const words = (length) => Array.from({ length }, pick).join(' ');
    const text = `---\nname: skill-${index}\ndescription: ${words(40)}\n---\n${words(1200)}\n`;
    write(path.join(root, `skill-${index}/SKILL.md`), text);
  }
}

/** The doctor with nothing cached, with all of it cached, and after one edit, which has every skill compared again. */
export function measureOverlap(cli, { top: outer, count }, runs) {
  const top = path.join(outer, 'overlap');
  const where = { ...placeAt(top), preload: path.join(top, 'cpu.cjs') };
  const root = path.join(top, 'home/.claude/skills');
  setUp(top, 'claude');
  write(where.preload, REPORT_CPU);
  writeTopics(root, count);
  const doctor = () => cpuTime([cli, 'doctor', '--host', 'claude'], where);
  const cold = doctor();
  const [bare, warm, edited] = [[], [], []];
  for (let run = 0; run < runs; run++) {
    fs.appendFileSync(path.join(root, 'skill-0/SKILL.md'), 'more\n');
    bare.push(cpuTime(['-e', '0'], where));
    edited.push(doctor());
    warm.push(doctor());
  }
  return {
    '`doctor` with overlaps, no cache, CPU': milliseconds(cold),
    '`doctor` with overlaps, after an edit, CPU': milliseconds(median(edited)),
    '`doctor` with overlaps, warm, CPU': ratio(warm, bare),
  };
}
