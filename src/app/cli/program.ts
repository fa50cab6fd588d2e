// Runs one command line: parses it, opens a session, runs the command and prints its answer.

import { type Command, CommanderError } from 'commander';
import type { Refusal, Result } from '../../runtime/model/result.ts';
import { errorMessage, refuse } from '../../runtime/model/result.ts';
import { ALL_HOSTS } from '../../runtime/model/row.ts';
import { chooseHost } from '../../runtime/session/hosts.ts';
import { Session } from '../../runtime/session/session.ts';
import { withRemedy } from '../present/remedy.ts';
import type { Answer, CommandSpec } from './command.ts';
import { defineProgram, refuseUnknownCommand } from './definition.ts';
import { outputWidth, printJson, printProblem, printText } from './output.ts';
import { commaList, LIST } from './specs.ts';
import type { GlobalOptions } from './start.ts';
import { startFrom } from './start.ts';

const EXIT = { ok: 0, refused: 1, usage: 2 };

/** The reasons that mean that the command line itself is wrong. */
const USAGE_REASONS = ['usage', 'bad_filter'];

/** Runs one command line, and gives its exit code. */
export async function runProgram(argv: readonly string[]): Promise<number> {
  let exitCode = EXIT.ok;
  const program = defineProgram(async (command, spec) => {
    exitCode = await runCommand(command, spec);
  }, argv[0]);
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
  if (unknown !== undefined) return refuseUnknownCommand(command, unknown);
  const options = command.optsWithGlobals<GlobalOptions & { dryRun?: boolean; scope?: string }>();
  const isForAll = options.host === ALL_HOSTS;
  const named = options.host?.includes(',') ? [...new Set(commaList(options.host))] : undefined;
  if ((isForAll || named) && !spec?.forAllHosts)
    return report(refuse('usage', `This takes one agent. "skilltop agents" shows them all.`), options);
  const start = await startFrom({ ...options, host: isForAll ? undefined : (named?.[0] ?? options.host) });
  if (!start.ok) return report(start, options);
  const chosen = named?.map((id) => chooseHost(start.value.env, id));
  const unknownHost = chosen?.find((host) => !host.ok);
  if (unknownHost) return report(unknownHost, options);
  const hosts = chosen?.flatMap((host) => (host.ok ? host.value.id : []));
  const hasTerminal = () => process.stdout.isTTY && process.stdin.isTTY && process.env.TERM !== 'dumb';
  if (!spec && !options.json && hasTerminal()) {
    const { startApp } = await import('../tui/start.ts');
    await startApp({ start: start.value, dryRun: options.dryRun === true, layer: options.scope });
    return EXIT.ok;
  }
  const session = new Session(start.value);
  if (!options.dryRun && spec?.writes?.(options, command.args))
    for (const note of await session.run({ kind: 'recover' })) printProblem(note);
  else if (!['undo', 'redo', 'serve'].includes(command.name())) {
    const unfinished = await session.run({ kind: 'unfinished change' }).catch(() => undefined);
    if (unfinished)
      printProblem(`"${unfinished}" is only half made. If it no longer runs, skilltop undo takes it back.`);
  }
  const run = await (spec ?? LIST).load();
  const program = command.parent ?? command;
  const request = { name: command.name(), program, start: start.value, session, args: command.args, hosts, options };
  return report(await run(request).catch((error) => refuse('failed', errorMessage(error))), options);
}

/** Some of the session's refusals are about an option, which only the command line can name. */
function forCommandLine(refusal: Refusal): Refusal {
  if (refusal.reason === 'empty_filter') return refuse('usage', '--filter is empty.');
  if (refusal.reason === 'unknown_model')
    return refuse('usage', `${refusal.message} Or give its window with --context-window.`);
  return refuse(refusal.reason, withRemedy(refusal, 'command'));
}

async function report(result: Result<Answer>, { json }: GlobalOptions): Promise<number> {
  if (result.ok) {
    const answer = result.value;
    if (json) printJson(answer.json());
    else if ('text' in answer) printText(answer.text);
    else (await import('./answers.ts')).printLines(await answer.lines(outputWidth()));
    for (const problem of answer.problems ?? []) printProblem(problem);
    return answer.failed ? EXIT.refused : EXIT.ok;
  }
  const refusal = forCommandLine(result);
  if (json) printJson(refusal);
  printProblem(refusal.message);
  return USAGE_REASONS.includes(refusal.reason) ? EXIT.usage : EXIT.refused;
}
