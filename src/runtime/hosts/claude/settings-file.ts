import { isRecord } from '../../collections.ts';
import { type Environment, shortPath, type Variables } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import { errorMessage, ok, type Result, refuse, refuseAtLine } from '../../result.ts';
import { lineOfKey, parseStrictJson } from '../../settings/json.ts';
import { type JsonFormat, type JsonLayer, toFault } from '../../settings/json-layers.ts';
import type { SettingsFile } from '../../settings/store.ts';
import { excerpt } from '../../wording.ts';
import { LABEL, settingsPlaces } from './places.ts';
import { dropFaultyKey, type FaultyKey, faultyKeys, type SettingsDocument } from './settings-schema.ts';

/** The client takes these from the shell, the user and the administrator, but not from a project's files. */
const MODE_VARIABLES = [
  'CLAUDE_CODE_SIMPLE',
  'CLAUDE_CODE_SAFE_MODE',
  'CLAUDE_CODE_DISABLE_ATTACHMENTS',
  'CLAUDE_CODE_DISABLE_POLICY_SKILLS',
  'CLAUDE_CODE_DISABLE_CLAUDE_API_SKILL',
] as const;

/** The variables that bear on the listing. No other is kept, since they hold secrets. */
const VARIABLES = [
  ...MODE_VARIABLES,
  'ANTHROPIC_MODEL',
  'ANTHROPIC_DEFAULT_MODEL',
  'ANTHROPIC_DEFAULT_OPUS_MODEL',
  'ANTHROPIC_DEFAULT_SONNET_MODEL',
  'ANTHROPIC_DEFAULT_HAIKU_MODEL',
  'ANTHROPIC_DEFAULT_FABLE_MODEL',
  'CLAUDE_CODE_DISABLE_1M_CONTEXT',
  'CLAUDE_CODE_DISABLE_BUNDLED_SKILLS',
  'CLAUDE_CODE_DISABLE_CRON',
  'CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP',
  'CLAUDE_CODE_DISABLE_WORKFLOWS',
  'CLAUDE_CODE_MAX_CONTEXT_TOKENS',
  'CLAUDE_CODE_USE_BEDROCK',
  'CLAUDE_CODE_USE_FOUNDRY',
  'CLAUDE_CODE_USE_VERTEX',
  'CLAUDE_CODE_WORKFLOWS',
  'DISABLE_COMPACT',
  'SLASH_COMMAND_TOOL_CHAR_BUDGET',
] as const;

/** Of these, only whether they have a value is kept. */
const SECRET_VARIABLES = ['ANTHROPIC_API_KEY', 'ANTHROPIC_AUTH_TOKEN', 'CLAUDE_CODE_OAUTH_TOKEN'] as const;

export type ListingVariable = (typeof VARIABLES)[number] | (typeof SECRET_VARIABLES)[number];
export type ListingVariables = Partial<Record<ListingVariable, string>>;

/** What skills need of one file. */
export interface LayerValues extends Omit<SettingsDocument, 'env' | 'permissions'> {
  variables?: ListingVariables;
  deniesSkillTool?: boolean;
  hasKeyHelper?: boolean;
}

export interface Layer extends JsonLayer<LayerValues> {
  /** On the values that the client drops from a managed file. */
  notes?: readonly string[];
}

export interface Layers {
  /** Highest first. */
  files: readonly Layer[];
  /** What the client starts with: the shell's variables, and above them those of its state file. */
  shell: ListingVariables;
}

export function listingVariables(all: Variables | Record<string, unknown>): ListingVariables {
  const has = (name: string) => ['string', 'number', 'boolean'].includes(typeof all[name]);
  return Object.fromEntries([
    ...VARIABLES.filter(has).map((name) => [name, String(all[name])]),
    ...SECRET_VARIABLES.filter(has).map((name) => [name, all[name] ? '1' : '']),
  ]);
}

export const withoutBom = (bytes: Buffer) => bytes.toString().replace(/^\uFEFF/, '');

interface Parsed {
  document: SettingsDocument;
  /** For each value that was dropped from a managed file, what is wrong and what the client does about it. */
  dropped: string[];
}

