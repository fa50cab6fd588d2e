import { span } from '../../../components/line.ts';
import { type Column, wholeTable } from '../../../components/table.ts';
import { type Receipt, readReceipts } from '../../../runtime/receipts/receipts.ts';
import { ok } from '../../../runtime/result.ts';
import {
  formatTime,
  matchingReceipts,
  receiptIdColumn,
  receiptStateColumn,
  receiptSummaryColumn,
} from '../../present/change.ts';
import type { Run } from '../command.ts';

const COLUMNS: Column<Receipt>[] = [
  receiptIdColumn,
  { title: 'TIME', cell: ({ ts }) => [span(formatTime(ts), 'dim')] },
  receiptStateColumn,
  receiptSummaryColumn,
];

export const run: Run = async ({ setting: { host, env }, args }) => {
  const read = readReceipts(host, env);
  if (!read.ok) return read;
  const receipts = matchingReceipts(read.value, args.join(' '));
  const none =
    read.value.length > 0 ? 'Nothing matches the filter.' : `No change to ${host.label}'s settings is on record.`;
  return ok({
    json: () => ({ receipts }),
    lines: () => (receipts.length > 0 ? wholeTable(COLUMNS, receipts) : [[span(none)]]),
  });
};
