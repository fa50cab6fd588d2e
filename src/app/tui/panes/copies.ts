import { span } from '../../../components/line.ts';
import { statusSpan } from '../../present/status.ts';
import type { ComparedCopy } from '../state.ts';
import type { Pane } from './pane.ts';

export const copiesPane: Pane<ComparedCopy> = {
  title: 'Copies',
  // A diff needs the whole width.
  sideBySideFrom: Number.POSITIVE_INFINITY,
  items: ({ compared }) => compared,
  rowOf: ({ row }) => row,

  columns: () => [
    { title: 'STATUS', width: 12, cell: ({ row }) => [statusSpan(row.status)] },
    {
      title: 'TEXT',
      width: 9,
      cell: ({ likeness }) => (likeness ? [span(likeness, likeness === 'differs' ? 'warn' : 'good')] : []),
    },
    { title: 'COPY', cell: ({ row }) => [span(row.key)] },
  ],

  detail: (_, { told }) => told,
  empty: () => [],
};
