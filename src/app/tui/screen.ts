// What every pane and overlay is: a list with a filter and a detail. A subclass says what to load, how to show it and
// which keys it takes, and holds whatever else it needs. This class keeps what it has loaded in step with the session.

import type { Line, Tone } from '../../components/line.ts';
import { PAGE_MARGINS } from '../../components/Page.tsx';
import type { Paragraph, Passage } from '../../components/prose.ts';
import { LazyLines, wrapped } from '../../components/prose.ts';
import type { Column } from '../../components/table.ts';
import { findMisreading } from '../../runtime/model/row.ts';
import { firstError, realFileOf } from '../../runtime/model/skill.ts';
import type { GroupItem, Item, Page, Range, Row } from '../../runtime/session/data.ts';
import type { EditTarget } from '../../runtime/session/edit.ts';
import type { Marks } from './actions/marks.ts';
import type { App } from './app.ts';
import { LatestQuestion } from './latest.ts';
import type { Area } from './layout.ts';
import { layoutOf } from './layout.ts';
import type { PageLoader } from './list.ts';
import { PagedList } from './list.ts';

export interface Command<On extends Screen = Screen> {
  /** None for a command that only the palette runs. */
  keys: readonly string[];
  label: string;
  /** Its word in the footer, if it is worth one now. */
  hint?(screen: On): string | undefined;
  /** Keeps its place in the footer however narrow the screen. */
  lasting?: boolean;
  /** It changes a file, or starts the editor, with no further question. A paste must never set it off. */
  writes?: boolean;
  /** For a command that shares its key with a later one, which gets the key on the other rows. */
  takesKey?(screen: On): boolean;
  /** For a key that writes only on some rows. */
  writesHere?(screen: On): boolean;
  /** The keys that follow it are text. */
  opensField?: boolean;
  /**
   * What must have come from the session before it runs. By default that is all that the screen shows. A command that
   * needs less also works while a job is running.
   */
  needs?: 'rows' | 'nothing';
  /** It leaves the screen that a running job is for, and so cancels that job and never waits for it. */
  leavesJob?: boolean;
  /** Without this, the help and the footer leave it out, as for an ability that the open agent lacks. */
  belongs?(app: App): boolean;
  /** Why it does not apply now. */
  unavailable?(screen: On): string | undefined;
  /** Later keys wait for a promise, so anything slow is a job instead. */
  run(screen: On): void | Promise<void>;
}

export const wouldWrite = (command: Command | undefined, screen: Screen) =>
  command?.writes === true || command?.writesHere?.(screen) === true;

export abstract class Screen<Shown extends Item = Item, Summary = unknown> {
  abstract readonly title: string;
  /** Its own keys, beyond those that all panes or all overlays have. */
  abstract readonly keys: readonly Command[];
  /** In place of those, while its text is typed. */
  readonly typingKeys: readonly Command[] | undefined;
  /** For a screen whose text is no filter. */
  readonly field: { label(): string; longest?: number; countsMatches?: boolean } | undefined;
  /** What may be typed, shown while nothing is. */
  readonly typingHint: string = 'words  !word';
  /** What to do instead of a key that it does not have. */
  readonly unboundHint: string = 'does nothing here. esc closes the list.';
  /** The width of screen from which the detail goes beside the list. */
  readonly sideBySideFrom: number = 80;
  /** Where the detail is below the list, the list shrinks to a few rows to leave it this many. */
  readonly leastDetailRows: number = 0;
  readonly headingRows: number = 1;
  /** Without one, as in a pager, a click picks no row. */
  readonly hasCursor: boolean = true;
  /** The cursor is on a cell, which its columns highlight. */
  readonly hasCells: boolean = false;
  /** A change moves none of its rows, so the cursor may move on while one is written. */
  readonly keepsRowsInPlace: boolean = false;
  /** For an overlay over another one, which comes back when this one closes. */
  readonly openedFrom: Screen | undefined;
  /** Present where rows can be marked. */
  readonly marks: Marks | undefined;

