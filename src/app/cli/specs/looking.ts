import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';

export const list: CommandSpec = {
  usage: 'list [filter...]',
  description: 'Every skill in every root, with its status',
  load: () => import('../commands/list.ts'),
};

export const LOOKING: readonly CommandSpec[] = [
  list,
  {
    usage: 'budget',
    description: 'What reaches the model, at what cost, and what is left out',
    options: () => [new Option('--catalog', 'print the catalog as the model reads it')],
    load: () => import('../commands/budget.ts'),
  },
  {
    usage: 'why <target>',
    description: "A skill's verdict, its cause and what would change it",
    load: () => import('../commands/why.ts'),
  },
];
