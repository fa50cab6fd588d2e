import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';

export const AGENTS: readonly CommandSpec[] = [
  {
    usage: 'agents [filter...]',
    description: "Each agent's verdict on each skill file",
    forAllHosts: true,
    load: () => import('../commands/agents.ts'),
  },
  {
    usage: 'share <target>',
    description: 'Make a skill visible to another agent, by a link or a copy',
    options: () => [
      new Option('--to <host>', 'the agent that should see it').makeOptionMandatory(),
      new Option('--copy', 'copy it, though the agent follows links'),
    ],
    writes: () => true,
    load: () => import('../commands/share.ts'),
  },
];
