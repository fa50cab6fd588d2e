// Scripts that a skill runs by their name, which fails without an execute bit. One that an interpreter is given needs none.

import path from 'node:path';
import { ancestorsOf, readStart, resolveLinks, tryLstat } from '../../disk/files.ts';
import { isInside } from '../../model/environment.ts';
import { forEachInJob } from '../../model/job.ts';
import { MISNAMED_SKILL_FILE } from '../../model/skill.ts';
import { type Command, type Examination, SCRIPT_NAME } from './types.ts';

const MOST_COMMANDS = 50;
const LONGEST_LINE = 2000;

/** A path, which may start with a variable or a placeholder for the skill's folder. */
const WORD = /(?<![\w./:~}>$-])(\$\{?\w+\}?"?|\{+\w+\}+|<[\w -]{1,40}>|~|\.|[\w.-]+)((?:\/[\w.-]*[\w-])+)/g;
const FENCE = /^[\s>]*(`{3,}|~{3,})\s*(\S*)/;
const SHELL = /^(bash|sh|shell|zsh|fish|console|terminal|!)$/i;
/** What may stand before the word that a shell runs. */
const COMMAND_START = /(?:^\s*(?:\$ )?|&& *|\| +|; +|\$\()(?:(?:[A-Z_]+=\S+|sudo|exec|env|time|then|do) +)*["']?$/;
const TOLD_TO_RUN = /\b(?:re-?)?(?:run|running|execute|invoke|call)(?: the| this)?(?: script| helper)?[:*]* +$/i;
const ARGUMENTS = /^["']? +(?:--?\w|["'<[$.\w/])/;
const INTERPRETER = /\b(?:python[\d.]*|node|bun|tsx|(?:ba|z)?sh|ruby|perl|php|(?:uv|deno) run)(?: +-\S+)* +["']?$/;
const MADE_EXECUTABLE = /\bchmod +(?:\S*\+x|7\d\d) /;

/** Told in prose to run a file in any other language, such as `scripts/score.py`, a model starts its interpreter. */
const RUNS_AS_IT_IS = /(^|\/)[^./]+$|\.(ba|z|fi)?sh$/;

/** `sure` is the form of a command. `told` is a bare name after a verb, which leaves the interpreter open. */
function useOf(before: string, after: string, isRelative: boolean, language: string | undefined) {
  if (INTERPRETER.test(before)) return 'interpreted';
  const looksRun = isRelative || ARGUMENTS.test(after);
  if (language !== undefined) {
    // A block without a language is as often a list of files, with their descriptions beside them.
    const isCommand = SHELL.test(language) || (language === '' && (isRelative || /^["']? +--?\w/.test(after)));
    return isCommand && COMMAND_START.test(before) ? 'sure' : undefined;
  }
  const spans = before.split('`');
  if (spans.length % 2 === 1) return TOLD_TO_RUN.test(before) ? (isRelative ? 'sure' : 'told') : undefined;
  const [prose = '', code = ''] = spans.slice(-2);
  if (!COMMAND_START.test(code)) return undefined;
  if (prose.endsWith('!') || ARGUMENTS.test(after)) return 'sure';
  return TOLD_TO_RUN.test(prose) ? (looksRun ? 'sure' : 'told') : undefined;
}

/** The scripts that a body runs by name, each at its first line. `firstLine` is that of the body in its file. */
export function findCommands(body: string, firstLine: number): Command[] {
  const found: (Command & { use: string })[] = [];
  const prepared: string[] = [];
  let fence: { mark: string; language: string } | undefined;
  const lines = body.split('\n');
  for (const [index, text] of lines.entries()) {
    const [, mark, language = ''] = FENCE.exec(text) ?? [];
    if (mark && !fence) fence = { mark, language };
    else if (fence && mark?.startsWith(fence.mark) && !language) fence = undefined;
    if (!text.includes('/') || text.length > LONGEST_LINE || /\\\s*$/.test(lines[index - 1] ?? '')) continue;
    if (MADE_EXECUTABLE.test(text)) prepared.push(text);
    for (const { 0: word, 1: start = '', 2: rest = '', index: at } of text.matchAll(WORD)) {
      if (!SCRIPT_NAME.test(path.posix.basename(rest))) continue;
      const use = useOf(text.slice(0, at), text.slice(at + word.length), start === '.', fence?.language);
      const script = /^[\w.-]+$/.test(start) ? path.posix.normalize(word) : rest.slice(1);
      if (use) found.push({ script, line: firstLine + index, inPlugin: /plugin|extension/i.test(start), use });
    }
  }
  const nameOf = ({ script }: Command) => path.posix.basename(script);
  const interpreted = new Set(found.filter(({ use }) => use === 'interpreted').map(nameOf));
  const isMeantByName = (each: Command) => RUNS_AS_IT_IS.test(each.script) && !interpreted.has(nameOf(each));
  const run = found.filter((each) => each.use === 'sure' || (each.use === 'told' && isMeantByName(each)));
  const preparation = prepared.join('\n');
  return [...new Map(run.toReversed().map(({ use: _, ...command }) => [command.script, command])).values()]
    .toReversed()
    .slice(0, MOST_COMMANDS)
    .filter((command) => !preparation.includes(nameOf(command)) && !preparation.includes('*'));
}

/** The real file, which must lie in the skill's folder or its plugin's, since a repair changes its mode. */
function findScript(folder: string, { script, inPlugin }: Command): string | undefined {
  const bases = inPlugin ? ancestorsOf(folder).slice(0, 3) : [folder];
  // A path may also lead to the skill's folder from the project or the home.
  const names = new Set([script, `/${script}`.split(`/${path.basename(folder)}/`).at(-1) as string]);
  for (const base of bases)
    for (const name of names) {
      const file = path.join(base, name);
      if (tryLstat(file)) return [resolveLinks(file)].find((real) => isInside(base, real));
    }
  return undefined;
}

function lacksExecuteBit(script: string): boolean {
  const stats = tryLstat(script);
  try {
    return !!stats?.isFile() && !(stats.mode & 0o111) && readStart(script, 2).bytes.toString() === '#!';
  } catch {
    return false;
  }
}

export async function checkExecuteBits({ env, files, job }: Examination): Promise<void> {
  if (env.platform === 'win32') return;
  const running = files().filter(({ analysis }) => analysis?.commands.length);
  await forEachInJob(job, 'Checking scripts', running, ({ realPath, analysis, problems }) => {
    // A command file has no folder of its own.
    const hasFolder = MISNAMED_SKILL_FILE.test(path.basename(realPath));
    const seen = new Set<string>();
    for (const command of analysis?.commands ?? []) {
      const script = hasFolder || command.inPlugin ? findScript(path.dirname(realPath), command) : undefined;
      if (!script || seen.has(script) || !lacksExecuteBit(script)) continue;
      seen.add(script);
      const message = `Line ${command.line} of ${path.basename(realPath)} runs ${path.basename(script)} by its name. It has no execute bit, so that fails with "Permission denied".`;
      const remedy = 'Run chmod +x on it.';
      problems.push({ path: script, line: 1, severity: 'warning', code: 'not_executable', message, remedy });
    }
  });
}
