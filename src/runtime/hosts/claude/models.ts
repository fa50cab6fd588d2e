// Which model a new session of Claude Code gets, and the window and budget that come with it. Only the present settings
// count, and not the model of an earlier session.
import type { SelectionContext } from '../../model/report.ts';
import { isSet, type MergedSettings } from './merged-settings.ts';
import type { ListingVariables } from './settings-file.ts';
import type { Setup } from './setup.ts';

/** All that decides the model. The Pro plan never gets the large window by default. */
type ModelSettings = MergedSettings & { isPro: boolean };

const LARGE_SUFFIX = /\[1m\]$/i;

/** Within a family, the newest first. */
export const MODEL_IDS = [
  ...['opus-5-6', 'sonnet-5-6', 'haiku-5-5', 'fable-5-2', 'opus-5-5', 'opus-5', 'sonnet-5', 'opus-4-8', 'opus-4-7'],
  ...['opus-4-6', 'opus-4-6[1m]', 'sonnet-4-6', 'sonnet-4-6[1m]', 'opus-4-5', 'sonnet-4-5', 'sonnet-4-5[1m]'],
  'haiku-4-5',
].map((name) => `claude-${name}`);

const FAMILIES = ['opus', 'sonnet', 'haiku', 'fable'] as const;
type Family = (typeof FAMILIES)[number];

const FAMILY_OF_ALIAS = new Map<string, Family>([
  ...FAMILIES.map((family) => [family, family] as const),
  ['opusplan', 'sonnet'],
  ['best', 'opus'],
  ['default', 'opus'],
]);

/** Anthropic's own API gets the newest Opus in place of these. */
const RETIRED = /^claude-opus-4-(0|1|20250514|1-20250805)$/;
const WITHOUT_LARGE_WINDOW = /^(3|haiku-4-5|opus-4-[015])$/;

/** `opus-4-6` for any spelling of that model, such as `anthropic/claude-opus-4.6` or Bedrock's. */
function modelVersion(id: string): string {
  const [, family, major, minor = '0'] = /claude-([a-z]+)-(\d)(?:[-._](\d{1,2})(?!\d))?/.exec(id) ?? [];
  if (family) return `${family}-${major}-${minor}`;
  return /claude-3[-.]/.test(id) ? '3' : '';
}

/**
 * Older models have the small window and count four columns a token. All others have the large window and count three.
 */
const isOlderModel = (id: string) => /^(3|haiku-4-5|sonnet-4-[056]|opus-4-[0156])$/.test(modelVersion(id));

/** Whether the client recognizes an id as one of Anthropic's models. */
const isKnownModel = (id: string) => /claude-(3[-.]|(haiku|sonnet|opus|fable)-[45])/.test(id);

/** Whether a name stands for a model that exists, as an alias, a provider's id or a dated id does. */
export function knowsModel(given: string): boolean {
  const id = given.trim().toLowerCase().replace(LARGE_SUFFIX, '');
  if (FAMILY_OF_ALIAS.has(id)) return true;
  const version = modelVersion(id);
  if (version === '3') return /claude-3[-.](\d-)?(haiku|sonnet|opus)/.test(id);
  return isOlderModel(id) || MODEL_IDS.some((known) => modelVersion(known) === version);
}

/** The id by which the client sizes a model: `modelOverrides` tells what a provider's own id stands for. */
function officialId(model: string, { modelOverrides }: MergedSettings): string {
  const id = model.toLowerCase();
  if (isKnownModel(id)) return id;
  const bare = model.replace(LARGE_SUFFIX, '');
  const [official] = [...modelOverrides].find(([, { value }]) => value === bare) ?? [];
  return official ? official.toLowerCase() + id.slice(bare.length) : id;
}

/** The cloud provider that is used in place of Anthropic's API, if any. */
export const cloudProvider = ({ variables }: MergedSettings) =>
  (['BEDROCK', 'FOUNDRY', 'VERTEX'] as const).find((cloud) => isSet(variables[`CLAUDE_CODE_USE_${cloud}`]));

/** The model that an ANTHROPIC_DEFAULT_*_MODEL variable sets for a family. */
const pinnedModel = (family: Family, { variables }: MergedSettings) =>
  variables[`ANTHROPIC_DEFAULT_${family.toUpperCase() as Uppercase<Family>}_MODEL`]?.trim();

const modelsInFamily = (family: Family) => MODEL_IDS.filter((id) => id.includes(family) && !LARGE_SUFFIX.test(id));

function newestInFamily(family: Family, settings: MergedSettings): string {
  const newest = family === 'haiku' && cloudProvider(settings) ? 'claude-haiku-4-5' : modelsInFamily(family)[0];
  return pinnedModel(family, settings) || (newest as string);
}

/** The model for a name that the user gives, which may be an alias. */
function modelNamed(given: string, settings: MergedSettings): string {
  const name = given.trim();
  const bare = name.replace(LARGE_SUFFIX, '').toLowerCase();
  const isUpgraded =
    RETIRED.test(bare) && !cloudProvider(settings) && !isSet(settings.variables.CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP);
  const family = isUpgraded ? 'opus' : FAMILY_OF_ALIAS.get(bare);
  if (!family) return name;
  const id = newestInFamily(family, settings);
  return LARGE_SUFFIX.test(id) ? id : id + name.slice(bare.length);
}

/**
 * The Opus that serves as the default. If a variable pins it to a model with an optional large window, it gets that
 * window.
 */
