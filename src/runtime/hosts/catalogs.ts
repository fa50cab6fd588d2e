// Ready-made parts for a host's catalog: the bookkeeping of decisions, a catalog without a budget, and entries as XML.

import { type Decision, type Overhead, relocated, type SelectionContext } from '../model/report.ts';
import type { Skill } from '../model/skill.ts';
import type { Catalog } from './description.ts';

type Explanation = Pick<Decision, 'cause' | 'remedy'>;

/** Why a skill does not compete for room. */
export type Verdict = Explanation & Pick<Decision, 'reason' | 'shadowedBy' | 'missing'>;

/** What is sent of a skill, by default in full. Without `entry`, skilltop knows the size but not the words. */
export type Sent = Explanation & Pick<Decision, 'fit' | 'entry' | 'isCapped'> & { cost: number };

/** A skill that competes for room, and its place in the inventory. */
export interface Candidate {
  skill: Skill;
  index: number;
}

/** The bookkeeping of any catalog. A host gives each of `candidates` to `advertise`, in the order sent, or to `omit`. */
export class CatalogDraft {
  readonly candidates: Candidate[] = [];
  readonly #decisions: Decision[];
  #rank = 0;
  #used = 0;

  constructor(
    skills: readonly Skill[],
    whyUnlisted: (skill: Skill, index: number) => Verdict | undefined,
    order: Iterable<number> = skills.keys(),
  ) {
    this.#decisions = new Array(skills.length);
    for (const index of order) {
      const skill = skills[index] as Skill;
      const verdict = whyUnlisted(skill, index);
      if (verdict) this.#decisions[index] = { ref: skill.ref, id: skill.id, name: skill.name, ...verdict };
      else this.candidates.push({ skill, index });
    }
  }

  // These two spell out each field, since a search runs the catalog hundreds of times, and a spread is several times slower.
  advertise({ skill: { ref, id, name }, index }: Candidate, sent: Sent): void {
    const { fit = 'full', cost, entry, isCapped, cause, remedy } = sent;
    const rank = ++this.#rank;
    this.#decisions[index] = { ref, id, name, reason: 'advertised', rank, fit, cost, entry, isCapped, cause, remedy };
    this.#used += cost;
  }

  omit(
    { skill: { ref, id, name }, index }: Candidate,
    { needs, cause, remedy }: Explanation & { needs: number },
  ): void {
    this.#decisions[index] = { ref, id, name, reason: 'budget', needs, cause, remedy };
  }

  /** The report, in characters. The host's text around the list counts only where some skill competes. */
  finish(budget: number | null, around: readonly Overhead[]): ReturnType<Catalog<unknown>> {
    const eligibleCount = this.candidates.length;
    const overhead = eligibleCount > 0 ? around : [];
    return {
      unit: 'chars',
      budget,
      used: overhead.reduce((sum, { cost }) => sum + cost, this.#used),
      totalCount: this.#decisions.length,
      eligibleCount,
      advertisedCount: this.#rank,
      omittedCount: eligibleCount - this.#rank,
      overhead,
      decisions: this.#decisions,
    };
  }
}

interface Unbudgeted<HostSettings> {
  entry(skill: Skill, settings: HostSettings): Sent;
  /** The host's text around the list. It is charged only where something is listed. */
  overhead?(settings: HostSettings, context: SelectionContext): readonly Overhead[];
  /** Why a valid skill is not sent, where the usual verdict or its words would be wrong. */
  whyUnlisted?(skill: Skill, settings: HostSettings): Verdict | undefined;
  /** The indexes of all skills in the catalog's order, where that is not the order of discovery. */
  order?(settings: HostSettings): Iterable<number>;
  model?(settings: HostSettings, context: SelectionContext): Pick<SelectionContext, 'model' | 'contextWindow'>;
}

/** The verdict on a skill that is invalid, shadowed or disabled, which is the same for most hosts. */
export function usualVerdict({ valid, shadowedBy, enabled }: Skill): Verdict | undefined {
  if (!valid) return { reason: 'invalid' };
  if (shadowedBy !== undefined) return { reason: 'shadowed', shadowedBy };
  return enabled ? undefined : { reason: 'disabled' };
}

/** A catalog without a budget: each skill is sent whole, or not at all. */
export function unbudgeted<HostSettings>({
  entry,
  overhead,
  whyUnlisted,
  order,
  model,
}: Unbudgeted<HostSettings>): Catalog<HostSettings> {
  return ({ skills, settings }, context) => {
    const verdictOn = (skill: Skill) => (skill.valid && whyUnlisted?.(skill, settings)) || usualVerdict(skill);
    const draft = new CatalogDraft(skills, verdictOn, order?.(settings));
    for (const candidate of draft.candidates) {
      const { skill } = candidate;
      const placed = context.relocation ? { ...skill, path: relocated(skill.path, context) } : skill;
      draft.advertise(candidate, entry(placed, settings));
    }
    const window = model?.(settings, context) ?? { contextWindow: context.contextWindow };
    return { ...window, ...draft.finish(null, overhead?.(settings, context) ?? []) };
  };
}

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&apos;' };

export const escapeXml = (text: string) => text.replace(/[&<>"']/g, (character) => ENTITIES[character] as string);

export const unescapeXml = (text: string) =>
  text.replace(/&\w+;/g, (entity) => Object.keys(ENTITIES).find((plain) => ENTITIES[plain] === entity) ?? entity);

export const descriptionInXml = (entry: string) =>
  unescapeXml(/<description>(.*)<\/description>/s.exec(entry)?.[1] ?? '');

/** One element of `<available_skills>`. Its cost includes the line break after it. Nothing is escaped here. */
export function xmlElement({ name, description, path }: Pick<Skill, 'name' | 'description' | 'path'>) {
  const entry = `  <skill>
    <name>${name}</name>
    <description>${description}</description>
    <location>${path}</location>
  </skill>`;
  return { entry, cost: entry.length + 1 };
}

const [OPENING, CLOSING] = ['<available_skills>', '</available_skills>'];

/** The tags around a list of `xmlElement`s. */
export const XML_TAGS: readonly Overhead[] = [
  { label: 'opening tag', position: 'before', cost: OPENING.length + 1, text: OPENING },
  { label: 'closing tag', position: 'after', cost: CLOSING.length, text: CLOSING },
];
