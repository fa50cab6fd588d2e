// The fit command: it shows the ways to make room, and makes the one that is chosen.

import type { Paragraph } from '../../../components/prose.ts';
import { BLANK, wrapped } from '../../../components/prose.ts';
import type { Environment } from '../../../runtime/model/environment.ts';
import type { Result } from '../../../runtime/model/result.ts';
import { ok, refuse } from '../../../runtime/model/result.ts';
import type { BudgetOption, FitCatalog, FitReport, SwitchOption } from '../../../runtime/session/fit.ts';
import { assignments } from '../../present/budget-notes.ts';
import {
  describeBudgetChange,
  describeConsequences,
  describeNoSwitches,
  describeNoTargets,
  describeSwitches,
  fitNotes,
  offerBudget,
  refsToldBy,
} from '../../present/fit.ts';
import { answerTo, canAsk } from '../answers.ts';
import { changeAnswer } from '../changes.ts';
import type { Answer, Request, Run } from '../command.ts';
import { scanFor } from '../command.ts';
import { outputWidth } from '../output.ts';

type Change = SwitchOption | BudgetOption;

const isSwitchPlan = (change: Change) => 'switches' in change;

const NAME_THEM = 'Name them, as in skilltop fit pdf docx, or give a filter such as --filter scope:project.';
const NAME_FEWER = 'To choose the targets yourself, name them, or give --filter or --skip-new.';

function catalogJson({ unit, budget, used, advertisedCount, omittedCount, targetsInFull }: FitCatalog) {
  return { unit, budget, used, advertisedCount, omittedCount, targetsInFull };
}

function fitJson(fit: FitReport) {
  const { byBudget } = fit;
  return {
    targets: fit.targets.map(({ ref }) => ref),
    leftOut: fit.leftOut.map(({ ref, reason, cause }) => ({ ref, reason, cause })),
    keptOff: fit.keptOff.map(({ ref }) => ref),
    dependencies: fit.dependencies,
    warnings: fitNotes(fit),
    budgetByHand: fit.byHand,
    budgetChange: byBudget && {
      values: byBudget.values,
      tokens: byBudget.tokens,
      tokensBefore: byBudget.tokensBefore,
      after: catalogJson(byBudget.after),
    },
  };
}

const changeJson = (fit: FitReport, change: Change) => ({
  changes: isSwitchPlan(change) ? change.switches.map(({ action, ref, plugin }) => ({ action, ref, plugin })) : [],
  before: catalogJson(fit.before),
  after: catalogJson(change.after),
});

/** Why there are no switches to make. */
const whyNoSwitches = (fit: FitReport) =>
  fit.targets.length === 0 ? describeNoTargets(fit, NAME_THEM) : describeNoSwitches(fit, 'command', NAME_FEWER);

const describeChange = (fit: FitReport, change: Change, howToRaise?: string) =>
  isSwitchPlan(change) ? describeSwitches(fit, change, howToRaise) : describeBudgetChange(fit, change);

const preview = (env: Environment, fit: FitReport, change: Change, howToRaise?: string) => [
  ...describeChange(fit, change, howToRaise),
  ...describeConsequences(env, change.preview, refsToldBy(fit, change)),
];

function failure(fit: FitReport): Answer {
  const { byBudget, shortfall, targets } = fit;
  const offer = byBudget && `--raise-budget makes room by setting ${assignments(byBudget.values)}.`;
  const message = [whyNoSwitches(fit)[0]?.text, offer].filter(Boolean).join(' ');
  const reason = targets.length === 0 ? 'no_targets' : shortfall ? 'no_plan' : 'beyond_help';
  const figures = shortfall && {
    ...shortfall,
    // The message tells it.
    refusal: undefined,
    lacking: shortfall.lacking.map(({ ref }) => ref),
    staying: shortfall.staying.map(({ ref }) => ref),
  };
  return {
    json: () => ({ ...refuse(reason, message), ...fitJson(fit), ...figures }),
    lines: (width) => wrapped(byBudget ? describeBudgetChange(fit, byBudget) : offerBudget(fit), width),
    problems: [message],
    failed: true,
  };
}

