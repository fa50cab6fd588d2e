// What fit has found, in words: its targets, the ways to make room for them, or why there is none.

import { span } from '../../components/line.ts';
import type { Paragraph } from '../../components/prose.ts';
import { BLANK } from '../../components/prose.ts';
import { groupBy } from '../../runtime/model/collections.ts';
import { describeEffect } from '../../runtime/model/effect.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import type { Decision } from '../../runtime/model/report.ts';
import { formatWindow, UNIT_WORDS } from '../../runtime/model/report.ts';
import { VERDICT_WORDS } from '../../runtime/model/row.ts';
import { counted, formatNumber, listed, sentence } from '../../runtime/model/wording.ts';
import type { ChangeReport } from '../../runtime/session/changes.ts';
import type { BudgetOption, FitCatalog, FitReport, Shortfall, SwitchOption } from '../../runtime/session/fit.ts';
import type { Switch } from '../../runtime/session/requests.ts';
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

const idsOf = (skills: readonly { id: string }[], most?: number) =>
  listed(
    skills.map(({ id }) => id),
    most,
  );

/** "3 pinned, 12 used and 1 added in the last 30 days". Empty where the user chose the targets. */
function describeReasons({ targets, recentDays }: FitReport): string {
  const groups = groupBy(targets, ({ reason }) => reason);
  const reasons = (['pinned', 'used here', 'used', 'added'] as const).filter((reason) => groups.has(reason));
  const parts = reasons.map((reason) => `${formatNumber(groups.get(reason)?.length ?? 0)} ${reason}`);
  return listed(parts, 4) + (reasons.some((reason) => reason !== 'pinned') ? ` in the last ${recentDays} days` : '');
}

function describeTargets(fit: FitReport, mostNames: number): Paragraph[] {
  const parts = [describeReasons(fit), idsOf(fit.targets, mostNames)].filter(Boolean);
  return parts.length > 0 ? [labelled('Targets', parts.join(': '))] : [];
}

/** What the user should know of the targets, whichever change they choose. */
function targetNotes({ leftOut, keptOff, broken }: FitReport): string[] {
  const why = ({ reason, cause }: Decision) =>
    reason === 'advertised' ? cause : `It is ${VERDICT_WORDS[reason]}. No switch changes that.`;
  return [
    ...(keptOff.length > 0 ? [`Not switched on, since you did not name them: ${idsOf(keptOff)}.`] : []),
    ...Array.from(groupBy(leftOut, why), ([cause, same]) => {
      const refs = same.map(({ ref }) => ref);
      return `Left out of the targets: ${listed(refs)}. ${cause}`;
    }),
    ...broken.slice(0, MOST_NAMES),
  ];
}

export function fitNotes(fit: FitReport): string[] {
  if (!fit.bySwitches?.givesUp) return targetNotes(fit);
  return [
    ...targetNotes(fit),
    'The switches leave no room to spare, so fit again after you add a skill.',
    ...(fit.hasUsage ? [] : [`${fit.host.label} has no record of use here, so the costliest go first.`]),
  ];
}

const warnings = (notes: readonly string[]) => notes.map((text): Paragraph => ({ text, tone: 'warn' }));

/** Those that the user is likeliest to miss come first, so that a shortened list still names them. */
function namesOfSwitches(switches: SwitchOption['switches'], mostNames: number): string {
  const names = switches
    .toSorted((a, b) => Number(!a.plugin) - Number(!b.plugin) || b.uses - a.uses)
    .map(({ id, plugin, uses }) => (plugin ? `all of ${plugin}` : id) + (uses > 0 ? ` (${counted(uses, 'use')})` : ''));
  return listed(names, mostNames);
}

function describeCatalog(fit: FitReport, totals: FitCatalog): string {
  const { advertisedCount, omittedCount, used, budget, unit, cutCount: cut, targetsInFull } = totals;
  const catalog = [
    counted(advertisedCount, 'entry', 'entries') + (cut > 0 ? ` (${formatNumber(cut)} cut)` : ''),
    ...(omittedCount > 0 ? [`${formatNumber(omittedCount)} left out`] : []),
    `${formatNumber(used)}${budget === null ? '' : ` of ${formatNumber(budget)}`} ${UNIT_WORDS[unit]}`,
  ].join(', ');
  if (fit.targets.length === 0) return catalog;
  return `${formatNumber(targetsInFull)} of ${counted(fit.targets.length, 'target')} in full; ${catalog}`;
}

