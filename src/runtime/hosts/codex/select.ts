import type { Decision, Overhead, SelectionContext, SkillSelectionReport } from '../../model/report.ts';
import type { Inventory, Skill } from '../../model/skill.ts';
import { budgetOf, type Meter } from './budget.ts';
import { entryLine } from './entry.ts';
import { absoluteForm, aliasedForm, type Form, type Lead, measure, pathIn } from './forms.ts';
import { modelInEffect } from './models.ts';
import { type OwnInventory, ownOfInventory } from './own.ts';
import { DROPPED, type Fit, fitForm, isBetter } from './packing.ts';
import { decidingRuleIn, type Rule } from './rules.ts';
import { type Settings, sendsNamesOnly } from './settings.ts';
import { NAMES_ONLY, NO_CATALOG, SIDECAR_HIDES, switchedOffAbove, switchedOffBy } from './verdicts.ts';

/** Nothing for a skill that is eligible. */
function exclusionOf(
  skill: Skill,
  settings: Settings,
  ruleFor: (skill: Skill) => Rule | undefined,
): Decision | undefined {
  const { ref, id, name, shadowedBy } = skill;
  if (!skill.valid) return { ref, id, name, reason: 'invalid' };
  if (shadowedBy !== undefined) return { ref, id, name, reason: 'shadowed', shadowedBy };
  if (!skill.enabled) {
    const rule = ruleFor(skill);
    return {
      ref,
      id,
      name,
      reason: 'disabled',
      ...(switchedOffAbove(skill, settings) ?? (rule && switchedOffBy(rule))),
    };
  }
  if (skill.mode === 'user-only') return { ref, id, name, reason: 'manual', ...SIDECAR_HIDES };
  if (!settings.sendsCatalog) return { ref, id, name, reason: 'manual', ...NO_CATALOG };
  return undefined;
}

/** Codex fits the catalog with whole paths and with aliases, and sends the better one. */
function bestFit(skills: readonly Skill[], { roots, settings }: OwnInventory, meter: Meter, limit: number): Fit {
  const namesOnly = sendsNamesOnly(settings);
  const measured = skills.map((skill) => measure(skill, meter));
  const absolute = fitForm(measured, absoluteForm(skills, roots, meter), meter, limit, namesOnly);
  const form = aliasedForm(skills, roots, meter, namesOnly);
  const aliased = form.overhead < limit && fitForm(measured, form, meter, limit, namesOnly);
  return aliased && isBetter(aliased, absolute) ? aliased : absolute;
}

const rootTable = ({ rootLines, overhead }: Form): Overhead[] =>
  rootLines.length > 0
    ? [{ label: 'skill roots', position: 'before', cost: overhead, text: rootLines.join('\n') }]
    : [];

export function select(inventory: Inventory, context: SelectionContext): Omit<SkillSelectionReport, 'host'> {
  const own = ownOfInventory(inventory);
  const { settings, rules } = own;
  const model = modelInEffect(settings, context);
  const { limit, meter } = budgetOf(settings, model.window);
  const deciding = decidingRuleIn(rules);
  const ruleFor = (skill: Skill) => rules[deciding(skill)];
  const exclusions = inventory.skills.map((skill) => exclusionOf(skill, settings, ruleFor));
  const eligible = inventory.skills.filter((_, index) => !exclusions[index]);
  const { form, lengths, costs, entries, used } = bestFit(eligible, own, meter, limit);

  const { cause, remedy }: Partial<typeof NAMES_ONLY> = sendsNamesOnly(settings) ? NAMES_ONLY : {};
  let [position, rank] = [-1, 0];
  const decisions = exclusions.map((exclusion): Decision => {
    if (exclusion) return exclusion;
    const skill = eligible[++position] as Skill;
    const { ref, id, name } = skill;
    const [length, cost] = [lengths[position], costs[position]];
    if (length === DROPPED) return { ref, id, name, reason: 'budget', needs: cost };
    const { description } = measure(skill, meter);
    const fit = length === 0 ? 'name_only' : length === description.length ? 'full' : 'shortened';
    const entry = entryLine(id, description.slice(0, length), pathIn(skill, form.leads[position] as Lead));
    return { ref, id, name, reason: 'advertised', rank: ++rank, cost, fit, entry, cause, remedy };
  });
  return {
    unit: meter.unit,
    model: model.id,
    contextWindow: model.window > 0 ? model.window : undefined,
    budget: limit,
    used,
    totalCount: decisions.length,
    eligibleCount: eligible.length,
    advertisedCount: entries,
    omittedCount: eligible.length - entries,
    overhead: rootTable(form),
    decisions,
  };
}
