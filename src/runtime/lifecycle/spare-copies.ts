// Decides which copies of a skill can be removed at no loss to any agent, in any project. Where that cannot be told, a
// copy stays. The filter is:duplicate, the doctor and diff all ask here, so they agree.
import path from 'node:path';
import { copiesOf, type SkillRow, skillRows } from '../catalog/rows.ts';
import type { LibraryView } from '../catalog/view.ts';
import { groupBy, oncePer, oncePerText } from '../collections.ts';
import { isInside, shortPath } from '../environment.ts';
import { realOrSame } from '../files.ts';
import { HOSTS } from '../hosts/index.ts';
import { ancestorsOf } from '../hosts/start-folder.ts';
import { describeOwner } from '../model/skill.ts';
import { compareCopies } from '../skills/fingerprint.ts';
import { listed } from '../wording.ts';
import { ownFolderOf, rootAround } from './folder.ts';
import { compareFolders, findLinks, trackedFilesReader } from './folder-contents.ts';

/** Either the ref of the copy that stays in its place, or why it is needed, to follow "because". */
type Verdict = { replacement: string; neededBecause?: undefined } | { replacement?: undefined; neededBecause: string };

/** What a removal would take: the skill's folder, or a command's file. */
const entryOf = oncePer((row: SkillRow) => ownFolderOf(row.view, row) ?? row.path);
const realEntryOf = oncePer((row: SkillRow) => realOrSame(entryOf(row)));
const rootOf = oncePer((row: SkillRow) => rootAround(row.view, row) ?? path.dirname(entryOf(row)));
/** A project's root, such as `.agents/skills`, lies two levels below the folder that it serves. */
const projectOf = (row: SkillRow) => path.resolve(rootOf(row), '../..');

// The rest of the disk is read at most once for a view, and only after two copies have proved equal.
const rootsOfAllHosts = oncePer(({ env }: LibraryView) => {
  const present = HOSTS.filter((host) => host.isSetUp(env));
  return HOSTS.flatMap((host) =>
    host.roots(env).map((root) => ({
      host,
      realPath: realOrSame(root.path),
      // Skills in an agent's own root show that it is used, even if it has written no file yet.
      isRead: present.includes(host) || root.source === host.ownSource,
      isUsers: !describeOwner(root),
    })),
  );
});

const linksIn = oncePer((view: LibraryView) => {
  const links = findLinks(rootsOfAllHosts(view).flatMap(({ realPath, isUsers }) => (isUsers ? realPath : [])));
  const steps = links.flatMap(({ link, target }) => ancestorsOf(target).map((place) => ({ link, place })));
  return { byTarget: groupBy(links, ({ target }) => target), byFolderAround: groupBy(steps, ({ place }) => place) };
});

const trackedIn = oncePer(({ env }: LibraryView) => trackedFilesReader(env));

/** The folders that are a skill's own, and those that hold another skill's. */
const foldersIn = oncePer((view: LibraryView) => {
  const own = new Set(skillRows(view).map((row) => path.dirname(row.path)));
  const parents = new Set(Array.from(own, (folder) => path.dirname(folder)));
  return { own, around: new Set([...parents].flatMap(ancestorsOf)) };
});

/** Whether the agent finds `other` wherever it is started and finds `copy`. */
function reachesAsFar(other: SkillRow, copy: SkillRow): boolean {
  if (other.scope === 'user' || rootOf(other) === rootOf(copy)) return true;
  return other.scope === 'project' && copy.scope === 'project' && isInside(projectOf(other), projectOf(copy));
}

/** Why the open agent would be worse off with only `other`. */
function lossToAgent(copy: SkillRow, other: SkillRow, isEarlier: boolean): string | undefined {
  const keeper = describeOwner(other.skill);
  if (keeper) return `${other.key} ${keeper}`;
  if (!reachesAsFar(other, copy)) return `other projects do not get ${other.key}`;
  if (!other.skill.enabled) return `${other.key} is switched off`;
  if (copy.skill.pinned && !other.skill.pinned) return 'it is pinned';
  if (copy.name !== other.name) return `it is called ${copy.name}, and the other ${other.name}`;
  const standsIn =
    copy.status === 'shadowed'
      ? isEarlier || copy.skill.shadowedBy === other.key
      : other.status === 'advertised' || other.status === copy.status;
  return standsIn ? undefined : `it comes before ${other.key}`;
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

/** Why something other than this row relies on its place on the disk. */
function lossOnDisk(copy: SkillRow): string | undefined {
  const { view } = copy;
  const entry = entryOf(copy);
  const real = realEntryOf(copy);
  // A user's root is often a link into their dotfiles. A project's root that is a link may serve other projects too.
  const top = copy.scope === 'project' ? projectOf(copy) : rootOf(copy);
  if (real !== path.join(realOrSame(top), path.relative(top, entry))) return 'it is reached through a link';

  const { own, around } = foldersIn(view);
  const foldersAbove = ancestorsOf(path.dirname(entry)).filter((folder) => folder.startsWith(rootOf(copy)));
  if (around.has(entry) || (entry !== copy.path && foldersAbove.some((folder) => own.has(folder))))
    return 'it shares a folder with another skill';

  const placesAbove = ancestorsOf(real);
  const isTracked = trackedIn(view)(real) !== undefined;
  const roots = rootsOfAllHosts(view).filter(
    ({ realPath }) => placesAbove.includes(realPath) || realPath.startsWith(real + path.sep),
  );
  const others = roots.filter(({ host }) => host.id !== view.host.id);
  const reader = others.find(({ isRead }) => isRead);
  if (reader) return `${reader.host.label} reads it too`;
  if (isTracked && others[0]) return `it is committed, and teammates' ${others[0].host.label} would read it`;
  if (copiesOf(view, copy.id).some((row) => row !== copy && realOrSame(row.path) === realOrSame(copy.path)))
    return 'it is one file under two names';

  const { byTarget, byFolderAround } = linksIn(view);
  const links = [byFolderAround.get(real), ...placesAbove.map((folder) => byTarget.get(folder))];
  const link = links.flat().find((found) => found && !isInside(real, found.link))?.link;
  return link && `the link ${shortPath(view.env, link)} leads to it`;
}

/** Why someone who has only the repository would be worse off with only `other`. */
function lossToRepository(copy: SkillRow, other: SkillRow): string | undefined {
  const [ours, theirs] = [copy, other].map((row) => trackedIn(row.view)(realEntryOf(row)));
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
    const keeper = describeOwner(copy.skill);
    for (const [otherAt, other] of valid.entries()) {
      if (verdicts.get(other.key)?.replacement || compareCopies(copy.skill, other.skill) !== 'identical') continue;
      const neededBecause =
        (keeper && `it ${keeper}`) ??
        (replaced && `it stays in place of ${replaced}`) ??
        lossToAgent(copy, other, otherAt < at) ??
        differenceInFiles(copy, other) ??
        lossToRepository(copy, other) ??
        lossOnDisk(copy);
      verdicts.set(copy.key, neededBecause ? { neededBecause } : { replacement: other.key });
      if (!neededBecause) break;
    }
  }
  return verdicts;
}

const verdictsById = oncePer((view: LibraryView) => oncePerText((id) => judgeCopies(copiesOf(view, id))));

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