const describeCost = ({ tokens, tokensBefore }: BudgetOption) =>
  `about ${formatNumber(tokens)} tokens a request, ${tokens > tokensBefore ? 'up from' : 'against'} ${formatNumber(tokensBefore)} now`;

/** The budget change in a line or two, to stand beside the switches. `how` says how to choose it. */
function offerBudget({ byBudget, budgetFallsShort }: FitReport, how: string): Paragraph[] {
  if (byBudget) {
    const text = `Switch nothing, and set ${assignments(byBudget.values)}: ${describeCost(byBudget)}. ${how}`;
    return [labelled('Or', text.trim(), 'accent')];
  }
  return budgetFallsShort ? [labelled('Or', 'No change of the budget alone would do.', 'dim')] : [];
}

/** The targets, the switches, the catalog before and after, and the budget change that would do instead. */
export function describeSwitches(
  fit: FitReport,
  chosen: SwitchOption,
  howToRaise?: string,
  mostNames = MOST_NAMES,
): Paragraph[] {
  const { dependencies } = fit;
  const { switches, after, givesUp } = chosen;
  const [targets, notes] = [describeTargets(fit, mostNames), warnings(fitNotes(fit))];
  if (switches.length === 0)
    return [...targets, ...notes, { text: 'Every target reaches the model in full. There is nothing to change.' }];
  return [
    ...targets,
    ...(dependencies.length > 0 ? [labelled('They need', listed(dependencies, mostNames))] : []),
    ...Array.from(
      groupBy(switches, ({ action }) => action),
      ([action, same]) =>
        labelled(SWITCH_WORDS[action], `${formatNumber(same.length)}: ${namesOfSwitches(same, mostNames)}`),
    ),
    labelled('Before', describeCatalog(fit, fit.before)),
    labelled('After', describeCatalog(fit, after), 'good'),
    ...(howToRaise !== undefined && givesUp ? offerBudget(fit, howToRaise) : []),
    ...notes,
  ];
}

/** The targets, the setting and its cost, and the catalog before and after. */
export function describeBudgetChange(fit: FitReport, change: BudgetOption, mostNames = MOST_NAMES): Paragraph[] {
  const isPartial = change.after.targetsInFull < fit.targets.length;
  return [
    ...describeTargets(fit, mostNames),
    labelled('Setting', assignments(change.values)),
    labelled('Cost', sentence(describeCost(change))),
    labelled('Before', describeCatalog(fit, fit.before)),
    labelled('After', describeCatalog(fit, change.after), isPartial ? undefined : 'good'),
    ...warnings([...targetNotes(fit), ...(isPartial ? ['After this, fit again to make room for the rest.'] : [])]),
  ];
}

/** What a change does to the catalog, its notes and its file. */
export const describeConsequences = (env: Environment, preview: ChangeReport): Paragraph[] => [
  BLANK,
  ...preview.effects.map(({ effect }) => ({ text: sentence(`with this change, ${describeEffect(effect, 6)}`) })),
  ...describeNotes(env, preview),
  ...describeFiles(env, preview),
];

/** Where nothing tells which skills matter: how the catalog stands, and `howToChoose` some if it is short of room. */
export function describeNoTargets(fit: FitReport, howToChoose: string): Paragraph[] {
  const { byBudget } = fit;
  const catalog = byBudget
    ? []
    : [labelled('Catalog', describeCatalog(fit, fit.before)), ...warnings(targetNotes(fit))];
  if (!fit.before.overflows) return [{ text: 'The budget cuts nothing. There is nothing to change.' }, ...catalog];
  const why = fit.hasUsage
    ? `No skill that is on was used in the last ${fit.recentDays} days`
    : `${fit.host.label} has no record of use here`;
  const text = `${why}, so choose the skills that matter most. ${howToChoose}`;
  if (!byBudget) return [{ text }, ...catalog];
  return [{ text }, { text: `Or raise the budget for ${byBudget.after.overflows ? 'more of them' : 'all'}:` }];
}

function describeShortfall(fit: FitReport, shortfall: Shortfall, howToChoose: string): (string | false | undefined)[] {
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
      : `${amount ? `${amount}, but no` : 'No'} window or setting of ${fit.host.label} gives enough.`;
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
export function describeNoSwitches(fit: FitReport, howToChoose: string): Paragraph[] {
  const texts = fit.shortfall
    ? describeShortfall(fit, fit.shortfall, howToChoose)
    : [`No switch helps while ${fit.host.label} sends no descriptions.`];
  return [{ text: texts.filter(Boolean).join(' ') }];
}
