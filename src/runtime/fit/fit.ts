import { isDeepStrictEqual } from 'node:util';
import { explain } from '../catalog/explain.ts';
import type { Decision, Selection, SkillSelectionReport } from '../catalog/report.ts';
import { type SkillRow, skillRows } from '../catalog/rows.ts';
import { type LibraryView, viewOf } from '../catalog/view.ts';
import { supposeAll } from '../catalog/what-if.ts';
import { applyPlan, planIntent, unsupportedBy } from '../changes/apply.ts';
import type { Outcome } from '../changes/commit.ts';
import type { Plan, SwitchIntent } from '../changes/plan.ts';
import { refusalOf } from '../changes/settings-edit.ts';
import { subjectOf } from '../changes/targets.ts';
import { blockingFault, type Skill } from '../model/skill.ts';
import { ok, type Refusal, type Result, refuse } from '../result.ts';
import type { Usage } from '../usage/types.ts';
import { defaultTargets, type Merit, RECENT_DAYS } from './defaults.ts';
import { type Flip, intentOf } from './flips.ts';
import { needsOf } from './needs.ts';
import { makeRoom, switchOn } from './planner.ts';
import type { Shortfall } from './shortfall.ts';
import { isFull } from './trials.ts';

export interface FitRequest {
  /** Without any, the targets are the skills pinned, used or added of late. */
  refs?: readonly string[];
  /** Those of them that the user named one by one, for which a plan is refused if they are beyond help. By default, all. */
  named?: readonly string[];
  /** Absent where it is unknown. */
  usage?: Usage;
  now: number;
  /** Being new does not make a skill a target. */
  skipNew?: boolean;
  layer?: string;
}

interface Aim {
  view: LibraryView;
  request: FitRequest;
  /** Indexes in the inventory. */
  targets: readonly number[];
  /** By ref, why each default target is one. */
  merits?: ReadonlyMap<string, Merit>;
  /** Targets that no switch gets to the model in full. */
  leftOut: readonly Decision[];
  /** Refs that the targets load, and a sentence for each dependency that does not load. */
  dependencies: readonly string[];
  broken: readonly string[];
}

export interface Fit extends Aim {
  /** None where every target is whole already. */
  flips: readonly Flip[];
  intent: SwitchIntent;
  /** The host's selection with the plan made. */
  after: SkillSelectionReport;
  plan: Plan;
  shortfall?: undefined;
}

export interface Misfit extends Aim {
  shortfall: Shortfall;
}

/** A plan that gets the targets to the model in full, or why there is none. Writes nothing. */
export async function planFit(view: LibraryView, request: FitRequest): Promise<Result<Fit | Misfit>> {
  const { host, inventory, context } = view;
  const { refs, usage, layer } = request;
  const unsupported = unsupportedBy(host, { action: 'enable', refs: [], layer });
  if (unsupported) return refuse('unsupported', unsupported);
  const fault = blockingFault(inventory);
  if (fault) return refusalOf(fault);
  if (!refs?.length && !usage)
    return refuse('no_targets', `Usage is unknown for ${host.label}, so name the skills that must reach the model.`);

  const merits = refs?.length ? undefined : defaultTargets(inventory.skills, usage ?? {}, request.now, request.skipNew);
  const wanted = new Set(merits?.keys() ?? refs);
  if (wanted.size === 0) {
    const ways = request.skipNew ? 'pinned or used' : 'pinned, used or added';
    return refuse('no_targets', `No skill was ${ways} in the last ${RECENT_DAYS} days, so name the targets.`);
  }
  const indexesOf = (some: ReadonlySet<string>) =>
    inventory.skills.flatMap(({ ref }, index) => (some.has(ref) ? index : []));
  const aimedAt = indexesOf(wanted);
  if (aimedAt.length < wanted.size) return refuse('not_found', 'One of the targets is no longer there.');

  const on = switchOn(view, aimedAt, layer);
  const { targets, beyondHelp: leftOut } = on;
  const insisted = new Set(request.named ?? refs);
  const hopeless = leftOut.find(({ ref }) => targets.length === 0 || insisted.has(ref));
  if (hopeless) return whyBeyondHelp(view, hopeless, layer);

  // A target that is left out is still wanted, so it and what it needs keep what they have.
  const needs = await needsOf(
    on,
    skillsAt(on, aimedAt).filter(({ valid, shadowedBy }) => valid && !shadowedBy),
  );
  const aim = { view, request, targets, merits, leftOut, dependencies: [...needs.refs], broken: needs.broken };
  const { narrow } = await host.writer();
  const bench = { host, inventory: on.inventory, context, layer, targets, narrow };
  const room =
    view.report.budget === null ? [] : makeRoom(bench, new Set([...aimedAt, ...indexesOf(needs.refs)]), usage);
  if (!Array.isArray(room)) return (await faultInLayer(view, layer)) ?? ok({ ...aim, shortfall: room });

  const flips = [...on.flips, ...room];
  const intent = intentOf(bench, flips);
  const proved = await prove(view, { targets, flips, intent });
  return proved.ok ? ok({ ...aim, flips, intent, ...proved.value }) : proved;
}

