// Finds uses of skills in Codex's session logs: those that the user named, and those whose file a command printed.
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import {
  type Command,
  type CommandNode,
  type PipelineNode,
  parse,
  type Statement,
  type Word,
  type WordPart,
} from 'unbash';
import type { Environment } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import type { UsageEvent, UsedSkill } from '../../model/usage.ts';
import { findLogFiles } from '../usage-logs.ts';
import { fieldAt, folderNameOf, LONGEST_FIELD, listAt, matchAt, timestampOf } from '../usage-records.ts';
import { codexHomePath } from './paths.ts';

/** How a log records a skill that the user named with `$`. */
const MENTION = /^<skill>\n<name>(.{1,256})<\/name>\n<path>(.{1,1024})<\/path>/;
const IN_PLUGIN = /^.*?\/plugins\/cache\/([^/]+\/[^/]+)\/[^/]+\/(.+)$/;

function mentionsIn(message: unknown): UsedSkill[] {
  return listAt(message, 'content').flatMap((part) => {
    const [name, file] = matchAt(MENTION, part, 'text');
    return file ? [{ name, path: file }] : [];
  });
}

function folderOf(command: unknown): string {
  const cwd = fieldAt(command, 'cwd') ?? path.sep;
  try {
    return fileURLToPath(cwd);
  } catch {
    return cwd;
  }
}

const isSkillFile = (file: string) => path.basename(file) === SKILL_FILE;

/** The skill files that a command printed. Codex marks only simple commands as reads, so the script is parsed too. */
function readsIn(command: unknown, env: Environment): UsedSkill[] {
  if (fieldAt(command, 'status') === 'declined') return [];
  const cwd = folderOf(command);
  const steps = listAt(command, 'parsed_cmd');
  const isRead = (step: unknown) => fieldAt(step, 'type') === 'read';
  const marked = steps.flatMap((step) => (isRead(step) && fieldAt(step, 'path')) || []).filter(isSkillFile);
  const [, flag, script] = listAt(command, 'command');
  const isScript = flag === '-c' || flag === '-lc';
  const scripts = isScript ? [script] : steps.filter((step) => !isRead(step)).map((step) => valueAt(step, ['cmd']));
  const printed = scripts.flatMap((text) => {
    // Parsing is slow, and most scripts name no more skill files than Codex found in them.
    if (typeof text !== 'string' || text.split(SKILL_FILE).length - 1 <= (isScript ? marked.length : 0)) return [];
    return filesPrintedBy(text, cwd, { HOME: env.home, CODEX_HOME: codexHomePath(env) }).filter(isSkillFile);
  });
  const where = cwd === path.sep ? undefined : cwd;
  return [...marked, ...printed].map((file) => ({ path: path.resolve(cwd, file), cwd: where }));
}

function eventsIn(record: unknown, env: Environment): UsageEvent[] {
  const [type, payload] = [fieldAt(record, 'type'), valueAt(record, ['payload'])];
  const isMessage = type === 'response_item' && fieldAt(payload, 'role') === 'user';
  const isDone = type === 'event_msg' && fieldAt(payload, 'type') === 'item_completed';
  const subjects = isMessage ? mentionsIn(payload) : isDone ? readsIn(valueAt(payload, ['item']), env) : [];
  const ts = timestampOf(record);
  // A file counts once for each turn, since a model reads a long one in parts, and may open one that the user just
  // named.
  const turn = fieldAt(payload, 'turn_id') ?? fieldAt(payload, 'internal_chat_message_metadata_passthrough', 'turn_id');
  return subjects.map((subject) => ({ key: `${turn ?? ts} ${subject.path}`, ts, subject }));
}

export function* recordFiles(env: Environment) {
  const format = { keywords: [SKILL_FILE], eventsIn: (record: unknown) => eventsIn(record, env) };
  for (const folder of ['sessions', 'archived_sessions'])
    yield* findLogFiles(path.join(codexHomePath(env), folder), format);
}

