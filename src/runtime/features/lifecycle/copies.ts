// Compares the copies of a skill, and decides which are spare: removable at no loss to any agent, in any project. Where
// that cannot be told, a copy is not spare. The filter is:duplicate, the doctor and diff all ask here, so they agree.

import path from 'node:path';
import { copiesOf, type SkillRow, skillRows } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { ancestorsOf, readIfPresent, resolveLinks } from '../../disk/files.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { groupBy, memoize, memoizeWeak } from '../../model/collections.ts';
import { isInside, shortPath } from '../../model/environment.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import { describeOwner } from '../../model/skill.ts';
import { listed } from '../../model/wording.ts';
import { decodeText, detectEncoding } from '../../scan/content.ts';
import { compareCopies, type Likeness } from '../../scan/fingerprint.ts';
import {
  compareFolders,
  type FileDifference,
  findLinks,
  findTextFiles,
  trackedFilesReader,
} from './folder-contents.ts';
import { enclosingRoot, findOwnFolder } from './locations.ts';

/** Either the ref of the copy that stays in its place, or why it is needed, as a clause that follows "because". */
type Verdict = { replacement: string; neededBecause?: undefined } | { replacement?: undefined; neededBecause: string };

/** What a removal would take: the skill's folder, or a command's file. */
const removableEntry = memoizeWeak((row: SkillRow) => findOwnFolder(row.view, row) ?? row.path);

const realEntry = memoizeWeak((row: SkillRow) => resolveLinks(removableEntry(row)));

const rootPath = memoizeWeak((row: SkillRow) => enclosingRoot(row.view, row) ?? path.dirname(removableEntry(row)));

/** A project's root, such as `.agents/skills`, lies two levels below the folder that it serves. */
const projectPath = (row: SkillRow) => path.resolve(rootPath(row), '../..');

// The rest of the disk is read at most once for a view, and only after two copies have proved equal.
const rootsOfAllHosts = memoizeWeak(({ env }: LibraryView) => {
  const present = loadAllHosts().filter((host) => host.isSetUp(env));
  return loadAllHosts().flatMap((host) =>
    host.roots(env).map((root) => ({
      host,
      realPath: resolveLinks(root.path),
      // Skills in an agent's own root show that it is used, even if it has written no file yet.
      isRead: present.includes(host) || root.source === host.ownSource,
      belongsToUser: !describeOwner(root),
    })),
  );
});

/** The links in the user's roots, by their target, and by every folder at or above that target. */
const linkIndex = memoizeWeak((view: LibraryView) => {
  const links = findLinks(
    rootsOfAllHosts(view).flatMap(({ realPath, belongsToUser }) => (belongsToUser ? realPath : [])),
  );
  const steps = links.flatMap(({ link, target }) => ancestorsOf(target).map((place) => ({ link, place })));
  return { byTarget: groupBy(links, ({ target }) => target), byAncestor: groupBy(steps, ({ place }) => place) };
});

const trackedFiles = memoizeWeak(({ env }: LibraryView) => trackedFilesReader(env));

/** The folders that are a skill's own, and the folders above those. */
const skillFolders = memoizeWeak((view: LibraryView) => {
  const own = new Set(skillRows(view).map((row) => path.dirname(row.path)));
  const parents = new Set(Array.from(own, (folder) => path.dirname(folder)));
  return { own, above: new Set([...parents].flatMap(ancestorsOf)) };
});

/** Whether the agent finds `other` in every project in which it finds `copy`. */
function reachesAsFar(other: SkillRow, copy: SkillRow): boolean {
  if (other.scope === 'user' || rootPath(other) === rootPath(copy)) return true;
  return other.scope === 'project' && copy.scope === 'project' && isInside(projectPath(other), projectPath(copy));
}

/** Why the selected agent would be worse off with only `other`. `isEarlier` says that `other` has precedence. */
function lossToAgent(copy: SkillRow, other: SkillRow, isEarlier: boolean): string | undefined {
  const ownership = describeOwner(other.skill);
  if (ownership) return `${other.key} ${ownership}`;
  if (!reachesAsFar(other, copy)) return `other projects do not get ${other.key}`;
  if (!other.skill.enabled) return `${other.key} is switched off`;
  if (copy.skill.pinned && !other.skill.pinned) return 'it is pinned';
  if (copy.name !== other.name) return `it is called ${copy.name}, and the other ${other.name}`;
  const takesItsPlace =
    copy.status === 'shadowed'
      ? isEarlier || copy.skill.shadowedBy === other.key
      : other.status === 'advertised' || other.status === copy.status;
  return takesItsPlace ? undefined : `it comes before ${other.key}`;
}

