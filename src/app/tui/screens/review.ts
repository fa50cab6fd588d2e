// Pane 3: all that waits for a decision. So far that is Maka's migrations, whose keys and words are in files of their own.

import type { Line } from '../../../components/line.ts';
import { gap } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { Range, ReviewItem, ReviewSummary, Row } from '../../../runtime/session/data.ts';
import type { PageOf } from '../../../runtime/session/lists.ts';
import type { Intent } from '../../../runtime/session/requests.ts';
import { copyColumns, introduceMigrations, migrationHeading, noReviews } from '../../present/migrations.ts';
import { hasReviews, USE_COPY } from '../actions/switches.ts';
import type { Command } from '../screen.ts';
import { DISMISS, describeMigration, KEEP, KEEP_ALL } from './migrations.ts';
import { SKILL_KEYS, SkillPane } from './skill-pane.ts';

/** The least room for a path, to which the last columns give way. */
const LEAST_PATH_WIDTH = 22;
const COLUMN_WIDTH = 10;

export class ReviewPane extends SkillPane<ReviewItem, ReviewSummary> {
  readonly title = 'Review';
  readonly keys: readonly Command[] = [...SKILL_KEYS, KEEP, KEEP_ALL, USE_COPY, DISMISS];
  /** Paths need the width. */
  override readonly sideBySideFrom = 140;
  /** Says, of the next page, from which index to look for an undecided copy to put the cursor on. */
  #seekFrom: ((page: PageOf<'review'>) => number | undefined) | undefined;

  override belongs(): boolean {
    return hasReviews(this.app);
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
  afterSwitch(action: Intent['action']): () => void {
    const { key, groupStart = 0 } = this.current ?? {};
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

  override rowOf({ copy }: ReviewItem): Row | undefined {
    return copy?.row;
  }

  override badge() {
    const count = this.app.overview?.reviewCount;
    return count ? ({ text: formatNumber(count), tone: 'special' } as const) : undefined;
  }

  override banner(width: number): readonly Line[] {
    if (!this.page?.total) return [];
    const intro = introduceMigrations(this.app.host, this.page.summary, 'A');
    return Array.from(wrapped(intro, width - 2), (line) => [gap(1), ...line]);
  }

  columns(width: number): Column<ReviewItem>[] {
    return copyColumns(this.app.env)
      .slice(0, Math.max(1 + Math.floor((width - LEAST_PATH_WIDTH) / COLUMN_WIDTH), 2))
      .map((column) => ({ ...column, cell: ({ copy }, room) => (copy ? column.cell(copy, room) : []) }));
  }

  override wholeLine(item: ReviewItem): Line | undefined {
    return item.copy ? undefined : migrationHeading(item);
  }

  override loadDetail(item: ReviewItem): Paragraph[] {
    return describeMigration(this.app.env, item);
  }

  override empty(): Paragraph[] {
    const { host, env, overview } = this.app;
    if (!host.abilities.review) return [{ text: noReviews(host), tone: 'strong' }];
    const text = overview?.settings.ok
      ? 'Nothing needs review.'
      : 'The reviews cannot be listed until the state file is mended.';
    return [
      { text, tone: 'strong' },
      BLANK,
      { text: 'An id comes up here when an old preference names it and it has several copies. skilltop looked in:' },
      ...(this.page?.summary.settingsFiles ?? []).map(
        (file): Paragraph => ({ text: shortPath(env, file), tone: 'dim' }),
      ),
    ];
  }
}
