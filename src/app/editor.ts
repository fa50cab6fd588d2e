// Runs the user's editor.
import { type StdioOptions, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import crossSpawn from 'cross-spawn';

/** These open a window and return at once, unless they are told to wait. */
const WAIT_OPTIONS: readonly (readonly [editor: RegExp, option: string])[] = [
  [/^(code(-insiders|-oss)?|codium|cursor|windsurf|subl|zed(itor)?|mate|bbedit|gedit|idea)$/, '--wait'],
  [/^[gm]vim$/, '--nofork'],
  [/^kate$/, '--block'],
];

/** Windows has no `sh`. A backslash is part of a path there, and a path with spaces is often set without quotes. */
const splitOnWindows = (editor: string) =>
  fs.existsSync(editor)
    ? [editor]
    : (editor.match(/"[^"]*"|'[^']*'|\S+/g) ?? []).map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));

/** Gives whether it succeeded. As in git, the editor's name is shell text and the file is not. The caller frees the terminal. */
export function runEditor(file: string, line?: number, output: NodeJS.WriteStream = process.stdout): boolean {
  const isWindows = process.platform === 'win32';
  const editor = process.env.VISUAL || process.env.EDITOR || (process.stdin.isTTY && (isWindows ? 'notepad' : 'vi'));
  // Without a terminal, vi would wait for ever.
  if (!editor) return false;
  const goTo = line && /(^|[\\/])(n?vim?|nano|emacs|micro|kak)(\.exe"?)?$/.test(editor) ? [`+${line}`] : [];
  const program = path.win32.basename(editor.trim().split(/\s+-/)[0] ?? '').replace(/["']|\.(exe|cmd|bat)\b/gi, '');
  const wait = WAIT_OPTIONS.flatMap(([name, option]) => (name.test(program) && !editor.includes(option) ? option : []));
  // Meanwhile ctrl+c is the editor's key. We are told of it only in the next turn of the event loop.
  const ignore = () => {};
  process.on('SIGINT', ignore);
  setImmediate(() => setImmediate(() => process.off('SIGINT', ignore)));
  const stdio: StdioOptions = ['inherit', output, 'inherit'];
  const args = [...wait, ...goTo, file];
  if (!isWindows)
    return spawnSync('/bin/sh', ['-c', `trap : INT; ${editor} "$@"`, editor, ...args], { stdio }).status === 0;
  // The library runs launchers such as code.cmd. Windows looks in the working directory first, so that is not the project.
  const [command = '', ...options] = splitOnWindows(editor);
  return crossSpawn.sync(command, [...options, ...args], { stdio, cwd: os.homedir() }).status === 0;
}
