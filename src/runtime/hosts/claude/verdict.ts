import type { Decision } from '../../model/report.ts';
import type { FoundSkill, Skill } from '../../model/skill.ts';
import { listed } from '../../wording.ts';
import { ADMINISTRATOR_ONLY } from '../strategies.ts';
import { isBundled } from './bundled.ts';
import type { Merged } from './merge.ts';
import { ownOfSkill } from './own.ts';
import { LABEL } from './places.ts';
import { isReserved } from './precedence.ts';
import { pluginFaultOf, type Session, type Words, whyNotLoaded } from './session.ts';

export const overrideOn = ({ id }: Skill, { overrides }: Merged) =>
  `skillOverrides in ${overrides.get(id)?.from.shown} sets it to ${overrides.get(id)?.value}`;

/** Nothing where `enable` does it, since the explanation offers that switch anyway. */
export const whoMayLift = ({ id }: Skill, { overrides }: Merged) =>
  overrides.get(id)?.from.layer === 'managed' ? ADMINISTRATOR_ONLY : undefined;

export const whyDisabled = (skill: Skill, settings: Session): Words =>
  whyNotLoaded(skill, settings) ?? {
    cause: `${overrideOn(skill, settings)}, so ${LABEL} neither lists nor loads it.`,
    remedy: whoMayLift(skill, settings),
  };

export const whyInvalid = (skill: FoundSkill, settings: Session) => ({
  cause: `${LABEL} loads nothing of the plugin ${skill.plugin}: ${pluginFaultOf(skill, settings)}.`,
  remedy: 'Update the plugin, or have its author correct that.',
});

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
export function whyUnlisted(skill: Skill, settings: Session): Decision | undefined {
  const { ref, id, name, shadowedBy } = skill;
  if (shadowedBy !== undefined)
    return { ref, id, name, reason: 'shadowed', shadowedBy, ...whyShadowed(skill, shadowedBy) };
  if (!skill.enabled) return { ref, id, name, reason: 'disabled', ...whyDisabled(skill, settings) };
  if (!skill.valid) return { ref, id, name, reason: 'invalid', ...whyInvalid(skill, settings) };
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
  return settings.withoutListing && { ref, id, name, reason: 'manual', ...settings.withoutListing };
}
