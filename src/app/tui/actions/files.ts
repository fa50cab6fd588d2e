// The keys that edit and remove skill files.

import { counted } from '../../../runtime/model/wording.ts';
import type { ChangeReport } from '../../../runtime/session/changes.ts';
import { runEditor } from '../../editor.ts';
import { SEVERITY_TONES } from '../../present/findings.ts';
import type { App } from '../app.ts';
import type { Command, Screen } from '../screen.ts';
import { withoutItem, withoutRowOrGroup } from '../screen.ts';
import { make, propose } from './changes.ts';

/** The marked rows, else the group or row under the cursor. */
export const targetKeys = ({ marks, currentRow }: Screen) =>
  marks?.areSeveral ? marks.targets : currentRow ? [currentRow.key] : [];

/** With those rows of a group that have no switch, since a change to files may mean them too. */
export const fileKeys = (screen: Screen) => [
  ...targetKeys(screen),
  ...((screen.marks?.keys.size === 0 && screen.marks.members?.others) || []),
];

function tellNewFindings(app: App, id: string, { newFindings: [first, ...more] = [] }: ChangeReport): void {
  if (!first) return;
  const place = first.line === undefined ? '' : ` on line ${first.line}`;
  const rest = more.length > 0 ? `c shows it with ${counted(more.length, 'more finding')}` : 'c shows it';
  const text = `Edited ${id}, with a new ${first.severity}${place}: ${first.message} ${rest}, u undoes the edit.`;
  app.tell(text, SEVERITY_TONES[first.severity]);
}

export const EDIT: Command = {
  keys: ['e'],
  label: 'Edit in $VISUAL or $EDITOR',
  hint: ({ app }) => (app.pane === app.panes.inventory || app.overlay ? 'edit' : undefined),
  unavailable: (screen) => withoutItem(screen) ?? (screen.editTarget ? undefined : "This row is no skill's file."),
  writes: true,
  async run({ app, editTarget: target }) {
    if (!target) return;
    const draft = await app.session.run({ kind: 'draft', target });
    if (!draft.ok) return app.refuse(draft);
    const editorSucceeded = app.ports.lendTerminal(() => runEditor(draft.value, target.line));
    const request = { kind: 'edit', draft: draft.value, editorSucceeded } as const;
    make(app, { request, onDone: (report) => tellNewFindings(app, target.id, report) }, true);
  },
};

/** `currentHost` is for a list whose rows may be another agent's. */
export const REMOVE: Command<Screen & { currentHost?: string }> = {
  keys: ['X', 'delete'],
  label: 'Remove the marked rows, else this one, to the trash',
  hint: ({ app }) => (app.overlay ? 'remove this copy' : undefined),
  unavailable: withoutRowOrGroup,
  run(screen) {
    const targets = fileKeys(screen);
    const request = { kind: 'remove', targets, host: screen.currentHost } as const;
    propose(screen.app, { request, onDone: () => screen.app.closeOverlay() });
  },
};
