// Previews the library under another context window, and saves one: the keys, and the list of models to pick from.

import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { describeEffect } from '../../../runtime/model/effect.ts';
import { matchesWords } from '../../../runtime/model/filter.ts';
import { describeUnknownModel } from '../../../runtime/model/nearest.ts';
import type { SelectionContext } from '../../../runtime/model/report.ts';
import { formatWindow, isEmptyPick, parseWindow, USUAL_WINDOWS } from '../../../runtime/model/report.ts';
import { formatNumber, sentence } from '../../../runtime/model/wording.ts';
import type { HostInfo } from '../../../runtime/session/data.ts';
import type { Model, WindowPick } from '../../../runtime/session/hosts.ts';
import { section } from '../../present/skill.ts';
import { describeFit, tokensText } from '../../present/status.ts';
import { pickerKeys } from '../actions/common.ts';
import type { App, LibraryState } from '../app.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen } from '../screen.ts';

/** Shows the library under another context. Gives a sentence on what that changes. */
async function setContext(app: App, context: SelectionContext): Promise<string> {
  app.library.context = context;
  const before = app.overview;
  const effect = await app.session.call('setContext', context);
  const after = app.overview;
  app.pane.reload();
  if (!before || !after || !effect) return '';
  const isClamped = after.catalog.budget === before.catalog.budget && after.load.window !== before.load.window;
  const outcome = isClamped ? 'the budget is clamped, and stays the same' : describeEffect(effect);
  const { model } = after.context;
  return sentence(`${model ? `with ${model}, ` : ''}${formatWindow(after.load.window)} window: ${outcome}`);
}

async function preview(app: App, { contextWindow, model }: WindowPick): Promise<void> {
  const { library } = app;
  library.beforePreview ??= library.context;
  if (isEmptyPick({ contextWindow, model }) && isEmptyPick(library.beforePreview)) return endPreview(app);
  const told = await setContext(app, { offered: library.context.offered, contextWindow, model });
  if (told) app.tell(`${told} M saves this preview.`);
}

export async function endPreview(app: App): Promise<void> {
  const { library } = app;
  const context = library.beforePreview ?? library.context;
  library.beforePreview = undefined;
  const told = await setContext(app, context);
  if (told) app.tell(told);
}

/** What `M` would do. The window in effect is saved unless it is the saved one, or is none. */
function savingAction({ context, beforePreview }: LibraryState): 'save' | 'forget' | undefined {
  if (isEmptyPick(context)) return beforePreview && 'forget';
  return context.remembered ? 'forget' : 'save';
}

async function saveOrForgetWindow({ app }: Screen): Promise<void> {
  const { library, host } = app;
  if (app.dryRun) return app.tell('Dry run: nothing was written.', 'warn');
  const isSaving = savingAction(library) === 'save';
  const saved = await app.session.run({ kind: 'save window', pick: isSaving ? library.context : {} });
  library.beforePreview = undefined;
  await setContext(app, saved);
  const beaten = app.overview?.configuresWindow ? ' Here its own settings name a model, and that comes first.' : '';
  app.tell(
    isSaving
      ? `Saved this window for ${host.label}, for later runs and commands.${beaten} M forgets it.`
      : `${host.label} has no saved window now.`,
  );
}

/** An unknown window steps as if it lay just above this one, as its budget does. */
const BELOW_UNKNOWN = 200_000;

function nextWindow({ overview, library, host }: App, direction: 1 | -1): number | undefined {
  const known = overview ? overview.load.window : (library.context.contextWindow ?? host.defaultWindow);
  const present = known ?? BELOW_UNKNOWN + 1;
  return direction > 0
    ? USUAL_WINDOWS.find((size) => size > present)
    : USUAL_WINDOWS.findLast((size) => size < present);
}

const stepKey = (keys: string[], direction: 1 | -1, way: string, limit: string): Command => ({
  keys,
  label: `Preview a ${way} window`,
  hint: ({ app }) => (app.pane === app.panes.budget ? way : undefined),
  unavailable: ({ app }) => (nextWindow(app, direction) ? undefined : `That is the ${limit} step. m takes any window.`),
  run: ({ app }) => preview(app, { contextWindow: nextWindow(app, direction) }),
});

