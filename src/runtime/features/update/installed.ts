// Which installed skills an update is for, and why another cannot have one.

import path from 'node:path';
import { originOf } from '../../catalog/origins.ts';
import { copiesOf, type SkillRow, skillRows } from '../../catalog/rows.ts';
import { findPlugin, pluginsOf, skillsFor } from '../../catalog/targets.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { resolveLinks } from '../../disk/files.ts';
import { findOwningProject } from '../../disk/write-target.ts';
import { groupBy } from '../../model/collections.ts';
import type { Origin } from '../../model/origin.ts';
import { type Plugin, pluginOf } from '../../model/plugin.ts';
import { ok, type Refusal, type Result, refuse } from '../../model/result.ts';
import { describeOwner, type FoundSkill } from '../../model/skill.ts';
import { lockFileOf, readLock } from '../../settings/skill-lock.ts';

/** One installed skill, however many links and copies the agent has of it. */
export interface Installed {
  /** Of the first agent that has it. */
  view: LibraryView;
  skill: FoundSkill;
  refs: readonly string[];
  /** Its real folder. */
  folder: string;
  /** Absent for a skill from one of the agent's managed sources. */
  origin?: Origin;
}

const isManaged = ({ provenance }: FoundSkill) => provenance?.updateStatus !== undefined;

/** Tells the skills that are one installed skill. Nothing for one that has no source. */
function keyOf(view: LibraryView, skill: FoundSkill): string | undefined {
  if (isManaged(skill)) return skill.path;
  const origin = originOf(view, skill);
  return origin && (origin.lock ? JSON.stringify(origin.lock) : resolveLinks(path.dirname(skill.path)));
}

function refusePlugin({ host }: LibraryView, plugin: Plugin): Refusal {
  const command = host.plugins?.updateCommand(plugin);
  return refuse('not_yours', `${host.label} updates the ${host.plugins?.noun} ${plugin.name} itself. Run: ${command}`);
}

/** A lock that cannot be read would make its skills look as if they had no origin. */
function findBrokenLock({ env, host }: LibraryView): Refusal | undefined {
  const projects = host.roots(env).map((root) => findOwningProject(env, root.path, resolveLinks));
  const locks = [...new Set([undefined, ...projects])].map((project) => readLock(env, lockFileOf(env, project)));
  return locks.find((lock) => !lock.ok);
}

function refuseSkill(view: LibraryView, skill: FoundSkill): Refusal {
  const plugin = pluginsOf(view).find(({ key }) => key === (skill.plugin ?? pluginOf(skill)));
  if (plugin) return refusePlugin(view, plugin);
  const owner = describeOwner(skill);
  if (owner) return refuse('not_yours', `${skill.ref} ${owner}, so skilltop does not update it.`);
  const cause = skill.provenance?.message ?? 'No lock file, frontmatter or clone tells where it came from.';
  return findBrokenLock(view) ?? refuse('not_managed', `${skill.ref} has no origin. ${cause}`);
}

function skillsNamed(view: LibraryView, target: string): Result<SkillRow[]> {
  // An id with a link or a copy for another agent still names one installed skill.
  const copies = copiesOf(view, target).filter(({ skill }) => keyOf(view, skill));
  if (new Set(copies.map(({ skill }) => keyOf(view, skill))).size === 1) return ok(copies);
  const rows = skillsFor(view, [target]);
  if (rows.ok || rows.reason !== 'not_found') return rows;
  const plugin = findPlugin(view, target.replace(/^plugin:/, ''));
  return plugin.ok ? refusePlugin(view, plugin.value) : rows;
}

/** What a target names for the first agent that knows it. */
function findTarget(views: readonly LibraryView[], target: string): Result<{ view: LibraryView; skill: FoundSkill }[]> {
  let unknown: Refusal | undefined;
  for (const view of views) {
    const rows = skillsNamed(view, target);
    if (rows.ok) return ok(rows.value.map(({ skill }) => ({ view, skill })));
    if (rows.reason !== 'not_found') return rows;
    unknown ??= rows;
  }
  return unknown ?? ok([]);
}

/** With no targets, all that have an origin. With `isLenient`, a target that has none is refused only if all are such. */
export function findInstalled(
  views: readonly LibraryView[],
  targets: readonly string[],
  isLenient = false,
): Result<Installed[]> {
  const brokenLock = targets.length === 0 && views.map(findBrokenLock).find(Boolean);
  if (brokenLock) return brokenLock;
  const named = new Map<FoundSkill, LibraryView>();
  for (const target of targets) {
    const found = findTarget(views, target);
    if (found.ok) for (const { view, skill } of found.value) named.set(skill, view);
    else if (!isLenient || targets.length === 1) return found;
  }
  const unfit = [...named].filter(([skill, view]) => !keyOf(view, skill));
  if (unfit[0] && (!isLenient || unfit.length === named.size)) return refuseSkill(unfit[0][1], unfit[0][0]);
  const wanted = new Set(Array.from(named, ([skill, view]) => keyOf(view, skill)));
  const installed = new Map<string, Installed>();
  for (const view of views)
    for (const [key, rows] of groupBy(skillRows(view), ({ skill }) => keyOf(view, skill))) {
      if (key === undefined || installed.has(key) || (targets.length > 0 && !wanted.has(key))) continue;
      const { skill } = (rows.find((row) => named.has(row.skill)) ?? rows[0]) as SkillRow;
      const origin = isManaged(skill) ? undefined : originOf(view, skill);
      const folder = resolveLinks(path.dirname(skill.path));
      installed.set(key, { view, skill, refs: rows.map((row) => row.key), folder, origin });
    }
  // A skill that one agent manages may be a plain copy with an origin for another.
  return ok(
    Array.from(groupBy([...installed.values()], ({ folder }) => folder).values(), ([first]) => first as Installed),
  );
}
