import { diffKeys } from '../../changes/keys.ts';
import {
  describeValues,
  type Intent,
  type Plan,
  type SetIntent,
  type SwitchIntent,
  switchesIn,
} from '../../changes/plan.ts';
import { ALREADY_SO } from '../../changes/settings-edit.ts';
import { subjectOf, switchableCopies } from '../../changes/targets.ts';
import { type Environment, shortPath } from '../../environment.ts';
import type { Discovery, Skill } from '../../model/skill.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { formatNumber, listed } from '../../wording.ts';
import { projectAround, projectHolding } from '../../write-target.ts';
import { TOKEN_CAP } from './budget.ts';
import { editConfig, journalledOf } from './config-edit.ts';
import { configFileOf } from './config-file.ts';
import { resolveWith, switchOf } from './inventory.ts';
import { type Config, layerWith, readConfig } from './layers.ts';
import { ownOfInventory } from './own.ts';
import type { RuleChanges } from './rule-changes.ts';
import type { Rule } from './rules.ts';
import { isTuningKey, TUNING_KEYS, type TuningKey, writtenLayer } from './settings.ts';
import { SIDECAR_HIDES, switchedOffAbove } from './verdicts.ts';
import { writable } from './writable.ts';

export { narrow } from './inventory.ts';
export { planRestore } from './restore.ts';
export { checkWritable } from './writable.ts';

export function plan(env: Environment, discovery: Discovery, intent: Intent): Result<Plan> {
  return intent.action === 'set' ? planSetting(env, intent) : planSwitches(env, discovery, intent as SwitchIntent);
}

/** Each switch is planned on the config as the one before would leave it. */
function planSwitches(env: Environment, discovery: Discovery, intent: SwitchIntent): Result<Plan> {
  const config = readConfig(env);
  const [first = intent, ...later] = switchesIn(intent);
  let planned = planSwitch(env, discovery, first, config);
  for (const next of later) {
    if (!planned.ok) break;
    const earlier = planned.value;
    const bytes = earlier.edits[0]?.after;
    const edited = bytes ? readConfig(env, configFileOf(config.user.path, bytes)) : config;
    planned = planSwitch(env, discovery, next, edited);
    if (!planned.ok) break;
    const { refs, notes, edits } = planned.value;
    const joined = edits.map((edit) => {
      const [before, after] = [config.user, configFileOf(edit.path, edit.after as Buffer)];
      const keys = diffKeys(journalledOf(env, before), journalledOf(env, after));
      const [other = edit] = earlier.edits;
      return {
        ...edit,
        before: before.bytes,
        keys,
        onlyIn: other.onlyIn && edit.onlyIn,
        byName: other.byName || edit.byName,
      };
    });
    planned = ok({
      ...earlier,
      refs: [...new Set([...earlier.refs, ...refs])],
      notes: [...earlier.notes, ...notes],
      edits: joined.length > 0 ? joined : earlier.edits,
    });
  }
  return planned;
}

