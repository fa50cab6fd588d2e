import { BLANK, type Paragraph, wrapped } from '../../../components/prose.ts';
import { scanDepthFor } from '../../../runtime/catalog/filter.ts';
import type { BudgetChange } from '../../../runtime/fit/budget.ts';
import { applyBudgetChange, applySwitches, type Fit, planFit, type SwitchPlan } from '../../../runtime/fit/fit.ts';
import { overflows, type SkillSelectionReport } from '../../../runtime/model/report.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import { assignments } from '../../present/budget-notes.ts';
import {
  describeBudgetChange,
  describeConsequences,
  describeNoSwitches,
  describeNoTargets,
  describeSwitches,
  fitNotes,
  targetsInFull,
} from '../../present/fit.ts';
import { changeAnswer } from '../answers.ts';
import { answerTo, canAsk } from '../ask.ts';
import { type Answer, loadView, type Run } from '../command.ts';
import { outputWidth } from '../output.ts';
import { skillsFor } from '../targets.ts';
import { withUsage } from '../with-usage.ts';

type Change = SwitchPlan | BudgetChange;

const isSwitchPlan = (change: Change) => 'switches' in change;

const NAME_THEM = 'Name them, as in skilltop fit pdf docx, or give a filter such as --filter scope:project.';
const NAME_FEWER = 'To choose the targets yourself, name them, or give --filter or --skip-new.';

function catalogJson(fit: Fit, report: SkillSelectionReport) {
  const { unit, budget, used, advertisedCount, omittedCount } = report;
  return { unit, budget, used, advertisedCount, omittedCount, targetsInFull: targetsInFull(fit, report) };
}

function fitJson(fit: Fit) {
  const { byBudget } = fit;
  return {
    targets: fit.targets.map(({ ref }) => ref),
    leftOut: fit.leftOut.map(({ ref, reason, cause }) => ({ ref, reason, cause })),
    keptOff: fit.keptOff.map(({ ref }) => ref),
    dependencies: fit.dependencies,
    warnings: fitNotes(fit),
    budgetChange: byBudget && {
      values: byBudget.intent.values,
      tokens: byBudget.tokens,
      tokensBefore: byBudget.tokensBefore,
      after: catalogJson(fit, byBudget.after),
    },
  };
}

const changeJson = (fit: Fit, change: Change) => ({
  changes: isSwitchPlan(change) ? change.switches.map(({ action, ref, plugin }) => ({ action, ref, plugin })) : [],
  before: catalogJson(fit, fit.view.report),
  after: catalogJson(fit, change.after),
});

/** Why there are no switches to make. */
const whyNoSwitches = (fit: Fit) =>
  fit.targets.length === 0 ? describeNoTargets(fit, NAME_THEM) : describeNoSwitches(fit, NAME_FEWER);

const describeChange = (fit: Fit, change: Change, howToRaise?: string) =>
  isSwitchPlan(change) ? describeSwitches(fit, change, howToRaise) : describeBudgetChange(fit, change);

const preview = (fit: Fit, change: Change, howToRaise?: string) => [
  ...describeChange(fit, change, howToRaise),
  ...describeConsequences(fit, change),
];

function failure(fit: Fit): Answer {
  const { byBudget, shortfall, targets } = fit;
  const offer = byBudget && `Or add --raise-budget, which sets ${assignments(byBudget.intent.values)}.`;
  const message = [whyNoSwitches(fit)[0]?.text, offer].filter(Boolean).join(' ');
  const reason = targets.length === 0 ? 'no_targets' : shortfall ? 'no_plan' : 'beyond_help';
  const figures = shortfall && {
    ...shortfall,
    lacking: shortfall.lacking.map(({ ref }) => ref),
    staying: shortfall.staying.map(({ ref }) => ref),
  };
  return {
    json: () => ({ ...refuse(reason, message), ...fitJson(fit), ...figures }),
    lines: (width) => wrapped(byBudget ? describeBudgetChange(fit, byBudget) : [], width),
    problems: [message],
    failed: true,
  };
}

