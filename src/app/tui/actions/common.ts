// Small keys that several screens have.
import type { Command, Screen } from '../screen.ts';
import { withoutItem, withoutRow } from '../screen.ts';

export const FILTER: Command = {
  keys: ['/'],
  label: 'Filter the list as you type',
  hint: () => 'filter',
  opensField: true,
  run: (screen) => screen.startTyping(),
};

export const ERASE: Command = {
  keys: ['ctrl+u'],
  label: 'Erase the text',
  hint: () => 'erase',
  needs: 'nothing',
  run(screen) {
    screen.setFilter('');
    screen.startTyping();
  },
};

/** The keys of an overlay that is one text field with a list to pick from. */
export const pickerKeys = <On extends Screen>(
  pick: Omit<Command<On>, 'keys'>,
  leave: Command['run'] = ({ app }) => app.closeOverlay(),
): Command[] => [
  { keys: ['enter'], hint: () => 'preview', ...pick } as Command,
  {
    keys: ['esc'],
    label: 'Leave it as it is',
    hint: () => 'cancel',
    needs: 'nothing',
    run: leave,
  },
  ERASE,
];

export const ZOOM: Command = {
  keys: ['z'],
  label: 'Give the detail the whole screen, and back',
  hint: ({ isZoomed }) => (isZoomed ? 'back' : undefined),
  unavailable: withoutItem,
  run(screen) {
    screen.isZoomed = !screen.isZoomed;
  },
};

export const COPY_REF: Command = {
  keys: ['y'],
  label: 'Copy the ref, through the terminal (OSC 52)',
  unavailable: withoutRow,
  run({ app, currentRow: row }) {
    const text = row?.skill?.ref ?? row?.path ?? '';
    app.ports.copy(text);
    app.tell(`Sent ${text} to the terminal's clipboard.`);
  },
};
