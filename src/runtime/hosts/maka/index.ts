import fs from 'node:fs';
import path from 'node:path';
import type { Host } from '../host.ts';
import { discover } from './discover.ts';
import { resolve, suppose } from './inventory.ts';
import { rootsOf, stateFileOf, workspaceOf } from './places.ts';
import { selectSkillsForContext } from './select.ts';

export const maka: Host = {
  id: 'maka',
  label: 'Maka',
  options: [{ name: 'workspace', description: "Maka's workspace (default: Maka's own)" }],
  abilities: { pins: true, review: true },
  wording: {
    budgetRule: '2% of the window, clamped to 4,000-8,000 tokens, at 4 characters each',
    whenOmitted: 'It still loads by name, and SkillSearch finds it.',
    toUnshadow: 'rename its folder',
  },
  // The state file proves nothing, since skilltop writes it too.
  isSetUp: (env) => fs.existsSync(path.join(workspaceOf(env), 'runtime.sqlite')),
  roots: rootsOf,
  settingsFiles: (env) => [stateFileOf(env)],
  discover,
  resolve,
  select: selectSkillsForContext,
  suppose,
  writer: () => import('./writer.ts'),
};
