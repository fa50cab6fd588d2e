import type { Row } from '../../../runtime/catalog/rows.ts';
import type { Item } from '../cursor.ts';
import { type AppState, type ListId, openList, openListId } from '../state.ts';
import { installPane, newPane } from './add.ts';
import { agentsPane } from './agents.ts';
import { budgetPane } from './budget.ts';
import { copiesPane } from './copies.ts';
import { doctorPane } from './doctor.ts';
import { helpPane } from './help.ts';
import { hostsPane } from './hosts.ts';
import { inventoryPane } from './inventory.ts';
import { modelsPane } from './models.ts';
import type { Pane } from './pane.ts';
import { receiptsPane } from './receipts.ts';
import { reviewPane } from './review.ts';
import { trialPane } from './trial.ts';
import { tuningPane } from './tuning.ts';

export const PANES: Record<ListId, Pane> = {
  inventory: inventoryPane,
  budget: budgetPane,
  review: reviewPane,
  receipts: receiptsPane,
  agents: agentsPane,
  help: helpPane,
  models: modelsPane,
  hosts: hostsPane,
  tuning: tuningPane,
  trial: trialPane,
  doctor: doctorPane,
  copies: copiesPane,
  new: newPane,
  install: installPane,
};

export const openPane = (state: AppState) => PANES[openListId(state)];

export const isLoading = (state: AppState) => !state.view || openPane(state).isLoading?.(state) === true;

export const currentItem = (state: AppState): Item | undefined => openPane(state).items(state)[openList(state).index];

export function currentRow(state: AppState): Row | undefined {
  const item = currentItem(state);
  return item && openPane(state).rowOf?.(item);
}
