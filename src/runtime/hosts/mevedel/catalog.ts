// Decides which skills niwa's catalog lists, and how much of each description it keeps.
import { compactBudget } from '../../catalog/compact.ts';
import { groupBy, memoizeWeak } from '../../model/collections.ts';
import { type CatalogContext, type Overhead, relocated, UNLIMITED } from '../../model/report.ts';
import { type FoundSkill, realFileOf, type Skill } from '../../model/skill.ts';
import { characterCount } from '../../model/wording.ts';
import { CatalogDraft, type Sent, usualVerdict, type Verdict } from '../catalogs.ts';
import type { Catalog } from '../description.ts';
import { addressDigest, DIGEST_LENGTH, dataOf, isSameRoot } from './discovery.ts';
import { LABEL } from './outline.ts';

export const DEFAULT_WINDOW = 128_000;
const LONGEST_PURPOSE = 160;

function truncated(text: string, most: number): string {
  if (characterCount(text) <= most) return text;
  const ellipsis = most > 3 ? '...' : '';
  return [...text].slice(0, most - ellipsis.length).join('') + ellipsis;
}

/** What niwa sends of a description when there is room: the first sentence of its first line. */
interface Purpose {
  /** Absent for a bundled skill whose file was not found. */
  text?: string;
  length: number;
  isCapped: boolean;
}

// A fingerprint belongs to one copy as it was read, and outlives the skill objects that each change makes anew.
const derived = memoizeWeak<object, { purpose?: Purpose }>(() => ({}));

function purposeOf(skill: FoundSkill): Purpose {
  const known = derived(skill.fingerprint);
  known.purpose ??= dataOf(skill).estimate;
  if (known.purpose) return known.purpose;
  const line = /[^\n\r]+/.exec(skill.description)?.[0] ?? '';
  const text = truncated(line.slice(0, line.search(/[.!?]( |$)/) + 1 || undefined), LONGEST_PURPOSE);
  known.purpose = { text, length: characterCount(text), isCapped: text.trim() !== skill.description.trim() };
  return known.purpose;
}

const digestFor = (skill: FoundSkill, context: CatalogContext) =>
  context.relocation ? addressDigest(relocated(realFileOf(skill), context)) : (dataOf(skill).digest as string);

const bareLine = (name: string, digest: string) => `- ${name} [Read skill://${name.replace(':', '%3A')}@${digest}]: `;

const FRAME = bareLine('', '').length + DIGEST_LENGTH + '\n'.length;

/** The length of `bareLine`, with its line break. It is worked out, since packing asks it of each skill several times. */
const bareCost = ({ name }: FoundSkill) =>
  FRAME + 2 * name.length + (name.includes(':') ? '%3A'.length - ':'.length : 0);

export const purposeIn = (entry: string) => entry.slice(entry.indexOf(']: ') + ']: '.length);

const HEADING = '### Available skills\n';
const HEADER: Overhead = { label: 'heading', position: 'before', cost: HEADING.length, text: HEADING };

function closingNote(label: string, words: string): Overhead {
  const text = `\n${words}; ListSkills(query).`;
  return { label, position: 'after', cost: text.length + 1, text };
}

const SHORTENING_NOTE = closingNote('shortening note', 'Skill descriptions were shortened');
const omissionNote = (count: number) => closingNote('omission note', `${count} skills omitted`);

/** For each skill that gets in, how many characters of its purpose do. */
interface Packing {
  lengths: Map<Skill, number>;
  note?: Overhead;
}

/** Descriptions shrink before entries disappear. */
function pack(skills: readonly Skill[], room: number): Packing {
  let left = skills.reduce((rest, skill) => rest - bareCost(skill), room);
  if (left < 0) return packNames(skills, room);
  const isShort = skills.reduce((sum, skill) => sum + purposeOf(skill).length, 0) > left;
  const note = isShort && SHORTENING_NOTE.cost <= left ? SHORTENING_NOTE : undefined;
  left -= note?.cost ?? 0;
  const lengths = new Map<Skill, number>();
  for (const skill of skills) {
    const length = Math.min(purposeOf(skill).length, left);
    lengths.set(skill, length);
    left -= length;
  }
  return { lengths, note };
}

