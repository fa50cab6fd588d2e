import type { SelectionContext } from '../../model/report.ts';

export interface Model {
  id: string;
  contextWindow: number;
  /** What `model_context_window` is clamped to. */
  largestWindow: number;
}

const model = (id: string, contextWindow = 272_000, largestWindow = 872_000): Model => ({
  id,
  contextWindow,
  largestWindow,
});

const DEFAULT_MODEL = model('gpt-6.3-astra');
const UNKNOWN_MODEL = model('', 272_000, 272_000);

export const MODELS: readonly Model[] = [
  DEFAULT_MODEL,
  model('gpt-6.2-sol', 500_000),
  model('gpt-6.2-astra'),
  model('gpt-6.1-terra', 500_000),
  model('gpt-6.1-sol', 500_000),
  ...['6-astra', '6-sol', '6-luna', '5.6-sol', '5.6-terra', '5.6-luna'].map((version) => model(`gpt-${version}`)),
  model('gpt-5.5', 272_000, 272_000),
];

/** Codex does not offer these, but knows their windows. */
const UNLISTED_MODELS = [
  model('gpt-daybreak-blue-latest'),
  model('gpt-daybreak-red-latest', 372_000, 372_000),
  model('codex-auto-review'),
];

/** A known id may have a suffix, such as a date, and one provider's prefix. */
function modelNamed(id: string): Model {
  const bare = id.replace(/^[\w-]+\/(?=[^/]*$)/, '');
  return [...MODELS, ...UNLISTED_MODELS].find((known) => bare.startsWith(known.id)) ?? UNKNOWN_MODEL;
}

export const knowsModel = (id: string) => modelNamed(id) !== UNKNOWN_MODEL;

export function modelInEffect(configured: { model?: string; window?: number }, context: SelectionContext) {
  const id = context.model ?? configured.model ?? DEFAULT_MODEL.id;
  const { contextWindow, largestWindow } = modelNamed(id);
  return { id, window: context.contextWindow ?? Math.min(configured.window ?? contextWindow, largestWindow) };
}
