import { SWITCHES, type SwitchIntent } from '../../changes/plan.ts';
import { groupBy, oncePer } from '../../collections.ts';
import { type Environment, shortPath } from '../../environment.ts';
import type { Problem } from '../../model/problem.ts';
import {
  type Discovery,
  type Inventory,
  OFF,
  type SettingsState,
  type Skill,
  withPreference,
} from '../../model/skill.ts';
import { stateFileOf } from './places.ts';
import { foldId, migrate } from './preferences.ts';
import { canBeKey, readStateFile } from './state-file.ts';

export function resolve(env: Environment, discovery: Discovery): Inventory {
  const file = stateFileOf(env);
  const read = readStateFile(file);
  const preferences = read.ok ? migrate(read.value.state, discovery.skills) : undefined;
  const reviews = preferences?.reviews ?? [];
  const underReview = new Set(reviews.flatMap(({ copies }) => copies.map(({ ref }) => ref)));
  const skills = discovery.skills.map((found) =>
    withPreference(found, preferences?.of(found) ?? OFF, underReview.size > 0 && underReview.has(found.ref)),
  );
  markDuplicates(skills);
  return { ...discovery, skills, reviews, state: read.ok ? { ok: true } : unreadableState(env, read) };
}

export function unreadableState(
  env: Environment,
  failure: { reason: string; message: string; line?: number; isOnlyBom?: true },
) {
  const path = stateFileOf(env);
  return {
    ok: false,
    path,
    reason: failure.reason,
    line: failure.line,
    message: `Maka disables every skill, because it cannot read its state file: ${failure.message}.`,
    remedy: failure.isOnlyBom
      ? `"skilltop doctor --fix" takes the BOM out of ${shortPath(env, path)}.`
      : `Mend or remove ${shortPath(env, path)}. skilltop does not overwrite it.`,
    isOnlyBom: failure.isOnlyBom,
  } satisfies SettingsState;
}

/** The first valid copy of an id wins, whether or not it is enabled. */
function markDuplicates(skills: readonly Skill[]): void {
  const warn = (skill: Skill, code: string, field: string, message: string) => {
    skill.issues = [...skill.issues, { code, severity: 'warning', field, message } satisfies Problem];
  };
  const warnOfName = (skill: Skill, other: Skill) =>
    warn(
      skill,
      'duplicate_name',
      'name',
      `${other.ref} has the same name, so a request by name may load the other one.`,
    );
  const winners = new Map<string, Skill>();
  const firstByName = new Map<string, Skill>();
  const warned = new Set<Skill>();
  for (const skill of skills) {
    if (!skill.valid) continue;
    const id = foldId(skill.id);
    const winner = winners.get(id);
    if (winner) {
      skill.shadowedBy = winner.ref;
      warn(skill, 'duplicate_id', 'id', `${winner.ref} has the same id and comes first.`);
      continue;
    }
    winners.set(id, skill);
    const name = skill.name.toLowerCase();
    const namesake = firstByName.get(name);
    if (!namesake) {
      firstByName.set(name, skill);
      continue;
    }
    warnOfName(skill, namesake);
    if (!warned.has(namesake)) warnOfName(namesake, skill);
    warned.add(namesake);
  }
}

const indexesByRef = oncePer(({ skills }: Inventory) => groupBy(skills.keys(), (index) => skills[index]?.ref));

/** A switch touches only its own refs: it never changes who shadows whom. */
export function suppose(inventory: Inventory, { action, refs }: SwitchIntent): Inventory {
  const skills = inventory.skills.slice();
  for (const index of refs.filter(canBeKey).flatMap((ref) => indexesByRef(inventory).get(ref) ?? []))
    skills[index] = { ...(skills[index] as Skill), ...SWITCHES[action] };
  return { ...inventory, skills };
}
