// Compares the marked skills, else the cursor's skill and its other copies. Each has a row, so that any can be removed.

import { span } from '../../../components/line.ts';
import type { Passage } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import type { Comparison } from '../../../runtime/session/copies.ts';
import type { Item, Likeness, Row, SkillRow } from '../../../runtime/session/data.ts';
import { describeComparison } from '../../present/diffs.ts';
import { verdictSpan } from '../../present/status.ts';
import { REMOVE, targetKeys } from '../actions/files.ts';
import type { App } from '../app.ts';
import { startJob } from '../jobs.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen, withoutRow } from '../screen.ts';
import { READ } from './reader.ts';

const MOST_COMPARED = 50;

interface ComparedCopy extends Item {
  row: SkillRow;
  host: string;
  /** To the first, which has none. */
  likeness?: Likeness;
  comparison: Comparison;
}

export const OPEN_COPIES: Command = {
  keys: ['d'],
  label: 'Diff against the other copies, or the marked rows',
  hint: () => 'diff',
  unavailable: withoutRow,
  run(screen) {
    const { app, marks, currentRow } = screen;
    openCopies(app, marks?.keys.size || currentRow?.skill ? targetKeys(screen) : []);
  },
};

/** Over any overlay that is open, which comes back afterwards. */
export function openCopies(app: App, targets: readonly string[]): void {
  startJob(app, { label: 'Comparing', holdsMoves: true }, async (job) => {
    const compared = await app.session.run({ kind: 'compare', targets, most: MOST_COMPARED }, job);
    if (!compared.ok) return app.refuse(compared);
    const [first, ...rest] = compared.value;
    if (!first) return app.tell('It has no other copy. To compare two skills, mark both.', 'warn');
    app.screen.marks?.clear();
    app.openOverlay(new CopiesScreen(app, [first, ...rest]));
  });
}

class CopiesScreen extends Screen<ComparedCopy> {
  readonly title = 'Copies';
  readonly keys: readonly Command[] = [REMOVE, READ];
  /** A diff needs the whole width. */
  override readonly sideBySideFrom = Number.POSITIVE_INFINITY;
  override readonly openedFrom = this.app.overlay;
  readonly #items: readonly ComparedCopy[];

  constructor(app: App, comparisons: readonly [Comparison, ...Comparison[]]) {
    super(app);
    const [first] = comparisons;
    const others = comparisons.map((comparison): ComparedCopy => {
      const { right: row, hosts, otherFiles, likeness } = comparison;
      return {
        key: row.path || row.key,
        row,
        host: hosts[1],
        likeness: otherFiles?.length ? 'differs' : likeness,
        comparison,
      };
    });
    this.#items = [{ key: first.left.key, row: first.left, host: first.hosts[0], comparison: first }, ...others];
  }

  protected loadPage() {
    return wholePage(this.#items);
  }

  get currentHost(): string | undefined {
    return this.current?.host;
  }

  override rowOf({ row }: ComparedCopy): Row {
    return row;
  }

  columns(): Column<ComparedCopy>[] {
    return [
      { title: 'VERDICT', width: 12, cell: ({ row }) => [verdictSpan(row.verdict)] },
      {
        title: 'TEXT',
        width: 9,
        cell: ({ likeness }) => (likeness ? [span(likeness, likeness === 'differs' ? 'warn' : 'good')] : []),
      },
      { title: 'COPY', cell: ({ row }) => [span(row.key)] },
    ];
  }

  override loadDetail({ comparison }: ComparedCopy): Passage[] {
    return describeComparison(comparison);
  }
}
