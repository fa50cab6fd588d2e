// The choice that the user gets on switching some of the skills of a plugin, where only the whole plugin has a switch.

import { span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { counted, formatNumber, listed } from '../../../runtime/model/wording.ts';
import type { ChangeReport } from '../../../runtime/session/changes.ts';
import type { HostInfo, Item } from '../../../runtime/session/data.ts';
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
  /** The settings layer that it writes. */
  layer: string | undefined;
  request: ChangeRequest;
}

/** A switch of skills, some of which have none but their plugin's. */
interface PartialSwitch {
  action: 'enable' | 'disable';
  host: HostInfo;
  /** The change that switches their whole plugins. */
  whole: ChangeRequest;
}

function choicesFor({ env, library }: App, share: PluginShare, { action, host, whole }: PartialSwitch): Choice[] {
  const { plugins, chosen, otherCount, isMixed, refs } = share;
  const { layer } = library;
  const [plugin, others] = [listed(plugins), counted(otherCount, 'other skill')];
  const these = chosen.length > 1 ? `these ${formatNumber(chosen.length)} skills` : listed(chosen);
  const names = listed(chosen);
  const isOn = action === 'disable';
  const unpack = { kind: 'unpack', skills: refs, layer, host: host.id } as const;
  const all: Choice = {
    key: 'whole',
    label: `Switch ${isOn ? 'off' : 'on'} all of ${plugin}`,
    meaning: `that ${isOn ? 'takes away' : 'brings in'} ${others} too, with any agents, hooks and servers.`,
    layer: layer ?? (env.project === undefined ? 'user' : host.layers?.[0]),
    request: whole,
  };
  const only: Choice = {
    key: 'only',
    label: `${isOn ? 'Keep' : 'Switch on'} only ${these}`,
    meaning: `skilltop copies ${names} out of the plugin, which ${isOn ? 'goes' : 'stays'} off with its ${others}.`,
    layer: layer ?? share.layer,
    request: unpack,
  };
  const allBut: Choice = {
    key: 'except',
    label: `Switch off only ${these}`,
    meaning: `skilltop copies the ${others} out of the plugin, which goes off with ${names}.`,
    layer: only.layer,
    request: { ...unpack, except: true },
  };
  return [all, ...(isOn ? [allBut] : []), ...(isMixed ? [] : [only])];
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
      app.showDialog(
        changeDialog(app, preview, change, { title: current.key === 'whole' ? undefined : current.label }),
      );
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
  readonly #host: HostInfo;

  constructor(app: App, share: PluginShare, wanted: PartialSwitch) {
    super(app);
    this.#choices = choicesFor(app, share, wanted);
    this.#host = wanted.host;
    this.#isMixed = share.isMixed;
  }

  protected loadPage() {
    return wholePage(this.#choices);
  }

  override banner() {
    return [[span(` ${this.#host.label} cannot switch single skills of a plugin.`, 'warn')]];
  }

  override summary() {
    return [span('Nothing is written until you have seen the plan.', 'dim')];
  }

  columns(width: number): Column<Choice>[] {
    const reachOf = ({ layer }: Choice) => (layer === 'user' ? 'in all your projects' : 'in this project');
    const longest = Math.max(...this.#choices.map(({ label }) => label.length));
    return [
      { title: 'WHAT TO DO', width: Math.min(longest + 3, Math.ceil(width * 0.7)), cell: ({ label }) => [span(label)] },
      { title: 'HOLDS', cell: (choice) => [span(reachOf(choice), 'dim')] },
    ];
  }

  override loadDetail(current: Choice): Paragraph[] {
    return [
      ...this.#choices.map(
        ({ key, label, meaning }): Paragraph => ({
          lead: span(key === current.key ? '→ ' : '  ', 'accent'),
          text: `${label}: ${meaning}`,
          tone: key === current.key ? 'plain' : 'dim',
        }),
      ),
      BLANK,
      { text: 'A copy has a switch of its own, and gets no updates.' },
      {
        text: this.#isMixed
          ? 'The marked skills outside plugins are switched as usual.'
          : 'To pick several skills, press esc, mark each with x, and press space again.',
      },
    ];
  }
}
