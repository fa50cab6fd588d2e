// Plans the two ways to get some skills to the model in full, by switches or by a larger budget, and applies either.
import { isDeepStrictEqual } from 'node:util';
import { explain } from '../../catalog/explain.ts';
import { type SkillRow, skillRows } from '../../catalog/rows.ts';
import { type LibraryView, readView } from '../../catalog/view.ts';
import { simulateAll } from '../../catalog/what-if.ts';
import type { CommitResult, PlannedChange } from '../../changes/commit.ts';
import { applyIntent, applyPlan } from '../../hosts/apply.ts';
import { whyUnsupported } from '../../hosts/switch-requests.ts';
import type { SwitchIntent } from '../../model/intent.ts';
import type { Plan } from '../../model/plan.ts';
import { nameTargets } from '../../model/plan.ts';
import type { Decision, Selection, SkillSelectionReport } from '../../model/report.ts';
import { ok, type Refusal, type Result, refuse, refuseFor } from '../../model/result.ts';
import { blockingFault, type Skill } from '../../model/skill.ts';
import type { Usage } from '../../model/usage.ts';
import {
  adviseBudgetChange,
  type BudgetAdvice,
  type BudgetChange,
  measureShortfall,
  planBudgetChange,
  type Shortfall,
  settingsForDescriptions,
} from './budget.ts';
import { candidateTiers, competesForRoom, intentOf, isFull, type SwitchCandidate } from './candidates.ts';
import { searchSwitches } from './search.ts';
import { type FitTarget, findDefaultTargets, isSwitchedOff, readDependencies, switchOnNamed } from './targets.ts';

export interface FitRequest {
  /** Without any, the targets are the skills that are pinned, or were recently used or added. */
  refs?: readonly string[];
  /**
   * Those of `refs` that the user named one by one. Only they are switched on, and the request is refused if one is
   * beyond help. By default, all.
   */
  named?: readonly string[];
  /** Absent where it is unknown. */
  usage?: Usage;
  now: number;
  /** Being new does not make a skill a target. */
  skipNew?: boolean;
  layer?: string;
}

export interface SwitchPlan {
  /** None where every target is whole already. */
  switches: readonly SwitchCandidate[];
  intent: SwitchIntent;
  /** The host's selection with the switches made. */
  after: SkillSelectionReport;
  plan: Plan;
}

export interface Fit {
  view: LibraryView;
  request: FitRequest;
  /** None where nothing tells which skills matter. */
  targets: readonly FitTarget[];
  /** Skills that would be targets, but that no switch gets to the model in full. */
  leftOut: readonly Decision[];
  /** Skills that would be targets, but that the user has switched off and did not name. */
  keptOff: readonly Decision[];
  /** Refs that the targets load, and a sentence for each dependency that does not load. */
  dependencies: readonly string[];
  broken: readonly string[];
  /** Absent where no switches are enough. */
  bySwitches?: SwitchPlan;
  /** Why none are. Absent too where the host sends no descriptions until `byBudget` is made. */
  shortfall?: Shortfall;
  /** Absent where the switches give nothing up, and where no setting helps. */
  byBudget?: BudgetChange;
  /** In its place, where skilltop cannot write the setting. */
  byHand?: BudgetAdvice;
}

export const givesUp = ({ action }: SwitchCandidate) => action !== 'enable' && action !== 'pin';

const indexesOf = (targets: readonly FitTarget[]) => targets.map(({ index }) => index);

const skillsAt = ({ inventory }: Selection, targets: readonly FitTarget[]) =>
  targets.map(({ index }) => inventory.skills[index] as Skill);

function wantedTargets(view: LibraryView, request: FitRequest): Result<FitTarget[]> {
  if (!request.refs?.length) return ok(findDefaultTargets(view, request.usage ?? {}, request.now, request.skipNew));
  const [refs, named] = [new Set(request.refs), new Set(request.named ?? request.refs)];
  const targets = view.inventory.skills.flatMap(({ ref }, index): FitTarget[] =>
    refs.has(ref) ? [{ index, ref, reason: named.has(ref) ? 'named' : 'matched' }] : [],
  );
  return targets.length < refs.size ? refuse('not_found', 'One of the targets is no longer there.') : ok(targets);
}

