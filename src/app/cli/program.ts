import { type Command, CommanderError } from 'commander';
import { ALL_HOSTS } from '../../runtime/model/row.ts';
import { errorMessage, type Result, refuse } from '../../runtime/result.ts';
import { withRemedy } from '../present/remedy.ts';
import { type Answer, type CommandSpec, USAGE_REASONS } from './command.ts';
import { defineProgram } from './definition.ts';
import { outputWidth, printJson, printProblem, printText } from './output.ts';
import { type GlobalOptions, startFrom } from './setting.ts';
import { list } from './specs/looking.ts';

const EXIT = { ok: 0, refused: 1, usage: 2 };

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
    if (error.exitCode === 0) return EXIT.ok;
    if (argv.includes('--json')) printJson(refuse('usage', error.message.replace(/^error: /, '')));
    return EXIT.usage;
  }
}

async function runCommand(command: Command, spec: CommandSpec | undefined): Promise<number> {
  const [unknown] = spec ? [] : command.args;
  if (unknown !== undefined) {
    const { didYouMean, nearest } = await import('../../runtime/model/nearest.ts');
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
  if (!options.dryRun && spec?.writes?.(options, command.args)) {
    const { recoverFromCrash } = await import('../../runtime/hosts/apply.ts');
    for (const note of await recoverFromCrash(start.value.env)) printProblem(note);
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
  const message = withRemedy(result, 'command');
  if (json) printJson(refuse(result.reason, message));
  printProblem(message);
  return USAGE_REASONS.includes(result.reason) ? EXIT.usage : EXIT.refused;
}
