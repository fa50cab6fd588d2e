// The rows that the user has marked in a pane, and the keys that mark them.

import type { Marked, Members } from '../../../runtime/session/data.ts';
import type { ListName, QueryOf } from '../../../runtime/session/lists.ts';
import { LatestQuestion } from '../latest.ts';
import type { Command, Screen } from '../screen.ts';
import { whileScanning, withoutItem, withoutValidSkill } from '../screen.ts';

/** What a pane must tell its marks. */
export interface Markable extends Screen {
  query(): QueryOf<ListName>;
  /** The positions of the switches of the row under the cursor, for each host. None if it cannot be marked. */
  currentSwitches(): Marked['switches'];
}

export class Marks {
  readonly #pane: Markable;
  readonly #question: LatestQuestion;
  #fixed: ReadonlySet<string> = new Set();
  /** The row at which an open range began. */
  #rangeStart: string | undefined;
  /** What the session last said of the marks and the range together. */
  #known: (Omit<Marked, 'keys'> & { keys: ReadonlySet<string> }) | undefined;
  readonly #groupQuestion: LatestQuestion;
  /** Of the group that the cursor was last on. */
  #members: Members | undefined;

  constructor(pane: Markable) {
    this.#pane = pane;
    this.#question = new LatestQuestion(pane.app);
    this.#groupQuestion = new LatestQuestion(pane.app);
  }

  get isActive(): boolean {
    return this.#fixed.size > 0 || this.hasOpenRange;
  }

  get hasOpenRange(): boolean {
    return this.#rangeStart !== undefined;
  }

  /** Those of an open range are among them. */
  get keys(): ReadonlySet<string> {
    return (this.hasOpenRange && this.#known?.keys) || this.#fixed;
  }

  /** A group counts as marked when all its skills are. */
  has(key: string): boolean {
    return this.keys.has(key) || (this.keys.size > 0 && this.#known?.groups.includes(key) === true);
  }

  /** The skills of the group under the cursor, if it is on one. */
  get members(): Members | undefined {
    return this.#pane.currentGroup && this.#members;
  }

  /** Whether a key acts on marks or on a group, and not just on one row. */
  get areSeveral(): boolean {
    return this.keys.size > 0 || this.#pane.currentGroup !== undefined;
  }

  /** The rows that a key acts on: the marked ones if any, else those of the group under the cursor, else that row. */
  get targets(): string[] {
    const { current, currentGroup } = this.#pane;
    if (this.keys.size > 0) return [...this.keys];
    return currentGroup ? [...(this.members?.switchable ?? [])] : current ? [current.key] : [];
  }

  /** The positions of their switches, for each host. */
  get targetSwitches(): Marked['switches'] {
    return this.keys.size > 0 ? (this.#known?.switches ?? []) : this.#pane.currentSwitches();
  }

  /** Whether a key acts on the row under the cursor and no other. A marked row may be scrolled away or filtered out. */
  get areAtCursor(): boolean {
    const { keys } = this;
    return !this.areSeveral || (keys.size === 1 && keys.has(this.#pane.current?.key ?? ''));
  }

  refresh(): Promise<unknown> | undefined {
    return this.#refreshMarks() ?? this.#refreshMembers();
  }

  /** A held key passes over a group, and any other waits for this. */
  #refreshMembers(): Promise<unknown> | undefined {
    const { currentGroup: group, app } = this.#pane;
    if (!group || app.detailLevel === 'titleOnly') return undefined;
    return this.#groupQuestion.ask(
      [group],
      () => {
        this.#members = undefined;
        return app.session.call('members', this.#pane.query(), group.key);
      },
      (members) => {
        this.#members = members;
      },
    );
  }

  /** Also drops the mark of a skill that is gone or has become invalid. */
  #refreshMarks(): Promise<unknown> | undefined {
    if (!this.isActive) return undefined;
    const pane = this.#pane;
    const [fixed, start, end] = [this.#fixed, this.#rangeStart, pane.list.key];
    const between = start === undefined ? undefined : ([start, end ?? start] as const);
    return this.#question.ask(
      [fixed, start, between?.[1], pane.app.overview?.version, pane.list.total],
      () => pane.app.session.call('marked', pane.query(), { keys: [...fixed], between }),
      ({ keys, ...rest }) => {
        if (fixed !== this.#fixed || start !== this.#rangeStart) return false;
        this.#known = { keys: new Set(keys), ...rest };
        if (!between && keys.length < fixed.size) this.#fixed = this.#known.keys;
      },
    );
  }

  /** Marks them all, or if they all are marked, unmarks them. */
  toggle(keys: readonly string[]): void {
    const marks = new Set(this.keys);
    const areAllMarked = keys.every((key) => marks.has(key));
    for (const key of keys) areAllMarked ? marks.delete(key) : marks.add(key);
    this.#fixed = marks;
    this.#rangeStart = undefined;
  }

  startRange(): void {
    this.#rangeStart = this.#pane.list.key;
    this.#known = this.#known && { ...this.#known, keys: this.#fixed };
  }

  endRange(): void {
    this.#fixed = this.keys;
    this.#rangeStart = undefined;
  }

  clear(): void {
    this.#fixed = new Set();
    this.#rangeStart = undefined;
    this.#known = undefined;
  }
}

export type MarkingPane = Markable & { marks: Marks };

export const MARK_KEYS: Command<MarkingPane>[] = [
  {
    keys: ['x'],
    label: 'Mark or unmark this row or group',
    hint: () => 'mark',
    unavailable: (pane) => (pane.currentSwitches().length > 0 ? undefined : withoutValidSkill(pane)),
    run({ marks, list }) {
      marks.toggle(marks.members?.switchable ?? [list.key ?? '']);
    },
  },
  {
    keys: ['v'],
    label: 'Start or end a range of marks',
    unavailable: withoutItem,
    run: ({ marks }) => (marks.hasOpenRange ? marks.endRange() : marks.startRange()),
  },
  {
    keys: ['a'],
    label: 'Mark or unmark all that are shown',
    unavailable: whileScanning,
    async run(pane) {
      const { keys } = await pane.app.session.call('marked', pane.query(), { all: true });
      if (keys.length > 0) pane.marks.toggle(keys);
      else pane.app.tell('No valid skill is shown.', 'warn');
    },
  },
];
