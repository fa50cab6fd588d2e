import { span, type Tone } from '../../../components/line.ts';
import { BLANK, type Paragraph } from '../../../components/prose.ts';
import { describePlanned } from '../../../runtime/changes/plan.ts';
import { shortPath } from '../../../runtime/environment.ts';
import { formatNumber, listed, sentence } from '../../../runtime/wording.ts';
import type { AppState, Confirmation } from '../state.ts';

const MOST_NAMES = 6;
const LABEL_WIDTH = 16;

export function describeConfirmation({ host, env, view }: AppState, { plan, effect }: Confirmation): Paragraph[] {
  const group = (label: string, tone: Tone, skills: readonly { name: string }[]): Paragraph => ({
    lead: span(`${label} ${formatNumber(skills.length)}`.padEnd(LABEL_WIDTH - 1).concat(' '), tone),
    text:
      listed(
        skills.map(({ name }) => name),
        MOST_NAMES,
      ) || 'none',
  });
  const refs = new Set(plan.refs);
  return [
    { text: `${sentence(describePlanned(plan)).slice(0, -1)}?`, tone: 'title' },
    BLANK,
    group('Marked', 'special', view?.inventory.skills.filter(({ ref }) => refs.has(ref)) ?? []),
    group('Coming in', 'good', effect.entered),
    group('Going out', 'warn', effect.left),
    ...(effect.grew.length > 0 ? [group('Longer', 'good', effect.grew)] : []),
    ...(effect.shrank.length > 0 ? [group('Shorter', 'warn', effect.shrank)] : []),
    BLANK,
    ...plan.notes.map((text) => ({ text })),
    ...plan.edits.map(({ path }): Paragraph => ({ text: `${host.id}: ${shortPath(env, path)}`, tone: 'dim' })),
  ];
}