/** Why the files beside two skills cannot be taken for equal. */
export function differenceInFiles(copy: SkillRow, other: SkillRow): string | undefined {
  try {
    const names = compareFolders(copy.path, other.path)?.map(({ name }) => name);
    if (!names) return 'it has too many files to compare';
    return names.length > 0 ? `the folders differ in ${listed(names)}` : undefined;
  } catch {
    return 'not all of the files can be read';
  }
}

/** Why something else, such as a link or another agent, relies on this copy's place on the disk. */
function lossOnDisk(copy: SkillRow): string | undefined {
  const { view } = copy;
  const entry = removableEntry(copy);
  const real = realEntry(copy);
  // A user's root is often a link into their dotfiles. A project's root that is a link may serve other projects too.
  const top = copy.scope === 'project' ? projectPath(copy) : rootPath(copy);
  if (real !== path.join(resolveLinks(top), path.relative(top, entry))) return 'it is reached through a link';

  const { own, above } = skillFolders(view);
  const foldersAbove = ancestorsOf(path.dirname(entry)).filter((folder) => folder.startsWith(rootPath(copy)));
  if (above.has(entry) || (entry !== copy.path && foldersAbove.some((folder) => own.has(folder))))
    return 'it shares a folder with another skill';

  const placesAbove = ancestorsOf(real);
  const isTracked = trackedFiles(view)(real) !== undefined;
  const roots = rootsOfAllHosts(view).filter(
    ({ realPath }) => placesAbove.includes(realPath) || isInside(real, realPath),
  );
  const others = roots.filter(({ host }) => host.id !== view.host.id);
  const reader = others.find(({ isRead }) => isRead);
  if (reader) return `${reader.host.label} reads it too`;
  if (isTracked && others[0]) return `it is committed, and teammates' ${others[0].host.label} would read it`;
  if (copiesOf(view, copy.id).some((row) => row !== copy && resolveLinks(row.path) === resolveLinks(copy.path)))
    return 'it is one file under two names';

  const { byTarget, byAncestor } = linkIndex(view);
  const links = [byAncestor.get(real), ...placesAbove.map((folder) => byTarget.get(folder))];
  const link = links.flat().find((found) => found && !isInside(real, found.link))?.link;
  return link && `the link ${shortPath(view.env, link)} leads to it`;
}

/** Why the copy that stays, or a hook in the agent's settings, would call a file that has gone. */
function lossOfPath(copy: SkillRow, other: SkillRow): string | undefined {
  const { host, env } = copy.view;
  // On Windows a path may be written with either slash, and JSON doubles a backslash.
  const withSlashes = (text: string) => (path.sep === '/' ? text : text.replace(/\\+/g, '/'));
  const place = withSlashes(path.relative(projectPath(copy), removableEntry(copy)));
  const homes = ['~', '$HOME', 'HOME}', env.home].map((home) => `${withSlashes(home)}/`);
  function namesPlace(file: string): boolean {
    const parts = withSlashes(String(readIfPresent(file) ?? '')).split(place);
    return parts.slice(1).some((after, at) => {
      // A switch names the skill's file, and `pdf` is not `pdf-forms`.
      if (/^([\w-]|\/SKILL\.md)/.test(after)) return false;
      return copy.scope !== 'project' || !homes.some((home) => parts[at]?.endsWith(home));
    });
  }
  try {
    const file = [...findTextFiles(other.path), ...host.settingsFiles(env)].find(namesPlace);
    return file && `${shortPath(env, file)} refers to it by its path`;
  } catch {
    return 'not all of the files that may refer to it can be read';
  }
}

/** Why someone who has only the repository would be worse off with only `other`. */
function lossToRepository(copy: SkillRow, other: SkillRow): string | undefined {
  const [ours, theirs] = [copy, other].map((row) => trackedFiles(row.view)(realEntry(row)));
  if (!ours) return undefined;
  if (!ours.files) return 'it may be committed, which git could not tell';
  const isShared = copy.scope === other.scope && theirs?.repository === ours.repository;
  const isWhole = isShared && ours.files.every((file) => theirs.files?.includes(file));
  return isWhole ? undefined : `it is committed, and other checkouts may lack ${other.key}`;
}

