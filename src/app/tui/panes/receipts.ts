import { gap, span } from '../../../components/line.ts';
import { BLANK, take, wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { journalFile, shortPath } from '../../../runtime/environment.ts';
import type { Receipt } from '../../../runtime/receipts/log.ts';
import { hitRates, newestFirst, parseReceiptFilter } from '../../../runtime/receipts/query.ts';
import { describeReceipt, hitRateLines, receiptColumns, timeColumn } from '../../present/receipt.ts';
import { briefTime } from '../../present/time.ts';
import type { AppState } from '../state.ts';
import type { Pane } from './pane.ts';

export type ReceiptItem = Receipt & { key: string };

const MOST_BANNER_ROWS = 3;

const allReceipts = rememberLast((log: AppState['log'], tried: AppState['tried']): ReceiptItem[] =>
  newestFirst(tried, log?.receipts ?? []).map((receipt) => ({ key: `${receipt.source} ${receipt.id}`, ...receipt })),
);

const shownReceipts = rememberLast((receipts: readonly ReceiptItem[], filter: string) => {
  const test = parseReceiptFilter(filter);
  return test.ok ? receipts.filter(test.value) : [];
});

const banner = rememberLast((shown: readonly Receipt[], log: AppState['log'], width: number) => {
  const gaps = (log?.gaps ?? []).map(
    ({ reason, message }) => ({ text: message, tone: reason === 'read_failed' ? 'bad' : 'dim' }) as const,
  );
  return take([...hitRateLines(hitRates(shown)), ...wrapped(gaps, width - 2)], MOST_BANNER_ROWS).map((line) => [
    gap(1),
    ...line,
  ]);
});

const idWidth = rememberLast((log: AppState['log']) =>
  Math.max(log?.receipts.find(({ source }) => source === 'journal')?.id.length ?? 0, 2),
);

const briefTimeColumn: Column<Receipt> = { title: 'WHEN', width: 5, cell: ({ ts }) => [span(briefTime(ts), 'dim')] };

export const receiptsPane: Pane<ReceiptItem> = {
  title: 'Receipts',
  sideBySideFrom: 120,
  typingHint: 'words  !word  kind:load  skill:pdf  from:server',
  items: ({ log, tried, lists }) => shownReceipts(allReceipts(log, tried), lists.receipts.filter),

  banner(state, width) {
    return banner(this.items(state), state.log, width);
  },

  filterProblem(filter) {
    const test = parseReceiptFilter(filter);
    return test.ok ? undefined : test.message;
  },

  columns({ host, log }, width) {
    const columns = receiptColumns(host, idWidth(log), width < 100 ? briefTimeColumn : timeColumn);
    return width < 50 ? columns.filter(({ title }) => title !== 'FROM') : columns;
  },

  detail: describeReceipt,

  empty: ({ env, host }) => [
    { text: 'No receipts yet.', tone: 'strong' },
    BLANK,
    {
      text: `This pane lists your changes, which you can undo from it, the messages that you try with i, and the model's own loads and searches${host.runTrace ? '' : ' through skilltop serve'}. Try space on a skill in Inventory. The journal is:`,
    },
    { text: shortPath(env, journalFile(env)), tone: 'dim' },
  ],
};
