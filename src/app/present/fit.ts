// What fit has found, in words: its targets, the ways to make room for them, or why there is none.

import type { Paragraph } from '../../components/prose.ts';
import { BLANK } from '../../components/prose.ts';
import { groupBy } from '../../runtime/model/collections.ts';
import type { Environment } from '../../runtime/model/environment.ts';
import type { Decision } from '../../runtime/model/report.ts';
import { formatWindow } from '../../runtime/model/report.ts';
import { VERDICT_WORDS } from '../../runtime/model/row.ts';
import { counted, formatNumber, listed, listedInFull, sentence } from '../../runtime/model/wording.ts';
import type { ChangeReport } from '../../runtime/session/changes.ts';
import type { BudgetOption, FitCatalog, FitReport, Shortfall, SwitchOption } from '../../runtime/session/fit.ts';
import type { Switch } from '../../runtime/session/requests.ts';
import { assignments } from './budget-notes.ts';
import { describeCatalog, describeFiles, describeNotes, describeSkills, labelled } from './change.ts';
import { type FrontEnd, withRemedy } from './remedy.ts';
import { countTokens, describeFit, formatTokens } from './status.ts';

const SWITCH_WORDS: Record<Switch, string> = {
  enable: 'Switch on',
  pin: 'Pin',
  unpin: 'Unpin',
  'name-only': 'Name only',
  'user-only': 'User only',
  disable: 'Switch off',
};

const idsOf = (skills: readonly { id: string }[]) => skills.map(({ id }) => id);

/** "3 pinned, 12 used and 1 added in the last 30 days". Empty where the user chose the targets. */
function describeReasons({ targets, recentDays }: FitReport): string {
  const groups = groupBy(targets, ({ reason }) => reason);
  const reasons = (['pinned', 'used here', 'used', 'added'] as const).filter((reason) => groups.has(reason));
  const parts = reasons.map((reason) => `${formatNumber(groups.get(reason)?.length ?? 0)} ${reason}`);
  return listed(parts, 4) + (reasons.some((reason) => reason !== 'pinned') ? ` in the last ${recentDays} days` : '');
}

const describeTargets = (fit: FitReport): Paragraph[] =>
  fit.targets.length > 0 ? [{ ...labelled('Targets', describeReasons(fit)), items: idsOf(fit.targets) }] : [];

