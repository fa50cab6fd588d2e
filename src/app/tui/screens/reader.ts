// The reader: a pager for a skill's file, and the list from which its other files open in the same pager.

import type { Line } from '../../../components/line.ts';
import { gap, lineWidth, span } from '../../../components/line.ts';
import type { Column } from '../../../components/table.ts';
import { keepEnd, visible } from '../../../components/text.ts';
import { clamp } from '../../../runtime/model/collections.ts';
import { shortPath } from '../../../runtime/model/environment.ts';
import { formatSize } from '../../../runtime/model/limits.ts';
import { findMisreading } from '../../../runtime/model/row.ts';
import { firstError } from '../../../runtime/model/skill.ts';
import { counted, formatNumber } from '../../../runtime/model/wording.ts';
import type { Range, Row } from '../../../runtime/session/data.ts';
import type { FileEntry } from '../../../runtime/session/reader.ts';
import type { Preface } from '../../present/document.ts';
import { powerPrefaces } from '../../present/power-lines.ts';
import { FILTER, ZOOM } from '../actions/common.ts';
import { EDIT } from '../actions/files.ts';
import type { App } from '../app.ts';
import { startJob } from '../jobs.ts';
import { layoutOf } from '../layout.ts';
import { PagedList } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen, withoutItem } from '../screen.ts';
import type { TextQuery, TextRow, TextSummary } from '../worker/reading.ts';

/** A skill to read. It need not be installed. */
interface Subject {
  id: string;
  /** Its folder, or its file. */
  path: string;
  ref?: string;
  /** For a skill that is only on offer: what to show in place of its folder. It cannot be edited. */
  offeredAs?: string;
  /** What to show above its own file. */
  prefaces: readonly Preface[];
}

const WIDEST_TEXT = 100;
const MARGINS = 2;
/** How many rows stay in sight above a match. */
const CONTEXT_ROWS = 2;

/** A list whose cursor is its first row on screen, so that the keys and the wheel that move a cursor scroll it. */
class Scroller extends PagedList<TextRow, TextSummary> {
  override scrollIntoView(height: number): void {
    this.top = clamp(this.index, 0, this.total - height);
    this.goTo(String(this.top), this.top);
  }
}

const turning = (keys: string[], label: string, pages: number): Command<ReaderScreen> => ({
  keys,
  label,
  needs: 'rows',
  run: ({ list, app }) => list.move(pages * layoutOf(app).listRows),
});

const stepping = (key: string, label: string, step: number): Command<ReaderScreen> => ({
  keys: [key],
  label: `Go to the ${label} match`,
  hint: () => label,
  unavailable: ({ filter, matchCount }) =>
    matchCount > 0 ? undefined : filter ? `Nothing matches "${filter}".` : 'There is no search yet. / starts one.',
  run: (reader) => reader.stepMatch(step),
});

export const READER_KEYS: Command<ReaderScreen>[] = [
  stepping('n', 'next', 1),
  stepping('N', 'previous', -1),
  { ...turning(['space'], 'Read on by a page', 1), hint: () => 'page' },
  turning(['b'], 'Go back by a page', -1),
  { ...FILTER, label: 'Search the text', hint: () => 'search' },
  {
    keys: ['enter'],
    label: "List the skill's other files, to open one",
    hint: () => 'files',
    unavailable({ file, page }) {
      if (file !== undefined) return "esc goes back to the skill's files.";
      return page?.summary.fileCount ? undefined : 'The skill has no other files.';
    },
    run: ({ app, subject }) => app.openOverlay(new FilesScreen(app, subject, '')),
  },
];

export class ReaderScreen extends Screen<TextRow, TextSummary> {
  readonly title = 'Reader';
  readonly keys: readonly Command[];
  override readonly list = new Scroller(this.app, (range) => this.loadPage(range));
  override readonly openedFrom = this.app.overlay;
  override readonly headingRows = 0;
  override readonly hasCursor = false;
  override readonly typingHint = 'text to find';
  override readonly unboundHint = 'does nothing in the reader. esc goes back.';
  readonly subject: Subject;
  /** A path from the skill's folder. Absent for its own file. */
  readonly file: string | undefined;
  /** The width and the search that the position and `#match` are for. */
  #shown: Pick<TextQuery, 'width' | 'search'> | undefined;
  #match: { number: number; row: number } | undefined;
  #topBeforeSearch = 0;
  #columns = 0;
  /** The skill's powers, and the version of the library that they are of. */
  #powers: { version?: number; prefaces: readonly Preface[] } | undefined;

