import type { KeyHint } from '../../components/Footer.tsx';
import { listed } from '../../runtime/wording.ts';
import { PANE_SCOPES, scopeOf } from './command.ts';
import { COMMANDS } from './commands.ts';
import { PANES } from './panes/index.ts';
import { type AppState, PANE_IDS, withNotice } from './state.ts';
import type { Store } from './store.ts';
import type { Key } from './terminal/keys.ts';

export const PASTE_DOES_NOTHING = 'A paste does nothing outside a text field.';

const inScope = (state: AppState) => COMMANDS.filter(({ scopes }) => scopes.includes(scopeOf(state)));

/** While text is typed, a key that is text is never a command. */
export const commandFor = (state: AppState, key: Key) =>
  state.typing && key.text !== undefined ? undefined : inScope(state).find(({ keys }) => keys.includes(key.name));

export function dispatch(store: Store, key: Key): void | Promise<void> {
  const command = commandFor(store.state, key);
  const refusal = command ? command.unavailable?.(store.state) : whyUnbound(store.state, key);
  store.update((state) =>
    refusal ? withNotice(state, refusal, 'warn') : { ...state, notice: undefined, racing: false },
  );
  try {
    return refusal ? undefined : command?.run(store)?.catch((error) => store.fail(error));
  } catch (error) {
    store.fail(error);
  }
}

function whyUnbound(state: AppState, { name }: Key): string {
  if (name === 'paste') return PASTE_DOES_NOTHING;
  if (state.confirmation) return 'Press enter to apply this, or esc to leave it.';
  if (state.overlay === 'trial') return `${name} does nothing here. i edits the message, and esc closes it.`;
  if (state.overlay === 'hosts') return `${name} does nothing here. enter picks an agent, and esc closes the list.`;
  if (state.overlay === 'help') return `${name} does nothing in the help. / searches it, and esc closes it.`;
  if (!PANE_SCOPES.includes(scopeOf(state))) return `${name} does nothing here. esc closes the list.`;
  const elsewhere = PANE_IDS.filter((pane) =>
    COMMANDS.some(({ keys, scopes }) => keys.includes(name) && scopes.includes(pane)),
  );
  if (elsewhere.length > 0) return `${name} works in ${listed(elsewhere.map((pane) => PANES[pane].title))}.`;
  return `${name} is not a key of skilltop. ? lists them.`;
}

export function footerHints(state: AppState): { hints: KeyHint[]; lasting: KeyHint[] } {
  const offered = inScope(state).flatMap((command) => {
    const label = command.hint?.(state);
    return label && !command.unavailable?.(state)
      ? [{ key: command.keys[0] ?? '', label, lasting: command.lasting }]
      : [];
  });
  return { hints: offered.filter(({ lasting }) => !lasting), lasting: offered.filter(({ lasting }) => lasting) };
}