/** Makes a change or only plans it, and gives the answer. `text` is for people, before or instead of the usual report. */
async function carryOut(
  { session, start }: Request,
  fit: FitReport,
  change: Change,
  writes: boolean,
  text: { before: readonly Paragraph[] } | { instead: () => readonly Paragraph[] },
): Promise<Result<Answer>> {
  const made = writes ? await session.apply(change.preview.handle) : ok(change.preview);
  if (!made.ok) return made;
  const usual = changeAnswer(start.env, made.value, { told: refsToldBy(fit, change) });
  return ok({
    json: () => ({ ...usual.json(), ...fitJson(fit), ...changeJson(fit, change) }),
    lines: async (width) =>
      'instead' in text
        ? wrapped(text.instead(), width)
        : [...wrapped(text.before, width), ...(await usual.lines(width))],
  });
}

/** Shows the change at a terminal, and gives the one that the user agrees to. */
async function choose(
  env: Environment,
  fit: FitReport,
  change: Change,
  introduction: readonly Paragraph[] = [],
): Promise<Change | undefined> {
  const other = isSwitchPlan(change) ? fit.byBudget : undefined;
  const question = other ? 'Make the switches (y), or see the budget change (b)? [y/b/N]' : 'Apply this? [y/N]';
  const answer = await answerTo(wrapped([...introduction, ...preview(env, fit, change, '')], outputWidth()), question);
  if (other && /^b(udget)?$/.test(answer)) return choose(env, fit, other, [BLANK]);
  return /^y(es)?$/.test(answer) ? change : undefined;
}

const dim = (text: string): Paragraph => ({ text, tone: 'dim' });

type Options = { apply: boolean; filter: string; skipNew: boolean; raiseBudget: boolean };

export const fit: Run<Options> = async (request) => {
  const {
    session,
    start: { host, env },
    args,
    options,
  } = request;
  if (options.raiseBudget && !host.hasBudgetSettings)
    return refuse('unsupported', `${host.label} has no budget settings.`);
  const scanned = await scanFor(request, { usage: 'optional', filter: options.filter });
  const refs = scanned.ok ? session.findRefs(args, options.filter) : scanned;
  if (!refs.ok) return refs;
  const named = session.findRefs(args);
  const planned = await session.run({
    kind: 'fit',
    refs: refs.value,
    named: named.ok ? named.value : [],
    skipNew: options.skipNew,
    layer: options.scope,
  });
  if (!planned.ok) return planned;
  const fit = planned.value;
  const { bySwitches, byBudget } = fit;
  const hasTargets = fit.targets.length > 0;
  const isNeeded = hasTargets ? bySwitches?.switches.length !== 0 : fit.before.overflows;
  if (options.raiseBudget && fit.byHand)
    return refuse(
      'unsupported',
      `It takes ${assignments(fit.byHand.values)}, which skilltop cannot set.`,
      fit.byHand.how,
    );
  if (options.raiseBudget && isNeeded && !byBudget)
    return refuse(
      'no_effect',
      'The switches give nothing up, or no change of the budget alone would do. Run fit without --raise-budget.',
    );

  const chosen = options.raiseBudget ? byBudget : hasTargets && isNeeded ? bySwitches : undefined;
  const writes = options.apply === true && !options.dryRun;
  const offered = chosen ?? byBudget;
  if (offered && !options.apply && !options.dryRun && canAsk(options)) {
    const agreed = await choose(env, fit, offered, chosen ? [] : whyNoSwitches(fit));
    if (agreed) return carryOut(request, fit, agreed, true, { before: [] });
    return carryOut(request, fit, offered, false, { instead: () => [{ text: 'Nothing was written.' }] });
  }

  const howToRaise = 'To do that, add --raise-budget.';
  if (chosen && (writes || options.dryRun))
    return carryOut(request, fit, chosen, writes, {
      before: [...describeChange(fit, chosen, writes ? undefined : howToRaise), BLANK],
    });
  if (chosen) {
    const ending = dim('Nothing was written. To make this change, add --apply.');
    return carryOut(request, fit, chosen, false, { instead: () => [...preview(env, fit, chosen, howToRaise), ending] });
  }

  // Advice is all that is left. A script that asked for room with --apply must learn that it got none.
  if (!bySwitches || (writes && isNeeded)) return ok(failure(fit));
  const ending = dim('Nothing was written. To make this change, add --raise-budget --apply.');
  const advice = () => [...whyNoSwitches(fit), ...(byBudget ? [...describeBudgetChange(fit, byBudget), ending] : [])];
  return carryOut(request, fit, bySwitches, writes, {
    instead: hasTargets ? () => describeSwitches(fit, bySwitches) : advice,
  });
};
