import type { Paragraph } from '../../../components/prose.ts';
import { markedRefs } from '../marks.ts';
import { currentRow } from '../panes/index.ts';
import { type AppState, type Confirmation, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { withRefusal } from './make.ts';

const MOST_NAMES = 3;
const LONGEST_READING_MS = 120_000;
const MARK_THEM = 'Press f on a skill, or mark several with x first.';

/** For the marked skills, else the cursor's. If that one is whole already, as `proposeFitOfRecent`. */
export function proposeFit(store: Store): Promise<void> {
  const marked = [...markedRefs(store.state)];
  const row = currentRow(store.state);
  if (marked.length > 0 || !row?.skill) return proposeFitOf(store, marked);
  if (row.decision.fit !== 'full') return proposeFitOf(store, [row.key]);
  return proposeFitOf(store, [], [{ text: `${row.id} reaches the model in full already.`, tone: 'dim' }]);
}

/** For the skills that are pinned, or were recently used or added. */
export const proposeFitOfRecent = (store: Store) => proposeFitOf(store, []);

async function proposeFitOf(store: Store, refs: readonly string[], introduction: Paragraph[] = []): Promise<void> {
  await store.until(({ usageRead }) => usageRead === 1, LONGEST_READING_MS);
  const { view, layer } = store.state;
  if (!view) return;
  const [{ applyBudgetChange, applySwitches, planFit, stepOf }, present] = await Promise.all([
    import('../../../runtime/fit/fit.ts'),
    import('../../present/fit.ts'),
  ]);
  const planned = await planFit(view, { refs, usage: view.usage, now: Date.now(), layer });
  if (!planned.ok) return store.update((state) => withRefusal(state, planned));
  const fit = planned.value;
  const { bySwitches, byBudget } = fit;
  const show = (confirmation: Confirmation) =>
    store.update((state) => ({ ...state, confirmation, confirmationTop: 0 }));
  const budgetDialog = (before: readonly Paragraph[]): Confirmation | undefined =>
    byBudget && {
      change: { attempt: (dryRun) => applyBudgetChange(fit, byBudget, dryRun) },
      plan: stepOf(view, byBudget.plan),
      told: [...before, ...present.describeBudgetChange(fit, byBudget, MOST_NAMES)],
    };

  if (fit.targets.length === 0 || !bySwitches) {
    const told = [
      ...introduction,
      ...(bySwitches ? present.describeNoTargets(fit, MARK_THEM) : present.describeNoSwitches(fit, MARK_THEM)),
    ];
    return show(budgetDialog(told) ?? { told });
  }
  if (bySwitches.switches.length === 0) {
    const which = refs.length > 0 ? 'Every target' : 'Every skill that is pinned, or was recently used or added,';
    const notice = [...introduction.map(({ text }) => text), `${which} reaches the model in full.`];
    return store.update((state) => withNotice(state, [...notice, ...present.fitNotes(fit)].join(' ')));
  }
  show({
    change: { attempt: (dryRun) => applySwitches(fit, bySwitches, dryRun) },
    plan: stepOf(view, bySwitches.plan),
    told: [...introduction, ...present.describeSwitches(fit, bySwitches, 'Press tab for that.', MOST_NAMES)],
    alternative: budgetDialog([]),
  });
}

/** Swaps the change in the open dialog with the other one that it offers. */
export function showAlternative(state: AppState): AppState {
  const { alternative, ...shown } = state.confirmation ?? {};
  return alternative ? { ...state, confirmation: { ...alternative, alternative: shown }, confirmationTop: 0 } : state;
}