/** The ways to get the targets to the model in full. Writes nothing. */
export async function planFit(view: LibraryView, request: FitRequest): Promise<Result<Fit>> {
  const { host, inventory, report } = view;
  const { layer } = request;
  const unsupported = whyUnsupported(host, { action: 'enable', refs: [], layer });
  if (unsupported) return refuse('unsupported', unsupported);
  const fault = blockingFault(inventory);
  if (fault) return refuseFor(fault);
  const found = wantedTargets(view, request);
  if (!found.ok) return found;

  const staysOff = ({ index, reason }: FitTarget) =>
    reason !== 'named' && isSwitchedOff(inventory.skills[index] as Skill);
  const wanted = found.value.filter((target) => !staysOff(target));
  const keptOff = found.value.filter(staysOff).map(({ index }) => report.decisions[index] as Decision);
  if (wanted.length === 0 && request.refs?.length)
    return refuse('no_targets', 'Every match is switched off. To switch one on and make room for it, name it.');
  const planned = await planSwitches(view, request, wanted);
  if (planned.ok) {
    const { targets, bySwitches } = planned.value;
    const isWorthOffering = targets.length === 0 || !bySwitches || bySwitches.switches.some(givesUp);
    const byBudget = isWorthOffering ? await planBudgetChange(view, indexesOf(targets), layer) : undefined;
    const byHand = isWorthOffering ? adviseBudgetChange(view, indexesOf(targets)) : undefined;
    return ok({ view, request, keptOff, ...planned.value, byBudget, byHand });
  }

  // While the host sends no descriptions, every target is beyond the help of switches, but not of a setting.
  const targets = wanted.filter(({ index }) => competesForRoom(report.decisions[index]));
  const needsSetting = planned.reason === 'beyond_help' && Object.keys(settingsForDescriptions(view)).length > 0;
  const hasAllNamed = wanted.every((target) => target.reason !== 'named' || targets.includes(target));
  const byBudget = needsSetting && hasAllNamed && (await planBudgetChange(view, indexesOf(targets), layer));
  return byBudget
    ? ok({ view, request, targets, leftOut: [], keptOff, dependencies: [], broken: [], byBudget })
    : planned;
}

async function planSwitches(
  view: LibraryView,
  { usage, layer, refs }: FitRequest,
  wanted: readonly FitTarget[],
): Promise<Result<Omit<Fit, 'view' | 'request' | 'keptOff'>>> {
  const { host, context } = view;
  const on = switchOnNamed({ host, context, layer, inventory: view.inventory }, wanted);
  const { targets, beyondHelp: leftOut } = on;
  const named = new Set(wanted.flatMap(({ ref, reason }) => (reason === 'named' ? ref : [])));
  // Default targets are only a guess, so it is no failure if none of them can be helped.
  const hasNone = targets.length === 0 && (refs?.length || Object.keys(settingsForDescriptions(view)).length > 0);
  const refused = leftOut.find(({ ref }) => hasNone || named.has(ref));
  if (refused) return whyBeyondHelp(view, refused, layer);

  // A target that is left out is still wanted, so it and its dependencies keep what they have.
  const loadable = skillsAt(on, wanted).filter(({ valid, shadowedBy }) => valid && !shadowedBy);
  const { refs: needed, broken } = await readDependencies(on, loadable);
  const kept = new Set(indexesOf(wanted));
  for (const [index, { ref }] of on.inventory.skills.entries()) if (needed.has(ref)) kept.add(index);
  const known = { targets, leftOut, dependencies: [...needed], broken };

  const { narrow } = host;
  const scope = {
    host,
    context,
    layer,
    inventory: on.inventory,
    targets: indexesOf(targets),
    unlimited: on.report,
    narrow,
  };
  const room =
    view.report.budget === null
      ? { switches: [], isEnough: true }
      : searchSwitches(scope, candidateTiers(scope, kept, usage));
  if (!room.isEnough) {
    const fault = await faultInLayer(view, layer);
    if (fault) return fault;
    const shortfall = measureShortfall(scope, room.switches);
    const spare = shortfall.staying.find(({ ref }) => !needed.has(ref) && !wanted.some((target) => target.ref === ref));
    return ok({ ...known, shortfall: { ...shortfall, refusal: spare && (await whyItStays(view, spare, layer)) } });
  }

  const switches = [...on.switches, ...room.switches];
  const verified = await verifySwitches(view, targets, { switches, intent: intentOf(scope, switches) });
  return verified.ok ? ok({ ...known, bySwitches: verified.value }) : verified;
}

