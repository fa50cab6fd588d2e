import fs from 'node:fs';
import type { HostOutline } from '../../model/host.ts';
import { databasePath, listRoots } from './paths.ts';

export const outline = {
  id: 'maka',
  label: 'Maka',
  options: [{ name: 'workspace', description: "Maka's workspace (default: Maka's own)" }],
  // Only Maka writes its database, while skilltop writes the state file too.
  isSetUp: (env) => fs.existsSync(databasePath(env)),
  ownFolders: (env) => listRoots(env).flatMap((root) => (root.source === 'agents' ? [] : root.path)),
} satisfies HostOutline;
