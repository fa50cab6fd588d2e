// The description of GitHub Copilot CLI. docs/copilot.md has its rules.

import type { Inventory } from '../../model/skill.ts';
import { descriptionInXml } from '../catalogs.ts';
import { defineHost } from '../define-host.ts';
import { winnersFrom } from '../strategies.ts';
import { budgetSettings, catalog, wording } from './catalog.ts';
import { type DiscoveryData, discovery } from './discovery.ts';
import { readTrustedFolders } from './layers.ts';
import { agreement } from './logs.ts';
import { outline } from './outline.ts';
import { type CopilotSettings, rules, store, switches } from './settings.ts';

const settingsOf = ({ settings }: Inventory) => settings as CopilotSettings;

export const copilot = defineHost({
  ...outline,
  checkedAgainst: '1.0.102',
  signs: ['.github/skills', '.github/copilot', '.copilot'],
  wording,
  ignoresWindow: true,
  readProjects: (env) => Object.fromEntries(readTrustedFolders(env).map((folder) => [folder, {}])),
  ...discovery,
  duplicates: winnersFrom(({ winners }: CopilotSettings, { ref }) => winners.get(ref)),
  layers: ['user', 'project', 'local'],
  settings: store,
  switches,
  plugins: {
    noun: 'plugin',
    list: (inventory) => settingsOf(inventory).plugins,
    updateCommand: ({ key }) => `copilot plugin update ${key}`,
  },
  catalog,
  descriptionIn: descriptionInXml,
  budgetSettings,
  agreement(selection) {
    const { logged } = selection.inventory.hostData as DiscoveryData;
    return logged && agreement(selection, logged, (ref) => settingsOf(selection.inventory).places.get(ref)?.name);
  },
  uses: () => import('./uses.ts'),
  setupChecks: async () => ({
    // A name with a colon may stand for a plugin's skill, which has no such name of its own.
    rules: (inventory) => rules(settingsOf(inventory)).filter(({ name }) => !name.includes(':')),
  }),
  powers: async () => (await import('./powers.ts')).powers,
});
