// Pane 4: changes, and the model's loads and searches.

import type { Line } from '../../../components/line.ts';
import { gap, span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK, take, wrapped } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { memoizeLast } from '../../../runtime/model/collections.ts';
import { journalFile, shortPath } from '../../../runtime/model/environment.ts';
import type { Range } from '../../../runtime/session/data.ts';
import type { ChangeReceipt, ReceiptItem, ReceiptsSummary } from '../../../runtime/session/receipts.ts';
import { describeReceipt, hitRateLines, receiptColumns, timeColumn } from '../../present/receipt.ts';
import { briefTime } from '../../present/status.ts';
import type { Command } from '../screen.ts';
import { Screen, withoutItem } from '../screen.ts';

const MOST_BANNER_ROWS = 3;

const bannerFor = memoizeLast(({ hitRates, gaps }: ReceiptsSummary, width: number) => {
  const notes = gaps.map(
    ({ reason, message }) => ({ text: message, tone: reason === 'read_failed' ? 'bad' : 'dim' }) as const,
  );
  return take([...hitRateLines(hitRates), ...wrapped(notes, width - 2)], MOST_BANNER_ROWS).map((line) => [
    gap(1),
    ...line,
  ]);
});

const briefTimeColumn: Column<ReceiptItem> = {
  title: 'WHEN',
  width: 5,
  cell: ({ receipt }) => [span(briefTime(receipt.ts), 'dim')],
};

export const GO_TO_SKILL: Command<ReceiptsPane> = {
  keys: ['enter'],
  label: "Receipts: go to this receipt's skill",
  hint: () => 'go to skill',
  unavailable: (pane) =>
    withoutItem(pane) ?? (pane.current?.ref ? undefined : 'This receipt names no skill that is here.'),
  run: ({ app, current }) => app.panes.inventory.show(current?.ref),
};

export class ReceiptsPane extends Screen<ReceiptItem, ReceiptsSummary> {
  readonly title = 'Receipts';
  readonly keys: readonly Command[] = [GO_TO_SKILL];
  override readonly sideBySideFrom = 120;
  override readonly typingHint = 'words  !word  kind:load  skill:pdf  from:server';
  /** The next page must not be read from receipts that were last looked at some time ago. */
  #isStale = true;

  protected async loadPage(range: Range) {
    if (this.#isStale) {
      this.#isStale = false;
      await this.poll();
    }
    return this.app.session.rows({ list: 'receipts', filter: this.filter }, range);
  }

  override async poll(): Promise<void> {
    await this.app.session.run({ kind: 'receipts' });
  }

  /** The cursor starts on the newest. */
  override enter(): void {
    super.enter();
    this.list.goToFirst();
    this.#isStale = true;
  }

  override afterWrite(): void {
    this.#isStale = true;
    this.reload();
  }

  get currentChange(): ChangeReceipt['data'] | undefined {
    const receipt = this.current?.receipt;
    return receipt?.source === 'journal' ? receipt.data : undefined;
  }

  override banner(width: number): readonly Line[] {
    return this.page ? bannerFor(this.page.summary, width) : [];
  }

  columns(width: number): Column<ReceiptItem>[] {
    const idWidth = Math.max(this.page?.summary.newestChangeId?.length ?? 0, 2);
    const columns = receiptColumns(this.app.host, idWidth, width < 100 ? briefTimeColumn : timeColumn);
    return width < 50 ? columns.filter(({ title }) => title !== 'FROM') : columns;
  }

  override loadDetail(item: ReceiptItem): Paragraph[] {
    return describeReceipt(this.app.library.start, item);
  }

  override empty(): Paragraph[] {
    const { env, host } = this.app;
    return [
      { text: 'No receipts yet.', tone: 'strong' },
      BLANK,
      {
        text: `This pane lists your changes, which you can undo from it, the messages that you try with i, and the model's own loads and searches${host.hasRunTrace ? '' : ' through skilltop serve'}. Try space on a skill in Inventory. The journal is:`,
      },
      { text: shortPath(env, journalFile(env)), tone: 'dim' },
    ];
  }
}
