// The list from which the user changes the agent's settings for its budget, and for whole kinds of power.

import { span } from '../../../components/line.ts';
import type { Paragraph } from '../../../components/prose.ts';
import { BLANK } from '../../../components/prose.ts';
import type { Column } from '../../../components/table.ts';
import { describeEffect } from '../../../runtime/model/effect.ts';
import { sentence } from '../../../runtime/model/wording.ts';
import type { BudgetSetting } from '../../../runtime/session/data.ts';
import type { SettingValues } from '../../../runtime/session/requests.ts';
import type { Session } from '../../../runtime/session/session.ts';
import { assignments, parseSettingValue } from '../../present/budget-notes.ts';
import { section } from '../../present/skill.ts';
import { describeFit, tokensText } from '../../present/status.ts';
import { propose } from '../actions/changes.ts';
import { pickerKeys } from '../actions/common.ts';
import { wholePage } from '../list.ts';
import type { Command } from '../screen.ts';
import { Screen, whileScanning } from '../screen.ts';

type BudgetSettings = ReturnType<Session['budgetSettings']>;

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
function usualChoices({ key, type, value, layer, stops }: BudgetSetting): Choice[] {
  const flip = !stops ? 'Flip' : value === stops.value ? 'Allow' : 'Stop all';
  const changed = type === 'boolean' ? !value : value === undefined ? undefined : 2 * Number(value);
  return [
    ...(changed === undefined ? [] : [choice(type === 'boolean' ? flip : 'Double', { [key]: changed })]),
    ...(layer === undefined ? [] : [choice('Reset', { [key]: null })]),
  ];
}

function choicesFor({ settings, fitting }: BudgetSettings, typed: string): Choice[] {
  if (typed.trim() !== '') {
    return settings.flatMap((setting) => {
      const value = parseSettingValue(setting, typed);
      return value.ok ? [choice('As typed', { [setting.key]: value.value })] : [];
    });
  }
  const { values = {}, shortfall } = fitting ?? {};
  const fit = Object.keys(values).length > 0 ? [choice(shortfall ? 'Fit most' : 'Fit all', values)] : [];
  return [
    ...fit,
    ...settings.flatMap(usualChoices).filter((usual) => assignments(usual.values) !== assignments(values)),
  ];
}

const describeSetting = ({ key, meaning, value, layer, stops }: BudgetSetting): Paragraph[] =>
  section(key, [
    { text: `Now ${value ?? 'unset'}${layer ? `, from the ${layer} settings` : ''}.` },
    { text: meaning, tone: 'dim' },
    ...(stops && value !== stops.value ? [{ text: stops.reach }] : []),
  ]);

export const OPEN_BUDGET_SETTINGS: Command = {
  keys: ['b'],
  label: 'Change the budget settings, or stop a kind of power',
  belongs: ({ host }) => host.hasSettings,
  hint: ({ app }) => (app.pane === app.panes.budget && app.host.hasBudgetSettings ? 'budget' : undefined),
  unavailable: (screen) =>
    screen.app.host.hasSettings ? whileScanning(screen) : `${screen.app.host.label} has no budget settings.`,
  opensField: true,
  run: ({ app }) => app.openOverlay(new BudgetSettingsScreen(app)),
};

class BudgetSettingsScreen extends Screen<Choice, BudgetSettings> {
  readonly title = 'Budget settings';
  readonly keys = [];
  override readonly sideBySideFrom = 120;
  override readonly field = { label: () => 'Value: ' };
  override readonly typingHint = 'pick a row, or type a value';
  override readonly typingKeys: readonly Command[] = pickerKeys<BudgetSettingsScreen>({
    label: 'Preview this setting',
    unavailable: ({ current }) => (current ? undefined : 'Type a number.'),
    run(screen) {
      const { app, current } = screen;
      app.closeOverlay();
      if (current) propose(app, { request: { kind: 'intent', intent: screen.#intentFor(current) } });
    },
  });

  override enter(): void {
    this.startTyping();
  }

  #intentFor({ values }: Choice) {
    return { action: 'set', values, layer: this.app.library.layer } as const;
  }

  protected async loadPage() {
    const typed = this.filter;
    const budget = await this.app.session.call('budgetSettings');
    return wholePage(choicesFor(budget, typed), budget);
  }

  columns(): Column<Choice>[] {
    return [
      { title: 'CHANGE', width: 9, cell: ({ label }) => [span(label, 'accent')] },
      { title: 'SETTING', cell: ({ values }) => [span(assignments(values))] },
    ];
  }

  override async loadDetail(choice: Choice): Promise<Paragraph[]> {
    const settings = (this.page?.summary.settings ?? []).filter(({ key }) => key in choice.values);
    if (settings.some(({ stops }) => stops)) return settings.flatMap(describeSetting).slice(1);
    const { catalog, effect } = await this.app.session.call('simulate', this.#intentFor(choice));
    const now = this.app.overview?.catalog ?? catalog;
    return [
      { text: `${describeFit(catalog)}, ${tokensText(catalog)}`, tone: 'title' },
      { text: `Now ${describeFit(now)}, ${tokensText(now)}`, tone: 'dim' },
      BLANK,
      { lead: span('→ ', 'accent'), text: sentence(`with it, ${describeEffect(effect, 6)}`) },
      ...settings.flatMap(describeSetting),
    ];
  }

  override empty(): Paragraph[] {
    return this.page?.summary.settings.flatMap(describeSetting) ?? [];
  }
}
