import { DISPUTED, SPLIT } from '../../../runtime/agents/filter.ts';
import type { Cell, GridRow } from '../../../runtime/agents/grid.ts';
import { intentsFor, layerFor, type Switching, switchesOf } from '../../../runtime/agents/intents.ts';
import { hostsInUse } from '../../../runtime/agents/scan.ts';
import { whatIf } from '../../../runtime/catalog/what-if.ts';
import { clamp } from '../../../runtime/collections.ts';
import { ALL_HOSTS } from '../../../runtime/model/row.ts';
import { describeEffects } from '../../present/change.ts';
import { gridFor } from '../grid.ts';
import { actsOnCursorRow, markedRefs } from '../marks.ts';
import { agentsPane } from '../panes/agents.ts';
import { type AppState, withList } from '../state.ts';
import type { Store } from '../store.ts';
import { toggleAction } from './change.ts';
import { intentChange, planChange } from './intent.ts';
import { followAnew } from './library.ts';
import { makeUnlessWarned, propose } from './make.ts';

/** The other agents are followed from the first time that the pane opens. */
export async function followAgents(store: Store): Promise<void> {
  const { env, host, pane, agents: followed } = store.state;
  if (pane !== 'agents') return;
  const agents = hostsInUse(env, host);
  if (followed?.length === agents.length) return;
  store.update((state) => ({ ...state, agents, others: [], column: agents.findIndex(({ id }) => id === host.id) }));
  if (!gridFor(store.state)) await followAnew(store);
}

export const moveColumn =
  (by: number) =>
  (state: AppState): AppState => ({
    ...state,
    detailTop: 0,
    column: clamp(state.column + by, 0, (state.agents?.length ?? 1) - 1),
  });

export const currentFile = (state: AppState): GridRow | undefined => agentsPane.items(state)[state.lists.agents.index];

export const currentCell = (state: AppState): Cell | undefined => currentFile(state)?.cells[state.column];

function targetFiles(state: AppState): readonly GridRow[] {
  const marked = markedRefs(state);
  const current = currentFile(state);
  if (marked.size > 0) return gridFor(state)?.rows.filter(({ key }) => marked.has(key)) ?? [];
  return current ? [current] : [];
}

/** The skills that a switch acts on, for the cursor's agent or for all. */
export const skillsInCells = (state: AppState, where: 'here' | 'everywhere') =>
  targetFiles(state)
    .flatMap(({ cells }) => (where === 'here' ? (cells[state.column] ?? []) : cells))
    .flatMap(switchesOf)
    .map(({ skill }) => skill);

function switching(state: AppState, where: 'here' | 'everywhere'): Switching {
  const skills = skillsInCells(state, where);
  return { action: toggleAction(skills), wholePlugins: skills.some(({ plugin }) => plugin) };
}

export function switchCell(store: Store): Promise<void> | undefined {
  const { state } = store;
  const view = gridFor(state)?.views[state.column];
  if (!view) return;
  const refs = skillsInCells(state, 'here').map(({ ref }) => ref);
  const intent = { ...switching(state, 'here'), refs, layer: layerFor(view, state.layer) };
  const change = intentChange(view, intent);
  return actsOnCursorRow(state) && !intent.wholePlugins
    ? makeUnlessWarned(store, change, view.host.settingsFiles(view.env))
    : propose(store, change);
}

export async function switchEverywhere(store: Store): Promise<void> {
  const { planEverywhere } = await import('../../../runtime/agents/switch.ts');
  const files = targetFiles(store.state);
  const wanted = { ...switching(store.state, 'everywhere'), layer: store.state.layer };
  const change = planChange({ host: ALL_HOSTS, across: true }, store.state.env, () => planEverywhere(files, wanted));
  const settings = store.state.agents?.flatMap((host) => host.settingsFiles(store.state.env)) ?? [];
  if (actsOnCursorRow(store.state) && !wanted.wholePlugins) return makeUnlessWarned(store, change, settings);
  const effects = intentsFor(files, wanted).map(({ view, intent }) => ({
    host: view.host,
    effect: whatIf(view, intent),
  }));
  return propose(store, change, { told: describeEffects(effects) });
}

export async function shareCell(store: Store): Promise<void> {
  const [file, cell, { column }] = [currentFile(store.state), currentCell(store.state), store.state];
  if (!file || !cell) return;
  const { planShare } = await import('../../../runtime/agents/share.ts');
  await propose(
    store,
    planChange({ host: cell.view.host.id, across: true }, cell.view.env, () => planShare(file, column)),
  );
}

const NARROWINGS = [DISPUTED, SPLIT];

/** The term that the key puts in the filter next. After the last there is none. */
export function nextNarrowing({ lists }: AppState): string | undefined {
  const terms = lists.agents.filter.split(/\s+/);
  return NARROWINGS[NARROWINGS.findLastIndex((term) => terms.includes(term)) + 1];
}

export function narrowToDisputed(state: AppState): AppState {
  const others = state.lists.agents.filter.split(/\s+/).filter((term) => !NARROWINGS.includes(term));
  return withList({ ...state, kept: undefined }, { filter: [...others, nextNarrowing(state)].join(' ').trim() });
}
