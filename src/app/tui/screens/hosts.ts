// The list from which the user picks the agent.

import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { errorMessage } from '../../../runtime/model/result.ts';
import type { Item } from '../../../runtime/session/data.ts';
import type { HostChoice } from '../../../runtime/session/hosts.ts';
import { section } from '../../present/skill.ts';
import type { App } from '../app.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen } from '../screen.ts';

type HostItem = HostChoice & Item;

export const OPEN_HOSTS: Command = {
  keys: ['H'],
  label: 'Pick the agent',
  hint: () => 'agent',
  run: async ({ app }) => app.openOverlay(new HostsScreen(app, await app.session.run({ kind: 'hosts' }))),
};

const PICK: Command<HostsScreen> = {
  keys: ['enter'],
  label: 'Open this agent',
  hint: () => 'pick',
  async run({ app, current }) {
    if (!current || current.key === app.host.id) return app.closeOverlay();
    await app.restart(current.start);
    try {
      if (!app.dryRun) await app.session.run({ kind: 'remember host' });
    } catch (error) {
      app.tell(`The pick holds for this run only: ${errorMessage(error)}`, 'warn');
    }
  },
};

class HostsScreen extends Screen<HostItem> {
  readonly title = 'Agent';
  readonly keys: readonly Command[] = [PICK];
  override readonly unboundHint = 'does nothing here. enter picks an agent, and esc closes the list.';
  readonly #items: readonly HostItem[];

  constructor(app: App, choices: readonly HostChoice[]) {
    super(app);
    this.#items = choices.map((choice) => ({ ...choice, key: choice.start.host.id }));
    this.list.goTo(app.host.id);
  }

  protected loadPage() {
    return wholePage(this.#items);
  }

  columns(): Column<HostItem>[] {
    const openId = this.app.host.id;
    return [
      {
        title: 'AGENT',
        cell: ({ key, start }) => [span(start.host.label), span(key === openId ? '  open' : '', 'accent')],
      },
      { title: '--host', width: 8, cell: ({ start }) => [span(start.host.shortName, 'dim')] },
      { title: 'PRESENT', width: 7, cell: ({ isPresent }) => [isPresent ? span('yes', 'good') : span('no', 'dim')] },
    ];
  }

  override loadDetail({ start: { host, env }, roots }: HostItem): Paragraph[] {
    return [
      { text: host.label, tone: 'title' },
      BLANK,
      { text: `${host.wording.budgetRule}.` },
      ...section(
        'Looks in',
        roots.map((root) => ({ text: shortPath(env, root), tone: 'dim' })),
      ),
    ];
  }
}
