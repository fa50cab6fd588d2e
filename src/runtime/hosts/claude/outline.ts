import fs from 'node:fs';
import path from 'node:path';
import type { HostOutline } from '../../model/host.ts';
import { configPath, findRootFolders, LABEL, stateFilePath, transcriptsPath } from './paths.ts';

export const outline = {
  id: 'claude',
  label: LABEL,
  options: [{ name: 'managed', description: "Claude Code's folder of managed settings" }],
  // Settings files prove nothing, since skilltop writes them too.
  isSetUp: (env) => [stateFilePath(env), transcriptsPath(env)].some((file) => fs.existsSync(file)),
  ownFolders: (env) => [
    ...findRootFolders(env).map((root) => root.path),
    path.join(configPath(env), 'plugins', 'cache'),
  ],
} satisfies HostOutline;
