import { type Line, lineWidth, plainText } from '../../components/line.ts';
import { type Paragraph, wrapped } from '../../components/prose.ts';
import { type LibraryView, viewOf } from '../../runtime/catalog/view.ts';
import { effectBetween, viewAfter } from '../../runtime/catalog/what-if.ts';
import type { Outcome, Step } from '../../runtime/changes/commit.ts';
import { type Intent, isEmptyPlan, summaryOf, writesBytes } from '../../runtime/changes/plan.ts';
import type { Environment } from '../../runtime/environment.ts';
import { describeEffect, type Effect } from '../../runtime/model/effect.ts';
import { ok, type Result } from '../../runtime/result.ts';
import { sentence } from '../../runtime/wording.ts';
import { describeEffects, describeFiles, describeNotes, describeStep, reachJson } from '../present/change.ts';
import { describeStanding } from '../present/standing.ts';
import { dotted } from '../present/status.ts';
import type { Report } from './command.ts';

/** The warning that goes with any listing while the host cannot read its settings. */
export function settingsWarning({ inventory: { state } }: LibraryView, width: number): Line[] {
  return state.ok ? [] : [[], ...wrapped([{ text: `${state.message} ${state.remedy}`, tone: 'bad' }], width)];
}

/** Parts joined by dots, on as many lines as they need. */
export function dottedLines(parts: readonly Line[], width: number): Line[] {
  const rows: Line[][] = [];
  for (const part of parts) {
    const last = rows.at(-1);
    if (last && lineWidth(dotted([...last, part])) <= width) last.push(part);
    else rows.push([part]);
  }
  return rows.map(dotted);
}

export const effectJson = ({ entered, left, grew, shrank }: Effect) => ({
  entered: entered.map(({ ref }) => ref),
  left: left.map(({ ref }) => ref),
  ...(grew.length > 0 && { grew: grew.map(({ ref }) => ref) }),
  ...(shrank.length > 0 && { shrank: shrank.map(({ ref }) => ref) }),
});

/** One agent's side of a change. A change to skill files needs `rescanned`, the view after it. */
export interface Witness {
  before: LibraryView;
  /** For the effect of a dry run. */
  intent?: Intent;
  rescanned?: LibraryView;
}

function effectFor({ before, intent, rescanned }: Witness, step: Step & { done: boolean }) {
  const after = step.done ? (rescanned ?? viewOf(before, before.discovery)) : intent && viewAfter(before, intent);
  return {
    effect: after && effectBetween(before.report, after.report),
    notes: after ? describeStanding(after, step, 'command') : [],
  };
}

/** What every writing command prints: the change, its effect on the catalog, its host and its file. */
export function changeAnswer(
  before: LibraryView,
  outcome: Outcome,
  intent?: Intent,
  rescanned?: LibraryView,
): Result<Report> {
  if (!outcome.ok) return outcome;
  const { effect, notes } = effectFor({ before, intent, rescanned }, outcome.value);
  const told = effect && { clause: describeEffect(effect, 12), json: effectJson(effect) };
  return ok(answerTo(before.env, { ...outcome.value, notes: [...notes, ...outcome.value.notes] }, told));
}

/** As `changeAnswer`, with the effect on each agent. */
export function sharedChangeAnswer(env: Environment, witnesses: readonly Witness[], outcome: Outcome): Result<Report> {
  if (!outcome.ok) return outcome;
  const effects = witnesses.flatMap((witness) => {
    const { host } = witness.before;
    const { effect, notes } = effectFor(witness, outcome.value);
    if (host.id === outcome.value.host) outcome.value.notes = [...notes, ...outcome.value.notes];
    return effect ? { host, effect } : [];
  });
  const json = { effects: Object.fromEntries(effects.map(({ host, effect }) => [host.id, effectJson(effect)])) };
  return ok(answerTo(env, outcome.value, { paragraphs: describeEffects(effects), json }));
}

function answerTo(
  env: Environment,
  step: Step & { done: boolean; id?: string },
  effect: { clause?: string; paragraphs?: readonly Paragraph[]; json: object } | undefined,
): Report {
  const { done, notes, warnings = [] } = step;
  const summary = describeStep(step, done);
  return {
    json: () => ({
      ok: true,
      dryRun: !done,
      id: step.id,
      type: step.type,
      of: step.of,
      host: step.host,
      summary,
      refs: step.refs,
      notes: [...warnings, ...notes],
      ...reachJson(env, step),
      files: step.edits.filter(writesBytes).map(({ path, host, keys }) => ({ path, host, keys })),
      moves: step.moves?.map(summaryOf),
      ...effect?.json,
    }),
    lines(width) {
      const paragraphs: Paragraph[] = [
        {
          text: sentence(
            `${done ? '' : 'would '}${summary}${effect?.clause && !isEmptyPlan(step) ? `: ${effect.clause}` : ''}`,
          ),
        },
        ...(effect?.paragraphs ?? []),
        ...describeNotes(env, step),
        ...describeFiles(env, step.host, step, !done),
      ];
      if (!done) paragraphs.push({ text: 'Nothing was written.', tone: 'dim' });
      else if (env.isThrowaway) paragraphs.push({ text: 'The demo keeps no change.', tone: 'dim' });
      else if (step.type === 'change' && step.id)
        paragraphs.push({ text: `To take it back: skilltop undo ${step.id}`, tone: 'dim' });
      return wrapped(paragraphs, width);
    },
  };
}

/** With the diff before it. */
export function withDiff(answer: Result<Report>, diff: readonly Line[]): Result<Report> {
  if (!answer.ok) return answer;
  const { json, lines } = answer.value;
  return ok({
    json: () => ({ ...json(), diff: diff.map(plainText).join('\n') }),
    lines: async (width) => [...diff, ...(await lines(width))],
  });
}
