// The setting that decides how much of the window Claude Code gives to its listing, and its switches for whole kinds of power.
import type { KeyChange } from '../../model/plan.ts';
import { ok, refuse } from '../../model/result.ts';
import { formatNumber, listed } from '../../model/wording.ts';
import type { BudgetSettingsDescription } from '../description.ts';
import { listEntries } from './catalog.ts';
import { findSwitch } from './merged-settings.ts';
import { computeBudget, DEFAULT_FRACTION, fixedBudget } from './models.ts';
import { LABEL } from './paths.ts';
import { FRACTION, FRACTION_RULE, isFraction, type Layers } from './settings-file.ts';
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

const POWER_SWITCHES = {
  disableSkillShellExecution: {
    meaning: "Run no command from a skill's body",
    kind: 'command',
    reach:
      'It stops the body commands of every skill and custom command, yours and those of plugins. They still load, without the output.',
  },
  disableAllHooks: {
    meaning: 'Run no hook at all',
    kind: 'hook',
    reach:
      "It stops the hooks of every skill and plugin, and also those in your own and the project's settings, and the status line. Managed hooks and all servers still run.",
  },
} as const;

type Key = typeof FRACTION | keyof typeof POWER_SWITCHES;

const KEYS = [FRACTION, ...Object.keys(POWER_SWITCHES)];

const layerInEffect = (layers: Layers, key: Key) =>
  key === FRACTION ? layers.files.find(({ values }) => values[key] !== undefined) : findSwitch(layers, key);

export const budgetSettings: BudgetSettingsDescription<ClaudeSettings> = {
  list: ({ layers, setup: { fraction } }) => [
    {
      key: FRACTION,
      meaning: "The listing's share of the context window",
      type: 'number',
      value: fraction?.value ?? DEFAULT_FRACTION,
      layer: fraction?.from.layer,
    },
    ...Object.entries(POWER_SWITCHES).map(([key, { meaning, ...stops }]) => {
      const from = layerInEffect(layers, key as Key);
      const value = from?.values[key as Key] === true;
      return { key, meaning, type: 'boolean' as const, value, layer: from?.layer, stops: { ...stops, value: true } };
    }),
  ],

  edit({ layers }, { values, layer }) {
    const file = findLayer(layers, layer);
    if (!file.ok) return file;
    const keys: KeyChange[] = [];
    for (const [key, value] of Object.entries(values)) {
      if (!KEYS.includes(key))
        return refuse('unknown_setting', `${LABEL} has no setting ${key}. It has ${listed(KEYS)}.`);
      const [before, after] = [file.value.values[key as Key], value ?? undefined];
      const [isValid, rule] =
        key === FRACTION ? [isFraction(after), FRACTION_RULE] : [typeof after === 'boolean', 'true or false'];
      if (after !== undefined && !isValid)
        return refuse('invalid_value', `${key} must be ${rule}, or ${LABEL} ignores the whole file.`);
      if (before !== after) keys.push({ path: [key], before, after });
    }
    return ok([{ file: file.value, keys }]);
  },

  whyNoEffect(before, { layers, setup }, { values, layer }) {
    const target = findLayer(before.layers, layer);
    if (!target.ok) return target;
    if (values[FRACTION] && fixedBudget(setup) !== undefined)
      return refuse(
        'no_effect',
        `SLASH_COMMAND_TOOL_CHAR_BUDGET is set, and beats ${FRACTION}.`,
        'Change or unset that variable.',
      );
    for (const [key, value] of Object.entries(values) as [Key, unknown][]) {
      const winner = layerInEffect(layers, key);
      const isSetElsewhere = value === null ? target.value.values[key] === undefined : winner?.values[key] !== value;
      if (winner && isSetElsewhere) return beatenBy(key, winner, target.value);
    }
    return undefined;
  },

  toFit,
};
