// A copy of what agents read in a project, inside an empty home. The hosts then run on it unchanged, and nothing of
// this machine can bear on what they find.

import fs from 'node:fs';
import path from 'node:path';
import { resolveLinks, tryStat } from '../../disk/files.ts';
import { createLink } from '../../disk/windows.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { memoize } from '../../model/collections.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import { excerpt, formatNumber } from '../../model/wording.ts';
import { Scanner } from '../../scan/scanner.ts';
import { below, parentOf } from '../sources/tree.ts';
import type { ProjectTree } from './trees.ts';

/** Some catalogs hold each skill's path. They are costed as if every clone lay here. */
export const USUAL_CLONE = '/home/user/project';

/** What is read besides roots and settings: skilltop's own files, and manifests that give skills below them a prefix. */
const BESIDE_SKILLS = /^(skilltop\.ya?ml|skills-lock\.json|plugin\.json|\.\w+-plugin)$/;
/** A commit can be forged to hold such a name, by which a copy would leave its folder. */
const UNSAFE_NAME = path.sep === '/' ? /^(\.{0,2}|\.git)$/i : /^(\.{0,2}|\.git)$|[\\:]/i;
export const LINK_MARK = '-> ';
const MOST_LINKS_FOLLOWED = 40;
const LONGEST_TARGET = 80;

/** The agents that may read a project, given the ids of those that the user named. */
export const hostsInProject = (named: readonly string[] = []) =>
  loadAllHosts().filter(({ id, hasOwnWorkspace }) => !hasOwnWorkspace || named.includes(id));

export class Snapshot {
  readonly env: Environment;
  /** The copy of the repository's top. */
  readonly top: string;
  /** Each file with its size and execute bit, and each link with `LINK_MARK` and its target. */
  readonly entries = new Map<string, string>();
  readonly #tree: ProjectTree;
  readonly #list: ProjectTree['list'];
  readonly #taken = new Set<string>();
  /** Where each dead link is made to lead, with the target that it had. */
  readonly #deadTargets = new Map<string, string>();
  #files: string[] = [];
  #links: [link: string, target: string][] = [];
  #bytes = 0;

  /** `home` is a folder to make, and `start` the project's root as a path from the top. */
  constructor(tree: ProjectTree, home: string, start: string, { platform, build }: Environment) {
    this.#tree = tree;
    this.#list = memoize(tree.list);
    this.top = path.join(home, 'project');
    const project = path.join(this.top, start);
    this.env = { home, project, platform, build, variables: {}, options: {}, isThrowaway: true, trustsProject: true };
    for (const folder of [project, path.join(this.top, '.git')]) fs.mkdirSync(folder, { recursive: true });
    fs.writeFileSync(path.join(this.top, '.git/HEAD'), 'ref: refs/heads/main\n');
  }

