// The two limits under `skills.limits` that decide how much of the catalog OpenClaw sends.
import type { SettingValues } from '../../model/intent.ts';
import { formatWindow, overflows, toTokens } from '../../model/report.ts';
import { ok, refuse } from '../../model/result.ts';
import { formatNumber, listed } from '../../model/wording.ts';
import type { KeyEdit } from '../../settings/store.ts';
import type { BudgetSettingsDescription } from '../description.ts';
import { catalog, DEFAULT_WINDOW, limitOf, neededBudget } from './catalog.ts';
import { LABEL } from './outline.ts';
import { editsToSet, keyInEffect, limitKeys, type OpenClawSettings, store } from './settings.ts';

const MEANINGS = {
  maxSkillsPromptChars: "The catalog's budget in characters",
  maxSkillsInPrompt: 'The most skills that are listed',
};

const KEYS = Object.keys(MEANINGS) as (keyof typeof MEANINGS)[];

/** A value goes to the agent's own key where that is set, since it would beat the common one. */
const editsFor = (settings: OpenClawSettings, values: SettingValues): KeyEdit[] =>
  Object.entries(values).flatMap(([limit, value]) => {
    const keys = limitKeys(settings.agent, limit);
    if (value === null) return keys.flatMap((key) => editsToSet(settings, key, undefined));
    return editsToSet(settings, keyInEffect(settings, keys) ?? (keys.at(-1) as string[]), value);
  });

export const budgetSettings: BudgetSettingsDescription<OpenClawSettings> = {
  list: (settings) =>
    KEYS.map((key) => ({
      key,
      meaning: MEANINGS[key],
      type: 'number',
      value: limitOf(settings, key),
      layer: keyInEffect(settings, limitKeys(settings.agent, key)) && 'user',
    })),

  edit(settings, { values }) {
    for (const [key, value] of Object.entries(values)) {
      if (!Object.hasOwn(MEANINGS, key))
        return refuse('invalid_value', `${LABEL} has no budget setting ${key}. It has ${listed(KEYS)}.`);
      if (value !== null && !(Number.isSafeInteger(value) && Number(value) >= 0))
        return refuse('invalid_value', `${key} must be a whole number. ${LABEL} does not start with another value.`);
    }
    return ok(editsFor(settings, values));
  },

  whyNoEffect: () => undefined,

  toFit({ inventory, report }, context) {
    if (!overflows(report)) return undefined;
    const needed = { maxSkillsPromptChars: neededBudget(inventory, context), maxSkillsInPrompt: report.eligibleCount };
    const values = Object.fromEntries(
      KEYS.flatMap((key) => (needed[key] > limitOf(inventory.settings, key) ? [[key, needed[key]]] : [])),
    );
    const settings = editsFor(inventory.settings, values).reduce(store.apply, inventory.settings);
    const after = { ...report, ...catalog({ ...inventory, settings }, context) };
    const window = after.contextWindow ?? DEFAULT_WINDOW;
    const shortfall = `Every entry whole takes ${formatNumber(needed.maxSkillsPromptChars)} characters, and in a ${formatWindow(window)} window ${LABEL} cuts descriptions past ${formatNumber(Math.floor(window / 5))}. For the rest, disable skills.`;
    return { values, tokens: toTokens(after.used, after), shortfall: overflows(after) ? shortfall : undefined };
  },
};
