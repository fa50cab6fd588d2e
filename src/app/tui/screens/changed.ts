// The changed skills in the Review pane: their rows, their detail, and the keys that accept them.

import { gap, span } from '../../../components/line.ts';
import { BLANK, type Passage } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { briefPath } from '../../../runtime/model/environment.ts';
import type { ChangeItem, SkillChange } from '../../../runtime/session/data.ts';
import {
  describeDiff,
  describeNewPowers,
  KIND_WIDTH,
  kindSpan,
  nameOfChange,
  nameOfPlugin,
  summarizeChanges,
} from '../../present/review.ts';
import { changeDialog, make, propose } from '../actions/changes.ts';
import { Marks } from '../actions/marks.ts';
import type { App } from '../app.ts';
import type { Command } from '../screen.ts';
import { whileScanning } from '../screen.ts';
import type { ReviewPane } from './review.ts';

/** The keys of other panes act on refs, which a skill's row has behind a word. Other rows of changes have no switch. */
export class ReviewMarks extends Marks {
  override get targets(): string[] {
    return [
      ...new Set(super.targets.flatMap((key) => (/^(other|group) /.test(key) ? [] : key.replace(/^skill /, '')))),
    ];
  }
}

const isGroup = ({ standsFor }: ChangeItem) => standsFor !== undefined;

const nameOf = (item: ChangeItem) =>
  isGroup(item)
    ? nameOfPlugin(item.changes[0] as SkillChange)
    : nameOfChange(item.changes[0] as SkillChange, item.isInGroup);

const isOff = ({ row, changes }: ChangeItem) => (row ? !row.skill.enabled : changes[0]?.plugin?.enabled === false);

export const changeColumns = (width: number): Column<ChangeItem>[] => [
  { title: 'CHANGE', width: KIND_WIDTH, cell: ({ changes }) => [kindSpan(changes)] },
  {
    title: 'NAME',
    width: Math.min(Math.round(width * 0.42), 44),
    cell: (item) => [gap(item.isInGroup ? 2 : 0), span(nameOf(item), isGroup(item) ? 'strong' : 'plain')],
  },
  { title: 'WHAT', cell: (item) => [span(isOff(item) ? 'disabled; ' : '', 'dim'), summarizeChanges(item.changes)] },
];

/** The detail of a plugin has the diffs of so many of its changes. Each of the others has its own row. */
const MOST_DIFFS = 20;

export async function describeChanges({ session, env }: App, item: ChangeItem): Promise<Passage[]> {
  const first = item.changes.slice(0, MOST_DIFFS);
  const targets = first.map(({ key }) => key);
  const shown = await session.run({ kind: 'show changes', targets, diffs: 'all' });
  const passages = (shown.ok ? shown.value : []).flatMap((change, at) => [
    ...(at > 0 ? [BLANK] : []),
    [span(nameOfChange(change), 'title'), span(`  ${briefPath(env, change.path)}`, 'dim')],
    ...describeNewPowers(change.newPowers),
    ...(change.diff ? describeDiff(change.diff) : []),
  ]);
  const rest = { text: 'The other changes of this plugin have their diffs in their own rows.', tone: 'dim' } as const;
  return first.length < item.changes.length ? [...passages, BLANK, rest] : passages;
}

/** Several changes are listed first. */
async function proposeAccepting({ app }: ReviewPane, filter: string, keys?: readonly string[]): Promise<void> {
  const changes = await app.session.run({ kind: 'changes in rows', keys, filter });
  if (changes.length === 0) return app.tell('No changed skill is among these rows.', 'warn');
  const [targets, stamps] = [changes.map(({ key }) => key), changes.map(({ stamp }) => stamp)];
  const change = { request: { kind: 'accept', targets, stamps } } as const;
  const told = changes.map((each) => {
    const { text, tone } = summarizeChanges([each]);
    return {
      lead: span(kindSpan([each]).text.padEnd(KIND_WIDTH + 1), 'dim'),
      text: `${nameOfChange(each)}: ${text}`,
      tone: tone === 'warn' ? tone : undefined,
    };
  });
  propose(app, change, (preview) => app.showDialog(changeDialog(app, preview, change, { told })));
}

const isOnChange = ({ current }: ReviewPane) => current?.kind !== 'migration';

const withoutChange = (pane: ReviewPane) =>
  whileScanning(pane) ?? (pane.current ? undefined : 'There is nothing to accept.');

export const ACCEPT: Command<ReviewPane> = {
  keys: ['enter'],
  label: 'Review: accept the marked changes, else this one',
  takesKey: isOnChange,
  hint: (pane) => (isOnChange(pane) ? 'accept' : undefined),
  unavailable: withoutChange,
  writes: true,
  run(pane) {
    const { app, marks, current } = pane;
    if (marks.keys.size > 0) return proposeAccepting(pane, '', [...marks.keys]);
    if (current?.kind !== 'change') return app.tell('This row is no changed skill.', 'warn');
    if (isGroup(current)) return proposeAccepting(pane, pane.filter, [current.key]);
    return make(app, {
      request: { kind: 'accept', targets: [current.key], stamps: current.changes.map(({ stamp }) => stamp) },
    });
  },
};

export const ACCEPT_ALL: Command<ReviewPane> = {
  keys: ['A'],
  label: 'Review: accept every change that is shown',
  takesKey: isOnChange,
  hint: (pane) => (isOnChange(pane) ? 'accept all' : undefined),
  unavailable: withoutChange,
  run: (pane) => proposeAccepting(pane, pane.filter),
};
