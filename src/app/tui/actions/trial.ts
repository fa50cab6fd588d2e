import { oncePer } from '../../../runtime/collections.ts';
import { withPick } from '../../../runtime/invocation/message.ts';
import { explicitReceipt } from '../../../runtime/receipts/events.ts';
import { counted } from '../../../runtime/wording.ts';
import { completionsIn, trialPane } from '../panes/trial.ts';
import { type AppState, type Trial, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { openOverlay, setFilter, startTyping } from './navigate.ts';

type Input = Pick<Trial, 'text' | 'picks' | 'view'>;

const inputOf = ({ overlay, lists, picks, view }: AppState): Input | undefined =>
  overlay === 'trial' && view ? { text: lists.trial.filter, picks, view } : undefined;

const isSame = (a: Input | undefined, b: Input | undefined) =>
  a?.text === b?.text && a?.picks === b?.picks && a?.view === b?.view;

const loadPipeline = () =>
  Promise.all([import('../../../runtime/invocation/prepare.ts'), import('../../../runtime/search/search.ts')]);

async function tryOut(store: Store, input: Input): Promise<void> {
  const [{ prepareMessage }, { search }] = await loadPipeline();
  // The typed key is drawn first, and of the keys in one chunk only the last is tried.
  await new Promise(setImmediate);
  const isCurrent = () => isSame(input, inputOf(store.state));
  if (!isCurrent()) return;
  const { text, picks, view } = input;
  const prepared = await prepareMessage(view, { text, skillIds: picks });
  if (!isCurrent()) return;
  const isQuery =
    prepared.disposition === 'passthrough' && text.trim() !== '' && completionsIn(store.state).skills.length === 0;
  const trial = { ...input, prepared, found: isQuery ? search(view, text).result : undefined };
  store.update((state) => ({ ...state, trial }));
}

/** Tries the message again whenever it or the library changes. */
const followTrial = oncePer((store: Store) => {
  let last: Input | undefined;
  store.subscribe(() => {
    const input = inputOf(store.state);
    if (input && !isSame(input, last)) store.inBackground(tryOut(store, input));
    last = input;
  });
  return true;
});

export function openTrial(store: Store): void {
  followTrial(store);
  store.update((state) => startTyping(openOverlay({ ...state, picks: [], trial: undefined }, 'trial')));
}

export const eraseTrial = (state: AppState) => startTyping(setFilter('')({ ...state, picks: [] }));

function pickable(state: AppState) {
  const item = trialPane.items(state)[state.lists.trial.index];
  return item && 'offer' in item ? item.offer : undefined;
}

export const canPick = (state: AppState) => pickable(state) !== undefined;

export function pickCurrent(state: AppState): AppState {
  const ref = pickable(state)?.ref;
  if (ref === undefined) return state;
  const { text, skillIds } = withPick({ text: state.lists.trial.filter, skillIds: state.picks }, ref);
  return startTyping(setFilter(text)({ ...state, picks: skillIds }));
}

/** A name that is already whole needs no completing, unless the cursor was moved to another. */
export function picksOnEnter(state: AppState): boolean {
  const { skills, isWhole } = completionsIn(state);
  return skills.length > 0 && canPick(state) && !(isWhole && pickable(state)?.ref === skills[0]?.ref);
}

/** Only a message that is entered leaves receipts, and not each draft of it. */
function entered(state: AppState): AppState {
  const receipts = state.trial?.prepared.skillInvocation.receipts ?? [];
  const fresh = receipts.map((receipt, index) =>
    explicitReceipt(receipt, String(state.tried.length + index + 1), Date.now()),
  );
  const next = { ...state, typing: undefined, tried: [...fresh.reverse(), ...state.tried] };
  return fresh.length > 0
    ? withNotice(next, `Nothing was sent. ${counted(fresh.length, 'receipt')} added to pane 4.`)
    : next;
}

export const enterInTrial = (store: Store) => store.update(picksOnEnter(store.state) ? pickCurrent : entered);
