// What a user or a lock file names as a source: a repository, a local folder or an archive.
import path from 'node:path';
import { tryStat } from '../../disk/files.ts';
import { type Environment, expandHome } from '../../model/environment.ts';
import { withoutCredentials } from '../../model/origin.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';

export interface Remote {
  /** Free of credentials, so it may be stored and shown. */
  url: string;
  /** `owner/repo`, for a repository on GitHub. */
  github?: string;
  /** The URL as it was given, for git alone. It is a function so that no JSON or message can hold it by accident. */
  withCredentials(): string;
}

export type Source =
  | { kind: 'folder' | 'archive'; path: string }
  | {
      kind: 'git';
      remote: Remote;
      /** From `#ref` at the end. */
      ref?: string;
      /** The folder in `owner/repo/folder`. */
      folder?: string;
      /** From a link: a ref and then a folder. Both may hold slashes, so only the repository can tell them apart. */
      refAndFolder?: string;
    };

const URL_PARTS = /^([a-z][a-z\d+.-]*):\/\/(?:([^/]*)@)?([^/?#]*)([^?#]*)/i;
const SCP_STYLE = /^(?:\w[\w.+-]*@)?(\w[\w.-]+|\[[\da-f:]+\]):(?![:-])(.+)$/i;
const HOST_AND_PORT = /^(\w[\w.-]*|\[[\da-f:.]+\])(:\d*)?$/i;
const SHORTHAND = /^([a-z\d][\w-]*)\/(\w[\w.-]*|\.[\w-][\w.-]*)(?:\/([^#]*))?(?:#(.+))?$/i;
/** GitLab puts a dash before the word, since its groups nest. */
const HOSTED_LINK = [/^(\/.+?)\/-\/(?:tree|blob|raw)\/(.+)$/, /^(\/[^/]+\/[^/]+)\/(?:tree|blob|raw)\/(.+)$/];
const SCHEMES = ['https', 'http', 'ssh', 'git', 'file'];

const refuseSource = (text: string, cause: string) =>
  refuse('bad_source', `"${withoutCredentials(text)}" is no source that skilltop fetches: ${cause}.`);

function remoteAt(given: string): Remote {
  const url = withoutCredentials(given);
  const github = /^(?:\w+:\/\/)?(?:[^@/]+@)?github\.com[:/]([\w.-]+\/[\w.-]+?)(?:\.git)?\/?$/i.exec(url)?.[1];
  return { url, ...(github && { github }), withCredentials: () => given };
}

/** A git URL, an absolute path or `owner/repo`. It refuses all that git could take for an option or a command. */
export function parseRemote(text: string): Result<Remote> {
  if (text.startsWith('-')) return refuseSource(text, 'it starts with a dash');
  if (/\p{Cc}/u.test(text)) return refuseSource(text, 'it holds a control character');
  if (path.isAbsolute(text)) return ok(remoteAt(text));
  if (/^[\w+.-]*::/.test(text)) return refuseSource(text, 'git would run a helper program for it');
  const [, scheme, user = '', host = '', rest = ''] = URL_PARTS.exec(text) ?? [];
  if (scheme) {
    if (!SCHEMES.includes(scheme)) return refuseSource(text, `its transport is not one of ${SCHEMES.join(', ')}`);
    if (scheme === 'file') return user ? refuseSource(text, 'a file URL has no user') : ok(remoteAt(text));
    const isSound = HOST_AND_PORT.test(host) && !/^(-|%2d)|\s/i.test(user) && rest.length > 1;
    return isSound ? ok(remoteAt(text)) : refuseSource(text, 'it names no host and repository');
  }
  if (SCP_STYLE.test(text) && withoutCredentials(text) === text) return ok(remoteAt(text));
  const [, owner, name, folder, ref] = SHORTHAND.exec(text) ?? [];
  return name && !folder && !ref
    ? ok(remoteAt(`https://github.com/${owner}/${name.replace(/\.git$/, '')}.git`))
    : refuseSource(text, 'it is neither a git URL nor owner/repo');
}

/** git's own rules for the name of a ref, which also keep out options, refspecs and expressions such as `main~2`. */
export function checkRef(ref: string): Result<string> {
  const isBad = /^$|^[-+/]|[\p{Cc} ~^:?*[\\]|\.\.|@\{|\/\/|(^|\/)\.|\.lock(\/|$)|[./]$|^@$/u.test(ref);
  return isBad ? refuse('bad_ref', `"${ref}" is no name of a branch, tag or commit.`) : ok(ref);
}

function decode(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

const folderOf = (link: string) => link.replace(/\/+$/, '').replace(/(^|\/)SKILL\.md$/, '');

function parseGitSource(text: string): Result<Source> {
  const at = (url: string, place: { ref?: string; folder?: string; refAndFolder?: string }): Result<Source> => {
    const remote = parseRemote(url);
    return remote.ok ? ok({ kind: 'git', remote: remote.value, ...place }) : remote;
  };
  const [, owner, name, folder, named] = SHORTHAND.exec(text) ?? [];
  if (name) return at(`${owner}/${name}`, { ref: named, folder: folder && folderOf(folder) });

  const [whole = '', scheme = '', , host = '', rest = ''] = URL_PARTS.exec(text) ?? [];
  const [, url = text, ref] = /^(.*)#([^#@]+)$/.exec(text) ?? [];
  if (!scheme.startsWith('http')) return at(url, { ref });
  const isRaw = host === 'raw.githubusercontent.com';
  const site = whole
    .slice(0, whole.length - rest.length)
    .replace(/(raw\.githubusercontent|www\.github)\.com$/, 'github.com');
  const patterns = isRaw ? [/^(\/[^/]+\/[^/]+)\/(?:refs\/(?:heads|tags)\/)?(.+)$/] : HOSTED_LINK;
  const [, repository = rest, link] = patterns.map((pattern) => pattern.exec(rest)).find(Boolean) ?? [];
  const cloneUrl = `${site}${repository.replace(/(\.git)?\/*$/, '')}.git`;
  if (link) return at(cloneUrl, { refAndFolder: folderOf(decode(link)) });
  // The address of a repository's page may carry a query and an anchor.
  const isPage = /^(www\.)?git(hub|lab)\.com$/.test(host);
  return at(isPage ? cloneUrl : url, { ref: ref === 'readme' ? undefined : ref });
}

/** A path that exists comes before `owner/repo`. A relative one starts at the folder `from`. */
export function parseSource(env: Environment, text: string, from: string): Result<Source> {
  const local = path.resolve(from, expandHome(env, text));
  const stats = text === '' || URL_PARTS.test(text) ? undefined : tryStat(local);
  if (stats?.isDirectory()) {
    const isBare = ['HEAD', 'objects', 'refs'].every((name) => tryStat(path.join(local, name)));
    return ok(isBare ? { kind: 'git', remote: remoteAt(local) } : { kind: 'folder', path: local });
  }
  if (stats && path.basename(local) === SKILL_FILE) return ok({ kind: 'folder', path: path.dirname(local) });
  if (stats && /\.(zip|skill)$/i.test(local)) return ok({ kind: 'archive', path: local });
  if (stats) return refuse('bad_source', `${text} is neither a folder, a ${SKILL_FILE}, nor a .zip or .skill archive.`);
  if (/^(www\.)?git(hub|lab)\.com\//.test(text)) return parseGitSource(`https://${text}`);
  const isPath = !text.includes(':') && (!SHORTHAND.test(text) || /\.(zip|skill)$/i.test(text));
  return isPath && !text.startsWith('-') ? refuse('not_found', `There is no ${local}.`) : parseGitSource(text);
}
