import { selectAll, skillElement } from '../../catalog/unbudgeted.ts';
import type { Decision, Overhead, SelectionContext, SkillSelectionReport } from '../../model/report.ts';
import type { Inventory, Skill } from '../../model/skill.ts';
import { BUILT_IN_COST } from './built-in.ts';
import { type Config, describeRule, sourceOf } from './config.ts';
import { wordsOnContest } from './duplicates.ts';
import { type InventoryOwn, isDescribed, ownOfInventory } from './own.ts';
import { LABEL } from './places.ts';
import { ruleFinder } from './rules.ts';

const INTRODUCTION: Overhead = {
  label: 'introduction',
  position: 'before',
  cost: 146,
  text: 'Two lines say what skills are for, and that the skill tool loads one.',
  isParaphrase: true,
};

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;', "'": '&#39;' };

const escaped = (location: string) => location.replace(/[&<>"']/g, (character) => ENTITIES[character] as string);

function contestWords(skill: Skill, { contests }: InventoryOwn) {
  const contest = contests.get(skill.name);
  return contest && wordsOnContest(skill, contest);
}

/** The plain switch in the user's config needs no naming. One that is only supposed has no rule yet. */
function whatDenies(name: string, config: Config): string {
  const rule = ruleFinder(config.rules)(name);
  const isPlain =
    rule?.action !== 'deny' || (rule.key === name && !rule.agent && sourceOf(config, rule).layer === 'user');
  return isPlain ? 'Its name is switched off' : `${describeRule(config, rule)} covers its name`;
}

function whyUnlisted(skill: Skill, own: InventoryOwn): Decision | undefined {
  const { ref, id, name, shadowedBy } = skill;
  if (!skill.valid) return { ref, id, name, reason: 'invalid' };
  const contest = contestWords(skill, own);
  const because = (cause: string) => (contest?.cause ? `${cause} ${contest.cause}` : cause);
  if (!skill.enabled) {
    const cause = because(`${whatDenies(name, own.config)}, so ${LABEL} neither lists nor loads it.`);
    return { ref, id, name, reason: 'disabled', cause };
  }
  if (shadowedBy !== undefined) return { ref, id, name, reason: 'shadowed', shadowedBy, ...contest };
  if (isDescribed(skill)) return undefined;
  const cause = because(`It has no description, so ${LABEL} does not list it. It still loads by name.`);
  return {
    ref,
    id,
    name,
    reason: 'manual',
    cause,
    remedy: 'To offer it to the model, give it a description.',
  };
}

export function select(inventory: Inventory, context: SelectionContext): SkillSelectionReport {
  const own = ownOfInventory(inventory);
  const isConfigured = context.contextWindow === undefined;
  return selectAll(inventory.skills, {
    host: 'opencode',
    model: isConfigured ? own.config.model : context.model,
    contextWindow: context.contextWindow ?? own.contextWindow,
    whyUnlisted: (skill) => whyUnlisted(skill, own),
    listing: (skill) =>
      skill.bodiless
        ? { cost: BUILT_IN_COST }
        : { ...skillElement(skill.name, skill.description, escaped(skill.path)), ...contestWords(skill, own) },
    order: own.order,
    overhead: [INTRODUCTION],
  });
}
