// The repairs that move, link or remove an entry. Each is offered only where its result is certain, and where nothing
// that any agent reads now would be lost.
import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, childPath, readIfPresent, resolveLinks, tryLstat, tryStat } from '../../disk/files.ts';
import { findOwningProject } from '../../disk/write-target.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { groupBy, memoize, memoizeLast, memoizeWeak } from '../../model/collections.ts';
import { briefPath, type Environment, isInside } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import type { PlannedMove } from '../../model/plan.ts';
import { SKILL_FILE, type Skill, type Unseen } from '../../model/skill.ts';
import { entryFinder, lockFileOf, readLock } from '../../settings/skill-lock.ts';
import { searchBelow } from '../why/elsewhere.ts';
import { readSomeEntries } from './content-checks.ts';
import { mendDeadLink, restoreLink } from './link-repairs.ts';
import type { CheckedFile, HostVerdict, Move } from './types.ts';

const MOST_PROJECTS = 200;
/** What a desktop or an archiver leaves in a folder. */
const LITTER = /^(\.DS_Store|Thumbs\.db|desktop\.ini|__MACOSX|\._.*)$/;
/** A skill in such a folder was put out of sight on purpose. */
const PUT_ASIDE =
  /^[._]|(^|[-_.])(archived?|backups?|bak|disabled|inactive|off|old|unused|drafts?|wip|deprecated|trash|templates?|examples?|tests?|fixtures)($|[-_.])/i;

/** The other projects in which an agent has been run. */
export const knownProjects = (env: Environment): string[] =>
  [...new Set(loadAllHosts().flatMap((host) => readProjectsOf(host, env)))].filter(
    (folder) => folder !== env.project && tryStat(folder),
  );

function readProjectsOf(host: Host, env: Environment): string[] {
  try {
    return Object.keys(host.readProjects?.(env) ?? {}).slice(-MOST_PROJECTS);
  } catch {
    return [];
  }
}

/** Where the links in the roots of every agent and every known project really lead. `real` are known to be no links. */
function findLinkTargets(env: Environment, real: ReadonlySet<string>): string[] {
  const roots = [env.project, ...knownProjects(env)].flatMap((project) =>
    loadAllHosts().flatMap((host) => host.roots({ ...env, project }).map((root) => root.path)),
  );
  return [...new Set(roots)]
    .filter((root) => tryStat(root)?.isDirectory())
    .flatMap((root) => [
      root,
      ...fs.readdirSync(root, { withFileTypes: true }).flatMap((entry) => {
        const place = childPath(root, entry.name);
        return entry.isSymbolicLink() ? [place, childPath(place, SKILL_FILE)] : childPath(place, SKILL_FILE);
      }),
    ])
    .flatMap((entry) => (!real.has(entry) && tryLstat(entry)?.isSymbolicLink() ? resolveLinks(entry) : []));
}

/** The user's project and their dotfiles are theirs to rearrange. Any other repository is a clone, which a pull must find as it was. */
function liesInClone(env: Environment, parent: string): boolean {
  const holder = ancestorsOf(resolveLinks(parent)).find((folder) => tryLstat(childPath(folder, '.git')));
  return (
    holder !== undefined && ![env.project ?? env.home, env.home].some((own) => isInside(holder, resolveLinks(own)))
  );
}

/** Whether a host's problem is one that the user has asked about. */
type Wanted = (verdict: HostVerdict, code: string) => boolean;

