// The keys that make room in the catalog, and the dialogs with what they find.

import type { Paragraph } from '../../../components/prose.ts';
import type { BudgetOption, FitReport, SwitchOption } from '../../../runtime/session/fit.ts';
import { labelled } from '../../present/change.ts';
import {
  describeBudgetChange,
  describeNoSwitches,
  describeNoTargets,
  describeSwitches,
  fitNotes,
  nameBudgetChange,
  refsToldBy,
} from '../../present/fit.ts';
import type { App } from '../app.ts';
import { Dialog } from '../dialog.ts';
import { startJob } from '../jobs.ts';
import type { Command } from '../screen.ts';
import { whileScanning } from '../screen.ts';
import { changeDialog } from './changes.ts';

const MARK_THEM = 'Press f on a skill, or mark several with x first.';

function showFit(app: App, fit: FitReport, hasNamedTargets: boolean, introduction: readonly Paragraph[]): void {
  const { bySwitches, byBudget } = fit;
  const dialogFor = (option: SwitchOption | BudgetOption, told: readonly Paragraph[], title?: string) =>
    changeDialog(
      app,
      option.preview,
      { request: option.preview.handle },
      { title, told, toldRefs: refsToldBy(fit, option) },
    );
  const title = byBudget && nameBudgetChange(fit, byBudget);
  const budgetDialog = (before: readonly Paragraph[] = [], after: readonly Paragraph[] = []) =>
    byBudget && dialogFor(byBudget, [...before, ...describeBudgetChange(fit, byBudget, !title), ...after], title);

  if (fit.targets.length === 0 || !bySwitches) {
    const told = bySwitches ? describeNoTargets(fit, MARK_THEM) : describeNoSwitches(fit, 'app', MARK_THEM);
    const otherWay = labelled(bySwitches ? 'Or' : 'Why', told[0]?.text ?? '');
    app.showDialog(budgetDialog(introduction, [otherWay]) ?? new Dialog(app, { told: [...introduction, ...told] }));
    return;
  }
  if (bySwitches.switches.length === 0) {
    const which = hasNamedTargets ? 'Every target' : 'Every skill that is pinned, or was recently used or added,';
    app.tell(
      [...introduction.map(({ text }) => text), `${which} reaches the model in full.`, ...fitNotes(fit)].join(' '),
    );
    return;
  }
  const dialog = dialogFor(bySwitches, [...introduction, ...describeSwitches(fit, bySwitches, 'Press tab for that.')]);
  dialog.alternative = budgetDialog();
  if (dialog.alternative) dialog.alternative.alternative = dialog;
  app.showDialog(dialog);
}

/** Without refs, the targets are the skills that are pinned, or were recently used or added. */
function proposeFit(app: App, refs: readonly string[], introduction: readonly Paragraph[] = []): void {
  startJob(app, { label: 'Looking for room' }, async (job) => {
    const planned = await app.session.run({ kind: 'fit', refs, layer: app.library.layer }, job);
    if (planned.ok) showFit(app, planned.value, refs.length > 0, introduction);
    else app.refuse(planned);
  });
}

export const FIT_KEYS: Command[] = [
  {
    keys: ['f'],
    label: 'Make room for the marked skills, else this one',
    hint: ({ app }) => (app.pane === app.panes.review ? undefined : 'fit'),
    unavailable: whileScanning,
    run({ app, marks, currentRow: row }) {
      if (marks?.areSeveral) proposeFit(app, marks.targets);
      else if (!row?.skill) proposeFit(app, []);
      else if (row.decision.fit !== 'full') proposeFit(app, [row.key]);
      else if (row.decision.isCapped) app.tell(`${row.decision.cause} ${row.decision.remedy}`, 'warn');
      else proposeFit(app, [], [{ text: `${row.id} reaches the model in full already.`, tone: 'dim' }]);
    },
  },
  {
    keys: ['F'],
    label: 'Make room for the skills that you use, and new ones',
    unavailable: whileScanning,
    run: ({ app }) => proposeFit(app, []),
  },
];
