import { Option } from 'commander';
import { SORT_COLUMNS } from '../../../runtime/model/row.ts';
import type { CommandSpec } from '../command.ts';

const sortOptions = () => [
  new Option('--sort <column>', 'words go from A to Z, and the highest or latest comes first').choices(SORT_COLUMNS),
  new Option('--reverse', 'sort the other way'),
];

export const list: CommandSpec = {
  usage: 'list [filter...]',
  description: 'Every skill in every root, with its status',
  options: sortOptions,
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
  {
    usage: 'usage [filter...]',
    description: "How often and when each skill was used, from the agent's records",
    options: sortOptions,
    load: () => import('../commands/usage.ts'),
  },
];