const KEYS: Command[] = [
  {
    keys: ['m'],
    label: 'Preview a model, or a window such as 128k',
    hint: ({ app }) => (app.pane === app.panes.receipts ? undefined : 'model'),
    opensField: true,
    run: async ({ app }) => app.openOverlay(new ModelsScreen(app, await app.session.run({ kind: 'models' }))),
  },
  {
    keys: ['M'],
    label: 'Save this window for later runs, or forget the saved one',
    hint: ({ app: { library, pane, panes } }) =>
      library.beforePreview || pane === panes.budget ? `${savingAction(library)} window` : undefined,
    unavailable: ({ app }) => (savingAction(app.library) ? undefined : 'No window is picked or saved. m picks one.'),
    writes: true,
    run: saveOrForgetWindow,
  },
  stepKey(['+', '='], 1, 'larger', 'largest'),
  stepKey(['-'], -1, 'smaller', 'smallest'),
];

export const WINDOW_KEYS = KEYS.map(
  (command): Command => ({
    ...command,
    belongs: ({ host }) => !host.ignoresWindow,
    hint: (screen) => (screen.app.host.ignoresWindow ? undefined : command.hint?.(screen)),
  }),
);

interface WindowChoice {
  key: string;
  name: string;
  maker: string;
  window?: number;
  pick: WindowPick;
}

// A small number is more likely the start of a model's name, as in "4", than a window.
const SMALLEST_LIKELY_WINDOW = 1000;

function choicesFor(host: HostInfo, models: readonly Model[], query: string): WindowChoice[] {
  const named = models.map(({ id, name, maker, contextWindow }) => ({
    key: `${maker}/${id}`,
    name,
    maker,
    window: contextWindow,
    // A host with its own table works the window out from the model and its settings.
    pick: host.followsModel ? { model: id } : { contextWindow, model: name },
  }));
  const unset: WindowChoice = {
    key: 'unknown',
    name: host.followsModel ? `As set in ${host.label}` : 'Unknown window',
    maker: '',
    pick: {},
  };
  // People write claude-haiku-4-5 as haiku 4.5.
  const matching = (host.followsModel ? [unset, ...named] : [...named, unset]).filter(({ key, name, window }) =>
    matchesWords(query, `${name} ${name.replace(/(?<=\d)-(?=\d)/, '.')} ${key} ${formatWindow(window)}`),
  );
  const contextWindow = parseWindow(query);
  if (contextWindow === undefined) return matching;
  const typed = {
    key: 'typed',
    name: `${formatNumber(contextWindow)} tokens`,
    maker: 'as typed',
    window: contextWindow,
    pick: { contextWindow },
  };
  return contextWindow < SMALLEST_LIKELY_WINDOW ? [...matching, typed] : [typed, ...matching];
}

class ModelsScreen extends Screen<WindowChoice> {
  readonly title = 'Model';
  readonly keys = [];
  override readonly field = { label: () => 'Model or window: ', countsMatches: true };
  override readonly typingHint = 'a name, or a size such as 128k or 1m';
  override readonly typingKeys: readonly Command[] = pickerKeys<ModelsScreen>({
    label: 'Preview this window',
    unavailable: ({ current }) => (current ? undefined : 'No model matches. Type a window such as 128k or 1m.'),
    run({ app, current }) {
      app.closeOverlay();
      return current && preview(app, current.pick);
    },
  });
  readonly #models: readonly Model[];

  constructor(app: App, models: readonly Model[]) {
    super(app);
    this.#models = models;
    this.startTyping();
  }

  protected loadPage() {
    return wholePage(choicesFor(this.app.host, this.#models, this.filter));
  }

  override whyNoMatch(): string {
    return describeUnknownModel(this.filter.trim(), this.#models);
  }

  columns(): Column<WindowChoice>[] {
    return [
      { title: 'MODEL', cell: ({ name }) => [span(name)] },
      { title: 'MAKER', width: 11, cell: ({ maker }) => [span(maker, 'dim')] },
      { title: 'WINDOW', width: 7, align: 'right', cell: ({ window }) => [span(window ? formatWindow(window) : '-')] },
    ];
  }

  override async loadDetail({ name, pick }: WindowChoice): Promise<Paragraph[]> {
    const { overview, session, host } = this.app;
    const title: Paragraph = { text: name, tone: 'title' };
    if (!overview) return [title];
    const { catalog, effect } = await session.call('simulate', {
      context: { offered: overview.context.offered, ...pick },
    });
    return [
      title,
      { text: `${describeFit(catalog)}\n${tokensText(catalog)}` },
      BLANK,
      { lead: span('→ ', 'accent'), text: sentence(`with it, ${describeEffect(effect, 6)}`) },
      ...section('The budget', [{ text: `${host.wording.budgetRule}.` }]),
    ];
  }
}
