import type { SwitchIntent } from '../../changes/plan.ts';
import { groupBy, oncePer } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import type { Problem } from '../../model/problem.ts';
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
import { shadowingIn } from './names.ts';
import { stateFileOf } from './places.ts';
import { keyOf, readStateFile, unreadableState } from './state-file.ts';

export function resolve(env: Environment, discovery: Discovery): Inventory {
  const read = readStateFile(stateFileOf(env));
  const disabled = read.ok ? read.value.state.keys : new Set<string>();
  const winnerOf = shadowingIn(discovery.skills);
  const skills = discovery.skills.map((found) => {
    const skill = withPreference(found, disabled.size > 0 && disabled.has(keyOf(found)) ? OFF : ON, false);
    const winner = winnerOf.get(found);
    return winner ? { ...skill, shadowedBy: winner.ref, issues: [...skill.issues, duplicateOf(winner)] } : skill;
  });
  return { ...discovery, skills, reviews: [], state: read.ok ? { ok: true } : unreadableState(env, read) };
}

const duplicateOf = ({ ref }: FoundSkill): Problem => ({
  code: 'duplicate_id',
  severity: 'warning',
  field: 'id',
  message: `${ref} has the same name and comes first in this root.`,
});

/** For each ref, where the rows that lead to its real file stand. */
const sharingFileWith = oncePer(({ skills }: Inventory) => {
  const byFile = groupBy(skills.keys(), (index) => realFileOf(skills[index] as Skill));
  return new Map(skills.map((skill) => [skill.ref, byFile.get(realFileOf(skill))]));
});

/** A switch belongs to a real file, so it covers every row that leads there. */
export function suppose(inventory: Inventory, { action, refs }: SwitchIntent): Inventory {
  if (action !== 'enable' && action !== 'disable') return inventory;
  const skills = inventory.skills.slice();
  for (const index of refs.flatMap((ref) => sharingFileWith(inventory).get(ref) ?? []))
    skills[index] = { ...(skills[index] as Skill), enabled: action === 'enable' };
  return { ...inventory, skills };
}
