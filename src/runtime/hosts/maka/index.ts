import { findWriteAheadLog } from '../../disk/sqlite.ts';
import type { Problem } from '../../model/problem.ts';
import { defineHost } from '../define-host.ts';
import { MODELS, selectSkillsForContext } from './catalog.ts';
import { checkBodyLength, discovery, duplicates } from './discovery.ts';
import { outline } from './outline.ts';
import { databasePath } from './paths.ts';
import { settings } from './settings.ts';
import { switches } from './switches.ts';

export const maka = defineHost({
  ...outline,
  abilities: { pins: true, review: true, requirements: true },
  models: MODELS,
  modelIsUnknown: true,
  wording: {
    budgetRule: '2% of the window, clamped to 4,000-8,000 tokens, at 4 characters each',
    whoGetsRoom: 'Pinned skills get room first, then the rest by root and name, each if it still fits.',
    whenOmitted: 'It still loads by name, and SkillSearch finds it.',
    toUnshadow: 'rename its folder',
  },
  ...discovery,
  duplicates,
  settings,
  switches,
  catalog: selectSkillsForContext,
  uses: () => import('./uses.ts'),
  runTrace: {
    files: (env) => [databasePath(env), findWriteAheadLog(databasePath(env))],
    read: async (...args) => (await import('./uses.ts')).readRunTrace(...args),
  },
  managed: () => import('./managed.ts'),
  // It takes a body as plain text, and allowed-tools grants nothing.
  loading: async () => ({
    find: ({ text }) => checkBodyLength(text),
    judge: (cut: Problem | undefined, { skill }) => (cut && !skill ? [cut] : []),
  }),
  powers: async () => ({ find: () => [] }),
});
