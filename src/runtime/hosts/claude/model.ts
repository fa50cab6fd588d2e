// Which model a new session gets. Only today's settings count: the model of an earlier session is no evidence.
import { isSet, type Merged } from './merge.ts';

/** The settings, and whether the account is on the Pro plan, which never gets the large window unasked. */
type Choice = Merged & { isPro: boolean };

export const LARGE_SUFFIX = /\[1m\]$/i;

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
function versionOf(id: string): string {
  const [, family, major, minor = '0'] = /claude-([a-z]+)-(\d)(?:[-._](\d{1,2})(?!\d))?/.exec(id) ?? [];
  if (family) return `${family}-${major}-${minor}`;
  return /claude-3[-.]/.test(id) ? '3' : '';
}

/** These have the small window, at four columns a token. Any other has the large one, at three. */
export const isOlder = (id: string) => /^(3|haiku-4-5|sonnet-4-[056]|opus-4-[0156])$/.test(versionOf(id));

export const isKnown = (id: string) => /claude-(3[-.]|(haiku|sonnet|opus|fable)-[45])/.test(id);

/** Whether a name stands for a model that exists, as an alias, a provider's id or a dated id does. */
export function knowsModel(given: string): boolean {
  const id = given.trim().toLowerCase().replace(LARGE_SUFFIX, '');
  if (FAMILY_OF_ALIAS.has(id)) return true;
  const version = versionOf(id);
  if (version === '3') return /claude-3[-.](\d-)?(haiku|sonnet|opus)/.test(id);
  return isOlder(id) || MODEL_IDS.some((known) => versionOf(known) === version);
}

/** The id by which the client sizes a model: `modelOverrides` tells what a provider's own id stands for. */
export function officialId(model: string, { modelOverrides }: Merged): string {
  const id = model.toLowerCase();
  if (isKnown(id)) return id;
  const bare = model.replace(LARGE_SUFFIX, '');
  const [official] = [...modelOverrides].find(([, { value }]) => value === bare) ?? [];
  return official ? official.toLowerCase() + id.slice(bare.length) : id;
}

export const cloudOf = ({ variables }: Merged) =>
  (['BEDROCK', 'FOUNDRY', 'VERTEX'] as const).find((cloud) => isSet(variables[`CLAUDE_CODE_USE_${cloud}`]));

const pinOf = (family: Family, { variables }: Merged) =>
  variables[`ANTHROPIC_DEFAULT_${family.toUpperCase() as Uppercase<Family>}_MODEL`]?.trim();

const membersOf = (family: Family) => MODEL_IDS.filter((id) => id.includes(family) && !LARGE_SUFFIX.test(id));

function newestOf(family: Family, settings: Merged): string {
  const newest = family === 'haiku' && cloudOf(settings) ? 'claude-haiku-4-5' : membersOf(family)[0];
  return pinOf(family, settings) || (newest as string);
}

/** The model for a name that the user gives, which may be an alias. */
export function modelNamed(given: string, settings: Merged): string {
  const name = given.trim();
  const bare = name.replace(LARGE_SUFFIX, '').toLowerCase();
  const isUpgraded =
    RETIRED.test(bare) && !cloudOf(settings) && !isSet(settings.variables.CLAUDE_CODE_DISABLE_LEGACY_MODEL_REMAP);
  const family = isUpgraded ? 'opus' : FAMILY_OF_ALIAS.get(bare);
  if (!family) return name;
  const id = newestOf(family, settings);
  return LARGE_SUFFIX.test(id) ? id : id + name.slice(bare.length);
}

/** A model that is pinned as Opus gets the large window when it serves as the default, if it can have one. */
function defaultOpus(settings: Choice): string {
  const model = newestOf('opus', settings);
  const mayGrow = !settings.isPro && !cloudOf(settings) && !isSet(settings.variables.CLAUDE_CODE_DISABLE_1M_CONTEXT);
  const id = model.toLowerCase();
  const canGrow = !LARGE_SUFFIX.test(id) && (isOlder(id) || !isKnown(id)) && !WITHOUT_LARGE_WINDOW.test(versionOf(id));
  return mayGrow && canGrow ? `${model}[1m]` : model;
}

/** An item of a list of models is a family, or an id that also covers its later minor versions and dates. */
function covers(item: string, id: string): boolean {
  const name = item.trim().toLowerCase().replace(LARGE_SUFFIX, '');
  return name !== '' && `-${id.replace(/[./@]/g, '-')}-`.includes(`-${name.replace(/[./@]/g, '-')}-`);
}

function isAllowed(model: string, settings: Merged): boolean {
  const { availableModels, deniedModels } = settings;
  const id = officialId(model, settings).replace(LARGE_SUFFIX, '');
  if (deniedModels.some((item) => covers(item, id))) return false;
  // A list that names versions of a family narrows the item for that whole family.
  const isNarrowed = (item: string) =>
    FAMILY_OF_ALIAS.has(item) && availableModels?.some((other) => other.includes(`${item}-`));
  return availableModels?.some((item) => !isNarrowed(item) && covers(item, id)) ?? true;
}

/** The client never falls back to Sonnet 4.5. */
const newestAllowed = (family: Family, settings: Merged) =>
  membersOf(family).find((id) => id !== 'claude-sonnet-4-5' && isAllowed(id, settings));

function defaultModel(settings: Choice): string {
  const { variables, availableModels, enforcesAvailableModels } = settings;
  const isEnforced = enforcesAvailableModels && availableModels !== undefined;
  const wish = variables.ANTHROPIC_DEFAULT_MODEL?.trim();
  if (wish && !isEnforced && !/^(default|inherit|haiku|opusplan)$/i.test(wish)) {
    const model = modelNamed(wish, settings);
    if (isAllowed(model, settings)) return model;
  }

  const cloud = cloudOf(settings);
  const isSonnet = cloud === 'FOUNDRY' || (cloud && pinOf('sonnet', settings) && !pinOf('opus', settings));
  const usual = isSonnet ? newestOf('sonnet', settings) : defaultOpus(settings);
  // Unless it is enforced, the list of available models does not bind the default.
  const limits = isEnforced ? settings : { ...settings, availableModels: undefined };
  const fallbacks = [
    ...(limits.availableModels ?? []).map((item) => modelNamed(item, settings)),
    ...FAMILIES.flatMap((family) => newestAllowed(family, limits) ?? []),
  ];
  return [usual, ...fallbacks].find((model) => isAllowed(model, limits)) ?? usual;
}

/** The model of the session's agent beats all else. One that is not allowed gives way to the default, not to the next. */
export function startingModel(settings: Choice, agentModel: string | undefined): string {
  const name = agentModel ?? settings.model;
  if (name === undefined) return defaultModel(settings);
  const model = modelNamed(name, settings);
  if (isAllowed(model, settings)) return model;
  const family = FAMILY_OF_ALIAS.get(name.toLowerCase());
  return (family && newestAllowed(family, settings)) ?? defaultModel(settings);
}
