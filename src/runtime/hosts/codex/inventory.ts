import type { SwitchIntent } from '../../changes/plan.ts';
import { groupBy } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import {
  type Discovery,
  type FoundSkill,
  type Inventory,
  OFF,
  ON,
  realFileOf,
  type Skill,
  withPreference,
} from '../../model/skill.ts';
import { isHidden } from './bundled.ts';
import { configNotes, configState } from './config-state.ts';
import { type Config, readConfig } from './layers.ts';
import { type OwnInventory, ownOfDiscovery, ownOfInventory, ownOfSkill } from './own.ts';
import { changesToSwitch, type RuleChanges, withChanges } from './rule-changes.ts';
import { ruleHintsIn } from './rule-hints.ts';
import { allowedBy, rulesIn } from './rules.ts';
import { type Settings, settingsOf } from './settings.ts';
import { switchedOffAbove } from './verdicts.ts';

const NOT_YET_RUN =
  'Codex unpacks its bundled skills on its first run. They are not here yet, and will take some of the budget.';
const FROM_LOG =
  'Codex unpacks its bundled skills again on its next run. Until then they are taken from the catalog that it last logged.';
const IDLE_RULE = 'has no effect: it needs either a name or a path, and not both.';

export const resolve = (env: Environment, discovery: Discovery) => resolveWith(env, discovery, readConfig(env));

export function resolveWith(env: Environment, discovery: Discovery, config: Config): Inventory {
  const state = configState(env, config);
  const fatal = state.ok || state.ignored ? undefined : { cause: state.message, remedy: state.remedy };
  const settings = { ...settingsOf(config), fatal };
  const { logged } = ownOfDiscovery(discovery);
  const byFile = groupBy(discovery.skills, realFileOf);
  const rules = rulesIn(env, config.user, (file) => byFile.has(file));
  const isAllowed = allowedBy(rules);
  const hintsFor = ruleHintsIn(env, config, rules);
  const skills = discovery.skills.map((found) => {
    const isSearched = !switchedOffAbove(found, settings);
    const skill = withPreference(found, isSearched && isAllowed(found) ? ON : OFF, false);
    if (isHidden(found, settings, logged)) {
      skill.mode = 'user-only';
      // What Codex keeps from its model, skilltop's server keeps from it too.
      skill.traits = { ...skill.traits, userOnly: true };
    }
    const twins = byFile.get(realFileOf(found)) ?? [];
    const first = isSearched && twins.length > 1 ? firstFound(twins, settings) : found;
    if (first !== found) skill.shadowedBy = first?.ref;
    const hints = hintsFor(found);
    if (hints.length > 0) skill.hints = [...skill.hints, ...hints];
    return skill;
  });

  const own: OwnInventory = { ...ownOfDiscovery(discovery), settings, rules };
  return {
    ...discovery,
    skills,
    own,
    reviews: [],
    state,
    configuresWindow: settings.model !== undefined || settings.window !== undefined,
    notes: [
      ...(settings.bundled && !own.hasBundledFolder ? [logged?.bundled.length ? FROM_LOG : NOT_YET_RUN] : []),
      ...own.notes,
      ...configNotes(env, config),
      ...rules.flatMap(({ by }, index) => (by ? [] : `Rule ${index + 1} of skills.config ${IDLE_RULE}`)),
    ],
  };
}

/** Of the rows that lead to one file, Codex lists the one in the earliest root. */
const firstFound = (twins: readonly FoundSkill[], settings: Settings) =>
  twins.filter((twin) => !switchedOffAbove(twin, settings)).sort((a, b) => ownOfSkill(a).root - ownOfSkill(b).root)[0];

/** The changes to the rules that make a switch, and the skills that they may reach. */
export function switchOf(
  inventory: Inventory,
  { action, refs }: SwitchIntent,
): { changes: RuleChanges; namesakes: Skill[] } {
  const { rules, settings } = ownOfInventory(inventory);
  const wanted = new Set(refs);
  const targets = inventory.skills.filter((skill) => wanted.has(skill.ref) && !switchedOffAbove(skill, settings));
  const names = new Set(targets.map(({ id }) => id));
  const namesakes = inventory.skills.filter((skill) => names.has(skill.id) && !switchedOffAbove(skill, settings));
  return { changes: changesToSwitch(rules, targets, namesakes, action === 'enable'), namesakes };
}

export function suppose(inventory: Inventory, intent: SwitchIntent): Inventory {
  if (intent.action !== 'enable' && intent.action !== 'disable') return inventory;
  const own = ownOfInventory(inventory);
  const { changes, namesakes } = switchOf(inventory, intent);
  const rules = withChanges(own.rules, changes);
  const isAllowed = allowedBy(rules);
  const switched = new Set(namesakes.filter((skill) => skill.enabled !== isAllowed(skill)));
  const skills = inventory.skills.map((skill) => (switched.has(skill) ? { ...skill, enabled: !skill.enabled } : skill));
  return { ...inventory, skills, own: { ...own, rules } };
}

/** Only these skills, for a selection. The rules have had their say, and would only word its verdicts. */
export const narrow = (inventory: Inventory, indexes: readonly number[]): Inventory => ({
  ...inventory,
  skills: indexes.map((index) => inventory.skills[index] as Skill),
  own: { ...ownOfInventory(inventory), rules: [] } satisfies OwnInventory,
});
