// Claude Code's permission rules, as far as they decide what a skill runs or sends. Where the outcome is not certain,
// nothing here says that the client refuses.
import path from 'node:path';
import { resolveStartFolder } from '../../disk/files.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import { pathGlobTest } from '../../model/glob.ts';
import type { Layer } from './settings-file.ts';

export interface Rule {
  tool: string;
  /** Absent where it covers every use of the tool. */
  pattern?: string;
  from?: Layer;
}

export function parseRule(text: string, from?: Layer): Rule {
  const open = text.endsWith(')') ? text.indexOf('(') : -1;
  if (open < 0) return { tool: text, from };
  const pattern = text.slice(open + 1, -1);
  return { tool: text.slice(0, open), pattern: pattern === '*' || pattern === '' ? undefined : pattern, from };
}

/** `*` is any text. */
function fits(pattern: string, text: string): boolean {
  const [first = '', ...parts] = pattern.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  let at = text.startsWith(first) ? first.length : -1;
  for (const part of parts) {
    const found = at < 0 ? -1 : text.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && at <= text.length - last.length && text.endsWith(last);
}

const modern = (pattern: string) => pattern.replace(/:\*$/, ' *');

/** Whether a rule covers one use of a tool, or all that a grant's pattern does. A final ` *` also matches nothing. */
export function covers({ tool, pattern }: Rule, use: Rule): boolean {
  if (!fits(tool, use.tool)) return false;
  if (pattern === undefined || use.pattern === undefined) return pattern === undefined;
  return fits(modern(pattern), modern(use.pattern)) || modern(pattern) === `${use.pattern} *`;
}

/** The commands of a line of shell. Where quoting or substitution could hide their bounds, only the first. */
export function splitCommands(line: string): Rule[] {
  const parts = line.split(/&&|[;|\n]/).map((part) => part.trim());
  const certain = /["'`\\#(<]/.test(line) ? parts.slice(0, 1) : parts;
  return certain.filter(Boolean).map((pattern) => ({ tool: 'Bash', pattern }));
}

/** The client lets a command run unasked if it takes it for one that only reads. It takes none of these so. */
const WRITING_PROGRAM =
  /^(touch|mkdir|rm|rmdir|cp|mv|ln|chmod|chown|tee|dd|curl|wget|ssh|scp|nc|sudo|sh|bash|zsh|python3?|node|ruby|perl|npx|make|[\w./~]*\.(sh|py|js))\s(?!-{1,2}(v|V|version|h|help)\b)/;

export const needsApproval = ({ pattern = '' }: Rule) => WRITING_PROGRAM.test(pattern);

/** More than the programs that the client ever takes for ones that only read, with the words of the shell itself. */
const MAY_ONLY_READ = new Set(
  `[ [[ alias arch awk base64 basename cal case cat cd cmp column comm cut date df diff dirname do docker done du echo elif
  else env esac expand expr false fd fdfind fi file find fmt fold for free getconf git grep groups head help history
  hostname id if ifconfig info ip jq locale ls lsof man md5sum netstat nl nproc numfmt od paste pgrep pr printenv printf
  ps pwd pyright readlink realpath rev rg sed seq sha1sum sha256sum sleep sort ss stat strings tac tail test then time
  timeout tput tr tree true tsort type uname unexpand uniq uptime wc which while whoami xargs`.split(/\s+/),
);
const NESTED_COMMAND = /^[^'\\]*\$\((?!\()/;
const WRITING_GIT = /^git (add|checkout|clone|commit|fetch|merge|pull|push|rebase|reset|switch)\b/;

/** Also a program that the client does not know. The audit takes those for running, to be on the safe side. */
export function lacksApproval(command: Rule): boolean {
  const { pattern = '' } = command;
  const program = /^([\w./~${}-]+)(?:\s+(?!-{1,2}(?:v|V|version|h|help)\b)\S|$)/.exec(pattern)?.[1];
  return (
    needsApproval(command) ||
    WRITING_GIT.test(pattern) ||
    NESTED_COMMAND.test(pattern) ||
    (program !== undefined && !MAY_ONLY_READ.has(program))
  );
}

/** Whether a `Read` rule covers a file. Its pattern is as in a .gitignore, with `//` for the root and `~/` for the home. */
export function coversFile(env: Environment, rule: Rule, file: string): boolean {
  const { pattern } = rule;
  if (!fits(rule.tool, 'Read') || pattern === undefined) return fits(rule.tool, 'Read');
  const [, anchor = '', rest = ''] = /^(\/\/|~\/|\.\/|\/)?(.*?)\/?$/s.exec(pattern) ?? [];
  const settingsFolder = rule.from?.layer === 'user' ? path.dirname(rule.from.path) : undefined;
  const base = { '//': '/', '~/': env.home, '/': settingsFolder }[anchor] ?? resolveStartFolder(env);
  const glob = anchor === '' && !rest.includes('/') ? `**/${rest}` : rest;
  if (glob === '' || !(isInside(base, file) || glob.startsWith('../'))) return false;
  return pathGlobTest(glob, { braces: false })(path.relative(base, file).replaceAll(path.sep, '/'));
}
