import { type Row, rowsOf, skillRows } from '../../../runtime/catalog/rows.ts';
import type { LibraryView } from '../../../runtime/catalog/view.ts';
import type { Plan } from '../../../runtime/changes/plan.ts';
import { checkUnchanged } from '../../../runtime/hosts/apply.ts';
import type { Result } from '../../../runtime/result.ts';
import { markedRefs } from '../marks.ts';
import { installPane, newPane } from '../panes/add.ts';
import { currentRow } from '../panes/index.ts';
import { type AppState, type Change, NO_MARKS, withList, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { planChange } from './intent.ts';
import { propose, withRefusal } from './make.ts';
import { closeOverlay, openOverlay, showPane, startTyping } from './navigate.ts';

/** The keys that come here are not offered before the first scan. */
const viewOf = ({ state }: Store) => state.view as LibraryView;

const changeOf = ({ host, env }: LibraryView, plan: () => Result<Plan> | Promise<Result<Plan>>) =>
  planChange({ host: host.id }, env, plan);

function targetRows(state: AppState): Row[] {
  const marked = state.overlay ? undefined : markedRefs(state);
  if (state.view && marked?.size) return skillRows(state.view).filter(({ key }) => marked.has(key));
  return [currentRow(state) ?? []].flat();
}

const MOST_COMPARED = 50;

/** Compares the marked skills, else the cursor's and its other copies. Each has a row, so that any can be removed. */
export async function openCopies(store: Store): Promise<void> {
  const [{ compare, findOtherCopies }, { describeComparison }, { otherViews }] = await Promise.all([
    import('../../../runtime/lifecycle/copies.ts'),
    import('../../present/copies.ts'),
    import('../../../runtime/agents/views.ts'),
  ]);
  const view = viewOf(store);
  const [first, ...marked] = targetRows(store.state).filter((row) => row.skill !== undefined);
  const others = first && marked.length === 0 ? findOtherCopies(first, view, await otherViews(view)) : marked;
  if (!first || others.length === 0)
    return store.update((state) =>
      withNotice(state, 'It has no other copy. To compare two skills, mark both.', 'warn'),
    );
  const comparisons = compare(first, others.slice(0, MOST_COMPARED));
  if (!comparisons.ok) return store.update((state) => withRefusal(state, comparisons));
  const rest = comparisons.value.map((each) => ({
    key: each.right.path || each.right.key,
    row: each.right,
    likeness: each.otherFiles?.length ? 'differs' : each.likeness,
    told: describeComparison(each),
  }));
  const compared = [{ key: first.key, row: first, told: rest[0]?.told ?? [] }, ...rest];
  store.update((state) => openOverlay({ ...state, ...NO_MARKS, compared }, 'copies'));
}

export async function proposeRemoval(store: Store): Promise<void> {
  const [view, rows] = [viewOf(store), targetRows(store.state)];
  const [{ planRemove }, { otherViews }] = await Promise.all([
    import('../../../runtime/lifecycle/remove.ts'),
    import('../../../runtime/agents/views.ts'),
  ]);
  const others = await otherViews(view);
  // A copy under comparison may be another agent's.
  const hasThem = (each: LibraryView) =>
    rowsOf(each).some(({ key, path }) => key === rows[0]?.key && path === rows[0].path);
  const owner = [view, ...others].find(hasThem) ?? view;
  const keys = new Set(rows.map(({ key }) => key));
  const ours = rowsOf(owner).filter(({ key }) => keys.has(key));
  const plan = await planRemove(
    owner,
    ours,
    [view, ...others].filter((each) => each !== owner),
  );
  await propose(store, { ...changeOf(view, () => plan), onwards: closeOverlay });
}

export async function proposeUpdate(store: Store): Promise<void> {
  const [{ planUpdate }, { updateDiff }] = await Promise.all([
    import('../../../runtime/lifecycle/add.ts'),
    import('../../present/copies.ts'),
  ]);
  const view = viewOf(store);
  const skills = targetRows(store.state).flatMap(({ skill }) => skill ?? []);
  const update = await planUpdate(view, skills);
  if (!update.ok) return store.update((state) => withRefusal(state, update));
  const { plan } = update.value;
  if (plan.edits.length === 0) return store.update((state) => withNotice(state, plan.notes.join(' ')));
  await propose(
    store,
    changeOf(view, () => checkUnchanged(plan)),
    { diff: updateDiff(update.value) },
  );
}

export const openNew = (state: AppState) => startTyping(openOverlay(state, 'new'));

export async function openInstall(store: Store): Promise<void> {
  const { host, env } = store.state;
  const sources = (await host.managed?.())?.list(env) ?? [];
  store.update((state) => startTyping(openOverlay({ ...state, sources }, 'install')));
}

/** Previews what the New or Install list names. A refusal leaves the text to be mended. */
export async function proposeAddition(store: Store): Promise<void> {
  const { planInstall, planNew } = await import('../../../runtime/lifecycle/add.ts');
  const { state } = store;
  const view = viewOf(store);
  const isNew = state.overlay === 'new';
  const { filter, index } = state.lists[isNew ? 'new' : 'install'];
  const { key = '', isSource } = (isNew ? newPane : installPane).items(state)[index] ?? {};
  const [typed, from] = [filter.trim(), view.env.project ?? view.env.home];
  const plan = isNew
    ? planNew(view, typed, { root: key })
    : await (isSource ? planInstall(view, key, { from }) : planInstall(view, typed, { from, root: key }));
  if (!plan.ok) return store.update((present) => withRefusal(present, plan));
  const onwards: Change['onwards'] = (after) =>
    withList(showPane('inventory')(after), { filter: '', key: plan.value.refs[0] });
  store.update(closeOverlay);
  await propose(store, { ...changeOf(view, () => plan), onwards });
}

/** Gives the model the copy under the cursor. That is shown first, since other copies may have to go. */
export async function proposeUseCopy(store: Store): Promise<void> {
  const [{ planUseCopy }, { otherViews }] = await Promise.all([
    import('../../../runtime/lifecycle/remove.ts'),
    import('../../../runtime/agents/views.ts'),
  ]);
  const [view, row] = [viewOf(store), currentRow(store.state)];
  if (!row?.skill) return;
  const others = row.winner ? await otherViews(view) : [];
  await propose(
    store,
    changeOf(view, () => planUseCopy(view, row, others)),
  );
}