/** A name that does not fit is skipped, and a shorter one after it may still get in. The last give way to the note. */
function packNames(skills: readonly Skill[], room: number): Packing {
  let left = room;
  const kept = skills.filter((skill) => {
    const fits = bareCost(skill) <= left;
    if (fits) left -= bareCost(skill);
    return fits;
  });
  const note = () => omissionNote(skills.length - kept.length);
  while (kept.length > 0 && note().cost > left) left += bareCost(kept.pop() as Skill);
  return { lengths: new Map(kept.map((skill) => [skill, 0])), note: note().cost <= left ? note() : undefined };
}

/** niwa offers a skill only if the model could load all that it requires. This gives each other skill's first such name. */
function findUnmetRequirements(skills: readonly Skill[]): Map<Skill, string> {
  const isLoaded = ({ valid, shadowedBy }: Skill) => valid && shadowedBy === undefined;
  const unmet = new Map(skills.filter((skill) => dataOf(skill).requires).map((skill) => [skill, '']));
  if (unmet.size === 0) return unmet;
  const byId = groupBy(skills.filter(isLoaded), ({ id }) => id);
  function isMet(name: string, by: Skill): boolean {
    const [prefix, id] = name.split(':') as [string, string?];
    const copies = (byId.get(id ?? prefix) ?? []).filter((copy) => id === undefined || copy.name === name);
    const target = copies.length === 1 ? copies[0] : copies.find((copy) => isSameRoot(by, copy));
    return target?.enabled === true && dataOf(target).unlisted !== 'manual' && !unmet.has(target);
  }
  // Each round frees the skills that need only free ones, so those in a cycle stay.
  for (let before = 0; before !== unmet.size; ) {
    before = unmet.size;
    for (const skill of unmet.keys()) {
      const name = dataOf(skill).requires?.find((each) => !isMet(each, skill));
      if (name === undefined) unmet.delete(skill);
      else unmet.set(skill, name);
    }
  }
  return unmet;
}

function whyUnlisted(skill: Skill, unmet: string | undefined): Verdict | undefined {
  const verdict = usualVerdict(skill);
  if (verdict) return verdict;
  const reason = dataOf(skill).unlisted;
  if (reason !== 'manual' && unmet !== undefined) {
    const cause = `${LABEL} keeps it from the model, because the model cannot load ${unmet}, which its body requires.`;
    return { reason: 'manual', cause, remedy: `Install, enable or mend ${unmet}, or remove !$${unmet} from the body.` };
  }
  if (reason === 'dormant' && !skill.traits?.paths)
    return { reason, cause: 'Its paths field keeps it out, though it holds no pattern.', remedy: 'Remove that field.' };
  if (reason && skill.bodiless) return { reason, cause: `${LABEL} offers this skill of its own only to you.` };
  return reason && { reason };
}

const CAPPED = {
  isCapped: true,
  cause: `${LABEL} sends only the first sentence of a description's first line, up to ${LONGEST_PURPOSE} characters.`,
  remedy: 'Say in that sentence when to use the skill. No budget changes this.',
} as const;

const ESTIMATED = { cause: `Its cost is an estimate, since skilltop did not find where ${LABEL} is installed.` };

/** What is sent of a skill whose purpose gets this many characters. */
function entryOf(skill: Skill, length: number, context: CatalogContext): Sent {
  const { text, length: wanted, isCapped } = purposeOf(skill);
  const fit = length === wanted ? 'full' : length > 0 ? 'shortened' : 'name_only';
  const cost = bareCost(skill) + length;
  if (text === undefined)
    return fit === 'full' ? { cost, ...ESTIMATED, isCapped: isCapped || undefined } : { fit, cost };
  const entry = context.isUnlimited
    ? undefined
    : bareLine(skill.name, digestFor(skill, context)) + truncated(text, length);
  return fit === 'full' && isCapped ? { cost, entry, ...CAPPED } : { fit, cost, entry };
}

export const catalog: Catalog<unknown> = ({ skills }, context) => {
  const unmet = findUnmetRequirements(skills);
  const draft = new CatalogDraft(skills, (skill) => whyUnlisted(skill, unmet.get(skill)));
  const budget = compactBudget(context.contextWindow || DEFAULT_WINDOW);
  const eligible = draft.candidates.map(({ skill }) => skill);
  const { lengths, note } = pack(eligible, context.isUnlimited ? UNLIMITED : budget - HEADER.cost);
  for (const candidate of draft.candidates) {
    const length = lengths.get(candidate.skill);
    if (length === undefined) draft.omit(candidate, { needs: bareCost(candidate.skill) });
    else draft.advertise(candidate, entryOf(candidate.skill, length, context));
  }
  return draft.finish(budget, note ? [HEADER, note] : [HEADER]);
};
