// Which skills a plan is for: the default targets, those that no switch can help, and the skills that targets load.
import fs from 'node:fs';
import path from 'node:path';
import type { LibraryView } from '../../catalog/view.ts';
import { simulateAll } from '../../catalog/what-if.ts';
import { readJournal } from '../../changes/journal.ts';
import { trashPath } from '../../changes/moves.ts';
import type { Environment } from '../../model/environment.ts';
import { type Decision, isCut, type Selection } from '../../model/report.ts';
import { describeOwner, type Skill } from '../../model/skill.ts';
import type { Usage } from '../../model/usage.ts';
import { readSkillBody } from '../invocation/dependencies.ts';
import { isKnown, resolveRequest } from '../invocation/invocable.ts';
import {
  competesForRoom,
  type FitScope,
  findCandidates,
  intentOf,
  type SwitchCandidate,
  selectWithoutLimit,
} from './candidates.ts';

export const RECENT_DAYS = 30;
const DAY_MS = 24 * 60 * 60 * 1000;

/** Skills whose folders were made less than this apart came in one copy, clone or checkout. */
const SAME_BATCH_MS = 2000;
/** More than this many at once are a collection, of which the user did not pick each one. */
const LARGEST_PICKED_BATCH = 5;

/** A skill that the plan is to get to the model in full. */
export interface FitTarget {
  index: number;
  ref: string;
  /** Only a `named` one may be switched on. */
  reason: 'named' | 'matched' | 'pinned' | 'used here' | 'used' | 'added';
}

export const isSwitchedOff = ({ valid, enabled, mode }: Skill) => valid && (!enabled || mode !== undefined);

/** When a folder or link was made, or 0 if that is unknown. Saving a skill leaves its folder as it is. */
function readAddedTime(folder: string): number {
  try {
    return fs.lstatSync(folder).birthtimeMs;
  } catch {
    return 0;
  }
}

/** A repair renames a skill by copying its folder. This gives, for each copy made since then, the original in the trash. */
function findRenamed(env: Environment, since: number): Map<string, string> {
  const journal = readJournal(env);
  const originals = new Map<string, string>();
  for (const { changeRow, isLatest, isUndone } of journal.history(({ skillFiles }) => skillFiles.length > 0)) {
    if (!isLatest || isUndone) continue;
    const { ts, action, moves = [] } = journal.readEntry(changeRow);
    if (ts < since) break;
    if (action !== 'repair') continue;
    for (const [at, { kind, path: copy }] of moves.entries()) {
      const next = moves[at + 1];
      if (kind === 'create' && next?.kind === 'trash') originals.set(copy, trashPath(env, next.other));
    }
  }
  return originals;
}

/** The skills that the user has added since then, alone or a few at a time. */
function findAdded(env: Environment, skills: readonly Skill[], since: number): Set<Skill> {
  const originals = findRenamed(env, since);
  // An update makes the folders of a plugin's and an agent's skills anew.
  const arrivals = skills
    .filter((skill) => !describeOwner(skill))
    .map((skill) => {
      const folder = path.dirname(skill.path);
      return { skill, time: readAddedTime(originals.get(folder) ?? folder) };
    })
    // An unknown time would otherwise pass for the first batch.
    .filter(({ time }) => time > 0)
    .sort((a, b) => a.time - b.time);
  const batches: (typeof arrivals)[] = [];
  for (const [at, arrival] of arrivals.entries()) {
    const gap = arrival.time - (arrivals[at - 1]?.time ?? Number.NEGATIVE_INFINITY);
    if (gap < SAME_BATCH_MS) batches.at(-1)?.push(arrival);
    else batches.push([arrival]);
  }
  // The first batch is the library itself, however small and new it is.
  const picked = batches.slice(1).filter(({ length }) => length <= LARGEST_PICKED_BATCH);
  return new Set(picked.flat().flatMap(({ skill, time }) => (time >= since ? skill : [])));
}

/**
 * The skills that are pinned, or were recently used or added. Uses in other projects count only where no skill that is
 * on was used in this one.
 */
