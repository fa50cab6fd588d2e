import type { SetIntent, SettingValues } from '../../changes/plan.ts';
import { isCut } from '../../model/report.ts';
import type { Inventory } from '../../model/skill.ts';
import { formatNumber } from '../../wording.ts';
import type { BudgetSetting, Tuning } from '../host.ts';
import { TOKEN_CAP, tokensForWindow } from './budget.ts';
import { ownOfInventory } from './own.ts';
import { select } from './select.ts';
import { maxTokensOf, sendsNamesOnly, type Tuned, tunedBy } from './settings.ts';

export function budgetSettings(inventory: Inventory): BudgetSetting[] {
  const { settings } = ownOfInventory(inventory);
  return [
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
  ];
}

/** As if these values were in each layer that `isChanged` picks. */
function withValues(inventory: Inventory, values: SettingValues, isChanged: (layer: Tuned) => boolean): Inventory {
  const own = ownOfInventory(inventory);
  const given = Object.fromEntries(Object.entries(values).map(([key, value]) => [key, value ?? undefined]));
  const tuned = own.settings.tuned.map((layer) =>
    isChanged(layer) ? { ...layer, values: { ...layer.values, ...given } } : layer,
  );
  return { ...inventory, own: { ...own, settings: { ...own.settings, tuned } } };
}

export const supposeSettings = (inventory: Inventory, { values, layer: name = 'user' }: SetIntent) =>
  withValues(inventory, values, ({ layer, written }) => written && layer === name);

export const toFit: Tuning['toFit'] = ({ inventory, report }, context) => {
  if (report.omittedCount === 0 && !report.decisions.some(isCut)) return undefined;
  const { settings } = ownOfInventory(inventory);
  const under = (values: SettingValues, contextWindow = context.contextWindow) =>
    select(
      withValues(inventory, values, () => true),
      { ...context, contextWindow },
    );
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
