import type { LibraryView } from '../../../runtime/catalog/view.ts';
import type { Intent } from '../../../runtime/changes/plan.ts';
import type { Change } from '../state.ts';

/** On demand, since the first frame does not need it. */
export const loadWritePath = () => import('../../../runtime/changes/apply.ts');

export const intentChange = (view: LibraryView, intent: Intent): Change => ({
  origin: { host: view.host.id },
  plan: async () => (await loadWritePath()).planIntent(view.host, view.env, view.discovery, intent),
  whatIf: { view, intent },
});
