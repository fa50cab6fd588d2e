import path from 'node:path';
import { type Environment, isInside, shortPath } from '../../environment.ts';
import { realOrSame, resolveStartFolder } from '../../files.ts';
import type { UnseenProblem } from '../../model/skill.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { readJsonFile } from '../../settings/json-layers.ts';
import { excerpt } from '../../wording.ts';
import { LABEL, trustFileOf } from './places.ts';

const LEVELS: unknown[] = ['TRUST_FOLDER', 'TRUST_PARENT', 'DO_NOT_TRUST'];
const VETOES = { GEMINI_RESTRICTED_MODE: 'true', GEMINI_CLI_TRUST_WORKSPACE: 'false' };

const untrusted = (cause: string, remedy: string): UnseenProblem => ({
  code: 'untrusted',
  severity: 'warning',
  message: `${LABEL} reads a project's skills and settings only in a trusted folder, and ${cause}.`,
  remedy,
});

export const NOT_YET_TRUSTED = untrusted(
  'this one has not been trusted',
  'Start gemini here, and trust the folder when it asks.',
);

/** Nothing where the start folder is trusted. Of the rules that cover it, the longest decides. */
export function distrustOf(env: Environment, checksTrust: boolean): Result<UnseenProblem | undefined> {
  const [variable, value] = Object.entries(VETOES).find(([name, veto]) => env.variables[name] === veto) ?? [];
  if (variable) return ok(untrusted(`${variable} is ${value}`, 'Unset that variable.'));
  if (!checksTrust || env.variables.GEMINI_CLI_TRUST_WORKSPACE === 'true') return ok(undefined);

  const read = readJsonFile(trustFileOf(env), { comments: true });
  if (!read.ok) return read;
  const start = resolveStartFolder(env);
  const comparable = (folder: string) => (env.platform === 'darwin' ? folder.toLowerCase() : folder);
  let decisive = { folder: '', level: undefined as unknown };
  for (const [written, level] of Object.entries(read.value.document)) {
    if (!LEVELS.includes(level))
      return refuse('invalid_settings', `the value for ${excerpt(written)} must be one of ${LEVELS.join(', ')}`);
    const folder = path.resolve(start, written);
    const covered = realOrSame(level === 'TRUST_PARENT' ? path.dirname(folder) : folder);
    if (folder.length > decisive.folder.length && isInside(comparable(covered), comparable(start)))
      decisive = { folder, level };
  }
  if (decisive.level !== 'DO_NOT_TRUST') return ok(decisive.level ? undefined : NOT_YET_TRUSTED);
  const cause = `${shortPath(env, trustFileOf(env))} marks ${shortPath(env, decisive.folder)} as untrusted`;
  return ok(untrusted(cause, 'Start gemini here, and run /permissions trust.'));
}
