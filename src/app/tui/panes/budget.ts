import { gap, span } from '../../../components/line.ts';
import { BLANK, type Paragraph, wrapped } from '../../../components/prose.ts';
import { explain } from '../../../runtime/catalog/explain.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { overflows, UNIT_WORDS } from '../../../runtime/model/report.ts';
import type { ReceiptLog } from '../../../runtime/receipts/log.ts';
import { lastCatalogBuild } from '../../../runtime/receipts/query.ts';
import { formatNumber } from '../../../runtime/wording.ts';
import { type Charge, chargeColumns, chargesOf, windowsTable } from '../../present/budget.ts';
import { caveatsOf, fitAdvice } from '../../present/budget-notes.ts';
import { section, titleOf, verdictOf, whereItLooked } from '../../present/skill.ts';
import { inAndOut } from '../../present/status.ts';
import { matchingRows, type Pane, ROW_FILTER_HINT, rowFilterProblem } from './pane.ts';

const shownCharges = rememberLast((view: LibraryView | undefined, filter: string) =>
  matchingRows(view ? chargesOf(view) : [], filter, ({ row }) => row),
);

const MOST_NOTE_ROWS = 5;

const banner = rememberLast((view: LibraryView, width: number, log: ReceiptLog | undefined) => {
  const table =
    view.report.eligibleCount > 0 ? windowsTable(view, width - 2, log && lastCatalogBuild(log, view.env.project)) : [];
  const notes = [...wrapped([...fitAdvice(view, 'b sets it.'), ...caveatsOf(view, 1)], width - 2)];
  if (notes.length > MOST_NOTE_ROWS)
    notes.splice(MOST_NOTE_ROWS - 1, Infinity, [span('skilltop budget prints the rest.', 'dim')]);
  return [...table, ...notes].map((line) => [gap(1), ...line]);
});

const overheadDetail = ({ host, report }: LibraryView, { name, cost, overhead }: Charge): Paragraph[] => [
  { text: name, tone: 'title' },
  {
    text: overhead
      ? `A fixed ${formatNumber(cost)} ${UNIT_WORDS[report.unit]}, charged like an entry.`
      : 'The line breaks between the entries are charged too.',
  },
  ...section('The budget', [{ text: `${host.wording.budgetRule}.` }]),
  ...section(
    overhead?.isParaphrase ? "What it says, in skilltop's words" : 'What it says',
    overhead ? [{ text: overhead.text, tone: 'dim' }] : [],
  ),
];

export const budgetPane: Pane<Charge> = {
  title: 'Budget',
  badge: ({ view }) => view && { text: inAndOut(view.report), tone: overflows(view.report) ? 'warn' : 'dim' },
  banner: ({ view, log }, width) => (view ? banner(view, width, log) : []),
  items: ({ view, lists }) => shownCharges(view, lists.budget.filter),
  rowOf: ({ row }) => row,
  filterProblem: rowFilterProblem,
  typingHint: ROW_FILTER_HINT,

  columns({ view }, width) {
    if (!view) return [];
    const columns = chargeColumns(view, width < 66 ? 5 : Math.min(Math.floor(width / 6), 24));
    // On a narrow screen the rank and the bar give way to the name.
    return width < 36 ? columns.filter(({ title }) => title !== '#' && title !== '') : columns;
  },

  detail({ view, hurried }, charge) {
    const { row } = charge;
    if (!view) return [];
    if (!row) return overheadDetail(view, charge);
    const verdict = verdictOf(row, explain(view, row, hurried));
    const entry = row.decision?.entry;
    if (entry === undefined) return [...titleOf(view, row), ...verdict, BLANK, { text: row.description }];
    return [{ text: 'The model reads', tone: 'title' }, { text: entry }, ...verdict];
  },

  empty({ view }) {
    if (!view) return [];
    if (view.report.totalCount === 0) return whereItLooked(view);
    return [
      { text: 'The catalog is empty, since no skill is eligible.', tone: 'strong' },
      BLANK,
      { text: 'Press 1 to see why, skill by skill.' },
    ];
  },
};
