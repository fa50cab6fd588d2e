import { span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { journalFile } from '../../../runtime/changes/journal.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import { shortPath } from '../../../runtime/environment.ts';
import type { Receipt } from '../../../runtime/receipts/receipts.ts';
import { sentence } from '../../../runtime/wording.ts';
import {
  describeKeys,
  formatTime,
  matchingReceipts,
  receiptIdColumn,
  receiptStateColumn,
  receiptSummaryColumn,
} from '../../present/change.ts';
import { section } from '../../present/skill.ts';
import type { AppState } from '../state.ts';
import type { Pane } from './pane.ts';

export type ReceiptItem = Receipt & { key: string };

const shownReceipts = rememberLast((receipts: AppState['receipts'], filter: string): ReceiptItem[] =>
  matchingReceipts(receipts?.ok ? receipts.value : [], filter).map((receipt) => ({ ...receipt, key: receipt.id })),
);

/** The time of day for today, else the date. */
const briefTimeColumn: Column<Receipt> = {
  title: 'WHEN',
  width: 5,
  cell({ ts }) {
    const time = formatTime(ts);
    return [span(time.startsWith(formatTime(Date.now()).slice(0, 10)) ? time.slice(11, 16) : time.slice(5, 10), 'dim')];
  },
};
const timeColumn: Column<Receipt> = { title: 'WHEN', width: 19, cell: ({ ts }) => [span(formatTime(ts), 'dim')] };

export const receiptsPane: Pane<ReceiptItem> = {
  title: 'Receipts',
  longRows: true,
  items: ({ receipts, lists }) => shownReceipts(receipts, lists.receipts.filter),

  columns(state, width) {
    const idWidth = Math.max(this.items(state)[0]?.id.length ?? 0, 2);
    return [
      { ...receiptIdColumn, width: idWidth },
      width < 90 ? briefTimeColumn : timeColumn,
      receiptStateColumn,
      receiptSummaryColumn,
    ];
  },

  detail({ env }, { type, ts, data }) {
    const title = type === 'change' ? data.summary : `${type} of "${data.summary}"`;
    const next = data.undone
      ? `Change ${data.change} is undone. ctrl+r makes it again.`
      : `Change ${data.change} is in effect. u undoes it.`;
    const files = data.files.flatMap(({ path, keys }): Paragraph[] => [
      ...section('Keys', describeKeys(keys)),
      ...section(`File of ${data.host}`, [{ text: shortPath(env, path), tone: 'dim' }]),
    ]);
    return [
      { text: sentence(title).slice(0, -1), tone: 'title' },
      { text: formatTime(ts), tone: 'dim' },
      BLANK,
      { text: next },
      ...files,
      ...section('Made in', data.project ? [{ text: shortPath(env, data.project), tone: 'dim' }] : []),
    ];
  },

  empty: ({ env, receipts }) =>
    receipts?.ok === false
      ? [{ text: receipts.message, tone: 'bad' }]
      : [
          { text: 'No changes yet.', tone: 'strong' },
          BLANK,
          {
            text: 'Each change that you make here or with a command is listed in this pane, and can be undone from it. Try space on a skill in Inventory. The journal is:',
          },
          { text: shortPath(env, journalFile(env)), tone: 'dim' },
        ],
};