  /** Settings may name further roots, so the hosts are asked again once those are there. */
  async fill(named: readonly string[] = []): Promise<this> {
    const { env } = this;
    const start = this.#relative(env.project as string);
    for (let round = 0; round < 2; round++) {
      const places = hostsInProject(named).flatMap((host) => [
        ...host.settingsFiles(env),
        ...host.roots(env).map((root) => root.path),
      ]);
      const wanted = places.filter((place) => isInside(this.top, place)).map((place) => this.#relative(place));
      // All of an agent's own folder, since it also holds such things as definitions of agents.
      const folders = wanted.map((place) => /^(.*?\/)??\.[^/]+/.exec(place)?.[0] ?? place);
      for (const place of new Set([below(start, 'skilltop.yaml'), ...folders, ...wanted])) await this.#reach(place);
      await this.#write();
    }
    return this;
  }

  #relative = (file: string) => path.relative(this.top, file).replaceAll(path.sep, '/');

  /** Takes what a path leads to, with each link on the way, and gives its real path. Nothing where it leaves the tree. */
  async #reach(
    written: string,
    from = '',
    hops = { left: MOST_LINKS_FOLLOWED },
    takesAll = true,
  ): Promise<string | undefined> {
    if (written.startsWith('/') || hops.left-- === 0) return undefined;
    let at: string | undefined = from;
    for (const name of written.split('/').filter((step) => step !== '' && step !== '.')) {
      if (at === undefined || (await this.#entryAt(at)) !== 'folder' || (name === '..' && at === '')) return undefined;
      if (name === '..') {
        at = parentOf(at);
        continue;
      }
      for (const other of await this.#listBeside(at)) await this.#take(below(at, other));
      const next = below(at, name);
      const entry = UNSAFE_NAME.test(name) ? undefined : await this.#entryAt(next);
      if (typeof entry !== 'object') at = entry && next;
      else {
        await this.#take(next, false);
        at = await this.#reach(entry.target, at, hops, false);
      }
    }
    if (at !== undefined && takesAll) await this.#take(at);
    return at;
  }

  #listBeside = memoize(async (folder) =>
    [...(await this.#list(folder)).keys()].filter((name) => BESIDE_SKILLS.test(name)),
  );

  #entryAt = async (file: string) =>
    file === '' ? 'folder' : (await this.#list(parentOf(file))).get(path.posix.basename(file));

  /** A link that is only on the way to something else is taken without all that it leads to. */
  async #take(file: string, isWhole = true): Promise<void> {
    const entry = await this.#entryAt(file);
    const isNew = !this.#taken.has(file);
    if (this.#taken.add(file).size > LIMITS.copiedFiles)
      throw new Error(
        `The agents' folders hold more than the ${formatNumber(LIMITS.copiedFiles)} files that skilltop copies.`,
      );
    if (typeof entry === 'object') {
      const follows = isWhole && !this.#taken.has(`${file}/`);
      if (follows) this.#taken.add(`${file}/`);
      const real = isNew || follows ? await this.#reach(entry.target, parentOf(file), undefined, follows) : undefined;
      if (isNew)
        this.#links.push([file, real === undefined ? this.#deadEnd(file, entry.target) : directTarget(file, real)]);
    } else if (isNew && entry === 'file') this.#files.push(file);
    else if (isNew && entry === 'folder') {
      fs.mkdirSync(path.join(this.top, file), { recursive: true });
      for (const name of (await this.#list(file)).keys())
        if (!UNSAFE_NAME.test(name)) await this.#take(below(file, name));
    }
  }

  #deadEnd(link: string, target: string): string {
    const leaves = /^(\/|\.\.(\/|$))/.test(target.startsWith('/') ? target : path.posix.join(parentOf(link), target));
    const place = path.join(this.env.home, `nowhere-${this.#deadTargets.size}-`);
    this.#deadTargets.set(place, excerpt(target, LONGEST_TARGET) + (leaves ? ', outside the project' : ''));
    return place;
  }

  async #write(): Promise<void> {
    const [files, links] = [this.#files.splice(0), this.#links.splice(0)];
    const makeFolder = memoize((folder) => fs.mkdirSync(path.join(this.top, folder), { recursive: true }));
    for (const { path: file, size, isExecutable, read } of await this.#tree.open(files)) {
      this.#bytes += read ? size : 0;
      if (this.#bytes > LIMITS.copiedBytes)
        throw new Error(
          `The agents' folders hold more than the ${describeBytes(LIMITS.copiedBytes)} that skilltop copies.`,
        );
      makeFolder(parentOf(file));
      const place = path.join(this.top, file);
      // A work tree on Windows has no execute bits, so each script would seem to differ from its commit.
      this.entries.set(file, `${size} ${isExecutable && this.env.platform !== 'win32'}`);
      fs.writeFileSync(place, read?.() ?? '', { mode: isExecutable ? 0o755 : 0o644, flag: 'wx' });
      // Of a file that is too large to read, only the size counts.
      if (!read) fs.truncateSync(place, size);
    }
    for (const [link, target] of links) {
      makeFolder(parentOf(link));
      this.entries.set(link, LINK_MARK + target);
      createLink(target, path.join(this.top, link));
    }
  }

  /** The real file that a path of the copy stands for, as a path from the top. A link to a folder stands for itself. */
  pathOf = (file: string) =>
    this.#relative(
      tryStat(file)?.isFile() ? resolveLinks(file) : path.join(resolveLinks(path.dirname(file)), path.basename(file)),
    );

  /** A message without the copy's own paths. */
  clean = (message: string) =>
    message
      .replace(
        new RegExp(`${escapeRegExp(this.env.home)}.nowhere-\\d+-`, 'g'),
        (place) => this.#deadTargets.get(place) ?? '',
      )
      .replaceAll(this.top + path.sep, '')
      .replaceAll(path.join('~', 'project', path.sep), '')
      .replaceAll(this.top, '.')
      .replaceAll(this.env.home, '~');
}

/** A link goes straight to where it ends, since a folder that its written target passes through may not be copied. */
const directTarget = (link: string, real: string) => path.posix.relative(`/${parentOf(link)}`, `/${real}`) || '.';

const escapeRegExp = (text: string) => text.replace(/\W/g, '\\$&');

/** Finds nothing outside the copy's home, where a project's settings may name a root. */
export class ConfinedScanner extends Scanner {
  readonly #home: string;

  constructor(env: Environment) {
    super(env);
    this.#home = env.home;
  }

  #holds = (file: string) => file.startsWith(this.#home);

  override lstat = (file: string) => (this.#holds(file) ? super.lstat(file) : undefined);
  override tryLstat = (file: string) => (this.#holds(file) ? super.tryLstat(file) : undefined);
  override tryStat = (file: string) => (this.#holds(file) ? super.tryStat(file) : undefined);
}
