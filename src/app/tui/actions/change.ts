import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { describeEffect, effectBetween, whatIf } from '../../../runtime/catalog/what-if.ts';
import type { Outcome } from '../../../runtime/changes/commit.ts';
import type { Intent, Switch } from '../../../runtime/changes/plan.ts';
import type { Direction } from '../../../runtime/changes/revert.ts';
import { briefPath } from '../../../runtime/environment.ts';
import type { Mode, Skill } from '../../../runtime/skills/types.ts';
import { sentence } from '../../../runtime/wording.ts';
import { describeStep, stillOut } from '../../present/change.ts';
import { targetSkills } from '../marks.ts';
import { inventoryPane } from '../panes/inventory.ts';
import { reviewPane } from '../panes/review.ts';
import { type AppState, NO_MARKS, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { reloaded } from './library.ts';
import { toUndecided } from './navigate.ts';
import { currentChange, refreshReceipts } from './receipts.ts';

/** On demand, since the first frame does not need it. */
export const loadWritePath = () => import('../../../runtime/changes/apply.ts');

/** A refusal is worded for the command line, whose option is a key here. */
const withRefusal = (state: AppState, message: string) =>
  withNotice(state, message.replace(/--scope (\w+)/, 'the $1 scope (w)').replace('--scope', 'scope (w)'), 'bad');

/** Shows what a write did: the new catalog, and who entered or left it. */
const announced =
  (before: LibraryView, outcome: Outcome, intent?: Intent) =>
  (state: AppState): AppState => {
    const isFiltered = state.pane === 'inventory' && state.lists.inventory.filter !== '';
    const kept = isFiltered ? new Set(inventoryPane.items(state).map(({ key }) => key)) : undefined;
    const next = reloaded((state.view ?? before).discovery)({ ...state, kept });
    if (!outcome.ok) return withRefusal(next, outcome.message);
    const step = outcome.value;
    if (!step.done) {
      const effect = intent ? `: ${describeEffect(whatIf(before, intent))}` : '';
      return withNotice(
        next,
        `Dry run: this would ${describeStep(step, false)}${effect}. Nothing was written.`,
        'warn',
      );
    }
    const effect = describeEffect(effectBetween(before.report, (next.view ?? before).report));
    const reverse = step.type === 'undo' ? 'ctrl+r to redo' : 'u to undo';
    // Where there is a choice of files, the notice says which it was.
    const files = before.host.layers ? step.edits.map(({ path }) => `In ${briefPath(before.env, path)}.`) : [];
    return withNotice(
      { ...next, ...NO_MARKS },
      [
        sentence(`${describeStep(step, true)}: ${effect}`),
        ...stillOut(next.view ?? before, step),
        ...step.notes,
        ...files,
        // Where nothing changed, that key would take back an earlier change.
        ...(step.id ? [reverse] : []),
      ].join(' '),
    );
  };

async function apply(store: Store, intent: Intent): Promise<void> {
  const { view, dryRun } = store.state;
  if (!view) return;
  const { applyIntent } = await loadWritePath();
  const outcome = await applyIntent(view.host, view.env, view.discovery, intent, dryRun);
  store.update((state) => {
    const next = announced(view, outcome, intent)(state);
    return outcome.ok && state.pane === 'review' ? onwardsInReview(state, next, intent) : next;
  });
}

/** The cursor goes on to the next undecided copy when this one is kept, or is gone with its review. */
function onwardsInReview(before: AppState, after: AppState, { action }: Intent): AppState {
  const review = currentReview(before);
  const groupStart = reviewPane.items(before).findIndex((item) => item.review === review);
  const index = reviewPane.items(after).findIndex(({ key }) => key === before.lists.review.key);
  if (index < 0) return toUndecided(after, groupStart);
  return action === 'keep' ? toUndecided(after, index) : after;
}

/** Shows a change before it is made. */
export async function propose(store: Store, intent: Intent): Promise<void> {
  const { view } = store.state;
  if (!view) return;
  const plan = await (await loadWritePath()).planIntent(view.host, view.env, view.discovery, intent);
  store.update((state) =>
    plan.ok
      ? { ...state, confirmation: { intent, plan: plan.value, effect: whatIf(view, intent) } }
      : withRefusal(state, plan.message),
  );
}

/** A change to one skill applies at once. One to several, or to a whole plugin, is shown first. */
function request(store: Store, action: Switch | 'keep', skills: readonly Skill[]): Promise<void> {
  const wholePlugins = (action === 'enable' || action === 'disable') && skills.some(({ plugin }) => plugin);
  const intent = { action, refs: skills.map(({ ref }) => ref), wholePlugins, layer: store.state.layer };
  return skills.length === 1 && !wholePlugins ? apply(store, intent) : propose(store, intent);
}

export const modeAction = (mode: Mode) => (skills: readonly Skill[]) =>
  skills.every((skill) => skill.mode === mode) ? 'enable' : mode;
export const toggleAction = (skills: readonly Skill[]) =>
  skills.some(({ enabled }) => enabled) ? 'disable' : 'enable';
export const pinAction = (skills: readonly Skill[]) => (skills.some(({ pinned }) => !pinned) ? 'pin' : 'unpin');

export const changeTargets = (actionFor: (skills: readonly Skill[]) => Switch | 'keep') => (store: Store) => {
  const skills = targetSkills(store.state);
  return request(store, actionFor(skills), skills);
};

export async function confirm(store: Store): Promise<void> {
  const { confirmation } = store.state;
  store.update((state) => ({ ...state, confirmation: undefined }));
  if (confirmation) await apply(store, confirmation.intent);
}

export const currentReview = (state: AppState) => reviewPane.items(state)[state.lists.review.index]?.review;

export async function dismiss(store: Store): Promise<void> {
  const review = currentReview(store.state);
  if (review) await apply(store, { action: 'dismiss', id: review.id });
}

/** In Receipts it acts on the change under the cursor, elsewhere on the next in line. */
export const revertChange = (direction: Direction) => async (store: Store) => {
  const { view, dryRun } = store.state;
  if (!view) return;
  const id = currentChange(store.state)?.data.change;
  const { revert } = await import('../../../runtime/changes/revert.ts');
  store.update(announced(view, await revert([view.host], view.env, direction, id, dryRun)));
  await refreshReceipts(store);
};
