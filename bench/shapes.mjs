// Libraries that are hard in one way each.
import fs from 'node:fs';
import path from 'node:path';
import { firstFrame, timeReceiptsPane } from './app.mjs';
import { timeCommand, timed } from './commands.mjs';
import { createLibrary, write } from './library.mjs';

const PLUGIN_SIZE = 20;
const pluginAt = (index) => `home/.codex/plugins/cache/market/plugin-${Math.floor(index / PLUGIN_SIZE)}/1.0.0`;

const SHAPES = {
  'Long CJK descriptions': { host: 'claude', shape: { cjk: true } },
  'Deep plugin trees': {
    host: 'codex',
    shape: {
      folderOf: (index) => `${pluginAt(index)}/skills/a/b/c${index % 4}`,
      add(top, skills) {
        for (let index = 0; index < skills.length; index += PLUGIN_SIZE) {
          const name = `plugin-${index / PLUGIN_SIZE}`;
          write(path.join(top, pluginAt(index), '.codex-plugin/plugin.json'), JSON.stringify({ name }));
          fs.appendFileSync(path.join(top, 'home/.codex/config.toml'), `[plugins."${name}@market"]\nenabled = true\n`);
        }
      },
    },
  },
  'Five copies of most ids': { host: 'maka', shape: { repeats: (index) => index > 4 && index % 5 > 0 } },
  'A skill with 37,000 files': {
    host: 'opencode',
    shape: {
      add(_, [{ file }]) {
        for (let index = 0; index < 37_000; index++)
          write(path.join(path.dirname(file), `assets/${index % 100}/${index}.svg`), '');
      },
    },
  },
};

export async function measureShapes(cli, { top, count }, runs) {
  const figures = {};
  for (const [name, options] of Object.entries(SHAPES)) {
    const library = createLibrary(cli, path.join(top, 'shape'), { ...options, count });
    const time = (...args) => timeCommand(cli, args, library.where, runs);
    timed([cli, 'doctor'], library.where);
    figures[`${name}, ${options.host}: \`budget --json\` / \`doctor\` / \`disable\` / first frame`] = [
      time('budget', '--json'),
      time('doctor'),
      time('disable', library.loadable[0]),
      await firstFrame(cli, library, runs),
    ].join(' / ');
    fs.rmSync(library.top, { recursive: true });
  }
  return { ...figures, ...(await measureJournals(cli, { top, count }, runs)) };
}

/** Follows one real change with copies of another, each a line of its own with its outcome. */
function fillJournal(library, run, length) {
  const file = path.join(library.top, 'home/.local/state/skilltop/journal.jsonl');
  for (const id of library.loadable.slice(0, 2)) run('disable', id);
  const [first, firstOutcome, entry, outcome] = fs
    .readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const files = entry.files.map((record) => ({ ...record, keys: record.keys.slice(0, 2), pieces: [[0, 100]] }));
  const lines = [first, firstOutcome];
  for (let id = 2; id <= length; id++) lines.push({ ...entry, files, id: String(id) }, { ...outcome, of: String(id) });
  write(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''));
}

async function measureJournals(cli, { top, count }, runs) {
  const figures = {};
  for (const length of [100, 100_000]) {
    const library = createLibrary(cli, path.join(top, 'shape'), { host: 'maka', count });
    const run = (...args) => timed([cli, ...args], library.where);
    const time = (args, prepare) => timeCommand(cli, args, library.where, runs, prepare);
    fillJournal(library, run, length);
    const id = library.loadable[2];
    // The first change indexes the journal.
    const first = timeCommand(cli, ['pin', id], library.where, 1);
    const undo = time(['undo'], () => run('disable', id));
    run('undo', '1');
    figures[
      `A journal of ${length.toLocaleString('en')} changes: first change / \`undo\` / \`undo 1\` / Receipts pane`
    ] = [
      first,
      undo,
      time(['undo', '1'], () => run('redo', '1')),
      await timeReceiptsPane(cli, library, Math.min(runs, 3), 'disabled'),
    ].join(' / ');
    fs.rmSync(library.top, { recursive: true });
  }
  return figures;
}
