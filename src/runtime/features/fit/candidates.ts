// The switches that a plan may use, which skills each one changes, and the order in which a plan resorts to them.

import { groupBy, memoizeWeak } from '../../model/collections.ts';
import type { Host } from '../../model/host.ts';
import { SWITCHES, type Switch, type SwitchIntent } from '../../model/intent.ts';
import type { Decision, SelectionContext, SkillSelectionReport } from '../../model/report.ts';
import { type Inventory, isBundled, realFileOf, type Skill } from '../../model/skill.ts';
import { NEVER_USED, type Usage } from '../../model/usage.ts';

/** One use of one of the host's switches. Here and in the rest of this folder, an index is a place in the inventory. */
export interface SwitchCandidate {
  action: Switch;
  index: number;
  ref: string;
  /** The plugin that it switches as a whole. */
  plugin?: string;
  /** The index of every skill that it changes. */
  affected: readonly number[];
  /** About how much of the budget it frees. This only sets an order. */
  frees: number;
}

/** An inventory, the settings file in which it would be changed, and the model that it is selected for. */
export interface FitScope {
  host: Host;
  inventory: Inventory;
  context: SelectionContext;
  layer?: string;
}

export interface SearchScope extends FitScope, Pick<Host, 'narrow'> {
  /** The indexes of the skills to get in full. */
  targets: readonly number[];
  /** What `selectWithoutLimit` gives, which tells who competes for room and what each whole entry costs. */
  unlimited: SkillSelectionReport;
}

export const isFull = (decision: Decision | undefined) => decision?.fit === 'full';

export const competesForRoom = (decision: Decision | undefined) =>
  decision?.reason === 'advertised' || decision?.reason === 'budget';

/** The selection with room for all, in which only a fixed cap on one entry or a setting still cuts anything. */
export const selectWithoutLimit = ({ host, context }: FitScope, inventory: Inventory) =>
  host.select(inventory, { ...context, contextWindow: 2 ** 32, isUnlimited: true });

/** One intent for all the candidates. It has a part for each action, in the order in which they first come. */
export function intentOf(
  { host, layer }: Pick<FitScope, 'host' | 'layer'>,
  candidates: readonly SwitchCandidate[],
): SwitchIntent {
  const [first = { action: 'enable' as const, refs: [] }, ...also] = Array.from(
    groupBy(candidates, ({ action }) => action),
    ([action, same]) => ({
      action,
      refs: same.map(({ ref }) => ref),
      // A skill with a switch of its own may still need its plugin on.
      wholePlugins: host.abilities.plugins && (action === 'enable' || same.some(({ plugin }) => plugin !== undefined)),
    }),
  );
  return { ...first, layer, also };
}

type SwitchState = Pick<Skill, 'enabled' | 'mode' | 'pinned'>;

const differs = (a: SwitchState, b: SwitchState) =>
  a.enabled !== b.enabled || a.mode !== b.mode || a.pinned !== b.pinned;

const isSwitched = ({ enabled, mode, pinned }: Skill, action: Switch) =>
  !differs({ enabled, mode, pinned }, { enabled, mode, pinned, ...SWITCHES[action] });

/** For an index, the skills that a host may switch along with one: those with its id or its file. It is among them. */
const relatedIn = memoizeWeak(({ skills }: Inventory) => {
  const ids = skills.map(({ id }) => id.toLowerCase());
  const files = skills.map((skill) => realFileOf(skill) || skill.ref);
  const byId = groupBy(skills.keys(), (index) => ids[index]);
  const byFile = groupBy(skills.keys(), (index) => files[index]);
  return (index: number) => {
    const sameId = byId.get(ids[index]) ?? [];
    const sameFile = byFile.get(files[index]) ?? [];
    return sameFile.length === 1 ? sameId : [...new Set([...sameId, ...sameFile])];
  };
});

/**
 * The candidates that make this switch on these skills, without those that the host would ignore or that an earlier one
 * covers. The host simulates unrelated skills together, so it is asked a few times and not once for each.
 */
export function findCandidates(scope: FitScope, action: Switch, indexes: readonly number[]): SwitchCandidate[] {
  const { host, inventory } = scope;
  const { skills } = inventory;
  const switchesPlugins = host.abilities.plugins && (action === 'enable' || action === 'disable');
  const found: SwitchCandidate[] = [];
  const covered = new Set<number>();

  /** Keeps those that take effect, each with the skills that it really changed. */
  function simulate(batch: readonly SwitchCandidate[]): void {
    const after = host.simulate(inventory, intentOf(scope, batch)).skills;
    for (const candidate of batch) {
      if (!isSwitched(after[candidate.index] as Skill, action)) continue;
      candidate.affected = candidate.affected.filter((index) => differs(skills[index] as Skill, after[index] as Skill));
      for (const index of candidate.affected) covered.add(index);
      found.push(candidate);
    }
  }

  const candidateAt = (index: number, affected: readonly number[], plugin?: string): SwitchCandidate => {
    return { action, index, ref: (skills[index] as Skill).ref, plugin, affected, frees: 0 };
  };
  const byPlugin = groupBy(
    indexes.filter((index) => !isSwitched(skills[index] as Skill, action)),
    (index) => skills[index]?.plugin,
  );
  for (const [plugin, [index = 0]] of switchesPlugins ? byPlugin : [])
    if (plugin !== undefined) simulate([candidateAt(index, [...skills.keys()], plugin)]);

  let waiting = (byPlugin.get(undefined) ?? []).map((index) => candidateAt(index, relatedIn(inventory)(index)));
  while (waiting.length > 0) {
    const claimed = new Set<number>();
    const byUnrelated = groupBy(waiting, ({ affected }) => {
      const isUnrelated = !affected.some((index) => claimed.has(index));
      if (isUnrelated) for (const index of affected) claimed.add(index);
      return isUnrelated;
    });
    simulate(byUnrelated.get(true) ?? []);
    waiting = (byUnrelated.get(false) ?? []).filter(({ index }) => !covered.has(index));
  }
  return found;
}