/** What the user should know of the targets, whichever change they choose. */
function targetNotes({ host, leftOut, keptOff, broken }: FitReport): string[] {
  const why = ({ reason, cause }: Decision) =>
    reason === 'advertised' ? cause : `It is ${VERDICT_WORDS[reason]}. No switch changes that.`;
  return [
    ...(keptOff.length > 0 ? [`Not switched on, since you did not name them: ${listedInFull(idsOf(keptOff))}.`] : []),
    ...Array.from(groupBy(leftOut, why), ([cause, same]) => {
      const refs = same.map(({ ref }) => ref);
      return `Left out of the targets: ${listedInFull(refs)}. ${cause}`;
    }),
    ...broken,
    ...(host.sendsSummaries
      ? [`For ${host.label}, in full means a description's first sentence. It sends no more.`]
      : []),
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

/** Those that the user is likeliest to miss come first. */
const namesOfSwitches = (switches: SwitchOption['switches']) =>
  switches
    .toSorted((a, b) => Number(!a.plugin) - Number(!b.plugin) || b.uses - a.uses)
    .map(({ id, plugin, uses }) => (plugin ? `all of ${plugin}` : id) + (uses > 0 ? ` (${counted(uses, 'use')})` : ''));

function describeStanding({ targets }: FitReport, totals: FitCatalog, describe = describeCatalog): string {
  if (targets.length === 0) return describe(totals);
  return `${formatNumber(totals.targetsInFull)} of ${counted(targets.length, 'target')} in full; ${describe(totals)}`;
}

const describeCost = ({ tokens, tokensBefore }: Pick<BudgetOption, 'tokens' | 'tokensBefore'>) =>
  `about ${formatNumber(tokens)} tokens a request, ${tokens > tokensBefore ? 'up from' : 'against'} ${formatNumber(tokensBefore)} now`;

/** The budget change in a line or two, to stand beside the switches or in their place. `how` says how to choose it. */
export function offerBudget({ bySwitches, byBudget, byHand, budgetFallsShort }: FitReport, how = ''): Paragraph[] {
  const change = byBudget ?? byHand;
  const label = bySwitches ? 'Or' : 'Budget';
  if (change) {
    const text = `Switch nothing, and set ${assignments(change.values)}: ${describeCost(change)}. ${byHand?.how ?? how}`;
    return [labelled(label, text.trim(), 'accent')];
  }
  return budgetFallsShort ? [labelled(label, 'No change of the budget alone would do.', 'dim')] : [];
}

/** The targets, the switches, the catalog before and after, and the budget change that would do instead. */
export function describeSwitches(fit: FitReport, chosen: SwitchOption, howToRaise?: string): Paragraph[] {
  const { dependencies } = fit;
  const { switches, after, givesUp } = chosen;
  const [targets, notes] = [describeTargets(fit), warnings(fitNotes(fit))];
  if (switches.length === 0)
    return [...targets, ...notes, { text: 'Every target reaches the model in full. There is nothing to change.' }];
  return [
    ...targets,
    ...(dependencies.length > 0 ? [{ ...labelled('They need', ''), items: dependencies }] : []),
    ...Array.from(
      groupBy(switches, ({ action }) => action),
      ([action, same]) => ({
        ...labelled(SWITCH_WORDS[action], formatNumber(same.length)),
        items: namesOfSwitches(same),
      }),
    ),
    labelled('Before', describeStanding(fit, fit.before)),
    labelled('After', describeStanding(fit, after), 'good'),
    ...(howToRaise !== undefined && givesUp ? offerBudget(fit, howToRaise) : []),
    ...notes,
  ];
}

/** Nothing for a setting that helps without a larger budget. */
export function nameBudgetChange({ before }: FitReport, { after }: BudgetOption): string | undefined {
  const [from, to] = [before.budget ?? 0, after.budget ?? 0];
  return to > from ? `raise the budget from ${formatTokens(from, before)} to ${countTokens(to, after)}` : undefined;
}

/** The targets, the setting and its cost, and the catalog before and after. `hasTitle` is for where that names the setting. */
export function describeBudgetChange(fit: FitReport, change: BudgetOption, hasTitle = false): Paragraph[] {
  const isPartial = change.after.targetsInFull < fit.targets.length;
  return [
    ...describeTargets(fit),
    ...(hasTitle ? [] : [labelled('Setting', assignments(change.values))]),
    labelled('Cost', sentence(describeCost(change))),
    labelled('Before', describeStanding(fit, fit.before, describeFit)),
    labelled('After', describeStanding(fit, change.after, describeFit), isPartial ? undefined : 'good'),
    ...warnings([...targetNotes(fit), ...(isPartial ? ['After this, fit again to make room for the rest.'] : [])]),
  ];
}

/** The skills that the description of a fit names already. */
export const refsToldBy = ({ targets }: FitReport, { preview }: SwitchOption | BudgetOption) =>
  new Set([...targets.map(({ ref }) => ref), ...preview.refs]);

/** What a change does to the other skills, its notes and its file. */
export const describeConsequences = (
  env: Environment,
  preview: ChangeReport,
  told: ReadonlySet<string>,
): Paragraph[] => [
  BLANK,
  ...describeSkills(preview, told),
  ...describeNotes(env, preview),
  ...describeFiles(env, preview),
];

/** Where nothing tells which skills matter: how the catalog stands, and `howToChoose` some if it is short of room. */
export function describeNoTargets(fit: FitReport, howToChoose: string): Paragraph[] {
  const { byBudget } = fit;
  const catalog = byBudget
    ? []
    : [labelled('Catalog', describeStanding(fit, fit.before)), ...warnings(targetNotes(fit))];
  if (!fit.before.overflows) return [{ text: 'The budget cuts nothing. There is nothing to change.' }, ...catalog];
  const why = fit.hasUsage
    ? `No skill that is on was used in the last ${fit.recentDays} days`
    : `${fit.host.label} has no record of use here`;
  const text = `${why}, so choose the skills that matter most. ${howToChoose}`;
  if (!byBudget) return [{ text }, ...catalog, ...offerBudget(fit)];
  return [{ text }, { text: `Or raise the budget for ${byBudget.after.overflows ? 'more of them' : 'all'}:` }];
}

function describeShortfall(fit: FitReport, shortfall: Shortfall, frontEnd: FrontEnd, howToChoose: string) {
  const { lacking, staying, refusal, budget, needed, window, values } = shortfall;
  const tokens = (cost: number) => `${countTokens(cost, fit.before)}`;
  const reasons = describeReasons(fit);
  const ways = [
    ...(values ? [`the setting ${assignments(values)}`] : []),
    ...(window ? [`a window of ${formatWindow(window)}`] : []),
  ];
  const amount = needed === undefined ? undefined : `A budget of ${tokens(needed)} would do`;
  const remedy =
    ways.length > 0
      ? `${amount ?? 'A larger budget would do'}, as with ${ways.join(', or ')}.`
      : `${amount ? `${amount}, but no` : 'No'} window or setting of ${fit.host.label} gives enough.`;
  return [
    `No plan fits ${counted(fit.targets.length, 'target')}${reasons && ` (${reasons})`} in ${tokens(budget)}.`,
    `Even with all else given up, ${lacking.length > 3 ? `${formatNumber(lacking.length)} of them` : listed(idsOf(lacking))} would not be whole.`,
    lacking.find((target) => target.cause)?.cause,
    staying.length > 0 &&
      `${listed(idsOf(staying), 5)} must stay${refusal ? '' : ': a target needs it, or it has no switch that works alone'}.`,
    refusal && withRemedy(refusal, frontEnd),
    // The budget change is shown next, and needs nothing else given up.
    !fit.byBudget && !fit.byHand && remedy,
    reasons ? howToChoose : !refusal && 'Choose fewer targets, or shorten their descriptions.',
  ];
}

/** Why no switches are enough, and what would do. */
export function describeNoSwitches(fit: FitReport, frontEnd: FrontEnd, howToChoose: string): Paragraph[] {
  const texts = fit.shortfall
    ? describeShortfall(fit, fit.shortfall, frontEnd, howToChoose)
    : [`No switch helps while ${fit.host.label} sends no descriptions.`];
  return [{ text: texts.filter(Boolean).join(' ') }, ...(fit.byHand ? offerBudget(fit) : [])];
}
