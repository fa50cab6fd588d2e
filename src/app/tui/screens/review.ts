// Pane 3: all that waits for a decision. That is Maka's migrations and then the changed skills, each with a file of its own.

import type { Line } from '../../../components/line.ts';
import { gap, span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import { type Column, tableOf } from '../../../components/table.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { Marked, MigrationItem, Range, ReviewItem, ReviewSummary, Row } from '../../../runtime/session/data.ts';
import type { PageOf } from '../../../runtime/session/lists.ts';
import type { Intent } from '../../../runtime/session/requests.ts';
import { copyColumns, introduceMigrations, migrationHeading } from '../../present/migrations.ts';
import { CHANGES_HEADING, describePartlyCompared } from '../../present/review.ts';
import { ZOOM } from '../actions/common.ts';
import type { Marks } from '../actions/marks.ts';
import { USE_COPY } from '../actions/switches.ts';
import type { Command } from '../screen.ts';
import { ACCEPT, ACCEPT_ALL, changeColumns, describeChanges, ReviewMarks } from './changed.ts';
import { DISMISS, describeMigration, KEEP, KEEP_ALL } from './migrations.ts';
import { SKILL_KEYS, SkillPane } from './skill-pane.ts';

/** The least room for a path, to which the last columns give way. */
const LEAST_PATH_WIDTH = 22;
const COLUMN_WIDTH = 12;
/** One space apart, the words of a row would read as a phrase. */
const COLUMN_GAP = 2;

export class ReviewPane extends SkillPane<ReviewItem, ReviewSummary> {
  readonly title = 'Review';
  readonly keys: readonly Command[] = [...SKILL_KEYS, ZOOM, ACCEPT, ACCEPT_ALL, KEEP, KEEP_ALL, USE_COPY, DISMISS];
  override readonly marks: Marks = new ReviewMarks(this);
  override readonly typingHint = 'words  !word  a or b  is:new  is:changed  scope:user';
  /** Paths need the width. */
  override readonly sideBySideFrom = 140;
  /** Says, of the next page, from which index to look for an undecided copy to put the cursor on. */
  #seekFrom: ((page: PageOf<'review'>) => number | undefined) | undefined;

  #looking: Promise<unknown> | undefined;

  /** Whatever pane is open, has the session compare the skills with their accepted versions when that is due. */
  async look(): Promise<void> {
    const { session, overview, dryRun } = this.app;
    if (!overview || this.#looking) return;
    this.#looking = session.run({ kind: 'look', dryRun, ifDue: true });
    await this.#looking.finally(() => {
      this.#looking = undefined;
    });
  }

  get migration(): MigrationItem | undefined {
    return this.current?.kind === 'migration' ? this.current : undefined;
  }

  get currentPlugin() {
    const { current } = this;
    const [first] = current?.kind === 'change' ? current.changes : [];
    return current?.standsFor !== undefined || first?.type === 'plugin' ? first?.plugin : undefined;
  }

  /** Any change can be marked, to be accepted. */
  override currentSwitches(): Marked['switches'] {
    const switches = super.currentSwitches();
    return switches.length === 0 && this.current?.kind === 'change' ? [[]] : switches;
  }

  query() {
    return { list: 'review', filter: this.filter } as const;
  }

  protected async loadPage(range: Range) {
    if (!this.app.overview) return undefined;
    const seekFrom = this.#seekFrom;
    const page = await this.app.session.rows(this.query(), range);
    if (!seekFrom || seekFrom !== this.#seekFrom) return page;
    this.#seekFrom = undefined;
    const from = seekFrom(page);
    const { undecided } = page.summary;
    const next = from === undefined ? undefined : (undecided.find(({ index }) => index >= from) ?? undecided[0]);
    if (!next) return page;
    this.list.goTo(next.key, next.index);
    return this.app.session.rows(this.query(), { ...range, ...next });
  }

  override enter(): void {
    super.enter();
    this.#seekFrom = () => 0;
  }

  /** The cursor goes on to the next undecided copy when this one is kept, or is gone with its review. */
  afterSwitch(action: Intent['action']): (() => void) | undefined {
    if (!this.migration) return undefined;
    const { key, groupStart } = this.migration;
    return () => {
      this.list.goTo(key);
      this.#seekFrom = ({ items, start }) => {
        const offset = items.findIndex((item) => item.key === key);
        if (offset < 0) return groupStart;
        return action === 'keep' ? start + offset : undefined;
      };
      this.reload();
    };
  }

  override rowOf(item: ReviewItem): Row | undefined {
    return item.kind === 'change' ? item.row : item.copy?.row;
  }

  override badge() {
    const count = this.app.overview?.reviewCount;
    if (this.app.overview?.changes === 'unknown') return { text: '!', tone: 'bad' } as const;
    return count ? ({ text: formatNumber(count), tone: 'special' } as const) : undefined;
  }

  override summary(): Line {
    const hasChanges = this.page?.items.some(({ kind }) => kind === 'change');
    return hasChanges
      ? [span('The agent does not wait for you. Accepting only takes a change off this list.', 'dim')]
      : [];
  }

  override banner(width: number): readonly Line[] {
    if (!this.page) return [];
    const { summary, total } = this.page;
    const trouble = (total > 0 && summary.fault?.message) || summary.whyUnrecorded;
    const intro: Paragraph[] = [
      ...(trouble ? [{ text: trouble, tone: 'warn' } as const] : []),
      ...describePartlyCompared(summary.partlyCompared),
      ...(summary.hasMigrations ? introduceMigrations(this.app.host, summary, 'Press A') : []),
    ];
    return Array.from(wrapped(intro, width - 2), (line) => [gap(1), ...line]);
  }

  columns(width: number): Column<ReviewItem>[] {
    if (!this.page?.summary.hasMigrations) return changeColumns(width) as Column<ReviewItem>[];
    return copyColumns(this.app.env)
      .slice(0, Math.max(1 + Math.floor((width - LEAST_PATH_WIDTH) / COLUMN_WIDTH), 2))
      .map((column) => ({
        ...column,
        width: column.width && column.width + COLUMN_GAP,
        cell: (item, room) => (item.kind === 'migration' && item.copy ? column.cell(item.copy, room) : []),
      }));
  }

  override wholeLine(item: ReviewItem, width: number): Line | undefined {
    if (item.kind === 'migration') return item.copy ? undefined : migrationHeading(item);
    return item.isHeading ? [span(CHANGES_HEADING, 'strong')] : tableOf(changeColumns(width), width).row(item);
  }

  override loadDetail(item: ReviewItem) {
    return item.kind === 'change' ? describeChanges(this.app, item) : describeMigration(this.app.env, item);
  }

  override empty(): Paragraph[] {
    const { host, env, overview } = this.app;
    const fault = this.page?.summary.fault;
    if (fault) return [{ text: fault.message, tone: 'bad' }];
    if (overview?.changes === 'unread')
      return [{ text: 'Comparing the skills with their accepted versions', tone: 'dim' }];
    const what = {
      text: 'A skill comes up here when it appears, changes or leaves, unless you did that with skilltop.',
    };
    const limits = describePartlyCompared(this.page?.summary.partlyCompared);
    if (!host.abilities.review) return [{ text: 'Nothing needs review.', tone: 'strong' }, ...limits, BLANK, what];
    const text = overview?.settings.ok
      ? 'Nothing needs review.'
      : 'The reviews cannot be listed until the state file is mended.';
    return [
      { text, tone: 'strong' },
      ...limits,
      BLANK,
      what,
      { text: 'An id comes up here when an old preference names it and it has several copies. skilltop looked in:' },
      ...(this.page?.summary.settingsFiles ?? []).map(
        (file): Paragraph => ({ text: shortPath(env, file), tone: 'dim' }),
      ),
    ];
  }
}
