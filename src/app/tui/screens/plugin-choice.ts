// The choice that the user gets on switching some of the skills of a plugin, where only the whole plugin has a switch.

import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { counted, formatNumber, listed } from '../../../runtime/model/wording.ts';
import type { ChangeReport } from '../../../runtime/session/changes.ts';
import type { Item } from '../../../runtime/session/data.ts';
import type { PluginShare } from '../../../runtime/session/plugins.ts';
import type { ChangeRequest } from '../../../runtime/session/requests.ts';
import { changeDialog, propose } from '../actions/changes.ts';
import type { App } from '../app.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen } from '../screen.ts';

interface Choice extends Item {
  label: string;
  meaning: string;
  request: ChangeRequest;
}

/** A switch of skills, some of which have none but their plugin's. */
interface PartialSwitch {
  action: 'enable' | 'disable';
  refs: readonly string[];
  layer?: string;
}

function choicesFor(
  { plugins, chosen, otherCount, isMixed }: PluginShare,
  { action, refs, layer }: PartialSwitch,
): Choice[] {
  const [plugin, others] = [listed(plugins), counted(otherCount, 'other skill')];
  const these = chosen.length > 1 ? `these ${formatNumber(chosen.length)} skills` : listed(chosen);
  const names = listed(chosen, 6);
  const isOn = action === 'disable';
  const whole: Choice = {
    key: 'whole',
    label: `Switch ${isOn ? 'off' : 'on'} all of ${plugin}`,
    meaning: `That ${isOn ? 'takes away' : 'brings in'} ${others} too, with any agents, hooks and servers.`,
    request: { kind: 'intent', intent: { action, refs, layer, wholePlugins: true } },
  };
  const only: Choice = {
    key: 'only',
    label: `${isOn ? 'Keep' : 'Switch on'} only ${these}`,
    meaning: `skilltop copies ${names} out of ${plugin}, which ${isOn ? 'goes' : 'stays'} off with its ${others}. A copy has a switch of its own, and gets no updates.`,
    request: { kind: 'unpack', skills: refs, layer },
  };
  const allBut: Choice = {
    key: 'except',
    label: `Switch off only ${these}`,
    meaning: `skilltop copies the ${others} out of ${plugin}, which goes off with ${names}. A copy has a switch of its own, and gets no updates.`,
    request: { kind: 'unpack', skills: refs, except: true, layer },
  };
  return [whole, ...(isOn ? [allBut] : []), ...(isMixed ? [] : [only])];
}

const PREVIEW_CHOICE: Command<ChoiceScreen> = {
  keys: ['enter'],
  label: 'Preview this choice',
  hint: () => 'preview',
  run({ app, current }) {
    if (!current) return;
    const { inventory } = app.panes;
    // The copies come last among the refs.
    const showCopy = ({ refs, moves }: ChangeReport) => {
      if (app.pane === inventory && moves?.length) inventory.show(refs.at(-moves.length));
    };
    const change = { request: current.request, onDone: showCopy };
    // A refusal leaves the other choices in view.
    propose(app, change, (preview) => {
      app.closeOverlay();
      app.showDialog(changeDialog(app, preview, change));
    });
  },
};

export class ChoiceScreen extends Screen<Choice> {
  readonly title = 'Part of a plugin';
  readonly keys: readonly Command[] = [PREVIEW_CHOICE];
  override readonly sideBySideFrom = Number.POSITIVE_INFINITY;
  override readonly unboundHint = 'does nothing here. enter previews a choice, and esc changes nothing.';
  readonly #choices: readonly Choice[];
  readonly #isMixed: boolean;

  constructor(app: App, share: PluginShare, wanted: PartialSwitch) {
    super(app);
    this.#choices = choicesFor(share, wanted);
    this.#isMixed = share.isMixed;
  }

  protected loadPage() {
    return wholePage(this.#choices);
  }

  override banner() {
    return [[span(` ${this.app.host.label} cannot switch single skills of a plugin.`, 'warn')]];
  }

  override summary() {
    return [span('Nothing is written until you have seen the plan.', 'dim')];
  }

  columns(): Column<Choice>[] {
    return [{ title: 'WHAT TO DO', cell: ({ label }) => [span(label)] }];
  }

  override loadDetail({ meaning }: Choice): Paragraph[] {
    return [
      { text: meaning },
      ...(this.#isMixed ? [{ text: 'The marked skills outside plugins are switched as usual.' }] : []),
    ];
  }
}
