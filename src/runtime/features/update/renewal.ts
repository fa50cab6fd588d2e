// One skill's update: the merge of each of its copies, the user's answers to conflicts, and the plan that writes it all.

import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import type { LibraryView } from '../../catalog/view.ts';
import { resolveLinks, tryLstat } from '../../disk/files.ts';
import { checkSettingsFile } from '../../disk/write-target.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { groupBy, memoize, memoizeWeak } from '../../model/collections.ts';
import { briefPath, type Environment } from '../../model/environment.ts';
import { nameTargets, type Plan, type PlannedEdit, type PlannedMove } from '../../model/plan.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { firstError, SKILL_FILE } from '../../model/skill.ts';
import { isProjectLock, originOfEntry, readLock } from '../../settings/skill-lock.ts';
import { checkReadable } from '../lifecycle/add.ts';
import { writableRoots } from '../lifecycle/locations.ts';
import { type LockRecord, lockFileFor, planLockEdit } from '../sources/locks.ts';
import type { NewVersion } from './compare.ts';
import { planRewrite, readFolder } from './folder.ts';
import type { Installed } from './installed.ts';
import {
  type Choice,
  type Conflict,
  type Merge,
  mergeTrees,
  sameContent,
  sameTree,
  settle,
  type Tree,
} from './merge.ts';
import { identityOf } from './upstream.ts';

interface Copy {
  folder: string;
  mine: Tree;
  /** Copies with no edits of their own share the first one's. */
  merge: Merge;
}

export interface Renewal {
  installed: Installed;
  newer: NewVersion;
  /** The skill's own folder comes first. */
  copies: readonly [Copy, ...Copy[]];
  choices: Map<Conflict, Choice>;
}

/** Every agent's real roots, by the lock that speaks for them. */
const rootsByLock = memoizeWeak((env: Environment) => {
  const roots = new Set(loadAllHosts().flatMap((host) => writableRoots(host, env).map((root) => root.path)));
  const resolve = memoize(resolveLinks);
  return groupBy(
    Array.from(roots, (root) => ({ root, real: resolve(root) })),
    ({ root }) => lockFileFor(env, root),
  );
});

/** The other real folders of that name, which may be copies for agents that follow no links. */
function findNamesakes(env: Environment, { folder, origin }: Installed): string[] {
  const roots = rootsByLock(env).get(origin?.lock?.file ?? '') ?? [];
  const places = new Set(roots.map(({ real }) => path.join(real, path.basename(folder))));
  return [...places].filter((place) => place !== folder && tryLstat(place)?.isDirectory());
}

const readCopy = (folder: string, { base, theirs }: NewVersion) =>
  readFolder(folder, (tools) => [...(base?.keys() ?? []), ...theirs.keys()].some((name) => name.startsWith(tools)));

/** A project's lock may be a stranger's, and so may a link in the project. Neither gets a write outside it. */
const checkPlace = ({ origin }: Installed, folder: string) =>
  checkSettingsFile(
    folder,
    origin?.lock && isProjectLock(origin.lock.file) ? path.dirname(origin.lock.file) : undefined,
  );

/** Refuses a text that the agent would skip, unless it skips the present one too. */
export async function checkText({ view, skill }: Installed, text: Buffer | undefined, label: string) {
  if (!text || firstError(skill)) return ok('');
  return checkReadable(view.host, skill.path, label, text);
}

