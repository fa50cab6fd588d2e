import { isRecord } from '../../collections.ts';
import { type Environment, shortPath } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import { parseStrictJson } from '../../json.ts';
import type { SettingsState } from '../../model/skill.ts';
import { errorMessage, ok, type Refusal, type Result, refuse } from '../../result.ts';
import { LABEL } from './places.ts';

export type SettingsFault = Extract<SettingsState, { ok: false }>;

export interface SettingsFile {
  bytes?: Buffer;
  document: Record<string, unknown>;
}

const STRING_OR_COMMENT = /("[^"\\]*(?:\\.[^"\\]*)*"?)|\/\/[^\n]*|\/\*.*?(?:\*\/|$)/gs;

// jsonc-parser's `stripComments` adds lines, which would spoil the line that a refusal names.
const withoutComments = (text: string) =>
  text.replace(STRING_OR_COMMENT, (token, quoted) => quoted ?? token.replace(/[^\n]+/g, ' '));

/** Comments are the one thing that Gemini CLI allows beyond JSON. A BOM, a last comma or an empty file stops it. */
export function readSettingsFile(file: string): Result<SettingsFile> {
  try {
    const bytes = readIfPresent(file);
    if (!bytes) return ok({ document: {} });
    const parsed = parseStrictJson(Buffer.from(withoutComments(bytes.toString())));
    if (!parsed.ok) return parsed;
    return isRecord(parsed.value)
      ? ok({ bytes, document: parsed.value })
      : refuse('invalid_settings', 'it does not hold an object');
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
}

export const faultOf = (env: Environment, path: string, { reason, message, line }: Refusal): SettingsFault => ({
  ok: false,
  path,
  reason,
  line,
  message: `${LABEL} does not start with ${shortPath(env, path)} as it is: ${message}.`,
  remedy: 'Correct that by hand. Until then skilltop changes no switch.',
});

/** Fills in `$NAME`, `${NAME}` and `${NAME:-default}`, as Gemini CLI does in each string of its settings. */
export const expanded = ({ variables }: Environment, text: string) =>
  text.replace(/\$(?:(\w+)|\{([^}]+?)(?::-([^}]*))?\})/g, (written, bare, braced, fallback) => {
    const value = variables[bare ?? braced];
    return typeof value === 'string' && (value || fallback === undefined) ? value : (fallback ?? written);
  });
