// Decides which copy of a skill, and which project, a record of use belongs to.

import fs from 'node:fs';
import path from 'node:path';
import { ancestorsOf, resolveLinks, resolveStartFolder } from '../../disk/files.ts';
import { folderNameOf } from '../../hosts/usage-records.ts';
import { groupBy, memoize } from '../../model/collections.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import type { Discovery, Skill } from '../../model/skill.ts';
import type { UsedSkill, UseReader } from '../../model/usage.ts';

/** Makes a test of whether a record was made outside this project's repository. One that names no folder was not. */
export function otherProjectTest(env: Environment): (subject: UsedSkill) => boolean {
  const [start, home] = [resolveStartFolder(env), resolveLinks(env.home)];
  const isRepository = (folder: string) => !isInside(folder, home) && fs.existsSync(path.join(folder, '.git'));
  const top = ancestorsOf(start).find(isRepository) ?? start;
  const isOutside = memoize((cwd) => !isInside(top, resolveLinks(cwd)));
  return ({ cwd }) => env.project !== undefined && cwd !== undefined && isOutside(cwd);
}

/** Makes a function that finds the copy that a record means: by its ref, else by its path, else by its name. */
export function copyFinder(
  host: Host,
  env: Environment,
  discovery: Discovery,
  { nameOf = ({ id }) => id, aliasOf, lastingKeysOf = () => [] }: UseReader,
): (subject: UsedSkill) => Skill | undefined {
  const precedence = ({ valid, shadowedBy }: Skill) => (valid ? Number(shadowedBy !== undefined) : 2);
  const winnersFirst = host.resolve(env, discovery).skills.toSorted((a, b) => precedence(a) - precedence(b));
  const byRef = new Map(winnersFirst.map((skill) => [skill.ref, skill]));
  const byPath = new Map(winnersFirst.toReversed().map((skill) => [skill.path, skill]));
  const byRealPath = groupBy(winnersFirst, ({ realPath }) => realPath);
  const byName = groupBy(winnersFirst, nameOf);
  const byAlias = groupBy(winnersFirst, (skill) => aliasOf?.(skill));
  const byLastingKey = new Map(
    winnersFirst.toReversed().flatMap((skill) => lastingKeysOf(skill.path).map((key) => [key, skill] as const)),
  );
  const start = resolveStartFolder(env);
  const roots = host.roots(env);
  let byFolderName: Map<string, Skill[]> | undefined;
  const real = memoize(resolveLinks);

  function atPath(file: string): Skill | undefined {
    const known = byPath.get(file) ?? byRealPath.get(real(file))?.[0];
    if (known) return known;
    // A link above the root, such as a home folder may have, gives one file two paths.
    byFolderName ??= groupBy(winnersFirst, (skill) => folderNameOf(skill.path));
    return byFolderName.get(folderNameOf(file))?.find((skill) => real(skill.path) === real(file));
  }

  /** A project's root, such as `.agents/skills`, lies two levels below the folder that it serves. */
  function isVisibleFrom({ scope, source }: Skill, cwd: string | undefined): boolean {
    if (scope !== 'project' || cwd === undefined) return true;
    const root = roots.find((candidate) => candidate.scope === scope && candidate.source === source);
    return isInside(root ? real(path.resolve(root.path, '../..')) : start, real(cwd));
  }

  return ({ ref, path: file, name = '', cwd }) => {
    if (ref !== undefined) {
      const skill = byRef.get(ref);
      // The same ref in another project is another skill.
      return skill?.scope === 'project' && cwd !== undefined && real(cwd) !== start ? undefined : skill;
    }
    const named = () =>
      (byName.get(name) ?? byAlias.get(name))?.find((skill) => skill.valid && isVisibleFrom(skill, cwd));
    if (file === undefined) return named();
    const found =
      atPath(file) ??
      lastingKeysOf(file)
        .map((key) => byLastingKey.get(key))
        .find(Boolean);
    if (found) return found;
    // A plugin's folder changes with its version, and the agent unpacks its own skills anywhere.
    const moved = named();
    const isProjectCopy = cwd !== undefined && cwd !== env.home && isInside(cwd, file);
    return moved?.scope === 'plugin' || (moved?.bodiless && !isProjectCopy) ? moved : undefined;
  };
}
