// Every command's name, arguments and options. Its code is loaded only when it runs.

import { InvalidArgumentError, Option } from 'commander';
import { SORT_COLUMNS } from '../../runtime/model/row.ts';
import type { CommandSpec } from './command.ts';
import { printProblem } from './output.ts';

export const commaList = (text: string, earlier: string[] = []) => [
  ...earlier,
  ...text.split(/[\s,]+/).filter(Boolean),
];

const sortOptions = () => [
  new Option('--sort <column>', 'words go from A to Z, and the highest or latest comes first').choices(SORT_COLUMNS),
  new Option('--reverse', 'sort the other way'),
];

export const LIST: CommandSpec = {
  usage: 'list [filter...]',
  description: 'Every skill, with its verdict',
  options: sortOptions,
  load: async () => (await import('./commands/list.ts')).list,
};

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
  load: async () => (await import('./commands/switches.ts')).switchSkills,
});

const rootOption = () => new Option('--root <scope:source>', "where it goes (default: the agent's own, in your home)");

function countArgument(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

const loadCompletion = async () => (await import('./commands/completion.ts')).completion;

/** By job, in the order of the help and of the manual. */
export const COMMANDS: Record<string, readonly CommandSpec[]> = {
  'Find out why': [
    LIST,
    {
      usage: 'why <target>',
      description: "A skill's verdict, its cause, and what would change it",
      load: async () => (await import('./commands/why.ts')).why,
    },
    {
      usage: 'budget',
      description: 'What reaches the model, at what cost, and what does not',
      options: () => [new Option('--catalog', 'print the catalog as the model reads it')],
      load: async () => (await import('./commands/budget.ts')).budget,
    },
  ],
  Tidy: [
    {
      usage: 'doctor [path|target...]',
      description: 'Find and repair faults, in your skills or at a path',
      forAllHosts: true,
      options: () => [
        new Option('--fix', 'make the repairs that are certain, as one change'),
        new Option('--strict', 'exit 1 on a warning too'),
        new Option('--quiet', 'leave out the notes'),
        new Option('--all', 'print each finding, also where one repeats'),
      ],
      writes: ({ fix }) => fix,
      load: async () => (await import('./commands/doctor.ts')).doctor,
    },
    {
      usage: 'usage [filter...]',
      description: 'How often and when each skill was used',
      options: sortOptions,
      load: async () => (await import('./commands/list.ts')).usage,
    },
    {
      usage: 'fit [targets...]',
      description: 'Make room for the skills that you use, or name',
      options: () => [
        new Option('--apply', 'make the change without asking'),
        new Option('--filter <filter>', 'also every skill that matches, as in list'),
        new Option('--raise-budget', 'change the budget setting, and switch nothing'),
        new Option('--skip-new', 'by default, aim only at skills that are pinned or were recently used'),
      ],
      writes: ({ apply }) => apply,
      load: async () => (await import('./commands/fit.ts')).fit,
    },
    {
      usage: 'set [key] [value]',
      description: "Show or change the agent's budget and safety settings",
      options: () => [new Option('--fit', 'set what makes every entry fit')],
      writes: ({ fit }, args) => fit || args.length > 1,
      load: async () => (await import('./commands/switches.ts')).set,
    },
    {
      usage: 'diff <target> [other]',
      description: 'Compare the copies of a skill, or two skills',
      load: async () => (await import('./commands/files.ts')).diff,
    },
    {
      usage: 'plugins [filter...]',
      description: 'Each plugin, whether it is on, and what it costs',
      load: async () => (await import('./commands/plugins.ts')).plugins,
    },
    {
      usage: 'unpack <plugin> [skills...]',
      description: "Keep copies of a plugin's skills, and switch it off",
      options: () => [new Option('--except', 'copy all but the skills named')],
      writes: () => true,
      load: async () => (await import('./commands/plugins.ts')).unpack,
    },
  ],
  'Switch skills': [
    switchCommand('enable', 'Switch skills or plugins on'),
    switchCommand('disable', 'Switch skills or plugins off'),
    switchCommand('name-only', 'List skills without their descriptions'),
    switchCommand('user-only', 'Keep skills from the model, but not from you'),
    switchCommand('pin', 'Put skills first in the catalog'),
    switchCommand('unpin', 'Return skills to their usual place'),
  ],
  Vet: [
    {
      usage: 'audit [path|target...]',
      description: 'What skills can make an agent run, allow or send',
      forAllHosts: true,
      load: async () => (await import('./commands/audit.ts')).audit,
    },
    {
      usage: 'review [targets...]',
      description: 'Skills that appeared, changed or left since you looked',
      options: () => [
        new Option('--accept <target...>', 'accept these changes, or those of a plugin').conflicts([
          'acceptAll',
          'use',
          'keep',
          'keepAll',
          'dismiss',
        ]),
        new Option('--accept-all', 'accept every change').conflicts(['use', 'keep', 'keepAll', 'dismiss']),
        new Option('--use <ref>', 'give the model this copy, and remove any that shadow it').conflicts([
          'keep',
          'keepAll',
          'dismiss',
        ]),
        new Option('--keep <id>', 'give every copy of the id its present value').conflicts(['keepAll', 'dismiss']),
        new Option('--keep-all', 'do that for every id under review').conflicts('dismiss'),
        new Option('--dismiss <id>', 'as --keep, and drop the old value for copies in other projects'),
      ],
      writes: ({ accept, acceptAll, use, keep, keepAll, dismiss }) =>
        accept ?? acceptAll ?? use ?? keep ?? keepAll ?? dismiss,
      load: async () => (await import('./commands/review.ts')).review,
    },
  ],
  'Install and update': [
    {
      usage: 'install [source] [names...]',
      description: 'Add skills from git, a folder or an archive',
      options: () => [
        new Option('--all', 'every skill of the source'),
        new Option('--ref <ref>', 'a branch, tag or commit'),
        rootOption(),
        new Option('--as <name>', 'the name of its folder'),
        new Option('-y, --yes', 'ask nothing, and accept powers that act by themselves'),
      ],
      forAllHosts: true,
      writes: (_options, args) => args.length > 0,
      load: async () => (await import('./commands/install.ts')).install,
    },
    {
      usage: 'update [targets...]',
      description: "Merge in each source's changes, and keep your edits",
      options: () => [
        new Option('--ref <ref>', 'the branch, tag or commit to follow from now on'),
        new Option('--mine', 'keep your side of each conflict').conflicts(['theirs', 'edit']),
        new Option('--theirs', "take upstream's side of each conflict").conflicts('edit'),
        new Option('--edit', 'settle each conflict in $VISUAL or $EDITOR'),
        new Option('-y, --yes', 'ask nothing, and allow new powers that act by themselves'),
      ],
      forAllHosts: true,
      writes: () => true,
      load: async () => (await import('./commands/update.ts')).update,
    },
    {
      usage: 'remove [targets...]',
      description: "Move skills to skilltop's trash",
      options: () => [new Option('--filter <filter>', 'also every skill of yours that matches, as in list')],
      writes: () => true,
      load: async () => (await import('./commands/files.ts')).remove,
    },
  ],
  'Profiles and teams': [
    {
      usage: 'profile [action] [name] [targets...]',
      description: 'List, save, use or edit named sets of skills',
      options: () => [new Option('-y, --yes', 'ask nothing')],
      forAllHosts: true,
      writes: (_options, args) => args.length > 1,
      load: async () => (await import('./commands/profile.ts')).profile,
    },
    {
      usage: 'check',
      description: 'Check the project against its skilltop.yaml',
      options: () => [
        new Option('--base <ref>', 'also tell what has changed for each agent since this branch, tag or commit'),
        new Option('--format <format>', 'markdown is for a pull request, and github gives annotations').choices([
          'text',
          'markdown',
          'github',
        ]),
      ],
      forAllHosts: true,
      load: async () => (await import('./commands/check.ts')).check,
    },
    {
      usage: 'sync',
      description: 'Install locked skills, and use the default profile',
      options: () => [
        new Option('-y, --yes', 'ask nothing: accept powers that act by themselves, and writes outside the project'),
      ],
      forAllHosts: true,
      writes: () => true,
      load: async () => (await import('./commands/install.ts')).sync,
    },
  ],
  'Write a skill': [
    {
      usage: 'new <name>',
      description: 'Create a skill',
      options: () => [rootOption(), new Option('--description <text>', 'what it does, and when to use it')],
      forAllHosts: true,
      writes: () => true,
      load: async () => (await import('./commands/install.ts')).create,
    },
    {
      usage: 'edit <target>',
      description: 'Edit a skill in $VISUAL or $EDITOR',
      writes: () => true,
      load: async () => (await import('./commands/files.ts')).edit,
    },
    {
      usage: 'search <query...>',
      description: 'Find skills that the model may load',
      options: () => [new Option('--limit <n>', 'at most this many, up to 8').argParser(countArgument)],
      load: async () => (await import('./commands/messages.ts')).search,
    },
    {
      usage: 'prepare [text...]',
      description: 'Print a message with its skills loaded; - reads stdin',
      options: () => [
        new Option('--skill <ref>', 'also request this skill; may be repeated').argParser(
          (ref, earlier: string[] = []) => [...earlier, ref],
        ),
      ],
      load: async () => (await import('./commands/messages.ts')).prepare,
    },
  ],
  'Several agents': [
    {
      usage: 'agents [filter...]',
      description: "Each agent's verdict on each skill file",
      forAllHosts: true,
      load: async () => (await import('./commands/agents.ts')).agents,
    },
    {
      usage: 'share [targets...]',
      description: 'Give skills to other agents, by links or copies',
      options: () => [
        new Option('--to <host>', 'the agent that should see them; several with commas, or all')
          .argParser(commaList)
          .makeOptionMandatory(),
        new Option('--filter <filter>', 'also every file that matches, as in agents'),
        new Option('--copy', 'copy them, though the agent follows links'),
      ],
      writes: () => true,
      load: async () => (await import('./commands/agents.ts')).share,
    },
    {
      usage: 'serve',
      description: 'The MCP server, on stdio',
      load: async () => {
        const { serve } = await import('../mcp/serve.ts');
        // It has no answer to print: stdout belongs to the protocol.
        return ({ start, options }) =>
          serve(start, { keepsTrace: !options.dryRun, onProblem: printProblem }).then(() => process.exit(0));
      },
    },
  ],
  History: [
    {
      usage: 'undo [id]',
      description: 'Take back the newest change, or the one named',
      forAllHosts: true,
      load: async () => (await import('./commands/switches.ts')).revert,
    },
    {
      usage: 'redo [id]',
      description: 'Make an undone change again',
      forAllHosts: true,
      load: async () => (await import('./commands/switches.ts')).revert,
    },
    {
      usage: 'receipts [filter...]',
      description: "Changes, and the model's loads and searches",
      options: () => [
        new Option('--kind <kind>', 'only change, load, failure, search or catalog'),
        new Option('--skill <skill>', 'only those about this ref, id or name'),
        new Option('--follow', 'print them oldest first, then each new one; with --json, one a line'),
      ],
      load: async () => (await import('./commands/receipts.ts')).receipts,
    },
  ],
  'Set up': [
    {
      usage: 'demo-shell',
      description: "A shell on the demo library, for the manual's examples",
      load: async () => (await import('./commands/demo-shell.ts')).demoShell,
    },
    {
      usage: 'completion <shell>',
      description: 'Print the completion script for bash, zsh or fish',
      load: loadCompletion,
    },
    {
      usage: 'complete [words...]',
      description: 'What the completion scripts call',
      hidden: true,
      load: loadCompletion,
    },
  ],
};
