import { type Row, rowsOf } from '../../../runtime/catalog/rows.ts';
import { type LibraryView, viewOf } from '../../../runtime/catalog/view.ts';
import { effectBetween, whatIf } from '../../../runtime/catalog/what-if.ts';
import { describeEffect, isEmptyEffect } from '../../../runtime/model/effect.ts';
import { blockingFault, type Discovery } from '../../../runtime/model/skill.ts';
import type { LibraryListener } from '../library/client.ts';
import { currentRow, isLoading } from '../panes/index.ts';
import { type AppState, withList, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { intentChange } from './intent.ts';
import { isLarge, toUndecided } from './navigate.ts';
import { refreshReceipts } from './receipts.ts';

/** The fresh rows in the order of those shown, so that none jumps away under a key. A new row follows its neighbour. */
function inShownOrder(shown: readonly Row[], fresh: readonly Row[]): readonly Row[] {
  const places = new Map<string, number>();
  for (const { key } of shown) places.set(key, places.size + 1);
  const slots: Row[][] = [];
  let place = 0;
  for (const row of fresh) {
    place = places.get(row.key) ?? place;
    slots[place] ??= [];
    slots[place]?.push(row);
  }
  return slots.flat();
}

/** A renamed folder has a new ref, but the same file. */
function followRename(before: AppState, after: AppState, view: LibraryView): AppState {
  const skill = currentRow(before)?.skill;
  if (
    !skill ||
    skill.bodiless ||
    view.discovery === before.view?.discovery ||
    view.inventory.skills.some(({ ref }) => ref === skill.ref)
  )
    return after;
  const [inode, , modified] = skill.fingerprint;
  const renamed = view.inventory.skills.find(
    ({ fingerprint }) => fingerprint[0] === inode && fingerprint[2] === modified,
  );
  return renamed ? withList(after, { key: renamed.ref }) : after;
}

/** A skill that is gone or invalid loses its mark. An open dialog shows the new effect, or closes if it lost a skill. */
function withLiveMarks(state: AppState, view: LibraryView): AppState {
  if ((state.marks.size === 0 && !state.confirmation) || state.pane === 'agents') return state;
  const valid = new Set(view.inventory.skills.filter((skill) => skill.valid).map(({ ref }) => ref));
  const marked = { ...state, marks: new Set([...state.marks].filter((ref) => valid.has(ref))) };
  const asked = state.confirmation;
  if (!asked?.change?.whatIf) return marked;
  const stands = !blockingFault(view.inventory) && asked.plan?.refs.every((ref) => valid.has(ref));
  const { intent } = asked.change.whatIf;
  const change = { ...asked.change, ...intentChange(view, intent) };
  return { ...marked, confirmation: stands ? { ...asked, change, effect: whatIf(view, intent) } : undefined };
}

/** Reads the settings again. */
export const reloaded =
  (discovery: Discovery) =>
  (state: AppState): AppState => {
    const view = { ...viewOf(state, discovery), usage: state.usage };
    const next = withLiveMarks(
      { ...state, view, rows: state.view ? inShownOrder(state.rows, rowsOf(view)) : rowsOf(view) },
      view,
    );
    if (state.view) return followRename(state, next, view);
    return state.pane === 'review' ? toUndecided(next) : { ...next, hurried: isLarge(next) };
  };

const changedOnDisk =
  (discovery: Discovery, others: readonly Discovery[]) =>
  (state: AppState): AppState => {
    const next = reloaded(discovery)({ ...state, others });
    const effect = state.view && next.view && effectBetween(state.view.report, next.view.report);
    return effect && !isEmptyEffect(effect)
      ? withNotice(next, `Changed on disk: ${describeEffect(effect)}.`, 'accent')
      : next;
  };

const LONGEST_RACE_MS = 10_000;
const waiting = new WeakMap<Store, () => void>();

/** A new view of a large library takes several keys' time, so the latest waits until a held key is let go. */
function showAtRest(store: Store, show: () => void): void {
  waiting.set(store, show);
  void store.until(({ racing }) => !racing, LONGEST_RACE_MS).then(() => waiting.get(store) === show && show());
}

/** Brings what happens on disk into the store. */
export const libraryListener = (store: Store): LibraryListener => ({
  usageProgress: (usageRead) => store.update((state) => ({ ...state, usageRead: Math.min(usageRead, 0.99) })),
  usage: (usage) =>
    store.update((state) => {
      const next = { ...state, usage, usageRead: 1 };
      return state.view && usage !== state.usage ? reloaded(state.view.discovery)(next) : next;
    }),
  usageOfAnother: (hostId, usage) =>
    store.update((state) => ({ ...state, othersUsage: { ...state.othersUsage, [hostId]: usage } })),
  progress: (filesRead) => store.update((state) => ({ ...state, filesRead })),
  failure: (message) => store.update((state) => withNotice(state, `The scan failed: ${message}`, 'bad')),
  update(discovery, others) {
    const show = () => {
      store.update(changedOnDisk(discovery, others));
      store.inBackground(refreshReceipts(store));
    };
    if (store.state.racing) showAtRest(store, show);
    else {
      waiting.delete(store);
      show();
    }
  },
});

/** Keys that follow wait for the first scan, but not so long that the app would seem stuck. */
const FIRST_SCAN_WAIT_MS = 1000;

export function followAnew(store: Store): Promise<void> {
  store.ports.follow();
  return store.until((state) => !isLoading(state), FIRST_SCAN_WAIT_MS);
}
