import path from 'node:path';
import type { Environment } from '../../environment.ts';

export const LABEL = 'mevedel';

export const stateFileOf = (env: Environment) => path.join(env.home, '.mevedel', 'skills-state.el');
