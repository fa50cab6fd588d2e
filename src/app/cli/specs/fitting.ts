import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';

export const FITTING: readonly CommandSpec[] = [
  {
    usage: 'fit [targets...]',
    description: 'Plan the switches, or the budget, that get skills to the model in full',
    options: () => [
      new Option('--apply', 'make the change without asking'),
      new Option('--filter <filter>', 'also every skill that matches, as in list'),
      new Option('--raise-budget', 'change the budget setting, and switch nothing'),
      new Option('--skip-new', 'by default, aim only at skills that are pinned or were recently used'),
    ],
    writes: ({ apply }) => apply,
    load: () => import('../commands/fit.ts'),
  },
];
