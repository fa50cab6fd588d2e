import { dialogTextWidth } from '../../../components/Dialog.tsx';
import { type Line, span, type Tone } from '../../../components/line.ts';
import { BLANK, type Paragraph, type Passage, wrapped } from '../../../components/prose.ts';
import { describePlanned } from '../../../runtime/changes/plan.ts';
import { clamp, rememberLast } from '../../../runtime/collections.ts';
import type { Environment } from '../../../runtime/environment.ts';
import { formatNumber, listed, sentence } from '../../../runtime/wording.ts';
import { describeFiles, describeNotes } from '../../present/change.ts';
import { layoutOf } from '../layout.ts';
import type { AppState, Confirmation } from '../state.ts';

const LABEL_WIDTH = 16;

/** The fullest wording that fits in `height`: the notes and the file matter more than names and blank lines. */
const linesOf = rememberLast(
  (env: Environment, asked: Confirmation, width: number, height: number): readonly Line[] => {
    const roomy = [...wrapped(describe(env, asked, 6), width)];
    if (roomy.length <= height || asked.diff) return roomy;
    return [
      ...wrapped(
        describe(env, asked, 2).filter((part) => part !== BLANK),
        width,
      ),
    ];
  },
);

/** The lines of the open dialog that are in sight. One with a diff takes the whole width. */
export function shownConfirmation(state: AppState) {
  const { body } = layoutOf(state);
  const [width, height] = [
    dialogTextWidth(body.width, state.confirmation?.diff !== undefined),
    Math.max(body.height - 2, 1),
  ];
  const all = state.confirmation ? linesOf(state.env, state.confirmation, width, height) : [];
  const top = clamp(state.confirmationTop, 0, all.length - height);
  return { lines: all.slice(top, top + height), textWidth: width, top, more: top + height < all.length };
}

export const scrollConfirmation =
  (by: number) =>
  (state: AppState): AppState => ({
    ...state,
    confirmationTop: shownConfirmation(state).top + by,
  });

function describe(
  env: Environment,
  { change, plan, effect, told = [], diff = [] }: Confirmation,
  mostNames: number,
): Passage[] {
  if (!plan) return [...told];
  const group = (
    label: string,
    tone: Tone,
    skills: readonly { name: string; ref: string; label?: string }[],
  ): Paragraph => {
    const areNamesakes = new Set(skills.map(({ name }) => name)).size < skills.length;
    const names = skills.map((skill) => (areNamesakes ? skill.ref : (skill.label ?? skill.name)));
    const count = skills.length > 0 ? formatNumber(skills.length) : '';
    return {
      lead: span(`${`${label} ${count}`.padEnd(LABEL_WIDTH - 1)} `, tone),
      text: listed(names, mostNames) || 'none',
    };
  };
  const refs = new Set(plan.refs);
  const switched = change?.whatIf?.view.inventory.skills.filter(({ ref }) => refs.has(ref)) ?? [];
  const effects = effect && [
    ...(switched.length > 0 ? [group('Switched', 'special', switched)] : []),
    group('Coming in', 'good', effect.entered),
    group('Going out', 'warn', effect.left),
    ...(effect.grew.length > 0 ? [group('Longer', 'good', effect.grew)] : []),
    ...(effect.shrank.length > 0 ? [group('Shorter', 'warn', effect.shrank)] : []),
  ];
  const parts: (readonly Passage[])[] = [
    [{ text: `${sentence(describePlanned(plan)).slice(0, -1)}?`, tone: 'title' }],
    effects ?? told,
    diff,
    [...describeNotes(env, plan), ...describeFiles(env, plan.host, plan)],
  ];
  return parts.filter(({ length }) => length > 0).flatMap((part, index) => (index > 0 ? [BLANK, ...part] : part));
}
