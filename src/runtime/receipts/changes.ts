import { changesOf, concerning, isUndone } from '../changes/history.ts';
import { readJournal } from '../changes/journal.ts';
import type { JournalEntry } from '../changes/journal-format.ts';
import { describeDone, describePlanned, type KeyChange, type MoveSummary } from '../changes/plan.ts';
import { inTrash } from '../changes/trash.ts';
import type { Environment } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import { errorMessage, ok, type Result, refuse } from '../result.ts';

export interface ChangeReceipt {
  id: string;
  source: 'journal';
  type: JournalEntry['type'];
  /** Milliseconds since the epoch. */
  ts: number;
  data: {
    host: string;
    project?: string;
    summary: string;
    action: string;
    refs: readonly string[];
    /** The id of the change that this is, undid or redid, and whether that change stands undone now. */
    change: string;
    undone: boolean;
    files: readonly { path: string; keys: readonly KeyChange[] }[];
    moves?: readonly MoveSummary[];
  };
}

/** What was done to the files that this host and project read, newest first. */
export function readChanges(host: Host, env: Environment): Result<ChangeReceipt[], 'read_failed'> {
  try {
    const entries = concerning(readJournal(env).entries, [host], env);
    const changes = changesOf(entries);
    const receipts = entries.map((entry): ChangeReceipt => {
      const { id, type, ts, project, action, refs } = entry;
      const change = changes.get(entry.of ?? id);
      const summary = type === 'change' ? describeDone(entry) : describePlanned(entry);
      const files = entry.files.map(({ path, keys }) => ({ path, keys }));
      const moves = entry.moves?.map(({ kind, path, other }) => ({
        kind,
        path,
        ...(kind === 'rename' && { from: other }),
        ...(kind === 'trash' && { keptAt: inTrash(env, other) }),
      }));
      const undone = change !== undefined && isUndone(change);
      return {
        id,
        source: 'journal',
        type,
        ts,
        data: { host: entry.host, project, summary, action, refs, change: entry.of ?? id, undone, files, moves },
      };
    });
    return ok(receipts.reverse());
  } catch (error) {
    return refuse('read_failed', `The journal cannot be read: ${errorMessage(error)}.`);
  }
}
