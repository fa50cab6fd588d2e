// Where a skill was installed from. A stranger may have written any part of that, so each is checked as it is read.
import path from 'node:path';
import querystring from 'node:querystring';

export interface Origin {
  /** What tells of it: a lock file, the frontmatter that `gh skill` writes, or the `.git` of a clone. */
  via: 'lock' | 'gh' | 'clone';
  /** For people: `owner/repo` on GitHub, else the host and path. It is the same for all skills of one source. */
  source: string;
  /** What git can fetch. It holds no credential. */
  url?: string;
  /** In place of `url`, the skill's folder or the collection on this machine. */
  localPath?: string;
  /** Why it has neither, in words that complete "It cannot be fetched:". */
  fault?: string;
  /** The skill's folder in the source, with forward slashes. Empty for the top, and absent where it is not recorded. */
  folder?: string;
  /** The branch, tag or commit that was asked for. */
  ref?: string;
  commit?: string;
  /** Of the folder in the source: the 64 digits of `hashFiles`, or the 40 of a git tree id. */
  hash?: string;
  /** `gh skill` was told to keep this version. */
  pinned?: boolean;
  /** For `lock`: the file, and the key of its entry. */
  lock?: { file: string; name: string };
  /** For `clone`: the top of the working tree. */
  clone?: string;
}

/** Takes the user, the password and the query out of every URL in a text. Over ssh the user is no secret. */
export const withoutCredentials = (text: string) =>
  text
    // The second form is a password with a slash in it, which differs from a port and a path.
    .replace(/\b([a-z][a-z\d+.-]*:\/\/)([^\s/]*|[\w.%+-]*:(?!\d+\/)\S*)@/gi, (_, scheme: string, user: string) =>
      /^ssh:/i.test(scheme) ? `${scheme}${user.split(':')[0]}@` : scheme,
    )
    .replace(/(\bhttps?:\/\/[^\s?]*)\?[^\s'"]*/gi, '$1')
    .replace(/^[^\s/:@]+:[^\s/@]+@(?=[\w.-]+[:/])/, '');

const HOST = String.raw`(?:\w[\w.+-]*@)?(?:\w[\w.-]*|\[[\da-f:]+\])`;
const NETWORK_URL = new RegExp(String.raw`^(?:(?:https?|ssh|git)://${HOST}(?::\d+)?/|${HOST}:(?![:-]|//))[^\s]+$`, 'i');
const hasControl = (text: string) => /\p{Cc}/u.test(text);

/** Leaves out what git would take for an option, and the transports that run a program, such as `ext::`. */
const isFetchable = (url: string) =>
  !hasControl(url) && (NETWORK_URL.test(url) || url.startsWith('file:///') || path.isAbsolute(url));

/** The same name for each way to write one repository's URL. */
function nameRepository(url: string): string {
  const bare = url.replace(/(\/?\.git)?\/*$/, '');
  if (!NETWORK_URL.test(url))
    return bare.replace(/^file:\/\/(.*)/, (_, folder: string) => querystring.unescape(folder));
  const hostAndPath = bare.includes('://') ? bare.replace(/^\w+:\/\//, '') : bare.replace(/:\/?/, '/');
  return hostAndPath.replace(/^[^/]*@/, '').replace(/^(www\.)?github\.com\//i, '');
}

const isSafeRef = (ref: string) => !/^[-+]|[\s~^:?*[\\]|\.\.|@\{/.test(ref) && !hasControl(ref);

const leadsOut = (folder: string) =>
  hasControl(folder) || folder.startsWith('/') || folder.split('/').some((step) => /^(\.\.|\.git)$/i.test(step));

const digitsOf = (value: unknown) =>
  typeof value === 'string' && /^([\da-f]{40}|[\da-f]{64})$/i.test(value) ? value.toLowerCase() : undefined;

const textOf = (value: unknown) => (typeof value === 'string' ? value : undefined);

/** An origin's parts, as they were found. */
type Recorded = { url: string } & Partial<Record<'folder' | 'ref' | 'commit' | 'hash', unknown>>;

/** An origin in a git repository. One with an unsafe part gets a `fault` in place of its URL. */
export function gitOrigin(via: Origin['via'], recorded: Recorded): Origin {
  const url = withoutCredentials(recorded.url.trim());
  const folder = textOf(recorded.folder)
    ?.replaceAll('\\', '/')
    .replace(/^\.(\/|$)|\/+$/g, '');
  const ref = textOf(recorded.ref) || undefined;
  const commit = digitsOf(recorded.commit);
  if (!isFetchable(url)) return { via, source: 'an unusable address', fault: 'its address is no git URL' };
  const source = nameRepository(url);
  if (folder && leadsOut(folder)) return { via, source, fault: 'its path leads out of the repository' };
  if (ref && !isSafeRef(ref)) return { via, source, fault: 'its ref is no name of a branch or tag' };
  if (recorded.commit !== undefined && !commit) return { via, source, fault: 'its commit is no full commit id' };
  return { via, source, url, folder, ref, commit, hash: digitsOf(recorded.hash) };
}

/** The origin that `gh skill` wrote under `metadata` in the frontmatter. */
export function ghOrigin(metadata: unknown): Origin | undefined {
  const fields = (metadata ?? {}) as Record<string, unknown>;
  const url = textOf(fields['github-repo']);
  if (!url) return undefined;
  const origin = gitOrigin('gh', {
    url,
    folder: fields['github-path'],
    ref: textOf(fields['github-ref'])?.replace(/^refs\/(heads|tags)\//, ''),
    hash: fields['github-tree-sha'],
  });
  const pinned = fields['github-pinned'];
  return pinned && pinned !== 'false' ? { ...origin, pinned: true } : origin;
}
