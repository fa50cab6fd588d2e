import type { Skill } from '../skills/types.ts';

export const SWITCHES = {
  enable: { enabled: true, mode: undefined },
  disable: { enabled: false, mode: undefined },
  'name-only': { enabled: true, mode: 'name-only' },
  'user-only': { enabled: true, mode: 'user-only' },
  pin: { pinned: true },
  unpin: { pinned: false },
} as const satisfies Record<string, Partial<Skill>>;

export type Switch = keyof typeof SWITCHES;

export interface SwitchIntent {
  action: Switch;
  refs: readonly string[];
  /** Switch each target's whole plugin, where it has no switch of its own. */
  wholePlugins?: boolean;
  /** One of `Host.layers`. By default, the first. */
  layer?: string;
}

/** Budget settings by key. Null removes the key. */
export type SettingValues = Readonly<Record<string, number | boolean | null>>;

export interface SetIntent {
  action: 'set';
  values: SettingValues;
  layer?: string;
}

/** What the user wants. `keep` makes each copy's present value its own; `dismiss` also drops the legacy default. */
export type Intent =
  SwitchIntent | SetIntent | { action: 'keep'; refs: readonly string[] } | { action: 'dismiss'; id: string };

/** The subject of a plan that sets these. */
export const describeValues = (values: SettingValues) =>
  Object.entries(values)
    .map(([key, value]) => `${key} to ${value ?? 'its default'}`)
    .join(' and ');

/** An absent value is an absent key. Equal values mark a key that the change left alone but relies on. */
export interface KeyChange {
  path: readonly string[];
  before?: unknown;
  after?: unknown;
}

/** Absent bytes are an absent file. */
export interface PlannedEdit {
  path: string;
  before: Buffer | undefined;
  after: Buffer | undefined;
  keys: readonly KeyChange[];
  /** For a file and folders that the edit creates. Existing ones keep their modes. */
  mode?: number;
  folderMode?: number;
}

/** What a new entry holds. A copy keeps modes and links; `files` are then written into it, by their paths below it. */
export type Content =
  | { linkTo: string }
  | { bytes: Buffer; mode?: number }
  | { copyOf?: string; files?: ReadonlyMap<string, { bytes: Buffer; mode?: number }> };

/** A file, link or folder that comes, goes or is renamed. None overwrites, and what goes is kept in the trash. */
export type PlannedMove =
  | { kind: 'create'; path: string; content: Content }
  | { kind: 'trash'; path: string }
  | { kind: 'rename'; from: string; path: string };

export interface Plan {
  action: string;
  /** What it acts on, in a few words. */
  subject: string;
  refs: readonly string[];
  /** What the user should know before or after. */
  notes: readonly string[];
  edits: readonly PlannedEdit[];
  /** In order. No edit lies at or below a path that moves. */
  moves?: readonly PlannedMove[];
}

const VERBS: Record<string, readonly [planned: string, done: string]> = {
  enable: ['enable', 'enabled'],
  disable: ['disable', 'disabled'],
  'name-only': ['list only the name of', 'listed only the name of'],
  'user-only': ['keep the model from', 'kept the model from'],
  set: ['set', 'set'],
  pin: ['pin', 'pinned'],
  unpin: ['unpin', 'unpinned'],
  keep: ['keep the value of', 'kept the value of'],
  dismiss: ['dismiss the review of', 'dismissed the review of'],
  share: ['share', 'shared'],
  repair: ['repair', 'repaired'],
  fit: ['make room for', 'made room for'],
  new: ['create', 'created'],
  install: ['install', 'installed'],
  update: ['update', 'updated'],
  remove: ['remove', 'removed'],
};

type Described = Pick<Plan, 'action' | 'subject'>;

/** "disable old-deploy". */
export const describePlanned = ({ action, subject }: Described) => `${VERBS[action]?.[0] ?? action} ${subject}`;

/** "disabled old-deploy". */
export const describeDone = ({ action, subject }: Described) => `${VERBS[action]?.[1] ?? action} ${subject}`;
