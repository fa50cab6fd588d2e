import { groupBy } from '../collections.ts';
import type { Reason, Selection, SkillSelectionReport } from '../model/report.ts';
import { blockingFault, type Skill } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';
import { excerpt, foldText, listed } from '../wording.ts';
import { INVOCATION_LIMITS } from './limits.ts';
import type { FailureReason, InvocableSkill, Origin, SkillIdentity } from './types.ts';

/** Being left out of the catalog keeps no skill from loading. */
const LOADABLE: ReadonlySet<Reason | undefined> = new Set(['advertised', 'budget', 'manual', 'dormant'] as const);

/** A cloned project could make its SKILL.md a link to any file of the user's. */
const leadsToForeignFile = ({ scope, realPath }: Skill) =>
  ['project', 'config'].includes(scope) && realPath !== undefined && !/skill\.md$/i.test(realPath);

/** Why a skill is closed to requests of this origin, to complete a sentence that starts with its name. */
export function gateOn(skill: Skill, origin: Origin, asDependency = false): string | undefined {
  if (skill.bodiless) return 'is part of the agent, and has no file to load';
  if (origin === 'model' && skill.mode === 'user-only') return 'is switched to user-only, so the model cannot load it';
  if (leadsToForeignFile(skill)) return 'is a link to a file that is no SKILL.md';
  if (origin === 'model') return skill.traits?.userOnly && 'has disable-model-invocation, so the model cannot load it';
  return asDependency ? undefined : skill.traits?.modelOnly && 'has user-invocable: false, so you cannot invoke it';
}

export const mayInvoke = ({ inventory, report }: Selection, index: number, origin: Origin) =>
  LOADABLE.has(report.decisions[index]?.reason) && !gateOn(inventory.skills[index] as Skill, origin);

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

const SPELLINGS = ['ref', 'id', 'name'] as const;

type Indexes = Partial<Record<(typeof SPELLINGS)[number], Map<string, number[]>>>;

const knownIndexes = new WeakMap<SkillSelectionReport, Indexes>();

/** Where the skills with this spelling stand. Each index is made when it is first asked. */
function placesOf({ inventory: { skills }, report }: Selection, field: keyof Indexes, request: string): number[] {
  if (field === 'ref' && !request.includes(':')) return [];
  const indexes = knownIndexes.get(report) ?? {};
  knownIndexes.set(report, indexes);
  indexes[field] ??= groupBy(skills.keys(), (index) => foldText(skills[index]?.[field] ?? ''));
  return indexes[field].get(foldText(request)) ?? [];
}

export const isWellFormed = (request: string) =>
  request.trim() !== '' && request.length <= INVOCATION_LIMITS.requestChars && !/\p{Cc}/u.test(request);

/** The skill that a request names, by ref, then id, then name. The origin's gate is not applied here. */
export function resolveRequest(selection: Selection, request: string): Result<Skill, FailureReason> {
  if (!isWellFormed(request)) {
    const rule = `1 to ${INVOCATION_LIMITS.requestChars} characters and no controls`;
    return refuse('invalid_name', `A request must have ${rule}.`);
  }
  const { inventory, report } = selection;
  const passedOver: number[] = [];
  for (const field of SPELLINGS) {
    for (const index of placesOf(selection, field, request.trim())) {
      if (LOADABLE.has(report.decisions[index]?.reason)) return ok(inventory.skills[index] as Skill);
      passedOver.push(index);
    }
  }
  const having = (reason: Reason) =>
    passedOver.map((index) => report.decisions[index]).find((decision) => decision?.reason === reason);
  const [off, gated] = [having('disabled'), having('host_incompatible')];
  if (off) return refuse('disabled', blockingFault(inventory)?.message ?? `${off.id} is disabled.`);
  if (gated) {
    const missing = listed(gated.missing ?? []);
    return refuse('host_incompatible', `${gated.id} requires ${missing}, which the host does not offer.`);
  }
  const [shadowed, invalid] = [having('shadowed'), having('invalid')];
  if (shadowed) return refuse('not_found', `${shadowed.ref} is shadowed by ${shadowed.shadowedBy}.`);
  return refuse('not_found', invalid ? `${invalid.ref} is invalid.` : `There is no skill "${excerpt(request)}".`);
}

/** Whether `$NAME` is a request at all. One that cannot load now still is. */
export function isKnown(selection: Selection, name: string): boolean {
  const found = resolveRequest(selection, name);
  return found.ok || found.reason === 'disabled' || found.reason === 'host_incompatible';
}

/** The shortest spelling that leads back to this copy. */
export function canonicalName(selection: Selection, skill: Skill): string {
  const copies = placesOf(selection, 'id', skill.id);
  const isAmbiguous = copies.filter((index) => LOADABLE.has(selection.report.decisions[index]?.reason)).length > 1;
  const leadsBack = (spelling: string) => {
    const found = resolveRequest(selection, spelling);
    return found.ok && found.value === skill;
  };
  if (copies.length === 1 && !skill.id.includes(':')) return skill.id;
  return (isAmbiguous ? [skill.name] : [skill.id, skill.name]).find(leadsBack) ?? skill.ref;
}
