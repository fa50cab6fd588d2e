import { tuningPane } from '../panes/tuning.ts';
import type { AppState } from '../state.ts';
import type { Store } from '../store.ts';
import { request } from './change.ts';
import { propose } from './make.ts';
import { closeOverlay, openOverlay, startTyping } from './navigate.ts';

export const openTuning = (state: AppState) => startTyping(openOverlay(state, 'tuning'));

export async function proposeCurrentSetting(store: Store): Promise<void> {
  const { lists, layer } = store.state;
  const choice = tuningPane.items(store.state)[lists.tuning.index];
  store.update(closeOverlay);
  if (choice) await request(store, { action: 'set', values: choice.values, layer }, propose);
}
