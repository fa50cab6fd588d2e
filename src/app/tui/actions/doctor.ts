import type { Line } from '../../../components/line.ts';
import type { Checkup } from '../../../runtime/doctor/types.ts';
import { briefPath } from '../../../runtime/environment.ts';
import { doctorPane } from '../panes/doctor.ts';
import { type AppState, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { propose } from './make.ts';
import { openOverlay } from './navigate.ts';

async function check(store: Store): Promise<void> {
  const { checkLibrary, loadCheckupViews } = await import('../../../runtime/doctor/checkup.ts');
  // The frame that says "Checking" goes out first.
  await new Promise(setImmediate);
  const checkup = await checkLibrary(await loadCheckupViews(store.state));
  store.update((state) => ({ ...state, checkup }));
}

export function openDoctor(store: Store): Promise<void> {
  store.update((state) => openOverlay({ ...state, checkup: undefined }, 'doctor'));
  return check(store);
}

/** For an action that may change a file while the findings are on screen. */
export const rechecking = (action: (store: Store) => Promise<void>) => async (store: Store) => {
  await action(store);
  if (store.state.overlay === 'doctor') await check(store);
};

export const currentFinding = (state: AppState) => doctorPane.items(state)[state.lists.doctor.index]?.finding;

async function proposeRepairs(store: Store, files: Checkup['files']): Promise<void> {
  const { host, env } = store.state;
  const [{ applyRepairs, planRepairs }, { repairLines }, { skippedLine }] = await Promise.all([
    import('../../../runtime/doctor/repair-plan.ts'),
    import('../../present/repairs.ts'),
    import('../../present/findings.ts'),
  ]);
  const planned = await planRepairs(env, { files });
  if (planned.repairs.length === 0) {
    const why = planned.skipped[0]?.message ?? 'skilltop has no repair for that. e opens the file.';
    return store.update((state) => withNotice(state, why, 'warn'));
  }
  const shown = (file: string) => briefPath(env, file);
  const diff = [
    ...planned.repairs.flatMap((repair): Line[] => [...repairLines(repair, shown), []]),
    ...planned.skipped.map((skipped) => skippedLine(skipped, shown)),
  ];
  const attempt = async (dryRun: boolean) => (await applyRepairs({ host: host.id }, env, planned, dryRun)).outcome;
  await propose(store, { attempt }, { diff });
}

export const repairAll = (store: Store) => proposeRepairs(store, store.state.checkup?.files ?? []);

/** That names the file, so a plugin's or a locked one is repaired too. */
export function repairCurrent(store: Store): Promise<void> {
  const file = currentFinding(store.state)?.file;
  return proposeRepairs(store, file ? [{ ...file, isNamed: true }] : []);
}
