import { type SetIntent, SWITCHES, type SwitchIntent } from '../../changes/plan.ts';
import type { Inventory, Skill } from '../../model/skill.ts';
import { type Refusal, refuse } from '../../result.ts';
import { fixedBudgetOf } from './budget.ts';
import { isPluginOn } from './merge.ts';
import { ownOfInventory, ownOfSkill, pluginOf } from './own.ts';
import { LABEL } from './places.ts';
import { ADMINISTRATOR_ONLY, type Session, type Words } from './session.ts';
import type { Layer } from './settings-file.ts';
import { FRACTION, FRACTION_RULE, isFraction } from './settings-schema.ts';
import { whyDisabled, whyInvalid } from './verdict.ts';

// Each function here says why a write would have no effect, and what would work.

const noEffect = (message: string) => refuse('no_effect', message);

const noEffectOn = ({ id }: Skill, { cause, remedy }: Words) =>
  noEffect(`That would have no effect on ${id}. ${cause} ${remedy ?? ''}`.trim());

function beatenBy(key: string, winner: Layer, target: Layer): Refusal {
  const way = winner.layer === 'managed' ? ADMINISTRATOR_ONLY : `Use --scope ${winner.layer} instead.`;
  return noEffect(`A change to ${target.shown} would have no effect: ${winner.shown} sets ${key} and wins. ${way}`);
}

function ignoredByPlugin({ id, plugin }: Skill, { action, wholePlugins }: SwitchIntent): Refusal | undefined {
  const isPlain = action === 'enable' || action === 'disable';
  if (plugin === undefined || (wholePlugins && isPlain)) return undefined;
  const way = isPlain
    ? `To ${action} all of ${plugin}, add --plugin.`
    : `Only disable --plugin works, on all of ${plugin}.`;
  return refuse('plugin_skill', `${LABEL} ignores skillOverrides for ${id}, which belongs to a plugin. ${way}`);
}

function missesItsState(skill: Skill, intent: SwitchIntent, settings: Session, target: Layer): Refusal | undefined {
  const wanted: Partial<Skill> = SWITCHES[intent.action];
  if (wanted.enabled && !skill.valid) return noEffectOn(skill, whyInvalid(skill, settings));
  if (skill.enabled === wanted.enabled && (!skill.enabled || skill.mode === wanted.mode)) return undefined;
  const plugin = pluginOf(skill);
  const dependsOnPlugin = plugin && (skill.plugin || !isPluginOn(settings, plugin));
  const [key, given] = dependsOnPlugin
    ? [plugin, settings.plugins.get(plugin)]
    : [skill.id, settings.overrides.get(skill.id)];
  const mayWriteIt = !dependsOnPlugin || intent.wholePlugins;
  if (skill.id === '__proto__') return noEffect(`${LABEL} ignores the key __proto__. Rename the skill to switch it.`);
  if (mayWriteIt && given && given.from.path !== target.path) return beatenBy(key, given.from, target);
  return noEffectOn(skill, whyDisabled(skill, settings));
}

/** `after` has the write applied. */
export function refusalOfSwitch(
  before: Inventory,
  after: Inventory,
  intent: SwitchIntent,
  target: Layer,
): Refusal | undefined {
  const refs = new Set(intent.refs);
  const { settings } = ownOfInventory(after);
  for (const [index, skill] of after.skills.entries()) {
    if (!refs.has(skill.ref)) continue;
    const refusal = ignoredByPlugin(skill, intent) ?? missesItsState(skill, intent, settings, target);
    if (refusal) return refusal;
    // Among many, such a skill does not hold up the others.
    const { enabled, mode } = before.skills[index] as Skill;
    const asksForListing = intent.action === 'name-only' || (intent.action === 'enable' && enabled && !mode);
    if (refs.size === 1 && asksForListing && ownOfSkill(skill).hidden === 'manual')
      return noEffect(`No setting lists ${skill.id}, which has disable-model-invocation. Remove that field instead.`);
  }
  return undefined;
}

export function refusalOfValues(after: Inventory, { values }: SetIntent, target: Layer): Refusal | undefined {
  const unknown = Object.keys(values).find((key) => key !== FRACTION);
  if (unknown !== undefined)
    return refuse('unknown_setting', `${LABEL} has no budget setting ${unknown}. It has ${FRACTION}.`);
  const value = values[FRACTION];
  if (value !== null && !isFraction(value))
    return refuse('invalid_value', `${FRACTION} must be ${FRACTION_RULE}, or ${LABEL} ignores the whole file.`);
  const { settings } = ownOfInventory(after);
  const { fraction } = settings;
  if (value === null) {
    const isElsewhere = fraction && target.values[FRACTION] === undefined;
    return isElsewhere ? beatenBy(FRACTION, fraction.from, target) : undefined;
  }
  if (fixedBudgetOf(settings) !== undefined)
    return noEffect(`SLASH_COMMAND_TOOL_CHAR_BUDGET is set, and beats ${FRACTION}. Change or unset that variable.`);
  return fraction && fraction.value !== value ? beatenBy(FRACTION, fraction.from, target) : undefined;
}
