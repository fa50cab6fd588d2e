import { isRecord } from '../../collections.ts';
import { type Environment, shortPath, type Variables } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import { lineOfKey, parseStrictJson } from '../../json.ts';
import type { SettingsState } from '../../model/skill.ts';
import { errorMessage, ok, type Refusal, type Result, refuse, refuseAtLine } from '../../result.ts';
import { excerpt } from '../../wording.ts';
import { LABEL, type SettingsPlace, settingsPlaces } from './places.ts';
import { faultyKey, type SettingsDocument } from './settings-schema.ts';

/** The variables that bear on the listing. No other is kept, since they hold secrets. */
const VARIABLES = [
  'ANTHROPIC_MODEL',
  'ANTHROPIC_DEFAULT_OPUS_MODEL',
  'ANTHROPIC_DEFAULT_SONNET_MODEL',
  'ANTHROPIC_DEFAULT_HAIKU_MODEL',
  'CLAUDE_CODE_DISABLE_1M_CONTEXT',
  'CLAUDE_CODE_DISABLE_BUNDLED_SKILLS',
  'CLAUDE_CODE_MAX_CONTEXT_TOKENS',
  'DISABLE_COMPACT',
  'SLASH_COMMAND_TOOL_CHAR_BUDGET',
] as const;

export type ListingVariables = Partial<Record<(typeof VARIABLES)[number], string>>;

/** What skills need of one file. */
export interface LayerValues extends Omit<SettingsDocument, 'env' | 'permissions'> {
  variables?: ListingVariables;
  deniesSkillTool?: boolean;
}

export type SettingsFault = Extract<SettingsState, { ok: false }>;

export interface Layer extends SettingsPlace {
  /** The path as people write it. */
  shown: string;
  values: LayerValues;
  fault?: SettingsFault;
}

export interface Layers {
  /** Highest first. */
  files: readonly Layer[];
  shell: ListingVariables;
}

const listingVariables = (all: Variables | Record<string, unknown>): ListingVariables =>
  Object.fromEntries(
    VARIABLES.flatMap((name) =>
      ['string', 'number', 'boolean'].includes(typeof all[name]) ? [[name, String(all[name])]] : [],
    ),
  );

export const withoutBom = (bytes: Buffer) => bytes.toString().replace(/^\uFEFF/, '');

function parseSettings(bytes: Buffer | undefined): Result<SettingsDocument> {
  const text = bytes ? withoutBom(bytes) : '';
  if (text.trim() === '') return ok({});
  const parsed = parseStrictJson(Buffer.from(text));
  if (!parsed.ok) return parsed;
  if (!isRecord(parsed.value)) return refuseAtLine('invalid_settings', 'line 1 does not begin an object', 1);
  const fault = faultyKey(parsed.value);
  if (!fault) return ok(parsed.value);
  const { path, expected } = fault;
  const line = lineOfKey(text, path);
  return refuseAtLine('invalid_settings', `${excerpt(path.join('.'))} on line ${line} must be ${expected}`, line);
}

export function readSettings(file: string): Result<{ bytes: Buffer | undefined; document: SettingsDocument }> {
  try {
    const bytes = readIfPresent(file);
    const parsed = parseSettings(bytes);
    return parsed.ok ? ok({ bytes, document: parsed.value }) : parsed;
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
}

export const faultOf = (env: Environment, path: string, cause: Refusal): SettingsFault => ({
  ok: false,
  ignored: true,
  path,
  reason: cause.reason,
  line: cause.line,
  message: `${LABEL} ignores all of ${shortPath(env, path)}: ${cause.message}.`,
  remedy: 'Correct that by hand. Until then skilltop does not write this file.',
});

function readLayer(env: Environment, place: SettingsPlace): Layer {
  const shown = shortPath(env, place.path);
  const read = readSettings(place.path);
  if (!read.ok) return { ...place, shown, values: {}, fault: faultOf(env, place.path, read) };
  const { document } = read.value;
  const values: LayerValues = {
    model: document.model,
    skillOverrides: document.skillOverrides,
    enabledPlugins: document.enabledPlugins,
    skillListingBudgetFraction: document.skillListingBudgetFraction,
    skillListingMaxDescChars: document.skillListingMaxDescChars,
    disableBundledSkills: document.disableBundledSkills,
    variables: listingVariables(document.env ?? {}),
    deniesSkillTool: document.permissions?.deny?.some((rule) => rule === 'Skill' || rule === 'Skill(*)'),
  };
  return { ...place, shown, values };
}

export const readLayers = (env: Environment): Layers => ({
  files: settingsPlaces(env).map((place) => readLayer(env, place)),
  shell: listingVariables(env.variables),
});
