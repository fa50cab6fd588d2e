// Runs the user's own git, with their configuration and credentials, so that it can neither prompt nor hang.
import { spawn } from 'node:child_process';
// biome-ignore lint/style/noRestrictedImports: only to end the group of processes that this file starts
import { kill } from 'node:process';
import type { Environment } from '../../model/environment.ts';
import { errorCode, ok, type Result, refuse } from '../../model/result.ts';

/** git reports its progress every second, so silence for this long is a dead connection or a prompt. */
const LONGEST_SILENCE_MS = 30_000;
const TRANSPORTS = ['https', 'http', 'ssh', 'git', 'file'];

/** How to connect and whom to trust. git's other variables point at some repository, as they do inside a hook. */
const KEPT_VARIABLE =
  /^GIT_(SSH|SSL_|PROXY_|HTTP_|ASKPASS$|EXEC_PATH$|CONFIG_(GLOBAL|SYSTEM|NOSYSTEM|COUNT|KEY_|VALUE_))/;

const SETTINGS = [
  'core.hooksPath=/dev/null',
  'core.fsmonitor=false',
  'core.logAllRefUpdates=false',
  'credential.interactive=false',
  'gc.auto=0',
  'maintenance.auto=false',
  'fetch.unpackLimit=1',
  'fetch.writeCommitGraph=false',
  'log.showSignature=false',
  'log.follow=false',
].flatMap((setting) => ['-c', setting]);

function variablesForGit({ variables, home }: Environment): NodeJS.ProcessEnv {
  const kept = Object.entries(variables).filter(([name]) => !name.startsWith('GIT_') || KEPT_VARIABLE.test(name));
  const allowed = variables.GIT_ALLOW_PROTOCOL?.split(':') ?? TRANSPORTS;
  return {
    ...Object.fromEntries(kept),
    HOME: home,
    LC_ALL: 'C',
    GIT_ALLOW_PROTOCOL: TRANSPORTS.filter((transport) => allowed.includes(transport)).join(':'),
    GIT_TERMINAL_PROMPT: '0',
    GIT_NO_LAZY_FETCH: '1',
    GIT_NO_REPLACE_OBJECTS: '1',
    GIT_LITERAL_PATHSPECS: '1',
    GCM_INTERACTIVE: 'never',
    SSH_ASKPASS: undefined,
    SSH_ASKPASS_REQUIRE: 'never',
  };
}

export interface GitOptions {
  input?: string;
  signal?: AbortSignal;
  /** Gets what git says as it works. With it, git is ended when it falls silent. */
  onMessage?(text: string): void;
}

/**
 * Gives git's output, or a refusal: `no_git`, `stalled`, or `git_failed` with all that git said, which may hold a
 * credential. It rejects only when it is cancelled, and not before git has ended.
 */
export function runGit(
  env: Environment,
  gitFolder: string,
  args: readonly string[],
  { input, signal, onMessage }: GitOptions = {},
): Promise<Result<Buffer>> {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    // In a session of its own there is no terminal on which ssh could ask for anything.
    const child = spawn('git', [`--git-dir=${gitFolder}`, ...SETTINGS, ...args], {
      cwd: '/',
      env: variablesForGit(env),
      detached: env.platform !== 'win32',
    });
    const output: Buffer[] = [];
    let [said, isStalled] = ['', false];
    function stop(): void {
      try {
        if (child.pid) kill(-child.pid);
      } catch {
        child.kill();
      }
      for (const stream of [child.stdout, child.stderr]) stream.destroy();
    }
    function giveUp(): void {
      isStalled = true;
      stop();
    }
    const silence = onMessage && setTimeout(giveUp, LONGEST_SILENCE_MS);
    function settle(result: Result<Buffer>): void {
      clearTimeout(silence);
      signal?.removeEventListener('abort', stop);
      if (signal?.aborted) reject(signal.reason);
      else resolve(result);
    }
    signal?.addEventListener('abort', stop);
    child.stdout.on('data', (chunk: Buffer) => output.push(chunk));
    child.stderr.setEncoding('utf8').on('data', (text: string) => {
      said = (said + text).slice(-16_384);
      silence?.refresh();
      onMessage?.(text);
    });
    // git may end before it has read its input, and its status then says why.
    child.stdin.on('error', () => {}).end(input);
    child.on('error', (error) => {
      const cause = errorCode(error) === 'ENOENT' ? 'there is none on the PATH' : `it cannot start: ${error.message}`;
      settle(refuse('no_git', `A repository is fetched with git, and ${cause}.`));
    });
    child.on('close', (status) => {
      if (isStalled) settle(refuse('stalled', `There was no answer for ${LONGEST_SILENCE_MS / 1000} seconds.`));
      else settle(status === 0 ? ok(Buffer.concat(output)) : refuse('git_failed', said));
    });
  });
}
