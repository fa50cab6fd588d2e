import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { COMMAND_GROUPS } from '../src/app/tui/commands.ts';
import { helpSections } from '../src/app/tui/help.ts';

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

it.each(pages)('%s links only to files that exist', (page) => {
  const targets = [...fs.readFileSync(path.join(root, page), 'utf8').matchAll(/\]\((?!https?:)([^)#]+)/g)];
  const missing = targets.map(([, to]) => to).filter((to) => !fs.existsSync(path.join(root, path.dirname(page), to)));
  expect(missing).toEqual([]);
});