/** Keys that identify a plugin's skill across updates, which rename its folder and may move the skill. */
export function lastingKeysOf(file: string): string[] {
  const [, plugin, below] = IN_PLUGIN.exec(file.replaceAll(path.sep, '/')) ?? [];
  return below ? [`${plugin}/${below}`, `${plugin} ${folderNameOf(file)}`] : [];
}

/** Programs that print the files that they are given. `sed` and `awk` do so unless they edit in place. */
const PRINTERS = new Set(['cat', 'bat', 'batcat', 'head', 'tail', 'nl', 'less', 'more', 'sed', 'awk']);
const IN_PLACE = /^(?:-[a-zA-Z]*i|--in-place)/;
/** Loops and braces multiply, so the words of one script are limited. */
const MOST_WORDS = 5000;

/** The state of the shell at one point of a script. */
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

/**
 * The absolute paths of the files that a logged shell script printed. The script is parsed, and never run. A word with a
 * glob, a command or an unknown variable in it names no file.
 */
function filesPrintedBy(script: string, cwd: string, variables: Readonly<Record<string, string>>): string[] {
  const files: string[] = [];
  let words = 0;

  function expandPart(part: WordPart, shell: Shell): string[] {
    const known = (value: string | undefined) => (value === undefined ? [] : [value]);
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
        return [part.value];
      case 'DoubleQuoted':
        return expandParts(part.parts, shell);
      case 'BraceExpansion':
        return part.text.slice(1, -1).split(',');
      case 'SimpleExpansion':
        return known(shell.variables.get(part.text.slice(1)));
      case 'ParameterExpansion': {
        const value = shell.variables.get(part.parameter);
        if (part.operation?.type !== 'Default') return part.operation ? [] : known(value);
        return value === undefined ? expandWord(part.operation.operand, shell) : [value];
      }
      default:
        return [];
    }
  }

  function expandParts(parts: readonly WordPart[], shell: Shell): string[] {
    let starts = [''];
    for (const part of parts) {
      const ends = expandPart(part, shell);
      if (starts.length * ends.length > MOST_WORDS) return [];
      starts = starts.flatMap((start) => ends.map((end) => start + end));
    }
    return starts;
  }

  function expandWord(word: Word, shell: Shell): string[] {
    const values = word.parts ? expandParts(word.parts, shell) : [word.value];
    words += values.length + 1;
    return values
      .filter((value) => value.length <= LONGEST_FIELD)
      .map((value) => (/^~(?:\/|$)/.test(word.text) ? shell.variables.get('HOME') + value.slice(1) : value));
  }

  const toAbsolute = (file: string | undefined, { cwd }: Shell) =>
    file && (cwd || path.isAbsolute(file)) ? path.resolve(cwd ?? '', file) : undefined;

  function runCommand(command: Command, shell: Shell): void {
    const program = path.basename(command.name?.value ?? '');
    for (const item of command.name ? command.args : command.prefix)
      if (item.type === 'Assignment')
        shell.variables.set(item.name, item.value.type === 'Word' ? expandWord(item.value, shell)[0] : undefined);
    const args = command.args.flatMap((arg) => (arg.type === 'Word' ? expandWord(arg, shell) : []));
    if (program === 'cd' || program === 'pushd')
      shell.cwd = command.args.length > 0 ? toAbsolute(args.at(-1), shell) : shell.variables.get('HOME');
    if (!PRINTERS.has(program) || shell.isSilent || writesToFile(command)) return;
    if ((program === 'sed' || program === 'awk') && args.some((arg) => IN_PLACE.test(arg))) return;
    const inputs = command.redirects.flatMap((redirect) =>
      redirect.operator === '<' && redirect.target ? expandWord(redirect.target, shell) : [],
    );
    files.push(...[...args, ...inputs].flatMap((file) => toAbsolute(file, shell) ?? []));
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
      const values = (node.wordlist ?? []).flatMap((word) => expandWord(word, shell));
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
