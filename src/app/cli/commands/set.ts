import { span } from '../../../components/line.ts';
import { wrapped } from '../../../components/prose.ts';
import { type Column, wholeTable } from '../../../components/table.ts';
import { budgetSettings, fittingOf, parseSetting } from '../../../runtime/catalog/tuning.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import type { SetIntent, SettingValues } from '../../../runtime/changes/plan.ts';
import type { BudgetSetting } from '../../../runtime/hosts/host.ts';
import { ok, type Result, refuse } from '../../../runtime/result.ts';
import { fitAdvice } from '../../present/budget-notes.ts';
import { settingsWarning } from '../answers.ts';
import { type Answer, loadView, type Run } from '../command.ts';
import { intentAnswer } from '../file-change.ts';

const COLUMNS: Column<BudgetSetting>[] = [
  { title: 'SETTING', cell: ({ key }) => [span(key)] },
  { title: 'VALUE', cell: ({ value }) => [span(String(value ?? 'unset'), 'strong')] },
  { title: 'FROM', cell: ({ layer }) => [span(layer ?? 'default', 'dim')] },
  { title: 'MEANING', cell: ({ meaning }) => [span(meaning, 'dim')] },
];

const overview = (view: LibraryView): Answer => ({
  json: () => ({
    host: view.host.id,
    settings: budgetSettings(view),
    toFit: fittingOf(view),
    state: view.inventory.state,
  }),
  lines: (width) => [
    ...wholeTable(COLUMNS, budgetSettings(view)),
    ...wrapped(fitAdvice(view, 'skilltop set --fit does that.'), width),
    ...settingsWarning(view, width),
  ],
});

function valuesToFit(view: LibraryView): Result<SettingValues> {
  const fitting = fittingOf(view);
  if (fitting && Object.keys(fitting.values).length > 0) return ok(fitting.values);
  return refuse('no_effect', fitting?.shortfall ?? 'The budget cuts nothing, so there is nothing to set.');
}

export const run: Run<{ fit: boolean }> = async (request) => {
  const {
    setting,
    args: [key, typed],
    options,
  } = request;
  if (!setting.host.tuning) return refuse('unsupported', `${setting.host.label} has no budget settings.`);
  if (key !== undefined && (typed === undefined || options.fit))
    return refuse('usage', 'Give a key and its value, or --fit.');
  const view = await loadView(setting, 'head');
  if (key === undefined && !options.fit) return ok(overview(view));
  const values = key === undefined ? valuesToFit(view) : parseSetting(view, key, typed ?? '');
  if (!values.ok) return values;
  const intent: SetIntent = { action: 'set', values: values.value, layer: options.scope };
  return intentAnswer(request, view, intent);
};
