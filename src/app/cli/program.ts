import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { ALL_HOSTS } from '../../runtime/agents/all-hosts.ts';
import { parseWindow } from '../../runtime/catalog/windows.ts';
import { HOSTS } from '../../runtime/hosts/index.ts';
import { errorMessage, type Result, refuse } from '../../runtime/result.ts';
import { type Answer, type CommandSpec, USAGE_REASONS } from './command.ts';
import { outputWidth, printJson, printProblem, printText, printUsage } from './output.ts';
import { type GlobalOptions, startFrom } from './setting.ts';
import { COMMANDS } from './specs/index.ts';
import { list } from './specs/looking.ts';

declare const VERSION: string;

const EXIT = { ok: 0, refused: 1, usage: 2 };

const HELP_FOOTER = `
A target is a ref such as user:agents:pdf, or an id that has one copy.
A filter has words, !word, status:budget, scope:user, source:agents, is:pinned.`;

const commaList = (text: string, earlier: string[] = []) => [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];

function windowArgument(text: string): number {
  const tokens = parseWindow(text);
  if (tokens === undefined) throw new InvalidArgumentError('Give a number of tokens, such as 200000, 200k or 1m.');
  return tokens;
}

function defineProgram(act: (command: Command, spec?: CommandSpec) => Promise<void>): Command {
  const program = new Command('skilltop')
    .description(
      'See which skills your agent really gets and why not the rest, and change that safely.\nWith no command, it opens the full-screen app.',
    )
    .version(VERSION, '-V, --version', 'print the version')
    .option('--demo', 'use a throwaway copy of the demo library')
    .option(
      '--host <id>',
      `the agent: ${HOSTS.map(({ id }) => id).join(', ')}; or ${ALL_HOSTS}, for a switch or an undo`,
    )
    .option('--project <dir>', 'where the agent is started (default: here)');
  for (const { name, description } of HOSTS.flatMap((host) => host.options))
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
      ).choices([...new Set(HOSTS.flatMap(({ layers }) => layers ?? []))]),
    )
    .option('--json', 'print one JSON document')
    .option('--dry-run', 'print the plan of a change, and write nothing')
    .helpOption('-h, --help', 'print this help')
    .helpCommand('help [command]', 'Print the help of a command')
    .addHelpText('afterAll', HELP_FOOTER)
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (command) => `${command.name()} ${command.usage().replace('[options]', '').trim()}`,
    })
    .configureOutput({ writeErr: printUsage })
    .exitOverride();
  for (const spec of COMMANDS) {
    const command = program.command(spec.usage, { hidden: spec.hidden }).description(spec.description);
    for (const option of spec.options?.() ?? []) command.addOption(option);
    command.action(() => act(command, spec));
  }
  return program.allowExcessArguments().action(() => act(program));
}

/** Runs one command line, and gives its exit code. */
export async function runProgram(argv: readonly string[]): Promise<number> {
  let exitCode = EXIT.ok;
  const program = defineProgram(async (command, spec) => {
    exitCode = await runCommand(command, spec);
  });
  try {
    await program.parseAsync(argv, { from: 'user' });
    return exitCode;
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    return error.exitCode === 0 ? EXIT.ok : EXIT.usage;
  }
}

async function runCommand(command: Command, spec: CommandSpec | undefined): Promise<number> {
  const [unknown] = spec ? [] : command.args;
  if (unknown !== undefined) {
    const { didYouMean, nearest } = await import('../../runtime/catalog/nearest.ts');
    const close = nearest(
      unknown,
      command.commands.map((known) => known.name()),
      (name) => [name],
    );
    command.error(`error: unknown command '${unknown}'.${didYouMean(close)}`);
  }
  const options = command.optsWithGlobals<GlobalOptions & { dryRun?: boolean; scope?: string }>();
  const isForAll = options.host === ALL_HOSTS;
  if (isForAll && !spec?.forAllHosts)
    return report(refuse('usage', `This takes one agent. "skilltop agents" shows them all.`), options);
  const start = await startFrom(isForAll ? { ...options, host: undefined } : options);
  if (!start.ok) return report(start, options);
  const hasTerminal = () => process.stdout.isTTY && process.stdin.isTTY && process.env.TERM !== 'dumb';
  if (!spec && !options.json && hasTerminal()) {
    await (await import('../tui/start.ts')).startApp({
      ...start.value,
      dryRun: options.dryRun === true,
      layer: options.scope,
    });
    return EXIT.ok;
  }
  const { run } = await (spec ?? list).load();
  const program = command.parent ?? command;
  const request = { name: command.name(), program, setting: start.value, args: command.args, options };
  return report(await run(request).catch((error) => refuse('failed', errorMessage(error))), options);
}

async function report(result: Result<Answer>, { json }: GlobalOptions): Promise<number> {
  if (result.ok) {
    const answer = result.value;
    if (json) printJson(answer.json());
    else if ('text' in answer) printText(answer.text);
    else (await import('./print-lines.ts')).printLines(await answer.lines(outputWidth()));
    for (const problem of answer.problems ?? []) printProblem(problem);
    return answer.failed ? EXIT.refused : EXIT.ok;
  }
  if (json) printJson(result);
  printProblem(result.message);
  return USAGE_REASONS.includes(result.reason) ? EXIT.usage : EXIT.refused;
}
