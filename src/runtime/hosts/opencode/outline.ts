import fs from 'node:fs';
import path from 'node:path';
import type { HostOutline } from '../../model/host.ts';
import { dataPath, findConfigFolders, LABEL } from './paths.ts';

export const outline = {
  id: 'opencode',
  label: LABEL,
  // Its config folder is no sign of the agent, since skilltop may have created it.
  isSetUp: (env) => fs.existsSync(dataPath(env)),
  ownFolders: (env) =>
    findConfigFolders(env).flatMap((folder) => ['skills', 'skill'].map((name) => path.join(folder.path, name))),
} satisfies HostOutline;
