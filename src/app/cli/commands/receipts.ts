import { setTimeout as delay } from 'node:timers/promises';
import type { Line } from '../../../components/line.ts';
import { span } from '../../../components/line.ts';
import { paddedRow, wholeTable } from '../../../components/table.ts';
import { ok } from '../../../runtime/model/result.ts';
import type { QueryOf } from '../../../runtime/session/lists.ts';
import type { ReceiptItem } from '../../../runtime/session/receipts.ts';
import type { Session } from '../../../runtime/session/session.ts';
import { hitRateLines, RECEIPT_POLL_MS, receiptColumns, timeColumn } from '../../present/receipt.ts';
import { printLines } from '../answers.ts';
import type { Run } from '../command.ts';
import { printJson, printProblem } from '../output.ts';

const ID_WIDTH = 4;

/** Prints the receipts oldest first, and then each new one, until it is interrupted. */
async function follow(
  session: Session,
  query: QueryOf<'receipts'>,
  print: (item: ReceiptItem) => void,
): Promise<never> {
  let knownGaps = new Set<string>();
  let printed = new Set<string>();
  for (;;) {
    const {
      items,
      summary: { gaps },
    } = session.rows(query);
    for (const { message } of gaps) if (!knownGaps.has(message)) printProblem(message);
    for (const item of items.toReversed()) if (!printed.has(item.key)) print(item);
    knownGaps = new Set(gaps.map(({ message }) => message));
    // Those no longer in the log are forgotten, unless a source has only failed for a moment.
    const kept = gaps.some(({ reason }) => reason === 'read_failed') ? printed : [];
    printed = new Set([...kept, ...items.map(({ key }) => key), ...unmatchedKeys(session, query)]);
    do await delay(RECEIPT_POLL_MS);
    while (!(await session.run({ kind: 'receipts' })));
  }
}

/** A receipt that comes to match only later, as a change does once it is undone, is not new. */
const unmatchedKeys = (session: Session, { filter }: QueryOf<'receipts'>) =>
  filter ? session.rows({ list: 'receipts' }).items.map(({ key }) => key) : [];

export const receipts: Run<{ kind: string; skill: string; follow: boolean }> = async (request) => {
  const {
    session,
    start: { host },
    args,
    options,
  } = request;
  await session.run({ kind: 'receipts', everything: true });
  const query = { list: 'receipts', filter: args.join(' '), kind: options.kind, skill: options.skill } as const;
  const { items, summary, problem } = session.rows(query);
  if (problem) return problem;
  const columns = receiptColumns(host, ID_WIDTH, timeColumn);
  if (options.follow)
    return follow(session, query, (item) =>
      options.json ? printJson(item.receipt, false) : printLines([paddedRow(columns, item)]),
    );

  const { hitRates, gaps, count } = summary;
  return ok({
    json: () => ({ receipts: items.map(({ receipt }) => receipt), hitRates, gaps }),
    lines() {
      const none = count > 0 ? 'Nothing matches the filter.' : `Nothing is on record for ${host.label}.`;
      const notes: Line[] = [...hitRateLines(hitRates), ...gaps.map(({ message }) => [span(message, 'dim')])];
      const table = items.length > 0 ? wholeTable(columns, items) : [[span(none)]];
      return notes.length > 0 ? [...table, [], ...notes] : table;
    },
  });
};
