import { span } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import { budgetSettings, fittingOf, parseSettingValue } from '../../../runtime/catalog/tuning.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { effectBetween, reportAfterSetting } from '../../../runtime/catalog/what-if.ts';
import type { SettingValues } from '../../../runtime/changes/plan.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import type { BudgetSetting } from '../../../runtime/hosts/host.ts';
import { describeEffect } from '../../../runtime/model/effect.ts';
import { sentence } from '../../../runtime/wording.ts';
import { assignments } from '../../present/budget-notes.ts';
import { section } from '../../present/skill.ts';
import { budgetText, inAndOut } from '../../present/status.ts';
import type { Pane } from './pane.ts';

interface Choice {
  key: string;
  label: string;
  values: SettingValues;
}

const choice = (label: string, values: SettingValues): Choice => ({
  key: `${label} ${Object.keys(values)}`,
  label,
  values,
});

/** The values worth offering before any is typed. */
function usualChoices({ key, type, value, layer }: BudgetSetting): Choice[] {
  const changed = type === 'boolean' ? !value : value === undefined ? undefined : 2 * Number(value);
  return [
    ...(changed === undefined ? [] : [choice(type === 'boolean' ? 'Flip' : 'Double', { [key]: changed })]),
    ...(layer === undefined ? [] : [choice('Reset', { [key]: null })]),
  ];
}

const choices = rememberLast((view: LibraryView | undefined, typed: string): Choice[] => {
  if (!view) return [];
  const settings = budgetSettings(view);
  if (typed.trim() !== '') {
    return settings.flatMap((setting) => {
      const value = parseSettingValue(setting, typed);
      return value.ok ? [choice('As typed', { [setting.key]: value.value })] : [];
    });
  }
  const { values = {}, shortfall } = fittingOf(view) ?? {};
  const fit = Object.keys(values).length > 0 ? [choice(shortfall ? 'Fit most' : 'Fit all', values)] : [];
  return [
    ...fit,
    ...settings.flatMap(usualChoices).filter((usual) => assignments(usual.values) !== assignments(values)),
  ];
});

const present = ({ key, meaning, value, layer }: BudgetSetting): Paragraph[] =>
  section(key, [
    { text: `Now ${value ?? 'unset'}${layer ? `, from the ${layer} settings` : ''}.` },
    { text: meaning, tone: 'dim' },
  ]);

export const tuningPane: Pane<Choice> = {
  title: 'Budget settings',
  sideBySideFrom: 120,
  field: { label: () => 'Value: ' },
  typingHint: 'pick a row, or type a value',
  items: ({ view, lists }) => choices(view, lists.tuning.filter),

  columns: () => [
    { title: 'BUDGET', width: 9, cell: ({ label }) => [span(label, 'accent')] },
    { title: 'SETTING', cell: ({ values }) => [span(assignments(values))] },
  ],

  detail({ view, layer }, { values }) {
    if (!view) return [];
    const report = reportAfterSetting(view, { action: 'set', values, layer });
    return [
      { text: `${inAndOut(report)}, ${budgetText(report)}`, tone: 'title' },
      { text: `Now ${inAndOut(view.report)}, ${budgetText(view.report)}`, tone: 'dim' },
      BLANK,
      {
        lead: span('→ ', 'accent'),
        text: sentence(`with it, ${describeEffect(effectBetween(view.report, report), 6)}`),
      },
      ...budgetSettings(view)
        .filter(({ key }) => key in values)
        .flatMap(present),
    ];
  },

  empty: ({ view }) => (view ? budgetSettings(view).flatMap(present) : []),
};
