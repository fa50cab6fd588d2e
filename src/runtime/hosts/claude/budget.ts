import type { SelectionContext } from '../../model/report.ts';
import { isSet, type Merged } from './merge.ts';
import { isKnown, isOlder, LARGE_SUFFIX, MODEL_IDS, modelNamed, officialId } from './model.ts';
import type { Session } from './session.ts';
import type { ListingVariables } from './settings-file.ts';

const SMALL_WINDOW = 200_000;
const LARGE_WINDOW = 1_000_000;
export const DEFAULT_FRACTION = 0.01;

/** Nothing for zero, or for text that is no number. */
function numberIn(variable: string | undefined): number | undefined {
  const value = Number(variable?.replace(/(?<=\d)[,_](?=\d{3})/g, ''));
  return value && Number.isFinite(value) ? value : undefined;
}

function windowOf(id: string, variables: ListingVariables): number {
  const forced = Math.max(numberIn(variables.CLAUDE_CODE_MAX_CONTEXT_TOKENS) ?? 0, 0);
  const mayBeLarge = !isSet(variables.CLAUDE_CODE_DISABLE_1M_CONTEXT);
  if (forced && isSet(variables.DISABLE_COMPACT)) return forced;
  if (mayBeLarge && LARGE_SUFFIX.test(id)) return LARGE_WINDOW;
  if (forced && !isKnown(id)) return forced;
  return mayBeLarge && !isOlder(id) ? LARGE_WINDOW : SMALL_WINDOW;
}

export const MODELS = MODEL_IDS.map((id) => ({ id, contextWindow: windowOf(id, {}) }));

/** A budget that no model or fraction changes. */
export const fixedBudgetOf = ({ variables }: Merged) => numberIn(variables.SLASH_COMMAND_TOOL_CHAR_BUDGET);

export function budgetOf(settings: Session, context: SelectionContext) {
  const model = context.model === undefined ? settings.startingModel : modelNamed(context.model, settings);
  const id = officialId(model, settings);
  const contextWindow = context.contextWindow ?? windowOf(id, settings.variables);
  const columnsPerToken = isOlder(id) ? 4 : 3;
  const share = Math.floor(contextWindow * columnsPerToken * (settings.fraction?.value ?? DEFAULT_FRACTION));
  return { model, contextWindow, columnsPerToken, budget: fixedBudgetOf(settings) ?? share };
}
