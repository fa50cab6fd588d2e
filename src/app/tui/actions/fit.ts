import { markedRefs } from '../marks.ts';
import { withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { propose, withRefusal } from './make.ts';

const MOST_NAMES = 3;
const LONGEST_READING_MS = 120_000;

/** For the marked skills, else for those pinned, used or added of late. */
export async function proposeFit(store: Store): Promise<void> {
  await store.until(({ usageRead }) => usageRead === 1, LONGEST_READING_MS);
  const { view, layer } = store.state;
  if (!view) return;
  const [{ applyFit, planFit }, { describeFit, describeMisfit }] = await Promise.all([
    import('../../../runtime/fit/fit.ts'),
    import('../../present/fit.ts'),
  ]);
  const refs = [...markedRefs(store.state)];
  const planned = await planFit(view, { refs, usage: view.usage, now: Date.now(), layer });
  if (!planned.ok) {
    const how = planned.reason === 'no_targets' ? ' Mark them with x, then press f.' : '';
    return store.update((state) => withRefusal(state, { ...planned, message: planned.message + how }));
  }
  const fit = planned.value;
  if (fit.shortfall) {
    const told = describeMisfit(fit, 'To choose the targets yourself, mark them with x.');
    return store.update((state) => ({ ...state, confirmation: { told }, confirmationTop: 0 }));
  }
  if (fit.flips.length === 0)
    return store.update((state) => withNotice(state, 'Every target reaches the model in full.'));
  await propose(store, { attempt: (dryRun) => applyFit(fit, dryRun) }, { told: describeFit(fit, MOST_NAMES) });
}
