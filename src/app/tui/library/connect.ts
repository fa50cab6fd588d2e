import { scanDepthFor } from '../../../runtime/catalog/filter.ts';
import { needsUsage } from '../../../runtime/model/filter.ts';
import { realFileOf } from '../../../runtime/model/skill.ts';
import { libraryListener } from '../actions/library.ts';
import { otherAgents } from '../grid.ts';
import { openPane } from '../panes/index.ts';
import { type AppState, openList } from '../state.ts';
import { type Ports, Store } from '../store.ts';
import type { StartWorker, Subscribe } from './client.ts';

const AT_REST_MS = 150;

/** Makes the app's store, and keeps it in step with the disk. `subscribe` is to a worker that has already started. */
export function connectedStore(
  initial: AppState,
  terminalPorts: Omit<Ports, 'follow' | 'rescan'>,
  subscribe: Subscribe,
  startWorker: StartWorker,
): { store: Store; close(): Promise<unknown> } {
  let isThorough = false;
  const store: Store = new Store(initial, { ...terminalPorts, follow, rescan: () => follower.rescan() });
  let follower = subscribe(libraryListener(store));

  function follow(): void {
    void follower.close();
    isThorough = needsThoroughScan(store.state);
    follower = startWorker(store.state, otherAgents(store.state), isThorough)(libraryListener(store));
  }

  const atRest = setTimeout(() => follower.setOnScreen(filesOnScreen(store.state)), AT_REST_MS);
  store.subscribe(() => {
    atRest.refresh();
    if (!isThorough && needsThoroughScan(store.state)) follow();
  });

  return {
    store,
    close() {
      clearTimeout(atRest);
      return follower.close();
    },
  };
}

/** Whether the Agents pane's filter needs more of the other agents than their verdicts. */
function needsThoroughScan(state: AppState): boolean {
  const { filter } = state.lists.agents;
  return filter !== '' && otherAgents(state).length > 0 && (needsUsage(filter) || scanDepthFor(filter) === 'full');
}

function filesOnScreen(state: AppState): string[] {
  const pane = openPane(state);
  const { top } = openList(state);
  return pane
    .items(state)
    .slice(top, top + state.size.rows)
    .flatMap((item) => pane.rowOf?.(item)?.skill ?? [])
    .map(realFileOf);
}
