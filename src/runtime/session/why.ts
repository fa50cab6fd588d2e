// Answers a question about a skill, however it is named and wherever it lies.

import path from 'node:path';
import { rowsOf } from '../catalog/rows.ts';
import { tryLstat } from '../disk/files.ts';
import { findMatches, type Matches, type Question } from '../features/why/matches.ts';
import { loadAllHosts } from '../hosts/index.ts';
import { briefPath, shortPath } from '../model/environment.ts';
import type { JobOptions } from '../model/job.ts';
import { LIMITS } from '../model/limits.ts';
import { didYouMean, nearest } from '../model/nearest.ts';
import { pluginOf } from '../model/plugin.ts';
import { ok, type Result, refuse } from '../model/result.ts';
import { SKILL_FILE } from '../model/skill.ts';
import { formatNumber, listed } from '../model/wording.ts';
import type { Detail } from './data.ts';
import { readDetail } from './detail.ts';
import { hasOtherAgents } from './hosts.ts';
import type { Library } from './library.ts';

export interface WhyRequest {
  target: string;
  /** The folder that a relative path starts from. */
  from: string;
}

export interface Explained extends Detail {
  /** For a skill that lies where the host does not look. */
  elsewhere?: { readBy: readonly string[]; startIn?: string };
}

export interface WhyAnswer {
  /** At least one. The likeliest comes first. */
  matches: readonly Explained[];
  group?: Matches['group'];
}

/** Each what-if takes a selection of the whole library. */
const MOST_WITH_WHAT_IFS = 20;

export async function answerWhy(
  library: Library,
  { target, from }: WhyRequest,
  job: JobOptions,
): Promise<Result<WhyAnswer>> {
  const { view, env, host } = library;
  const given = /^~(\/|$)/.test(target) ? path.join(env.home, target.slice(1)) : path.resolve(from, target);
  const question = { target, path: target !== '' && tryLstat(given) ? given : undefined };
  const own = await findMatches(view, question);
  if (own) {
    const { rows } = own;
    const group = rows.length > 1 || own.group?.kind === 'plugin' ? own.group : undefined;
    // The skills of a plugin share its switch, so one of them tells what that would do.
    const isTried = (index: number) =>
      group ? index === rows.findIndex(({ skill }) => skill?.valid) : index < MOST_WITH_WHAT_IFS;
    return ok({ group, matches: rows.map((row, index) => readDetail(view, row, { skipWhatIfs: !isTried(index) })) });
  }

  const { findElsewhere } = await import('../features/why/elsewhere.ts');
  const others = await library.loadViews(
    loadAllHosts().filter(({ id }) => id !== host.id),
    'head',
    job,
  );
  const { found, isComplete } = await findElsewhere(view, others, question);
  if (found.length === 0) return refuse('not_found', describeMiss(library, question, isComplete));
  return ok({
    matches: found.map(({ row, remedy, ...elsewhere }) => ({ ...readDetail(view, row), remedy, elsewhere })),
  });
}

function describeMiss({ view, host, env }: Library, { target, path: given }: Question, isComplete: boolean): string {
  if (given !== undefined && /^[.~]|\//.test(target))
    return `There is no ${SKILL_FILE} in ${shortPath(env, given)}, above it or below it.`;
  const isPath = /^[.~]|.\//.test(target);
  const name = isPath ? path.basename(target.replace(/\/skill\.md$/i, '')) : target;
  const close = nearest(name, rowsOf(view), ({ key, id, name: own }) => [
    ...[id, own, id.slice(id.lastIndexOf(':') + 1)],
    ...(name.includes(':') ? [key] : []),
  ]);
  const advice = didYouMean(close.map((row) => (row.skill ? row.key : row.id)));
  if (isPath) return `There is no file or folder ${target}, and ${host.label} has no skill of that name.${advice}`;

  const roots = host.roots(env).filter((root) => tryLstat(root.path));
  const bare = roots
    .map((root) => path.join(root.path, name))
    .find((each) => name !== '' && tryLstat(each)?.isDirectory());
  if (bare) return `${host.label} has no skill "${target}": the folder ${shortPath(env, bare)} holds no ${SKILL_FILE}.`;
  const limits = `as far as ${formatNumber(LIMITS.whyFolders)} folders and ${LIMITS.whyDepth} levels`;
  const places = [
    ...new Set((roots.length > 0 ? roots : host.roots(env)).map((root) => briefPath(env, root.path))),
    ...(view.inventory.skills.some(pluginOf) ? [`its ${host.plugins?.noun ?? 'plugin'}s`] : []),
    hasOtherAgents(host, env) ? "your other agents' roots" : 'the usual places for skills',
    ...(env.project ? [`the folders of this project${isComplete ? '' : `, ${limits}`}`] : []),
  ];
  return `${host.label} has no skill "${target}".${advice} skilltop looked in ${listed(places, places.length)}.`;
}
