import type { Intent, Switch } from '../../../runtime/changes/plan.ts';
import type { Direction } from '../../../runtime/changes/undo.ts';
import { HOSTS } from '../../../runtime/hosts/index.ts';
import type { Mode, Skill } from '../../../runtime/model/skill.ts';
import { actsOnCursorRow, targetSkills } from '../marks.ts';
import { reviewPane } from '../panes/review.ts';
import type { AppState } from '../state.ts';
import type { Store } from '../store.ts';
import { intentChange } from './intent.ts';
import { type make, makeUnlessWarned, propose, write } from './make.ts';
import { toUndecided } from './navigate.ts';
import { currentChange, refreshReceipts } from './receipts.ts';

/** Makes or proposes a change for the open agent. */
export function request(store: Store, intent: Intent, how: typeof make): Promise<void> | undefined {
  const { view, pane } = store.state;
  const onwards = (after: AppState, before: AppState) =>
    pane === 'review' ? onwardsInReview(before, after, intent) : after;
  return view && how(store, { ...intentChange(view, intent), onwards });
}

/** The cursor goes on to the next undecided copy when this one is kept, or is gone with its review. */
function onwardsInReview(before: AppState, after: AppState, { action }: Intent): AppState {
  const review = currentReview(before);
  const groupStart = reviewPane.items(before).findIndex((item) => item.review === review);
  const index = reviewPane.items(after).findIndex(({ key }) => key === before.lists.review.key);
  if (index < 0) return toUndecided(after, groupStart);
  return action === 'keep' ? toUndecided(after, index) : after;
}

/** A change to the cursor's skill applies at once. One to any other marked row, or to a whole plugin, is shown first. */
function requestSwitch(store: Store, action: Switch | 'keep', skills: readonly Skill[]) {
  const { host, env } = store.state;
  const atOnce: typeof make = (_, change) => makeUnlessWarned(store, change, host.settingsFiles(env));
  const wholePlugins = (action === 'enable' || action === 'disable') && skills.some(({ plugin }) => plugin);
  const intent = { action, refs: skills.map(({ ref }) => ref), wholePlugins, layer: store.state.layer };
  return request(store, intent, actsOnCursorRow(store.state) && !wholePlugins ? atOnce : propose);
}

export const modeAction = (mode: Mode) => (skills: readonly Skill[]) =>
  skills.every((skill) => skill.mode === mode) ? 'enable' : mode;
export const toggleAction = (skills: readonly Skill[]) =>
  skills.some(({ enabled }) => enabled) ? 'disable' : 'enable';
export const pinAction = (skills: readonly Skill[]) => (skills.some(({ pinned }) => !pinned) ? 'pin' : 'unpin');

export const changeTargets = (actionFor: (skills: readonly Skill[]) => Switch | 'keep') => (store: Store) => {
  const skills = targetSkills(store.state);
  return requestSwitch(store, actionFor(skills), skills);
};

export const currentReview = (state: AppState) => reviewPane.items(state)[state.lists.review.index]?.review;

export async function dismiss(store: Store): Promise<void> {
  const review = currentReview(store.state);
  if (review) await request(store, { action: 'dismiss', id: review.id }, propose);
}

/** In Receipts it acts on the change under the cursor, elsewhere on the next in line in this project, for any agent. */
export const revertChange = (direction: Direction) => async (store: Store) => {
  const { env, dryRun } = store.state;
  const id = currentChange(store.state)?.data.change;
  const { revert } = await import('../../../runtime/hosts/apply.ts');
  await write(store, () => revert(HOSTS, env, direction, id, dryRun));
  await refreshReceipts(store);
};