function roomFreed({ id, description }: Skill, decision: Decision, action: Switch): number {
  // It is used only after name-only, when the name is all that is left.
  if (action === 'user-only') return id.length;
  const isCutShort = decision.fit !== undefined && !isFull(decision);
  return (decision.cost ?? decision.needs ?? 0) + (isCutShort ? description.length : 0);
}

/**
 * Fills in what each candidate frees, and sorts them by uses in this project, then in all, then by the last use. Among
 * equals, the one that frees the most comes first.
 */
function leastMissedFirst(
  candidates: readonly SwitchCandidate[],
  skills: readonly Skill[],
  decisions: readonly Decision[],
  usage: Usage,
): SwitchCandidate[] {
  const weighed = candidates.map((candidate) => {
    const weights = { candidate, here: 0, count: 0, last: 0 };
    for (const index of candidate.affected) {
      const skill = skills[index] as Skill;
      const use = usage[skill.ref] ?? NEVER_USED;
      weights.here += (use.here ?? use).count;
      weights.count += use.count;
      weights.last = Math.max(weights.last, use.last ?? 0);
      candidate.frees += roomFreed(skill, decisions[index] as Decision, candidate.action);
    }
    return weights;
  });
  return weighed
    .sort((a, b) => a.here - b.here || a.count - b.count || a.last - b.last || b.candidate.frees - a.candidate.frees)
    .map(({ candidate }) => candidate);
}

/**
 * Every candidate that may make room, in tiers. A plan takes from a tier only if those before it are not enough, and
 * from its start. The user's unused skills go first, by each switch from the gentlest. Then the agent's bundled skills and
 * the used ones do. No candidate affects a skill in `kept`, apart from a target's pin.
 * It is a generator because most plans need only the first tiers.
 */
export function* candidateTiers(
  scope: SearchScope,
  kept: ReadonlySet<number>,
  usage: Usage = {},
): Generator<SwitchCandidate[]> {
  const { host, inventory, targets, unlimited } = scope;
  const { skills } = inventory;
  const { decisions } = unlimited;
  // A copy that a plugin shadows starts to take room when that plugin goes, unless the user has switched it off.
  const ofPlugins = new Set(skills.flatMap(({ ref, plugin }) => (plugin === undefined ? [] : ref)));
  const mayComeIn = ({ shadowedBy = '', enabled, mode }: Skill) =>
    ofPlugins.has(shadowedBy) && enabled && mode !== 'user-only';
  const rivals = [...skills.keys()].filter(
    (index) => !kept.has(index) && (competesForRoom(decisions[index]) || mayComeIn(skills[index] as Skill)),
  );

  function tier(action: Switch, indexes: readonly number[]) {
    const allowed = findCandidates(scope, action, indexes).filter(
      ({ affected }) => !affected.some((at) => kept.has(at)),
    );
    return leastMissedFirst(allowed, skills, decisions, usage);
  }

  function* tiersAmong(indexes: readonly number[]): Generator<SwitchCandidate[]> {
    let hidden = new Set<number>();
    if (host.abilities.modes) {
      yield tier('name-only', indexes);
      const userOnly = tier('user-only', indexes);
      yield userOnly;
      hidden = new Set(userOnly.flatMap(({ affected }) => affected));
    }
    // Disabling saves no more budget than user-only, so it is only for the skills that have no such switch.
    const rest = indexes.filter((index) => !hidden.has(index));
    yield tier('disable', rest);
  }

  if (host.abilities.pins) {
    yield findCandidates(scope, 'pin', targets);
    yield tier('unpin', rivals);
  }
  // One switch may cover related skills or a whole plugin, so all of those count as used if one is.
  const isValued = (skill: Skill) => isBundled(skill) || (usage[skill.ref]?.count ?? 0) > 0;
  const valuedPlugins = new Set(skills.filter(isValued).flatMap(({ plugin }) => plugin ?? []));
  const byValued = groupBy(
    rivals,
    (index) =>
      valuedPlugins.has(skills[index]?.plugin ?? '') ||
      relatedIn(inventory)(index).some((at) => competesForRoom(decisions[at]) && isValued(skills[at] as Skill)),
  );
  for (const valued of [false, true]) if (byValued.has(valued)) yield* tiersAmong(byValued.get(valued) ?? []);
}
