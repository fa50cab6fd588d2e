import type { SettingValues } from '../changes/plan.ts';
import { oncePer } from '../collections.ts';
import type { BudgetSetting, Fitting } from '../hosts/host.ts';
import { overflows } from '../model/report.ts';
import { ok, type Result, refuse } from '../result.ts';
import { listed } from '../wording.ts';
import type { LibraryView } from './view.ts';

export const budgetSettings = ({ host, inventory }: LibraryView) => host.tuning?.settings(inventory) ?? [];

/** What would make everything fit, where something does not and the host has settings for it. */
export const fittingOf = oncePer((view: LibraryView): Fitting | null => {
  return (overflows(view.report) && view.host.tuning?.toFit(view, view.context)) || null;
});

/** A typed value: a number, with `k` or `%` if wanted, `true` or `false`, or `default`. The host judges its range. */
export function parseSettingValue({ key, type }: BudgetSetting, typed: string): Result<SettingValues[string], 'usage'> {
  const text = typed.trim().toLowerCase();
  if (text === 'default') return ok(null);
  if (type === 'boolean')
    return text === 'true' || text === 'false'
      ? ok(text === 'true')
      : refuse('usage', `${key} takes true, false or default.`);
  const [, digits, scale] = /^(\d*\.?\d+)(k|%)?$/.exec(text.replace(/(?<=^[1-9][\d,]*),(?=\d{3})/g, '')) ?? [];
  if (digits === undefined) return refuse('usage', `${key} takes a number, or default.`);
  // As an exponent, which keeps 1.1% from becoming 0.011000000000000001.
  return ok(Number(digits + (scale === 'k' ? 'e3' : scale ? 'e-2' : '')));
}

export function parseSetting(view: LibraryView, key: string, typed: string): Result<SettingValues, 'usage'> {
  const settings = budgetSettings(view);
  const setting = settings.find((known) => known.key.toLowerCase() === key.toLowerCase());
  if (!setting)
    return refuse('usage', `${view.host.label} has ${listed(settings.map((known) => known.key))}, and no "${key}".`);
  const value = parseSettingValue(setting, typed);
  return value.ok ? ok({ [setting.key]: value.value }) : value;
}
