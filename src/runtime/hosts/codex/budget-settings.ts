// The two keys of config.toml that decide how much of the catalog Codex sends, and the one that stops all hooks.

import type { SettingValues } from '../../model/intent.ts';
import { isCut } from '../../model/report.ts';
import { ok, refuse } from '../../model/result.ts';
import { formatNumber, listed } from '../../model/wording.ts';
import type { BudgetSettingsDescription } from '../description.ts';
import { catalog, TOKEN_CAP, tokensForWindow } from './catalog.ts';
import { BUDGET_KEYS, BUDGET_TABLE, type BudgetKey, isBudgetKey } from './config.ts';
import { layerInEffect, maxTokensOf, sendsNamesOnly, withBudgetValues, writableLayer } from './settings.ts';
import type { CodexSettings } from './types.ts';

function whyInvalidValue(key: string, value: number | boolean | null): string | undefined {
  if (!isBudgetKey(key)) return `Codex has no setting ${key}. It has ${listed(Object.keys(BUDGET_KEYS))}.`;
  if (value === null) return undefined;
  if (key !== 'max_context_tokens') return typeof value === 'boolean' ? undefined : `${key} must be true or false.`;
  if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= TOKEN_CAP) return undefined;
  return `${key} must be a whole number from 1 to ${formatNumber(TOKEN_CAP)}. Codex does not start with less, and gives no more.`;
}

const toFit: BudgetSettingsDescription<CodexSettings>['toFit'] = ({ inventory, report }, context) => {
  if (report.omittedCount === 0 && !report.decisions.some(isCut)) return undefined;
  const { settings } = inventory;
  const reportWith = (values: SettingValues, contextWindow = context.contextWindow) =>
    catalog({ ...inventory, settings: withBudgetValues(settings, values, () => true) }, { ...context, contextWindow });
  const withDescriptions: SettingValues = sendsNamesOnly(settings) ? { omit_skill_descriptions: false } : {};
  const needed = reportWith({ ...withDescriptions, max_context_tokens: null }, Number.MAX_SAFE_INTEGER).used;

  // A large window can give more than max_context_tokens can, but only while that key is absent.
  const present = report.unit === 'tokens' ? (report.budget ?? 0) : 0;
  const fromWindow = tokensForWindow(report.contextWindow ?? 0);
  const most = Math.max(TOKEN_CAP, fromWindow);
  const wanted = Math.min(needed, most);
  const values =
    wanted <= present
      ? withDescriptions
      : { ...withDescriptions, max_context_tokens: wanted > TOKEN_CAP ? null : wanted };
  const shortfall = `Every entry whole takes ${formatNumber(needed)} tokens, and Codex caps max_context_tokens at ${formatNumber(TOKEN_CAP)}. For the rest, disable skills or shorten descriptions.`;
  return { values, tokens: reportWith(values).used, shortfall: needed > most ? shortfall : undefined };
};

export const budgetSettings: BudgetSettingsDescription<CodexSettings> = {
  list: (settings) => [
    {
      key: 'max_context_tokens',
      meaning: `The catalog's budget in tokens, up to ${formatNumber(TOKEN_CAP)}, in place of 2% of the window`,
      type: 'number',
      value: maxTokensOf(settings),
      layer: layerInEffect(settings, 'max_context_tokens')?.layer,
    },
    {
      key: 'omit_skill_descriptions',
      meaning: 'Send only names and paths, without descriptions',
      type: 'boolean',
      value: sendsNamesOnly(settings),
      layer: layerInEffect(settings, 'omit_skill_descriptions')?.layer,
    },
    {
      key: 'hooks',
      meaning: 'Run hooks',
      type: 'boolean',
      value: layerInEffect(settings, 'hooks')?.values.hooks !== false,
      layer: layerInEffect(settings, 'hooks')?.layer,
      stops: {
        kind: 'hook',
        value: false,
        reach: "It stops the hooks of every plugin, and also your own and the project's. Servers still run.",
      },
    },
  ],

  edit(settings, { values, layer }) {
    const fault = Object.entries(values)
      .map(([key, value]) => whyInvalidValue(key, value))
      .find(Boolean);
    if (fault) return refuse('invalid_value', fault);
    const target = writableLayer(settings, layer);
    if (!target.ok) return target;
    const file = target.value;
    const keys = Object.entries(values).map(([key, value]) => ({
      path: [BUDGET_TABLE, key],
      before: file.values[key as BudgetKey],
      after: value ?? undefined,
    }));
    return ok([{ file, keys: keys.filter(({ before, after }) => before !== after) }]);
  },

  whyNoEffect(before, _after, { values, layer }) {
    const { configLayers } = before;
    const target = writableLayer(before, layer);
    if (!target.ok) return target;
    const file = target.value;
    for (const [key, value] of Object.entries(values) as [BudgetKey, unknown][]) {
      const winner = layerInEffect(before, key);
      // A higher file's value always stays in effect. So does a lower file's, if the key to remove is not in this file.
      const removesNothing = value === null && file.values[key] === undefined;
      if (!winner || !(removesNothing || configLayers.indexOf(winner) > configLayers.indexOf(file))) continue;
      const canBeWritten = winner.layer !== 'system' && winner.layer !== layer;
      const remedy = canBeWritten ? ({ kind: 'use-layer', layer: winner.layer } as const) : 'Give a value instead.';
      return refuse(
        'no_effect',
        `A change to ${file.shown} would have no effect: ${winner.shown} sets ${key}.`,
        remedy,
      );
    }
    return undefined;
  },

  toFit,
};