/** Makes a change or only plans it, and gives the answer. `text` is for people, before or instead of the usual report. */
async function carryOut(
  fit: Fit,
  change: Change,
  writes: boolean,
  text: { before: readonly Paragraph[] } | { instead: () => readonly Paragraph[] },
): Promise<Result<Answer>> {
  const outcome = await (isSwitchPlan(change)
    ? applySwitches(fit, change, !writes)
    : applyBudgetChange(fit, change, !writes));
  if (!outcome.ok) return outcome;
  // The report works out the change's effect once more, which a preview has no use for.
  const report = () => changeAnswer(fit.view, outcome, change.intent);
  return ok({
    json() {
      const usual = report();
      return { ...(usual.ok ? usual.value.json() : usual), ...fitJson(fit), ...changeJson(fit, change) };
    },
    async lines(width) {
      if ('instead' in text) return wrapped(text.instead(), width);
      const usual = report();
      return [...wrapped(text.before, width), ...(usual.ok ? await usual.value.lines(width) : [])];
    },
  });
}

/** Shows the change at a terminal, and gives the one that the user agrees to. */
async function choose(fit: Fit, change: Change, introduction: readonly Paragraph[] = []): Promise<Change | undefined> {
  const other = isSwitchPlan(change) ? fit.byBudget : undefined;
  const question = other ? 'Make the switches (y), or see the budget change (b)? [y/b/N]' : 'Apply this? [y/N]';
  const answer = await answerTo(wrapped([...introduction, ...preview(fit, change, '')], outputWidth()), question);
  if (other && /^b(udget)?$/.test(answer)) return choose(fit, other, [BLANK]);
  return /^y(es)?$/.test(answer) ? change : undefined;
}

const dim = (text: string): Paragraph => ({ text, tone: 'dim' });

type Options = { apply: boolean; filter: string; skipNew: boolean; raiseBudget: boolean };

export const run: Run<Options> = async ({ setting, args, options }) => {
  if (options.raiseBudget && !setting.host.tuning)
    return refuse('unsupported', `${setting.host.label} has no budget settings.`);
  const view = await withUsage(await loadView(setting, scanDepthFor(options.filter)));
  const rows = skillsFor(view, args, options.filter);
  if (!rows.ok) return rows;
  const named = skillsFor(view, args);
  const planned = await planFit(view, {
    refs: rows.value.map(({ key }) => key),
    named: named.ok ? named.value.map(({ key }) => key) : [],
    usage: view.usage,
    now: Date.now(),
    skipNew: options.skipNew,
    layer: options.scope,
  });
  if (!planned.ok) return planned;
  const fit = planned.value;
  const { bySwitches, byBudget } = fit;
  const hasTargets = fit.targets.length > 0;
  const isNeeded = hasTargets ? bySwitches?.switches.length !== 0 : overflows(view.report);
  if (options.raiseBudget && isNeeded && !byBudget)
    return refuse(
      'no_effect',
      'The switches give nothing up, or no change of the budget alone would do. Run fit without --raise-budget.',
    );

  const chosen = options.raiseBudget ? byBudget : hasTargets && isNeeded ? bySwitches : undefined;
  const writes = options.apply === true && !options.dryRun;
  const offered = chosen ?? byBudget;
  if (offered && !options.apply && !options.dryRun && canAsk(options)) {
    const agreed = await choose(fit, offered, chosen ? [] : whyNoSwitches(fit));
    if (agreed) return carryOut(fit, agreed, true, { before: [] });
    return carryOut(fit, offered, false, { instead: () => [{ text: 'Nothing was written.' }] });
  }

  const howToRaise = 'To do that, add --raise-budget.';
  if (chosen && (writes || options.dryRun))
    return carryOut(fit, chosen, writes, {
      before: [...describeChange(fit, chosen, writes ? undefined : howToRaise), BLANK],
    });
  if (chosen) {
    const ending = dim('Nothing was written. To make this change, add --apply.');
    return carryOut(fit, chosen, false, { instead: () => [...preview(fit, chosen, howToRaise), ending] });
  }

  // Advice is all that is left. A script that asked for room with --apply must learn that it got none.
  if (!bySwitches || (writes && isNeeded)) return ok(failure(fit));
  const ending = dim('Nothing was written. To make this change, add --raise-budget --apply.');
  const advice = () => [...whyNoSwitches(fit), ...(byBudget ? [...describeBudgetChange(fit, byBudget), ending] : [])];
  return carryOut(fit, bySwitches, writes, { instead: hasTargets ? () => describeSwitches(fit, bySwitches) : advice });
};
