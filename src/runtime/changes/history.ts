import { type Environment, isInside } from '../environment.ts';
import type { Host } from '../hosts/host.ts';
import type { Root } from '../model/skill.ts';
import type { FileRecord, JournalEntry } from './journal-format.ts';

/** A change, with what has become of it. */
export interface Change {
  entry: JournalEntry;
  /** The change itself, or its last undo or redo. Reverting this one undoes or redoes the change. */
  latest: JournalEntry;
  /** The changes that stand, and were made or redone after `latest`. */
  later(): Change[];
}

export const isUndone = ({ latest }: Change) => latest.type === 'undo';

/** By id, the most recently made, undone or redone last. */
export function changesOf(entries: readonly JournalEntry[]): Map<string, Change> {
  const changes = new Map<string, Change>();
  for (const latest of entries) {
    const entry = latest.type === 'change' ? latest : changes.get(latest.of ?? '')?.entry;
    if (!entry) continue;
    changes.delete(entry.id);
    const later = () => {
      const all = [...changes.values()];
      return all.slice(all.findIndex((other) => other.entry === entry) + 1).filter((other) => !isUndone(other));
    };
    changes.set(entry.id, { entry, latest, later });
  }
  return changes;
}

/** The changes to files that these hosts read here, and those made here for skill files or for all agents, with their undos and redos. */
export function concerning(entries: readonly JournalEntry[], hosts: readonly Host[], env: Environment): JournalEntry[] {
  const settings = new Set(hosts.flatMap((host) => host.settingsFiles(env)));
  let roots: readonly Root[] | undefined;
  const isInRoot = (file: string) => {
    roots ??= hosts.flatMap((host) => host.roots(env));
    return roots.some((root) => isInside(root.path, file));
  };
  // The user's own settings may hold a rule for one other project's skill.
  const holdsHere = ({ path, onlyIn }: FileRecord) =>
    settings.has(path) && (!onlyIn || isInside(onlyIn, path) || isInside(onlyIn, env.project ?? env.home));
  function bearsOnUs({ files, moves = [], host, across, project }: JournalEntry): boolean {
    if (files.some(holdsHere) || (across && project === env.project)) return true;
    const skillFiles = [...files.filter(({ keys }) => keys.length === 0), ...moves];
    const isMadeHere = project === env.project && hosts.some(({ id }) => id === host);
    return skillFiles.some(({ path }) => isMadeHere || isInRoot(path));
  }
  const ids = new Set(entries.flatMap((entry) => (entry.type === 'change' && bearsOnUs(entry) ? entry.id : [])));
  return entries.filter(({ id, of }) => ids.has(of ?? id));
}

export const nextToUndo = (entries: readonly JournalEntry[]) =>
  [...changesOf(entries).values()].findLast((change) => !isUndone(change));

/** As in an editor, a new change ends the run of undos that can be redone without naming them. */
export function nextToRedo(entries: readonly JournalEntry[]): Change | undefined {
  const since = new Set(entries.slice(entries.findLastIndex(({ type }) => type === 'change') + 1));
  return [...changesOf(entries).values()].findLast((change) => isUndone(change) && since.has(change.latest));
}
