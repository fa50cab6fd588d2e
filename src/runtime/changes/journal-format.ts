// The journal's lines, as they are stored.
import * as z from 'zod/mini';
import { isRecord } from '../model/collections.ts';

/** docs/files.md describes the format. Every later version of skilltop must read what an earlier one wrote. */
export const JOURNAL_VERSION = 2;

/** Version 1 has no `moves`. A field that an earlier reader may pass over needs no new version. */
const version = z.literal([1, JOURNAL_VERSION]);

const isText = (value: unknown) => typeof value === 'string';

/** For a list that may have thousands of items, where a schema for each takes ten times as long. */
const listOf = <Item>(isItem: (item: unknown) => boolean) =>
  z.custom<Item[]>((list) => Array.isArray(list) && list.every(isItem));

const fileRecord = z.object({
  path: z.string(),
  host: z.optional(z.string()),
  /** Digests. Null is an absent file. */
  before: z.nullable(z.string()),
  after: z.nullable(z.string()),
  keys: listOf<{ path: string[]; before?: unknown; after?: unknown }>(
    (key) => isRecord(key) && Array.isArray(key.path) && key.path.every(isText),
  ),
  /** How to rebuild the earlier bytes from the later ones. See `Piece` in reversal.ts. */
  pieces: listOf<string | [number, number]>(
    (piece) => isText(piece) || (Array.isArray(piece) && piece.length === 2 && piece.every(Number.isFinite)),
  ),
  /** Outermost first. */
  createdFolders: z.array(z.string()),
  mode: z.optional(z.number()),
  folderMode: z.optional(z.number()),
  /** The place below the trash of the earlier file, whole. Settings are never kept. */
  kept: z.optional(z.string()),
  /** These three are as in `PlannedEdit`. */
  isSettings: z.optional(z.boolean()),
  onlyIn: z.optional(z.string()),
  byName: z.optional(z.boolean()),
});

const moveRecord = z.object({
  kind: z.enum(['create', 'trash', 'rename']),
  path: z.string(),
  /** Its place below the trash, or for a rename its earlier path. */
  other: z.string(),
  createdFolders: z.array(z.string()),
});

const entry = z.object({
  version,
  type: z.enum(['change', 'undo', 'redo']),
  id: z.string(),
  /** For an undo or redo, the id of the change. */
  of: z.optional(z.string()),
  ts: z.number(),
  host: z.string(),
  /** It was made with all agents in view, so each of them offers to undo it. */
  across: z.optional(z.boolean()),
  project: z.optional(z.string()),
  options: z.record(z.string(), z.string()),
  action: z.string(),
  subject: z.string(),
  refs: z.array(z.string()),
  files: z.array(fileRecord),
  moves: z.optional(z.array(moveRecord)),
  /** Removed afterwards if they are empty. */
  obsoleteFolders: z.optional(z.array(z.string())),
});

/** An entry is written before its files are, and its outcome after them. */
const outcome = z.object({ version, type: z.enum(['applied', 'abandoned']), of: z.string() });

export const journalLine = z.discriminatedUnion('type', [entry, outcome]);

export type FileRecord = z.infer<typeof fileRecord>;
export type MoveRecord = z.infer<typeof moveRecord>;
export type JournalEntry = z.infer<typeof entry>;
export type JournalLine = z.infer<typeof journalLine>;
