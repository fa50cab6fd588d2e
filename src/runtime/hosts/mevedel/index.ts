// The description of mevedel, an agent for Emacs: where it looks for skills, and how it tells apart skills of one name.

import { DEFAULT_WINDOW, purposeIn } from '../../catalog/compact.ts';
import { groupBy } from '../../model/collections.ts';
import type { FoundSkill } from '../../model/skill.ts';
import { defineHost } from '../define-host.ts';
import { firstWins } from '../strategies.ts';
import { catalog } from './catalog.ts';
import { outline } from './outline.ts';
import { settings, switches } from './settings.ts';

const isSameRoot = (a: FoundSkill, b: FoundSkill | undefined) => a.scope === b?.scope && a.source === b.source;

const sourceWord = ({ source }: FoundSkill) => source;
const scopeWord = ({ scope }: FoundSkill) => (scope === 'project' ? 'local' : 'global');

/** The shortest prefix that tells a skill from its namesakes: its source, else its scope, else both. */
function choosePrefix(skill: FoundSkill, namesakes: readonly FoundSkill[]): string {
  const unique = [sourceWord, scopeWord].find((word) =>
    namesakes.every((namesake) => namesake === skill || word(namesake) !== word(skill)),
  );
  return unique?.(skill) ?? `${scopeWord(skill)}-${sourceWord(skill)}`;
}

/** Where several roots have a valid skill of one name, the first copy in each root gets a prefix. */
function prefixSharedNames(skills: readonly FoundSkill[]): void {
  const valid = skills.filter((skill) => skill.valid);
  for (const copies of groupBy(valid, ({ id }) => id).values()) {
    if (copies.length === 1) continue;
    // A root's skills are found together, so its copies are neighbours.
    const namesakes = copies.filter((copy, index) => !isSameRoot(copy, copies[index - 1]));
    if (namesakes.length > 1)
      for (const skill of namesakes) skill.name = `${choosePrefix(skill, namesakes)}:${skill.id}`;
  }
}

export const mevedel = defineHost({
  ...outline,
  estimated: true,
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
  // Across roots nothing is shadowed: each copy gets a prefix instead.
  duplicates: firstWins({
    by: ({ scope, source, id }) => `${scope}:${source}:${id}`,
    warn: (_skill, { ref }) => ({ field: 'id', message: `${ref} has the same name and comes first in this root.` }),
  }),
  settings,
  switches,
  catalog,
  descriptionIn: purposeIn,
  defaultWindow: DEFAULT_WINDOW,
  wording: {
    budgetRule: '2% of the window at 4 characters a token, unclamped. Descriptions shrink before entries go',
    whoGetsRoom: 'Names get room first, each if it still fits. If all do, descriptions follow in order until it ends.',
    whenOmitted: 'That is for its name alone. It still loads by name, and ListSkills finds it.',
  },
  loading: async () => ({ folderVariables: ['CLAUDE_SKILL_DIR', 'MEVEDEL_SKILL_DIR'] }),
  powers: async () => (await import('./powers.ts')).powers,
});
