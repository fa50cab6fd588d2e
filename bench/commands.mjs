import { spawnSync } from 'node:child_process';
import { median, milliseconds, ratio } from './figures.mjs';

function timed(args, where) {
  const start = performance.now();
  const { status, stderr } = spawnSync(process.execPath, args, { ...where, maxBuffer: 2 ** 30 });
  if (status !== 0) throw new Error(`${args.join(' ')} failed: ${stderr}`);
  return performance.now() - start;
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

export function measureCommands(cli, library, runs) {
  const target = library.loadable[0];
  const warm = [
    ['budget', '--json'],
    ['budget'],
    ['list', '--json'],
    ['list'],
    ['why', target],
    ['review'],
    ['disable', target],
    ['undo'],
    ['receipts'],
    ['prepare', `$${target} now`],
    ['search', 'migrating invoices'],
    ['budget', '--json', '--host', 'mevedel'],
  ];
  const figures = {};
  const measure = (label, args, count, prepare) => {
    figures[label] = timeCommand(cli, args, library.where, count, prepare);
  };

  measure('`budget --json`, no cache', ['budget', '--json'], Math.min(runs, 3), library.dropCache);
  for (const host of ['maka', 'mevedel']) timed([cli, 'list', '--host', host], library.where);
  for (const args of warm) measure(`\`${args.join(' ').replace(target, 'ID')}\``, args, runs);
  measure('`search`, 512 characters', ['search', library.query(512)], runs);
  return {
    'Bare `node -e 0`': milliseconds(median(Array.from({ length: runs }, () => timeBareNode(library.where)))),
    ...figures,
  };
}
