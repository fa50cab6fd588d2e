// What the agents would pass over in a repository. It finds the roots and plugins there, and hands each to the same
// search that a scan of the library uses.
import path from 'node:path';
import { childPath, resolveLinks, tryLstat, tryStat } from '../../disk/files.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { type Environment, isInside } from '../../model/environment.ts';
import type { Host, PlacedProblem } from '../../model/host.ts';
import { LIMITS } from '../../model/limits.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { findDamage } from '../../scan/damage.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import { CONFLICTED_COPY } from '../../scan/listing.ts';
import { Scanner } from '../../scan/scanner.ts';
import { UNSEEN } from '../../scan/unseen.ts';
import { readEntries } from '../why/elsewhere.ts';
import type { FileSet } from './collect.ts';
import { readSomeEntries } from './content-checks.ts';
import { checkLock, faultyRecord } from './out-of-step.ts';
import type { CheckedFile, Examination } from './types.ts';

interface PassedOver {
  host: Host;
  problem: PlacedProblem;
}

/** What lies below these was not put there for an agent to find. */
const NOT_MEANT = /^(\.git|\.venv|node_modules|vendor|fixtures?|testdata|tests?|__tests__|evals?)$/;
const PLUGIN_SIGN = /^(\.claude-plugin|\.codex-plugin|plugin\.json)$/;

/** A collection may be laid out in any way, since an installer takes its skills out one by one. */
const ABOUT_LAYOUT = /^(too_deep|inside_skill|hidden_folder|hard_link|symlinked_\w+|same_folder|\w+_limit)$/;

const isAgentRoot = (folder: string) =>
  /^\.[^/]+\/(skills?|commands)$/.test(folder.split(path.sep).slice(-2).join('/'));

const holdsSkill = (folder: string) =>
  readSomeEntries(folder).some(({ name }) => tryLstat(path.join(folder, name, SKILL_FILE)));

/** A folder called `skills` may also hold source code or pages about skills, so outside an agent's folder it must hold one. */
function findPlaces(top: string): { roots: string[]; plugins: string[] } {
  const folders = readEntries(top).filter((entry) => !entry.isFile() && !entry.name.startsWith('.'));
  const isCollection =
    2 * folders.filter(({ name }) => tryLstat(path.join(top, name, SKILL_FILE))).length > folders.length;
  const roots = isAgentRoot(top) || path.basename(top) === 'skills' || isCollection ? [top] : [];
  const plugins: string[] = [];
  const queue = [top];
  for (const folder of queue) {
    if (queue.length > LIMITS.foldersPerRoot) break;
    if (folder !== top && tryLstat(childPath(folder, SKILL_FILE)) && !tryLstat(childPath(folder, '.claude-plugin')))
      continue;
    const entries = readEntries(folder);
    if (entries.some(({ name }) => PLUGIN_SIGN.test(name))) plugins.push(folder);
    for (const entry of entries) {
      const below = childPath(folder, entry.name);
      if (isAgentRoot(below) || (entry.name === 'skills' && entry.isDirectory() && holdsSkill(below)))
        roots.push(below);
      // An agent's whole folder may be a link, or what is left of one.
      if (!entry.isDirectory() && loadAllHosts().some(({ signs }) => [...signs, '.agents'].includes(entry.name)))
        roots.push(childPath(below, 'skills'));
      if (entry.isDirectory() && !NOT_MEANT.test(entry.name)) queue.push(below);
    }
  }
  return { roots, plugins };
}

