// The two keys of config.toml that decide how much of the catalog Codex sends.
import type { SettingValues } from '../../changes/plan.ts';
import { isCut } from '../../model/report.ts';
import { ok, refuse } from '../../result.ts';
import { NO_PROJECT } from '../../settings/store.ts';
import { formatNumber, listed } from '../../wording.ts';
import type { BudgetSettings } from '../description.ts';
import { TOKEN_CAP, tokensForWindow } from './budget.ts';
import type { OwnInventory } from './own.ts';
import { select } from './select.ts';
import {
  isTuningKey,
  maxTokensOf,
  sendsNamesOnly,
  TUNING_KEYS,
  type Tuned,
  type TuningKey,
  tunedBy,
} from './settings.ts';

/** As if these values were in each layer that `isChanged` picks. */
export function withValues(
  own: OwnInventory,
  values: SettingValues,
  isChanged: (layer: Tuned) => boolean,
): OwnInventory {
  const given = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value ?? undefined]));
  const tuned = own.settings.tuned.map((layer) =>
    isChanged(layer) ? { ...layer, values: { ...layer.values, ...given } } : layer,
  );
  return { ...own, settings: { ...own.settings, tuned } };
}

function faultInValue(key: string, value: number | boolean | null): string | undefined {
  if (!isTuningKey(key)) return `Codex has no budget setting ${key}. It has ${listed(Object.keys(TUNING_KEYS))}.`;
  if (value === null) return undefined;
  if (key === 'omit_skill_descriptions')
    return typeof value === 'boolean' ? undefined : `${key} must be true or false.`;
  if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= TOKEN_CAP) return undefined;
  return `${key} must be a whole number from 1 to ${formatNumber(TOKEN_CAP)}. Codex does not start with less, and gives no more.`;
}

const writtenTo = ({ settings }: OwnInventory, name = 'user') =>
  settings.tuned.find(({ layer, written }) => written && layer === name);

const toFit: BudgetSettings<OwnInventory>['toFit'] = ({ inventory, report }, context) => {
  if (report.omittedCount === 0 && !report.decisions.some(isCut)) return undefined;
  const { settings } = inventory.own;
  const under = (values: SettingValues, contextWindow = context.contextWindow) =>
    select({ ...inventory, own: withValues(inventory.own, values, () => true) }, { ...context, contextWindow });
  const described: SettingValues = sendsNamesOnly(settings) ? { omit_skill_descriptions: false } : {};
  const needed = under({ ...described, max_context_tokens: null }, Number.MAX_SAFE_INTEGER).used;

  // Only the window gives more than the cap, and only while the key is absent.
  const present = report.unit === 'tokens' ? (report.budget ?? 0) : 0;
  const fromWindow = tokensForWindow(report.contextWindow ?? 0);
  const most = Math.max(TOKEN_CAP, fromWindow);
  const wanted = Math.min(needed, most);
  const values =
    wanted <= present ? described : { ...described, max_context_tokens: wanted > TOKEN_CAP ? null : wanted };
  const shortfall = `Every entry whole takes ${formatNumber(needed)} tokens, and Codex caps max_context_tokens at ${formatNumber(TOKEN_CAP)}. For the rest, disable skills or shorten descriptions.`;
  return { values, tokens: under(values).used, shortfall: needed > most ? shortfall : undefined };
};

export const budgetSettings: BudgetSettings<OwnInventory> = {
  list: ({ settings }) => [
    {
      key: 'max_context_tokens',
      meaning: `The catalog's budget in tokens, up to ${formatNumber(TOKEN_CAP)}, in place of 2% of the window`,
      type: 'number',
      value: maxTokensOf(settings),
      layer: tunedBy(settings, 'max_context_tokens')?.layer,
    },
    {
      key: 'omit_skill_descriptions',
      meaning: 'Send only names and paths, without descriptions',
      type: 'boolean',
      value: sendsNamesOnly(settings),
      layer: tunedBy(settings, 'omit_skill_descriptions')?.layer,
    },
  ],

  edit(own, { values, layer }) {
    const fault = Object.entries(values)
      .map(([key, value]) => faultInValue(key, value))
      .find(Boolean);
    if (fault) return refuse('invalid_value', fault);
    const file = writtenTo(own, layer);
    if (!file) return NO_PROJECT;
    if (!file.applies) {
      const cause = `Codex passes over ${file.shown}, because the project is not trusted. ${file.toTrust}`;
      return refuse('no_effect', cause, { kind: 'use-layer' });
    }
    const keys = Object.entries(values).map(([key, value]) => ({
      path: ['settings', key],
      before: file.values[key as TuningKey],
      after: value ?? undefined,
    }));
    return ok([{ file, keys: keys.filter(({ before, after }) => before !== after) }]);
  },

  whyNoEffect(before, _after, { values, layer }) {
    const { tuned } = before.settings;
    const file = writtenTo(before, layer) as Tuned;
    for (const [key, value] of Object.entries(values) as [TuningKey, unknown][]) {
      const winner = tunedBy(before.settings, key);
      // Removing a key that this file lacks leaves a lower file's value too.
      const removesNothing = value === null && file.values[key] === undefined;
      if (!winner || !(removesNothing || tuned.indexOf(winner) > tuned.indexOf(file))) continue;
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