export function findDefaultTargets(
  { env, inventory: { skills } }: LibraryView,
  usage: Usage,
  now: number,
  skipNew = false,
): FitTarget[] {
  const since = now - RECENT_DAYS * DAY_MS;
  const isUsed = ({ ref }: Skill) => (usage[ref]?.last ?? 0) >= since;
  const isUsedHere = (skill: Skill) => isUsed(skill) && (usage[skill.ref]?.here?.last ?? since) >= since;
  const hasUsesHere = skills.some((skill) => isUsedHere(skill) && !isSwitchedOff(skill));
  const hasUsesElsewhere = skills.some((skill) => isUsed(skill) && !isUsedHere(skill));
  const added = skipNew ? undefined : findAdded(env, skills, since);

  function reasonFor(skill: Skill): FitTarget['reason'] | undefined {
    if (skill.pinned) return 'pinned';
    if (isUsedHere(skill)) return hasUsesElsewhere ? 'used here' : 'used';
    if (isUsed(skill) && !hasUsesHere) return 'used';
    return added?.has(skill) ? 'added' : undefined;
  }
  return skills.flatMap((skill, index) => {
    const reason = reasonFor(skill);
    return reason ? { index, ref: skill.ref, reason } : [];
  });
}

export interface SwitchedOn extends Selection {
  switches: readonly SwitchCandidate[];
  /** The targets that now lack nothing but room. */
  targets: readonly FitTarget[];
  /** The decisions on the others, which no switch gets to the model in full. */
  beyondHelp: readonly Decision[];
}

/** A host gives a cause of its own for a cut that is not the budget's. */
const needsOnlyRoom = (decision: Decision | undefined) =>
  competesForRoom(decision) && !(decision?.cause !== undefined && isCut(decision));

/** Switches on the named targets that are off, in memory. */
export function switchOnNamed(scope: FitScope, wanted: readonly FitTarget[]): SwitchedOn {
  const named = wanted.filter(({ index, reason }) => reason === 'named' && scope.inventory.skills[index]?.valid);
  const switches = findCandidates(
    scope,
    'enable',
    named.map(({ index }) => index),
  );
  const inventory =
    switches.length > 0 ? simulateAll(scope.host, scope.inventory, intentOf(scope, switches)) : scope.inventory;
  const report = selectWithoutLimit(scope, inventory);
  const targets = wanted.filter(({ index }) => needsOnlyRoom(report.decisions[index]));
  const beyondHelp = wanted
    .map(({ index }) => report.decisions[index] as Decision)
    .filter((one) => !needsOnlyRoom(one));
  if (beyondHelp.length === 0 || switches.length === 0) return { inventory, report, switches, targets, beyondHelp };

  // Start again without those, so that nothing is switched on in vain.
  const rest = switchOnNamed(scope, targets);
  return { ...rest, beyondHelp: [...beyondHelp, ...rest.beyondHelp] };
}

export interface Dependencies {
  /** The refs of all that the skills load with `!$`, at any depth. */
  refs: ReadonlySet<string>;
  /** A sentence for each that cannot load. */
  broken: readonly string[];
}

/** Unlike the loading of a message, this goes on past a cycle or a missing skill, since the rest is still needed. */
export async function readDependencies(selection: Selection, skills: readonly Skill[]): Promise<Dependencies> {
  const refs = new Set<string>();
  const broken: string[] = [];
  const reached = new Map(skills.map((skill) => [skill.ref, skill]));
  for (const skill of reached.values()) {
    const read = skill.bodiless ? undefined : await readSkillBody(skill, (name) => isKnown(selection, name));
    if (read && !read.ok) broken.push(read.message);
    for (const name of new Set(read?.ok ? read.value.dependencies.map((dependency) => dependency.name) : [])) {
      const found = resolveRequest(selection, name);
      if (!found.ok) broken.push(`${skill.id} needs ${name}, which does not load: ${found.message}`);
      else {
        refs.add(found.value.ref);
        reached.set(found.value.ref, found.value);
      }
    }
  }
  return { refs, broken };
}