/** Throws where a folder cannot be read. */
export async function prepareRenewal(installed: Installed, newer: NewVersion): Promise<Result<Renewal>> {
  const { env } = installed.view;
  const { folder, skill } = installed;
  const { base, theirs } = newer;
  const place = checkPlace(installed, folder);
  if (!place.ok) return place;
  const readable = await checkText(installed, theirs.get(SKILL_FILE)?.bytes, `the new version of ${skill.ref}`);
  if (!readable.ok) return readable;
  const mine = readCopy(folder, newer);
  async function mergeCopy(files: Tree): Promise<Merge> {
    const merge = mergeTrees(env, base, files, theirs);
    const isReadable = (await checkText(installed, merge.merged.get(SKILL_FILE)?.bytes, 'it')).ok;
    return isReadable ? merge : mergeTrees(env, base, files, theirs, true);
  }
  const merge = await mergeCopy(mine);
  const versions = [mine, base, theirs].flatMap((tree) => tree?.get(SKILL_FILE) ?? []);
  const copies: [Copy, ...Copy[]] = [{ folder, mine, merge }];
  for (const other of findNamesakes(env, installed).filter((each) => checkPlace(installed, each).ok)) {
    const files = readCopy(other, newer);
    const text = files.get(SKILL_FILE);
    const { description } = identityOf(text?.bytes);
    const isCopy =
      text && versions.some((each) => sameContent(each, text) || identityOf(each.bytes).description === description);
    const isInStep = sameTree(files, mine) || (base !== undefined && sameTree(files, base));
    if (isCopy) copies.push({ folder: other, mine: files, merge: isInStep ? merge : await mergeCopy(files) });
    else newer.notes.push(`${briefPath(env, other)} has its name but another description, so it is left as it is.`);
  }
  return ok({ installed, newer, copies, choices: new Map() });
}

/** Each conflict once, with the copy that has it. */
export const conflictsOf = ({ copies }: Renewal) =>
  copies
    .filter((copy, at) => at === 0 || copy.merge !== copies[0].merge)
    .flatMap((copy) => copy.merge.conflicts.map((conflict) => ({ copy, conflict })));

/** The folder as the answers so far would leave it. A conflict with no answer counts for upstream, so that all of that shows. */
export const outcomeOf = ({ choices }: Renewal, { merge }: Copy) =>
  settle(merge, (conflict) => choices.get(conflict) ?? 'theirs');

export const isSettled = (renewal: Renewal) =>
  conflictsOf(renewal).every(({ conflict }) => renewal.choices.has(conflict));

const changedMeanwhile = (env: Environment, place: string) =>
  refuse('conflict', `Nothing was changed: ${briefPath(env, place)} has been changed meanwhile.`);

function planLocks(env: Environment, renewals: readonly Renewal[]): Result<PlannedEdit[]> {
  const edits: PlannedEdit[] = [];
  for (const [file, same] of groupBy(renewals, ({ installed }) => installed.origin?.lock?.file)) {
    if (file === undefined) continue;
    const lock = readLock(env, file);
    if (!lock.ok) return lock;
    const records = new Map<string, LockRecord | undefined>();
    for (const { installed, newer } of same) {
      const name = installed.origin?.lock?.name ?? '';
      if (!isDeepStrictEqual(originOfEntry(lock.value, name), installed.origin)) return changedMeanwhile(env, file);
      records.set(name, newer.record);
    }
    const planned = planLockEdit(env, file, records);
    if (!planned.ok) return planned;
    edits.push(...planned.value);
  }
  return ok(edits);
}

/** One change for settled renewals. It reads every folder afresh, and refuses if one is not as it was merged. */
export function planRenewals({ env, discovery }: LibraryView, renewals: readonly Renewal[]): Result<Plan> {
  const [edits, moves] = [[] as PlannedEdit[], [] as PlannedMove[]];
  for (const renewal of renewals) {
    const { newer } = renewal;
    for (const copy of renewal.copies) {
      if (!tryLstat(copy.folder) || !sameTree(readCopy(copy.folder, newer), copy.mine))
        return changedMeanwhile(env, copy.folder);
      const outcome = outcomeOf(renewal, copy);
      const rewrite = planRewrite(copy.folder, copy.mine, newer.stamp?.(outcome) ?? outcome);
      edits.push(...rewrite.edits);
      moves.push(...rewrite.moves);
    }
  }
  const locks = planLocks(env, renewals);
  if (!locks.ok) return locks;
  const skills = renewals.map(({ installed }) => installed.skill);
  const refs = renewals.flatMap(({ installed }) => installed.refs);
  const subject = skills.length === 1 ? (skills[0]?.id ?? '') : nameTargets(skills, discovery);
  return ok({ action: 'update', subject, refs, notes: [], edits: [...edits, ...locks.value], moves });
}
