import { type Line, span, type Tone } from '../../../components/line.ts';
import { BLANK, type Paragraph, wrapped } from '../../../components/prose.ts';
import { describePlanned } from '../../../runtime/changes/plan.ts';
import { shortPath } from '../../../runtime/environment.ts';
import { formatNumber, listed, sentence } from '../../../runtime/wording.ts';
import type { AppState, Confirmation } from '../state.ts';

const LABEL_WIDTH = 16;

/** The fullest wording that fits in `height`: the notes and the file matter more than names and blank lines. */
export function confirmationLines(state: AppState, asked: Confirmation, width: number, height: number): Line[] {
  const roomy = [...wrapped(describe(state, asked, 6), width)];
  return roomy.length <= height
    ? roomy
    : [
        ...wrapped(
          describe(state, asked, 2).filter((part) => part !== BLANK),
          width,
        ),
      ];
}

function describe({ host, env, view }: AppState, { plan, effect }: Confirmation, mostNames: number): Paragraph[] {
  const group = (label: string, tone: Tone, skills: readonly { name: string; ref: string }[]): Paragraph => {
    const areNamesakes = new Set(skills.map(({ name }) => name)).size < skills.length;
    const names = skills.map(({ name, ref }) => (areNamesakes ? ref : name));
    const count = skills.length > 0 ? formatNumber(skills.length) : '';
    return {
      lead: span(`${`${label} ${count}`.padEnd(LABEL_WIDTH - 1)} `, tone),
      text: listed(names, mostNames) || 'none',
    };
  };
  const refs = new Set(plan.refs);
  return [
    { text: `${sentence(describePlanned(plan)).slice(0, -1)}?`, tone: 'title' },
    BLANK,
    ...(refs.size > 0
      ? [group('Switched', 'special', view?.inventory.skills.filter(({ ref }) => refs.has(ref)) ?? [])]
      : []),
    group('Coming in', 'good', effect.entered),
    group('Going out', 'warn', effect.left),
    ...(effect.grew.length > 0 ? [group('Longer', 'good', effect.grew)] : []),
    ...(effect.shrank.length > 0 ? [group('Shorter', 'warn', effect.shrank)] : []),
    BLANK,
    ...plan.notes.map((text) => ({ text })),
    ...plan.edits.map(({ path }): Paragraph => ({ text: `${host.id}: ${shortPath(env, path)}`, tone: 'dim' })),
  ];
}
