// Which keys apply now, and what pressing one does. The screens define their own keys. This file has those that they
// share, and the one table that orders them all for the footer, the help and docs/keys.md.

import type { KeyHint } from '../../components/Footer.tsx';
import { listed } from '../../runtime/model/wording.ts';
import { AGENT_KEYS } from './actions/agents.ts';
import { HISTORY_KEYS } from './actions/changes.ts';
import { COPY_REF, ERASE, FILTER, ZOOM } from './actions/common.ts';
import { EDIT, REMOVE } from './actions/files.ts';
import { FIT_KEYS } from './actions/fit.ts';
import { MARK_KEYS } from './actions/marks.ts';
import { CYCLE_LAYER, SWITCH_KEYS, USE_COPY } from './actions/switches.ts';
import type { App } from './app.ts';
import { DIALOG_KEYS } from './dialog.ts';
import { describeJob } from './jobs.ts';
import { layoutOf } from './layout.ts';
import { commandAt, type Keyboard, TOGGLE_MOUSE } from './mouse.ts';
import type { Command, Screen } from './screen.ts';
import { ADD_KEYS } from './screens/add.ts';
import { OPEN_BUDGET_SETTINGS } from './screens/budget-settings.ts';
import { ACCEPT, ACCEPT_ALL } from './screens/changed.ts';
import { OPEN_COPIES } from './screens/copies.ts';
import { FOLD_KEYS, OPEN_DOCTOR, REPAIR_KEYS } from './screens/doctor.ts';
import { HelpScreen, helpSections } from './screens/help.ts';
import { OPEN_HOSTS } from './screens/hosts.ts';
import { GROUP_KEYS, SORT_KEYS } from './screens/inventory.ts';
import { DISMISS, KEEP, KEEP_ALL } from './screens/migrations.ts';
import { KEEP_ONE_KEYS, OPEN_OVERLAPS } from './screens/overlaps.ts';
import { PaletteScreen } from './screens/palette.ts';
import { PICKER_KEYS } from './screens/picker.ts';
import { OPEN_PLUGINS } from './screens/plugins.ts';
import { OPEN_PROFILES } from './screens/profiles.ts';
import { OPEN_PROJECTS } from './screens/projects.ts';
import { READ, READER_KEYS } from './screens/reader.ts';
import { GO_TO_SKILL } from './screens/receipts.ts';
import { OPEN_TRIAL } from './screens/trial.ts';
import { UPDATE, UPDATE_ALL } from './screens/updates.ts';
import { endPreview, WINDOW_KEYS } from './screens/windows.ts';
import type { Key } from './terminal/keys.ts';

export const PASTE_DOES_NOTHING = 'A paste does nothing outside a text field.';

const FAR = Number.MAX_SAFE_INTEGER;

function scrollDetail(screen: Screen, by: number): void {
  const { detail } = layoutOf(screen.app);
  if (detail) screen.detailTop = screen.detailFrom(detail, screen.detailTop + by).top;
}

/** While the detail fills the screen, the keys that move scroll it instead. */
function move(screen: Screen, by: number): void {
  const { app } = screen;
  if (!layoutOf(app).list) {
    scrollDetail(screen, by);
    return;
  }
  if (app.isKeyRepeating) app.detailLevel = 'titleOnly';
  else app.putOffWhatIfs();
  const { index } = screen.list;
  screen.list.move(by);
  if (screen.list.index !== index) screen.detailTop = 0;
}

function movePages(screen: Screen, pages: number): void {
  const { listRows, list } = layoutOf(screen.app);
  const by = Math.sign(pages) * Math.max(Math.floor(Math.abs(pages) * listRows), 1);
  move(screen, by);
  if (list) screen.list.top += by;
}

const moving = (keys: string[], label: string, run: Command['run']): Command => ({ keys, label, needs: 'rows', run });

const STEPS = [
  moving(['j', 'down'], 'Down', (screen) => move(screen, 1)),
  moving(['k', 'up'], 'Up', (screen) => move(screen, -1)),
];

