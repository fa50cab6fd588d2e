import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { median, milliseconds, ratio } from './figures.mjs';
import { write } from './library.mjs';

/** So many ids fit the largest skilltop.yaml that is read. */
const MOST_PROFILE_ITEMS = 5000;

/** Nothing where the agent has no such switch. Only `doctor` and `check` may exit 1, for what they find. */
export function timed(args, where, program = process.execPath) {
  const start = performance.now();
  const { status, stderr } = spawnSync(program, args, { ...where, maxBuffer: 2 ** 30 });
  const time = performance.now() - start;
  if (/ has no (pins|budget settings|\S+ state)/.test(stderr)) return undefined;
  if (status !== 0 && !(args.includes('doctor') && stderr.length === 0) && !stderr.includes('The check fails'))
    throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return time;
}

export const timeBareNode = (where) => timed(['-e', '0'], where);

/** A command's wall time over that of bare Node, the two taking turns so that they share the machine's mood. */
export function timeCommand(cli, args, where, runs, prepare) {
  const [bare, times] = [[], []];
  for (let run = 0; run < runs; run++) {
    prepare?.();
    bare.push(timeBareNode(where));
    times.push(timed([cli, ...args], where));
  }
  return ratio(times, bare);
}

export function measureBudget(cli, { where, dropCache }, runs) {
  const figures = {
    'Bare `node -e 0`': milliseconds(median(Array.from({ length: runs }, () => timeBareNode(where)))),
    '`budget --json`': timeCommand(cli, ['budget', '--json'], where, runs),
    '`budget --json`, no cache': timeCommand(cli, ['budget', '--json'], where, Math.min(runs, 3), dropCache),
  };
  timed([cli, 'list'], where);
  return figures;
}

/** In an order that leaves the library as it was. A step whose label is empty only tidies up. */
function stepsFor({ loadable: [id, other], top, host, query }) {
  const away = path.join(top, 'away/brought');
  write(path.join(away, 'SKILL.md'), '---\nname: brought\ndescription: From elsewhere.\n---\nSteps.\n');
  const undone = (label, ...args) => [
    [label, args],
    ['', ['undo']],
  ];
  return [
    ...[
      ['budget'],
      ['list'],
      ['list', '--json'],
      ['usage'],
      ['review'],
      ['receipts'],
      ['set'],
      ['agents'],
      ['doctor'],
      ['audit'],
    ].map((args) => [args.join(' '), args]),
    ['why', ['why', id]],
    ['prepare', ['prepare', `$${id} now`]],
    ['search', ['search', 'migrating invoices']],
    ['search, 512 characters', ['search', query(512)]],
    ['diff', ['diff', id, other]],
    ['complete', ['complete', '--', 'why', id]],
    ['fit', ['fit', id, other]],
    ['disable', ['disable', id]],
    ['undo', ['undo']],
    ['redo', ['redo']],
    ['enable', ['enable', id]],
    ['pin', ['pin', id]],
    ['unpin', ['unpin', id]],
    ['name-only', ['name-only', id]],
    ['user-only', ['user-only', id]],
    ['', ['enable', id]],
    ...undone('new', 'new', 'made'),
    ...undone('install', 'install', away),
    ...undone('edit', 'edit', id),
    ...undone('remove', 'remove', id),
    [
      'share --dry-run',
      ['share', 'brought', '--to', host === 'maka' ? 'claude' : 'maka', '--dry-run'],
      ['install', away],
    ],
    ['', ['undo']],
    ['doctor --fix --dry-run', ['doctor', '--fix', '--dry-run']],
  ];
}

export function measureAudit(cli, { where, dropCache }, runs) {
  const first = timeCommand(cli, ['audit', '--json'], where, Math.min(runs, 3), dropCache);
  return { '`audit --json`': timeCommand(cli, ['audit', '--json'], where, runs), '`audit --json`, no cache': first };
}

/** A first look records the library. It leaves the skills with a power queued, as a user who never accepts would. */
export function measureReview(cli, { where, dropCache }, runs) {
  const record = path.join(where.env.HOME, '.local/state/skilltop/accepted');
  function forget() {
    dropCache();
    fs.rmSync(record, { recursive: true, force: true });
  }
  const first = timeCommand(cli, ['review', '--json'], where, Math.min(runs, 3), forget);
  return {
    '`review --json`': timeCommand(cli, ['review', '--json'], where, runs),
    '`review --json`, first look': first,
  };
}

/** Each run goes from one half of the library to the other, so it switches every skill. The profiles name each id. */
export function measureProfiles(cli, { where }, runs) {
  const { skills } = JSON.parse(
    spawnSync(process.execPath, [cli, 'list', '--json'], { ...where, maxBuffer: 2 ** 30 }).stdout,
  );
  const ids = [...new Set(skills.filter(({ valid, bodiless }) => valid && !bodiless).map(({ id }) => id))];
  const half = (rest) => ids.slice(0, MOST_PROFILE_ITEMS).filter((_, at) => at % 2 === rest);
  const file = path.join(where.cwd, 'skilltop.yaml');
  write(file, `profiles:\n  even: ${JSON.stringify(half(0))}\n  odd: ${JSON.stringify(half(1))}\n`);
  const figures = {
    '`profile use`': timeCommand(cli, ['profile', 'use', 'odd'], where, runs, () =>
      timed([cli, 'profile', 'use', 'even'], where),
    ),
    '`profile list`': timeCommand(cli, ['profile'], where, runs),
  };
  for (let change = 0; change < 2 * runs; change++) timed([cli, 'undo'], where);
  fs.rmSync(file);
  return figures;
}

export function measureCommands(cli, library, runs) {
  const where = { ...library.where, env: { ...library.where.env, EDITOR: 'echo More. >>' } };
  const steps = stepsFor(library).map(([label, args, first]) => ({ label, args, first, times: [], bare: [] }));
  timed([cli, 'doctor'], where);
  for (let run = 0; run < runs; run++) {
    for (const { label, args, first, times, bare } of steps) {
      if (first) timed([cli, ...first], where);
      if (label) bare.push(timeBareNode(where));
      times.push(timed([cli, ...args], where));
    }
  }
  const labelled = steps.filter(({ label }) => label);
  return Object.fromEntries(labelled.map(({ label, times, bare }) => [`\`${label}\``, times[0] && ratio(times, bare)]));
}