  constructor(app: App, subject: Subject, file?: string) {
    super(app);
    this.keys = subject.offeredAs === undefined ? [...READER_KEYS, EDIT] : READER_KEYS;
    this.subject = subject;
    this.file = file;
  }

  get query(): TextQuery {
    const { subject, file, filter: search } = this;
    const width = Math.min(this.app.size.columns - MARGINS, WIDEST_TEXT);
    const prefaces = file === undefined ? [...subject.prefaces, ...(this.#powers?.prefaces ?? [])] : [];
    return { skill: subject.path, file, prefaces, width, search };
  }

  async loadPowers(): Promise<void> {
    const { app, subject, file } = this;
    const version = app.overview?.version;
    if (file !== undefined || (this.#powers && this.#powers.version === version)) return;
    const powers = await app.session.run({ kind: 'powers', ref: subject.ref, place: subject.path });
    this.#powers = { version, prefaces: powerPrefaces(powers) };
  }

  get matchCount(): number {
    return this.page?.summary.matchCount ?? 0;
  }

  override refresh() {
    if (this.#columns !== this.app.size.columns) this.visit++;
    this.#columns = this.app.size.columns;
    return super.refresh();
  }

  /** Under a new search it goes to the first match, and under a new width it stays at the same line of the file. */
  protected async loadPage(range: Range) {
    await this.loadPowers();
    const { query, current } = this;
    const { session } = this.app;
    const { search, width } = this.#shown ?? query;
    this.#shown = query;
    if (search !== query.search) {
      this.#match = await session.read('findMatch', query, { row: this.#topBeforeSearch }, 0);
      if (this.typing || this.#match) this.#scrollTo(this.#topBeforeSearch);
      this.#showMatch();
    }
    if (width === query.width) return session.read('text', query, { ...range, index: this.list.index });
    this.#match &&= await session.read('findMatch', query, { match: this.#match.number }, 0);
    const index = await session.read('rowOfLine', query, current?.line ?? 0);
    const page = await session.read('text', query, { ...range, index });
    this.#scrollTo(index);
    return page;
  }

  #scrollTo(row: number): void {
    this.list.goTo(String(row), row);
  }

  #isInSight(row: number): boolean {
    return row >= this.list.index && row < this.list.index + layoutOf(this.app).listRows;
  }

  #showMatch(): void {
    const row = this.#match?.row;
    if (row !== undefined && !this.#isInSight(row)) this.#scrollTo(Math.max(row - CONTEXT_ROWS, 0));
  }

  /** Once the match is scrolled out of sight, it goes on from what is on screen. */
  async stepMatch(step: number): Promise<void> {
    const match = this.#match;
    this.#match = await (match && this.#isInSight(match.row)
      ? this.app.session.read('findMatch', this.query, { match: match.number }, step)
      : this.app.session.read('findMatch', this.query, { row: this.list.top }, Math.min(step, 0)));
    this.#showMatch();
  }

  /** Each search starts empty, as in a pager. */
  override startTyping(): void {
    if (!this.typing) this.#topBeforeSearch = this.list.top;
    this.filter = '';
    super.startTyping();
  }

  override setFilter(search: string): void {
    this.filter = search;
    this.app.changed();
  }

  override clearFilter(): void {
    if (this.typing) this.#scrollTo(this.#topBeforeSearch);
    super.clearFilter();
  }

  override describeMatches(): string {
    const { matchCount } = this;
    const count = counted(matchCount, 'match', 'matches');
    return this.#match && matchCount > 1 ? `${formatNumber(this.#match.number + 1)} of ${count}` : count;
  }

  override afterWrite(): void {
    this.reload();
  }

  override get editTarget() {
    const { subject, file, page } = this;
    const id = file === undefined ? subject.id : `${subject.id}/${file}`;
    return page && { id, ref: subject.ref, path: page.summary.path, line: this.current?.line || undefined };
  }

  /** The rows on screen, in the middle of a wide one. */
  linesInSight(height: number): Line[] {
    const { list, app } = this;
    const margin = gap(Math.floor((app.size.columns - MARGINS - this.query.width) / 2));
    return Array.from({ length: height }, (_, offset) => {
      const pieces = list.itemAt(list.top + offset)?.pieces ?? [];
      const isCurrent = (match?: number) => match !== undefined && match === this.#match?.number;
      const spans = pieces.map(({ text, tone, match }) =>
        span(text, match === undefined ? tone : isCurrent(match) ? 'selected' : 'found'),
      );
      return [margin, span(pieces.some(({ match }) => isCurrent(match)) ? '▌' : ' ', 'accent'), ...spans];
    });
  }

  override summary(): Line {
    const { path = '', facts = [] } = this.page?.summary ?? {};
    const rest = [span(facts.map((fact) => ` · ${fact}`).join(''), 'dim')];
    const room = this.app.size.columns - MARGINS - lineWidth(rest);
    const { offeredAs, path: folder } = this.subject;
    const shown = offeredAs === undefined ? shortPath(this.app.env, path) : offeredAs + path.slice(folder.length);
    return [span(keepEnd(visible(shown), room)), ...rest];
  }

  columns(): Column<TextRow>[] {
    return [];
  }
}

/** The first rows are made in a job, since a large file takes a moment. Only the skill's own file opens if it is refused. */
export function openReader(app: App, subject: Subject, file?: string): void {
  const reader = new ReaderScreen(app, subject, file);
  startJob(app, { label: 'Reading the file', holdsMoves: true }, async ({ signal }) => {
    await reader.loadPowers();
    const { refusal } = (await app.session.read('text', reader.query, { index: 0, eachSide: 0 })).summary;
    signal?.throwIfAborted();
    if (refusal && file !== undefined) app.tell(refusal, 'warn');
    else app.openOverlay(reader);
  });
}

/** Why the agent refuses, misreads or passes over the skill. */
function describeFaults(row: Row | undefined): Preface[] {
  if (!row) return [];
  const fault = row.skill ? (firstError(row.skill) ?? findMisreading(row.skill)) : { ...row, line: undefined };
  return fault ? [[{ text: (fault.line ? `Line ${fault.line}: ` : '') + fault.message, tone: 'bad' }]] : [];
}

/** A row that is no skill, such as a root, has only its detail to read. */
export const READ: Command = {
  keys: ['enter'],
  label: 'Read the skill and its other files',
  hint: ({ currentGroup, current }) => (currentGroup || current?.standsFor ? undefined : 'read'),
  unavailable: withoutItem,
  run(screen) {
    const { app, editTarget: target, currentRow: row } = screen;
    if (!target || (row && !row.skill && row.status !== 'unseen')) return ZOOM.run(screen);
    if (target.path === '') return app.tell(`${target.id} is built into its agent, so it has no file to read.`, 'warn');
    if (row?.skill?.bodiless) return app.tell(`${target.id} has no Markdown file to read.`, 'warn');
    openReader(app, { id: target.id, ref: target.ref, path: target.path, prefaces: describeFaults(row) });
  },
};

const OPEN_FILE: Command<FilesScreen> = {
  keys: ['enter'],
  label: 'Open it',
  hint: () => 'open',
  unavailable: (screen) => withoutItem(screen) ?? screen.current?.refusal,
  run({ app, subject, current }) {
    if (current?.isFolder) app.openOverlay(new FilesScreen(app, subject, current.key.replace(/\/?$/, '/')));
    else if (current) openReader(app, subject, current.key);
  },
};

function describeEntry({ linkTo, isFolder, isExecutable, size }: FileEntry): string {
  if (linkTo !== undefined) return `link to ${linkTo}`;
  return isFolder ? 'folder' : size === undefined ? 'no regular file' : isExecutable ? 'executable' : '';
}

class FilesScreen extends Screen<FileEntry, string | undefined> {
  readonly title = 'Files';
  readonly keys: readonly Command[] = [OPEN_FILE, FILTER];
  override readonly openedFrom = this.app.overlay;
  readonly subject: Subject;
  readonly #below: string;

  constructor(app: App, subject: Subject, below: string) {
    super(app);
    this.subject = subject;
    this.#below = below;
  }

  protected loadPage(range: Range) {
    return this.app.session.read('files', this.subject.path, this.#below, this.filter, range);
  }

  columns(width: number): Column<FileEntry>[] {
    return [
      {
        title: `FILES OF ${this.subject.id}`,
        width: clamp(width - 32, Math.floor(width / 2), 72),
        cell: ({ key, isFolder, refusal }, room) => [
          span(keepEnd(visible(key), room), refusal ? 'dim' : isFolder ? 'accent' : 'plain'),
        ],
      },
      {
        title: 'SIZE',
        width: 10,
        align: 'right',
        cell: ({ size }) => [span(size === undefined ? '' : formatSize(size), 'dim')],
      },
      { title: '', cell: (entry) => [gap(1), span(describeEntry(entry), entry.refusal ? 'warn' : 'dim')] },
    ];
  }

  override summary(): Line {
    return [span(this.page?.summary ?? '', 'warn')];
  }

  override empty() {
    return this.page ? [{ text: this.page.summary ?? 'The folder is empty.' }] : [];
  }
}
