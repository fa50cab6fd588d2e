import type { Discovery, FoundSkill } from '../model/skill.ts';
import { ok, type Result, refuse } from '../result.ts';
import { counted, listed } from '../wording.ts';

/** The copies that the refs name, if each is still there and valid. */
export function switchableCopies(discovery: Discovery, refs: readonly string[]): Result<FoundSkill[]> {
  const wanted = new Set(refs);
  const copies = discovery.skills.filter(({ ref }) => wanted.delete(ref));
  if (wanted.size > 0) return refuse('not_found', `${listed([...wanted])} is no longer there.`);
  const invalid = copies.find(({ valid }) => !valid);
  if (!invalid) return ok(copies);
  const error = invalid.issues.find(({ severity }) => severity === 'error');
  return refuse(
    'invalid',
    `${invalid.ref} is invalid, so no switch affects it. Line ${error?.line}: ${error?.message}`,
  );
}

/** What a plan acts on, in a few words: an id where that is enough, else a ref or a count. */
export function subjectOf(targets: readonly FoundSkill[], { skills }: Discovery): string {
  const [first] = targets;
  if (!first) return counted(0, 'skill');
  const sameId = ({ id }: FoundSkill) => id.toLowerCase() === first.id.toLowerCase();
  if (targets.length === 1) return skills.filter(sameId).length > 1 ? first.ref : first.id;
  return targets.every(sameId) ? `${targets.length} copies of ${first.id}` : counted(targets.length, 'skill');
}
