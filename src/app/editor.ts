// Runs the user's editor.
import { spawnSync } from 'node:child_process';
import path from 'node:path';

/** These open a window and return at once, unless they are told to wait. */
const WAIT_OPTIONS: readonly (readonly [editor: RegExp, option: string])[] = [
  [/^(code(-insiders|-oss)?|codium|cursor|windsurf|subl|zed(itor)?|mate|bbedit|gedit|idea)$/, '--wait'],
  [/^[gm]vim$/, '--nofork'],
  [/^kate$/, '--block'],
];

/** Gives whether it succeeded. As in git, the editor's name is shell text and the file is not. The caller frees the terminal. */
export function runEditor(file: string, line?: number, output: NodeJS.WriteStream = process.stdout): boolean {
  const editor = process.env.VISUAL || process.env.EDITOR || (process.stdin.isTTY && 'vi');
  // Without a terminal, vi would wait for ever.
  if (!editor) return false;
  const goTo = line && /(^|\/)(n?vim?|nano|emacs|micro|kak)$/.test(editor) ? [`+${line}`] : [];
  const program = path.basename(editor.trim().split(/\s+-/)[0] ?? '').replace(/["']/g, '');
  const wait = WAIT_OPTIONS.flatMap(([name, option]) => (name.test(program) && !editor.includes(option) ? option : []));
  // Meanwhile ctrl+c is the editor's key. We are told of it only in the next turn of the event loop.
  const ignore = () => {};
  process.on('SIGINT', ignore);
  setImmediate(() => setImmediate(() => process.off('SIGINT', ignore)));
  const script = `trap : INT; ${editor} "$@"`;
  const stdio = ['inherit', output, 'inherit'] as const;
  return spawnSync('/bin/sh', ['-c', script, editor, ...wait, ...goTo, file], { stdio: [...stdio] }).status === 0;
}
