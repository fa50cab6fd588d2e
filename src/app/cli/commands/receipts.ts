import { setTimeout as delay } from 'node:timers/promises';
import { type Line, span } from '../../../components/line.ts';
import { type Column, paddedRow, wholeTable } from '../../../components/table.ts';
import { type Receipt, type ReceiptLog, receiptReader } from '../../../runtime/receipts/log.ts';
import {
  aboutSkill,
  hitRates,
  ofKind,
  parseReceiptFilter,
  RECEIPT_POLL_MS,
  type ReceiptTest,
} from '../../../runtime/receipts/query.ts';
import { ok, type Result } from '../../../runtime/result.ts';
import { hitRateLines, receiptColumns, timeColumn } from '../../present/receipt.ts';
import type { Request, Run } from '../command.ts';
import { printJson, printProblem } from '../output.ts';
import { printLines } from '../print-lines.ts';

const ID_WIDTH = 4;

type Options = { kind: string; skill: string; follow: boolean };

function testFrom({ args, options: { kind = '', skill = '' } }: Request<Options>): Result<ReceiptTest> {
  const [filter, isOfKind, isAbout] = [
    parseReceiptFilter(args.join(' ')),
    ofKind(kind.toLowerCase()),
    aboutSkill(String(skill)),
  ];
  if (!filter.ok) return filter;
  return isOfKind.ok ? ok((receipt) => filter.value(receipt) && isOfKind.value(receipt) && isAbout(receipt)) : isOfKind;
}

/** Until it is interrupted. */
async function follow(
  read: () => Promise<ReceiptLog>,
  test: ReceiptTest,
  print: (receipt: Receipt) => void,
): Promise<never> {
  const keyOf = ({ source, id }: Receipt) => `${source} ${id}`;
  let shown: ReceiptLog = { receipts: [], gaps: [] };
  // Those no longer in the log are forgotten, unless a source has only failed for a moment.
  let printed = new Set<string>();
  for (;;) {
    const log = await read();
    if (log !== shown) {
      for (const { message } of log.gaps) if (!shown.gaps.some((gap) => gap.message === message)) printProblem(message);
      for (const receipt of log.receipts.toReversed())
        if (!printed.has(keyOf(receipt)) && test(receipt)) print(receipt);
      const kept = log.gaps.some(({ reason }) => reason === 'read_failed') ? printed : [];
      printed = new Set([...kept, ...log.receipts.map(keyOf)]);
      shown = log;
    }
    await delay(RECEIPT_POLL_MS);
  }
}

const printer = (columns: readonly Column<Receipt>[], json: boolean | undefined) => (receipt: Receipt) =>
  json ? printJson(receipt, false) : printLines([paddedRow(columns, receipt)]);

export const run: Run<Options> = async (request) => {
  const { setting, options } = request;
  const test = testFrom(request);
  if (!test.ok) return test;
  const read = receiptReader(setting.host, setting.env, Number.POSITIVE_INFINITY);
  const columns = receiptColumns(setting.host, ID_WIDTH, timeColumn);
  if (options.follow) return follow(read, test.value, printer(columns, options.json));

  const log = await read();
  const receipts = log.receipts.filter(test.value);
  const rates = hitRates(receipts);
  const none =
    log.receipts.length > 0 ? 'Nothing matches the filter.' : `Nothing is on record for ${setting.host.label}.`;
  return ok({
    json: () => ({ receipts, hitRates: rates, gaps: log.gaps }),
    lines() {
      const notes: Line[] = [...hitRateLines(rates), ...log.gaps.map(({ message }) => [span(message, 'dim')])];
      const table = receipts.length > 0 ? wholeTable(columns, receipts) : [[span(none)]];
      return notes.length > 0 ? [...table, [], ...notes] : table;
    },
  });
};
