// Codex's config as settings, and the rules of skills.config as switches.
import { groupBy, oncePer } from '../../collections.ts';
import { type Discovery, type FoundSkill, type Inventory, realFileOf, type Skill } from '../../model/skill.ts';
import { ok, refuse } from '../../result.ts';
import { diffKeys, invertKeys } from '../../settings/keys.ts';
import type { SettingsStore } from '../../settings/store.ts';
import { listed } from '../../wording.ts';
import type { DuplicateRule, Switches } from '../description.ts';
import { isHidden } from './bundled.ts';
import { configNotes, configState } from './config-state.ts';
import { asSettingsFile, readConfig } from './layers.ts';
import { type OwnInventory, ownOfDiscovery, ownOfInventory, ownOfSkill } from './own.ts';
import {
  allowedBy,
  changesForKeys,
  changesToSwitch,
  decidingRuleIn,
  ruleHintsIn,
  rulesAsKeys,
  rulesIn,
  withChanges,
} from './rules.ts';
import { settingsOf } from './settings.ts';
import { withValues } from './tuning.ts';
import { SIDECAR_HIDES, switchedOffAbove } from './verdicts.ts';

const NOT_YET_RUN =
  'Codex unpacks its bundled skills on its first run. They are not here yet, and will take some of the budget.';
const FROM_LOG =
  'Codex unpacks its bundled skills again on its next run. Until then they are taken from the catalog that it last logged.';
const IDLE_RULE = 'has no effect: it needs either a name or a path, and not both.';

const skillsByFile = oncePer(({ skills }: Discovery) => groupBy(skills, realFileOf));

export const settings: SettingsStore<OwnInventory> = {
  files: (env) => readConfig(env).layers.map(asSettingsFile).reverse(),
  read(env, discovery) {
    const config = readConfig(env);
    const state = configState(env, config);
    const fatal = state.ok || state.ignored ? undefined : { cause: state.message, remedy: state.remedy };
    const values = { ...settingsOf(env, config), fatal };
    const found = ownOfDiscovery(discovery);
    const rules = rulesIn(env, config.user, (file) => skillsByFile(discovery).has(file));
    const hintsFor = ruleHintsIn(env, config, rules);
    const ruleHints = new Map<string, ReturnType<typeof hintsFor>>();
    for (const skill of discovery.skills) {
      const hints = hintsFor(skill);
      if (hints.length > 0) ruleHints.set(skill.ref, hints);
    }
    return {
      ...found,
      ...{ state, rules, ruleHints },
      settings: values,
      userFile: asSettingsFile(config.user),
      configuresWindow: values.model !== undefined || values.window !== undefined,
      notes: [
        ...(values.bundled && !found.hasBundledFolder ? [found.logged?.bundled.length ? FROM_LOG : NOT_YET_RUN] : []),
        ...configNotes(env, config),
        ...rules.flatMap(({ by }, index) => (by ? [] : `Rule ${index + 1} of skills.config ${IDLE_RULE}`)),
      ],
    };
  },
  apply(own, { file, keys }) {
    if (keys[0]?.path[0] !== 'settings')
      return { ...own, rules: withChanges(own.rules, changesForKeys(own.rules, keys)) };
    const values = Object.fromEntries(keys.map(({ path, after }) => [path[1], after]));
    return withValues(own, values, ({ path }) => path === file.path);
  },
  // On demand, since editing TOML takes a large library.
  write: async (env, _own, { file, keys }) => (await import('./config-edit.ts')).writeConfig(env, file.path, keys),
};

/** Of the rows that lead to one file, Codex lists the one in the earliest root that it searches. */
export const duplicates: DuplicateRule<OwnInventory> = {
  mark(skills, own, discovery) {
    const isSearched = (skill: FoundSkill) => !switchedOffAbove(skill, own.settings);
    for (const skill of skills) {
      const twins = skillsByFile(discovery).get(realFileOf(skill)) ?? [];
      if (twins.length < 2 || !isSearched(skill)) continue;
      const [first] = twins.filter(isSearched).sort((a, b) => ownOfSkill(a).root - ownOfSkill(b).root);
      if (first?.ref !== skill.ref) skill.shadowedBy = first?.ref;
    }
  },
};

const refsOf = (skills: readonly Skill[]) => listed(skills.map(({ ref }) => ref));

