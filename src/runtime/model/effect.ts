// What a change does to a catalog, and how that is put in words.
import { groupBy } from './collections.ts';
import { isInClass, VERDICT_WORDS, type Verdict } from './row.ts';
import { counted, formatNumber, listed } from './wording.ts';

export interface NamedSkill {
  ref: string;
  name: string;
  /** Its name, or its ref where other copies have that name too. */
  label: string;
}

export interface ChangedSkill extends NamedSkill {
  /** After the change. Absent for a skill that is gone. */
  verdict?: Verdict;
  /** Its own switch holds it back, so its loss is no side effect. */
  isHeldBack: boolean;
}

/** Who enters and who leaves the catalog, and who stays with more or less of a description. */
export interface Effect {
  entered: readonly ChangedSkill[];
  left: readonly ChangedSkill[];
  grew: readonly ChangedSkill[];
  shrank: readonly ChangedSkill[];
  /** They stay, and are now misread or are so no longer. */
  reread: readonly ChangedSkill[];
}

const KINDS = ['entered', 'reread', 'left', 'grew', 'shrank'] as const;

export const isEmptyEffect = (effect: Effect) => KINDS.every((kind) => effect[kind].length === 0);

/** Whether skills that are switched off or removed leave their room to others, so that the catalog costs hardly less. */
export const passesRoomOn = ({ entered, left, grew, shrank }: Effect) =>
  entered.length + grew.length > 0 && [...left, ...shrank].some(({ isHeldBack, verdict }) => isHeldBack || !verdict);

export const ROOM_IS_TAKEN = 'Other skills take the room that this frees.';

/** What becomes of one skill, of several, and the same in a word or two. */
type Outcome = readonly [one: string, many: string, brief: string];

function outcomeOf(kind: keyof Effect, verdict: Verdict | undefined): Outcome {
  const word = VERDICT_WORDS[verdict ?? 'unseen'];
  const brief = verdict && isInClass(verdict, 'cut') ? 'cut' : word;
  if (verdict === 'budget') return ['is dropped', 'are dropped', word];
  if (verdict === 'whole' && kind === 'entered') return ['enters whole', 'enter whole', word];
  if (verdict === 'whole' && kind !== 'shrank') return ['becomes whole', 'become whole', word];
  if (kind === 'entered') return [`enters as ${word}`, `enter as ${word}`, brief];
  if (kind === 'reread' || verdict === 'invalid') return [`is now ${word}`, `are now ${word}`, brief];
  if (kind === 'left') return ['leaves the catalog', 'leave the catalog', 'out'];
  if (kind === 'grew') return ['gets more of its description', 'get more of their descriptions', 'longer'];
  if (verdict === 'name_only') return ['is cut to name only', 'are cut to name only', 'cut'];
  return ['is shortened', 'are shortened', 'cut'];
}

export const changesOf = (effect: Effect) =>
  KINDS.flatMap((kind) => effect[kind].map((skill) => ({ skill, kind, outcome: outcomeOf(kind, skill.verdict) })));

/** The skills that fare alike. The one that the change is about comes first and alone, unless it is merely switched off. */
function outcomesOf(effect: Effect, subject?: string) {
  const changes = changesOf(effect);
  const own = changes.find(({ skill }) => skill.ref === subject);
  const others = changes.filter((change) => change !== own);
  return { own: own?.skill.isHeldBack ? undefined : own?.outcome, concernsSubject: own !== undefined, others };
}

/** The ref of the one skill that a change is about. */
export const subjectOf = ({ refs }: { refs: readonly string[] }) => (refs.length === 1 ? refs[0] : undefined);

/**
 * "api-docs becomes whole; old-deploy is dropped". With `mostNames` at 0 it only counts. `subject` is the ref of a
 * skill that the sentence has named already.
 */
export function describeEffect(effect: Effect, mostNames?: number, subject?: string): string {
  const { own, concernsSubject, others } = outcomesOf(effect, subject);
  const clauses = Array.from(groupBy(others, ({ outcome }) => outcome[0]).values(), (alike) => {
    const labels = alike.map(({ skill }) => skill.label);
    const who = mostNames === 0 ? counted(labels.length, subject ? 'other' : 'skill') : listed(labels, mostNames);
    return `${who} ${alike[0]?.outcome[alike.length > 1 ? 1 : 0]}`;
  });
  const nothingElse = concernsSubject ? 'no other skill changes' : 'the same skills reach the model';
  return [...(own ? [`it ${own[0]}`] : []), ...clauses].join('; ') || nothingElse;
}

const BRIEF_VERBS: Record<string, readonly [one: string, many: string]> = {
  whole: ['becomes', 'become'],
  longer: ['gets', 'get'],
  out: ['goes', 'go'],
};

/**
 * For a single line: "it becomes whole, cedar is dropped", and ever shorter ways to say it. The first three have verbs.
 * None if only the switched skills change.
 */
export function briefEffects(effect: Effect, subject?: string): string[] {
  const { own, others } = outcomesOf(effect, subject);
  const sideEffects = others.filter(({ skill }) => !skill.isHeldBack);
  if (!own && sideEffects.length === 0) return [];
  const groups = [...groupBy(sideEffects, ({ outcome }) => outcome[2])];
  const withVerb = (word: string, count: number) =>
    `${BRIEF_VERBS[word]?.[count > 1 ? 1 : 0] ?? (count > 1 ? 'are' : 'is')} ${word}`;
  const wording = (who: (count: number, first?: NamedSkill) => string, what = withVerb) =>
    [
      ...(own ? [what === withVerb ? `it ${withVerb(own[2], 1)}` : own[2]] : []),
      ...groups.map(([word, alike]) => `${who(alike.length, alike[0]?.skill)} ${what(word, alike.length)}`),
    ].join(', ');
  const asOthers = (count: number) => counted(count, subject ? 'other' : 'skill');
  return [
    wording((count, first) => (first && count === 1 ? first.label : asOthers(count))),
    wording(asOthers),
    wording(formatNumber),
    wording(
      (count) => `+${formatNumber(count)}`,
      (word) => word,
    ),
  ];
}
