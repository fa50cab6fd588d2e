import path from 'node:path';
import type { Environment } from '../../model/environment.ts';
import type { HostOutline } from '../../model/host.ts';
import { existsWithoutSignature } from '../../settings/store.ts';

export const stateFilePath = (env: Environment) => path.join(env.home, '.mevedel', 'skills-state.el');

export const outline = {
  id: 'mevedel',
  label: 'mevedel',
  isSetUp: (env) => existsWithoutSignature(stateFilePath(env)),
  ownFolders: ({ project, home }) => [project ?? [], home].flat().map((base) => path.join(base, '.mevedel', 'skills')),
} satisfies HostOutline;
