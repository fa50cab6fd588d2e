import fs from 'node:fs';
import path from 'node:path';
import { SKILL_FILE } from '../../model/skill.ts';
import type { CacheTable } from '../../skills/cache.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { brokenLink, looseFile, notAFile, type SkippedFile, unreadable, wrongFileName } from '../../skills/unseen.ts';
import { childPath, type Listing, listerOf, type Walk } from '../../skills/walk.ts';
import { LABEL } from './places.ts';

/** How far below a folder without a skill to look for misplaced ones. */
const LEVELS_SEARCHED = 3;
const PACKAGES = 'node_modules';

/** Finds `SKILL.md` in the root and in each of its folders, by name. It throws if the root itself cannot be read. */
export function walk(scanner: Scanner, listings: CacheTable<Listing>, root: string): Walk {
  const found: Walk = { files: [], strays: [] };
  const list = listerOf(scanner, listings);
  const searched = new Set<string>();

  /** Whether the folder has anything of that name. */
  function takeSkillFile(key: string, folder: string, realFolder: string): boolean {
    const file = childPath(folder, SKILL_FILE);
    let real = childPath(realFolder, SKILL_FILE);
    let stats = scanner.lstat(real);
    if (!stats) return false;
    if (stats.isSymbolicLink() && scanner.tryStat(real)) {
      real = fs.realpathSync.native(real);
      stats = scanner.lstat(real);
    }
    const realPath = real === file ? undefined : real;
    if (stats?.isFile())
      found.files.push({ key, path: file, realPath, fingerprint: fingerprintOf(stats), parent: undefined });
    else found.strays.push((stats?.isSymbolicLink() ? brokenLink : notAFile)(path.basename(folder), file));
    return true;
  }

  function findMisplaced(folder: string, level: number): void {
    const real = fs.realpathSync.native(folder);
    const { skill, below = [], misnamed = [] } = list(real, real, false);
    const id = path.basename(folder);
    if (skill) return void found.strays.push(tooDeep(id, folder));
    // Links may lead to one folder by any number of ways.
    if (searched.has(real)) return;
    searched.add(real);
    if (level === 0) found.strays.push(...misnamed.map((name) => wrongFileName(LABEL, id, childPath(folder, name))));
    for (const name of level < LEVELS_SEARCHED ? below : []) {
      const inner = childPath(folder, name);
      if (!isPassedOver(name) && scanner.tryStat(inner)?.isDirectory()) findMisplaced(inner, level + 1);
    }
  }

  function takeFolder(name: string, isLink: boolean): void {
    const folder = childPath(root, name);
    if (isPassedOver(name)) {
      if (scanner.tryStat(childPath(folder, SKILL_FILE))) found.strays.push(passedOver(name, folder));
      return;
    }
    const target = isLink ? scanner.tryStat(folder) : undefined;
    if (isLink && !target) return void found.strays.push(brokenLink(name, folder));
    if (target?.isDirectory() === false) return;
    const real = isLink ? fs.realpathSync.native(folder) : childPath(realRoot, name);
    if (!takeSkillFile(name, folder, real)) findMisplaced(folder, 0);
  }

  const realRoot = fs.realpathSync.native(root);
  scanner.tryLstat(realRoot);
  const { skill, below = [], links, misnamed = [] } = list(realRoot, realRoot, true);
  searched.add(realRoot);
  const isLink = new Set(links);
  for (const name of below) {
    try {
      takeFolder(name, isLink.has(name));
    } catch (error) {
      found.strays.push(unreadable(LABEL, name, childPath(root, name), error));
    }
  }
  if (skill) takeSkillFile('.', root, realRoot);
  for (const name of misnamed) found.strays.push(looseFile(LABEL, name, childPath(root, name)));
  return found;
}

const isPassedOver = (name: string) => name.startsWith('.') || name === PACKAGES;

const passedOver = (id: string, folder: string): SkippedFile => ({
  id,
  path: childPath(folder, SKILL_FILE),
  code: 'hidden_folder',
  severity: 'warning',
  message: `${LABEL} passes over a folder ${id === PACKAGES ? `called ${PACKAGES}` : 'whose name starts with a dot'}.`,
  remedy: 'Rename the folder.',
});

const tooDeep = (id: string, folder: string): SkippedFile => ({
  id,
  path: childPath(folder, SKILL_FILE),
  code: 'too_deep',
  severity: 'warning',
  message: `${LABEL} looks only one folder deep, for FOLDER/${SKILL_FILE}.`,
  remedy: 'Move its folder directly into the root, or link to it from there.',
});
