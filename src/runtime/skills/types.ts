/** The change time is in it because a program can put back a file's size and modification time, but not that. */
export type Fingerprint = readonly [inode: number, size: number, modified: number, changed: number];

/** Something that skilltop noticed and the host does not mention. */
export interface Hint {
  code: string;
  message: string;
  line?: number;
}

/** One of the host's own findings. An error makes the skill invalid. */
export interface Issue extends Hint {
  severity: 'error' | 'warning';
  field?: string;
}

/** What a sole command asks of the host. skilltop passes it on as written, and acts on none of it. */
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
  /** Globs that wake it. */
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
  issues: readonly Issue[];
  hints: readonly Hint[];
  /** Absent for most skills. */
  traits?: Traits;
}

export interface Provenance {
  status: string;
  updateStatus?: string;
  message: string;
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
  /** The plugin whose one switch covers it, if it has no switch of its own. */
  plugin?: string;
  /** What else its host needs of it, as JSON. No one else reads or prints this. */
  own?: unknown;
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

/** Looks like a skill, but the host passes over it. */
export interface Unseen {
  path: string;
  scope: string;
  source: string;
  id: string;
  name: string;
  description: string;
  reason: string;
  message: string;
  remedy: string;
}

/** A root that the host cannot use. */
export interface Diagnostic extends Root {
  reason: 'blocked_path' | 'read_failed';
  message: string;
  remedy: string;
}

/** What a scan of the roots finds. Skills come in the host's order of precedence. */
export interface Discovery {
  skills: readonly FoundSkill[];
  unseen: readonly Unseen[];
  diagnostics: readonly Diagnostic[];
  /** What else the host needs, as JSON. No one else reads or prints this, and it holds only what skills need. */
  own?: unknown;
}

export interface Preference {
  enabled: boolean;
  pinned: boolean;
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
  /** The settings name a model or a window, which then beats the one saved in the app. */
  configuresWindow?: boolean;
  /** What the user should know of the library as a whole. */
  notes?: readonly string[];
}
