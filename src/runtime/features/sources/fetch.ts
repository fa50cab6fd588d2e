// Fetches a repository into a bounded cache of bare ones. Nothing is checked out, so no hook, filter or submodule runs.
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryLstat } from '../../disk/files.ts';
import { tryLock } from '../../disk/lock.ts';
import { cacheFolder, type Environment } from '../../model/environment.ts';
import type { JobOptions } from '../../model/job.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import { withoutCredentials } from '../../model/origin.ts';
import { ok, type Refusal, type Result, refuse } from '../../model/result.ts';
import { runGit } from './git.ts';
import { DEFAULT_BRANCH, FULL_ID, Repository, SHORT_ID } from './repository.ts';
import { checkRef, type Remote } from './source.ts';

/** Whoever fetched a repository this lately may still be reading it. */
const IN_USE_MS = 5 * 60_000;
const DAMAGED = /\.lock': File exists|corrupt|bad object|not a git repository: |did not send all|bad config.* skilltop/;
const NEEDS_WIDER_FETCH = /support shallow|support --depth|unadvertised object|not our ref|find remote ref/;
const ADVICE = /^(hint: |Please make sure|and the repository exists|fatal: Could not read from remote)/;
const NEEDS_CREDENTIALS = /terminal prompts disabled|Authentication failed|Permission denied \(|Host key verif/;

export interface FetchOptions extends JobOptions {
  /** The branches, tags and commits that are wanted, where `undefined` is the default branch. By default, that alone. */
  refs?: readonly (string | undefined)[];
  /** Fetch every branch and tag with its whole history. Otherwise only the newest commit of each ref is sure to come. */
  history?: boolean;
}

const HEAD = `+HEAD:${DEFAULT_BRANCH}`;

/** A pattern, unlike a name, may match nothing. */
const startingWith = (ref: string) => ['heads', 'tags'].map((kind) => `+refs/${kind}/${ref}*:refs/${kind}/${ref}*`);

function refspecsFor(ref: string | undefined): string[] {
  if (ref === undefined || ref === 'HEAD') return [HEAD];
  return FULL_ID.test(ref) ? [ref] : startingWith(ref.replace(/^refs\/(heads|tags)\//, ''));
}

/** The arguments of each try, narrowest first. A wider one is needed only for a server that refuses the one before. */
function fetchArguments(folder: string, { refs = [undefined], history }: FetchOptions): string[][] {
  const isShallow = fs.existsSync(path.join(folder, 'shallow'));
  const isWhole = !isShallow && fs.existsSync(path.join(folder, 'whole-history'));
  const everything = [...(isShallow ? ['--unshallow'] : []), ...startingWith('')];
  const ids = refs.filter((ref): ref is string => FULL_ID.test(ref ?? ''));
  // A commit may be on no branch. The last try is for a repository whose HEAD names a branch that it lacks.
  const wide = [
    ...(ids.length > 0 && history ? [[...everything, HEAD, ...ids]] : []),
    [...everything, HEAD],
    everything,
  ];
  if (history || refs.some((ref) => SHORT_ID.test(ref ?? ''))) return wide;
  // git fails without a word if a shallow fetch matches nothing, so HEAD comes too.
  return [[...(isWhole ? [] : ['--depth=1']), ...new Set([HEAD, ...refs.flatMap(refspecsFor)])], ...wide];
}

function explain(remote: Remote, { reason, message }: Refusal): Refusal {
  if (reason === 'no_git' || reason === 'too_large') return refuse(reason, message);
  const secrets = /:\/\/([^/]*)@/.exec(remote.url === remote.withCredentials() ? '' : remote.withCredentials())?.[1];
  const lines = message.split(/[\r\n]+/).filter((line) => line.trim() && !/\d+% \(|objects: \d|Total \d/.test(line));
  const causes = lines
    .filter((line) => !ADVICE.test(line))
    .slice(0, 3)
    .map((line) => line.replace(/\.?\s*$/, ''));
  // A server may repeat the credential outside any URL.
  const said = (secrets?.split(':') ?? [])
    .filter((secret) => secret.length > 3)
    .reduce((text, secret) => text.replaceAll(secret, '***'), withoutCredentials(causes.join('. ')))
    .replace(/\b(fatal|error): /g, '');
  const remedy = 'Check the address. For a private repository, set up a credential helper or an ssh agent for git.';
  return refuse(
    'fetch_failed',
    `Cannot fetch ${remote.url}: ${said || 'git failed'}.`,
    NEEDS_CREDENTIALS.test(message) ? remedy : undefined,
  );
}

async function fetchInto(env: Environment, folder: string, remote: Remote, options: FetchOptions) {
  const { signal, onProgress } = options;
  if (!fs.existsSync(path.join(folder, 'HEAD'))) {
    const created = await runGit(env, folder, ['init', '--quiet', '--bare', '--template='], { signal });
    if (!created.ok) return created;
  }
  const [sizeBefore, overLimit] = [sizeOf(folder), new AbortController()];
  const isTooLarge = () => sizeOf(folder) - sizeBefore > LIMITS.fetchedBytes;
  const stop = AbortSignal.any([overLimit.signal, ...(signal ? [signal] : [])]);
  function onMessage(text: string): void {
    if (isTooLarge()) overLimit.abort();
    const [, done, total] = [...text.matchAll(/Receiving objects: +\d+% \((\d+)\/(\d+)\)/g)].at(-1) ?? [];
    if (total) onProgress?.({ step: `Fetching ${remote.url}`, done: Number(done), total: Number(total) });
  }
  const url = remote.withCredentials();
  // git would hand a password in the URL to the user's credential helper, to be stored.
  const settings = /^https?:\/\/[^/]*:[^/]*@/.test(url) ? ['-c', 'credential.helper='] : [];
  const command = [...settings, 'fetch', '--progress', '--prune', '--no-tags', '--no-recurse-submodules'];
  // On one machine, the search for a small pack takes far longer than a large one does to copy.
  if (/^(file:|\/)/.test(url)) command.push('--upload-pack=git -c pack.window=0 -c pack.compression=1 upload-pack');
  let result: Result<unknown> = ok(undefined);
  for (const given of fetchArguments(folder, options)) {
    const [flags, refspecs] = [given.filter((each) => each[0] === '-'), given.filter((each) => each[0] !== '-')];
    const args = [...command, '--no-write-fetch-head', ...flags, '--', url, ...refspecs];
    result = await runGit(env, folder, args, { signal: stop, onMessage }).catch((error) => {
      if (signal?.aborted || !overLimit.signal.aborted) throw error;
      return ok(undefined);
    });
    if (overLimit.signal.aborted || isTooLarge())
      return refuse(
        'too_large',
        `${remote.url} sends more than the ${describeBytes(LIMITS.fetchedBytes)} that skilltop fetches. Clone it, and install from that folder.`,
      );
    if (result.ok && !flags.includes('--depth=1')) fs.writeFileSync(path.join(folder, 'whole-history'), '');
    if (result.ok || !NEEDS_WIDER_FETCH.test(result.message)) break;
  }
  return result;
}

const remove = (folder: string) => fs.rmSync(folder, { recursive: true, force: true });

function sizeOf(folder: string): number {
  const packs = path.join(folder, 'objects/pack');
  const names = fs.existsSync(packs) ? fs.readdirSync(packs) : [];
  return names.reduce((sum, name) => sum + (tryLstat(path.join(packs, name))?.size ?? 0), 0);
}

/** Removes the repositories that were used longest ago, down to the limits. */
function trimCache(cache: string): void {
  const newestFirst = fs
    .readdirSync(cache)
    .filter((name) => name.endsWith('.git'))
    .map((name) => ({ folder: path.join(cache, name), usedAt: tryLstat(path.join(cache, name))?.mtimeMs ?? 0 }))
    .sort((a, b) => b.usedAt - a.usedAt);
  let bytes = 0;
  for (const [index, { folder, usedAt }] of newestFirst.entries()) {
    bytes += sizeOf(folder);
    const fits = index < LIMITS.cachedRepositories && bytes <= LIMITS.cachedRepositoryBytes;
    const lock = fits || Date.now() - usedAt < IN_USE_MS ? undefined : tryLock(folder);
    if (!lock || 'heldBy' in lock) continue;
    remove(folder);
    lock.release();
  }
}

async function waitForTurn(folder: string, signal?: AbortSignal): Promise<() => void> {
  for (;;) {
    signal?.throwIfAborted();
    const attempt = tryLock(folder);
    if ('release' in attempt) return attempt.release;
    await sleep(20 + 80 * Math.random());
  }
}

/** Fetches once, and not at all for commits that the cache holds. Call it outside the write lock. */
export async function fetchRepository(
  env: Environment,
  remote: Remote,
  options: FetchOptions = {},
): Promise<Result<Repository>> {
  const { refs = [undefined], history, signal, onProgress } = options;
  const badRef = refs.map((ref) => checkRef(ref ?? 'HEAD')).find((checked) => !checked.ok);
  if (badRef && !badRef.ok) return badRef;
  const cache = path.join(cacheFolder(env), 'repositories');
  const folder = path.join(cache, `${createHash('sha256').update(remote.url).digest('hex').slice(0, 24)}.git`);
  const repository = new Repository(env, folder, remote, signal);
  fs.mkdirSync(cache, { recursive: true, mode: 0o700 });
  onProgress?.({ step: `Fetching ${remote.url}`, done: 0, total: 0 });
  const release = await waitForTurn(folder, signal);
  let isKept = fs.existsSync(folder);
  try {
    const ids = refs.filter((ref): ref is string => FULL_ID.test(ref ?? ''));
    const isCached = isKept && !history && ids.length === refs.length && (await repository.hasCommits(ids));
    let fetched = isCached ? ok(undefined) : await fetchInto(env, folder, remote, options);
    if (!fetched.ok && isKept && DAMAGED.test(fetched.message)) {
      remove(folder);
      isKept = false;
      fetched = await fetchInto(env, folder, remote, options);
    }
    if (!fetched.ok && fetched.reason === 'too_large') isKept = false;
    if (!fetched.ok) return explain(remote, fetched);
    isKept = true;
    fs.utimesSync(folder, new Date(), new Date());
  } finally {
    if (!isKept) remove(folder);
    release();
  }
  trimCache(cache);
  return ok(repository);
}