const JUMPS = [
  moving(['g', 'home'], 'First row', (screen) => move(screen, -FAR)),
  moving(['G', 'end'], 'Last row', (screen) => move(screen, FAR)),
  moving(['ctrl+d'], 'Half a page down', (screen) => movePages(screen, 0.5)),
  moving(['ctrl+u'], 'Half a page up', (screen) => movePages(screen, -0.5)),
];

const PAGES = [
  moving(['pagedown'], 'A page down', (screen) => movePages(screen, 1)),
  moving(['pageup'], 'A page up', (screen) => movePages(screen, -1)),
];

const SCROLLS: Command[] = [
  { keys: ['J'], label: 'Scroll the detail down', run: (screen) => scrollDetail(screen, 3) },
  { keys: ['K'], label: 'Scroll the detail up', run: (screen) => scrollDetail(screen, -3) },
];

function stepPane(app: App, by: number): Screen | undefined {
  const { tabs, pane } = app;
  return tabs.at((tabs.indexOf(pane) + by) % tabs.length);
}

const showing = (key: string, label: string, paneOf: (app: App) => Screen | undefined): Command => ({
  keys: [key],
  label,
  belongs: (app) => paneOf(app)?.belongs() === true,
  needs: 'nothing',
  leavesJob: true,
  run: ({ app }) => app.showPane(paneOf(app) ?? app.pane),
});

const PANE_CHANGES = [
  ...['Inventory', 'Budget', 'Review', 'Receipts', 'Agents'].map((title, at) =>
    showing(String(at + 1), title, ({ panes }) => Object.values(panes)[at]),
  ),
  showing('tab', 'Next pane', (app) => stepPane(app, 1)),
  showing('shift+tab', 'Previous pane', (app) => stepPane(app, -1)),
];

/** A key that only panes have belongs where one of those panes does. */
function belongsHere(command: Command, app: App): boolean {
  const panes = Object.values<Screen>(app.panes).filter(({ keys }) => keys.includes(command));
  return (
    command.belongs?.(app) !== false &&
    (panes.length === 0 || panes.some((pane) => pane === app.pane || pane.belongs()))
  );
}

const OPEN_HELP: Command = {
  keys: ['?'],
  label: 'This help; / searches it',
  hint: () => 'help',
  lasting: true,
  run: ({ app }) =>
    app.openOverlay(
      new HelpScreen(app, helpSections(COMMAND_GROUPS, { app, hasKey: (command) => belongsHere(command, app) })),
    ),
};

const OPEN_PALETTE: Command = {
  keys: [':'],
  label: 'Find any command by its words, and run it',
  hint: (screen) => (BACK.hint?.(screen) ? undefined : 'commands'),
  lasting: true,
  opensField: true,
  run(screen) {
    const { app } = screen;
    const has = (command: Command) => command !== OPEN_PALETTE && belongsHere(command, app);
    app.overlay = new PaletteScreen(screen, {
      groups: COMMAND_GROUPS,
      has,
      of: (each) => [...commandsOf(each), ...EVERYWHERE],
      run: runCommand,
    });
  },
};

/** Takes back one layer of whatever is open. */
function goBack(screen: Screen): void | Promise<void> {
  const { app, filter, marks } = screen;
  if (app.overlay) return filter && !screen.field ? screen.clearFilter() : app.closeOverlay();
  if (screen.isZoomed) screen.isZoomed = false;
  else if (marks?.isActive) marks.clear();
  else if (filter) screen.clearFilter();
  else if (app.library.beforePreview) return endPreview(app);
  else app.tell('There is nothing to go back from. q quits.', 'dim');
}

const BACK: Command = {
  keys: ['esc'],
  label: 'Back: close, unmark, clear the filter, end a preview',
  hint: ({ app, marks, filter }) => (app.overlay ? 'back' : marks?.keys.size ? 'unmark' : filter ? 'clear' : undefined),
  lasting: true,
  run: goBack,
};

const quit = ({ app }: Screen) => app.ports.quit();

const QUIT: Command = { keys: ['q'], label: 'Quit', hint: () => 'quit', lasting: true, needs: 'nothing', run: quit };

