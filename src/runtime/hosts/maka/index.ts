import fs from 'node:fs';
import { logOf } from '../../sqlite.ts';
import type { Host } from '../host.ts';
import { discover } from './discover.ts';
import { resolve, suppose } from './inventory.ts';
import { MODELS } from './models.ts';
import { databaseOf, rootsOf, stateFileOf } from './places.ts';
import { selectSkillsForContext } from './select.ts';

export const maka: Host = {
  id: 'maka',
  label: 'Maka',
  options: [{ name: 'workspace', description: "Maka's workspace (default: Maka's own)" }],
  abilities: { pins: true, review: true },
  ownSource: 'maka',
  models: MODELS,
  modelIsUnknown: true,
  wording: {
    budgetRule: '2% of the window, clamped to 4,000-8,000 tokens, at 4 characters each',
    whenOmitted: 'It still loads by name, and SkillSearch finds it.',
    toUnshadow: 'rename its folder',
  },
  // The state file proves nothing, since skilltop writes it too.
  isSetUp: (env) => fs.existsSync(databaseOf(env)),
  roots: rootsOf,
  settingsFiles: (env) => [stateFileOf(env)],
  discover,
  reader: () => import('./metadata.ts'),
  resolve,
  select: selectSkillsForContext,
  suppose,
  uses: () => import('./uses.ts'),
  runTrace: {
    files: (env) => [databaseOf(env), logOf(databaseOf(env))],
    read: async (...args) => (await import('./run-trace.ts')).readRunTrace(...args),
  },
  writer: () => import('./writer.ts'),
  managed: () => import('./managed.ts'),
};