  readonly app: App;
  readonly list: PagedList<Shown, Summary>;
  filter = '';
  /** Set while the text is being typed. A new `edition` puts the text cursor at the end. */
  typing: { edition: number } | undefined;
  isZoomed = false;
  detailTop = 0;
  /** Grows whenever the list starts afresh, as with a new filter or order. */
  protected visit = 0;
  /** Grows when the same rows are to be listed anew, as when a group folds. */
  protected edition = 0;

  readonly #detailQuestion: LatestQuestion;
  #detail: { key: string; lines: LazyLines } | undefined;
  #watched = '';

  constructor(app: App) {
    this.app = app;
    this.list = new PagedList(app, (range) => this.loadPage(range));
    this.#detailQuestion = new LatestQuestion(app);
  }

  protected abstract loadPage(range: Range): ReturnType<PageLoader<Shown, Summary>>;
  abstract columns(width: number): Column<Shown>[];
  loadDetail?(item: Shown, width: number): readonly Passage[] | Promise<readonly Passage[]>;
  /** What the detail depends on, beyond its item and the library. */
  protected detailInputs?(): readonly unknown[];
  /** The skill that keys act on when the cursor is on this item. */
  rowOf?(item: Shown): Row | undefined;
  /** For an item that spans all columns. */
  wholeLine?(item: Shown, width: number): Line | undefined;
  /** A click on a row, which is under the cursor by then. Gives true if the click should not also open the row. */
  click?(item: Shown, column: number, width: number): boolean;
  badge?(): { text: string; tone: Tone } | undefined;
  banner?(width: number): readonly Line[];
  /** For the status line. */
  summary?(): Line;
  /** Shown when there are no items and no filter. */
  empty?(): Paragraph[];
  /** Why the text matches nothing, if there is more to say than that. */
  whyNoMatch(): string | undefined {
    return this.page?.problem?.message;
  }
  /** In place of the count of the rows that the text matches. */
  describeMatches?(): string;
  /** Called when a change has been made or refused while it is open. */
  afterWrite?(): void;

  /** Called when an overlay closes for good. */
  leave?(): void;

  isMarked(key: string): boolean {
    return this.marks?.has(key) === true;
  }

  /** Whether a pane has anything for a user of the agents that are present. */
  belongs(): boolean {
    return true;
  }

  /** Called each time that it comes on screen. */
  enter(): void {
    this.isZoomed = false;
    this.detailTop = 0;
    this.visit++;
  }

  get page(): Page<Shown, Summary> | undefined {
    return this.list.page;
  }

  get isLoading(): boolean {
    return !this.app.overview;
  }

  get current(): Shown | undefined {
    return this.list.current;
  }

  get currentRow(): Row | undefined {
    return this.current && this.rowOf?.(this.current);
  }

  /** The group under the cursor, in a list that has groups. */
  get currentGroup(): GroupItem | undefined {
    return undefined;
  }

  /** The file that the editor would open. */
  get editTarget(): (EditTarget & { line?: number }) | undefined {
    return editTargetOf(this.currentRow);
  }

  /** A new filter starts at its first match. */
  setFilter(filter: string): void {
    this.filter = filter;
    this.reloadFromTop();
  }

  reloadFromTop(): void {
    this.list.goToFirst();
    this.app.putOffWhatIfs();
    this.reload();
  }

  reload(): void {
    this.visit++;
    this.app.changed();
  }

  /** The cursor stays on the row that the filter helped to find. */
  clearFilter(): void {
    this.typing = undefined;
    this.filter = '';
  }

  startTyping(): void {
    this.marks?.endRange();
    this.isZoomed = false;
    this.typing = { edition: (this.typing?.edition ?? 0) + 1 };
  }

  /** A renamed folder has a new ref, but is the same skill. */
  followRenames(renamed: Readonly<Record<string, string>> = {}): void {
    const { key } = this.list;
    if (key !== undefined && Object.hasOwn(renamed, key)) this.list.goTo(renamed[key]);
  }

