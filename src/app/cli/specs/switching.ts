import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';

const switchCommand = (name: string, description: string): CommandSpec => ({
  usage: `${name} [targets...]`,
  description,
  forAllHosts: true,
  options: () => [
    new Option('--filter <filter>', 'also every skill that matches, as in list'),
    ...(name.endsWith('able')
      ? [new Option('--plugin', 'the whole plugin, for a skill with no switch of its own')]
      : []),
  ],
  writes: () => true,
  load: () => import('../commands/switch.ts'),
});

export const SWITCHING: readonly CommandSpec[] = [
  switchCommand('enable', 'Switch skills on'),
  switchCommand('disable', 'Switch skills off'),
  switchCommand('name-only', 'List skills without their descriptions'),
  switchCommand('user-only', 'Keep skills from the model, but not from you'),
  switchCommand('pin', 'Put skills first in the catalog'),
  switchCommand('unpin', 'Return skills to their usual place'),
  {
    usage: 'set [key] [value]',
    description: "Show or change the agent's budget settings",
    options: () => [new Option('--fit', 'set what makes every entry fit')],
    writes: ({ fit }, args) => fit || args.length > 1,
    load: () => import('../commands/set.ts'),
  },
  {
    usage: 'review',
    description: 'Old preferences whose id fits several copies',
    options: () => [
      new Option('--use <ref>', 'give the model this copy, and remove any that shadow it').conflicts([
        'keep',
        'keepAll',
        'dismiss',
      ]),
      new Option('--keep <id>', 'give every copy of the id its present value').conflicts(['keepAll', 'dismiss']),
      new Option('--keep-all', 'do that for every id under review').conflicts('dismiss'),
      new Option('--dismiss <id>', 'as --keep, and drop the old value for copies in other projects'),
    ],
    writes: ({ use, keep, keepAll, dismiss }) => use ?? keep ?? keepAll ?? dismiss,
    load: () => import('../commands/review.ts'),
  },
];
