import type { LibraryView } from '../../../runtime/catalog/view.ts';
import { effectBetween, whatIf } from '../../../runtime/catalog/what-if.ts';
import type { Outcome, Step } from '../../../runtime/changes/commit.ts';
import { isEmptyPlan } from '../../../runtime/changes/plan.ts';
import { warningsOnReplacing } from '../../../runtime/changes/reach.ts';
import { briefPath } from '../../../runtime/environment.ts';
import { hostById } from '../../../runtime/hosts/index.ts';
import { describeEffect, isEmptyEffect } from '../../../runtime/model/effect.ts';
import type { Refusal } from '../../../runtime/result.ts';
import { listed, sentence } from '../../../runtime/wording.ts';
import { describeNotes, describeStep } from '../../present/change.ts';
import { withRemedy } from '../../present/remedy.ts';
import { describeStanding } from '../../present/standing.ts';
import { gridFor } from '../grid.ts';
import { openPane } from '../panes/index.ts';
import { type AppState, type Change, type Confirmation, NO_MARKS, openList, withNotice } from '../state.ts';
import type { Store } from '../store.ts';
import { reloaded } from './library.ts';

export const withRefusal = (state: AppState, refusal: Refusal) => withNotice(state, withRemedy(refusal, 'app'), 'bad');

const viewsOn = (state: AppState) => gridFor(state)?.views ?? (state.view ? [state.view] : []);

/** "api-docs enters the catalog", or across agents, whose catalogs changed. */
function describeOutcome(before: readonly LibraryView[], after: readonly LibraryView[], step: Step): string[] {
  const sides = after.flatMap((view) => {
    const earlier = before.find(({ host }) => host.id === view.host.id);
    return earlier ? { view, effect: effectBetween(earlier.report, view.report) } : [];
  });
  const felt = sides.filter(({ effect }) => !isEmptyEffect(effect));
  const own = sides.find(({ view }) => view.host.id === step.host) ?? (sides.length === 1 ? sides[0] : undefined);
  const done = describeStep(step, true);
  if (isEmptyPlan(step)) return [sentence(done)];
  const absent = sides.every(({ view }) => view.host.id !== step.host) ? hostById(step.host) : undefined;
  if (absent && felt.length === 0) return [sentence(`${done} for ${absent.label}`)];
  if (!own || felt.some((side) => side !== own)) {
    const labels = felt.map(({ view }) => view.host.label);
    return [
      sentence(`${done}: ${felt.length > 0 ? `the catalog changes for ${listed(labels, 6)}` : 'no catalog changes'}`),
    ];
  }
  const { host, env } = own.view;
  const whose = sides.length > 1 && !step.across ? ` for ${host.label}` : '';
  // Where there is a choice of files, the notice says which it was.
  const files = host.layers && !step.across ? step.edits.filter(({ keys }) => keys.length > 0) : [];
  return [
    sentence(`${done}${whose}: ${describeEffect(own.effect)}`),
    ...describeStanding(own.view, step, 'app'),
    ...files.map(({ path }) => `In ${briefPath(env, path)}.`),
  ];
}

const touchesSkills = ({ edits, moves }: Step) => moves !== undefined || edits.some(({ keys }) => keys.length === 0);

/** Runs a write, and shows what it did: the new catalog, and who entered or left it. */
export async function write(
  store: Store,
  attempt: () => Promise<Outcome>,
  supposed?: Change['whatIf'],
): Promise<Outcome> {
  const { state: earlier } = store;
  const before = viewsOn(earlier);
  const isFiltered =
    openList(earlier).filter !== '' && (earlier.pane === 'inventory' || earlier.pane === 'agents') && !earlier.overlay;
  const kept = isFiltered
    ? new Set(
        openPane(earlier)
          .items(earlier)
          .map(({ key }) => key),
      )
    : undefined;
  const outcome = await attempt();
  store.update((state) => ({ ...state, kept }));
  if (outcome.ok && outcome.value.id && touchesSkills(outcome.value)) await store.ports.rescan();
  store.update((state) => {
    const next = state.view ? reloaded(state.view.discovery)(state) : state;
    if (!outcome.ok) return withRefusal(next, outcome);
    const step = outcome.value;
    if (!step.done) {
      const effect = supposed ? `: ${describeEffect(whatIf(supposed.view, supposed.intent))}` : '';
      return withNotice(
        next,
        `Dry run: this would ${describeStep(step, false)}${effect}. Nothing was written.`,
        'warn',
      );
    }
    const told = describeOutcome(before, viewsOn(next), step);
    // Where nothing changed, that key would take back an earlier change.
    const reverse = step.id ? [step.type === 'undo' ? 'ctrl+r to redo' : 'u to undo'] : [];
    return withNotice(
      { ...next, ...NO_MARKS },
      [...told, ...describeNotes(state.env, step).map(({ text }) => text), ...reverse].join(' '),
    );
  });
  return outcome;
}

export async function make(store: Store, { attempt, whatIf, onwards }: Change): Promise<void> {
  const { state: before } = store;
  const outcome = await write(store, () => attempt(before.dryRun), whatIf);
  if (onwards && outcome.ok && outcome.value.done) store.update((after) => onwards(after, before));
}

/** Makes a change at once, unless replacing one of these files needs a warning. */
export const makeUnlessWarned = (store: Store, change: Change, files: readonly string[]) =>
  warningsOnReplacing(store.state.env, files).length > 0 ? propose(store, change) : make(store, change);

/** Shows a change before it is made. */
export async function propose(
  store: Store,
  change: Change,
  shown: Pick<Confirmation, 'told' | 'diff'> = {},
): Promise<void> {
  const plan = await change.attempt(true);
  const effect = plan.ok && change.whatIf ? whatIf(change.whatIf.view, change.whatIf.intent) : undefined;
  store.update((state) =>
    plan.ok
      ? { ...state, confirmation: { ...shown, change, plan: plan.value, effect }, confirmationTop: 0 }
      : withRefusal(state, plan),
  );
}

export async function confirm(store: Store): Promise<void> {
  const { confirmation } = store.state;
  store.update((state) => ({ ...state, confirmation: undefined }));
  if (confirmation?.change) await make(store, confirmation.change);
}