/** By ref, a verdict on each copy that has the text of another. A copy that replaces one is never spare itself. */
function judgeCopies(copies: readonly SkillRow[]): Map<string, Verdict> {
  const verdicts = new Map<string, Verdict>();
  const valid = copies.filter(({ skill }) => skill.valid);
  for (const [at, copy] of [...valid.entries()].reverse()) {
    const replaced = [...verdicts].find(([, { replacement }]) => replacement === copy.key)?.[0];
    const ownership = describeOwner(copy.skill);
    for (const [otherAt, other] of valid.entries()) {
      if (verdicts.get(other.key)?.replacement || compareCopies(copy.skill, other.skill) !== 'identical') continue;
      const neededBecause =
        (ownership && `it ${ownership}`) ??
        (replaced && `it stays in place of ${replaced}`) ??
        lossToAgent(copy, other, otherAt < at) ??
        differenceInFiles(copy, other) ??
        lossToRepository(copy, other) ??
        lossOnDisk(copy) ??
        lossOfPath(copy, other);
      verdicts.set(copy.key, neededBecause ? { neededBecause } : { replacement: other.key });
      if (!neededBecause) break;
    }
  }
  return verdicts;
}

const verdictsById = memoizeWeak((view: LibraryView) => memoize((id) => judgeCopies(copiesOf(view, id))));

const verdictOn = ({ view, id, key }: SkillRow) => verdictsById(view)(id.toLowerCase()).get(key);

/** Whether it can go, together with every other spare copy. It reads the disk where the skill has an equal copy. */
export const isSpare = (row: SkillRow) => verdictOn(row)?.replacement !== undefined;

export interface CopyAdvice {
  /** The ref of the copy that can go. */
  spare?: string;
  message: string;
}

/** For two copies with the same text. Gives nothing unless they are one agent's copies of one id. */
export function adviceOnCopies(first: SkillRow, second: SkillRow): CopyAdvice | undefined {
  if (!copiesOf(first.view, first.id).includes(second)) return undefined;
  const spare = [second, first].find(isSpare);
  if (spare)
    return { spare: spare.key, message: `${spare.key} is spare while ${verdictOn(spare)?.replacement} stays.` };
  const reasons = [first, second].flatMap((row) => {
    const reason = verdictOn(row)?.neededBecause;
    return reason ? `Keep ${row.key}, because ${reason}.` : [];
  });
  return reasons.length > 0 ? { message: reasons.join(' ') } : undefined;
}

export interface Comparison {
  left: SkillRow;
  right: SkillRow;
  /** Of the two SKILL.md files. */
  likeness: Likeness;
  texts?: readonly [left: string, right: string];
  encodings?: readonly [left: string, right: string];
  /** The files beside them that differ, or that only one has. Absent where there are too many to compare. */
  otherFiles?: readonly FileDifference[];
  /** Where one agent has both and their text is the same: which can go, or why neither can. */
  advice?: CopyAdvice;
}

function compareFiles(left: SkillRow, right: SkillRow): Comparison {
  const alike = compareCopies(left.skill, right.skill);
  if (left.skill.bodiless || right.skill.bodiless) return { left, right, likeness: alike, otherFiles: [] };
  const comparison = { left, right, likeness: alike, otherFiles: compareFolders(left.path, right.path) };
  if (alike === 'identical') return { ...comparison, advice: adviceOnCopies(left, right) };
  if (alike === 'same file') return comparison;
  const read = ({ path: file }: SkillRow) => readIfPresent(file) ?? Buffer.alloc(0);
  const [ours, theirs] = [read(left), read(right)];
  return {
    ...comparison,
    texts: [decodeText(ours), decodeText(theirs)],
    encodings: [detectEncoding(ours), detectEncoding(theirs)],
  };
}

export function compare(first: SkillRow, others: readonly SkillRow[]): Result<Comparison[]> {
  const comparisons: Comparison[] = [];
  for (const other of others) {
    try {
      comparisons.push(compareFiles(first, other));
    } catch (error) {
      return refuse(
        'read_failed',
        `${first.key} and ${other.key} are not compared, for a file of theirs: ${errorMessage(error)}.`,
      );
    }
  }
  return ok(comparisons);
}

/** A skill's other copies: its agent's own, then the other files of that id that other agents read. */
export function findOtherCopies(row: SkillRow, view: LibraryView, others: readonly LibraryView[]): SkillRow[] {
  const copies = copiesOf(view, row.id);
  const known = new Set([row, ...copies].map(({ path: file }) => resolveLinks(file)));
  const found = copies.filter(({ key }) => key !== row.key);
  for (const copy of others.flatMap((other) => copiesOf(other, row.id))) {
    if (copy.skill.bodiless || known.has(resolveLinks(copy.path))) continue;
    known.add(resolveLinks(copy.path));
    found.push(copy);
  }
  return found;
}
