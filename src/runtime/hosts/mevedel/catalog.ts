// Decides which skills mevedel's catalog lists, and how much of each description it keeps.
import { bareCost, type Candidate, compactBudget, fitCompact, measureCompact } from '../../catalog/compact.ts';
import type { CatalogContext, Decision, Selection, SkillSelectionReport } from '../../model/report.ts';
import type { Inventory, Skill } from '../../model/skill.ts';
import { usualVerdict } from '../strategies.ts';

/**
 * The decision before the budget is shared out. A skill that may be listed counts as left out (`budget`) until then.
 */
function decideBeforeBudget(skill: Skill): Decision {
  const { ref, id, name, traits } = skill;
  const verdict = usualVerdict(skill);
  if (verdict) return { ref, id, name, ...verdict };
  if (traits?.userOnly) return { ref, id, name, reason: 'manual' };
  if (traits?.paths) return { ref, id, name, reason: 'dormant' };
  return { ref, id, name, reason: 'budget', needs: bareCost({ name, skill }) };
}

/**
 * Fits the eligible skills into the budget, in the inventory's order. Unchanged skills reuse the `earlier` decisions.
 */
export function catalog(
  { skills }: Inventory,
  { contextWindow, isUnlimited }: CatalogContext,
  earlier?: Selection,
): Omit<SkillSelectionReport, 'host'> {
  const candidates: (Candidate & { index: number })[] = [];
  const decisions = skills.map((skill, index) => {
    const known = earlier?.inventory.skills[index] === skill ? earlier.report.decisions[index] : undefined;
    const decision = known && known.reason !== 'advertised' ? known : decideBeforeBudget(skill);
    if (decision.reason === 'budget') candidates.push({ name: skill.name, skill, index, cost: decision.needs });
    return decision;
  });

  const budget = compactBudget(contextWindow);
  const { entries, note, used } = isUnlimited ? measureCompact(candidates) : fitCompact(candidates, budget);
  let rank = 0;
  candidates.forEach(({ skill: { ref, id, name }, index }, position) => {
    const entry = entries[position];
    if (!entry) return;
    const { cost, fit, text } = entry;
    decisions[index] = { ref, id, name, reason: 'advertised', rank: ++rank, cost, fit, entry: text };
  });
  return {
    unit: 'chars',
    budget,
    used,
    totalCount: skills.length,
    eligibleCount: candidates.length,
    advertisedCount: rank,
    omittedCount: candidates.length - rank,
    overhead: note ? [note] : [],
    decisions,
  };
}
