// Tells which files a logged shell script printed. The script is parsed, and never run.

import path from 'node:path';
import {
  type Command,
  type CommandNode,
  type PipelineNode,
  parse,
  type Statement,
  type Word,
  type WordPart,
} from 'unbash';
import { valuesOf } from '../../sqlite.ts';
import { LONGEST_FIELD } from '../usage-records.ts';

/** Programs that print the files that they are given. `sed` and `awk` do so unless they edit in place. */
const PRINTERS = new Set(['cat', 'bat', 'batcat', 'head', 'tail', 'nl', 'less', 'more', 'sed', 'awk']);
const IN_PLACE = /^(?:-[a-zA-Z]*i|--in-place)/;
/** Loops and braces multiply, so the words of one script are limited. */
const MOST_WORDS = 5000;

interface Shell {
  /** Absent after a `cd` to a folder that cannot be worked out. */
  cwd: string | undefined;
  /** Only those whose values are known. */
  variables: Map<string, string | undefined>;
  /** It prints into a file, so the model sees nothing. */
  isSilent?: boolean;
}

type Node = Statement['command'] | PipelineNode | CommandNode;

const writesToFile = ({ redirects }: Pick<Command, 'redirects'>) =>
  redirects.some(({ operator, descriptor }) => {
    const isOutput = !descriptor || (descriptor.type === 'FileDescriptor' && descriptor.value === 1);
    return isOutput && /^&?>[>|]?$/.test(operator);
  });

/** Absolute paths. A word with a glob, a command or an unknown variable in it names no file. */
export function filesPrintedBy(script: string, cwd: string, variables: Readonly<Record<string, string>>): string[] {
  const files: string[] = [];
  let words = 0;

  function valuesOfPart(part: WordPart, shell: Shell): string[] {
    const known = (value: string | undefined) => (value === undefined ? [] : [value]);
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
        return [part.value];
      case 'DoubleQuoted':
        return joined(part.parts, shell);
      case 'BraceExpansion':
        return part.text.slice(1, -1).split(',');
      case 'SimpleExpansion':
        return known(shell.variables.get(part.text.slice(1)));
      case 'ParameterExpansion': {
        const value = shell.variables.get(part.parameter);
        if (part.operation?.type !== 'Default') return part.operation ? [] : known(value);
        return value === undefined ? valuesOf(part.operation.operand, shell) : [value];
      }
      default:
        return [];
    }
  }

  function joined(parts: readonly WordPart[], shell: Shell): string[] {
    let starts = [''];
    for (const part of parts) {
      const ends = valuesOfPart(part, shell);
      if (starts.length * ends.length > MOST_WORDS) return [];
      starts = starts.flatMap((start) => ends.map((end) => start + end));
    }
    return starts;
  }

  function valuesOf(word: Word, shell: Shell): string[] {
    const values = word.parts ? joined(word.parts, shell) : [word.value];
    words += values.length + 1;
    return values
      .filter((value) => value.length <= LONGEST_FIELD)
      .map((value) => (/^~(?:\/|$)/.test(word.text) ? shell.variables.get('HOME') + value.slice(1) : value));
  }

  const resolved = (file: string | undefined, { cwd }: Shell) =>
    file && (cwd || path.isAbsolute(file)) ? path.resolve(cwd ?? '', file) : undefined;

  function runCommand(command: Command, shell: Shell): void {
    const program = path.basename(command.name?.value ?? '');
    for (const item of command.name ? command.args : command.prefix)
      if (item.type === 'Assignment')
        shell.variables.set(item.name, item.value.type === 'Word' ? valuesOf(item.value, shell)[0] : undefined);
    const args = command.args.flatMap((arg) => (arg.type === 'Word' ? valuesOf(arg, shell) : []));
    if (program === 'cd' || program === 'pushd')
      shell.cwd = command.args.length > 0 ? resolved(args.at(-1), shell) : shell.variables.get('HOME');
    if (!PRINTERS.has(program) || shell.isSilent || writesToFile(command)) return;
    if ((program === 'sed' || program === 'awk') && args.some((arg) => IN_PLACE.test(arg))) return;
    const inputs = command.redirects.flatMap((redirect) =>
      redirect.operator === '<' && redirect.target ? valuesOf(redirect.target, shell) : [],
    );
    files.push(...[...args, ...inputs].flatMap((file) => resolved(file, shell) ?? []));
  }

  function runAll({ commands }: { commands: readonly Statement[] }, shell: Shell): void {
    for (const { command } of commands) run(command, shell);
  }

  function run(node: Node, shell: Shell): void {
    if (++words > MOST_WORDS) return;
    if (node.type === 'Command') runCommand(node, shell);
    else if (node.type === 'AndOr') for (const command of node.commands) run(command, shell);
    else if (node.type === 'BraceGroup') runAll(node.body, shell);
    else if (node.type === 'Subshell') runAll(node.body, { ...shell, variables: new Map(shell.variables) });
    else if (node.type === 'Redirected')
      run(node.command, { ...shell, isSilent: shell.isSilent || writesToFile(node) });
    else if (node.type === 'Pipeline') {
      const last = node.commands.at(-1);
      const isSilent = shell.isSilent || (last?.type === 'Command' && writesToFile(last));
      for (const command of node.commands) run(command, { ...shell, isSilent });
    } else if (node.type === 'If') {
      // The log does not say which branch ran. A model mostly tests that a file exists and then prints it.
      runAll(node.clause, shell);
      runAll(node.then, shell);
    } else if (node.type === 'For') {
      const values = (node.wordlist ?? []).flatMap((word) => valuesOf(word, shell));
      for (const value of values.length > 0 ? values : [undefined]) {
        shell.variables.set(node.name.value, value);
        runAll(node.body, shell);
      }
    }
  }

  try {
    runAll(parse(script), { cwd, variables: new Map(Object.entries(variables)) });
  } catch {
    // A script that is nested too deeply must not cost the uses in the rest of its log.
  }
  return files;
}
