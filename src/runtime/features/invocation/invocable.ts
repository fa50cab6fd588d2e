// Which skills may be invoked, by whom, and which skill a request names.

import { groupBy, memoizeWeak } from '../../model/collections.ts';
import type { Reason, Selection, SkillSelectionReport } from '../../model/report.ts';
import { ok, type Result, refuse } from '../../model/result.ts';
import { blockingFault, type Skill } from '../../model/skill.ts';
import { excerpt, foldText, listed } from '../../model/wording.ts';
import {
  type FailureReason,
  INVOCATION_LIMITS,
  type InvocableSkill,
  type Origin,
  type SkillIdentity,
} from './types.ts';

/** A skill that is only left out of the catalog can still be loaded. */
const LOADABLE: ReadonlySet<Reason | undefined> = new Set(['advertised', 'budget', 'manual', 'dormant'] as const);

/** A cloned project could make its SKILL.md a link to any file of the user's. */
const leadsToForeignFile = ({ scope, realPath }: Skill) =>
  ['project', 'config'].includes(scope) && realPath !== undefined && !/skill\.md$/i.test(realPath);

/** Why a user or the model may not invoke a skill, to complete a sentence that starts with the skill's name. */
export function whyNotInvocable(skill: Skill, origin: Origin, asDependency = false): string | undefined {
  if (skill.bodiless) return 'is part of the agent, and has no file to load';
  if (origin === 'model' && skill.mode === 'user-only') return 'is switched to user-only, so the model cannot load it';
  if (leadsToForeignFile(skill)) return 'is a link to a file that is no SKILL.md';
  if (origin === 'model') return skill.traits?.userOnly && 'has disable-model-invocation, so the model cannot load it';
  return asDependency ? undefined : skill.traits?.modelOnly && 'has user-invocable: false, so you cannot invoke it';
}

/** While the agent's settings are broken, any skill may be one that they disable, so none may be invoked. */
export const mayInvoke = ({ inventory, report }: Selection, index: number, origin: Origin) =>
  LOADABLE.has(report.decisions[index]?.reason) &&
  !blockingFault(inventory) &&
  !whyNotInvocable(inventory.skills[index] as Skill, origin);

export const invocableSkills = (selection: Selection, origin: Origin): Skill[] =>
  selection.inventory.skills.filter((_, index) => mayInvoke(selection, index, origin));

export const identityOf = ({ ref, id, name, scope, source }: Skill): SkillIdentity => ({
  ref,
  id,
  name,
  scope,
  source,
});

export const describeInvocable = (skill: Skill): InvocableSkill => ({
  ...identityOf(skill),
  description: skill.description,
});

/** What a request is compared with, in this order. */
const LOOKUP_FIELDS = ['ref', 'id', 'name'] as const;

type Indexes = Partial<Record<(typeof LOOKUP_FIELDS)[number], Map<string, number[]>>>;

const indexesOf = memoizeWeak((_: SkillSelectionReport): Indexes => ({}));

/** The positions in the inventory of the skills whose `field` is the request. Each field is indexed on first use. */
function findPositions({ inventory: { skills }, report }: Selection, field: keyof Indexes, request: string): number[] {
  if (field === 'ref' && !request.includes(':')) return [];
  const indexes = indexesOf(report);
  indexes[field] ??= groupBy(skills.keys(), (index) => foldText(skills[index]?.[field] ?? ''));
  return indexes[field].get(foldText(request)) ?? [];
}

export const isWellFormed = (request: string) =>
  request.trim() !== '' && request.length <= INVOCATION_LIMITS.requestChars && !/\p{Cc}/u.test(request);

/** The skill that a request names, by ref, then id, then name. The caller still has to ask `whyNotInvocable`. */
export function resolveRequest(selection: Selection, request: string): Result<Skill, FailureReason> {
  if (!isWellFormed(request)) {
    const rule = `1 to ${INVOCATION_LIMITS.requestChars} characters and no controls`;
    return refuse('invalid_name', `A request must have ${rule}.`);
  }
  const { inventory, report } = selection;
  const unloadable: number[] = [];
  for (const field of LOOKUP_FIELDS) {
    for (const index of findPositions(selection, field, request.trim())) {
      if (LOADABLE.has(report.decisions[index]?.reason)) return ok(inventory.skills[index] as Skill);
      unloadable.push(index);
    }
  }
  const firstWith = (reason: Reason) =>
    unloadable.map((index) => report.decisions[index]).find((decision) => decision?.reason === reason);
  const [off, incompatible] = [firstWith('disabled'), firstWith('host_incompatible')];
  if (off) return refuse('disabled', blockingFault(inventory)?.message ?? `${off.id} is disabled.`);
  if (incompatible) {
    const missing = listed(incompatible.missing ?? []);
    return refuse('host_incompatible', `${incompatible.id} requires ${missing}, which the host does not offer.`);
  }
  const [shadowed, invalid] = [firstWith('shadowed'), firstWith('invalid')];
  if (shadowed) return refuse('not_found', `${shadowed.ref} is shadowed by ${shadowed.shadowedBy}.`);
  return refuse('not_found', invalid ? `${invalid.ref} is invalid.` : `There is no skill "${excerpt(request)}".`);
}

/** Whether `$NAME` is a request and not plain text. It is one even if its skill is disabled or incompatible. */
export function isKnown(selection: Selection, name: string): boolean {
  const found = resolveRequest(selection, name);
  return found.ok || found.reason === 'disabled' || found.reason === 'host_incompatible';
}

/** The first of its id, name and ref that resolves to this very copy. */
export function canonicalName(selection: Selection, skill: Skill): string {
  const copies = findPositions(selection, 'id', skill.id);
  const isAmbiguous = copies.filter((index) => LOADABLE.has(selection.report.decisions[index]?.reason)).length > 1;
  const leadsBack = (spelling: string) => {
    const found = resolveRequest(selection, spelling);
    return found.ok && found.value === skill;
  };
  if (copies.length === 1 && !skill.id.includes(':')) return skill.id;
  return (isAmbiguous ? [skill.name] : [skill.id, skill.name]).find(leadsBack) ?? skill.ref;
}
