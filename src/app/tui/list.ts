// A cursor in a list of which the screen's thread holds only a page: the rows around that cursor.

import { clamp } from '../../runtime/model/collections.ts';
import type { Item, Page, Range } from '../../runtime/session/data.ts';
import { countRows } from '../../runtime/session/lists.ts';
import type { App } from './app.ts';
import { LatestQuestion } from './latest.ts';

const SCROLL_MARGIN = 2;
/** The rows that a page has on each side beyond a screenful. A held key takes half a second to pass them. */
const SPARE_ROWS = 24;

/** For a list that is short enough to be held whole. */
export function wholePage<Shown extends Item, Summary = undefined>(
  items: readonly Shown[],
  summary?: Summary,
): Page<Shown, Summary> {
  const counts = { total: items.length, rowCount: countRows(items), rowsBefore: 0 };
  return { items, start: 0, first: 0, ...counts, summary: summary as Summary };
}

/** It gives nothing while there is no list yet. */
export type PageLoader<Shown extends Item, Summary> = (
  range: Range,
) => Page<Shown, Summary> | Promise<Page<Shown, Summary> | undefined> | undefined;

export class PagedList<Shown extends Item, Summary> {
  page: Page<Shown, Summary> | undefined;
  /** The cursor stays with this item wherever it moves to, and falls back on `index` when it is gone. */
  key: string | undefined;
  index = 0;
  /** The first item on screen. */
  top = 0;

  /** The cursor has no place yet, and will start where the next page says. */
  #isNew = true;

  readonly #app: App;
  readonly #load: PageLoader<Shown, Summary>;
  readonly #question: LatestQuestion;
  /** The query and the version of the library that the page is for. */
  #loaded: { query: string; version?: number } | undefined;
  #wantedQuery = '';
  /** Grows when the cursor needs another page of the same list. */
  #pageNumber = 0;
  #loadedPageNumber = 0;
  /** The row that was clicked. It keeps no margin, or it would move from under the pointer. */
  #pointedAt: number | undefined;

  constructor(app: App, load: PageLoader<Shown, Summary>) {
    this.#app = app;
    this.#load = load;
    this.#question = new LatestQuestion(app);
  }

  itemAt(index: number): Shown | undefined {
    return this.page?.items[index - this.page.start];
  }

  get current(): Shown | undefined {
    const item = this.itemAt(this.index);
    return item?.key === this.key ? item : undefined;
  }

  get total(): number {
    return this.page?.total ?? 0;
  }

  /** Among the rows, folded or not. A group has the position of its first row. */
  get position(): { at: number; of: number } {
    const { items = [], start = 0, rowCount = 0, rowsBefore = 0 } = this.page ?? {};
    const passed = items.slice(0, Math.max(this.index - start, 0));
    // After a jump, the cursor may be outside the page.
    const beyond = this.index - start - passed.length;
    return { at: clamp(rowsBefore + countRows(passed) + beyond + 1, 1, rowCount), of: rowCount };
  }

  /** Whether the page has all the rows that lie this near the cursor. */
  #covers(distance: number): boolean {
    if (!this.page) return false;
    const { start, items, total } = this.page;
    return (
      start <= Math.max(this.index - distance, 0) && start + items.length >= Math.min(this.index + distance + 1, total)
    );
  }

  hasRowsFor(query: string): boolean {
    return this.#loaded?.query === query && (this.total === 0 || this.current !== undefined);
  }

  /** Asks for a page if one is needed. Gives a promise if the rows on screen are waiting for it. */
  refresh(query: string, height: number): Promise<unknown> | undefined {
    const { overview, size } = this.#app;
    const version = overview?.version;
    this.#wantedQuery = query;
    const isUpToDate = () => this.#loaded?.query === query && this.#loaded.version === version;
    if (isUpToDate() && this.#needsNextPage(query)) this.#pageNumber = this.#loadedPageNumber + 1;
    const range = { key: this.key, index: this.#isNew ? undefined : this.index, eachSide: size.rows + SPARE_ROWS };
    const pageNumber = this.#pageNumber;
    const waiting = this.#question.ask(
      [query, version, pageNumber],
      () => this.#load(range),
      (page) => {
        // A page for an earlier filter must not choose the row on which the cursor starts under the present one.
        if (query !== this.#wantedQuery || (page && !this.#accept(page, range))) return false;
        this.#loaded = { query, version };
        this.#loadedPageNumber = pageNumber;
      },
    );
    // The next page is asked for well before the cursor gets there, and nothing waits for that.
    return isUpToDate() && this.hasRowsFor(query) && this.#covers(height) ? undefined : waiting;
  }

  #needsNextPage(query: string): boolean {
    return this.page !== undefined && !(this.hasRowsFor(query) && this.#covers(this.#app.size.rows));
  }

  /** Takes a page that was asked for with this range. It is of no use if the cursor has since moved out of it. */
  #accept(page: Page<Shown, Summary>, asked: Range): boolean {
    const found = page.items.findIndex(({ key }) => key === this.key);
    if (found < 0 && (asked.key !== this.key || (asked.index ?? 0) !== this.index)) return false;
    this.page = page;
    if (page.total === 0) {
      this.index = 0;
      this.top = 0;
      this.#isNew = true;
      return true;
    }
    const earlier = this.index;
    this.#place(found >= 0 ? page.start + found : this.#isNew ? page.first : earlier, 1);
    // An item that moved stays on the same line of the screen, unless the list is at its start.
    if (this.top > 0) this.top += this.index - earlier;
    return true;
  }

  move(by: number): void {
    this.#pointedAt = undefined;
    if (this.total > 0) this.#place(this.index + by, by < 0 ? -1 : 1);
  }

  pointAt(index: number): void {
    this.#place(index, 1);
    this.#pointedAt = index;
  }

  /** Where the page does not reach, the cursor has only an index until the next page comes. */
  #place(wanted: number, direction: 1 | -1): void {
    const start = clamp(wanted, 0, this.total - 1);
    const nearest = (step: number) => {
      let index = start;
      while (this.itemAt(index)?.isHeading) index += step;
      return index >= 0 && index < this.total ? index : undefined;
    };
    this.index = nearest(direction) ?? nearest(-direction) ?? start;
    this.key = this.itemAt(this.index)?.key;
    this.#isNew = false;
  }

  /** As `goTo`, but if the item is on screen already, the list does not scroll. */
  moveTo(key: string | undefined): void {
    const found = this.page?.items.findIndex((item) => item.key === key) ?? -1;
    this.goTo(key, this.page && found >= 0 ? this.page.start + found : this.index);
  }

  goTo(key: string | undefined, index = this.index): void {
    this.key = key;
    this.index = index;
  }

  goToFirst(): void {
    this.goTo(undefined, 0);
    this.#isNew = true;
    this.top = 0;
  }

  scrollIntoView(height: number): void {
    const margin = this.index === this.#pointedAt ? 0 : clamp(Math.floor((height - 1) / 2), 0, SCROLL_MARGIN);
    this.top = clamp(clamp(this.top, this.index + margin - height + 1, this.index - margin), 0, this.total - height);
  }
}
