// What a scan finds, and pure helpers on it.
import type { Origin } from './origin.ts';
import type { Problem } from './problem.ts';

/** Tells whether a file has changed. The change time is in it because a program can put back a file's size and modification time, but not that. */
export type Fingerprint = readonly [inode: number, size: number, modified: number, changed: number];

/** What a skill that is invoked alone asks of the host. skilltop passes it on as written, and acts on none of it. */
export interface InvocationPolicy {
  model?: unknown;
  effort?: unknown;
  context?: unknown;
  agent?: unknown;
  hooks?: unknown;
}

/** The fields that govern invocation. They hold for every host, also for one that ignores them. */
export interface Traits {
  /** `disable-model-invocation`. */
  userOnly?: true;
  /** `user-invocable: false`. */
  modelOnly?: true;
  /** The skill is listed only once a file that matches one of these globs is touched. */
  paths?: readonly string[];
  /** The names in `arguments`. Empty where there is only an `argument-hint`. */
  argumentNames?: readonly string[];
  policy?: InvocationPolicy;
}

/** What a host makes of one SKILL.md, wherever it lies. */
export interface Metadata {
  /** Empty where it cannot be made out. */
  name: string;
  description: string;
  valid: boolean;
  declaredTools: readonly string[];
  requiredTools: readonly string[];
  requiredCapabilities: readonly string[];
  /** What the host itself finds wrong. An error makes the skill invalid. */
  issues: readonly Problem[];
  /** What else skilltop noticed, of which the host says nothing. */
  hints: readonly Problem[];
  /** Absent for most skills. */
  traits?: Traits;
  /** Only one that the frontmatter itself records. `originOf` finds every kind. */
  origin?: Origin;
}

/** Where a skill was installed from, and whether it still matches that source. */
export interface Provenance {
  status: string;
  updateStatus?: string;
  message: string;
}

/** A file that a host's walk takes for a skill. */
export interface FoundFile {
  /** Its folder below the root, with forward slashes. */
  key: string;
  path: string;
  realPath?: string;
  fingerprint: Fingerprint;
}

/** One copy of a skill in one root. */
export interface FoundSkill extends Metadata {
  /** `scope:source:id`, unique in its inventory. */
  ref: string;
  id: string;
  scope: string;
  source: string;
  /** The SKILL.md file. */
  path: string;
  /** Where the file really is, if the host followed a link to it. */
  realPath?: string;
  fingerprint: Fingerprint;
  /** It has no Markdown file that skilltop could load, as a skill inside the agent has none. Its path may be empty. */
  bodiless?: true;
  /** The plugin whose switch covers it, if it has no switch of its own. */
  plugin?: string;
  /** What else its host needs of it, as JSON. No one else reads or prints this. */
  hostData?: unknown;
  /** Only from a full scan. */
  provenance?: Provenance;
}

export type Mode = 'name-only' | 'user-only';

/** A copy with the host's settings and duplicate rule applied. */
export interface Skill extends FoundSkill {
  enabled: boolean;
  pinned: boolean;
  needsReview: boolean;
  /** Between on and off: listed without its description, or kept from the model. */
  mode?: Mode;
  shadowedBy?: string;
}

export interface Root {
  path: string;
  scope: string;
  source: string;
}

/** Why a host passes over a file or a whole root. It is always for the user to mend by hand. */
export interface UnseenProblem extends Problem {
  remedy: string;
}

/** Looks like a skill, but the host passes over it. */
export interface Unseen extends UnseenProblem {
  path: string;
  scope: string;
  source: string;
  id: string;
  name: string;
  description: string;
}

/** A root that the host cannot use. */
export interface Diagnostic extends Root, UnseenProblem {
  code: 'blocked_path' | 'read_failed';
  path: string;
}

/** The documented form of an unseen skill or an unusable root, which calls its code `reason`. */
export const withReason = <Item extends Problem>({ code, severity: _, ...rest }: Item) => ({
  ...rest,
  reason: code as Item['code'],
});

/** What a scan of the roots finds. Skills come in the host's order of precedence. */
export interface Discovery {
  skills: readonly FoundSkill[];
  unseen: readonly Unseen[];
  diagnostics: readonly Diagnostic[];
  /** What the user should know of the library as a whole. */
  notes?: readonly string[];
  /** What else the host needs, as JSON. No one else reads or prints this, and it holds only what skills need. */
  hostData?: unknown;
}

export interface Preference {
  enabled: boolean;
  pinned: boolean;
}

/** What the settings say of one skill. */
export interface SwitchState extends Preference {
  mode?: Mode;
  needsReview?: boolean;
  /** What makes it invalid under these settings, though its file is sound. */
  error?: Problem;
}

/** An old preference that names an id, where the id does not tell which copy was meant. */
export interface Review {
  id: string;
  legacy: Preference;
  copies: readonly { ref: string; decided: boolean }[];
  /** Other copies may lie in another project, so deciding the ones in sight does not end this review. */
  needsDismissal: boolean;
}

export type SettingsState =
  | { ok: true }
  | {
      ok: false;
      path: string;
      reason: string;
      message: string;
      remedy: string;
      line?: number;
      /** The host passes over this file and goes on with its others, so the verdicts hold and those can be written. */
      ignored?: true;
      /** A byte order mark is the file's only fault, so `doctor` can repair it. */
      isOnlyBom?: true;
    };

