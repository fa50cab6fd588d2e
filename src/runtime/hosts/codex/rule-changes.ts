import { groupBy } from '../../collections.ts';
import { type FoundSkill, realFileOf } from '../../model/skill.ts';
import { allowedBy, decidingRuleIn, type Rule } from './rules.ts';

/** Changes to a list of rules, by their place in it. */
export interface RuleChanges {
  flipped: ReadonlySet<number>;
  removed: ReadonlySet<number>;
  added: readonly Rule[];
}

export const withChanges = (rules: readonly Rule[], { flipped, removed, added }: RuleChanges): Rule[] => [
  ...rules
    .map((rule, index) => (flipped.has(index) ? { ...rule, enabled: !rule.enabled } : rule))
    .filter((_, index) => !removed.has(index)),
  ...added,
];

// A plugin's path holds its version, so a rule by path would lapse with the next update.
const needsName = ({ scope }: FoundSkill) => scope === 'plugin';

function ruleFor(skill: FoundSkill, enabled: boolean): Rule {
  const subject = needsName(skill) ? skill.id : realFileOf(skill);
  return { by: needsName(skill) ? 'name' : 'path', written: subject, subject, enabled };
}

/** The least that gives the targets this value. `namesakes` are all the skills that have a target's name. */
export function changesToSwitch(
  rules: readonly Rule[],
  targets: readonly FoundSkill[],
  namesakes: readonly FoundSkill[],
  enabled: boolean,
): RuleChanges {
  const deciding = decidingRuleIn(rules);
  const files = new Set(targets.map(realFileOf));
  const sharedNames = new Set(namesakes.filter((skill) => !files.has(realFileOf(skill))).map(({ id }) => id));
  const flipped = new Set<number>();
  const added = new Map<string, Rule>();
  for (const target of targets) {
    const index = deciding(target);
    const rule = rules[index];
    if ((rule?.enabled ?? true) === enabled) continue;
    // A rule by name holds in every project, so a project's skill gets one by path beside it.
    const isItsOwn =
      rule?.by === 'name'
        ? needsName(target) || (enabled && target.scope !== 'project' && !sharedNames.has(target.id))
        : enabled || !needsName(target);
    const own = ruleFor(target, enabled);
    if (rule && isItsOwn) flipped.add(index);
    else added.set(own.subject, own);
  }
  const changes = { flipped, removed: new Set<number>(), added: [...added.values()] };
  if (!enabled) return changes;

  // Enabled is the default, so a rule that says so stays only where it overrules an earlier one.
  const isAllowedWithout = allowedBy(withChanges(rules, { ...changes, removed: flipped }));
  for (const [index, skills] of groupBy(namesakes, deciding)) {
    if (flipped.has(index) && skills.every(isAllowedWithout)) changes.removed.add(index);
  }
  return changes;
}
