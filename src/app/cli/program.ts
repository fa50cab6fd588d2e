import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { parseWindow } from '../../runtime/catalog/windows.ts';
import { HOSTS } from '../../runtime/hosts/index.ts';
import type { Result } from '../../runtime/result.ts';
import { type Answer, type Run, USAGE_REASONS } from './command.ts';
import { outputWidth, printJson, printProblem, printText, printUsage } from './output.ts';
import { type GlobalOptions, startFrom } from './setting.ts';

declare const VERSION: string;

const EXIT = { ok: 0, refused: 1, usage: 2 };

interface CommandSpec {
  usage: string;
  description: string;
  options?: () => Option[];
  /** On demand, so that each command loads only its own code. */
  load(): Promise<{ run: Run }>;
}

const list: CommandSpec = {
  usage: 'list [filter...]',
  description: 'Every skill in every root, with its status',
  load: () => import('./commands/list.ts'),
};

const switchCommand = (name: string, description: string): CommandSpec => ({
  usage: `${name} [targets...]`,
  description,
  options: () => [
    new Option('--filter <filter>', 'also every skill that matches, as in list'),
    ...(name.endsWith('able')
      ? [new Option('--plugin', 'the whole plugin, for a skill with no switch of its own')]
      : []),
  ],
  load: () => import('./commands/switch.ts'),
});

const COMMANDS: readonly CommandSpec[] = [
  list,
  {
    usage: 'budget',
    description: 'What reaches the model, at what cost, and what is left out',
    options: () => [new Option('--catalog', 'print the catalog as the model reads it')],
    load: () => import('./commands/budget.ts'),
  },
  {
    usage: 'why <target>',
    description: "A skill's verdict, its cause and what would change it",
    load: () => import('./commands/why.ts'),
  },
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
    load: () => import('./commands/set.ts'),
  },
  {
    usage: 'review',
    description: 'Old preferences whose id fits several copies',
    options: () => [
      new Option('--keep <id>', 'give every copy of the id its present value').conflicts(['keepAll', 'dismiss']),
      new Option('--keep-all', 'do that for every id under review').conflicts('dismiss'),
      new Option('--dismiss <id>', 'as --keep, and drop the old value for copies in other projects'),
    ],
    load: () => import('./commands/review.ts'),
  },
  {
    usage: 'undo [id]',
    description: 'Take back the newest change, or the one named',
    load: () => import('./commands/revert.ts'),
  },
  { usage: 'redo [id]', description: 'Make an undone change again', load: () => import('./commands/revert.ts') },
  {
    usage: 'receipts [filter...]',
    description: "Changes, and the model's loads and searches, newest first",
    options: () => [
      new Option('--kind <kind>', 'only change, load, failure, search or catalog'),
      new Option('--skill <skill>', 'only those about this ref, id or name'),
      new Option('--follow', 'print them oldest first, then each new one; with --json, one a line'),
    ],
    load: () => import('./commands/receipts.ts'),
  },
  {
    usage: 'prepare [text...]',
    description: 'The message for the model, with its skills; - reads stdin',
    options: () => [
      new Option('--skill <ref>', 'also request this skill; may be repeated').argParser(
        (ref, earlier: string[] = []) => [...earlier, ref],
      ),
    ],
    load: () => import('./commands/prepare.ts'),
  },
  {
    usage: 'search <query...>',
    description: 'Find skills that the model may load',
    options: () => [new Option('--limit <n>', 'at most this many, up to 8').argParser(countArgument)],
    load: () => import('./commands/search.ts'),
  },
  { usage: 'serve', description: 'The MCP server, on stdio', load: () => import('./commands/serve.ts') },
];

const HELP_FOOTER = `
A target is a ref such as user:agents:pdf, or an id that has one copy.
A filter has words, !word, status:budget, scope:user, source:agents, is:pinned.`;

const commaList = (text: string, earlier: string[] = []) => [...earlier, ...text.split(/[\s,]+/).filter(Boolean)];

function windowArgument(text: string): number {
  const tokens = parseWindow(text);
  if (tokens === undefined) throw new InvalidArgumentError('Give a number of tokens, such as 200000, 200k or 1m.');
  return tokens;
}

function countArgument(text: string): number {
  if (!/^0*[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Give a whole number above 0.');
  return Number(text);
}

function defineProgram(act: (command: Command, spec?: CommandSpec) => Promise<void>): Command {
  const program = new Command('skilltop')
    .description(
      'See which skills your agent really gets and why not the rest, and change that safely.\nWith no command, it opens the full-screen app.',
    )
    .version(VERSION, '-V, --version', 'print the version')
    .option('--demo', 'use a throwaway copy of the demo library')
    .option('--host <id>', `the agent: ${HOSTS.map(({ id }) => id).join(', ')}`)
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
    const command = program.command(spec.usage).description(spec.description);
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
  const start = await startFrom(options);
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
  return report(await run({ name: command.name(), setting: start.value, args: command.args, options }), options);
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
