import type { Decision } from '../../model/report.ts';
import type { Skill } from '../../model/skill.ts';
import { listed } from '../../wording.ts';
import { isBundled } from './bundled.ts';
import { isPluginOn, type Merged } from './merge.ts';
import { ownOfSkill, pluginOf } from './own.ts';
import { LABEL } from './places.ts';
import { isLoaded, isReserved } from './precedence.ts';

type Words = Pick<Decision, 'cause' | 'remedy'>;

export const ADMINISTRATOR_ONLY = 'Only an administrator can change that.';

export const overrideOn = ({ id }: Skill, { overrides }: Merged) =>
  `skillOverrides in ${overrides.get(id)?.from.shown} sets it to ${overrides.get(id)?.value}`;

/** Nothing where `enable` does it, since the explanation offers that switch anyway. */
export const whoMayLift = ({ id }: Skill, { overrides }: Merged) =>
  overrides.get(id)?.from.layer === 'managed' ? ADMINISTRATOR_ONLY : undefined;

export function whyDisabled(skill: Skill, settings: Merged): Words {
  const plugin = pluginOf(skill);
  if (plugin !== undefined && !isPluginOn(settings, plugin)) {
    const from = settings.plugins.get(plugin)?.from;
    return {
      cause: `Its plugin ${plugin} is ${from ? `switched off in ${from.shown}` : 'not in enabledPlugins, and so is off'}.`,
      remedy: from?.layer === 'managed' ? ADMINISTRATOR_ONLY : 'To switch the whole plugin on, use enable --plugin.',
    };
  }
  if (!isLoaded(skill, settings))
    return {
      cause: `${settings.withoutBundled} takes the bundled skills away.`,
      remedy: 'Remove that to get it back.',
    };
  return {
    cause: `${overrideOn(skill, settings)}, so ${LABEL} neither lists nor loads it.`,
    remedy: whoMayLift(skill, settings),
  };
}

function whyShadowed(skill: Skill, shadowedBy: string): Words {
  if (isReserved(skill))
    return { cause: `${LABEL} lets no project replace its own ${skill.id}.`, remedy: 'To use this copy, rename it.' };
  if (isBundled(skill))
    return {
      cause: `${shadowedBy} replaces this bundled skill.`,
      remedy: 'To get it back, rename or remove that one.',
    };
  return shadowedBy.endsWith(`:${skill.id}`)
    ? {}
    : { cause: `${shadowedBy} comes first, and has the same id or leads to the same file.` };
}

/** The decision on a skill that the listing leaves out. Nothing for one that it names. */
export function whyUnlisted(skill: Skill, settings: Merged): Decision | undefined {
  const { ref, id, name, shadowedBy } = skill;
  if (shadowedBy !== undefined)
    return { ref, id, name, reason: 'shadowed', shadowedBy, ...whyShadowed(skill, shadowedBy) };
  if (!skill.enabled) return { ref, id, name, reason: 'disabled', ...whyDisabled(skill, settings) };
  const { hidden, undescribed } = ownOfSkill(skill);
  if (hidden === 'manual') return { ref, id, name, reason: 'manual' };
  if (skill.mode === 'user-only') {
    const cause = `${overrideOn(skill, settings)}, so only you can invoke it.`;
    return { ref, id, name, reason: 'manual', cause, remedy: whoMayLift(skill, settings) };
  }
  if (hidden === 'dormant') {
    const cause = `${LABEL} announces it only once the model reads a file that matches ${listed(skill.traits?.paths ?? [])}.`;
    return { ref, id, name, reason: 'dormant', cause, remedy: 'To list it always, remove paths from its frontmatter.' };
  }
  if (undescribed && skill.plugin !== undefined) {
    const cause = `${LABEL} lists a plugin's skill only if it reads a description or when_to_use in it.`;
    return { ref, id, name, reason: 'manual', cause, remedy: 'Give it a description.' };
  }
  if (!settings.deniedBy) return undefined;
  const cause = `${settings.deniedBy.shown} denies the Skill tool, so the model gets no listing.`;
  return { ref, id, name, reason: 'manual', cause, remedy: 'Remove Skill from permissions.deny.' };
}