const EVERYWHERE: Command[] = [
  { keys: ['ctrl+c'], label: 'Quit from anywhere', needs: 'nothing', run: quit },
  { keys: ['ctrl+z'], label: 'Suspend to the shell', needs: 'nothing', run: ({ app }) => app.ports.suspend() },
];

const CLOSE: Command = { keys: ['q', '?'], label: 'Close', run: ({ app }) => app.closeOverlay() };

const CANCEL_JOB: Command = {
  keys: ['esc'],
  label: 'Cancel',
  hint: ({ app }) => (app.job?.isShown ? 'cancel' : undefined),
  needs: 'nothing',
  run({ app }) {
    app.job?.cancel();
    app.tell('Cancelled. Nothing was changed.', 'dim');
  },
};

const RESTART: Command = {
  keys: ['enter'],
  label: 'Start the worker again',
  hint: () => 'start it again',
  needs: 'nothing',
  run: ({ app }) => app.restart({ ...app.library.start, context: app.library.beforePreview ?? app.library.context }),
};

const IN_FILTER: Command[] = [
  {
    keys: ['enter'],
    label: 'Keep the filter',
    hint: () => 'done',
    needs: 'nothing',
    run(screen) {
      screen.typing = undefined;
    },
  },
  { keys: ['esc'], label: 'Drop the filter', hint: () => 'cancel', run: (screen) => screen.clearFilter() },
  ERASE,
];

const IN_LISTS = [...PANE_CHANGES, ...STEPS, ...JUMPS, ...PAGES, BACK, OPEN_PALETTE, TOGGLE_MOUSE];

const IN_PANES = [
  ...[OPEN_BUDGET_SETTINGS, CYCLE_LAYER, ...HISTORY_KEYS, FILTER, OPEN_DOCTOR, ...ADD_KEYS, ...WINDOW_KEYS],
  ...[
    UPDATE_ALL,
    OPEN_OVERLAPS,
    OPEN_PLUGINS,
    OPEN_PROFILES,
    OPEN_TRIAL,
    OPEN_HOSTS,
    OPEN_PROJECTS,
    OPEN_HELP,
    QUIT,
    ...IN_LISTS,
  ],
];

/** The keys that the help lists. Those of dialogs and text fields are left out, since the footer shows them all. */
export const COMMAND_GROUPS: Record<string, readonly Command[]> = {
  Change: [
    ...SWITCH_KEYS,
    OPEN_PLUGINS,
    OPEN_PROFILES,
    OPEN_BUDGET_SETTINGS,
    CYCLE_LAYER,
    ACCEPT,
    ACCEPT_ALL,
    KEEP,
    KEEP_ALL,
    USE_COPY,
    DISMISS,
    ...HISTORY_KEYS,
  ],
  Agents: AGENT_KEYS,
  Find: [FILTER, ...SORT_KEYS],
  Groups: GROUP_KEYS,
  Tidy: [
    OPEN_DOCTOR,
    ...FOLD_KEYS,
    ...REPAIR_KEYS,
    ...FIT_KEYS,
    EDIT,
    OPEN_COPIES,
    ...ADD_KEYS,
    UPDATE,
    UPDATE_ALL,
    REMOVE,
  ],
  Overlaps: [OPEN_OVERLAPS, ...KEEP_ONE_KEYS],
  Look: [READ, ZOOM, ...WINDOW_KEYS, GO_TO_SKILL, OPEN_TRIAL, OPEN_HOSTS, COPY_REF],
  Reader: READER_KEYS,
  Picker: PICKER_KEYS,
  Mark: MARK_KEYS,
  Move: [...PANE_CHANGES, ...STEPS, ...JUMPS, ...PAGES, ...SCROLLS],
  App: [OPEN_PALETTE, OPEN_HELP, OPEN_PROJECTS, TOGGLE_MOUSE, BACK, QUIT, ...EVERYWHERE],
};

export const COMMANDS: readonly Command[] = Object.values(COMMAND_GROUPS).flat();

