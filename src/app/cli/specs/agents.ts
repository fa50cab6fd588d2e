import type { CommandSpec } from '../command.ts';

export const AGENTS: readonly CommandSpec[] = [
  {
    usage: 'agents [filter...]',
    description: "Each agent's verdict on each skill file",
    forAllHosts: true,
    load: () => import('../commands/agents.ts'),
  },
];
