import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Setting } from '../../runtime/catalog/view.ts';
import type { Host } from '../../runtime/hosts/host.ts';
import { RECEIPT_POLL_MS } from '../../runtime/receipts/query.ts';
import { realFileOf } from '../../runtime/skills/skill.ts';
import { loadWritePath } from './actions/intent.ts';
import { libraryListener } from './actions/library.ts';
import { rested } from './actions/navigate.ts';
import { refreshReceipts } from './actions/receipts.ts';
import { Driver } from './driver.ts';
import { otherAgents } from './grid.ts';
import type { Subscribe } from './library/client.ts';
import { openPane } from './panes/index.ts';
import { type AppState, initialState, type Launch, openList } from './state.ts';
import { Store } from './store.ts';
import { readKeys } from './terminal/keys.ts';
import { mount } from './terminal/mount.tsx';
import { Terminal } from './terminal/terminal.ts';

/** A warm scan ends within this, and then no "Scanning" frame flashes by. */
const FIRST_SCAN_WAIT_MS = 60;
/** Just longer than a held key takes to repeat. */
const CURSOR_RESTS_MS = 70;
const AT_REST_MS = 150;
const FORCED_QUIT_MS = 1000;

export async function runApp(
  launch: Launch,
  subscribe: Subscribe,
  followAnother: (setting: Setting, others: readonly Host[]) => Subscribe,
): Promise<void> {
  const terminal = new Terminal((size) => store.update((state) => ({ ...state, size })));
  const quit = () => process.exit(0);
  const store: Store = new Store(initialState(launch, terminal.size), {
    quit,
    suspend: () => terminal.suspend(),
    lendTerminal: (run) => terminal.lend(run),
    copy: (text) => terminal.copy(text),
    rescan: () => follower.rescan(),
    follow() {
      follower.close();
      follower = followAnother(store.state, otherAgents(store.state))(libraryListener(store));
    },
  });
  let follower = subscribe(libraryListener(store));

  // A scan that has ended by now spares a frame.
  await nextTurn();
  const driver = new Driver(
    store,
    mount(store, (frame) => terminal.show(frame)),
  );

  const atRest = setTimeout(() => {
    follower.setOnScreen(filesOnScreen(store.state));
    void loadWritePath();
  }, AT_REST_MS);
  const cursorRests = setTimeout(
    () => (store.state.hurried || store.state.repeating) && store.update(rested),
    CURSOR_RESTS_MS,
  );
  store.subscribe(() => {
    atRest.refresh();
    cursorRests.refresh();
  });

  setInterval(() => void refreshReceipts(store), RECEIPT_POLL_MS);

  await store.until(({ view }) => view !== undefined, FIRST_SCAN_WAIT_MS);
  await driver.idle();
  terminal.hold();
  let lastKeyAt = 0;
  readKeys(process.stdin, (key) => {
    const repeating = performance.now() - lastKeyAt < CURSOR_RESTS_MS;
    lastKeyAt = performance.now();
    if (repeating && !store.state.repeating) store.update((state) => ({ ...state, repeating }));
    // Keys wait for a write, and that may be waiting for a lock.
    if (key.name === 'ctrl+c') setTimeout(quit, FORCED_QUIT_MS);
    driver.press(key);
  });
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