function planSwitch(env: Environment, discovery: Discovery, intent: SwitchIntent, config: Config): Result<Plan> {
  const { action, refs } = intent;
  const enabled = action === 'enable';
  if (intent.layer === 'project') {
    const instead = `Use the user scope: a rule in ${shortPath(env, config.user.path)} names one file, so for a project's own skill it holds only there.`;
    return refuse('no_effect', `Codex ignores skills.config in a project's config, even a trusted one. ${instead}`);
  }
  const targets = switchableCopies(discovery, refs);
  if (!targets.ok) return targets;
  const layer = writable(env, config, config.user);
  if (!layer.ok) return layer;

  const before = resolveWith(env, discovery, config);
  const { settings, rules } = ownOfInventory(before);
  for (const target of enabled ? targets.value : []) {
    const off = switchedOffAbove(target, settings);
    if (off) return refuse('no_effect', `No rule can enable ${target.ref}. ${off.cause} ${off.remedy}`);
  }
  const named = new Set(refs);
  const hidden = before.skills.filter(({ ref, mode }) => enabled && named.has(ref) && mode === 'user-only');
  const stillHidden =
    hidden.length > 0
      ? [`The model does not get ${refsOf(hidden)}. ${SIDECAR_HIDES.cause} ${SIDECAR_HIDES.remedy}`]
      : [];
  const described = { action, subject: subjectOf(targets.value, discovery) };
  const { changes } = switchOf(before, intent);
  if (changes.flipped.size + changes.added.length === 0) {
    if (hidden.length === named.size) return refuse('no_effect', stillHidden.join('') || ALREADY_SO);
    return ok({ ...described, refs, notes: [ALREADY_SO, ...stillHidden], edits: [] });
  }

  const edited = editConfig(env, layer.value, { rules: changes });
  if (!edited.ok) return edited;
  const after = resolveWith(env, discovery, readConfig(env, edited.value.file)).skills;
  const unmoved = after.filter((skill) => named.has(skill.ref) && skill.enabled !== enabled);
  if (unmoved.length > 0)
    return refuse(
      'no_effect',
      `No rule that skilltop can write would ${action} ${refsOf(unmoved)}. Rename it, or switch it by hand.`,
    );
  const others = after.filter(
    (skill, index) => !named.has(skill.ref) && skill.enabled !== before.skills[index]?.enabled,
  );
  return ok({
    ...described,
    refs: [...refs, ...others.map(({ ref }) => ref)],
    notes: [...(others.length > 0 ? [`The switch also covers ${refsOf(others)}.`] : []), ...stillHidden],
    edits: [{ ...edited.value.edit, ...reachOf(env, rules, changes) }],
  });
}

const refsOf = (skills: readonly Skill[]) => listed(skills.map(({ ref }) => ref));

/** The rules lie in the user's config, but one that names a project's file holds only there. */
function reachOf(env: Environment, rules: readonly Rule[], { flipped, added }: RuleChanges) {
  const changed = [...rules.filter((_, index) => flipped.has(index)), ...added];
  const byName = changed.some(({ by }) => by === 'name');
  const files = changed.map(({ subject }) => subject);
  return { byName, onlyIn: byName ? undefined : projectHolding(env, files) };
}

function faultInValue(key: string, value: number | boolean | null): string | undefined {
  if (!isTuningKey(key)) return `Codex has no budget setting ${key}. It has ${listed(Object.keys(TUNING_KEYS))}.`;
  if (value === null) return undefined;
  if (key === 'omit_skill_descriptions')
    return typeof value === 'boolean' ? undefined : `${key} must be true or false.`;
  if (typeof value === 'number' && Number.isInteger(value) && value >= 1 && value <= TOKEN_CAP) return undefined;
  return `${key} must be a whole number from 1 to ${formatNumber(TOKEN_CAP)}. Codex does not start with less, and gives no more.`;
}

function planSetting(env: Environment, { action, values, layer: name }: SetIntent): Result<Plan> {
  const fault = Object.entries(values)
    .map(([key, value]) => faultInValue(key, value))
    .find(Boolean);
  if (fault) return refuse('invalid_value', fault);
  const config = readConfig(env);
  const layer = writable(env, config, writtenLayer(config, name));
  if (!layer.ok) return layer;

  const above = config.layers.slice(config.layers.indexOf(layer.value) + 1);
  for (const [key, value] of Object.entries(values)) {
    const path = TUNING_KEYS[key as TuningKey];
    // Removing a key that this file lacks leaves a lower file's value too.
    const removesNothing = value === null && !layerWith([layer.value], path);
    const winner = layerWith(removesNothing ? config.layers : above, path);
    if (!winner) continue;
    const way =
      winner.name === 'system' || winner.name === name
        ? 'Give a value instead.'
        : `Use --scope ${winner.name} instead.`;
    const cause = `A change to ${shortPath(env, layer.value.path)} would have no effect`;
    return refuse('no_effect', `${cause}: ${shortPath(env, winner.path)} sets ${key}. ${way}`);
  }
  const edited = editConfig(env, layer.value, { values });
  if (!edited.ok) return edited;
  const { edit } = edited.value;
  const onlyIn = layer.value.name === 'user' ? undefined : projectAround(env, edit.path);
  const edits = edit.keys.length > 0 ? [{ ...edit, onlyIn }] : [];
  return ok({ action, subject: describeValues(values), refs: [], notes: edits.length > 0 ? [] : [ALREADY_SO], edits });
}
