import path from 'node:path';
import { tryLstat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { HostOutline } from '../../model/host.ts';
import { existsWithoutSignature } from '../../settings/store.ts';
import { codexHomePath, findCodexFolders, LABEL, userConfigPath } from './paths.ts';

const WRITTEN_BY_CODEX = ['installation_id', 'auth.json', 'sessions', 'skills/.system'];

function isSetUp(env: Environment): boolean {
  if (WRITTEN_BY_CODEX.some((name) => tryLstat(path.join(codexHomePath(env), name)))) return true;
  return existsWithoutSignature(userConfigPath(env));
}

export const outline = {
  id: 'codex',
  label: LABEL,
  options: [{ name: 'admin', description: "Codex's machine-wide folder (default: /etc/codex)" }],
  isSetUp,
  ownFolders: (env) => [
    ...['skills', 'plugins/cache'].map((name) => path.join(codexHomePath(env), name)),
    ...findCodexFolders(env, ['.git']).map((folder) => path.join(folder, '.codex', 'skills')),
  ],
} satisfies HostOutline;