function commandsOf(screen: Screen): readonly Command[] {
  if (screen.typing) return [...(screen.typingKeys ?? IN_FILTER), ...STEPS, ...PAGES];
  const shared = screen === screen.app.overlay ? [...IN_LISTS, CLOSE] : IN_PANES;
  const all = new Set([...screen.keys, ...shared, ...(screen.loadDetail ? SCROLLS : [])]);
  return [...COMMANDS.filter((command) => all.delete(command)), ...all];
}

/** In the order of the footer. */
function activeCommands(app: App): readonly Command[] {
  if (app.library.whyStopped !== undefined) return [RESTART, QUIT, ...EVERYWHERE];
  if (app.dialog) return [...DIALOG_KEYS, ...EVERYWHERE];
  return [...(app.job && !app.job.isWrite ? [CANCEL_JOB] : []), ...commandsOf(app.screen), ...EVERYWHERE];
}

const keyboardOf = (app: App): Keyboard => ({
  find: (name) =>
    activeCommands(app).find(({ keys, takesKey }) => keys.includes(name) && takesKey?.(app.screen) !== false),
  footer: () => footerHints(app),
  run: (command) => runCommand(app, command),
});

/** While text is typed, a key that is text is never a command. */
export function commandFor(app: App, { name, text, pointer }: Key): Command | undefined {
  if (pointer) return commandAt(app, pointer, keyboardOf(app));
  return app.screen.typing && text !== undefined ? undefined : keyboardOf(app).find(name);
}

export function dispatch(app: App, key: Key): void | Promise<void> {
  const command = commandFor(app, key);
  if (command) return runCommand(app, command);
  if (!key.pointer) app.tell(whyTooEarly(app) ?? whyUnbound(app, key), 'warn');
}

const whyTooEarly = ({ job }: App) => job && `${describeJob(job)}. Wait for that, or press esc to cancel it.`;

function runCommand(app: App, command: Command): void | Promise<void> {
  const { screen } = app;
  const refusal = (command.needs ? undefined : whyTooEarly(app)) ?? command.unavailable?.(screen);
  if (refusal) return app.tell(refusal, 'warn');
  app.notice = undefined;
  try {
    const work = command.run(screen);
    return work ? work.catch((error) => app.fail(error)).then(() => app.changed()) : undefined;
  } catch (error) {
    app.fail(error);
  } finally {
    app.screen.list.scrollIntoView(layoutOf(app).listRows);
    app.changed();
  }
}

function whyUnbound(app: App, { name }: Key): string {
  if (name === 'paste') return PASTE_DOES_NOTHING;
  if (app.library.whyStopped !== undefined) return 'Press enter to start it again, or q to quit.';
  if (app.dialog) return 'Press enter to apply this, or esc to leave it.';
  if (app.overlay) return `${name} ${app.overlay.unboundHint}`;
  const elsewhere = app.tabs.filter((pane) => pane.keys.some(({ keys }) => keys.includes(name)));
  if (elsewhere.length > 0) return `${name} works in ${listed(elsewhere.map(({ title }) => title))}.`;
  return `${name} is not a key of skilltop. ? lists them.`;
}

export function footerHints(app: App): { hints: KeyHint[]; lasting: KeyHint[] } {
  const { screen, job } = app;
  // A narrow footer must still tell how to look and to mark before it tells further ways to change.
  const [first, ...rest] = activeCommands(app);
  const ordered = new Set([
    ...(first ? [first] : []),
    ...rest.filter((command) => command.keys[0] === 'enter' || command === FILTER),
    ...rest.filter((command) => command === MARK_KEYS[0]),
    ...rest.filter((command) => command !== CYCLE_LAYER),
    ...rest,
  ]);
  const offered = [...ordered].flatMap((command) => {
    const label = job?.isShown && !command.needs ? undefined : command.hint?.(screen);
    return label && !command.unavailable?.(screen)
      ? [{ key: command.keys[0] ?? '', label, lasting: command.lasting }]
      : [];
  });
  return { hints: offered.filter(({ lasting }) => !lasting), lasting: offered.filter(({ lasting }) => lasting) };
}
