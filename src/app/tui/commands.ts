import {
  changeTargets,
  currentReview,
  dismiss,
  modeAction,
  pinAction,
  revertChange,
  toggleAction,
} from './actions/change.ts';
import { rechecking } from './actions/doctor.ts';
import { cycleLayer, layerOf, openHostPicker } from './actions/host.ts';
import { proposeUseCopy } from './actions/lifecycle.ts';
import { markRange, markRow, markShown } from './actions/mark.ts';
import { back, move, movePages, openOverlay, scrollDetail, startTyping } from './actions/navigate.ts';
import { cyclePane, goToPane } from './actions/panes.ts';
import { currentChange, jumpToSkill, skillOfReceipt } from './actions/receipts.ts';
import { reverseOrder, sortByNext } from './actions/sort.ts';
import { openTrial } from './actions/trial.ts';
import { openTuning } from './actions/tuning.ts';
import {
  endPreview,
  nextWindow,
  openModelPicker,
  saveOrForgetWindow,
  savingAction,
  stepWindow,
} from './actions/window.ts';
import { IN_AGENTS } from './agent-commands.ts';
import {
  whileScanning,
  withoutItem,
  withoutMarkable,
  withoutMarkableRow,
  withoutModes,
  withoutPins,
  withoutRow,
  withoutTargets,
} from './availability.ts';
import { BROWSING, type Command, EVERYWHERE, PANE_SCOPES, pure, SKILL_PANES, TYPING } from './command.ts';
import { IN_DIALOGS } from './dialog-commands.ts';
import { helpSections } from './help.ts';
import { markedRefs, targetSkills } from './marks.ts';
import { currentRow, PANES } from './panes/index.ts';
import { type AppState, openList, PANE_IDS, withNotice } from './state.ts';
import type { Store } from './store.ts';
import { TIDY } from './tidy-commands.ts';

const FAR = Number.MAX_SAFE_INTEGER;
const NOTHING_OPEN = 'There is nothing to go back from. q quits.';
const MARKING = [...SKILL_PANES, 'agents'] as const;
const DETAILED = [...PANE_SCOPES, 'trial', 'doctor', 'copies'] as const;
const LISTS = [...BROWSING, ...TYPING];

const withoutChange = (state: AppState) =>
  state.pane === 'receipts' && !state.overlay
    ? (withoutItem(state) ??
      (currentChange(state) ? undefined : 'This receipt is no change, so there is nothing to take back.'))
    : whileScanning(state);

function copyRef(store: Store): void {
  const row = currentRow(store.state);
  const text = row?.skill?.ref ?? row?.path ?? '';
  store.ports.copy(text);
  store.update((state) => withNotice(state, `Sent ${text} to the terminal's clipboard.`));
}

