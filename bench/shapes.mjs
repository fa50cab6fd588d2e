// Libraries that are hard in one way each.
import fs from 'node:fs';
import path from 'node:path';
import { firstFrame } from './app.mjs';
import { timeCommand, timed } from './commands.mjs';
import { createLibrary, write } from './library.mjs';

const PLUGIN_SIZE = 20;
const pluginAt = (index) => `home/.codex/plugins/cache/market/plugin-${Math.floor(index / PLUGIN_SIZE)}/1.0.0`;

/** Copies of one real change, each a line of its own with its outcome. */
function lengthenJournal(top, skills, run) {
  run('pin', skills[0].id);
  const file = path.join(top, 'home/.local/state/skilltop/journal.jsonl');
  const [entry, outcome] = fs
    .readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const files = entry.files.map((record) => ({ ...record, keys: record.keys.slice(0, 2), pieces: [[0, 100]] }));
  const linesFor = (id) => `${JSON.stringify({ ...entry, files, id })}\n${JSON.stringify({ ...outcome, of: id })}\n`;
  write(file, Array.from({ length: 10_000 }, (_, index) => linesFor(String(index + 1))).join(''));
}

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
  'A journal of 10,000 changes': { host: 'maka', shape: { add: lengthenJournal } },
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
  return figures;
}
