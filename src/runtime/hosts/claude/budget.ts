import type { SelectionContext } from '../../model/report.ts';
import { isSet, type Merged } from './merge.ts';
import type { ListingVariables } from './settings-file.ts';

const SMALL_WINDOW = 200_000;
const LARGE_WINDOW = 1_000_000;
export const DEFAULT_FRACTION = 0.01;

const DEFAULT_MODEL = 'claude-opus-5-6';

/** These have the small window, at four columns a token. Any other has the large one, at three. */
const OLDER = /claude-(3-|(haiku|sonnet)-4(-[056])?(?!-?\d(?!\d{7}))|opus-4-[56](?!\d))/;
const KNOWN = /claude-(3-|(haiku|sonnet|opus|fable)-[45])/;
const LARGE_SUFFIX = /\[1m\]$/i;

function withoutAlias(model: string, variables: ListingVariables): string {
  const suffix = LARGE_SUFFIX.exec(model)?.[0] ?? '';
  const sonnet = variables.ANTHROPIC_DEFAULT_SONNET_MODEL || 'claude-sonnet-5-6';
  const aliases = new Map([
    ['default', DEFAULT_MODEL],
    ['opus', variables.ANTHROPIC_DEFAULT_OPUS_MODEL || DEFAULT_MODEL],
    ['sonnet', sonnet],
    ['opusplan', sonnet],
    ['haiku', variables.ANTHROPIC_DEFAULT_HAIKU_MODEL || 'claude-haiku-5-5'],
    ['fable', 'claude-fable-5-2'],
  ]);
  const id = aliases.get(model.replace(LARGE_SUFFIX, '').toLowerCase());
  return id ? id + (LARGE_SUFFIX.test(id) ? '' : suffix) : model;
}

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
  if (forced && !KNOWN.test(id)) return forced;
  return mayBeLarge && !OLDER.test(id) ? LARGE_WINDOW : SMALL_WINDOW;
}

export const MODELS = [
  ...['opus-5-6', 'sonnet-5-6', 'haiku-5-5', 'fable-5-2', 'opus-5-5', 'opus-5', 'sonnet-5', 'opus-4-8', 'opus-4-7'],
  ...['opus-4-6', 'opus-4-6[1m]', 'sonnet-4-6', 'sonnet-4-6[1m]', 'opus-4-5', 'sonnet-4-5', 'sonnet-4-5[1m]'],
  'haiku-4-5',
].map((name) => ({ id: `claude-${name}`, contextWindow: windowOf(`claude-${name}`, {}) }));

const RETIRED = /claude-(3-(\d-)?(haiku|sonnet|opus)|(sonnet|opus)-4(-[01])?(?![.\d]|-\d{1,7}\b))/;

/** An id may have a provider's prefix, and a date or `[1m]` after its version. */
export function knowsModel(given: string): boolean {
  const id = withoutAlias(given.trim(), {}).toLowerCase();
  const bare = /claude-[a-z]+-\d(-\d)?(?![.\d]|-\d{1,7}\b)/.exec(id)?.[0];
  return RETIRED.test(id) || MODELS.some((model) => model.id === bare);
}

/** A budget that no model or fraction changes. */
export const fixedBudgetOf = ({ variables }: Merged) => numberIn(variables.SLASH_COMMAND_TOOL_CHAR_BUDGET);

export function budgetOf(settings: Merged, context: SelectionContext) {
  const model = withoutAlias((context.model ?? settings.model ?? DEFAULT_MODEL).trim(), settings.variables);
  const id = model.toLowerCase();
  const contextWindow = context.contextWindow ?? windowOf(id, settings.variables);
  const columnsPerToken = OLDER.test(id) ? 4 : 3;
  const share = Math.floor(contextWindow * columnsPerToken * (settings.fraction?.value ?? DEFAULT_FRACTION));
  return { model, contextWindow, columnsPerToken, budget: fixedBudgetOf(settings) ?? share };
}
