import { serve } from '../../mcp/serve.ts';
import type { Run } from '../command.ts';
import { printProblem } from '../output.ts';

/** It has no answer to print: stdout belongs to the protocol. */
export const run: Run = async ({ setting, options }) => {
  await serve(setting, { keepsTrace: !options.dryRun, onProblem: printProblem });
  return process.exit(0);
};
