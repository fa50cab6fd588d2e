import { span } from '../../components/line.ts';
import { BLANK, type Paragraph } from '../../components/prose.ts';
import { fittingOf } from '../../runtime/catalog/tuning.ts';
import { effectBetween } from '../../runtime/catalog/what-if.ts';
import type { Switch } from '../../runtime/changes/plan.ts';
import { groupBy } from '../../runtime/collections.ts';
import type { BudgetChange, Shortfall } from '../../runtime/fit/budget.ts';
import { isFull, type SwitchCandidate } from '../../runtime/fit/candidates.ts';
import { type Fit, givesUp, type SwitchPlan, stepOf } from '../../runtime/fit/fit.ts';
import { RECENT_DAYS } from '../../runtime/fit/targets.ts';
import { describeEffect } from '../../runtime/model/effect.ts';
import {
  type Decision,
  formatWindow,
  isCut,
  overflows,
  type SkillSelectionReport,
  UNIT_WORDS,
} from '../../runtime/model/report.ts';
import { STATUS_WORDS } from '../../runtime/model/row.ts';
import { counted, formatNumber, listed, sentence } from '../../runtime/wording.ts';
import { assignments } from './budget-notes.ts';
import { describeFiles, describeNotes } from './change.ts';

const MOST_NAMES = 12;

const SWITCH_WORDS: Record<Switch, string> = {
  enable: 'Switch on',
  pin: 'Pin',
  unpin: 'Unpin',
  'name-only': 'Name only',
  'user-only': 'User only',
  disable: 'Switch off',
};

const labelled = (label: string, text: string, tone?: Paragraph['tone']): Paragraph => ({
  lead: span(label.padEnd(12), 'dim'),
  text,
  tone,
});

const idsOf = (decisions: readonly Decision[], most?: number) =>
  listed(
    decisions.map(({ id }) => id),
    most,
  );

const targetsIn = ({ targets }: Fit, { decisions }: SkillSelectionReport) =>
  targets.map(({ index }) => decisions[index] as Decision);

export const targetsInFull = (fit: Fit, report: SkillSelectionReport) => targetsIn(fit, report).filter(isFull).length;

/** "3 pinned, 12 used and 1 added in the last 30 days". Empty where the user chose the targets. */
function describeReasons({ targets }: Fit): string {
  const groups = groupBy(targets, ({ reason }) => reason);
  const reasons = (['pinned', 'used here', 'used', 'added'] as const).filter((reason) => groups.has(reason));
  const parts = reasons.map((reason) => `${formatNumber(groups.get(reason)?.length ?? 0)} ${reason}`);
  return listed(parts, 4) + (reasons.some((reason) => reason !== 'pinned') ? ` in the last ${RECENT_DAYS} days` : '');
}

function describeTargets(fit: Fit, mostNames: number): Paragraph[] {
  const parts = [describeReasons(fit), idsOf(targetsIn(fit, fit.view.report), mostNames)].filter(Boolean);
  return parts.length > 0 ? [labelled('Targets', parts.join(': '))] : [];
}

/** What the user should know of the targets, whichever change they choose. */
function targetNotes({ leftOut, keptOff, broken }: Fit): string[] {
  const why = ({ reason, cause }: Decision) =>
    reason === 'advertised' ? cause : `Status: ${STATUS_WORDS[reason]}. No switch changes that.`;
  return [
    ...(keptOff.length > 0 ? [`Not switched on, since you did not name them: ${idsOf(keptOff)}.`] : []),
    ...Array.from(groupBy(leftOut, why), ([cause, same]) => {
      const refs = same.map(({ ref }) => ref);
      return `Left out of the targets: ${listed(refs)}. ${cause}`;
    }),
    ...broken.slice(0, MOST_NAMES),
  ];
}

export function fitNotes(fit: Fit): string[] {
  const { bySwitches, request, view } = fit;
  if (!bySwitches?.switches.some(givesUp)) return targetNotes(fit);
  return [
    ...targetNotes(fit),
    'The switches leave no room to spare, so fit again after you add a skill.',
    ...(request.usage ? [] : [`${view.host.label} has no record of use here, so the costliest go first.`]),
  ];
}

