import type { KeyChange, SetIntent } from '../../changes/plan.ts';
import { formatNumber, listed } from '../../wording.ts';
import type { Tuning } from '../host.ts';
import { budgetOf, DEFAULT_FRACTION, fixedBudgetOf } from './budget.ts';
import { entriesOf } from './entries.ts';
import { withChanges } from './inventory.ts';
import { ownOfInventory } from './own.ts';
import type { Layer } from './settings-file.ts';
import { FRACTION } from './settings-schema.ts';
import { layerFor } from './switches.ts';

const FRACTION_STEPS = 10_000;

export function keysToSet(target: Layer, { values }: SetIntent): KeyChange[] {
  const [before, after] = [target.values[FRACTION], values[FRACTION] ?? undefined];
  return FRACTION in values && before !== after ? [{ path: [FRACTION], before, after }] : [];
}

export const budgetSettings: Tuning['settings'] = (inventory) => {
  const { fraction } = ownOfInventory(inventory).settings;
  const meaning = "The listing's share of the context window";
  return [
    {
      key: FRACTION,
      meaning,
      type: 'number',
      value: fraction?.value ?? DEFAULT_FRACTION,
      layer: fraction?.from.layer,
    },
  ];
};

export const toFit: Tuning['toFit'] = ({ inventory, report }, context) => {
  const own = ownOfInventory(inventory);
  const entries = entriesOf(own);
  const lacking = report.decisions.reduce((sum, { fit, cost = 0 }, index) => {
    const lostToBudget = fit === 'name_only' && inventory.skills[index]?.mode === undefined;
    return lostToBudget ? sum + (entries[index]?.whole.cost ?? 0) - cost : sum;
  }, 0);
  if (lacking === 0) return undefined;

  const needed = report.used + lacking;
  const { contextWindow, columnsPerToken } = budgetOf(own.settings, context);
  const tokensOf = (columns: number) => Math.ceil(columns / columnsPerToken);
  const beyondReach = (shortfall: string) => ({ values: {}, tokens: tokensOf(report.used), shortfall });
  if (fixedBudgetOf(own.settings) !== undefined)
    return beyondReach(`SLASH_COMMAND_TOOL_CHAR_BUDGET beats any setting. Raise it to ${formatNumber(needed)}.`);
  if (own.settings.fraction?.from.layer === 'managed') return beyondReach(`Managed settings fix ${FRACTION}.`);

  const window = contextWindow * columnsPerToken;
  if (needed > window) {
    const shortfall = 'The listing is larger than the whole window.';
    return { values: { [FRACTION]: 1 }, tokens: tokensOf(Math.max(window, report.used)), shortfall };
  }
  const steps = Math.ceil((needed * FRACTION_STEPS) / window);
  // The client rounds down, so a product a hair below a whole number loses a column.
  const enough = Math.floor(window * (steps / FRACTION_STEPS)) >= needed ? steps : steps + 1;
  const capped = report.decisions.filter(
    ({ fit }, index) => fit && !inventory.skills[index]?.mode && entries[index]?.isCapped,
  );
  const shortfall =
    capped.length > 0 ? `skillListingMaxDescChars still cuts ${listed(capped.map(({ id }) => id))}.` : undefined;
  return { values: { [FRACTION]: enough / FRACTION_STEPS }, tokens: tokensOf(needed), shortfall };
};

export const supposeSettings: Tuning['suppose'] = (inventory, intent) => {
  const target = layerFor(ownOfInventory(inventory).layers, intent.layer);
  return target ? withChanges(inventory, target, keysToSet(target, intent)) : inventory;
};
