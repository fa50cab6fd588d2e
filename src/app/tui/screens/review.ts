// Pane 3: the old preferences whose id fits several copies.

import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { counted, formatNumber } from '../../../runtime/model/wording.ts';
import type { Range, ReviewedCopy, ReviewItem, ReviewSummary, Row } from '../../../runtime/session/data.ts';
import type { PageOf } from '../../../runtime/session/lists.ts';
import type { Intent } from '../../../runtime/session/requests.ts';
import { choiceColumn, noReviews, progressOf, standingColumn, valueColumn } from '../../present/review.ts';
import { describeOtherCopies, describeTitle, describeVerdict } from '../../present/skill.ts';
import { preferenceText } from '../../present/status.ts';
import { propose } from '../actions/changes.ts';
import { hasReviews, switchTargets, USE_COPY, withoutTargets } from '../actions/switches.ts';
import type { Command } from '../screen.ts';
import { withoutItem } from '../screen.ts';
import { SKILL_KEYS, SkillPane } from './skill-pane.ts';

const ofCopy = (column: Column<ReviewedCopy>): Column<ReviewItem> => ({
  ...column,
  cell: ({ copy }, width) => (copy ? column.cell(copy, width) : []),
});

const sourceColumn: Column<ReviewedCopy> = {
  title: 'ID AND COPIES',
  cell: ({ row }) => [span(row.skill.pinned ? '★' : ' ', 'warn'), span(`${row.scope}:${row.source}`)],
};

const COLUMNS = [sourceColumn, valueColumn, choiceColumn, standingColumn].map(ofCopy);

function advice({ review, copy }: ReviewItem): Paragraph[] {
  const old = `An old preference says "${preferenceText(review.legacy)}" for ${review.id}`;
  if (review.needsDismissal) {
    const text = `${old}, and its other copies may be in another project. Press D to drop the old value for them too.`;
    return [{ text }];
  }
  if (copy?.decided)
    return [{ text: `Decided: ${preferenceText(copy.row.skill)}. The review ends when every copy is.` }];
  return [
    {
      text: `${old}, but not which of ${counted(review.copies.length, 'copy', 'copies')} it meant. Press t to give the model this copy, enter to keep the old value for it, or space to change that.`,
    },
  ];
}

export const KEEP: Command<ReviewPane> = {
  keys: ['enter'],
  label: "Review: keep this copy's value, and go to the next",
  belongs: hasReviews,
  hint: ({ current }) => (current?.review.needsDismissal ? undefined : 'keep'),
  unavailable: withoutTargets,
  writes: true,
  run: (pane) => switchTargets(pane, 'keep'),
};

export const DISMISS: Command<ReviewPane> = {
  keys: ['D'],
  label: 'Review: dismiss the id, dropping its old value',
  belongs: hasReviews,
  hint: ({ current }) => (current?.review.needsDismissal ? 'dismiss' : undefined),
  unavailable: withoutItem,
  run(pane) {
    const intent = { action: 'dismiss', id: pane.current?.review.id ?? '' } as const;
    propose(pane.app, { request: { kind: 'intent', intent }, onDone: pane.afterSwitch('dismiss') });
  },
};

export class ReviewPane extends SkillPane<ReviewItem, ReviewSummary> {
  readonly title = 'Review';
  readonly keys: readonly Command[] = [...SKILL_KEYS, KEEP, USE_COPY, DISMISS];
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

  /** On a narrow screen the last columns give way to the copy's name. */
  columns(width: number): Column<ReviewItem>[] {
    return COLUMNS.slice(0, width < 32 ? 2 : width < 42 ? 3 : 4);
  }

  override wholeLine({ review, copy }: ReviewItem): Line | undefined {
    if (copy) return undefined;
    return [span(review.id, 'strong'), span(`  was ${preferenceText(review.legacy)}, ${progressOf(review)}`, 'dim')];
  }

  override async loadDetail(item: ReviewItem): Promise<Paragraph[]> {
    const needed: Paragraph[] = [BLANK, { text: 'Needs review', tone: 'special' }, ...advice(item)];
    const detail = item.copy && (await this.detailOf(item.copy.row));
    if (!detail) return [{ text: item.review.id, tone: 'title' }, ...needed];
    return [
      ...describeTitle(this.app.env, detail.row),
      ...needed,
      ...describeVerdict(detail, 'app'),
      BLANK,
      { text: detail.row.description },
      ...describeOtherCopies(detail),
    ];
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
