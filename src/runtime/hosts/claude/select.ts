import type { Decision, SelectionContext, SkillSelectionReport } from '../../model/report.ts';
import type { Inventory, Skill } from '../../model/skill.ts';
import { formatNumber } from '../../wording.ts';
import { budgetOf } from './budget.ts';
import { isBundled } from './bundled.ts';
import { type Entry, entriesOf, type Form } from './entries.ts';
import { DEFAULT_CAP } from './measure.ts';
import { ownOfInventory, ownOfSkill } from './own.ts';
import { overrideOn, whoMayLift, whyUnlisted } from './verdict.ts';

const SEPARATOR_COST = 1;

function leastForm(skill: Skill, entry: Entry): Form {
  if (skill.mode === 'name-only') return entry.idOnly;
  return ownOfSkill(skill).isProtected ? entry.whole : entry.labelOnly;
}

/** Every name is sent. Then each description that still fits is added, for the most used skills first. */
export function select(inventory: Inventory, context: SelectionContext): Omit<SkillSelectionReport, 'host'> {
  const { skills } = inventory;
  const own = ownOfInventory(inventory);
  const { settings, order, ranking } = own;
  const { budget, model, contextWindow } = budgetOf(settings, context);
  const entries = entriesOf(own);
  const decisions = skills.map((skill) => whyUnlisted(skill, settings));
  const forms = skills.map((skill, index) =>
    decisions[index] ? undefined : leastForm(skill, entries[index] as Entry),
  );

  let used = -SEPARATOR_COST;
  for (const form of forms) if (form) used += form.cost + SEPARATOR_COST;
  for (const index of ranking) {
    const form = forms[index];
    const { whole } = entries[index] as Entry;
    if (!form || skills[index]?.mode === 'name-only' || used + whole.cost - form.cost > budget) continue;
    used += whole.cost - form.cost;
    forms[index] = whole;
  }

  let rank = 0;
  for (const index of order) {
    const form = forms[index];
    if (!form) continue;
    const skill = skills[index] as Skill;
    const { ref, id, name } = skill;
    const fit = form === entries[index]?.whole ? (entries[index].isCapped ? 'shortened' : 'full') : 'name_only';
    const entry = isBundled(skill) ? undefined : form.text;
    const decision: Decision = { ref, id, name, reason: 'advertised', rank: ++rank, cost: form.cost, fit, entry };
    if (skill.mode === 'name-only') {
      decision.cause = `${overrideOn(skill, settings)}, so the model sees it without its description.`;
      decision.remedy = whoMayLift(skill, settings);
    } else if (fit === 'shortened') {
      decision.cause = `The model sees it, but its text is cut at the cap of ${formatNumber(settings.cap ?? DEFAULT_CAP)} characters for one entry.`;
      decision.remedy = 'Shorten its description, or raise skillListingMaxDescChars. No budget changes the cap.';
    }
    decisions[index] = decision;
  }
  return {
    unit: 'columns',
    model,
    contextWindow,
    budget,
    used: Math.max(used, 0),
    totalCount: skills.length,
    eligibleCount: rank,
    advertisedCount: rank,
    omittedCount: 0,
    overhead: [],
    decisions: decisions as Decision[],
  };
}
