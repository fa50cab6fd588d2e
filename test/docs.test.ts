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

const root = path.resolve(import.meta.dirname, '..');
const pages = ['README.md', ...fs.readdirSync(path.join(root, 'docs')).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith('.md'),
);

it('docs/keys.md is the command table (npm run docs renews it)', async () => {
  const sections = helpSections(COMMAND_GROUPS).map(({ title, entries }) =>
    [`## ${title}\n`, '| | |', '|---|---|', ...entries.map(({ term, meaning }) => `| \`${term}\` | ${meaning} |`)].join(
      '\n',
    ),
  );
  const intro = '# Keys\n\n`?` shows this page in the app. `npm run docs` generates it from the command table.';
  await expect(`${[intro, ...sections].join('\n\n')}\n`).toMatchFileSnapshot('../docs/keys.md');
});

it('docs/commands.md is the definition of the command line (npm run docs renews it)', async () => {
  vi.stubGlobal('VERSION', '');
  const program = defineProgram(async () => {});
  const help = program.createHelp();
  const cell = (text) => text.replaceAll('|', '\\|');
  const optionsOf = ({ options }) => options.map((option) => [`\`${option.flags}\``, help.optionDescription(option)]);
  const table = (heading, rows) =>
    [heading, heading.map(() => '---'), ...rows].map((row) => `| ${row.map(cell).join(' | ')} |`).join('\n');
  const commands = help.visibleCommands(program).map((command) => [
    `\`${help.subcommandTerm(command).trim()}\``,
    command.description(),
    optionsOf(command)
      .map((option) => option.join(' '))
      .join('<br>'),
  ]);
  const page = [
    '# Commands',
    '`npm run docs` generates this page from the help. [Scripting](scripting.md) has the defaults, the exit codes and the JSON.',
    table(['Command', 'Does', 'Options'], commands),
    '## Options of every command',
    table(['Option', 'Meaning'], optionsOf(program)),
  ];
  await expect(`${page.join('\n\n')}\n`).toMatchFileSnapshot('../docs/commands.md');
});

it('docs/doctor.md has the table of codes (npm run docs renews it)', async () => {
  const tables = Object.entries(HARMS).map(([harm, title]) => {
    const rows = CODES.filter((entry) => entry.harm === harm).map(
      ({ code, severity, meaning }) => `| \`${code}\` | ${severity} | ${meaning} |\n`,
    );
    return `### ${title}\n\n| Code | Severity | Means |\n|---|---|---|\n${rows.join('')}\n`;
  });
  const page = fs.readFileSync(path.join(root, 'docs/doctor.md'), 'utf8');
  const [, above, below] = /^(.*codes\.ts\. -->\n\n).*?(^## .*)/ms.exec(page);
  await expect(above + tables.join('') + below).toMatchFileSnapshot('../docs/doctor.md');
});

it.each(pages)('%s links only to files that exist', (page) => {
  const targets = [...fs.readFileSync(path.join(root, page), 'utf8').matchAll(/\]\((?!https?:)([^)#]+)/g)];
  const missing = targets.map(([, to]) => to).filter((to) => !fs.existsSync(path.join(root, path.dirname(page), to)));
  expect(missing).toEqual([]);
});

it('ships the JSON Schema of skilltop.yaml', async () => {
  const schema = { title: 'skilltop.yaml', ...z.toJSONSchema(configSchema, { target: 'draft-7' }) };
  await expect(`${JSON.stringify(schema, null, 2)}\n`).toMatchFileSnapshot('../skilltop.schema.json');
});