const CHANGE: Command[] = [
  {
    keys: ['space'],
    label: 'Enable or disable the marked rows, else this one',
    scopes: SKILL_PANES,
    hint: (state) => toggleAction(targetSkills(state)),
    unavailable: withoutTargets,
    writes: true,
    run: changeTargets(toggleAction),
  },
  {
    keys: ['p'],
    label: 'Pin or unpin: pinned skills enter the catalog first',
    scopes: SKILL_PANES,
    hint: (state) => pinAction(targetSkills(state)),
    unavailable: withoutPins,
    writes: true,
    run: changeTargets(pinAction),
  },
  {
    keys: ['n'],
    label: 'List only the name, or the whole entry again',
    scopes: SKILL_PANES,
    hint: (state) => (modeAction('name-only')(targetSkills(state)) === 'enable' ? 'whole' : 'name only'),
    unavailable: withoutModes,
    writes: true,
    run: changeTargets(modeAction('name-only')),
  },
  {
    keys: ['o'],
    label: 'Keep it from the model but not from you, and back',
    scopes: SKILL_PANES,
    unavailable: withoutModes,
    writes: true,
    run: changeTargets(modeAction('user-only')),
  },
  {
    keys: ['b'],
    label: "Change the agent's budget settings",
    scopes: PANE_SCOPES,
    hint: (state) => (state.pane === 'budget' ? 'budget' : undefined),
    unavailable: (state) => (state.host.tuning ? whileScanning(state) : `${state.host.label} has no budget settings.`),
    opensField: true,
    run: pure(openTuning),
  },
  {
    keys: ['w'],
    label: 'Step through the settings files that changes go to',
    scopes: PANE_SCOPES,
    hint: (state) => (SKILL_PANES.includes(state.pane) ? `to ${layerOf(state)}` : undefined),
    unavailable: ({ host }) => (host.layers ? undefined : `${host.label} has one settings file.`),
    run: pure(cycleLayer),
  },
  {
    keys: ['enter'],
    label: "Review: keep this copy's value, and go to the next",
    scopes: ['review'],
    hint: (state) => (currentReview(state)?.needsDismissal ? undefined : 'keep'),
    unavailable: withoutTargets,
    writes: true,
    run: changeTargets(() => 'keep'),
  },
  {
    keys: ['t'],
    label: 'Review: use this copy, and remove any that shadow it',
    scopes: ['review', 'inventory'],
    hint: (state) => (state.pane === 'review' ? 'use this' : undefined),
    unavailable: (state) => (state.host.abilities.review ? withoutRow(state) : `${state.host.label} has no reviews.`),
    run: proposeUseCopy,
  },
  {
    keys: ['D'],
    label: 'Review: dismiss the id, dropping its old value',
    scopes: ['review'],
    hint: (state) => (currentReview(state)?.needsDismissal ? 'dismiss' : undefined),
    unavailable: withoutItem,
    run: dismiss,
  },
  {
    keys: ['u'],
    label: 'Undo; in Receipts, the change under the cursor',
    scopes: [...PANE_SCOPES, 'doctor'],
    hint: (state) => (currentChange(state)?.data.undone === false ? 'undo' : undefined),
    unavailable: withoutChange,
    writes: true,
    run: rechecking(revertChange('undo')),
  },
  {
    keys: ['ctrl+r'],
    label: 'Redo; in Receipts, the change under the cursor',
    scopes: [...PANE_SCOPES, 'doctor'],
    hint: (state) => (currentChange(state)?.data.undone ? 'redo' : undefined),
    unavailable: withoutChange,
    writes: true,
    run: rechecking(revertChange('redo')),
  },
];

const FIND: Command[] = [
  {
    keys: ['/'],
    label: 'Filter the list as you type',
    scopes: [...PANE_SCOPES, 'help', 'doctor'],
    hint: () => 'filter',
    opensField: true,
    run: pure(startTyping),
  },
  { keys: ['s'], label: 'Sort by the next column', scopes: ['inventory'], run: pure(sortByNext) },
  { keys: ['S'], label: 'Reverse the order', scopes: ['inventory'], run: pure(reverseOrder) },
];

const LOOK: Command[] = [
  {
    keys: ['m'],
    label: 'Preview a model, or a window such as 128k',
    scopes: PANE_SCOPES,
    hint: (state) => (state.pane === 'receipts' ? undefined : 'model'),
    opensField: true,
    run: openModelPicker,
  },
  {
    keys: ['M'],
    label: 'Save this window for later runs, or forget the saved one',
    scopes: PANE_SCOPES,
    hint: (state) => (state.beforePreview || state.pane === 'budget' ? `${savingAction(state)} window` : undefined),
    unavailable: (state) => (savingAction(state) ? undefined : 'No window is picked or saved. m picks one.'),
    writes: true,
    run: saveOrForgetWindow,
  },
  {
    keys: ['+', '='],
    label: 'Preview a larger window',
    scopes: PANE_SCOPES,
    hint: (state) => (state.pane === 'budget' ? 'larger' : undefined),
    unavailable: (state) => (nextWindow(state, 1) ? undefined : 'That is the largest step. m takes any window.'),
    run: pure(stepWindow(1)),
  },
  {
    keys: ['-'],
    label: 'Preview a smaller window',
    scopes: PANE_SCOPES,
    hint: (state) => (state.pane === 'budget' ? 'smaller' : undefined),
    unavailable: (state) => (nextWindow(state, -1) ? undefined : 'That is the smallest step. m takes any window.'),
    run: pure(stepWindow(-1)),
  },
  {
    keys: ['enter'],
    label: 'Give the detail the whole screen, and back',
    scopes: ['inventory', 'budget', 'agents'],
    hint: (state) => (state.zoomed ? 'back' : 'read'),
    unavailable: withoutItem,
    run: pure((state) => ({ ...state, zoomed: !state.zoomed })),
  },
  {
    keys: ['enter'],
    label: "Receipts: go to this receipt's skill",
    scopes: ['receipts'],
    hint: () => 'go to skill',
    unavailable: (state) =>
      withoutItem(state) ?? (skillOfReceipt(state) ? undefined : 'This receipt names no skill that is here.'),
    run: pure(jumpToSkill),
  },
  {
    keys: ['i'],
    label: 'Try a message or a search; $ completes a name',
    scopes: PANE_SCOPES,
    hint: () => 'try',
    unavailable: whileScanning,
    opensField: true,
    run: openTrial,
  },
  { keys: ['H'], label: 'Pick the agent', scopes: PANE_SCOPES, hint: () => 'agent', run: pure(openHostPicker) },
  {
    keys: ['y'],
    label: 'Copy the ref, through the terminal (OSC 52)',
    scopes: SKILL_PANES,
    unavailable: withoutRow,
    run: copyRef,
  },
];