/** Runs the host's selection on the whole library with the switches made, and has its writer plan them. */
async function verifySwitches(
  view: LibraryView,
  targets: readonly FitTarget[],
  { switches, intent }: Pick<SwitchPlan, 'switches' | 'intent'>,
): Promise<Result<SwitchPlan>> {
  const { host, env, discovery, inventory, context } = view;
  const after = switches.length > 0 ? host.select(simulateAll(host, inventory, intent), context) : view.report;
  const lacking = targets.find(({ index }) => !isFull(after.decisions[index]));
  if (lacking) return refuse('no_effect', `These switches would not get ${lacking.ref} to the model in full.`);
  const planned =
    switches.length > 0 ? await host.plan(env, discovery, intent) : ok({ refs: [], notes: [], edits: [] });
  if (!planned.ok) return planned;
  const plan = { ...planned.value, action: 'fit', subject: nameTargets(skillsAt(view, targets), discovery) };
  return ok({ switches, intent, after, plan });
}

/** Where the settings file cannot be written, no switch has any effect. That is then the cause to give. */
async function faultInLayer({ host, env, discovery }: LibraryView, layer?: string): Promise<Refusal | undefined> {
  const planned = await host.plan(env, discovery, { action: 'enable', refs: [], layer });
  return planned.ok || planned.reason === 'no_effect' ? undefined : planned;
}

/** A host may refuse to switch only some skills, such as those of a project that it does not trust. */
async function whyItStays({ host, env, discovery }: LibraryView, { id, ref }: Decision, layer?: string) {
  const planned = await host.plan(env, discovery, { action: 'disable', refs: [ref], layer });
  return planned.ok ? undefined : { ...planned, message: `${id} cannot be switched off. ${planned.message}` };
}

async function whyBeyondHelp(view: LibraryView, decision: Decision, layer?: string): Promise<Refusal> {
  const { host, env, discovery } = view;
  const row = skillRows(view).find(({ key }) => key === decision.ref) as SkillRow;
  const because = (why: string) =>
    refuse('beyond_help', `No switch gets ${row.key} to the model in full. ${why}`.trim());
  if (isSwitchedOff(row.skill)) {
    const intent = { action: 'enable', refs: [row.key], wholePlugins: host.abilities.plugins, layer } as const;
    const planned = await host.plan(env, discovery, intent);
    if (!planned.ok) return because(planned.message);
  }
  const { cause, remedy = '' } = decision.cause ? decision : explain(view, { ...row, decision }, true);
  return because(`${cause} ${remedy}`);
}

/** All of a selection that depends on the settings. */
const outcomeOfSettings = ({ inventory, report }: Selection) => [
  report.budget,
  inventory.skills.map(({ enabled, mode, pinned }) => `${enabled} ${mode} ${pinned}`),
  report.decisions.map(({ reason, rank, cost }) => `${reason} ${rank} ${cost}`),
];

/** A plan as the step that applying it would be. */
const stepOf = ({ host, env: { project, options } }: LibraryView, plan: Plan): PlannedChange => {
  return { ...plan, host: host.id, type: 'change', project, options };
};

const notApplied = (view: LibraryView, plan: Plan): CommitResult => ok({ ...stepOf(view, plan), done: false });

/** Makes the switches as one change, if they are still the plan under the settings as they are by then. */
export async function applySwitches(fit: Fit, chosen: SwitchPlan, dryRun = false): Promise<CommitResult> {
  const { view } = fit;
  if (dryRun) return notApplied(view, chosen.plan);
  async function planAgain(): Promise<Result<Plan>> {
    const present = readView(view, view.discovery);
    if (isDeepStrictEqual(outcomeOfSettings(present), outcomeOfSettings(view))) {
      const verified = await verifySwitches(present, fit.targets, chosen);
      return verified.ok ? ok(verified.value.plan) : verified;
    }
    const again = await planFit(present, fit.request);
    const renewed = again.ok ? again.value.bySwitches : undefined;
    if (renewed && isDeepStrictEqual(renewed.intent, chosen.intent)) return ok(renewed.plan);
    return refuse('conflict', 'Nothing was changed: the settings have changed since the plan. Run fit again.');
  }
  return applyPlan({ host: view.host.id }, view.env, planAgain);
}

export const applyBudgetChange = async ({ view }: Fit, { plan, intent }: BudgetChange, dryRun = false) =>
  dryRun ? notApplied(view, plan) : applyIntent(view.host, view.env, view.discovery, intent);
