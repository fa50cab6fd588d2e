import fs from 'node:fs';
import type { Skill } from '../../model/skill.ts';
import { logOf } from '../../sqlite.ts';
import { defineHost } from '../define-host.ts';
import type { DuplicateRule } from '../description.ts';
import { firstWins } from '../strategies.ts';
import { discovery } from './discovery.ts';
import { MODELS } from './models.ts';
import { databaseOf } from './places.ts';
import { foldId } from './preferences.ts';
import { selectSkillsForContext } from './select.ts';
import { settings, switches } from './settings.ts';

const byId = firstWins({
  by: ({ id }) => foldId(id),
  warn: (_skill, { ref }) => ({ field: 'id', message: `${ref} has the same id and comes first.` }),
});

/** The first copy of an id wins. Winners with different ids and one name all stay, and each gets a warning. */
const duplicates: DuplicateRule<unknown> = {
  mark(skills, ...rest) {
    byId.mark(skills, ...rest);
    const firstByName = new Map<string, Skill>();
    const warned = new Set<Skill>();
    function warn(skill: Skill, { ref }: Skill): void {
      const message = `${ref} has the same name, so a request by name may load the other one.`;
      if (!warned.has(skill))
        skill.issues = [...skill.issues, { code: 'duplicate_name', severity: 'warning', field: 'name', message }];
      warned.add(skill);
    }
    for (const skill of skills) {
      if (!skill.valid || skill.shadowedBy !== undefined) continue;
      const first = firstByName.get(skill.name.toLowerCase());
      if (!first) firstByName.set(skill.name.toLowerCase(), skill);
      else {
        warn(skill, first);
        warn(first, skill);
      }
    }
  },
};

export const maka = defineHost({
  id: 'maka',
  label: 'Maka',
  options: [{ name: 'workspace', description: "Maka's workspace (default: Maka's own)" }],
  abilities: { pins: true, review: true },
  models: MODELS,
  modelIsUnknown: true,
  wording: {
    budgetRule: '2% of the window, clamped to 4,000-8,000 tokens, at 4 characters each',
    whenOmitted: 'It still loads by name, and SkillSearch finds it.',
    toUnshadow: 'rename its folder',
  },
  // The state file proves nothing, since skilltop writes it too.
  isSetUp: (env) => fs.existsSync(databaseOf(env)),
  ...discovery,
  duplicates,
  settings,
  switches,
  catalog: selectSkillsForContext,
  uses: () => import('./uses.ts'),
  runTrace: {
    files: (env) => [databaseOf(env), logOf(databaseOf(env))],
    read: async (...args) => (await import('./run-trace.ts')).readRunTrace(...args),
  },
  managed: () => import('./managed.ts'),
});
