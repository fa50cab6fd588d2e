import { rememberHost } from '../../../runtime/picks.ts';
import { errorMessage } from '../../../runtime/result.ts';
import { settingAt } from '../grid.ts';
import { hostsPane } from '../panes/hosts.ts';
import { currentRow } from '../panes/index.ts';
import { type AppState, initialState, withList, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { followAgents } from './agents.ts';
import { followAnew } from './library.ts';
import { closeOverlay, openOverlay } from './navigate.ts';

export const openHostPicker = (state: AppState) => withList(openOverlay(state, 'hosts'), { key: state.host.id });

/** All starts afresh but the command line's window, the open pane and the filter, so that one skill can be followed from agent to agent. */
export async function pickCurrentHost(store: Store): Promise<void> {
  const { env, dryRun, launched, size, pane, lists } = store.state;
  const host = hostsPane.items(store.state)[lists.hosts.index]?.host;
  if (!host || host.id === store.state.host.id) return store.update(closeOverlay);
  const launch = { ...settingAt(launched, host), dryRun };
  store.update(() =>
    withList({ ...initialState(launch, size), launched, pane }, { filter: lists.inventory.filter }, 'inventory'),
  );
  const scanned = pane === 'agents' ? followAgents(store) : followAnew(store);
  try {
    if (!dryRun) await rememberHost(env, host.id);
  } catch (error) {
    store.update((state) => withNotice(state, `The pick holds for this run only: ${errorMessage(error)}`, 'warn'));
  }
  await scanned;
}

/** With no project, only the user's own settings are left. */
export function layerOf(state: AppState): string | undefined {
  const { host, env, layer } = state;
  if (layer || env.project === undefined) return layer ?? 'user';
  return host.keepsSwitchesInProject && currentRow(state)?.scope === 'project' ? 'project' : host.layers?.[0];
}

export function cycleLayer(state: AppState): AppState {
  const layers = state.host.layers ?? [];
  const layer = layers[(layers.indexOf(layerOf(state) ?? '') + 1) % layers.length];
  return withNotice({ ...state, layer }, `Changes now go to ${state.host.label}'s ${layer} settings.`);
}
