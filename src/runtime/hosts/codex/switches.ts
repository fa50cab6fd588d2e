// Codex's switches: whether each skill is enabled, and which rules of skills.config change that.

import { ok, refuse } from '../../model/result.ts';
import { type FoundSkill, type Inventory, realFileOf, type Skill } from '../../model/skill.ts';
import { listedInFull } from '../../model/wording.ts';
import { diffKeys, invertKeys } from '../../settings/keys.ts';
import type { DuplicateRule, Switches } from '../description.ts';
import { ENABLE_PLUGIN } from '../strategies.ts';
import { SIDECAR_HIDES } from './catalog.ts';
import { SETTINGS_SKILL } from './discovery.ts';
import { editPlugins } from './plugins.ts';
import { allowedBy, changesForKeys, changesToSwitch, decidingRuleFinder, rulesAsKeys, withChanges } from './rules.ts';
import { skillsByFile, whyNotSearched } from './settings.ts';
import { type CodexSettings, settingsOf, skillDataOf } from './types.ts';

/** Codex lists all namesakes. Of several links to one file, it keeps the one in the first root that it searches. */
function winnerOver(skill: Skill, settings: CodexSettings): string | undefined {
  const isSearched = (copy: FoundSkill) => !whyNotSearched(copy, settings);
  const sameFile = skillsByFile(settings.discovery).get(realFileOf(skill)) ?? [];
  if (sameFile.length < 2 || !isSearched(skill)) return undefined;
  const [first] = sameFile.filter(isSearched).sort((a, b) => skillDataOf(a).root - skillDataOf(b).root);
  return first?.ref === skill.ref ? undefined : first?.ref;
}

export const duplicates: DuplicateRule<CodexSettings> = {
  mark(skills, settings) {
    for (const skill of skills) skill.shadowedBy = winnerOver(skill, settings);
  },
  // Only the switch of a plugin changes which roots are searched.
  winnerUnder: (settings, _index, skill) =>
    settings.plugins.length > 0 ? winnerOver(skill, settings) : skill.shadowedBy,
};

/**
 * Whether the skill's agents/openai.yaml keeps it from the model. Codex lists some bundled skills in spite of that file,
 * which skilltop can tell only from a log that is newer than the file.
 */
function isHidden(skill: FoundSkill, { hasConfigTools, logged }: CodexSettings): boolean {
  const { hiddenSince, file } = skillDataOf(skill);
  if (hiddenSince === undefined) return false;
  if (skill.scope !== 'system') return true;
  if (skill.id === SETTINGS_SKILL) return !hasConfigTools;
  return !(logged && logged.ts > hiddenSince && logged.bundled.some((entry) => entry.file === file));
}

const refsOf = (skills: readonly Skill[]) => listedInFull(skills.map(({ ref }) => ref));

const describeHidden = (skills: readonly Skill[]) =>
  `The model does not get ${refsOf(skills)}. ${SIDECAR_HIDES.cause} ${SIDECAR_HIDES.remedy}`;

export const switches: Switches<CodexSettings> = {
  stateOf(settings) {
    const isAllowed = allowedBy(settings.rules);
    return (skill) => ({
      enabled: !whyNotSearched(skill, settings) && isAllowed(skill),
      pinned: false,
      mode: isHidden(skill, settings) ? 'user-only' : undefined,
    });
  },

  annotate(skills, { ruleHints }) {
    for (const skill of skills) {
      // This makes skilltop's MCP server hide the skill from the model too.
      if (skill.mode) skill.traits = { ...skill.traits, userOnly: true };
      if (ruleHints.has(skill.ref)) skill.hints = [...skill.hints, ...(ruleHints.get(skill.ref) ?? [])];
    }
  },

  edit({ skills, settings }, request) {
    const { action, targets, layer } = request;
    const { rules, userFile } = settings;
    const ofPlugins = editPlugins(settings, request);
    if (!ofPlugins.ok || (targets.length === 0 && ofPlugins.value.length > 0)) return ofPlugins;
    if (layer === 'project') {
      const shown = settings.configLayers.find(({ path }) => path === userFile.path)?.shown;
      const instead = `Use the user scope: a rule in ${shown} names one file, so for a project's own skill it holds only there.`;
      return refuse('no_effect', "Codex ignores skills.config in a project's config, even a trusted one.", instead);
    }
    const isSearched = (skill: Skill) => !whyNotSearched(skill, settings) || request.plugins?.includes(skill.source);
    const names = new Set(targets.map(({ id }) => id));
    const namesakes = skills.filter((skill) => names.has(skill.id) && isSearched(skill));
    const changes = changesToSwitch(rules, targets.filter(isSearched), namesakes, action === 'enable');
    const changed = [...rules.filter((_, index) => changes.flipped.has(index)), ...changes.added];
    const byName = changed.some(({ by }) => by === 'name');
    const keys = diffKeys(rulesAsKeys(rules), rulesAsKeys(withChanges(rules, changes)));
    return ok([
      ...ofPlugins.value,
      { file: userFile, keys, byName, skillFiles: byName ? undefined : changed.map(({ subject }) => subject) },
    ]);
  },

  whyNoEffect(before, after, { action, targets }) {
    for (const target of action === 'enable' ? targets : []) {
      const off = whyNotSearched(target, after.settings);
      const remedy =
        off?.remedy === ENABLE_PLUGIN
          ? ({ kind: 'switch-plugin', action: 'enable', plugin: target.source } as const)
          : off?.remedy;
      if (off) return refuse('no_effect', `No rule can enable ${target.ref}. ${off.cause}`, remedy);
    }
    const areAllHidden = action === 'enable' && targets.length > 0 && targets.every(({ mode }) => mode);
    return areAllHidden && after === before ? refuse('no_effect', describeHidden(targets)) : undefined;
  },

  describe(before, after, requests) {
    const named = new Set(requests.flatMap(({ targets }) => targets.map(({ ref }) => ref)));
    const plugins = new Set(requests.flatMap((request) => request.plugins ?? []));
    const others = after.skills.filter(
      ({ ref, source, enabled }, index) =>
        !named.has(ref) && !plugins.has(source) && enabled !== before.skills[index]?.enabled,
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

  /** A restored rule goes last and so wins. One by name is refused if it would overrule a newer rule. */
  invert({ skills, settings: { rules } }, keys) {
    const inverse = invertKeys(keys);
    const deciding = decidingRuleFinder(rules);
    const byName = changesForKeys(rules, inverse).added.filter(({ by }) => by === 'name');
    const returning = new Map(byName.map(({ written, enabled }) => [written.trim(), enabled]));
    const overruled = skills.find(
      (skill) => returning.has(skill.id) && rules[deciding(skill)]?.enabled === !returning.get(skill.id),
    );
    return overruled ? refuse('conflict', `${overruled.ref} has a rule of its own now`) : ok(inverse);
  },
};

/** An inventory of only these skills. It omits the rules, which a selection needs only to word a cause. */
export const narrow = (inventory: Inventory, indexes: readonly number[]): Inventory => ({
  ...inventory,
  skills: indexes.map((index) => inventory.skills[index] as Skill),
  settings: { ...settingsOf(inventory), rules: [] } satisfies CodexSettings,
});
