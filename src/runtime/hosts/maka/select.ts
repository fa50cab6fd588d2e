import type { Decision, Selection, SelectionContext, SkillSelectionReport } from '../../model/report.ts';
import type { Inventory, Skill } from '../../model/skill.ts';
import { entryCost, entryText, omissionNotice, PREAMBLE } from './catalog-text.ts';

/** The budget when the window is unknown. */
export const MAX_SKILLS_PROMPT_CHARS = 18_000;

const SHARE_OF_WINDOW = 0.02;
const FEWEST_TOKENS = 4000;
const MOST_TOKENS = 8000;
const CHARS_PER_TOKEN = 4;

function budgetFor(contextWindow: number | undefined): number {
  if (contextWindow === undefined || !(contextWindow > 0)) return MAX_SKILLS_PROMPT_CHARS;
  const tokens = Math.floor(contextWindow * SHARE_OF_WINDOW);
  return CHARS_PER_TOKEN * Math.min(Math.max(tokens, FEWEST_TOKENS), MOST_TOKENS);
}

/** Every reason but `advertised`, which only the walk through the budget can give. */
function firstDecision(skill: Skill, offered: SelectionContext['offered']): Decision {
  const { ref, id, name, shadowedBy } = skill;
  if (!skill.valid) return { ref, id, name, reason: 'invalid' };
  if (shadowedBy !== undefined) return { ref, id, name, reason: 'shadowed', shadowedBy };
  if (!skill.enabled) return { ref, id, name, reason: 'disabled' };
  if (offered) {
    const missing = [
      ...skill.requiredTools.filter((tool) => !offered.tools.includes(tool)),
      ...skill.requiredCapabilities.filter((capability) => !offered.capabilities.includes(capability)),
    ];
    if (missing.length > 0) return { ref, id, name, reason: 'host_incompatible', missing };
  }
  return { ref, id, name, reason: 'budget', needs: entryCost(skill) };
}

/**
 * Decides which skills Maka advertises. Pinned skills go first, and otherwise the inventory's order holds:
 * by root, then name, then ref.
 */
export function selectSkillsForContext(
  { skills }: Pick<Inventory, 'skills'>,
  { contextWindow, offered }: SelectionContext = {},
  earlier?: Selection,
): Omit<SkillSelectionReport, 'host'> {
  const budget = budgetFor(contextWindow);
  const decisions: Decision[] = new Array(skills.length);
  const pinned: number[] = [];
  // Plain loops and few arrays, since a what-if runs this on each key.
  for (let index = 0; index < skills.length; index++) {
    const skill = skills[index] as Skill;
    const known = earlier?.inventory.skills[index] === skill ? earlier.report.decisions[index] : undefined;
    decisions[index] = known && known.reason !== 'advertised' ? known : firstDecision(skill, offered);
    if (skill.pinned) pinned.push(index);
  }

  const taken: { index: number; skill: Skill; cost: number }[] = [];
  let eligibleCount = 0;
  let used = PREAMBLE.cost;
  /** An entry that does not fit is skipped, and a smaller one after it may still get in. */
  function offer(index: number): void {
    const cost = decisions[index]?.needs;
    if (cost === undefined) return;
    eligibleCount++;
    if (used + cost > budget) return;
    used += cost;
    taken.push({ index, skill: skills[index] as Skill, cost });
  }
  pinned.forEach(offer);
  for (let index = 0, next = 0; index < skills.length; index++) {
    if (index === pinned[next]) next++;
    else offer(index);
  }

  const overhead = eligibleCount > 0 ? [PREAMBLE] : [];
  if (taken.length < eligibleCount) {
    const notice = () => omissionNotice(eligibleCount - taken.length);
    while (taken.length > 0 && used + notice().cost > budget) used -= taken.pop()?.cost ?? 0;
    used += notice().cost;
    overhead.push(notice());
  }

  taken.forEach(({ index, skill, cost }, position) => {
    const { ref, id, name } = skill;
    decisions[index] = {
      ref,
      id,
      name,
      reason: 'advertised',
      rank: position + 1,
      cost,
      fit: 'full',
      entry: entryText(skill),
    };
  });
  return {
    unit: 'chars',
    budget,
    used: eligibleCount > 0 ? used : 0,
    totalCount: skills.length,
    eligibleCount,
    advertisedCount: taken.length,
    omittedCount: eligibleCount - taken.length,
    overhead,
    decisions,
  };
}
