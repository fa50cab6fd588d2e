import path from 'node:path';
import type { Discovery, FoundFile, FoundSkill, Metadata, Root } from '../model/skill.ts';
import { MetadataCache, type Reader } from './file-table.ts';
import type { ScanDepth, Scanner } from './scanner.ts';
import { labelled, type SkippedFile, unreadable } from './unseen.ts';

export interface RootFindings extends Discovery {
  skills: FoundSkill[];
}

interface RootReading<File, Reading> {
  host: string;
  root: Root;
  files: readonly File[];
  /** What the walk passed over. `skillOf` may add to it. */
  strays: SkippedFile[];
  reader(): Promise<Reader<Reading>>;
  /** Nothing for a file that proves to be no skill. */
  skillOf(file: File, reading: Reading): FoundSkill | undefined | Promise<FoundSkill | undefined>;
  /** What counts as the name and description of a file that the host passes over. */
  strayLabels?(reading: Reading): Metadata;
  /** Where `key` is not unique in the root. */
  cacheKey?: 'path';
}

/** Reads the files that a walk found, through the cache. */
export async function readSkills<File extends FoundFile, Reading extends Metadata>(
  scanner: Scanner,
  depth: ScanDepth,
  { host, root, files, strays, reader, skillOf, strayLabels, cacheKey }: RootReading<File, Reading>,
): Promise<RootFindings> {
  const table = `${host} ${root.source} ${root.path}`;
  const cache = new MetadataCache(scanner, `frontmatter ${table}`, reader);
  const skills: FoundSkill[] = [];
  for (const file of files) {
    const key = cacheKey ? file.path : file.key;
    try {
      const made = skillOf(
        file,
        cache.known(key, file.fingerprint) ?? (await cache.read(key, file.fingerprint, file.path)),
      );
      // Ten thousand awaits would show.
      const skill = made instanceof Promise ? await made : made;
      if (skill) skills.push(skill);
    } catch (error) {
      strays.push(unreadable(host, path.basename(file.key), file.path, error));
    }
  }
  await cache.save();
  if (depth === 'full') await (await import('./content.ts')).addWholeFileFindings(scanner, `bodies ${table}`, skills);
  if (strays.length === 0) return { skills, unseen: [], diagnostics: [] };

  // A full scan may find more of them, and a table forgets what a scan did not use.
  const labels = new MetadataCache(scanner, `${depth} strays ${table}`, reader);
  const unseen = await labelled(strays, root, (file) =>
    labels.ofFile(file).then((reading) => strayLabels?.(reading) ?? reading),
  );
  await labels.save();
  return { skills, unseen, diagnostics: [] };
}

export const joinFindings = (all: readonly Discovery[]): RootFindings => ({
  // `flatMap` copies one at a time.
  skills: ([] as FoundSkill[]).concat(...all.map(({ skills }) => skills)),
  unseen: all.flatMap(({ unseen }) => unseen),
  diagnostics: all.flatMap(({ diagnostics }) => diagnostics),
});
