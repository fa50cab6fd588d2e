import fs from 'node:fs';
import { type Environment, shortPath } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import { type FoundSkill, realFileOf, type SettingsState } from '../../model/skill.ts';
import { errorMessage, ok, type Refusal, type Result, refuse } from '../../result.ts';
import { SIGNATURE } from '../signature.ts';
import { wideTextFault } from '../wide-text.ts';
import { stateFileOf } from './places.ts';
import { parseState, type State } from './state-text.ts';

const NEW_STATE: State = {
  head: `;; ${SIGNATURE} mevedel leaves out the skills listed here.\n`,
  tail: '\n',
  keys: new Set(),
};

export const keyOf = (skill: FoundSkill) => `file:${realFileOf(skill)}`;

export function readStateFile(file: string): Result<{ state: State; bytes: Buffer | undefined }> {
  try {
    const bytes = readIfPresent(file);
    if (bytes) {
      const state = parseState(bytes);
      if (state.ok) return ok({ state: state.value, bytes });
      const wide = wideTextFault(bytes);
      return wide ? refuse(state.reason, wide) : state;
    }
    // A write would put a file in the link's place.
    if (fs.lstatSync(file, { throwIfNoEntry: false }))
      return refuse('blocked_path', `it is a link to ${fs.readlinkSync(file)}, which leads nowhere`);
    return ok({ state: NEW_STATE, bytes });
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
}

export function unreadableState(env: Environment, { reason, message, line }: Refusal) {
  const path = stateFileOf(env);
  return {
    ok: false,
    path,
    reason,
    line,
    message: `Every skill is shown as enabled, because skilltop cannot read mevedel's state file: ${message}.`,
    remedy: `Mend or remove ${shortPath(env, path)}. skilltop does not overwrite it.`,
  } satisfies SettingsState;
}
