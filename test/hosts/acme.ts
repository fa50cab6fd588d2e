// An invented agent, whole. docs/adding-a-host.md shows this file, and the contract suite runs on it.
import fs from 'node:fs';
import path from 'node:path';
import { unbudgeted, XML_TAGS, xmlElement } from '../../src/runtime/hosts/catalogs.ts';
import { defineHost } from '../../src/runtime/hosts/define-host.ts';
import { disabledList, firstWins } from '../../src/runtime/hosts/strategies.ts';
import { jsonLayers } from '../../src/runtime/settings/json-layers.ts';

const DISABLED = ['skills', 'disabled'];

export const acme = defineHost({
  id: 'acme',
  label: 'Acme',
  checkedAgainst: '1.4.0',
  isSetUp: (env) => fs.existsSync(path.join(env.home, '.acme', 'sessions')),
  ownFolders: (env) => [env.variables.ACME_SKILLS ?? path.join(env.home, '.acme', 'skills')],
  roots: [
    { scope: 'project', source: 'agents', path: '.agents/skills' },
    { scope: 'user', source: 'acme', path: (env) => env.variables.ACME_SKILLS ?? '~/.acme/skills' },
  ],
  walk: { depth: 1, dotFolders: 'skip' },
  frontmatter: { yaml: 'strict', required: ['name', 'description'], id: 'name' },
  duplicates: firstWins({ by: 'name' }),
  settings: jsonLayers(
    { user: '~/.acme/settings.json', project: '.acme/settings.json' },
    { comments: true, lists: [DISABLED] },
  ),
  switches: disabledList({ at: DISABLED, foldCase: true }),
  catalog: unbudgeted({ entry: xmlElement, overhead: () => XML_TAGS }),
});
