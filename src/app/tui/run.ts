import { setImmediate as nextTurn } from 'node:timers/promises';
import { RECEIPT_POLL_MS } from '../../runtime/receipts/query.ts';
import { loadWritePath } from './actions/intent.ts';
import { rested } from './actions/navigate.ts';
import { refreshReceipts } from './actions/receipts.ts';
import { Driver } from './driver.ts';
import type { StartWorker, Subscribe } from './library/client.ts';
import { connectedStore } from './library/connect.ts';
import { initialState, type Launch } from './state.ts';
import type { Ports } from './store.ts';
import { readKeys } from './terminal/keys.ts';
import { mount } from './terminal/mount.tsx';
import { Terminal } from './terminal/terminal.ts';

/** A warm scan ends within this, and then no "Scanning" frame flashes by. */
const FIRST_SCAN_WAIT_MS = 60;
/** Just longer than a held key takes to repeat. */
const CURSOR_RESTS_MS = 70;
const AT_REST_MS = 150;
const FORCED_QUIT_MS = 1000;

export async function runApp(launch: Launch, subscribe: Subscribe, startWorker: StartWorker): Promise<void> {
  const terminal: Terminal = new Terminal((size) => store.update((state) => ({ ...state, size })));
  const quit = () => process.exit(0);
  const ports: Omit<Ports, 'follow' | 'rescan'> = {
    quit,
    suspend() {
      driver.dropWaitingKeys();
      return terminal.suspend();
    },
    lendTerminal(run) {
      driver.dropWaitingKeys();
      return terminal.lend(run);
    },
    copy: (text) => terminal.copy(text),
  };
  const { store } = connectedStore(initialState(launch, terminal.size), ports, subscribe, startWorker);

  // A scan that has ended by now spares a frame.
  await nextTurn();
  const driver = new Driver(
    store,
    mount(store, (frame) => terminal.show(frame)),
  );

  const atRest = setTimeout(loadWritePath, AT_REST_MS);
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
  let lastKeyAt = 0;
  readKeys(process.stdin, (keys) => {
    if (!terminal.isShowing) return;
    const repeating = keys.length > 1 || performance.now() - lastKeyAt < CURSOR_RESTS_MS;
    lastKeyAt = performance.now();
    if (repeating && !store.state.repeating) store.update((state) => ({ ...state, repeating }));
    // Keys wait for a write, and that may be waiting for a lock.
    if (keys.some(({ name }) => name === 'ctrl+c')) setTimeout(quit, FORCED_QUIT_MS);
    driver.press(keys);
  });
  await terminal.hold();
}
