// The list of plugins. It also has those that are off or have no skills, and so no rows in Inventory.

import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { PluginItem } from '../../../runtime/session/plugins.ts';
import { describePlugin, pluginColumns } from '../../present/plugins.ts';
import { describePowers } from '../../present/power-lines.ts';
import { countTokens } from '../../present/status.ts';
import { HISTORY_KEYS } from '../actions/changes.ts';
import { FILTER } from '../actions/common.ts';
import { CYCLE_LAYER, switchPlugin } from '../actions/switches.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen, whileScanning, withoutItem } from '../screen.ts';
import { OPEN_BUDGET_SETTINGS } from './budget-settings.ts';

export const OPEN_PLUGINS: Command = {
  keys: ['L'],
  label: 'Plugins: switch one off, or keep only some skills',
  hint: ({ app, currentGroup }) => (currentGroup?.plugin ? `${app.host.pluginNoun}s` : undefined),
  belongs: ({ host }) => host.pluginNoun !== undefined,
  unavailable: (screen) =>
    screen.app.host.pluginNoun ? whileScanning(screen) : `No plugins are known for ${screen.app.host.label}.`,
  run: ({ app }) => app.openOverlay(new PluginsScreen(app)),
};

const PLUGIN_KEYS: Command<PluginsScreen>[] = [
  {
    keys: ['space'],
    label: 'Enable or disable all of it',
    hint: ({ current }) => (current?.enabled ? 'disable' : 'enable'),
    unavailable: withoutItem,
    run: ({ app, current }) => current && switchPlugin(app, current),
  },
  {
    keys: ['enter'],
    label: 'Show its skills in Inventory',
    hint: () => 'skills',
    unavailable: (screen) => withoutItem(screen) ?? (screen.current?.skillCount ? undefined : 'It has no skills.'),
    run({ app, current }) {
      const { inventory } = app.panes;
      app.closeOverlay();
      app.showPane(inventory);
      inventory.setFilter(`source:${current?.key}`);
    },
  },
];

class PluginsScreen extends Screen<PluginItem> {
  readonly title = `${this.app.host.pluginNoun ?? 'plugin'}s`.replace(/^./, (letter) => letter.toUpperCase());
  readonly keys: readonly Command[] = [...PLUGIN_KEYS, FILTER, CYCLE_LAYER, OPEN_BUDGET_SETTINGS, ...HISTORY_KEYS];
  override readonly typingHint = 'words  on  off  cut';
  override readonly unboundHint = 'does nothing here. space switches a row, and esc closes the list.';
  /** The keys in the order in which they first came, so that a switch moves no row away. */
  readonly #order = new Map<string, number>();

  get #scale() {
    return this.app.overview?.catalog ?? ({ unit: 'tokens' } as const);
  }

  protected async loadPage() {
    const found = await this.app.session.run({ kind: 'plugins', filter: this.filter });
    const items = found.ok ? found.value : [];
    for (const { key } of items) if (!this.#order.has(key)) this.#order.set(key, this.#order.size);
    return wholePage(items.toSorted((a, b) => Number(this.#order.get(a.key)) - Number(this.#order.get(b.key))));
  }

  columns(width: number): Column<PluginItem>[] {
    const { state, tokens, skills } = pluginColumns(this.#scale);
    const title = String(this.app.host.pluginNoun).toUpperCase();
    const market: Column<PluginItem> = {
      title: 'MARKETPLACE',
      width: 24,
      cell: ({ marketplace }) => [span(marketplace ?? '', 'dim')],
    };
    return [state, { title, cell: ({ label }) => [span(label)] }, ...(width >= 80 ? [market] : []), skills, tokens];
  }

  override summary() {
    const on = this.page?.items.filter(({ enabled }) => enabled) ?? [];
    const cost = on.reduce((sum, plugin) => sum + plugin.cost, 0);
    return [span(`${formatNumber(on.length)} on, for ${countTokens(cost, this.#scale)}`)];
  }

  override async loadDetail(plugin: PluginItem): Promise<Paragraph[]> {
    const { env, host, session } = this.app;
    const powers = describePowers(await session.run({ kind: 'powers', plugin: plugin.key }), 'app', false);
    const hint = 'To keep only some of its skills, press enter, mark them with x, and press space.';
    return [
      ...describePlugin(env, this.#scale, plugin),
      ...(powers.length > 0 ? [BLANK, ...powers] : []),
      ...(host.abilities.plugins && plugin.skillCount > 1 ? [BLANK, { text: hint, tone: 'dim' } as const] : []),
    ];
  }

  override empty(): Paragraph[] {
    const { label, pluginNoun } = this.app.host;
    return [{ text: `${label} has no ${pluginNoun} installed here.` }];
  }
}
