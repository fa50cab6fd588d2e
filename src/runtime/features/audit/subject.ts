// What is audited, a skill or a plugin, and the cache of what its files hold. A warm audit only lists them.
import { crc32 } from 'node:zlib';
import { childPath, tryLstat } from '../../disk/files.ts';
import type { FoundPower, Unread } from '../../model/power.ts';
import { type Fingerprint, SKILL_FILE } from '../../model/skill.ts';
import type { CacheTable } from '../../scan/cache.ts';
import { stampOf } from '../../scan/fingerprint.ts';
import { listSkillFiles, type SkillFiles, type SkillFolder } from '../../scan/skill-files.ts';

export interface Subject extends SkillFolder {
  /** `main` is there. Otherwise the folder is only a plugin. */
  isSkill: boolean;
  /** The agents that have the folder as a plugin. Absent where it is not installed. */
  pluginFor?: string[];
}

/** A power that an agent's own rules found. `downloads` are the parts of its text that run a download. */
export type RuledPower = FoundPower & { downloads?: string[] };

export interface Findings {
  /** Those that are the same for every agent. */
  common: FoundPower[];
  byHost: Record<string, RuledPower[]>;
  unread: Unread[];
  /** The files outside the listing that the findings depend on. */
  unlisted: [name: string, stamp: string][];
}

/** A skill's file, or a plugin's folder. */
export const pathOf = ({ folder, main, isSkill }: Subject) => (isSkill ? childPath(folder, main) : folder);

/** One fingerprint for all the files. Its change time is the newest, so the cache still waits for them to settle. */
function fingerprintAll({ pluginFor }: Subject, { files, unread }: SkillFiles): Fingerprint {
  const numbers = new Float64Array(files.length * 4);
  let [names, newest] = [JSON.stringify([pluginFor, unread]), 0];
  for (const [at, { name, fingerprint }] of files.entries()) {
    numbers.set(fingerprint, at * 4);
    names += `${name}\0`;
    newest = Math.max(newest, fingerprint[3]);
  }
  return [crc32(names), files.length, files.length > 0 ? crc32(new Uint8Array(numbers.buffer)) : 0, newest];
}

/** `others` has the paths of all that is audited with it. A file that is another subject's is said there, and once. */
export function findingsOf(
  subject: Subject,
  others: ReadonlySet<string>,
  cache?: CacheTable<Findings>,
): Findings | Promise<Findings> {
  const { folder, isSkill, pluginFor } = subject;
  const isSharedFolder = !isSkill && pluginFor && tryLstat(childPath(folder, '.claude-plugin/marketplace.json'));
  const listing = listSkillFiles(subject, (name) => {
    const entry = childPath(folder, name);
    if (!name.endsWith('/')) return others.has(entry);
    if (others.has(entry + SKILL_FILE) || others.has(entry.slice(0, -1))) return true;
    // Plugins may share a folder, and then it also holds the skills of those that are not installed.
    return Boolean(isSharedFolder && tryLstat(entry + SKILL_FILE));
  });
  const key = pathOf(subject);
  const fingerprint = fingerprintAll(subject, listing);
  const isFresh = ({ unlisted }: Findings) =>
    unlisted.every(([name, stamp]) => stampOf(childPath(folder, name)) === stamp);
  const known = cache?.get(key, fingerprint, isFresh);
  return known ?? readAndKeep();

  async function readAndKeep(): Promise<Findings> {
    const startedAt = Date.now();
    const findings = await (await import('./findings.ts')).readFindings(subject, listing);
    return cache?.readAndKeep(key, fingerprint, () => findings, startedAt) ?? findings;
  }
}
