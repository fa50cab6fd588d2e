import { Option } from 'commander';
import type { CommandSpec } from '../command.ts';

const rootOption = () => new Option('--root <scope:source>', "where it goes (default: the agent's own, in your home)");

export const LIFECYCLE: readonly CommandSpec[] = [
  {
    usage: 'diff <target> [other]',
    description: 'Compare the copies of a skill, or two skills',
    load: () => import('../commands/diff.ts'),
  },
  {
    usage: 'edit <target>',
    description: 'Edit a skill in $VISUAL or $EDITOR',
    writes: () => true,
    load: () => import('../commands/edit.ts'),
  },
  {
    usage: 'new <name>',
    description: 'Create a skill',
    options: () => [rootOption(), new Option('--description <text>', 'what it does, and when to use it')],
    writes: () => true,
    load: () => import('../commands/new.ts'),
  },
  {
    usage: 'install [source]',
    description: 'Add a folder or a managed source; with none, list the sources',
    options: () => [rootOption(), new Option('--as <name>', 'the name of its folder')],
    writes: (_options, args) => args.length > 0,
    load: () => import('../commands/install.ts'),
  },
  {
    usage: 'update [targets...]',
    description: 'Renew managed skills from their sources',
    writes: () => true,
    load: () => import('../commands/update.ts'),
  },
  {
    usage: 'remove [targets...]',
    description: "Move skills to skilltop's trash",
    options: () => [new Option('--filter <filter>', 'also every skill of yours that matches, as in list')],
    writes: () => true,
    load: () => import('../commands/remove.ts'),
  },
];
