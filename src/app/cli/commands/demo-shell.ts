// A shell whose home is the demo library. Unlike `--demo`, it keeps each change until it ends, so the manual's examples
// can be followed one after the other. test/examples.test.ts runs them here too.

import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { ok } from '../../../runtime/model/result.ts';
import { resolveStart } from '../../../runtime/session/hosts.ts';
import { ageDemo, createDemo } from '../../demo.ts';
import { environmentAt, type Place } from '../../process.ts';
import type { Run } from '../command.ts';

/** Any other variable, such as `CODEX_HOME` or `XDG_STATE_HOME`, could lead an example to the user's own files. */
const KEPT_VARIABLES = /^(TERM|COLORTERM|NO_COLOR|LANG|LC_\w+|EDITOR|VISUAL|TMPDIR|USER|PATHEXT|ComSpec|COMSPEC)$/;

const isWindows = process.platform === 'win32';

const quoted = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

/** Gives the folder of a `skilltop` that is this one, installed or not. A version manager's would need the real home. */
function writeLauncher({ home, options }: Place): string {
  const places = Object.entries(options).flatMap(([name, place]) => (place ? [`--${name}`, place] : []));
  const words = [process.execPath, fs.realpathSync(process.argv[1] ?? ''), ...places];
  const folder = path.join(home, '.local/bin');
  fs.mkdirSync(folder, { recursive: true });
  const [name, script] = isWindows
    ? ['skilltop.cmd', `@"${words.join('" "').replaceAll('%', '%%')}" %*\r\n`]
    : ['skilltop', `#!/bin/sh\nexec ${words.map(quoted).join(' ')} "$@"\n`];
  fs.writeFileSync(path.join(folder, name), script, { mode: 0o755 });
  return folder;
}

/** Commits the project, and lets the team's collection stand in for `acme/skills` on GitHub. Without git it does neither. */
function makeRepositories({ home, project }: Place, env: NodeJS.ProcessEnv): void {
  const collection = path.join(home, 'src/team-skills');
  const standIn = `[url "${pathToFileURL(collection)}"]\n\tinsteadOf = https://github.com/acme/skills.git\n`;
  fs.writeFileSync(path.join(home, '.gitconfig'), `[user]\n\tname = Demo\n\temail = demo@example.com\n${standIn}`);
  for (const cwd of [project, collection])
    spawnSync('git init -b main && git add --all && git commit -m Start', { shell: true, cwd, env, stdio: 'ignore' });
}

export const demoShell: Run = async () => {
  const place = createDemo();
  const resolved = await resolveStart(environmentAt(place), {});
  if (!resolved.ok) return resolved;
  await ageDemo(resolved.value.start);
  const env = {
    ...Object.fromEntries(Object.entries(process.env).filter(([name]) => KEPT_VARIABLES.test(name))),
    HOME: place.home,
    // Windows finds the home by this one, and Node would fill in the real one.
    ...(isWindows && { USERPROFILE: place.home, PROMPT: 'demo$$ ' }),
    PATH: [writeLauncher(place), process.env.PATH].join(path.delimiter),
  };
  makeRepositories(place, env);
  if (process.stdin.isTTY) process.stderr.write('This shell has a throwaway home. Leave it with exit.\n');
  // Without start-up files, which would replace the prompt. A shell that is not interactive drops PS1, so env sets it.
  const start = 'command -v bash >/dev/null && set -- bash --norc || set -- sh; exec env PS1="demo$ " "$@"';
  const [shell, args] = isWindows ? [process.env.ComSpec ?? 'cmd.exe', ['/d']] : ['sh', ['-c', start]];
  await once(spawn(shell, args, { cwd: place.project, env, stdio: 'inherit' }), 'exit');
  return ok({ json: () => ({ ok: true }), text: '' });
};
