// What a click or a turn of the wheel means, by what is drawn under the pointer. Each stands for a command, so that
// it waits, and is refused, as a key would be. A screen says itself what a click within one of its rows does.

import { hintAt, type KeyHint } from '../../components/Footer.tsx';
import { LIST_MARGINS } from '../../components/List.tsx';
import { tabAt } from '../../components/Tabs.tsx';
import { errorMessage } from '../../runtime/model/result.ts';
import type { App } from './app.ts';
import { type Layout, layoutOf, tabsOf } from './layout.ts';
import { type Command, type Screen, wouldWrite } from './screen.ts';
import type { Pointer } from './terminal/keys.ts';

export const TOGGLE_MOUSE: Command = {
  keys: [],
  label: 'Turn the mouse off, so that text can be selected, or on',
  unavailable: ({ app }) => (app.ports.mouse ? undefined : 'This terminal does not report the mouse.'),
  writes: true,
  async run({ app }) {
    const isOn = app.ports.mouse?.toggle() === true;
    const told = isOn ? 'The mouse is on' : 'The mouse is off, and the terminal selects text';
    try {
      if (!app.dryRun) await app.session.run({ kind: 'remember mouse', isOn });
      app.tell(`${told}.`);
    } catch (error) {
      app.tell(`${told}, for this run only: ${errorMessage(error)}`, 'warn');
    }
  },
};

/** What the mouse needs of the keymap. */
export interface Keyboard {
  /** The command that a key has now. */
  find(name: string): Command | undefined;
  footer(): { hints: KeyHint[]; lasting: KeyHint[] };
  run(command: Command): void | Promise<void>;
}

const TABS_ROW = 1;
/** The header, the tabs and the upper rule. */
const ROWS_ABOVE_BODY = 3;
const ROWS_A_NOTCH = 3;

const doing = (run: Command['run'], needs?: Command['needs']): Command => ({ keys: [], label: '', needs, run });

/** The command of a key, for a click. Whatever changes a file stays with the keyboard. */
function clicking(screen: Screen, command: Command | undefined): Command | undefined {
  if (!command || !wouldWrite(command, screen)) return command;
  return doing(({ app }) => app.tell(`A click changes nothing. Press ${command.keys[0]} for that.`, 'warn'), 'nothing');
}

function partAt({ banner, body, list, detail, sideBySide }: Layout, { column, row }: Pointer) {
  const line = row - ROWS_ABOVE_BODY - banner.length;
  const isInList = list && (!detail || (sideBySide ? column < list.width : line < list.height));
  return { part: isInList ? 'list' : 'detail', line, isInBody: line >= 0 && line < body.height } as const;
}

/** The wheel is the keys that scroll what lies under the pointer, pressed several times. */
function turnWheel(app: App, pointer: Pointer, keyboard: Keyboard): Command | undefined {
  const { notches } = pointer;
  const isOverDetail = !app.dialog && partAt(layoutOf(app), pointer).part === 'detail';
  const ofDetail = isOverDetail ? keyboard.find(notches > 0 ? 'J' : 'K') : undefined;
  const step = ofDetail ?? keyboard.find(notches > 0 ? 'down' : 'up');
  if (!step) return undefined;
  return doing((screen) => {
    const { list } = screen;
    const { index } = list;
    for (let left = Math.abs(notches) * (ofDetail ? 1 : ROWS_A_NOTCH); left > 0; left--) {
      step.run(screen);
      const rest = notches > 0 && !ofDetail && !app.dialog ? screen.currentGroup : undefined;
      // Whoever scrolls down to the hidden rest of a group wants to see it.
      if (rest?.part === 'more' && screen.click?.(rest, 0, 0)) break;
    }
    // The rows move at once, and not only when the cursor reaches the edge.
    list.top += list.index - index;
  }, step.needs);
}

/** The first click picks a row, and one on the row that is picked opens it, as enter does. */
function clickRow(screen: Screen, index: number, column: number, keyboard: Keyboard): void | Promise<void> {
  const { list, app } = screen;
  const item = list.itemAt(index);
  if (!item || item.isHeading || !screen.hasCursor) return;
  const wasPicked = index === list.index;
  list.pointAt(index);
  app.putOffWhatIfs();
  const width = (layoutOf(app).list?.width ?? 0) - LIST_MARGINS;
  if (screen.click?.(item, column - 1, width) || !wasPicked) return;
  // A filter that is being typed would take that key.
  if (!screen.typingKeys) screen.typing = undefined;
  const open = clicking(screen, keyboard.find('enter'));
  return open && keyboard.run(open);
}

function click(app: App, pointer: Pointer, keyboard: Keyboard): Command | undefined {
  const { screen, size } = app;
  const { column, row } = pointer;
  if (row === size.rows - 1) {
    const hint = hintAt({ ...keyboard.footer(), width: size.columns }, column);
    return hint && clicking(screen, keyboard.find(hint.key));
  }
  if (app.dialog || app.library.whyStopped !== undefined) return undefined;
  if (row === TABS_ROW) {
    const tab = tabAt(tabsOf(app), size.columns, column);
    if (!tab) return undefined;
    const show = () => {
      app.pane.typing = undefined;
      app.showPane(tab.pane);
    };
    return { ...doing(show, 'nothing'), leavesJob: true };
  }
  const layout = layoutOf(app);
  const { part, line, isInBody } = partAt(layout, pointer);
  const offset = line - screen.headingRows;
  if (part !== 'list' || !isInBody || offset < 0 || offset >= layout.listRows) return undefined;
  return doing(() => clickRow(screen, screen.list.top + offset, column, keyboard));
}

/** Nothing for a click on what takes none. */
export const commandAt = (app: App, pointer: Pointer, keyboard: Keyboard): Command | undefined =>
  pointer.notches === 0 ? click(app, pointer, keyboard) : turnWheel(app, pointer, keyboard);
