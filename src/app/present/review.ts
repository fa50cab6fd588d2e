// The words for skills that appeared, changed or left, for `review` and its pane.

import { type Line, span, type Tone } from '../../components/line.ts';
import type { Paragraph, Passage } from '../../components/prose.ts';
import { LIMITS } from '../../runtime/model/limits.ts';
import { actsByItself, POWER_WORDS, type Power, WHEN_WORDS } from '../../runtime/model/power.ts';
import { counted, excerpt, formatNumber, listed } from '../../runtime/model/wording.ts';
import type { ChangeDiff, MarkedLine, SkillChange } from '../../runtime/session/data.ts';
import { countKinds, groupForLines, placeOf } from './power-lines.ts';

const KIND_WORDS = { added: 'new', edited: 'changed', removed: 'left' } as const;
const KIND_TONES = { added: 'good', edited: 'accent', removed: 'dim' } as const;

export const CHANGES_HEADING = 'Since you last accepted them';

export function describePartlyCompared(ids: readonly string[] = []): Paragraph[] {
  const text = `An edit can go unnoticed in a skill of over ${formatNumber(LIMITS.auditedFiles)} files: ${listed(ids)}`;
  return ids.length > 0 ? [{ text, tone: 'warn' }] : [];
}

export const KIND_WIDTH = KIND_WORDS.edited.length;

const areAllNew = (changes: readonly SkillChange[]) => changes.every(({ kind }) => kind === 'added');

/** Of one change, or of all those of a plugin. */
export function kindSpan(changes: readonly SkillChange[]) {
  const isWhole = changes.length === 1 || areAllNew(changes) || changes.some(({ type }) => type === 'plugin');
  const { kind = 'edited' } = changes[0] ?? {};
  const shared = isWhole && changes.every((change) => change.kind === kind) ? kind : 'edited';
  return span(KIND_WORDS[shared], KIND_TONES[shared]);
}

export const nameOfPlugin = ({ plugin }: SkillChange) =>
  [plugin?.name, plugin?.version, '(plugin)'].filter(Boolean).join(' ');

export const nameOfChange = (change: SkillChange, isInGroup = false) =>
  change.type === 'skill' ? change.id : isInGroup ? 'its own files' : nameOfPlugin(change);

const toneOf = (powers: readonly Power[]): Tone => (powers.some(actsByItself) ? 'warn' : 'plain');

/** "gains 1 hook and 2 scripts". */
export const summarizePowers = (powers: readonly Power[], verb = 'gains') =>
  span(`${verb} ${countKinds(powers, 4)}`, toneOf(powers));

/** Their new powers, or else what differs. */
export function summarizeChanges(changes: readonly SkillChange[]) {
  const powers = changes.flatMap(({ newPowers }) => newPowers);
  if (powers.length > 0) return summarizePowers(powers, areAllNew(changes) ? 'has' : 'gains');
  const { files = [] } = changes[0] ?? {};
  if (changes.length > 1) return span(counted(changes.length, 'change'), 'dim');
  return span(listed(files.map((name) => (name === '.' ? 'its link' : name))), 'dim');
}

const LONGEST_POWER = 400;
const MOST_SCRIPTS = 6;

export const describeNewPowers = (powers: readonly Power[]): Paragraph[] =>
  groupForLines(powers).map((group) => {
    const power = group[0] as Power;
    const { kind, when, detail, cause } = power;
    const texts = group.map(({ text }) => excerpt(text, LONGEST_POWER));
    const facts = [kind !== 'script' && placeOf(power), detail, cause && `not in effect: ${cause}`].filter(Boolean);
    const what = `${POWER_WORDS[kind][group.length > 1 ? 1 : 0]} ${WHEN_WORDS[when]}`;
    const named = kind === 'script' ? listed(texts, MOST_SCRIPTS) : texts.join(', ');
    const tone = toneOf(group);
    return {
      lead: span('! ', tone),
      text: `New ${what}: ${named}${facts.length > 0 ? ` (${facts.join('; ')})` : ''}`,
      tone,
    };
  });

const SIGNS: Record<string, { tone: Tone; marked?: Tone; brackets?: readonly [string, string] }> = {
  '+': { tone: 'good', marked: 'added', brackets: ['{+', '+}'] },
  '-': { tone: 'bad', marked: 'removed', brackets: ['[-', '-]'] },
  '@': { tone: 'dim' },
};

/** Changed words stand in the brackets of git's word diff, so that they show without colour too. */
function markedLine(parts: MarkedLine): Line {
  const { tone, marked, brackets: [open, close] = ['', ''] } = SIGNS[parts[0]?.charAt(0) ?? ''] ?? { tone: 'plain' };
  return parts.map((part, at) => {
    const text = part.replaceAll('\t', '  ');
    return at % 2 === 0 ? span(text, tone) : span(open + text + close, marked);
  });
}

export const describeDiff = ({ notes, files }: ChangeDiff): Passage[] => [
  ...notes.map((text) => ({ text, tone: 'warn' as const })),
  ...files.flatMap(({ name, notes, lines }) => [
    [span(name, 'strong'), span(notes.length > 0 ? `  ${notes.join('; ')}` : '', 'dim')],
    ...lines.map(markedLine),
  ]),
];
