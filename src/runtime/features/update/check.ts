// Asks the sources of installed skills what is new. Each repository is fetched once, and nothing but the cache is written.

import path from 'node:path';
import { ancestorsOf, resolveLinks, tryLstat } from '../../disk/files.ts';
import { groupBy, memoize } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import type { Origin } from '../../model/origin.ts';
import { refuse } from '../../model/result.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { fetchRepository } from '../sources/fetch.ts';
import { readFolderTree } from '../sources/local.ts';
import { FULL_ID } from '../sources/repository.ts';
import { parseRemote } from '../sources/source.ts';
import { below } from '../sources/tree.ts';
import {
  asFailure,
  type CheckOptions,
  CURRENT,
  compareAll,
  isFromGh,
  type Report,
  type Tracked,
  type UpdateStatus,
  type Upstream,
} from './compare.ts';
import type { Installed } from './installed.ts';
import type { Tree } from './merge.ts';
import { findMoved, History, hashTree, hasSkill } from './upstream.ts';

const MOST_FETCHES_AT_ONCE = 4;

const pinnedTo = (ref = 'its version') => ({ state: 'pinned', message: `It is pinned to ${ref}.` }) as const;

/** What is known without a fetch. */
function statusWithoutFetch(each: Tracked, ref: string | undefined): UpdateStatus | undefined {
  const { origin, skill } = each;
  if (origin.fault)
    return { state: 'skipped', refusal: refuse('bad_source', `It cannot be fetched: ${origin.fault}.`) };
  if (ref !== undefined && (origin.clone || origin.localPath)) {
    const cause = origin.clone
      ? 'It is a clone, whose branch only git changes.'
      : 'It comes from a folder, which has no refs.';
    return { state: 'skipped', refusal: refuse('unsupported', cause) };
  }
  if (ref !== undefined) return undefined;
  if (origin.clone) return origin.ref ? undefined : pinnedTo(origin.commit?.slice(0, 7));
  return (isFromGh(each) && skill.origin?.pinned) || FULL_ID.test(origin.ref ?? '') ? pinnedTo(origin.ref) : undefined;
}

/** Reports each skill of one source, or gives what holds for all of them. */
type CheckSource = (
  env: Environment,
  group: readonly Tracked[],
  report: Report,
  options: CheckOptions,
) => Promise<UpdateStatus | undefined>;

const checkRepository: CheckSource = async (env, group, report, options) => {
  const origins = group.map(({ origin }) => origin);
  const refOf = (origin: Origin) => options.ref ?? origin.ref;
  const commits = origins.flatMap(({ commit, clone }) => (clone ? [] : (commit ?? [])));
  const wanted = { refs: [...new Set([...origins.map(refOf), ...commits])], history: commits.length < origins.length };
  const remote = parseRemote(origins[0]?.url ?? '');
  const fetched = remote.ok ? await fetchRepository(env, remote.value, { ...options, ...wanted }) : remote;
  if (!fetched.ok) return { state: 'failed', refusal: fetched };
  const history = new History(fetched.value);
  for (const [ref, same] of groupBy(group, ({ origin }) => refOf(origin))) {
    const resolved = await fetched.value.resolve(ref);
    if (!resolved.ok || (resolved.value.kind !== 'branch' && options.ref === undefined)) {
      for (const each of same)
        report(
          each,
          resolved.ok ? pinnedTo(ref) : { state: each.origin.clone ? 'skipped' : 'failed', refusal: resolved },
        );
      continue;
    }
    const tip = resolved.value;
    const search: Upstream['search'] = async (origin, mine) => {
      const followed = await fetched.value.resolve(origin.ref);
      const tips = [...(followed.ok ? [followed.value.commit] : []), tip.commit];
      const tree = await history.treeAt(tip.commit);
      const folder = origin.folder ?? (await findMoved(tree, origin, mine.get(SKILL_FILE)?.bytes));
      return folder === undefined ? undefined : history.search(tips, folder, origin.hash, mine);
    };
    await compareAll(env, same, { tree: await history.treeAt(tip.commit), tip, history, search }, report, options);
  }
  return undefined;
};

const checkFolder: CheckSource = async (env, group, report, options) => {
  const place = resolveLinks(group[0]?.origin.localPath ?? '');
  if (!tryLstat(place)?.isDirectory()) {
    return { state: 'skipped', refusal: refuse('source_missing', `Its source, ${place}, is no folder now.`) };
  }
  const read = await readFolderTree(place, options);
  if (!read.ok) return { state: 'failed', refusal: read };
  const tree = read.value;
  const historyOf = memoize(async (repository) => {
    const remote = parseRemote(repository);
    const fetched = remote.ok ? await fetchRepository(env, remote.value, { ...options, history: true }) : remote;
    const head = fetched.ok ? await fetched.value.resolve() : fetched;
    return fetched.ok && head.ok && { history: new History(fetched.value), tip: head.value.commit };
  });
  const top = ancestorsOf(place).find((folder) => tryLstat(path.join(folder, '.git')));
  const search: Upstream['search'] = async (origin, mine) => {
    const found = top && hashTree(mine) !== origin.hash && (await historyOf(top));
    const folder =
      origin.folder ?? (hasSkill(tree, '') ? '' : await findMoved(tree, origin, mine.get(SKILL_FILE)?.bytes));
    if (!found || folder === undefined) return undefined;
    return found.history.search(
      [found.tip],
      below(path.relative(top, place).replaceAll(path.sep, '/'), folder).replace(/\/$/, ''),
      origin.hash,
      mine,
    );
  };
  await compareAll(env, group, { tree, search }, report, options);
  return undefined;
};

async function checkManaged({ view: { host, env }, skill }: Installed): Promise<UpdateStatus> {
  const read = (await host.managed?.())?.readVersions(env, skill);
  if (!read?.ok) return read ? { state: 'skipped', refusal: read } : CURRENT;
  const { offered, base, records } = read.value;
  const treeOf = (files: Iterable<[string, Buffer]>): Tree =>
    new Map(Array.from(files, ([name, bytes]) => [name, { kind: 'file', bytes }]));
  if (!offered) return CURRENT;
  return {
    ...{
      state: 'behind',
      notes: [],
      base: base && treeOf([[SKILL_FILE, base]]),
      theirs: treeOf([[SKILL_FILE, offered]]),
    },
    stamp: (merged) => new Map([...merged, ...treeOf(records)]),
  };
}

/** A source that fails leaves the others as they would be without it. */
export async function checkInstalled(env: Environment, all: readonly Installed[], options: CheckOptions) {
  const statuses = new Map<Installed, UpdateStatus>();
  const report: Report = (each, status) => statuses.set(each, status);
  const toFetch: Tracked[] = [];
  for (const each of all) {
    const known = each.origin
      ? statusWithoutFetch(each as Tracked, options.ref)
      : await checkManaged(each).catch(asFailure(options));
    if (known) report(each, known);
    else toFetch.push(each as Tracked);
  }
  const sources = groupBy(toFetch, ({ origin }) =>
    origin.url ? origin.source : `folder ${origin.localPath}`,
  ).values();
  async function work(): Promise<void> {
    for (const group of sources) {
      const check = group[0]?.origin.url ? checkRepository : checkFolder;
      const failure = await check(env, group, report, options).catch(asFailure(options));
      for (const each of group) if (failure && !statuses.has(each)) report(each, failure);
    }
  }
  await Promise.all(Array.from({ length: MOST_FETCHES_AT_ONCE }, work));
  return statuses;
}