function parseSettings(bytes: Buffer | undefined, isManaged: boolean): Result<Parsed> {
  const text = bytes ? withoutBom(bytes) : '';
  if (text.trim() === '') return ok({ document: {}, dropped: [] });
  const parsed = parseStrictJson(Buffer.from(text));
  if (!parsed.ok) return parsed;
  const document = parsed.value;
  if (!isRecord(document)) return refuseAtLine('invalid_settings', 'line 1 does not begin an object', 1);
  const describe = ({ path, expected }: FaultyKey) =>
    `${excerpt(path.join('.'))} on line ${lineOfKey(text, path)} must be ${expected}`;
  const faults = faultyKeys(document);
  const [first] = faults;
  if (first && !isManaged) return refuseAtLine('invalid_settings', describe(first), lineOfKey(text, first.path));
  const dropped = faults.map((fault) => `${describe(fault)}, so ${LABEL} ${dropFaultyKey(document, fault)}`);
  return ok({ document, dropped });
}

function readSettings(file: string, isManaged: boolean): Result<Parsed & { bytes: Buffer | undefined }> {
  try {
    const bytes = readIfPresent(file);
    const parsed = parseSettings(bytes, isManaged);
    return parsed.ok ? ok({ bytes, ...parsed.value }) : parsed;
  } catch (error) {
    return refuse('read_failed', errorMessage(error));
  }
}

/** For the files that skilltop writes, which managed ones are not. */
export const FORMAT: JsonFormat = {
  parse(text) {
    const parsed = parseSettings(Buffer.from(text), false);
    return parsed.ok ? ok(parsed.value.document) : parsed;
  },
  meansOn: (value) => value === 'on' || value === true,
  describeFault: (shown, cause) => ({
    ignored: true,
    message: `${LABEL} ignores all of ${shown}: ${cause}.`,
    remedy: 'Correct that by hand. Until then skilltop does not write this file.',
  }),
};

/** A rule without brackets names tools, and may have wildcards. `Skill(x)` blocks a call and leaves the listing. */
function coversSkillTool(rule: unknown): boolean {
  if (typeof rule !== 'string' || !/^[Skil*]{1,12}$/.test(rule)) return rule === 'Skill(*)';
  return new RegExp(`^${rule.replaceAll('*', '.*')}$`).test('Skill');
}

function valuesOf(document: SettingsDocument & { apiKeyHelper?: string }, { layer }: SettingsFile): LayerValues {
  const variables = listingVariables(document.env ?? {});
  if (layer === 'project' || layer === 'local') for (const name of MODE_VARIABLES) delete variables[name];
  return {
    model: document.model,
    agent: document.agent,
    availableModels: document.availableModels,
    enforceAvailableModels: document.enforceAvailableModels,
    modelOverrides: document.modelOverrides,
    skillOverrides: document.skillOverrides,
    enabledPlugins: document.enabledPlugins,
    skillListingBudgetFraction: document.skillListingBudgetFraction,
    skillListingMaxDescChars: document.skillListingMaxDescChars,
    disableBundledSkills: document.disableBundledSkills,
    disableWorkflows: document.disableWorkflows,
    enableWorkflows: document.enableWorkflows,
    variables,
    deniesSkillTool: document.permissions?.deny?.some(coversSkillTool),
    hasKeyHelper: Boolean(document.apiKeyHelper),
    ...(layer === 'managed' && {
      deniedModels: document.deniedModels,
      strictPluginOnlyCustomization: document.strictPluginOnlyCustomization,
      allowManagedPermissionRulesOnly: document.allowManagedPermissionRulesOnly,
    }),
  };
}

function readLayer(env: Environment, place: SettingsFile): Layer {
  const shown = shortPath(env, place.path);
  const isManaged = place.layer === 'managed';
  const read = readSettings(place.path, isManaged);
  if (read.ok) {
    const notes = read.value.dropped.map((cause) => `In ${shown}, ${cause}. It obeys the rest of that file.`);
    return { ...place, shown, values: valuesOf(read.value.document, place), notes };
  }
  const fault = toFault(env, place.path, read, FORMAT);
  if (isManaged && read.reason !== 'read_failed') {
    fault.message = `${LABEL} refuses to start, since it cannot parse ${shown}: ${read.message}.`;
    fault.remedy = 'Ask an administrator to correct that.';
  }
  return { ...place, shown, values: {}, fault };
}

export const readLayers = (env: Environment, stateVariables: ListingVariables): Layers => ({
  files: settingsPlaces(env).map((place) => readLayer(env, place)),
  shell: { ...listingVariables(env.variables), ...stateVariables },
});
