import { serve } from '../../mcp/serve.ts';
import type { Run } from '../command.ts';
import { printProblem } from '../output.ts';

/** It has no answer to print: stdout belongs to the protocol. */
export const run: Run = async ({ setting, options }) => {
  const env = setting.host.serverEnvironment?.(setting.env) ?? setting.env;
  await serve({ ...setting, env }, { keepsTrace: !options.dryRun, onProblem: printProblem });
  return process.exit(0);
};
