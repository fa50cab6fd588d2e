import type { Preference } from '../skills/types.ts';

export const SWITCHES = {
  enable: { enabled: true },
  disable: { enabled: false },
  pin: { pinned: true },
  unpin: { pinned: false },
} as const satisfies Record<string, Partial<Preference>>;

export type Switch = keyof typeof SWITCHES;

export interface SwitchIntent {
  action: Switch;
  refs: readonly string[];
}

/** What the user wants. `keep` makes each copy's present value its own; `dismiss` also drops the legacy default. */
export type Intent = SwitchIntent | { action: 'keep'; refs: readonly string[] } | { action: 'dismiss'; id: string };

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

export interface Plan {
  action: string;
  /** What it acts on, in a few words. */
  subject: string;
  refs: readonly string[];
  /** What the user should know before or after. */
  notes: readonly string[];
  edits: readonly PlannedEdit[];
}

const VERBS: Record<string, readonly [planned: string, done: string]> = {
  enable: ['enable', 'enabled'],
  disable: ['disable', 'disabled'],
  pin: ['pin', 'pinned'],
  unpin: ['unpin', 'unpinned'],
  keep: ['keep the value of', 'kept the value of'],
  dismiss: ['dismiss the review of', 'dismissed the review of'],
} satisfies Record<Intent['action'], [string, string]>;

type Described = Pick<Plan, 'action' | 'subject'>;

/** "disable old-deploy". */
export const describePlanned = ({ action, subject }: Described) => `${VERBS[action]?.[0] ?? action} ${subject}`;

/** "disabled old-deploy". */
export const describeDone = ({ action, subject }: Described) => `${VERBS[action]?.[1] ?? action} ${subject}`;
