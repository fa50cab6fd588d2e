// Records that no longer match the skills: a plugin's manifest or installed copy, a lock, and a rule in the settings.
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { ancestorsOf, childPath, tryLstat, tryStat } from '../../disk/files.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import type { NamedRule, PlacedProblem } from '../../model/host.ts';
import { didYouMean, nearest } from '../../model/nearest.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { excerpt, foldText } from '../../model/wording.ts';
import { folderNamesOf, lockFileOf, readLock } from '../../settings/skill-lock.ts';
import { readEntries, searchBelow } from '../why/elsewhere.ts';
import { readLabels } from '../why/matches.ts';
import { faultySettings } from './collect.ts';
import { knownProjects } from './moves.ts';
import type { CheckedFile } from './types.ts';

export const faultyRecord = (problem: PlacedProblem) => faultySettings(problem.path, problem);

/** The installer serves dozens of agents, each with a `skills` folder one or two levels down in a dot folder. */
function findInstallerRoots(top: string): string[] {
  const foldersIn = (folder: string) =>
    readEntries(folder).flatMap((entry) => (entry.isFile() ? [] : childPath(folder, entry.name)));
  const dotFolders = foldersIn(top).filter((folder) => /^\.(?!git$)/.test(path.basename(folder)));
  return [top, ...dotFolders, ...dotFolders.flatMap(foldersIn)]
    .map((folder) => childPath(folder, 'skills'))
    .filter((root) => tryStat(root));
}

/** The entries of a project's lock, or without a project of the user's, whose skill no agent has. */
export function checkLock(env: Environment, project: string | undefined): PlacedProblem[] {
  const file = lockFileOf(env, project);
  const lock = readLock(env, file);
  if (!lock.ok) return [{ code: 'invalid_lock', severity: 'warning', path: file, message: lock.message }];
  const missingFrom = (roots: readonly string[]) => (name: string) =>
    !roots.some((root) => folderNamesOf(name).some((folder) => tryLstat(childPath(root, folder))));
  const top = project ?? env.home;
  const likely = Object.keys(lock.value.entries).filter(missingFrom([path.join(top, '.agents', 'skills')]));
  if (likely.length === 0) return [];
  const roots = loadAllHosts()
    .flatMap((host) => host.roots({ ...env, project }, true))
    .filter(({ scope }) => (scope === 'project') === (project !== undefined))
    .map((root) => root.path);
  return likely.filter(missingFrom([...roots, ...findInstallerRoots(top)])).map((name) => ({
    code: 'stale_lock',
    severity: 'warning',
    path: file,
    message: `It records ${excerpt(name)}, which is not installed.`,
    remedy: 'Sync your skills to restore it, or take its entry out.',
  }));
}

/** The ids, names and folders of the skills that lie below the project, and of those in other projects. */
async function findNamesElsewhere({ host, env }: LibraryView, inOtherProjects: boolean): Promise<Set<string>> {
  const roots = (inOtherProjects ? knownProjects(env) : [])
    .flatMap((project) => host.roots({ ...env, project }))
    .filter(({ scope }) => scope === 'project');
  const tops = [...new Set([env.project ?? [], roots.map((root) => root.path)].flat())];
  const names = new Set<string>();
  for (const top of tops) {
    const commands = path.basename(top) === 'commands' ? readEntries(top) : [];
    for (const { name } of commands) names.add(path.parse(name).name);
    for (const file of searchBelow(env, top).files) {
      names.add(path.basename(file) === SKILL_FILE ? path.basename(path.dirname(file)) : path.parse(file).name);
      names.add((await readLabels(file)).name);
    }
  }
  return new Set([...names].map(foldText));
}

async function checkRules(view: LibraryView, rules: readonly NamedRule[]): Promise<PlacedProblem[]> {
  const { host, env, inventory } = view;
  if (rules.length === 0) return [];
  const ids = [...inventory.skills, ...inventory.unseen].flatMap(({ id, name }) => [id, name]);
  const here = new Set(ids.map(foldText));
  // A name with a prefix belongs to a plugin or a folder of commands, which may be installed for one project only.
  const unmatched = rules.filter(({ name, isPath }) =>
    isPath ? !tryStat(name) : !here.has(foldText(name)) && !name.includes(':'),
  );
  const named = unmatched.filter(({ isPath }) => !isPath);
  const find = (inOtherProjects: boolean) =>
    named.some(({ isProjects }) => !isProjects === inOtherProjects)
      ? findNamesElsewhere(view, inOtherProjects)
      : undefined;
  const [below, anywhere] = [await find(false), await find(true)];
  return unmatched.flatMap(({ file, key, name, isPath, isProjects }): PlacedProblem | [] => {
    const problem = { code: 'stale_rule', path: file, remedy: 'Correct it, or take it out.' };
    if (isPath) {
      const message = `${key} has a rule for ${shortPath(env, name)}, which is not there. If the skill has moved, the rule no longer holds for it.`;
      return { ...problem, severity: 'note', message };
    }
    if ((isProjects ? below : anywhere)?.has(foldText(name))) return [];
    const close = nearest(name, [...new Set(inventory.skills.map(({ id }) => id))], (id) => [id]);
    const where = isProjects ? 'here' : 'here or in any project that your agents have recorded';
    const message = `${key} names "${excerpt(name)}", and ${host.label} has no such skill ${where}.${didYouMean(close)}`;
    // A project's rule may be meant for a teammate's own skill, so only a likely misspelling is a warning.
    return { ...problem, severity: isProjects && close.length > 0 ? 'warning' : 'note', message };
  });
}

/** For the views that are checked. A lock belongs to no agent, so each is checked once. */
export async function collectOutOfStep(views: readonly LibraryView[]): Promise<CheckedFile[]> {
  const { env } = views[0] as LibraryView;
  const above = env.project === undefined ? [] : ancestorsOf(env.project);
  const repository = above.find((folder) => folder !== env.home && tryLstat(childPath(folder, '.git')));
  const files = [...new Set([undefined, env.project, repository])]
    .flatMap((project) => checkLock(env, project))
    .map(faultyRecord);
  for (const view of views) {
    const checks = await view.host.setupChecks?.();
    const problems = [
      ...(checks?.installedPlugins?.(env, view.inventory) ?? []),
      ...(await checkRules(view, checks?.rules(view.inventory) ?? [])),
    ];
    files.push(...problems.map(faultyRecord));
  }
  return files;
}
