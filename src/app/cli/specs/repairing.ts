import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';

export const REPAIRING: readonly CommandSpec[] = [
  {
    usage: 'doctor [path|target...]',
    description: 'Faults in your skills, or in those at a path, and their effect on each agent',
    forAllHosts: true,
    options: () => [
      new Option('--fix', 'make the repairs that are certain, as one change'),
      new Option('--strict', 'exit 1 on a warning too'),
      new Option('--quiet', 'leave out the notes'),
    ],
    writes: ({ fix }) => fix,
    load: () => import('../commands/doctor.ts'),
  },
];
