import { characterCount } from './entry.ts';
import { maxTokensOf, type Settings } from './settings.ts';

/** The most that `max_context_tokens` gives. A budget from the window has no such cap. */
export const TOKEN_CAP = 10_000;
const CHARACTERS_WITHOUT_WINDOW = 8000;

/** How text is charged: its size, divided by `per` and rounded up for each line. */
export interface Meter {
  unit: 'tokens' | 'chars';
  per: number;
  sizeOf(text: string): number;
  sizeOfCharacter(codePoint: number): number;
}

const TOKENS: Meter = {
  unit: 'tokens',
  per: 4,
  sizeOf: (text) => Buffer.byteLength(text),
  sizeOfCharacter: (point) => (point < 0x80 ? 1 : point < 0x800 ? 2 : point < 0x10000 ? 3 : 4),
};

const CHARACTERS: Meter = {
  unit: 'chars',
  per: 1,
  sizeOf: characterCount,
  sizeOfCharacter: () => 1,
};

export const tokensForWindow = (window: number) => Math.max(1, Math.floor((window * 2) / 100));

export function budgetOf(settings: Settings, window: number): { limit: number; meter: Meter } {
  const tokens = maxTokensOf(settings);
  if (tokens !== undefined) return { limit: Math.min(tokens, TOKEN_CAP), meter: TOKENS };
  return window > 0
    ? { limit: tokensForWindow(window), meter: TOKENS }
    : { limit: CHARACTERS_WITHOUT_WINDOW, meter: CHARACTERS };
}
