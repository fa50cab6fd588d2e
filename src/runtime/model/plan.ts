// A change as it would be made: the bytes of each file, and the entries that come, go or are renamed.
import type { Discovery, FoundSkill } from './skill.ts';
import { counted } from './wording.ts';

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
  /** None for an edit that can only be undone byte for byte, as a repair is. */
  keys: readonly KeyChange[];
  /** Whose settings file it is, in a change for several hosts. */
  host?: string;
  /** The project to which its effect is confined. For an edit of keys, it is absent where that holds in all. */
  onlyIn?: string;
  /** Its keys hold for any skill of the same name. */
  byName?: boolean;
  /** An edit without keys is of a skill's file, which is kept whole in the trash, unless it is marked as settings. */
  isSettings?: boolean;
  /** For a file and folders that the edit creates. Existing ones keep their modes. */
  mode?: number;
  folderMode?: number;
}

/** The `host` of an edit to skilltop's own record of accepted skills. Its keys end in the place of a skill. */
export const ACCEPTED_OWNER = 'skilltop';

/** Absent bytes are an absent file. */
export const sameBytes = (a: Buffer | undefined, b: Buffer | undefined) => (a && b ? a.equals(b) : a === b);

/** An undo of what someone else has put back is recorded with an edit that writes nothing. */
export const writesBytes = ({ before, after }: PlannedEdit) => !sameBytes(before, after);

export interface FileContent {
  bytes: Buffer;
  mode?: number;
}

/** A copy keeps modes and links. `without` and `files` name paths below it, to leave out and to write into it. */
export interface FolderContent {
  copyOf?: string;
  without?: readonly string[];
  files?: ReadonlyMap<string, FileContent>;
  /** Links to make in it, each with its target. */
  links?: ReadonlyMap<string, string>;
  /** Paths below it whose names suggest a secret. */
  privateFiles?: readonly string[];
}

/** What a new entry holds. An undo brings back what is `trashed`, by its place below the trash. */
export type Content = FileContent | FolderContent | { linkTo: string } | { trashed: string };

/** A file, link or folder that comes, goes or is renamed. None overwrites, and what goes is kept in the trash. */
export type PlannedMove =
  | { kind: 'create'; path: string; content: Content }
  | { kind: 'trash'; path: string }
  | { kind: 'rename'; from: string; path: string };

/** A move as it is shown. */
export interface MoveSummary {
  kind: PlannedMove['kind'];
  path: string;
  from?: string;
  linkTo?: string;
  copyOf?: string;
  keptAt?: string;
}

export function summarizeMove(move: PlannedMove): MoveSummary {
  if (move.kind !== 'create') return move;
  const { linkTo, copyOf } = move.content as Partial<MoveSummary>;
  return { kind: move.kind, path: move.path, linkTo, copyOf };
}

export interface Plan {
  action: string;
  /** What it acts on, in a few words. */
  subject: string;
  /** Every skill that it covers. */
  refs: readonly string[];
  /** Those of them that the user named. */
  targets?: readonly string[];
  /** The ids, in small letters, whose review it ends. */
  endsReviews?: readonly string[];
  /** What the user should know before or after. */
  notes: readonly string[];
  edits: readonly PlannedEdit[];
  /** In order. No edit lies at or below a path that moves. */
  moves?: readonly PlannedMove[];
}

export const isEmptyPlan = ({ edits, moves = [] }: Plan) => edits.length + moves.length === 0;

export const touchesSkills = ({ edits, moves }: Plan) =>
  moves !== undefined || edits.some(({ keys }) => keys.length === 0);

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
  accept: ['accept', 'accepted'],
  use: ['use', 'chose'],
  share: ['share', 'shared'],
  repair: ['repair', 'repaired'],
  edit: ['edit', 'edited'],
  fit: ['make room for', 'made room for'],
  new: ['create', 'created'],
  install: ['install', 'installed'],
  update: ['update', 'updated'],
  remove: ['remove', 'removed'],
  'use-profile': ['use', 'used'],
  save: ['save', 'saved'],
  add: ['add', 'added'],
  take: ['take', 'took'],
  unpack: ['keep', 'kept'],
};

type Described = Pick<Plan, 'action' | 'subject'>;

/** "disable old-deploy". */
export const describePlanned = ({ action, subject }: Described) => `${VERBS[action]?.[0] ?? action} ${subject}`;

/** "disabled old-deploy". */
export const describeDone = ({ action, subject }: Described) => `${VERBS[action]?.[1] ?? action} ${subject}`;

/** What a plan acts on, in a few words: an id where that is enough, else a ref or a count. */
export function nameTargets(targets: readonly FoundSkill[], { skills }: Discovery): string {
  const [first] = targets;
  if (!first) return counted(0, 'skill');
  const sameId = ({ id }: FoundSkill) => id.toLowerCase() === first.id.toLowerCase();
  if (targets.length === 1) return skills.filter(sameId).length > 1 ? first.ref : first.id;
  return targets.every(sameId) ? `${targets.length} copies of ${first.id}` : counted(targets.length, 'skill');
}
