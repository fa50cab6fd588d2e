import { type Line, lineWidth } from '../../components/line.ts';
import { type Paragraph, wrapped } from '../../components/prose.ts';
import { type LibraryView, viewOf } from '../../runtime/catalog/view.ts';
import { describeEffect, type Effect, effectBetween, whatIf } from '../../runtime/catalog/what-if.ts';
import type { Outcome } from '../../runtime/changes/commit.ts';
import { type Intent, summaryOf } from '../../runtime/changes/plan.ts';
import { ok, type Result } from '../../runtime/result.ts';
import { sentence } from '../../runtime/wording.ts';
import { describeFiles, describeStep, stillOut } from '../present/change.ts';
import { dotted } from '../present/status.ts';
import type { Answer } from './command.ts';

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

/**
 * What every writing command prints: the change, its effect on the catalog, its host and its file.
 * A change to skill files needs `rescanned`, the view after it.
 */
export function changeAnswer(
  before: LibraryView,
  outcome: Outcome,
  intent?: Intent,
  rescanned?: LibraryView,
): Result<Answer> {
  if (!outcome.ok) return outcome;
  const step = outcome.value;
  const { done } = step;
  const after = done ? (rescanned ?? viewOf(before, before.discovery)) : undefined;
  const effect = after ? effectBetween(before.report, after.report) : intent && whatIf(before, intent);
  const notes = [...(after ? stillOut(after, step) : []), ...step.notes];
  const summary = describeStep(step, done);
  return ok({
    json: () => ({
      ok: true,
      dryRun: !done,
      id: step.id,
      type: step.type,
      of: step.of,
      host: step.host,
      summary,
      refs: step.refs,
      notes,
      files: step.edits.map(({ path, keys }) => ({ path, keys })),
      moves: step.moves?.map(summaryOf),
      ...(effect && effectJson(effect)),
    }),
    lines(width) {
      const paragraphs: Paragraph[] = [
        { text: sentence(`${done ? '' : 'would '}${summary}${effect ? `: ${describeEffect(effect, 12)}` : ''}`) },
        ...notes.map((text) => ({ text })),
        ...describeFiles(before.env, step.host, step, !done),
      ];
      if (!done) paragraphs.push({ text: 'Nothing was written.', tone: 'dim' });
      else if (before.env.isThrowaway) paragraphs.push({ text: 'The demo keeps no change.', tone: 'dim' });
      else if (step.type === 'change' && step.id)
        paragraphs.push({ text: `To take it back: skilltop undo ${step.id}`, tone: 'dim' });
      return wrapped(paragraphs, width);
    },
  });
}
