import type { LibraryView } from './view.ts';
import { windowInEffect } from './windows.ts';

/** The usual rule of thumb for English. The model's own tokenizer is not at hand. */
const CHARS_PER_TOKEN = 4;

/** What a catalog without a budget takes of the window, on every request. */
export function loadOf(view: LibraryView): { tokens: number; window?: number; share?: number } {
  const tokens = Math.ceil(view.report.used / CHARS_PER_TOKEN);
  const window = windowInEffect(view);
  return { tokens, window, share: window && tokens / window };
}
