// Pane 2: the catalog with its costs, under this window and others.

import type { Line } from '../../../components/line.ts';
import { gap, span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { memoizeLast } from '../../../runtime/model/collections.ts';
import { UNIT_WORDS } from '../../../runtime/model/report.ts';
import { formatNumber } from '../../../runtime/model/wording.ts';
import type { BudgetSummary, Charge, Overview, Range, Row } from '../../../runtime/session/data.ts';
import { chargeColumns, windowsTable } from '../../present/budget.ts';
import { describeCaveats, fitAdvice } from '../../present/budget-notes.ts';
import { describeTitle, section, whereItLooked } from '../../present/skill.ts';
import { describeVerdict } from '../../present/verdict.ts';
import { ZOOM } from '../actions/common.ts';
import type { Command } from '../screen.ts';
import { READ } from './reader.ts';
import { SKILL_KEYS, SkillPane } from './skill-pane.ts';

const MOST_NOTE_ROWS = 5;

const bannerFor = memoizeLast((overview: Overview, summary: BudgetSummary, width: number) => {
  const table = overview.catalog.eligibleCount > 0 ? windowsTable(overview, summary, width - 2) : [];
  const notes = [
    ...wrapped([...fitAdvice(summary.fitting, 'b sets it.'), ...describeCaveats(overview, summary, 1)], width - 2),
  ];
  if (notes.length > MOST_NOTE_ROWS)
    notes.splice(MOST_NOTE_ROWS - 1, Infinity, [span('skilltop budget prints the rest.', 'dim')]);
  return [...table, ...notes].map((line) => [gap(1), ...line]);
});

const overheadDetail = ({ host, catalog }: Overview, { name, cost, overhead }: Charge): Paragraph[] => [
  { text: name, tone: 'title' },
  {
    text: overhead
      ? `A fixed ${formatNumber(cost)} ${UNIT_WORDS[catalog.unit]}, charged like an entry.`
      : 'The line breaks between the entries are charged too.',
  },
  ...section('The budget', [{ text: `${host.wording.budgetRule}.` }]),
  ...section(
    overhead?.isParaphrase ? "What it says, in skilltop's words" : 'What it says',
    overhead ? [{ text: overhead.text, tone: 'dim' }] : [],
  ),
];

export class BudgetPane extends SkillPane<Charge, BudgetSummary> {
  readonly title = 'Budget';
  readonly keys: readonly Command[] = [...SKILL_KEYS, READ, ZOOM];

  query() {
    return { list: 'budget', filter: this.filter } as const;
  }

  protected loadPage(range: Range) {
    return this.app.overview && this.app.session.rows(this.query(), range);
  }

  /** The receipts tell which catalog was last really sent. The pane opens without waiting for them. */
  override async poll(): Promise<void> {
    await Promise.all([super.poll(), this.app.session.run({ kind: 'receipts' })]);
  }

  override rowOf({ row }: Charge): Row | undefined {
    return row;
  }

  override banner(width: number): readonly Line[] {
    const { overview } = this.app;
    return overview && this.page ? bannerFor(overview, this.page.summary, width) : [];
  }

  columns(width: number): Column<Charge>[] {
    const { overview } = this.app;
    if (!overview || !this.page) return [];
    const columns = chargeColumns(
      overview.catalog,
      this.page.summary,
      width < 66 ? 5 : Math.min(Math.floor(width / 6), 24),
    );
    // On a narrow screen the rank and the bar give way to the name.
    return width < 36 ? columns.filter(({ title }) => title !== '#' && title !== '') : columns;
  }

  override async loadDetail(charge: Charge): Promise<Paragraph[]> {
    const { env, overview } = this.app;
    const { row } = charge;
    if (!row) return overview ? overheadDetail(overview, charge) : [];
    const detail = await this.detailOf(row);
    const verdict = detail ? describeVerdict(detail, 'app') : [];
    const entry = row.decision?.entry;
    if (entry === undefined) return [...describeTitle(env, row), ...verdict, BLANK, { text: row.description }];
    return [{ text: 'The model reads', tone: 'title' }, { text: entry }, ...verdict];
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
