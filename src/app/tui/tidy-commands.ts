import { currentFinding, openDoctor, rechecking, repairAll, repairCurrent } from './actions/doctor.ts';
import { edit, editable } from './actions/edit.ts';
import { proposeFit, proposeFitOfRecent } from './actions/fit.ts';
import { openCopies, openInstall, openNew, proposeRemoval, proposeUpdate } from './actions/lifecycle.ts';
import { whileScanning, withoutItem, withoutRow } from './availability.ts';
import { type Command, PANE_SCOPES, pure, SKILL_PANES } from './command.ts';
import { currentRow } from './panes/index.ts';

export const TIDY: Command[] = [
  {
    keys: ['c'],
    label: 'Doctor: check the library, and list its faults',
    scopes: PANE_SCOPES,
    hint: (state) => (state.pane === 'inventory' ? 'doctor' : undefined),
    unavailable: whileScanning,
    run: openDoctor,
  },
  {
    keys: ['r'],
    label: 'Doctor: repair this file',
    scopes: ['doctor'],
    hint: (state) => (currentFinding(state)?.repair ? 'repair' : undefined),
    unavailable: withoutItem,
    run: repairCurrent,
  },
  {
    keys: ['R'],
    label: 'Doctor: repair all that can be, as one change',
    scopes: ['doctor'],
    hint: ({ checkup }) => (checkup?.findings.some(({ repair }) => repair) ? 'repair all' : undefined),
    run: repairAll,
  },
  {
    keys: ['f'],
    label: 'Make room for the marked skills, else this one',
    scopes: SKILL_PANES,
    hint: ({ pane }) => (pane === 'review' ? undefined : 'fit'),
    unavailable: whileScanning,
    run: proposeFit,
  },
  {
    keys: ['F'],
    label: 'Make room for the pinned, used and new skills',
    scopes: SKILL_PANES,
    unavailable: whileScanning,
    run: proposeFitOfRecent,
  },
  {
    keys: ['e'],
    label: 'Edit in $VISUAL or $EDITOR',
    scopes: [...SKILL_PANES, 'agents', 'doctor'],
    hint: ({ pane, overlay }) => (pane === 'inventory' || overlay ? 'edit' : undefined),
    unavailable: (state) => withoutItem(state) ?? (editable(state) ? undefined : "This row is no skill's file."),
    writes: true,
    run: rechecking(edit),
  },
  {
    keys: ['d'],
    label: 'Diff against the other copies, or the marked rows',
    scopes: SKILL_PANES,
    hint: () => 'diff',
    unavailable: withoutRow,
    run: openCopies,
  },
  {
    keys: ['N'],
    label: 'Create a skill',
    scopes: PANE_SCOPES,
    unavailable: whileScanning,
    opensField: true,
    run: pure(openNew),
  },
  {
    keys: ['I'],
    label: 'Install a folder or a managed source',
    scopes: PANE_SCOPES,
    unavailable: whileScanning,
    opensField: true,
    run: openInstall,
  },
  {
    keys: ['U'],
    label: 'Update the marked managed skills, else this one',
    scopes: SKILL_PANES,
    hint: (state) => (currentRow(state)?.skill?.provenance?.updateStatus === 'update_available' ? 'update' : undefined),
    unavailable: (state) => withoutRow(state) ?? (currentRow(state)?.skill ? undefined : 'This row is not a skill.'),
    run: proposeUpdate,
  },
  {
    keys: ['X', 'delete'],
    label: 'Remove the marked rows, else this one, to the trash',
    scopes: [...SKILL_PANES, 'copies'],
    hint: (state) => (state.overlay ? 'remove this copy' : undefined),
    unavailable: withoutRow,
    run: proposeRemoval,
  },
];