const describeHidden = (skills: readonly Skill[]) =>
  `The model does not get ${refsOf(skills)}. ${SIDECAR_HIDES.cause} ${SIDECAR_HIDES.remedy}`;

export const switches: Switches<OwnInventory> = {
  stateOf({ settings: values, rules, logged }) {
    const isAllowed = allowedBy(rules);
    return (skill) => ({
      enabled: !switchedOffAbove(skill, values) && isAllowed(skill),
      pinned: false,
      mode: isHidden(skill, values, logged) ? 'user-only' : undefined,
    });
  },

  annotate(skills, { ruleHints }) {
    for (const skill of skills) {
      // What Codex keeps from its model, skilltop's server keeps from it too.
      if (skill.mode) skill.traits = { ...skill.traits, userOnly: true };
      if (ruleHints.has(skill.ref)) skill.hints = [...skill.hints, ...(ruleHints.get(skill.ref) ?? [])];
    }
  },

  edit({ skills, own: { rules, settings: values, userFile } }, { action, targets, layer }) {
    if (layer === 'project') {
      const shown = values.tuned.find(({ path }) => path === userFile.path)?.shown;
      const instead = `Use the user scope: a rule in ${shown} names one file, so for a project's own skill it holds only there.`;
      return refuse('no_effect', "Codex ignores skills.config in a project's config, even a trusted one.", instead);
    }
    const isSearched = (skill: Skill) => !switchedOffAbove(skill, values);
    const names = new Set(targets.map(({ id }) => id));
    const namesakes = skills.filter((skill) => names.has(skill.id) && isSearched(skill));
    const changes = changesToSwitch(rules, targets.filter(isSearched), namesakes, action === 'enable');
    const changed = [...rules.filter((_, index) => changes.flipped.has(index)), ...changes.added];
    const byName = changed.some(({ by }) => by === 'name');
    const keys = diffKeys(rulesAsKeys(rules), rulesAsKeys(withChanges(rules, changes)));
    return ok([
      { file: userFile, keys, byName, skillFiles: byName ? undefined : changed.map(({ subject }) => subject) },
    ]);
  },

  whyNoEffect(before, after, { action, targets }) {
    for (const target of action === 'enable' ? targets : []) {
      const off = switchedOffAbove(target, before.own.settings);
      if (off) return refuse('no_effect', `No rule can enable ${target.ref}. ${off.cause}`, off.remedy);
    }
    const areAllHidden = action === 'enable' && targets.length > 0 && targets.every(({ mode }) => mode);
    return areAllHidden && after === before ? refuse('no_effect', describeHidden(targets)) : undefined;
  },

  describe(before, after, requests) {
    const named = new Set(requests.flatMap(({ targets }) => targets.map(({ ref }) => ref)));
    const others = after.skills.filter(
      ({ ref, enabled }, index) => !named.has(ref) && enabled !== before.skills[index]?.enabled,
    );
    const hidden = requests.flatMap(({ action, targets }) =>
      action === 'enable' ? targets.filter(({ mode }) => mode) : [],
    );
    return {
      notes: [
        ...(others.length > 0 ? [`The switch also covers ${refsOf(others)}.`] : []),
        ...(hidden.length > 0 ? [describeHidden(hidden)] : []),
      ],
    };
  },

  /** A rule by name comes back at the end of the list, where it would overrule what has been decided for one copy since. */
  invert({ skills, own: { rules } }, keys) {
    const inverse = invertKeys(keys);
    const deciding = decidingRuleIn(rules);
    const byName = changesForKeys(rules, inverse).added.filter(({ by }) => by === 'name');
    const returning = new Map(byName.map(({ written, enabled }) => [written.trim(), enabled]));
    const overruled = skills.find(
      (skill) => returning.has(skill.id) && rules[deciding(skill)]?.enabled === !returning.get(skill.id),
    );
    return overruled ? refuse('conflict', `${overruled.ref} has a rule of its own now`) : ok(inverse);
  },
};

/** Only these skills, for a selection. The rules have had their say, and would only word its verdicts. */
export const narrow = (inventory: Inventory, indexes: readonly number[]): Inventory => ({
  ...inventory,
  skills: indexes.map((index) => inventory.skills[index] as Skill),
  own: { ...ownOfInventory(inventory), rules: [] } satisfies OwnInventory,
});