  /** Called a few times a second while it is open. */
  async poll(): Promise<void> {
    const { list, app } = this;
    const onScreen = Array.from({ length: app.size.rows }, (_, offset) => list.itemAt(list.top + offset));
    const files = onScreen.flatMap((item) => (item && this.rowOf?.(item)?.skill) ?? []).map(realFileOf);
    const signature = `${this.visit} ${files.join('\n')}`;
    if (files.length === 0 || signature === this.#watched) return;
    this.#watched = signature;
    await app.session.call('watchOnly', files);
  }

  /** Whether the rows around the cursor are there, though the library may have changed since they came. */
  get hasRows(): boolean {
    return this.list.hasRowsFor(this.#query);
  }

  get #query(): string {
    return `${this.visit} ${this.edition} ${this.filter}`;
  }

  /** Asks for whatever is out of date. Gives a promise if the screen would still look different for it. */
  refresh(): Promise<unknown> | undefined {
    const { list, app } = this;
    const waitingForPage = list.refresh(this.#query, layoutOf(app).listRows);
    const { listRows, detail } = layoutOf(app);
    list.scrollIntoView(listRows);
    if (waitingForPage) return waitingForPage;
    const waiting = [this.marks?.refresh(), detail && this.#refreshDetail(detail.width - PAGE_MARGINS)].filter(Boolean);
    return waiting.length > 0 ? Promise.all(waiting) : undefined;
  }

  #refreshDetail(width: number): Promise<unknown> | undefined {
    const { current: item, app } = this;
    if (!item || !this.loadDetail) return undefined;
    if (this.#detail?.key !== item.key) this.detailTop = 0;
    if (app.detailLevel === 'titleOnly') return undefined;
    return this.#detailQuestion.ask(
      [item, width, app.detailLevel, ...(this.detailInputs?.() ?? [])],
      () => this.loadDetail?.(item, width) ?? [],
      (passages) => {
        this.#detail = { key: item.key, lines: new LazyLines(wrapped(passages, width)) };
      },
    );
  }

  /** The part of the detail that starts at line `top`, or as near to it as there is text. Until it has come, its title. */
  detailFrom({ width, height }: Area, top = this.detailTop) {
    const isReady = this.#detail?.key === this.list.key && this.app.detailLevel !== 'titleOnly';
    const title = this.currentRow?.name ?? this.currentGroup?.label;
    const lines =
      (isReady && this.#detail?.lines.upTo(top + height + 1)) ||
      (title === undefined ? [] : [...wrapped([{ text: title, tone: 'title' }], width - PAGE_MARGINS)]);
    const start = Math.max(Math.min(top, lines.length - height), 0);
    return { top: start, lines: lines.slice(start, start + height), more: lines.length > start + height };
  }
}

export function editTargetOf(row: Row | undefined) {
  return (
    row && {
      id: row.id,
      path: row.path,
      ref: row.skill?.ref,
      line: row.skill && (firstError(row.skill) ?? findMisreading(row.skill))?.line,
    }
  );
}

// Each of these gives the reason why a key does not apply now, or nothing if it does.

export const whileScanning = ({ isLoading }: Screen) => (isLoading ? 'The first scan is still running.' : undefined);

export const withoutItem = (screen: Screen) =>
  whileScanning(screen) ?? (screen.current ? undefined : 'There is no row here.');

export const withoutRow = (screen: Screen) =>
  withoutItem(screen) ?? (screen.currentRow ? undefined : 'This row is not a skill.');

export const withoutRowOrGroup = (screen: Screen) => (screen.currentGroup ? undefined : withoutRow(screen));

export function withoutValidSkill(screen: Screen): string | undefined {
  const { currentRow: row, currentGroup: group } = screen;
  if (group) return group.switches.length > 0 ? undefined : 'No switch affects these skills. Mend their files first.';
  if (!row) return withoutRow(screen);
  if (!row.skill) return `No switch affects ${row.name}. ${row.remedy}`;
  return row.skill.valid ? undefined : `${row.name} is invalid, so no switch affects it. Mend its file first.`;
}
