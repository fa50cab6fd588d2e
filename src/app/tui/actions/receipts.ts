import { copiesOf, skillRows } from '../../../runtime/catalog/rows.ts';
import { rememberLast } from '../../../runtime/collections.ts';
import type { Environment } from '../../../runtime/environment.ts';
import type { Host } from '../../../runtime/hosts/host.ts';
import { refsOf } from '../../../runtime/receipts/query.ts';
import { receiptsPane } from '../panes/receipts.ts';
import { type AppState, withList } from '../state.ts';
import type { Store } from '../store.ts';
import { showPane } from './navigate.ts';

const readerFor = rememberLast(async (host: Host, env: Environment) =>
  (await import('../../../runtime/receipts/log.ts')).receiptReader(host, env),
);

/** It costs a few `stat` calls where nothing is new, and nothing where no receipt is on screen. */
export async function refreshReceipts(store: Store, pane = store.state.pane): Promise<void> {
  if (pane !== 'receipts' && pane !== 'budget') return;
  const { host, env } = store.state;
  const log = await (await readerFor(host, env))();
  if (log !== store.state.log && host === store.state.host) store.update((state) => ({ ...state, log }));
}

const currentReceipt = (state: AppState) =>
  state.pane === 'receipts' && !state.overlay ? receiptsPane.items(state)[state.lists.receipts.index] : undefined;

export function currentChange(state: AppState) {
  const receipt = currentReceipt(state);
  return receipt?.source === 'journal' ? receipt : undefined;
}

/** The first of its skills that is still there. A failed request may name one that cannot load. */
export function skillOfReceipt(state: AppState): string | undefined {
  const [receipt, { view }] = [currentReceipt(state), state];
  if (!receipt || !view) return undefined;
  const request = receipt.source === 'run' ? receipt.data.request : undefined;
  const refs = new Set([...refsOf(receipt), request]);
  return (skillRows(view).find(({ key }) => refs.has(key)) ?? copiesOf(view, request ?? '')[0])?.key;
}

export const jumpToSkill = (state: AppState) =>
  withList(showPane('inventory')(state), { filter: '', key: skillOfReceipt(state) });
