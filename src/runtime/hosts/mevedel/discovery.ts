// Where mevedel looks for skills, and the prefixes with which it tells apart skills of one name.
import { groupBy } from '../../collections.ts';
import type { FoundSkill } from '../../model/skill.ts';
import type { DiscoveryDescription } from '../../skills/discovery.ts';

export const discovery: DiscoveryDescription = {
  roots: [
    { scope: 'project', source: 'mevedel', path: '.mevedel/skills' },
    { scope: 'project', source: 'agents', path: '.agents/skills' },
    { scope: 'user', source: 'mevedel', path: '~/.mevedel/skills' },
    { scope: 'user', source: 'agents', path: '~/.agents/skills' },
  ],
  walk: { rootFile: 'first' },
  frontmatter: () => import('./metadata.ts'),
  finish(found) {
    prefixSharedNames(found.skills);
    return found;
  },
};

const isSameRoot = (a: FoundSkill, b: FoundSkill | undefined) => a.scope === b?.scope && a.source === b.source;

const sourceWord = ({ source }: FoundSkill) => source;
const scopeWord = ({ scope }: FoundSkill) => (scope === 'project' ? 'local' : 'global');

/** The source if no rival has the same, else the scope if none has that, else both. */
function prefixOf(skill: FoundSkill, rivals: readonly FoundSkill[]): string {
  const unique = [sourceWord, scopeWord].find((word) =>
    rivals.every((rival) => rival === skill || word(rival) !== word(skill)),
  );
  return unique?.(skill) ?? `${scopeWord(skill)}-${sourceWord(skill)}`;
}

/** Where several roots have a valid skill of one name, the first copy in each root gets a prefix. */
function prefixSharedNames(skills: readonly FoundSkill[]): void {
  const valid = skills.filter((skill) => skill.valid);
  for (const copies of groupBy(valid, ({ id }) => id).values()) {
    if (copies.length === 1) continue;
    // A root's skills are found together, so its copies are neighbours.
    const rivals = copies.filter((copy, index) => !isSameRoot(copy, copies[index - 1]));
    if (rivals.length > 1) for (const skill of rivals) skill.name = `${prefixOf(skill, rivals)}:${skill.id}`;
  }
}
