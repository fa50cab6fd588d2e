// The one setting that decides how much of the window Claude Code gives to its listing.
import { ok, refuse } from '../../model/result.ts';
import { formatNumber, listed } from '../../model/wording.ts';
import type { BudgetSettingsDescription } from '../description.ts';
import { listEntries } from './catalog.ts';
import { computeBudget, DEFAULT_FRACTION, fixedBudget } from './models.ts';
import { LABEL } from './paths.ts';
import { FRACTION, FRACTION_RULE, isFraction } from './settings-file.ts';
import { beatenBy, findLayer } from './switches.ts';
import type { ClaudeSettings } from './types.ts';

/** A suggested fraction has at most four decimals. */
const FRACTION_STEPS = 10_000;

/** The smallest fraction under which every description fits. */
const toFit: BudgetSettingsDescription<ClaudeSettings>['toFit'] = ({ inventory, report }, context) => {
  const { settings } = inventory;
  const entries = listEntries(settings);
  const missingColumns = report.decisions.reduce((sum, { fit, cost = 0 }, index) => {
    const lostToBudget = fit === 'name_only' && inventory.skills[index]?.mode === undefined;
    return lostToBudget ? sum + (entries[index]?.whole.cost ?? 0) - cost : sum;
  }, 0);
  if (missingColumns === 0) return undefined;

  const needed = report.used + missingColumns;
  const { contextWindow, columnsPerToken } = computeBudget(settings.setup, context);
  const toTokens = (columns: number) => Math.ceil(columns / columnsPerToken);
  const beyondReach = (shortfall: string) => ({ values: {}, tokens: toTokens(report.used), shortfall });
  if (fixedBudget(settings.setup) !== undefined)
    return beyondReach(`SLASH_COMMAND_TOOL_CHAR_BUDGET beats any setting. Raise it to ${formatNumber(needed)}.`);
  if (settings.setup.fraction?.from.layer === 'managed') return beyondReach(`Managed settings fix ${FRACTION}.`);

  const window = contextWindow * columnsPerToken;
  if (needed > window) {
    const shortfall = 'The listing is larger than the whole window.';
    return { values: { [FRACTION]: 1 }, tokens: toTokens(Math.max(window, report.used)), shortfall };
  }
  const steps = Math.ceil((needed * FRACTION_STEPS) / window);
  // The client rounds down, so a product a hair below a whole number loses a column.
  const enough = Math.floor(window * (steps / FRACTION_STEPS)) >= needed ? steps : steps + 1;
  const capped = report.decisions.filter(
    ({ fit }, index) => fit && !inventory.skills[index]?.mode && entries[index]?.isCapped,
  );
  const shortfall =
    capped.length > 0 ? `skillListingMaxDescChars still cuts ${listed(capped.map(({ id }) => id))}.` : undefined;
  return { values: { [FRACTION]: enough / FRACTION_STEPS }, tokens: toTokens(needed), shortfall };
};

export const budgetSettings: BudgetSettingsDescription<ClaudeSettings> = {
  list: ({ setup: { fraction } }) => [
    {
      key: FRACTION,
      meaning: "The listing's share of the context window",
      type: 'number',
      value: fraction?.value ?? DEFAULT_FRACTION,
      layer: fraction?.from.layer,
    },
  ],

  edit({ layers }, { values, layer }) {
    const file = findLayer(layers, layer);
    if (!file.ok) return file;
    const unknown = Object.keys(values).find((key) => key !== FRACTION);
    if (unknown !== undefined)
      return refuse('unknown_setting', `${LABEL} has no budget setting ${unknown}. It has ${FRACTION}.`);
    const [before, after] = [file.value.values[FRACTION], values[FRACTION] ?? undefined];
    if (after !== undefined && !isFraction(after))
      return refuse('invalid_value', `${FRACTION} must be ${FRACTION_RULE}, or ${LABEL} ignores the whole file.`);
    return ok([
      { file: file.value, keys: FRACTION in values && before !== after ? [{ path: [FRACTION], before, after }] : [] },
    ]);
  },

  whyNoEffect(before, { setup }, { values, layer }) {
    const target = findLayer(before.layers, layer);
    if (!target.ok) return target;
    const [value, { fraction }] = [values[FRACTION], setup];
    if (value !== null && fixedBudget(setup) !== undefined)
      return refuse(
        'no_effect',
        `SLASH_COMMAND_TOOL_CHAR_BUDGET is set, and beats ${FRACTION}.`,
        'Change or unset that variable.',
      );
    const isSetElsewhere = value === null ? target.value.values[FRACTION] === undefined : fraction?.value !== value;
    return fraction && isSetElsewhere ? beatenBy(FRACTION, fraction.from, target.value) : undefined;
  },

  toFit,
};
