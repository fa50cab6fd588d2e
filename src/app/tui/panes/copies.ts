import { span } from '../../../components/line.ts';
import { statusSpan } from '../../present/status.ts';
import type { ComparedCopy } from '../state.ts';
import type { Pane } from './pane.ts';

export const copiesPane: Pane<ComparedCopy> = {
  title: 'Copies',
  // A diff needs the whole width.
  sideBySideFrom: Number.POSITIVE_INFINITY,
  items: ({ compared }) => compared,
  rowOf: ({ right }) => right,
  summary: ({ compared: [first] }) => (first ? [span('Compared with '), span(first.left.key, 'strong')] : []),

  columns: () => [
    { title: 'STATUS', width: 12, cell: ({ right }) => [statusSpan(right.status)] },
    { title: 'TEXT', width: 9, cell: ({ likeness }) => [span(likeness, likeness === 'differs' ? 'warn' : 'good')] },
    { title: 'OTHER COPY', cell: ({ key }) => [span(key)] },
  ],

  detail: (_, { told }) => told,
  empty: () => [],
};