const MARK: Command[] = [
  {
    keys: ['x'],
    label: 'Mark or unmark this row',
    scopes: MARKING,
    hint: () => 'mark',
    unavailable: withoutMarkableRow,
    run: pure(markRow),
  },
  {
    keys: ['v'],
    label: 'Start or end a range of marks',
    scopes: MARKING,
    unavailable: withoutItem,
    run: pure(markRange),
  },
  {
    keys: ['a'],
    label: 'Mark or unmark all that are shown',
    scopes: MARKING,
    unavailable: withoutMarkable,
    run: pure(markShown),
  },
];

const MOVE: Command[] = [
  ...PANE_IDS.map((pane, index) => ({
    keys: [String(index + 1)],
    label: PANES[pane].title,
    scopes: BROWSING,
    run: goToPane(pane),
  })),
  { keys: ['tab'], label: 'Next pane', scopes: BROWSING, run: cyclePane(1) },
  { keys: ['shift+tab'], label: 'Previous pane', scopes: BROWSING, run: cyclePane(-1) },
  { keys: ['j', 'down'], label: 'Down', scopes: LISTS, run: pure(move(1)) },
  { keys: ['k', 'up'], label: 'Up', scopes: LISTS, run: pure(move(-1)) },
  { keys: ['g', 'home'], label: 'First row', scopes: BROWSING, run: pure(move(-FAR)) },
  { keys: ['G', 'end'], label: 'Last row', scopes: BROWSING, run: pure(move(FAR)) },
  { keys: ['ctrl+d'], label: 'Half a page down', scopes: BROWSING, run: pure(movePages(0.5)) },
  { keys: ['ctrl+u'], label: 'Half a page up', scopes: BROWSING, run: pure(movePages(-0.5)) },
  { keys: ['pagedown'], label: 'A page down', scopes: LISTS, run: pure(movePages(1)) },
  { keys: ['pageup'], label: 'A page up', scopes: LISTS, run: pure(movePages(-1)) },
  { keys: ['J'], label: 'Scroll the detail down', scopes: DETAILED, run: pure(scrollDetail(3)) },
  { keys: ['K'], label: 'Scroll the detail up', scopes: DETAILED, run: pure(scrollDetail(-3)) },
];

const APP: Command[] = [
  {
    keys: ['?'],
    label: 'This help; / searches it',
    scopes: PANE_SCOPES,
    hint: () => 'help',
    lasting: true,
    run: pure((state) => openOverlay({ ...state, help: helpSections(COMMAND_GROUPS) }, 'help')),
  },
  {
    keys: ['esc'],
    label: 'Back: close, unmark, clear the filter, end a preview',
    scopes: BROWSING,
    hint: (state) =>
      state.overlay ? 'back' : markedRefs(state).size > 0 ? 'unmark' : openList(state).filter ? 'clear' : undefined,
    lasting: true,
    run: pure(
      (state) => back(state) ?? (state.beforePreview ? endPreview(state) : withNotice(state, NOTHING_OPEN, 'dim')),
    ),
  },
  {
    keys: ['q'],
    label: 'Quit',
    scopes: PANE_SCOPES,
    hint: () => 'quit',
    lasting: true,
    run: (store) => store.ports.quit(),
  },
  { keys: ['ctrl+c'], label: 'Quit from anywhere', scopes: EVERYWHERE, run: (store) => store.ports.quit() },
  { keys: ['ctrl+z'], label: 'Suspend to the shell', scopes: EVERYWHERE, run: (store) => store.ports.suspend() },
];

/** The one table behind dispatch, the footer, the help and docs/keys.md. */
export const COMMAND_GROUPS: Record<string, readonly Command[]> = {
  Change: CHANGE,
  Agents: IN_AGENTS,
  Find: FIND,
  Tidy: TIDY,
  Look: LOOK,
  Mark: MARK,
  Move: MOVE,
  App: APP,
};

export const COMMANDS: readonly Command[] = [...Object.values(COMMAND_GROUPS).flat(), ...IN_DIALOGS];
