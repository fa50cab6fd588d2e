import fs from 'node:fs';
import path from 'node:path';
import type { HostOutline } from '../../model/host.ts';
import { extensionsPath, findProjectRoots, findUserRoots, geminiPath, LABEL } from './paths.ts';

export const outline = {
  id: 'gemini',
  label: LABEL,
  // Settings and skills are no sign of the agent, since skilltop may have created them.
  isSetUp: (env) =>
    ['projects.json', 'installation_id', 'tmp'].some((name) => fs.existsSync(path.join(geminiPath(env), name))),
  ownFolders: (env) => [
    ...[...findProjectRoots(env), ...findUserRoots(env)].flatMap((root) => (root.source === 'gemini' ? root.path : [])),
    extensionsPath(env),
  ],
} satisfies HostOutline;
