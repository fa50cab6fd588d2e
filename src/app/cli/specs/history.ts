import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';

export const HISTORY: readonly CommandSpec[] = [
  {
    usage: 'undo [id]',
    description: 'Take back the newest change in this project, or the one named',
    forAllHosts: true,
    load: () => import('../commands/revert.ts'),
  },
  {
    usage: 'redo [id]',
    description: 'Make an undone change again',
    forAllHosts: true,
    load: () => import('../commands/revert.ts'),
  },
  {
    usage: 'receipts [filter...]',
    description: "Changes, and the model's loads and searches, newest first",
    options: () => [
      new Option('--kind <kind>', 'only change, load, failure, search or catalog'),
      new Option('--skill <skill>', 'only those about this ref, id or name'),
      new Option('--follow', 'print them oldest first, then each new one; with --json, one a line'),
    ],
    load: () => import('../commands/receipts.ts'),
  },
];