/** Makes a function that gives the move, if there is one, that would mend a file. It writes nothing. */
export function moveFinder(
  env: Environment,
  files: readonly CheckedFile[] = [],
): (file: CheckedFile, isWanted: Wanted) => Move | undefined {
  const around = { env, skillsBelow: memoize((folder) => searchBelow(env, folder).files) };
  const linkTargets = memoizeLast(() =>
    findLinkTargets(env, new Set(files.flatMap(({ analysis, realPath }) => (analysis ? realPath : [])))),
  );
  const lockOf = memoize((root) => readLock(env, lockFileOf(env, findOwningProject(env, root))));
  const isInClone = memoize((folder) => liesInClone(env, folder));
  const realOf = memoize(resolveLinks);
  const rootsOf = memoizeWeak((host: Host) => new Set(host.roots(env).map((root) => root.path)));
  const rootOf = ({ host, path: file }: HostVerdict) =>
    ancestorsOf(path.dirname(file)).find(
      (folder) => rootsOf(host).has(folder) || /[\\/]\.[^\\/]+[\\/]skills$/.test(folder),
    );
  const isLinkedTo = (entry: string) => linkTargets().some((target) => isInside(realOf(entry), target));
  /** A second skill of one name would shadow the first, or be shadowed. */
  const isTaken = ({ verdicts }: CheckedFile, name: string, own?: string) =>
    verdicts.some(({ host }) =>
      [...rootsOf(host)].some((root) => (!own || realOf(root) !== own) && tryLstat(childPath(root, name))),
    );

  /** Another agent may read it where it lies, by a link or with a switch that names its path. */
  const isFreeToMove = (file: CheckedFile, entry: string, root: string) =>
    realOf(entry) === path.join(realOf(root), path.relative(root, entry)) &&
    !isLinkedTo(entry) &&
    !file.verdicts.some(({ status }) => status === 'disabled') &&
    !readIfPresent(file.realPath)?.includes('../');

  function moveUp(file: CheckedFile, verdict: HostVerdict): Omit<Move, 'code'> | undefined {
    const [folder, root] = [path.dirname(verdict.path), rootOf(verdict)];
    if (!root || path.basename(verdict.path) !== SKILL_FILE || !isFreeToMove(file, folder, root)) return undefined;
    const wrappers = ancestorsOf(path.dirname(folder)).filter((each) => each !== root && isInside(root, each));
    const isPackage = (each: string) =>
      readSomeEntries(each).some(({ name }) => /^\.\w+-plugin$|^(plugin|gemini-extension)\.json$/.test(name));
    if (wrappers.some((each) => PUT_ASIDE.test(path.basename(each)) || isPackage(each))) return undefined;
    const names = fs.readdirSync(folder);
    const hasLinkOut = names.some(
      (name) =>
        tryLstat(childPath(folder, name))?.isSymbolicLink() &&
        fs.readlinkSync(childPath(folder, name)).startsWith('..'),
    );
    if (hasLinkOut || isTaken(file, path.basename(folder), resolveLinks(root))) return undefined;

    const target = path.join(root, path.basename(folder));
    const holdsOnlyIt = (each: string) => fs.readdirSync(each).filter((name) => !LITTER.test(name)).length === 1;
    const step = `move its folder up to ${briefPath(env, target)}`;
    const nowAt = childPath(target, SKILL_FILE);
    if (target !== wrappers.at(-1)) {
      const emptied =
        wrappers.every(holdsOnlyIt) && !wrappers.some((each) => linkTargets().includes(resolveLinks(each)));
      const moves: PlannedMove[] = [{ kind: 'rename', from: folder, path: target }];
      if (emptied) moves.push({ kind: 'trash', path: wrappers.at(-1) as string });
      return tryLstat(target) ? undefined : { step, nowAt, moves };
    }
    // It was unpacked into a folder of its own name, so its entries move into that one. SKILL.md arrives last.
    const moved = [...names.filter((name) => name !== SKILL_FILE && !LITTER.test(name)), SKILL_FILE];
    const hasOtherFolders = (each: string) =>
      readSomeEntries(each).filter((entry) => !entry.isFile() && !LITTER.test(entry.name)).length > 1;
    if (wrappers.some(hasOtherFolders) || moved.some((name) => tryLstat(childPath(target, name)))) return undefined;
    const renames = moved.map(
      (name): PlannedMove => ({ kind: 'rename', from: childPath(folder, name), path: childPath(target, name) }),
    );
    return { step, nowAt, moves: [...renames, { kind: 'trash', path: folder }] };
  }

  /** For a Markdown file that lies loose and has a skill's name field, which a page of notes does not. */
  function giveFolder(file: CheckedFile, verdict: HostVerdict): Omit<Move, 'code'> | undefined {
    const { dir, name, ext } = path.parse(verdict.path);
    const text = readIfPresent(file.realPath)?.toString() ?? '';
    const isSkill = ext === '.md' && !/^skill$/i.test(name) && /^[\w-]+$/.test(name) && /^name *:/m.test(text);
    const hasNeighbours = /\]\((?!\w+:|#)/.test(text);
    if (!isSkill || hasNeighbours || dir !== rootOf(verdict) || tryLstat(childPath(dir, name))) return undefined;
    if (!isFreeToMove(file, verdict.path, dir) || isTaken(file, name)) return undefined;
    const nowAt = path.join(dir, name, SKILL_FILE);
    return {
      step: `move it to ${name}/${SKILL_FILE}`,
      nowAt,
      moves: [{ kind: 'rename', from: verdict.path, path: nowAt }],
    };
  }

  /** Renames the copy that loses, which no agent loads. One that only this project shadows is still in use elsewhere. */
  function renameLoser(file: CheckedFile, verdict: HostVerdict): Omit<Move, 'code'> | undefined {
    const { key = '', status, metadata } = verdict;
    const { shadowedBy = '', id, scope, source, enabled } = metadata as Skill;
    const [folder, root] = [path.dirname(verdict.path), rootOf(verdict)];
    const isInUse = file.verdicts.some((each) => each.metadata && each.status !== 'shadowed');
    const losesOnlyHere = shadowedBy.startsWith('project:') && !key.startsWith('project:');
    if (status !== 'shadowed' || !enabled || isInUse || losesOnlyHere || !root) return undefined;
    // Its lock would go on naming it, and a sync would bring it back.
    const lock = lockOf(root);
    if (!lock.ok || entryFinder(lock.value)(id) !== undefined) return undefined;
    if (verdict.path !== path.join(root, id, SKILL_FILE) || !isFreeToMove(file, folder, root)) return undefined;
    const name = `${id}-${shadowedBy.startsWith(`${scope}:`) ? source : scope}`;
    const before = fs.readFileSync(file.realPath);
    // As Latin-1, so that every other byte stays as it is.
    const text = before.toString('latin1');
    const head = /^---\r?\n[\s\S]*?\n---/.exec(text)?.[0];
    const field = /^(name *: *["']?)([\w.-]+)(?=["']? *\r?$)/m;
    const namesItsFolder = text.includes(`skills/${id}`);
    if (!head || (/^name *:/m.test(head) && !field.test(head)) || namesItsFolder) return undefined;
    if (!/^[a-z\d-]{1,64}$/.test(name) || isTaken(file, name) || tryLstat(childPath(folder, '.git'))) return undefined;
    const after = Buffer.from(head.replace(field, `$1${name}`) + text.slice(head.length), 'latin1');
    const [target, mode] = [childPath(root, name), fs.statSync(file.realPath).mode & 0o7777];
    // A plan may not edit a file in a folder that it moves, so a copy takes the folder's place.
    const content = { copyOf: folder, files: new Map([[SKILL_FILE, { bytes: after, mode }]]) };
    const moves: PlannedMove[] = [
      { kind: 'create', path: target, content },
      { kind: 'trash', path: folder },
    ];
    return {
      step: `rename it to ${name}, so that both load`,
      nowAt: childPath(target, SKILL_FILE),
      moves,
      text: { before, after },
    };
  }

  /** For a name such as SKILL.txt. The repair of a Markdown file's text gives it its name too. */
  function giveName(file: CheckedFile, { path: misnamed, problems }: HostVerdict): Omit<Move, 'code'> | undefined {
    const folder = path.dirname(misnamed);
    const isSkill = problems.some((problem) => (problem as Unseen).description);
    const isAlone = fs.readdirSync(folder).filter((name) => /^\W?skills?\b/i.test(name)).length === 1;
    if (file.analysis || !isSkill || !isAlone || file.verdicts.some((each) => each.path !== misnamed)) return undefined;
    const nowAt = childPath(folder, SKILL_FILE);
    return { step: `rename it to ${SKILL_FILE}`, nowAt, moves: [{ kind: 'rename', from: misnamed, path: nowAt }] };
  }

  function mendRoot(_: CheckedFile, { path: root }: HostVerdict) {
    const entry = ancestorsOf(root).find((each) => tryLstat(each)) ?? root;
    return tryStat(entry) ? restoreLink(env, entry) : mendDeadLink(around, entry, 'root');
  }

  const byCode: Record<string, typeof moveUp | undefined> = {
    too_deep: moveUp,
    no_folder: giveFolder,
    wrong_file_name: giveName,
    duplicate_id: renameLoser,
    blocked_path: mendRoot,
    broken_link: (_, { path: link }) =>
      mendDeadLink(around, link, path.basename(link).startsWith('.') ? 'root' : 'skill'),
    link_as_text: (_, verdict) => restoreLink(env, verdict.path),
    macos_metadata: (_, verdict) =>
      path.basename(verdict.path).startsWith('._')
        ? { step: 'remove it', moves: [{ kind: 'trash', path: verdict.path }] }
        : undefined,
  };

  return (file, isWanted) => {
    for (const verdict of file.verdicts)
      for (const { code, severity } of verdict.problems) {
        const propose = byCode[code];
        if (!propose || severity === 'note' || file.ownership || !isWanted(verdict, code)) continue;
        try {
          const move = propose(file, verdict);
          const touched = move?.moves.map((each) => ('from' in each ? each.from : each.path)) ?? [];
          if (move && !touched.some((entry) => isInClone(path.dirname(entry)))) return { ...move, code };
        } catch {
          // What cannot be looked at has no certain repair.
        }
      }
    return undefined;
  };
}

/** Gives each file its move. Where two would arrive at one path, neither is certain. */
export function addMoves(env: Environment, files: readonly CheckedFile[], isWanted: Wanted): void {
  const findMove = moveFinder(env, files);
  for (const file of files) file.move = findMove(file, isWanted);
  for (const [nowAt, rivals] of groupBy(files, ({ move }) => move?.nowAt?.toLowerCase()))
    if (nowAt !== undefined && rivals.length > 1) for (const file of rivals) file.move = undefined;
}
