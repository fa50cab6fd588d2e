import { rechecking } from './actions/doctor.ts';
import { showAlternative } from './actions/fit.ts';
import { pickCurrentHost } from './actions/host.ts';
import { proposeAddition } from './actions/lifecycle.ts';
import { confirm } from './actions/make.ts';
import { clearFilter, closeOverlay, setFilter, startTyping } from './actions/navigate.ts';
import { canPick, enterInTrial, eraseTrial, pickCurrent, picksOnEnter } from './actions/trial.ts';
import { proposeCurrentSetting } from './actions/tuning.ts';
import { pickCurrentChoice } from './actions/window.ts';
import { type Command, pure } from './command.ts';
import { currentItem } from './panes/index.ts';
import { scrollConfirmation, shownConfirmation } from './screen/confirmation.ts';

/** The footer shows these while they apply, so the help leaves them out. */
export const IN_DIALOGS: Command[] = [
  {
    keys: ['enter'],
    label: 'Keep the filter',
    scopes: ['filter'],
    hint: () => 'done',
    run: pure((state) => ({ ...state, typing: undefined })),
  },
  { keys: ['esc'], label: 'Drop the filter', scopes: ['filter'], hint: () => 'cancel', run: pure(clearFilter) },
  {
    keys: ['enter'],
    label: 'Preview this window',
    scopes: ['models'],
    hint: () => 'preview',
    unavailable: (state) => (currentItem(state) ? undefined : 'No model matches. Type a window such as 128k or 1m.'),
    run: pure(pickCurrentChoice),
  },
  {
    keys: ['esc'],
    label: 'Leave it as it is',
    scopes: ['models', 'tuning', 'new', 'install'],
    hint: () => 'cancel',
    run: pure(closeOverlay),
  },
  { keys: ['enter'], label: 'Open this agent', scopes: ['hosts'], hint: () => 'pick', run: pickCurrentHost },
  {
    keys: ['enter'],
    label: 'Preview this setting',
    scopes: ['tuning'],
    hint: () => 'preview',
    unavailable: (state) => (currentItem(state) ? undefined : 'Type a number.'),
    run: proposeCurrentSetting,
  },
  { keys: ['enter'], label: 'Preview it', scopes: ['new', 'install'], hint: () => 'preview', run: proposeAddition },
  {
    keys: ['tab'],
    label: 'Request the skill under the cursor, by its ref',
    scopes: ['trial text'],
    hint: () => 'pick',
    unavailable: (state) => (canPick(state) ? undefined : 'Type $ and the start of a name to pick a skill.'),
    run: pure(pickCurrent),
  },
  {
    keys: ['enter'],
    label: 'Try the message, or finish the name being typed',
    scopes: ['trial text'],
    hint: (state) => (picksOnEnter(state) ? undefined : 'try'),
    run: enterInTrial,
  },
  { keys: ['esc'], label: 'Close', scopes: ['trial text'], hint: () => 'close', run: pure(closeOverlay) },
  {
    keys: ['ctrl+u'],
    label: 'Erase the text and the picks',
    scopes: ['trial text'],
    hint: () => 'erase',
    run: pure(eraseTrial),
  },
  { keys: ['i', '/'], label: 'Edit the message', scopes: ['trial'], hint: () => 'edit', run: pure(startTyping) },
  {
    keys: ['enter'],
    label: 'Request the skill under the cursor, by its ref',
    scopes: ['trial'],
    hint: () => 'pick',
    unavailable: (state) => (canPick(state) ? undefined : 'This row is no skill to pick. i edits the message.'),
    run: pure(pickCurrent),
  },
  {
    keys: ['ctrl+u'],
    label: 'Erase the text',
    scopes: ['filter', 'models', 'tuning', 'new', 'install'],
    hint: () => 'erase',
    run: pure((state) => startTyping(setFilter('')(state))),
  },
  { keys: ['q', '?'], label: 'Close', scopes: ['help', 'hosts', 'trial', 'doctor', 'copies'], run: pure(closeOverlay) },
  {
    keys: ['enter', 'y'],
    label: 'Apply the change',
    scopes: ['confirm'],
    hint: ({ confirmation }) => (confirmation?.change ? 'apply' : undefined),
    writes: true,
    run: rechecking(confirm),
  },
  {
    keys: ['tab'],
    label: 'Show the other way',
    scopes: ['confirm'],
    hint: ({ confirmation }) => confirmation?.alternative && 'other way',
    run: pure(showAlternative),
  },
  {
    keys: ['j', 'down', 'J'],
    label: 'Scroll down',
    scopes: ['confirm'],
    hint: (state) => (shownConfirmation(state).more ? 'more' : undefined),
    run: pure(scrollConfirmation(1)),
  },
  { keys: ['k', 'up', 'K'], label: 'Scroll up', scopes: ['confirm'], run: pure(scrollConfirmation(-1)) },
  {
    keys: ['space', 'pagedown', 'ctrl+d'],
    label: 'Further down',
    scopes: ['confirm'],
    run: pure(scrollConfirmation(10)),
  },
  { keys: ['pageup', 'ctrl+u'], label: 'Further up', scopes: ['confirm'], run: pure(scrollConfirmation(-10)) },
  {
    keys: ['esc', 'n', 'q'],
    label: 'Leave it',
    scopes: ['confirm'],
    hint: ({ confirmation }) => (confirmation?.change ? 'cancel' : 'close'),
    run: pure((state) => ({ ...state, confirmation: undefined })),
  },
];