export interface Inventory extends Discovery {
  skills: readonly Skill[];
  reviews: readonly Review[];
  state: SettingsState;
  /** The host's settings as it read them, in a shape that only it knows. No one else reads or prints this. */
  settings?: unknown;
  /** The settings name a model or a window, which then beats the one saved in the app. */
  configuresWindow?: boolean;
}

export const SKILL_FILE = 'SKILL.md';

/** The most characters that the Agent Skills format allows in a field. Many agents take more. */
export const PORTABLE_LENGTHS = { name: 64, description: 1024, compatibility: 500 };

export const isPortableName = (name: string) =>
  name.length <= PORTABLE_LENGTHS.name && /^[a-z0-9]+(-[a-z0-9]+)*$/.test(name);

/** What a new skill says until its author writes a description. */
export const placeholderDescription = (name: string) => `Say what ${name} does, and when to use it.`;

/** File names that were probably meant to be SKILL.md. */
export const MISNAMED_SKILL_FILE = /^skills?\.(md|markdown)(\.(md|txt))?$/i;

/** One empty list for all skills, most of which have nothing to put in theirs. */
export const NONE: readonly never[] = Object.freeze([]);

/** The metadata of a valid file that has nothing but a name and a description. */
export const plainMetadata = (name: string, description: string): Metadata => ({
  name,
  description,
  valid: true,
  declaredTools: NONE,
  requiredTools: NONE,
  requiredCapabilities: NONE,
  issues: NONE,
  hints: NONE,
});

export const ON: Preference = { enabled: true, pinned: false };
export const OFF: Preference = { enabled: false, pinned: false };

/** A skill as most hosts would make it of a file. A host may then change its id, name or other fields. */
export const foundSkill = (
  { scope, source, refPrefix = '' }: Omit<Root, 'path'> & { refPrefix?: string },
  file: FoundFile,
  id: string,
  metadata: Metadata,
): FoundSkill => ({
  ref: `${scope}:${source}:${refPrefix}${file.key}`,
  id,
  name: metadata.name,
  description: metadata.description,
  scope,
  source,
  path: file.path,
  realPath: file.realPath,
  fingerprint: file.fingerprint,
  valid: metadata.valid,
  declaredTools: metadata.declaredTools,
  requiredTools: metadata.requiredTools,
  requiredCapabilities: metadata.requiredCapabilities,
  issues: metadata.issues,
  hints: metadata.hints,
  traits: metadata.traits,
  origin: metadata.origin,
});

/** A skill inside an agent. `index` gives it a fingerprint that no file has, nor another of these. */
export const builtInSkill = (source: string, id: string, index: number, hostData?: unknown): FoundSkill => ({
  ...foundSkill(
    { scope: 'bundled', source },
    { key: id, path: '', fingerprint: [-1 - index, 0, 0, 0] },
    id,
    plainMetadata(id, ''),
  ),
  bodiless: true,
  hostData,
});

export const realFileOf = ({ path, realPath }: FoundSkill) => realPath ?? path;

/** The fault in the settings, if any, because of which no switch can be written. */
export const blockingFault = ({ state }: Inventory) => (state.ok || state.ignored ? undefined : state);

// Spelled out, since a spread with added keys costs ten times as much and this runs for every skill on every change.
export const withSwitchState = (
  found: FoundSkill,
  { enabled, pinned, mode, needsReview = false, error }: SwitchState,
): Skill => ({
  ref: found.ref,
  id: found.id,
  name: found.name,
  description: found.description,
  scope: found.scope,
  source: found.source,
  path: found.path,
  realPath: found.realPath,
  fingerprint: found.fingerprint,
  provenance: found.provenance,
  valid: found.valid && !error,
  declaredTools: found.declaredTools,
  requiredTools: found.requiredTools,
  requiredCapabilities: found.requiredCapabilities,
  issues: error ? [error, ...found.issues] : found.issues,
  hints: found.hints,
  traits: found.traits,
  origin: found.origin,
  bodiless: found.bodiless,
  plugin: found.plugin,
  hostData: found.hostData,
  mode,
  enabled,
  pinned,
  needsReview,
  shadowedBy: undefined,
});

export const firstError = ({ issues }: Metadata) => issues.find(({ severity }) => severity === 'error');

const BUNDLED = 'is bundled with its agent';
const ADMINISTERED = "is an administrator's";

/** The scopes of roots that are not the user's own. */
const OWNERS = new Map([
  ['plugin', 'belongs to a plugin'],
  ['extension', 'belongs to an extension'],
  ['package', 'belongs to a package'],
  ['bundled', BUNDLED],
  ['system', BUNDLED],
  ['managed', ADMINISTERED],
  ['admin', ADMINISTERED],
]);

/** Whose it is, if not the user's, in words that complete "It ...". */
export const describeOwner = ({ scope, plugin }: Pick<FoundSkill, 'scope' | 'plugin'>) =>
  OWNERS.get(plugin === undefined ? scope : 'plugin');

export const isBundled = (skill: Pick<FoundSkill, 'scope' | 'plugin'>) => describeOwner(skill) === BUNDLED;
