// What is audited, a skill or a plugin, and the cache of what its files hold.
import { crc32 } from 'node:zlib';
import { childPath, tryLstat, tryStat } from '../../disk/files.ts';
import type { FolderContent } from '../../model/plan.ts';
import type { FoundPower, Unread } from '../../model/power.ts';
import { type Fingerprint, SKILL_FILE } from '../../model/skill.ts';
import type { CacheTable } from '../../scan/cache.ts';
import { listSkillFiles, type SkillFolder } from '../../scan/skill-files.ts';

export interface Subject extends SkillFolder {
  /** `main` is there. Otherwise the folder is only a plugin. */
  isSkill: boolean;
  /** The agents that have the folder as a plugin. Absent where it is not installed. */
  pluginFor?: string[];
  /** That of `main`, where a scan has taken it already. */
  fingerprint?: Fingerprint;
  /** The files that a change is yet to write into the folder. */
  planned?: FolderContent['files'];
}

/** A power that an agent's own rules found. `downloads` are the parts of its text that run a download. */
export type RuledPower = FoundPower & { downloads?: string[] };

export interface Findings {
  /** Those that are the same for every agent. */
  common: FoundPower[];
  byHost: Record<string, RuledPower[]>;
  unread: Unread[];
}

/** A skill's file, or a plugin's folder. */
export const pathOf = ({ folder, main, isSkill }: Subject) => (isSkill ? childPath(folder, main) : folder);

/** Findings in the cache. They hold while no watched entry changes, which takes no listing to tell. */
export interface CachedFindings {
  findings: Findings;
  /** The folders that were listed, and all in them that was looked at. */
  watched: string[];
  /** The entries that were another subject's. */
  leftOut: string[];
}

const PRIME = 2 ** 31 - 1;

/** One fingerprint for many entries. Its change time is the newest, so the cache still waits for them to settle. */
export function fingerprintAll(
  { folder, main, fingerprint, pluginFor, isSkill }: SkillFolder & Partial<Subject>,
  names: readonly string[],
): Fingerprint {
  let [inodes, mixed, newest] = [crc32(`${pluginFor} ${isSkill}`), 0, 0];
  for (const name of names) {
    const scanned = name === main ? fingerprint : undefined;
    const stats = scanned
      ? { ino: scanned[0], size: scanned[1], ctimeMs: scanned[3] }
      : tryStat(childPath(folder, name));
    const { ino = 0, size = 0, ctimeMs = 0 } = stats ?? {};
    // Printing the numbers for a checksum would take longer than looking at the files.
    inodes = (inodes * 1021 + (ino % PRIME) + size) % PRIME;
    mixed = (mixed * 1021 + (ctimeMs % PRIME) * 1000) % PRIME;
    newest = Math.max(newest, ctimeMs);
  }
  return [inodes, names.length, mixed, newest];
}

/** `others` has the paths of all that is audited with it. A file that is another subject's is said there, and once. */
export function findingsOf(
  subject: Subject,
  others: ReadonlySet<string>,
  cache?: CacheTable<CachedFindings>,
): Findings | Promise<Findings> {
  const { folder, main, isSkill, pluginFor } = subject;
  // Plugins may share a folder, and then it also holds the skills of those that are not installed.
  const isShared = !isSkill && pluginFor && tryLstat(childPath(folder, '.claude-plugin/marketplace.json'));
  function isLeftOut(name: string): boolean {
    if (name === main || name === '') return false;
    const entry = childPath(folder, name);
    if (!name.endsWith('/')) return others.has(entry);
    const skillFile = entry + SKILL_FILE;
    return others.has(skillFile) || others.has(entry.slice(0, -1)) || Boolean(isShared && tryLstat(skillFile));
  }
  const key = pathOf(subject);
  const known = cache?.getWith(key, ({ watched, leftOut }) =>
    leftOut.every(isLeftOut) && !watched.some(isLeftOut) ? fingerprintAll(subject, watched) : undefined,
  );
  return known?.findings ?? readAndKeep();

  async function readAndKeep(): Promise<Findings> {
    const { readFindings } = await import('./findings.ts');
    const [startedAt, leftOut] = [Date.now(), [] as string[]];
    const listing = listSkillFiles(subject, (name) => isLeftOut(name) && leftOut.push(name) > 0);
    const { findings, unlisted } = await readFindings(subject, listing, listing.unread.length + leftOut.length === 0);
    if (!cache) return findings;
    const { files, folders, unread } = listing;
    const watched = [folders, files.map(({ name }) => name), unread.map(({ file }) => file), unlisted].flat();
    const fingerprint = fingerprintAll(subject, watched);
    // What changed while it was read is not kept.
    if (fingerprint[3] < startedAt)
      cache.readAndKeep(key, fingerprint, () => ({ findings, watched, leftOut }), startedAt);
    return findings;
  }
}
