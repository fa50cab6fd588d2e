import { span } from '../../components/line.ts';
import { BLANK, type Paragraph } from '../../components/prose.ts';
import { type Decision, isCut, type SkillSelectionReport, UNIT_WORDS } from '../../runtime/catalog/report.ts';
import { STATUS_WORDS } from '../../runtime/catalog/rows.ts';
import { describeEffect, effectBetween } from '../../runtime/catalog/what-if.ts';
import { formatWindow } from '../../runtime/catalog/windows.ts';
import type { Switch } from '../../runtime/changes/plan.ts';
import { groupBy } from '../../runtime/collections.ts';
import { RECENT_DAYS } from '../../runtime/fit/defaults.ts';
import type { Fit, Misfit } from '../../runtime/fit/fit.ts';
import type { Flip } from '../../runtime/fit/flips.ts';
import { isFull } from '../../runtime/fit/trials.ts';
import { counted, formatNumber, listed, sentence } from '../../runtime/wording.ts';
import { assignments } from './budget-notes.ts';
import { describeFiles } from './change.ts';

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

export const targetsIn = ({ targets }: Fit | Misfit, { decisions }: SkillSelectionReport) =>
  targets.map((index) => decisions[index] as Decision);

/** "3 pinned, 12 used and 1 added in the last 30 days". */
function meritsOf(fit: Fit | Misfit): string | undefined {
  const { merits, view } = fit;
  if (!merits) return undefined;
  const groups = groupBy(targetsIn(fit, view.report), ({ ref }) => merits.get(ref));
  const parts = (['pinned', 'used', 'added'] as const).flatMap((merit) =>
    groups.has(merit) ? `${formatNumber(groups.get(merit)?.length ?? 0)} ${merit}` : [],
  );
  return listed(parts) + (groups.has('used') || groups.has('added') ? ` in the last ${RECENT_DAYS} days` : '');
}

/** What the user should know of the targets, whatever the plan. */
export function fitNotes({ leftOut, broken, request, view, shortfall, ...fit }: Fit | Misfit): string[] {
  const why = ({ reason, cause }: Decision) =>
    reason === 'advertised' ? cause : `Status: ${STATUS_WORDS[reason]}. No switch changes that.`;
  const givesUp = 'flips' in fit && fit.flips.some(({ action }) => action !== 'enable' && action !== 'pin');
  return [
    ...Array.from(groupBy(leftOut, why), ([cause, same]) => {
      const refs = same.map(({ ref }) => ref);
      return `Left out of the targets: ${listed(refs)}. ${cause}`;
    }),
    ...broken.slice(0, MOST_NAMES),
    ...(givesUp ? ['The plan leaves no room to spare, so fit again after you add a skill.'] : []),
    ...(givesUp && !request.usage ? [`Usage is unknown for ${view.host.label}, so the costliest go first.`] : []),
  ];
}

function describeFlips({ view, request }: Fit, flips: readonly Flip[], mostNames: number): string {
  const nameOf = ({ index, plugin }: Flip) => (plugin ? `all of ${plugin}` : (view.inventory.skills[index]?.id ?? ''));
  const usesOf = ({ reach }: Flip) =>
    reach.reduce((sum, index) => sum + (request.usage?.[view.inventory.skills[index]?.ref ?? '']?.count ?? 0), 0);
  // Those that the user is likeliest to miss must not be among the "more".
  const names = flips
    .map((flip) => ({ flip, uses: usesOf(flip) }))
    .sort((a, b) => Number(!a.flip.plugin) - Number(!b.flip.plugin) || b.uses - a.uses)
    .map(({ flip, uses }) => nameOf(flip) + (uses > 0 ? ` (${counted(uses, 'use')})` : ''));
  return listed(names, mostNames);
}

