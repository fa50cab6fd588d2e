import * as z from 'zod/mini';

/** Released: docs/journal.md describes it, and every later version of skilltop must read it. */
export const JOURNAL_VERSION = 1;

const version = z.literal(JOURNAL_VERSION);

const fileRecord = z.object({
  path: z.string(),
  /** Digests. Null is an absent file. */
  before: z.nullable(z.string()),
  after: z.nullable(z.string()),
  keys: z.array(
    z.object({ path: z.array(z.string()), before: z.optional(z.unknown()), after: z.optional(z.unknown()) }),
  ),
  pieces: z.array(z.union([z.string(), z.tuple([z.number(), z.number()])])),
  /** Outermost first. */
  createdFolders: z.array(z.string()),
  mode: z.optional(z.number()),
  folderMode: z.optional(z.number()),
});

const entry = z.object({
  version,
  type: z.enum(['change', 'undo', 'redo']),
  id: z.string(),
  /** For an undo or redo, the id of the change. */
  of: z.optional(z.string()),
  ts: z.number(),
  host: z.string(),
  project: z.optional(z.string()),
  options: z.record(z.string(), z.string()),
  action: z.string(),
  subject: z.string(),
  refs: z.array(z.string()),
  files: z.array(fileRecord),
});

/** An entry is written before its files are, and its outcome after them. */
const outcome = z.object({ version, type: z.enum(['applied', 'abandoned']), of: z.string() });

export const journalLine = z.discriminatedUnion('type', [entry, outcome]);

export type FileRecord = z.infer<typeof fileRecord>;
export type JournalEntry = z.infer<typeof entry>;
export type JournalLine = z.infer<typeof journalLine>;
