// Pane 2: where the budget goes by group, the same under other windows, and each entry above or below the line.

import { LIST_MARGINS } from '../../../components/List.tsx';
import type { Line } from '../../../components/line.ts';
import { gap } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { memoizeLast } from '../../../runtime/model/collections.ts';
import { UNIT_WORDS } from '../../../runtime/model/report.ts';
import { counted, formatNumber } from '../../../runtime/model/wording.ts';
import type { BudgetSummary, Charge, Overview, Range, Row } from '../../../runtime/session/data.ts';
import { chargeColumns, explainLine, lossLine } from '../../present/budget.ts';
import { describeCaveats, fitAdvice } from '../../present/budget-notes.ts';
import { budgetPicture } from '../../present/budget-picture.ts';
import { section, whereItLooked } from '../../present/skill.ts';
import { describeCause, describeWhatIfs, isQuoted, WHAT_IFS } from '../../present/verdict.ts';
import { ZOOM } from '../actions/common.ts';
import { CHROME_ROWS, LEAST_BODY_ROWS, layoutOf } from '../layout.ts';
import type { Command } from '../screen.ts';
import { READ } from './reader.ts';
import { SKILL_KEYS, SkillPane } from './skill-pane.ts';

const notesOn = (overview: Overview, summary: BudgetSummary, mostDifferences: number) => [
  ...fitAdvice(summary.fitting, overview.catalog, 'b sets it.'),
  ...describeCaveats(overview, summary, mostDifferences),
];

/** The picture, and each note for which there is room after it. The detail has the others. */
const bannerFor = memoizeLast((overview: Overview, summary: BudgetSummary, width: number, height: number) => {
  const lines = overview.catalog.eligibleCount > 0 ? budgetPicture(overview, summary, width - 2, height) : [];
  const told = new Set<string>();
  for (const note of notesOn(overview, summary, 1)) {
    const more = [...wrapped([note], width - 2)];
    if (lines.length + more.length > height) continue;
    lines.push(...more);
    told.add(note.text);
  }
  return { lines: lines.map((line) => [gap(1), ...line]), told };
});

function describeCost({ catalog }: Overview, { cost, needs }: Charge): Paragraph {
  const share = needs > cost ? `${formatNumber(cost)} of the ${formatNumber(needs)}` : formatNumber(cost);
  return { text: `Gets ${share} ${UNIT_WORDS[catalog.unit]}${needs > cost ? ' that it needs' : ''}.`, tone: 'dim' };
}

const overheadDetail = (overview: Overview, charge: Charge): Paragraph[] => [
  { text: charge.name, tone: 'title' },
  describeCost(overview, charge),
  { text: charge.overhead ? 'It is charged like an entry.' : 'The line breaks between the entries are charged too.' },
  ...section(
    charge.overhead?.isParaphrase ? "What it says, in skilltop's words" : 'What it says',
    charge.overhead ? [{ text: charge.overhead.text, tone: 'dim' }] : [],
  ),
];

export class BudgetPane extends SkillPane<Charge, BudgetSummary> {
  readonly title = 'Budget';
  readonly keys: readonly Command[] = [...SKILL_KEYS, READ, ZOOM];

  query() {
    return { list: 'budget', filter: this.filter } as const;
  }

  /** The first time, it opens on the line where the room ends, with a few rows above that. */
  protected async loadPage(range: Range) {
    const { overview, session, size } = this.app;
    if (!overview) return undefined;
    const page = await session.rows(this.query(), range);
    const { firstLine } = page.summary;
    if (this.page || this.filter || !firstLine) return page;
    this.list.goTo(firstLine.key, firstLine.index);
    this.list.top = Math.max(firstLine.index - Math.floor(size.rows / 6), 0);
    return session.rows(this.query(), { ...range, ...firstLine });
  }

  /** The receipts tell which catalog was last really sent. The pane opens without waiting for them. */
  override async poll(): Promise<void> {
    await Promise.all([super.poll(), this.app.session.run({ kind: 'receipts' })]);
  }

  override rowOf({ row }: Charge): Row | undefined {
    return row;
  }

  /** It takes at most half of the room. */
  #banner(width: number) {
    const { overview, size } = this.app;
    const room = size.rows - CHROME_ROWS;
    const height = Math.min(Math.floor(room / 2), room - LEAST_BODY_ROWS);
    return overview && this.page && !this.isZoomed ? bannerFor(overview, this.page.summary, width, height) : undefined;
  }

  override banner(width: number): readonly Line[] {
    return this.#banner(width)?.lines ?? [];
  }

  #notInBanner(notes: readonly Paragraph[]): Paragraph[] {
    return notes.filter(({ text }) => !this.#banner(this.app.size.columns)?.told.has(text));
  }

  columns(width: number): Column<Charge>[] {
    const { overview } = this.app;
    return overview && this.page ? chargeColumns(overview.catalog, this.page.summary, width) : [];
  }

  override wholeLine({ line }: Charge): Line | undefined {
    return line && lossLine(line, (layoutOf(this.app).list?.width ?? 0) - LIST_MARGINS);
  }

  protected override detailInputs() {
    return [...super.detailInputs(), this.isZoomed, this.app.size.rows];
  }

  /** The text can run to megabytes, so it is fetched only to be read. */
  async #catalogDetail(overview: Overview, summary: BudgetSummary): Promise<Paragraph[]> {
    const title: Paragraph = { text: 'The catalog as the model reads it', tone: 'title' };
    const untold = `skilltop knows the size but not the words of ${counted(summary.untoldCount, 'built-in entry', 'built-in entries')}, left out here.`;
    const gaps: Paragraph[] = summary.untoldCount > 0 ? [{ text: untold, tone: 'dim' }] : [];
    if (this.isZoomed) return [title, ...gaps, { text: await this.app.session.call('catalogText') }];
    return [
      { text: 'The whole catalog', tone: 'title' },
      { text: 'enter shows it as the model reads it.' },
      ...section('The budget', [
        { text: `${overview.host.wording.budgetRule}.` },
        ...this.#notInBanner(notesOn(overview, summary, Number.POSITIVE_INFINITY)),
      ]),
    ];
  }

  override async loadDetail(charge: Charge, width: number): Promise<Paragraph[]> {
    const { overview, host } = this.app;
    const { row, line, isTotal } = charge;
    const summary = this.page?.summary;
    if (!overview || !summary) return [];
    if (isTotal) return this.#catalogDetail(overview, summary);
    if (line) return [...explainLine(host, line), ...this.#notInBanner(notesOn(overview, summary, 1))];
    if (!row) return overheadDetail(overview, charge);
    const detail = await this.detailOf(row);
    if (!detail) return [];
    const entry = row.decision?.entry;
    return [
      { text: row.name, tone: 'title' },
      ...describeCause(detail, 'app'),
      describeCost(overview, charge),
      ...(entry === undefined
        ? section('The model does not get', row.description ? [{ text: row.description, tone: 'dim' }] : [])
        : section('The model reads', isQuoted(row) ? [] : [{ text: entry }])),
      ...section(WHAT_IFS, describeWhatIfs(detail, 'app', { width })),
    ];
  }

  override empty(): Paragraph[] {
    const { env, overview } = this.app;
    if (overview?.catalog.totalCount === 0) return whereItLooked(env, overview);
    return [
      { text: 'The catalog is empty, since no skill is eligible.', tone: 'strong' },
      BLANK,
      { text: 'Press 1 to see why, skill by skill.' },
    ];
  }
}