function describeCatalog(fit: Fit, report: SkillSelectionReport): string {
  const { advertisedCount, omittedCount, used, budget, unit, decisions } = report;
  const whole = targetsIn(fit, report).filter(isFull).length;
  const cut = decisions.filter(isCut).length;
  const catalog = [
    counted(advertisedCount, 'entry', 'entries') + (cut > 0 ? ` (${formatNumber(cut)} cut)` : ''),
    ...(omittedCount > 0 ? [`${formatNumber(omittedCount)} left out`] : []),
    `${formatNumber(used)}${budget === null ? '' : ` of ${formatNumber(budget)}`} ${UNIT_WORDS[unit]}`,
  ];
  return `${formatNumber(whole)} of ${counted(fit.targets.length, 'target')} in full; ${catalog.join(', ')}`;
}

/** The targets, the switches, and the catalog before and after. */
export function describeFit(fit: Fit, mostNames = MOST_NAMES): Paragraph[] {
  const { view, flips, after, dependencies } = fit;
  const names = idsOf(targetsIn(fit, view.report), mostNames);
  const merits = meritsOf(fit);
  const head = labelled('Targets', merits ? `${merits}: ${names}` : names);
  const notes = fitNotes(fit).map((text): Paragraph => ({ text, tone: 'warn' }));
  if (flips.length === 0)
    return [head, ...notes, { text: 'Every target reaches the model in full. There is nothing to change.' }];
  return [
    head,
    ...(dependencies.length > 0 ? [labelled('They need', listed(dependencies, mostNames))] : []),
    ...Array.from(
      groupBy(flips, ({ action }) => action),
      ([action, same]) =>
        labelled(SWITCH_WORDS[action], `${formatNumber(same.length)}: ${describeFlips(fit, same, mostNames)}`),
    ),
    labelled('Before', describeCatalog(fit, view.report)),
    labelled('After', describeCatalog(fit, after), 'good'),
    ...notes,
  ];
}

/** All that the user should see before agreeing to a plan. */
export function previewFit(fit: Fit): Paragraph[] {
  const { view, plan, after } = fit;
  return [
    ...describeFit(fit),
    BLANK,
    { text: sentence(`with this plan, ${describeEffect(effectBetween(view.report, after), 6)}`) },
    ...plan.notes.map((text) => ({ text })),
    ...describeFiles(view.env, view.host.id, plan),
  ];
}

/** Why no plan exists, and what would do. */
export function describeMisfit(misfit: Misfit, howToChoose: string): Paragraph[] {
  const { view, targets, merits, shortfall } = misfit;
  const { lacking, staying, budget, unit, needed, window, values } = shortfall;
  const origin = meritsOf(misfit);
  const added = targetsIn(misfit, view.report).filter(({ ref }) => merits?.get(ref) === 'added').length;
  const ways = [
    ...(values ? [`the setting ${assignments(values)}`] : []),
    ...(window ? [`a window of ${formatWindow(window)}`] : []),
  ];
  const amount = needed === undefined ? undefined : `A budget of ${formatNumber(needed)} would do`;
  const texts = [
    `No plan fits ${counted(targets.length, 'target')}${origin ? ` (${origin})` : ''} in ${formatNumber(budget)} ${UNIT_WORDS[unit]}.`,
    `Even with all else given up, ${idsOf(lacking)} would not be whole.`,
    lacking.find(({ cause }) => cause)?.cause,
    staying.length > 0 && `${idsOf(staying)} must stay: a target needs it, or it has no switch that works alone.`,
    ways.length > 0
      ? `${amount ?? 'A larger budget would do'}, as with ${ways.join(', or ')}.`
      : `${amount ? `${amount}, but no` : 'No'} window or setting of ${view.host.label} gives enough.`,
    added > 0 &&
      `A library that was just copied or cloned counts as added, and ${formatNumber(added)} of the targets are only that.`,
    merits ? howToChoose : 'Choose fewer targets, or shorten their descriptions.',
  ];
  return texts.flatMap((text) => (text ? { text } : []));
}
