import fs from 'node:fs';
import path from 'node:path';
import { expect, it, vi } from 'vitest';
import * as z from 'zod/mini';
import { defineProgram } from '../src/app/cli/definition.ts';
import { COMMAND_GROUPS } from '../src/app/tui/keymap.ts';
import { helpSections } from '../src/app/tui/screens/help.ts';
import { configSchema } from '../src/runtime/features/config/schema.ts';
import { CODES } from '../src/runtime/features/doctor/codes.ts';
import { HARMS } from '../src/runtime/model/problem.ts';
import { listHosts } from '../src/runtime/session/hosts.ts';
import { PAGES, ROOT } from './support/manual.ts';

const row = (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
const table = (heading, rows) => [row(heading), `${'|---'.repeat(heading.length)}|`, ...rows.map(row)].join('\n');
const code = (text) => `\`${text}\``;
const page = (...parts) => `${parts.join('\n\n')}\n`;

/** A long list of short entries, which runs down the left half of a table and then down the right. */
function inTwoHalves(heading, rows) {
  const half = Math.ceil(rows.length / 2);
  const pairs = rows.slice(0, half).map((left, at) => [...left, ...(rows[half + at] ?? ['', ''])]);
  return table([...heading, ...heading], pairs);
}

it('docs/keys.md is the command table (npm run docs renews it)', async () => {
  const sections = helpSections(COMMAND_GROUPS);
  const rowsOf = ({ entries }) => entries.map(({ term, meaning }) => [code(term), meaning]);
  const keys = sections
    .filter(({ title }) => title in COMMAND_GROUPS)
    .flatMap((section) => [[`**${section.title}**`, ''], ...rowsOf(section)]);
  const terms = sections
    .filter(({ title }) => !(title in COMMAND_GROUPS))
    .flatMap((section) => [`## ${section.title}`, inTwoHalves(['Term', 'Means'], rowsOf(section))]);
  const intro = '`?` shows this page in the app. `npm run docs` generates it. Read down the left half, then the right.';
  await expect(page('# Keys', intro, inTwoHalves(['Key', 'Does'], keys), ...terms)).toMatchFileSnapshot(
    '../docs/keys.md',
  );
});

it('docs/commands.md is the definition of the command line (npm run docs renews it)', async () => {
  vi.stubGlobal('VERSION', '');
  const program = defineProgram(async () => {});
  const commands = program.createHelp().visibleCommands(program);
  const rows = commands.map((command, at) => [
    command.helpGroup() === commands[at - 1]?.helpGroup() ? '' : `**${command.helpGroup().slice(0, -1)}**`,
    code(`${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim()),
    command.description(),
    command.options.map(({ long }) => code(long)).join(' '),
  ]);
  const options = program.options.map((option) => [code(option.flags), option.description]);
  await expect(
    page(
      '# Commands',
      '`skilltop help COMMAND` explains each option and the finer rules. [Scripting](scripting.md) has the defaults, the exit codes\n' +
        "and the JSON. `npm run docs` generates this page. The help shows an agent's own options only while you use that agent.",
      table(['Job', 'Command', 'Does', 'Options'], rows),
      table(['Option of every command', 'Means'], options),
    ),
  ).toMatchFileSnapshot('../docs/commands.md');
});

it("docs/findings.md is the table of the doctor's codes (npm run docs renews it)", async () => {
  const rows = Object.entries(HARMS).flatMap(([harm, title]) => [
    ['', `**${title}**`],
    ...CODES.filter((entry) => entry.harm === harm).map((entry) => [
      `${code(entry.code)}${entry.severity === 'warning' ? '' : ` (${entry.severity})`}`,
      entry.meaning,
    ]),
  ]);
  const intro =
    'The codes of [the doctor](tidy.md#repair), the most harmful first: down the left half, then the right. One without a\n' +
    'mark is a warning, or an error where an agent skips the skill for it. `npm run docs` generates this page.';
  await expect(page('# Findings', intro, inTwoHalves(['Code', 'Means'], rows))).toMatchFileSnapshot(
    '../docs/findings.md',
  );
});

/** As GitHub makes them from a page's headings. */
const anchorsOf = (text) =>
  Array.from(text.matchAll(/^#+ (.+)/gm), ([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

it.each(PAGES)('$name links only to files and headings that exist', ({ name, text }) => {
  const missing = [...text.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].filter(([, to, anchor]) => {
    const file = path.join(ROOT, to ? path.join(path.dirname(name), to) : name);
    return !fs.existsSync(file) || (anchor && !anchorsOf(fs.readFileSync(file, 'utf8')).includes(anchor));
  });
  expect(missing.map(([link]) => link)).toEqual([]);
});

it('docs/agents.md has a row for each agent', () => {
  const { text } = PAGES.find(({ name }) => name === 'docs/agents.md');
  const named = Array.from(text.matchAll(/^\| \[.*?\| `(\w+)` \|/gm), ([, name]) => name);
  const ids = named.map((name) => listHosts().find(({ id, shortName }) => id === name || shortName === name)?.id);
  expect(ids.sort()).toEqual(
    listHosts()
      .map(({ id }) => id)
      .sort(),
  );
});

it('keeps the manual below 2,000 lines', () => {
  expect(PAGES.flatMap(({ text }) => text.trimEnd().split('\n')).length).toBeLessThan(2000);
});

it('ships the JSON Schema of skilltop.yaml', async () => {
  const schema = { title: 'skilltop.yaml', ...z.toJSONSchema(configSchema, { target: 'draft-7' }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../skilltop.schema.json');
});