/** Makes the plan as one change, if it still holds under the settings as they are by then. */
export async function applyFit(fit: Fit, dryRun = false): Promise<Outcome> {
  const { view } = fit;
  const { project, options } = view.env;
  if (dryRun) return ok({ ...fit.plan, host: view.host.id, type: 'change', project, options, done: false });
  async function planAgain(): Promise<Result<Plan>> {
    const present = viewOf(view, view.discovery);
    if (isDeepStrictEqual(standingOf(present), standingOf(view))) {
      const proved = await prove(present, fit);
      return proved.ok ? ok(proved.value.plan) : proved;
    }
    const again = await planFit(present, fit.request);
    if (again.ok && !again.value.shortfall && isDeepStrictEqual(again.value.intent, fit.intent))
      return ok(again.value.plan);
    return refuse('conflict', 'Nothing was changed: the settings have changed since the plan. Run fit again.');
  }
  return applyPlan({ host: view.host.id }, view.env, planAgain);
}

const skillsAt = ({ inventory }: Selection, indexes: readonly number[]) =>
  indexes.map((index) => inventory.skills[index] as Skill);

/** All that settings decide. */
const standingOf = ({ inventory, report }: Selection) => [
  report.budget,
  inventory.skills.map(({ enabled, mode, pinned }) => `${enabled} ${mode} ${pinned}`),
  report.decisions.map(({ reason, rank, cost }) => `${reason} ${rank} ${cost}`),
];

/** Runs the host's selection on the whole library with the switches made, and has its writer plan them. */
async function prove(
  view: LibraryView,
  { targets, flips, intent }: Pick<Fit, 'targets' | 'flips' | 'intent'>,
): Promise<Result<Pick<Fit, 'after' | 'plan'>>> {
  const { host, env, discovery, inventory, context } = view;
  const after = flips.length > 0 ? host.select(supposeAll(host, inventory, intent), context) : view.report;
  const lacking = targets.map((index) => after.decisions[index] as Decision).find((one) => !isFull(one));
  if (lacking) return refuse('no_effect', `These switches would not get ${lacking.ref} to the model in full.`);
  const described = { action: 'fit', subject: subjectOf(skillsAt(view, targets), discovery) };
  if (flips.length === 0) return ok({ after, plan: { ...described, refs: [], notes: [], edits: [] } });
  const planned = await planIntent(host, env, discovery, intent);
  return planned.ok ? ok({ after, plan: { ...planned.value, ...described } }) : planned;
}

/** A file that cannot be written makes every switch look idle. */
async function faultInLayer({ host, env, discovery }: LibraryView, layer?: string): Promise<Refusal | undefined> {
  const planned = await planIntent(host, env, discovery, { action: 'enable', refs: [], layer });
  return planned.ok || planned.reason === 'no_effect' ? undefined : planned;
}

async function whyBeyondHelp(view: LibraryView, decision: Decision, layer?: string): Promise<Refusal> {
  const { host, env, discovery } = view;
  const row = skillRows(view).find(({ key }) => key === decision.ref) as SkillRow;
  const told = (why: string) => refuse('beyond_help', `No switch gets ${row.key} to the model in full. ${why}`.trim());
  if (row.skill.valid && (!row.skill.enabled || row.skill.mode)) {
    const intent = { action: 'enable', refs: [row.key], wholePlugins: host.abilities.plugins, layer } as const;
    const planned = await planIntent(host, env, discovery, intent);
    if (!planned.ok) return told(planned.message);
  }
  const { cause, remedy = '' } = decision.cause ? decision : explain(view, { ...row, decision }, true);
  return told(`${cause} ${remedy}`);
}