const warnings = (notes: readonly string[]) => notes.map((text): Paragraph => ({ text, tone: 'warn' }));

function namesOfSwitches({ view, request }: Fit, switches: readonly SwitchCandidate[], mostNames: number): string {
  const { skills } = view.inventory;
  const nameOf = ({ index, plugin }: SwitchCandidate) => (plugin ? `all of ${plugin}` : (skills[index]?.id ?? ''));
  const usesOf = ({ affected }: SwitchCandidate) =>
    affected.reduce((sum, index) => sum + (request.usage?.[skills[index]?.ref ?? '']?.count ?? 0), 0);
  // Those that the user is likeliest to miss come first, so that a shortened list still names them.
  const names = switches
    .map((candidate) => ({ candidate, uses: usesOf(candidate) }))
    .sort((a, b) => Number(!a.candidate.plugin) - Number(!b.candidate.plugin) || b.uses - a.uses)
    .map(({ candidate, uses }) => nameOf(candidate) + (uses > 0 ? ` (${counted(uses, 'use')})` : ''));
  return listed(names, mostNames);
}

function describeCatalog(fit: Fit, report: SkillSelectionReport): string {
  const { advertisedCount, omittedCount, used, budget, unit, decisions } = report;
  const cut = decisions.filter(isCut).length;
  const catalog = [
    counted(advertisedCount, 'entry', 'entries') + (cut > 0 ? ` (${formatNumber(cut)} cut)` : ''),
    ...(omittedCount > 0 ? [`${formatNumber(omittedCount)} left out`] : []),
    `${formatNumber(used)}${budget === null ? '' : ` of ${formatNumber(budget)}`} ${UNIT_WORDS[unit]}`,
  ].join(', ');
  if (fit.targets.length === 0) return catalog;
  return `${formatNumber(targetsInFull(fit, report))} of ${counted(fit.targets.length, 'target')} in full; ${catalog}`;
}

const describeCost = ({ tokens, tokensBefore }: BudgetChange) =>
  `about ${formatNumber(tokens)} tokens a request, ${tokens > tokensBefore ? 'up from' : 'against'} ${formatNumber(tokensBefore)} now`;

/** The budget change in a line or two, to stand beside the switches. `how` says how to choose it. */
function offerBudget({ byBudget, view }: Fit, how: string): Paragraph[] {
  if (byBudget) {
    const text = `Switch nothing, and set ${assignments(byBudget.intent.values)}: ${describeCost(byBudget)}. ${how}`;
    return [labelled('Or', text.trim(), 'accent')];
  }
  return view.host.tuning && fittingOf(view) ? [labelled('Or', 'No change of the budget alone would do.', 'dim')] : [];
}

/** The targets, the switches, the catalog before and after, and the budget change that would do instead. */
export function describeSwitches(
  fit: Fit,
  chosen: SwitchPlan,
  howToRaise?: string,
  mostNames = MOST_NAMES,
): Paragraph[] {
  const { view, dependencies } = fit;
  const { switches, after } = chosen;
  const [targets, notes] = [describeTargets(fit, mostNames), warnings(fitNotes(fit))];
  if (switches.length === 0)
    return [...targets, ...notes, { text: 'Every target reaches the model in full. There is nothing to change.' }];
  return [
    ...targets,
    ...(dependencies.length > 0 ? [labelled('They need', listed(dependencies, mostNames))] : []),
    ...Array.from(
      groupBy(switches, ({ action }) => action),
      ([action, same]) =>
        labelled(SWITCH_WORDS[action], `${formatNumber(same.length)}: ${namesOfSwitches(fit, same, mostNames)}`),
    ),
    labelled('Before', describeCatalog(fit, view.report)),
    labelled('After', describeCatalog(fit, after), 'good'),
    ...(howToRaise !== undefined && switches.some(givesUp) ? offerBudget(fit, howToRaise) : []),
    ...notes,
  ];
}

