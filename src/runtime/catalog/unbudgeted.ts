import type { Decision, Overhead, SkillSelectionReport } from '../model/report.ts';
import type { Skill } from '../model/skill.ts';

/** What a host without a budget makes of its skills. It sends each one whole, or not at all. */
export interface WholeCatalog {
  host: string;
  model?: string;
  contextWindow?: number;
  /** The decision on a skill that is not sent. */
  whyUnlisted(skill: Skill): Decision | undefined;
  /** What is sent of any other. Without `entry`, skilltop knows the size but not the words. */
  listing(skill: Skill): Pick<Decision, 'entry' | 'cause' | 'remedy'> & { cost: number };
  /** Indexes of all the skills, in the catalog's order. The default is the inventory's. */
  order?: Iterable<number>;
  /** The host's own text around the list. It is charged only where something is listed. */
  overhead: readonly Overhead[];
}

/** One element of `<available_skills>`. Its cost includes the line break after it. Nothing is escaped here. */
export function skillElement(name: string, description: string, location: string): { entry: string; cost: number } {
  const entry = `  <skill>
    <name>${name}</name>
    <description>${description}</description>
    <location>${location}</location>
  </skill>`;
  return { entry, cost: entry.length + 1 };
}

const [OPENING, CLOSING] = ['<available_skills>', '</available_skills>'];
const OPENING_TAG: Overhead = { label: 'opening tag', position: 'before', cost: OPENING.length + 1, text: OPENING };
const CLOSING_TAG: Overhead = { label: 'closing tag', position: 'after', cost: CLOSING.length, text: CLOSING };

export function selectAll(skills: readonly Skill[], catalog: WholeCatalog): SkillSelectionReport {
  const decisions = new Array<Decision>(skills.length);
  let rank = 0;
  let used = 0;
  for (const index of catalog.order ?? skills.keys()) {
    const skill = skills[index] as Skill;
    const { ref, id, name } = skill;
    const decision = catalog.whyUnlisted(skill) ?? {
      ref,
      id,
      name,
      reason: 'advertised',
      rank: ++rank,
      fit: 'full',
      ...catalog.listing(skill),
    };
    decisions[index] = decision;
    used += decision.cost ?? 0;
  }
  const placed = (position: Overhead['position']) => catalog.overhead.filter((part) => part.position === position);
  const overhead = rank > 0 ? [...placed('before'), OPENING_TAG, CLOSING_TAG, ...placed('after')] : [];
  return {
    host: catalog.host,
    unit: 'chars',
    model: catalog.model,
    contextWindow: catalog.contextWindow,
    budget: null,
    used: overhead.reduce((sum, { cost }) => sum + cost, used),
    totalCount: skills.length,
    eligibleCount: rank,
    advertisedCount: rank,
    omittedCount: 0,
    overhead,
    decisions,
  };
}
