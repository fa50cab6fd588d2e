import { withContext } from '../../../runtime/catalog/view.ts';
import { effectBetween } from '../../../runtime/catalog/what-if.ts';
import { windowInEffect } from '../../../runtime/catalog/windows.ts';
import { describeEffect } from '../../../runtime/model/effect.ts';
import { formatWindow, type SelectionContext, USUAL_WINDOWS } from '../../../runtime/model/report.ts';
import { isEmptyPick, rememberedContext, saveWindow, type WindowPick } from '../../../runtime/picks.ts';
import { sentence } from '../../../runtime/wording.ts';
import { modelsPane } from '../panes/models.ts';
import { type AppState, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { closeOverlay, openOverlay, startTyping, withRowsSorted } from './navigate.ts';

/** Shows the library under another context, and says what that changes. */
function withWindow(state: AppState, context: SelectionContext, ending = ''): AppState {
  if (!state.view) return { ...state, context };
  const [before, view] = [state.view, withContext(state.view, context)];
  const clamped = view.report.budget === before.report.budget && windowInEffect(view) !== windowInEffect(before);
  const effect = clamped
    ? 'the budget is clamped, and stays the same'
    : describeEffect(effectBetween(before.report, view.report));
  const { model } = view.context;
  const told = sentence(`${model ? `with ${model}, ` : ''}${formatWindow(windowInEffect(view))} window: ${effect}`);
  return withNotice(withRowsSorted({ ...state, context, view }), `${told} ${ending}`.trim());
}

const preview =
  (pick: WindowPick) =>
  (state: AppState): AppState => {
    const beforePreview = state.beforePreview ?? state.context;
    const { contextWindow, model } = pick;
    if (isEmptyPick(pick) && isEmptyPick(beforePreview)) return endPreview({ ...state, beforePreview });
    const context = { offered: state.context.offered, contextWindow, model };
    return withWindow({ ...state, beforePreview }, context, 'M saves this preview.');
  };

export const endPreview = (state: AppState): AppState =>
  withWindow({ ...state, beforePreview: undefined }, state.beforePreview ?? state.context);

/** What `M` would do. The window in effect is saved unless it is the saved one, or is none. */
export function savingAction({ context, beforePreview }: AppState): 'save' | 'forget' | undefined {
  if (isEmptyPick(context)) return beforePreview && 'forget';
  return context.remembered ? 'forget' : 'save';
}

export async function saveOrForgetWindow(store: Store): Promise<void> {
  const { env, host, dryRun, context, view } = store.state;
  const isSaving = savingAction(store.state) === 'save';
  if (dryRun) return store.update((state) => withNotice(state, 'Dry run: nothing was written.', 'warn'));
  await saveWindow(env, host.id, isSaving ? context : {});
  const saved = rememberedContext(env, host.id, context.offered);
  const beaten = view?.inventory.configuresWindow ? ' Here its own settings name a model, and that comes first.' : '';
  const told = isSaving
    ? `Saved this window for ${host.label}, for later runs and commands.${beaten} M forgets it.`
    : `${host.label} has no saved window now.`;
  store.update((state) => withNotice(withWindow({ ...state, beforePreview: undefined }, saved), told));
}

export async function openModelPicker(store: Store): Promise<void> {
  const { host } = store.state;
  const models =
    host.models?.map((model) => ({ ...model, name: model.id, maker: host.label })) ??
    (await import('../../../runtime/catalog/models.ts')).listModels();
  store.update((state) => startTyping(openOverlay({ ...state, models }, 'models')));
}

export function pickCurrentChoice(state: AppState): AppState {
  const choice = modelsPane.items(state)[state.lists.models.index];
  return choice ? preview(choice.pick)(closeOverlay(state)) : state;
}

/** An unknown window steps as if it lay just above this one, as its budget does. */
const BELOW_UNKNOWN = 200_000;

export function nextWindow(state: AppState, direction: 1 | -1): number | undefined {
  const present = windowInEffect(state.view ?? state) ?? BELOW_UNKNOWN + 1;
  return direction > 0
    ? USUAL_WINDOWS.find((size) => size > present)
    : USUAL_WINDOWS.findLast((size) => size < present);
}

export const stepWindow = (direction: 1 | -1) => (state: AppState) =>
  preview({ contextWindow: nextWindow(state, direction) })(state);
