import type { CommandSpec } from '../command.ts';

const load = () => import('../commands/completion.ts');

export const SHELL: readonly CommandSpec[] = [
  { usage: 'completion <shell>', description: 'The completion script for bash, zsh or fish', load },
  { usage: 'complete [words...]', description: 'What the completion scripts call', hidden: true, load },
];