/** A root in one agent's folder is judged by that agent. In any other, a fault is what all of its readers pass over. */
async function searchRoot(env: Environment, root: string, hosts: readonly Host[]) {
  const owner = loadAllHosts().find(({ signs }) =>
    signs.some((sign) => isInside(path.join(root, '../..', sign), root)),
  );
  const judges = owner ? hosts.filter(({ id }) => id === owner.id) : hosts;
  const found: PassedOver[] = [];
  let shared: Set<string> | undefined;
  for (const host of path.basename(root) === 'commands' && owner?.id !== 'claude' ? [] : judges) {
    const { unseen, diagnostics } = await host.scanAsRoot(env, new Scanner(env), root);
    const problems = [...unseen, ...diagnostics].filter(
      ({ path, code }) => (shared?.has(path) ?? true) && (isAgentRoot(root) || !ABOUT_LAYOUT.test(code)),
    );
    found.push(...problems.map((problem) => ({ host, problem })));
    shared = new Set(problems.map(({ path }) => path));
    if (shared.size === 0) break;
  }
  return found.filter(({ problem }) => shared?.has(problem.path));
}

/** Adds what these hosts pass over below the given folders. Returns the manifests and locks that are at fault. */
export async function addPassedOver(
  set: FileSet,
  env: Environment,
  paths: readonly string[],
  hosts: readonly Host[],
): Promise<CheckedFile[]> {
  const records: PlacedProblem[] = [];
  function add({ host, problem }: PassedOver): void {
    const { path, code } = problem;
    // Nothing is lost where a link leads to a skill that has a place of its own.
    if (code === 'too_deep' && !paths.some((top) => resolveLinks(path) === resolveLinks(top) + path.slice(top.length)))
      return;
    if (!set.at(path).verdicts.some((each) => each.host === host && each.path === path))
      set.add({ host, path, status: 'unseen', problems: [problem] });
  }
  for (const top of paths.filter((given) => tryStat(given)?.isDirectory())) {
    const { roots, plugins } = findPlaces(top);
    for (const root of roots) {
      const above = path.dirname(root);
      if (!tryStat(above))
        for (const host of hosts) add({ host, problem: { ...UNSEEN.brokenLink(above), path: above } });
      else if (tryLstat(root) || !tryStat(above)?.isDirectory()) (await searchRoot(env, root, hosts)).forEach(add);
    }
    for (const host of plugins.length > 0 ? hosts : []) {
      const checks = await host.setupChecks?.();
      for (const folder of plugins)
        for (const problem of (await checks?.pluginAt?.(env, folder)) ?? []) {
          if (problem.path.endsWith('plugin.json')) records.push(problem);
          else add({ host, problem });
        }
    }
    records.push(...checkLock(env, top));
  }
  return records.map(faultyRecord);
}

/** An agent's folder that is a dead link hides its root so well that a scan sees nothing wrong. */
export function addDeadAgentFolders(env: Environment, hosts: readonly Host[], set: FileSet): void {
  for (const host of hosts)
    for (const folder of new Set(host.roots(env).map((root) => path.dirname(root.path))))
      if (tryLstat(folder) && !tryStat(folder))
        set.add({ host, path: folder, status: 'unseen', problems: [UNSEEN.brokenLink(folder)] });
}

/** Reports each conflicted copy that lies beside a skill's file. Of a damaged file it leaves only the true cause. */
export function checkDamage({ env, name: cacheName, files }: Examination): void {
  const table = new Scanner(env).table<string[]>(`doctor conflicts ${cacheName}`);
  for (const file of files()) {
    if (file.verdicts.some(({ problems }) => findDamage({ issues: problems }))) {
      file.analysis = undefined;
      file.problems = [];
    }
    const folder = path.dirname(file.realPath);
    const stats = file.analysis && !file.ownership && file.realPath.endsWith(SKILL_FILE) && tryLstat(folder);
    if (!stats) continue;
    const list = () => readSomeEntries(folder).flatMap(({ name }) => (CONFLICTED_COPY.test(name) ? name : []));
    for (const name of table.getOrRead(folder, fingerprintOf(stats), list))
      file.problems.push({
        code: 'conflicted_copy',
        severity: 'warning',
        path: childPath(folder, name),
        message: `A sync conflict left this version beside ${SKILL_FILE}, and no agent reads it.`,
        remedy: `Carry over what ${SKILL_FILE} lacks, then remove it.`,
      });
  }
  table.save();
}
