import { type AppState, type ListId, openListId, PANE_IDS } from './state.ts';
import type { Store } from './store.ts';

/** What has the keyboard. */
export type Scope = ListId | 'filter' | 'trial text' | 'confirm';

export interface Command {
  keys: readonly string[];
  label: string;
  scopes: readonly Scope[];
  /** Its word in the footer, if it is worth one now. */
  hint?(state: AppState): string | undefined;
  /** Keeps its place in the footer however narrow the screen. */
  lasting?: boolean;
  /** It changes a file, or starts the editor, with no further question. A paste must never set it off. */
  writes?: boolean;
  /** The keys that follow it are text. */
  opensField?: boolean;
  /** Why it does not apply now. */
  unavailable?(state: AppState): string | undefined;
  run(store: Store): void | Promise<void>;
}

/** Runs an action that is only a function of the state. */
export const pure = (action: (state: AppState) => AppState) => (store: Store) => store.update(action);

export const SKILL_PANES: readonly Scope[] = ['inventory', 'budget', 'review'];
export const PANE_SCOPES: readonly Scope[] = PANE_IDS;
export const BROWSING: readonly Scope[] = [...PANE_IDS, 'help', 'hosts', 'trial', 'doctor', 'copies'];
export const TYPING: readonly Scope[] = ['filter', 'models', 'tuning', 'new', 'install', 'trial text'];
export const EVERYWHERE: readonly Scope[] = [...BROWSING, ...TYPING, 'confirm'];

export function scopeOf(state: AppState): Scope {
  if (state.confirmation) return 'confirm';
  if (state.typing && state.overlay === 'trial') return 'trial text';
  return state.typing && !TYPING.includes(openListId(state)) ? 'filter' : openListId(state);
}
