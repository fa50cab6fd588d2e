import { PANE_IDS, type PaneId } from '../state.ts';
import type { Store } from '../store.ts';
import { followAgents } from './agents.ts';
import { showPane } from './navigate.ts';
import { refreshReceipts } from './receipts.ts';

/** Receipts are read first, so that the cursor starts on the newest. The Budget pane does not wait for them. */
export const goToPane = (pane: PaneId) => (store: Store) => {
  if (pane === 'receipts') return refreshReceipts(store, pane).then(() => store.update(showPane(pane)));
  store.update(showPane(pane));
  if (pane === 'agents') return followAgents(store);
  if (pane === 'budget') store.inBackground(new Promise(setImmediate).then(() => refreshReceipts(store)));
};

export const cyclePane = (by: number) => (store: Store) => {
  const { pane } = store.state;
  return goToPane(PANE_IDS.at((PANE_IDS.indexOf(pane) + by) % PANE_IDS.length) ?? pane)(store);
};
