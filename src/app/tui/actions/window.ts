import { withContext } from '../../../runtime/catalog/view.ts';
import { describeEffect, effectBetween } from '../../../runtime/catalog/what-if.ts';
import { formatWindow, USUAL_WINDOWS, windowInEffect } from '../../../runtime/catalog/windows.ts';
import { remember, type WindowPick } from '../../../runtime/picks.ts';
import { errorMessage } from '../../../runtime/result.ts';
import { sentence } from '../../../runtime/wording.ts';
import { modelsPane } from '../panes/models.ts';
import { type AppState, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { closeOverlay, openOverlay, startTyping, withRowsSorted } from './navigate.ts';

const withWindow =
  ({ contextWindow, model }: WindowPick) =>
  (state: AppState): AppState => {
    const context = { offered: state.context.offered, contextWindow, model };
    if (!state.view) return { ...state, context };
    const [before, view] = [state.view, withContext(state.view, context)];
    const clamped = view.report.budget === before.report.budget && windowInEffect(view) !== windowInEffect(before);
    const effect = clamped
      ? 'the budget is clamped, and stays the same'
      : describeEffect(effectBetween(before.report, view.report));
    return withNotice(
      withRowsSorted({ ...state, context, view }),
      sentence(`${model ? `with ${model}, ` : ''}${formatWindow(windowInEffect(view))} window: ${effect}`),
    );
  };

async function pickWindow(store: Store, pick: WindowPick): Promise<void> {
  store.update(withWindow(pick));
  const { env, host, dryRun } = store.state;
  try {
    if (!dryRun) await remember(env, host.id, pick);
  } catch (error) {
    store.update((state) => withNotice(state, `The window holds for this run only: ${errorMessage(error)}`, 'warn'));
  }
}

export async function openModelPicker(store: Store): Promise<void> {
  const { host } = store.state;
  const models =
    host.models?.map((model) => ({ ...model, name: model.id, maker: host.label })) ??
    (await import('../../../runtime/catalog/models.ts')).listModels();
  store.update((state) => startTyping(openOverlay({ ...state, models }, 'models')));
}

export async function pickCurrentChoice(store: Store): Promise<void> {
  const choice = modelsPane.items(store.state)[store.state.lists.models.index];
  store.update(closeOverlay);
  if (choice) await pickWindow(store, choice.pick);
}

/** An unknown window steps as if it lay just above this one, as its budget does. */
const BELOW_UNKNOWN = 200_000;

export function nextWindow(state: AppState, direction: 1 | -1): number | undefined {
  const present = windowInEffect(state.view ?? state) ?? BELOW_UNKNOWN + 1;
  return direction > 0
    ? USUAL_WINDOWS.find((size) => size > present)
    : USUAL_WINDOWS.findLast((size) => size < present);
}

export const stepWindow = (direction: 1 | -1) => (store: Store) =>
  pickWindow(store, { contextWindow: nextWindow(store.state, direction) });
