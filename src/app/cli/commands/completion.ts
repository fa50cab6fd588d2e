import { ok, refuse } from '../../../runtime/result.ts';
import type { Run } from '../command.ts';
import { candidatesFor } from '../completion/candidates.ts';
import { SCRIPTS } from '../completion/scripts.ts';

/** `completion` prints a shell's script, which calls `complete`. That fails where the shell should offer files. */
export const run: Run = async ({ name, program, args }) => {
  if (name === 'complete') {
    const candidates = await candidatesFor(program, args);
    return ok({ json: () => ({ candidates }), text: candidates.join('\n'), failed: candidates.length === 0 });
  }
  const [shell = ''] = args;
  const script = Object.hasOwn(SCRIPTS, shell) ? SCRIPTS[shell] : undefined;
  return script
    ? ok({ json: () => ({ script }), text: script })
    : refuse('usage', 'The shells are bash, zsh and fish.');
};
