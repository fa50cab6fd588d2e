// The skills that are behind their source: each with its diff and new powers, and a conflict with both of its sides.

import { type Line, span } from '../../../components/line.ts';
import type { Passage } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { counted, listed } from '../../../runtime/model/wording.ts';
import type { UpdateItem } from '../../../runtime/session/update.ts';
import { runEditor } from '../../editor.ts';
import { summarizePowers } from '../../present/review.ts';
import { dotted } from '../../present/status.ts';
import { countStates, describeNothingNew, describeUpdate, namesOf, notesOf, stateSpan } from '../../present/update.ts';
import { changeDialog, propose } from '../actions/changes.ts';
import { ZOOM } from '../actions/common.ts';
import { fileKeys } from '../actions/files.ts';
import type { App } from '../app.ts';
import { startJob } from '../jobs.ts';
import { wholePage } from '../list.ts';
import { type Command, Screen, whileScanning, withoutRowOrGroup } from '../screen.ts';

function check(app: App, targets: readonly string[]): void {
  startJob(app, { label: 'Looking for updates', holdsMoves: true }, async (job) => {
    const checked = await app.session.run({ kind: 'check updates', targets, isLenient: true }, job);
    if (!checked.ok) return app.refuse(checked);
    const items = checked.value;
    if (items.every(({ state }) => state === 'current')) return app.tell(describeNothingNew(items));
    app.openOverlay(new UpdatesScreen(app, items));
  });
}

export const UPDATE: Command = {
  keys: ['U'],
  label: 'Update the marked skills, else this one or this group',
  hint: ({ currentRow: row }) =>
    row?.skill && (row.origin || row.skill.provenance?.updateStatus === 'update_available') ? 'update' : undefined,
  unavailable: withoutRowOrGroup,
  run(screen) {
    const targets = fileKeys(screen);
    if (targets.length > 0) check(screen.app, targets);
    else screen.app.tell('This group has no skill to update.', 'warn');
  },
};

export const UPDATE_ALL: Command = {
  keys: [],
  label: 'Update every skill that has an origin',
  unavailable: whileScanning,
  run: ({ app }) => check(app, []),
};

const hasConflicts = (item: UpdateItem | undefined) => item?.state === 'conflict' || Boolean(item?.answers.length);

const answerKey = (key: string, answer: UpdateItem['answers'][number], label: string): Command<UpdatesScreen> => ({
  keys: [key],
  label,
  hint: () => (answer === 'edited' ? 'edit' : answer),
  unavailable: ({ current }) => (hasConflicts(current) ? undefined : 'This skill is in no conflict.'),
  writes: answer === 'edited',
  async run(screen) {
    const { app } = screen;
    const key = screen.current?.key ?? '';
    if (answer === 'edited') {
      const drafts = await app.session.run({ kind: 'conflict drafts', key });
      if (!drafts.ok) return app.refuse(drafts);
      const isEdited = app.ports.lendTerminal(() => drafts.value.every(({ draft, line }) => runEditor(draft, line)));
      if (!isEdited) return app.tell('The editor failed, so its draft is not saved.', 'warn');
    }
    const settled = await app.session.run({ kind: 'settle conflicts', key, answer });
    if (settled.ok) screen.replace(settled.value);
    else app.refuse(settled);
  },
});

const applyKey = (key: string, label: string, isForAll: boolean): Command<UpdatesScreen> => ({
  keys: [key],
  label,
  hint: ({ ready }) =>
    isForAll
      ? `update ${ready.length > 1 ? `all ${ready.length}` : ready[0]?.id}`
      : ready.length > 1
        ? 'only this'
        : undefined,
  unavailable({ ready, current }) {
    if (isForAll ? ready.length > 0 : current?.state === 'behind') return undefined;
    return current?.state === 'conflict'
      ? 'Settle its conflict first: m keeps mine, t takes theirs, e edits.'
      : 'There is no update to make here.';
  },
  run: (screen) => screen.propose(screen.ready.filter((item) => isForAll || item.key === screen.current?.key)),
});

const KEYS = [
  applyKey('enter', 'Update all that are behind, as one change', true),
  answerKey('m', 'mine', 'Keep my side of each conflict'),
  answerKey('t', 'theirs', "Take upstream's side of each conflict"),
  answerKey('e', 'edited', 'Settle the conflicts in $VISUAL or $EDITOR'),
  applyKey('U', 'Update only this skill', false),
];

class UpdatesScreen extends Screen<UpdateItem> {
  readonly title = 'Updates';
  readonly keys: readonly Command[] = [...KEYS, ZOOM];
  /** A diff needs a wide detail. */
  override readonly sideBySideFrom = 160;
  #items: readonly UpdateItem[];

  constructor(app: App, items: readonly UpdateItem[]) {
    super(app);
    this.#items = items;
  }

  get ready(): UpdateItem[] {
    return this.#items.filter(({ state }) => state === 'behind');
  }

  replace(item: UpdateItem): void {
    this.#items = this.#items.map((each) => (each.key === item.key ? item : each));
    this.reload();
  }

  /** The list stays open for what is still to be decided. */
  propose(items: readonly UpdateItem[]): void {
    const { app } = this;
    const rest = this.#items.filter((item) => !items.includes(item));
    const onDone = () => {
      this.#items = rest;
      if (rest.some(({ state }) => state === 'conflict' || state === 'behind')) this.reloadFromTop();
      else app.closeOverlay();
    };
    const change = { request: { kind: 'update', keys: items.map(({ key }) => key) }, onDone } as const;
    const inConflict = rest.filter(({ state }) => state === 'conflict');
    const told = [
      ...(items.length > 1 ? [{ text: 'Updates', items: items.map(({ id }) => id) }] : []),
      ...(inConflict.length > 0 ? [{ text: `Left untouched, in conflict: ${namesOf(inConflict)}.` }] : []),
    ];
    propose(app, change, (preview) => app.showDialog(changeDialog(app, preview, change, { told })));
  }

  protected loadPage() {
    return wholePage(this.#items.filter(({ state }) => state !== 'current'));
  }

  override summary(): Line {
    return dotted(countStates(this.#items));
  }

  #describeBriefly(item: UpdateItem): Line {
    const { answers, newPowers, files } = item;
    const [note = 'only its record changes'] = notesOf(this.app.env, item, 'app');
    return dotted([
      ...(answers.length > 0 ? [[span(`settled: ${listed(answers)}`, 'good')]] : []),
      ...(newPowers.length > 0 ? [[summarizePowers(newPowers)]] : []),
      [
        span(
          files.length > 3
            ? counted(files.length, 'file')
            : listed(files) || (answers.length > 0 ? 'no file changes' : note),
          'dim',
        ),
      ],
    ]);
  }

  columns(width: number): Column<UpdateItem>[] {
    return [
      { title: 'UPDATE', width: 8, cell: (item) => [stateSpan(item)] },
      { title: 'SKILL', width: Math.min(Math.floor(width / 3), 32), cell: ({ id }) => [span(id)] },
      { title: 'WHAT', cell: (item) => this.#describeBriefly(item) },
    ];
  }

  override async loadDetail(item: UpdateItem): Promise<Passage[]> {
    const { env, session } = this.app;
    return describeUpdate(env, item, await session.run({ kind: 'update detail', key: item.key }), 'app');
  }
}
