import { groupBy, oncePer } from '../../collections.ts';
import type { FoundSkill } from '../../model/skill.ts';

const sameRoot = (a: FoundSkill, b: FoundSkill) => a.scope === b.scope && a.source === b.source;

/** For each name that several valid skills have, its copies in the order of discovery. */
const namesakesIn = oncePer((skills: readonly FoundSkill[]) =>
  [
    ...groupBy(
      skills.filter(({ valid }) => valid),
      ({ id }) => id,
    ).values(),
  ].filter(({ length }) => length > 1),
);

/** The first copy in each root. A root's skills are found together, so its copies are neighbours. */
const winnersAmong = (copies: readonly FoundSkill[]) =>
  copies.filter((copy, index) => index === 0 || !sameRoot(copy, copies[index - 1] as FoundSkill));

const familyOf = ({ source }: FoundSkill) => source;
const reachOf = ({ scope }: FoundSkill) => (scope === 'project' ? 'local' : 'global');

function prefixOf(skill: FoundSkill, rivals: readonly FoundSkill[]): string {
  const telling = [familyOf, reachOf].find((part) =>
    rivals.every((rival) => rival === skill || part(rival) !== part(skill)),
  );
  return telling?.(skill) ?? `${reachOf(skill)}-${familyOf(skill)}`;
}

/** Where several roots have a name, each root's copy gets the first prefix that it alone has. */
export function giveCanonicalNames(skills: readonly FoundSkill[]): void {
  for (const rivals of namesakesIn(skills).map(winnersAmong)) {
    if (rivals.length > 1) for (const skill of rivals) skill.name = `${prefixOf(skill, rivals)}:${skill.id}`;
  }
}