function defaultOpus(settings: ModelSettings): string {
  const model = newestInFamily('opus', settings);
  const mayGrow =
    !settings.isPro && !cloudProvider(settings) && !isSet(settings.variables.CLAUDE_CODE_DISABLE_1M_CONTEXT);
  const id = model.toLowerCase();
  const canGrow =
    !LARGE_SUFFIX.test(id) && (isOlderModel(id) || !isKnownModel(id)) && !WITHOUT_LARGE_WINDOW.test(modelVersion(id));
  return mayGrow && canGrow ? `${model}[1m]` : model;
}

/**
 * Whether an item of `availableModels` or `deniedModels` matches an id. An item is a family, or an id that also covers
 * its minor versions and dates.
 */
function covers(item: string, id: string): boolean {
  const name = item.trim().toLowerCase().replace(LARGE_SUFFIX, '');
  return name !== '' && `-${id.replace(/[./@]/g, '-')}-`.includes(`-${name.replace(/[./@]/g, '-')}-`);
}

function isAllowed(model: string, settings: MergedSettings): boolean {
  const { availableModels, deniedModels } = settings;
  const id = officialId(model, settings).replace(LARGE_SUFFIX, '');
  if (deniedModels.some((item) => covers(item, id))) return false;
  // Where the list names a version of a family, the item for the whole family no longer counts.
  const isNarrowed = (item: string) =>
    FAMILY_OF_ALIAS.has(item) && availableModels?.some((other) => other.includes(`${item}-`));
  return availableModels?.some((item) => !isNarrowed(item) && covers(item, id)) ?? true;
}

/** The client never falls back to Sonnet 4.5. */
const newestAllowed = (family: Family, settings: MergedSettings) =>
  modelsInFamily(family).find((id) => id !== 'claude-sonnet-4-5' && isAllowed(id, settings));

function defaultModel(settings: ModelSettings): string {
  const { variables, availableModels, enforcesAvailableModels } = settings;
  const isEnforced = enforcesAvailableModels && availableModels !== undefined;
  const preferred = variables.ANTHROPIC_DEFAULT_MODEL?.trim();
  if (preferred && !isEnforced && !/^(default|inherit|haiku|opusplan)$/i.test(preferred)) {
    const model = modelNamed(preferred, settings);
    if (isAllowed(model, settings)) return model;
  }

  const cloud = cloudProvider(settings);
  const isSonnet = cloud === 'FOUNDRY' || (cloud && pinnedModel('sonnet', settings) && !pinnedModel('opus', settings));
  const usual = isSonnet ? newestInFamily('sonnet', settings) : defaultOpus(settings);
  // Unless it is enforced, the list of available models does not bind the default.
  const limits = isEnforced ? settings : { ...settings, availableModels: undefined };
  const fallbacks = [
    ...(limits.availableModels ?? []).map((item) => modelNamed(item, settings)),
    ...FAMILIES.flatMap((family) => newestAllowed(family, limits) ?? []),
  ];
  return [usual, ...fallbacks].find((model) => isAllowed(model, limits)) ?? usual;
}

/**
 * The model of a new session. The main agent's model beats the setting. If the chosen one is not allowed, the client
 * takes an allowed one of an alias's family, or else the default.
 */
export function startingModel(settings: ModelSettings, agentModel: string | undefined): string {
  const name = agentModel ?? settings.model;
  if (name === undefined) return defaultModel(settings);
  const model = modelNamed(name, settings);
  if (isAllowed(model, settings)) return model;
  const family = FAMILY_OF_ALIAS.get(name.toLowerCase());
  return (family && newestAllowed(family, settings)) ?? defaultModel(settings);
}

const SMALL_WINDOW = 200_000;
const LARGE_WINDOW = 1_000_000;
export const DEFAULT_FRACTION = 0.01;

/** Nothing for zero, or for text that is no number. */
function parseVariable(variable: string | undefined): number | undefined {
  const value = Number(variable?.replace(/(?<=\d)[,_](?=\d{3})/g, ''));
  return value && Number.isFinite(value) ? value : undefined;
}

function windowSize(id: string, variables: ListingVariables): number {
  const forced = Math.max(parseVariable(variables.CLAUDE_CODE_MAX_CONTEXT_TOKENS) ?? 0, 0);
  const mayBeLarge = !isSet(variables.CLAUDE_CODE_DISABLE_1M_CONTEXT);
  if (forced && isSet(variables.DISABLE_COMPACT)) return forced;
  if (mayBeLarge && LARGE_SUFFIX.test(id)) return LARGE_WINDOW;
  if (forced && !isKnownModel(id)) return forced;
  return mayBeLarge && !isOlderModel(id) ? LARGE_WINDOW : SMALL_WINDOW;
}

export const MODELS = MODEL_IDS.map((id) => ({ id, contextWindow: windowSize(id, {}) }));

/** The budget that SLASH_COMMAND_TOOL_CHAR_BUDGET sets, which beats any model and fraction. */
export const fixedBudget = ({ variables }: MergedSettings) => parseVariable(variables.SLASH_COMMAND_TOOL_CHAR_BUDGET);

/** The budget in columns, and the figures that it comes from. */
export function computeBudget(setup: Setup, context: SelectionContext) {
  const model = context.model === undefined ? setup.startingModel : modelNamed(context.model, setup);
  const id = officialId(model, setup);
  const contextWindow = context.contextWindow ?? windowSize(id, setup.variables);
  const columnsPerToken = isOlderModel(id) ? 4 : 3;
  const share = Math.floor(contextWindow * columnsPerToken * (setup.fraction?.value ?? DEFAULT_FRACTION));
  return { model, contextWindow, columnsPerToken, budget: fixedBudget(setup) ?? share };
}
