import { Command, InvalidArgumentError, Option } from 'commander';
import { parseWindow } from '../../runtime/model/report.ts';
import { ALL_HOSTS } from '../../runtime/model/row.ts';
import { HOST_NAMES, listHosts } from '../../runtime/session/hosts.ts';
import type { CommandSpec } from './command.ts';
import { HELP_FOOTER, HELP_LAYOUT } from './help.ts';
import { printUsage } from './output.ts';
import { COMMANDS, commaList } from './specs.ts';

declare const VERSION: string;

function windowArgument(text: string): number {
  const tokens = parseWindow(text);
  if (tokens === undefined) throw new InvalidArgumentError('Give a number of tokens, such as 200000, 200k or 1m.');
  return tokens;
}

export async function refuseUnknownCommand(program: Command, name: string): Promise<never> {
  const { didYouMean, nearest } = await import('../../runtime/model/nearest.ts');
  const known = program.commands.map((command) => command.name());
  return program.error(`error: unknown command '${name}'.${didYouMean(nearest(name, known, (each) => [each]))}`);
}

/**
 * The commands and options, from which the help, the completions and docs/commands.md come. Defining them all takes
 * a millisecond, so a command line whose first word is a command gets only that one.
 */
export function defineProgram(
  act: (command: Command, spec?: CommandSpec) => Promise<void>,
  firstWord?: string,
): Command {
  const hosts = listHosts();
  const program = new Command('skilltop')
    .description(
      'See which skills your agent really gets, why not the rest, and change that.\nWith no command, it opens the full-screen app.',
    )
    .version(VERSION, '-V, --version', 'print the version')
    .option('--demo', 'use a throwaway copy of the demo library')
    .option('--host <id>', `the agent: ${HOST_NAMES.join(', ')}; many commands also take ${ALL_HOSTS}`)
    .option('--project <dir>', 'where the agent is started (default: here)');
  for (const { name, description } of hosts.flatMap((host) => host.options ?? []))
    program.option(`--${name} <dir>`, description);
  program
    .option('--model <id>', 'use the context window of this model')
    .option('--context-window <n>', 'in tokens: 200000, 200k or 1m', windowArgument)
    .option('--tools <a,b>', 'the tools that the agent offers to skills', commaList)
    .option('--capabilities <x,y>', 'the capabilities that it offers', commaList)
    .addOption(
      new Option(
        '--scope <layer>',
        "the settings file to write (default: the one that the agent's menu writes)",
      ).choices(['local', 'project', 'user']),
    )
    .option('--json', 'print one JSON document')
    .option('--dry-run', 'print the plan of a change, and write nothing')
    .helpOption('-h, --help', 'print this help')
    .addHelpText('afterAll', HELP_FOOTER)
    .configureHelp(HELP_LAYOUT)
    .configureOutput({ writeErr: printUsage })
    .exitOverride();
  // The hidden command completes the others, so it needs them.
  const only = Object.values(COMMANDS)
    .flat()
    .find(({ usage, hidden }) => !hidden && usage.split(' ')[0] === firstWord);
  for (const [job, specs] of Object.entries(COMMANDS)) {
    program.commandsGroup(`${job}:`);
    for (const spec of specs.filter((each) => !only || each === only)) {
      const command = program.command(spec.usage, { hidden: spec.hidden }).description(spec.description);
      for (const option of spec.options?.() ?? []) command.addOption(option);
      command.action(() => act(command, spec));
    }
  }
  // Commander's own help command answers an unknown name with the whole help, and no word of what was wrong.
  program
    .command('help [command]')
    .description('Print the help of a command')
    .action(async (name?: string) => {
      const named = name === undefined ? program : program.commands.find((command) => command.name() === name);
      return named ? named.help() : refuseUnknownCommand(program, String(name));
    });
  return program.allowExcessArguments().action(() => act(program));
}
