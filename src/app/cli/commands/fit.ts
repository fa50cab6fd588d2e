import { BLANK, type Paragraph, wrapped } from '../../../components/prose.ts';
import { scanDepthFor } from '../../../runtime/catalog/filter.ts';
import type { SkillSelectionReport } from '../../../runtime/catalog/report.ts';
import { applyFit, type Fit, type Misfit, planFit } from '../../../runtime/fit/fit.ts';
import { isFull } from '../../../runtime/fit/trials.ts';
import { ok, refuse } from '../../../runtime/result.ts';
import { describeFit, describeMisfit, fitNotes, previewFit, targetsIn } from '../../present/fit.ts';
import { changeAnswer } from '../answers.ts';
import { canAsk, confirmed } from '../ask.ts';
import { type Answer, loadView, type Run } from '../command.ts';
import { outputWidth } from '../output.ts';
import { skillsFor } from '../targets.ts';
import { withUsage } from '../with-usage.ts';

const aimJson = (fit: Fit | Misfit) => ({
  targets: targetsIn(fit, fit.view.report).map(({ ref }) => ref),
  leftOut: fit.leftOut.map(({ ref, reason, cause }) => ({ ref, reason, cause })),
  dependencies: fit.dependencies,
  warnings: fitNotes(fit),
});

function catalogJson(fit: Fit, report: SkillSelectionReport) {
  const { unit, budget, used, advertisedCount, omittedCount } = report;
  const targetsInFull = targetsIn(fit, report).filter(isFull).length;
  return { unit, budget, used, advertisedCount, omittedCount, targetsInFull };
}

const fitJson = (fit: Fit) => ({
  ...aimJson(fit),
  changes: fit.flips.map(({ action, ref, plugin }) => ({ action, ref, plugin })),
  before: catalogJson(fit, fit.view.report),
  after: catalogJson(fit, fit.after),
});

function misfitAnswer(misfit: Misfit): Answer {
  const message = describeMisfit(misfit, 'To choose the targets yourself, name them, or give --filter or --skip-new.')
    .map(({ text }) => text)
    .join(' ');
  const { lacking, staying, ...figures } = misfit.shortfall;
  const refs = { lacking: lacking.map(({ ref }) => ref), staying: staying.map(({ ref }) => ref) };
  return {
    json: () => ({ ...refuse('no_plan', message), ...aimJson(misfit), ...refs, ...figures }),
    lines: () => [],
    problems: [message],
    failed: true,
  };
}

const NOT_WRITTEN: Paragraph = { text: 'Nothing was written. To make this change, add --apply.', tone: 'dim' };

export const run: Run<{ apply: boolean; filter: string; skipNew: boolean }> = async ({ setting, args, options }) => {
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
  if (fit.shortfall) return ok(misfitAnswer(fit));

  const isNeeded = fit.flips.length > 0;
  const asks = isNeeded && !options.apply && !options.dryRun && canAsk(options);
  const writes = asks ? await confirmed(wrapped(previewFit(fit), outputWidth())) : options.apply && !options.dryRun;
  const change = changeAnswer(view, await applyFit(fit, !writes), fit.intent);
  if (!change.ok) return change;
  const answer = change.value;
  return ok({
    json: () => ({ ...(answer.json() as object), ...fitJson(fit) }),
    async lines(width) {
      if (!isNeeded) return wrapped(describeFit(fit), width);
      if (!writes && !options.dryRun)
        return wrapped(asks ? [{ text: 'Nothing was written.' }] : [...previewFit(fit), NOT_WRITTEN], width);
      const told = 'lines' in answer ? await answer.lines(width) : [];
      return [...wrapped(asks ? [] : [...describeFit(fit), BLANK], width), ...told];
    },
  });
};