/** The targets, the setting and its cost, and the catalog before and after. */
export function describeBudgetChange(fit: Fit, change: BudgetChange, mostNames = MOST_NAMES): Paragraph[] {
  const isPartial = targetsInFull(fit, change.after) < fit.targets.length;
  return [
    ...describeTargets(fit, mostNames),
    labelled('Setting', assignments(change.intent.values)),
    labelled('Cost', sentence(describeCost(change))),
    labelled('Before', describeCatalog(fit, fit.view.report)),
    labelled('After', describeCatalog(fit, change.after), isPartial ? undefined : 'good'),
    ...warnings([...targetNotes(fit), ...(isPartial ? ['After this, fit again to make room for the rest.'] : [])]),
  ];
}

/** What a change does to the catalog, its notes and its file. */
export const describeConsequences = ({ view }: Fit, { plan, after }: SwitchPlan | BudgetChange): Paragraph[] => [
  BLANK,
  { text: sentence(`with this change, ${describeEffect(effectBetween(view.report, after), 6)}`) },
  ...describeNotes(view.env, stepOf(view, plan)),
  ...describeFiles(view.env, view.host.id, plan),
];

/** Where nothing tells which skills matter: how the catalog stands, and `howToChoose` some if it is short of room. */
export function describeNoTargets(fit: Fit, howToChoose: string): Paragraph[] {
  const { view, request, byBudget } = fit;
  const catalog = byBudget
    ? []
    : [labelled('Catalog', describeCatalog(fit, view.report)), ...warnings(targetNotes(fit))];
  if (!overflows(view.report)) return [{ text: 'The budget cuts nothing. There is nothing to change.' }, ...catalog];
  const why = request.usage
    ? `No skill that is on was used in the last ${RECENT_DAYS} days`
    : `${view.host.label} has no record of use here`;
  const text = `${why}, so choose the skills that matter most. ${howToChoose}`;
  if (!byBudget) return [{ text }, ...catalog];
  return [{ text }, { text: `Or raise the budget for ${overflows(byBudget.after) ? 'more of them' : 'all'}:` }];
}

function describeShortfall(fit: Fit, shortfall: Shortfall, howToChoose: string): (string | false | undefined)[] {
  const { lacking, staying, budget, unit, needed, window, values } = shortfall;
  const reasons = describeReasons(fit);
  const ways = [
    ...(values ? [`the setting ${assignments(values)}`] : []),
    ...(window ? [`a window of ${formatWindow(window)}`] : []),
  ];
  const amount = needed === undefined ? undefined : `A budget of ${formatNumber(needed)} would do`;
  const remedy =
    ways.length > 0
      ? `${amount ?? 'A larger budget would do'}, as with ${ways.join(', or ')}.`
      : `${amount ? `${amount}, but no` : 'No'} window or setting of ${fit.view.host.label} gives enough.`;
  return [
    `No plan fits ${counted(fit.targets.length, 'target')}${reasons && ` (${reasons})`} in ${formatNumber(budget)} ${UNIT_WORDS[unit]}.`,
    `Even with all else given up, ${idsOf(lacking)} would not be whole.`,
    lacking.find(({ cause }) => cause)?.cause,
    staying.length > 0 && `${idsOf(staying)} must stay: a target needs it, or it has no switch that works alone.`,
    // The budget change is shown next, and needs nothing else given up.
    !fit.byBudget && remedy,
    reasons ? howToChoose : 'Choose fewer targets, or shorten their descriptions.',
  ];
}

/** Why no switches are enough, and what would do. */
export function describeNoSwitches(fit: Fit, howToChoose: string): Paragraph[] {
  const texts = fit.shortfall
    ? describeShortfall(fit, fit.shortfall, howToChoose)
    : [`No switch helps while ${fit.view.host.label} sends no descriptions.`];
  return [{ text: texts.filter(Boolean).join(' ') }];
}
