import type { CommandSpec } from '../command.ts';
import { AGENTS } from './agents.ts';
import { FITTING } from './fitting.ts';
import { HISTORY } from './history.ts';
import { INVOKING } from './invoking.ts';
import { LIFECYCLE } from './lifecycle.ts';
import { LOOKING } from './looking.ts';
import { REPAIRING } from './repairing.ts';
import { SHELL } from './shell.ts';
import { SWITCHING } from './switching.ts';

/** In the order of the help. */
export const COMMANDS: readonly CommandSpec[] = [
  ...LOOKING,
  ...SWITCHING,
  ...AGENTS,
  ...REPAIRING,
  ...FITTING,
  ...LIFECYCLE,
  ...HISTORY,
  ...INVOKING,
  ...SHELL,
];
