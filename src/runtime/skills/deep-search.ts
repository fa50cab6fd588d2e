import path from 'node:path';
import { LIMITS } from '../limits.ts';
import { formatNumber } from '../wording.ts';
import { MetadataCache, type Reader } from './metadata-cache.ts';
import { mayExist, nestedIn, searchRoot } from './root-search.ts';
import type { ScanDepth, Scanner } from './scanner.ts';
import { labelled, unreadable } from './strays.ts';
import type { Diagnostic, Discovery, FoundSkill, Metadata, Root } from './types.ts';
import { type SkillFile, type WalkRules, walk } from './walk.ts';

export interface DeepRules extends WalkRules {
  reader(): Promise<Reader>;
  /** What counts as the name and description of a file that the host passes over. */
  strayLabels?(metadata: Metadata): Metadata;
}

/** The discovery of a host that takes every SKILL.md below its roots, at any depth and through any link. */
export async function searchDeeply(
  scanner: Scanner,
  roots: readonly Root[],
  depth: ScanDepth,
  rulesFor: (root: Root) => DeepRules,
): Promise<Discovery & { skills: FoundSkill[] }> {
  // All the roots first, since only the first folders that a scan looks at are watched.
  const present = roots.filter((root) => mayExist(scanner, root));
  const found: Discovery[] = [];
  for (const root of present) found.push(await scanRoot(scanner, root, depth, rulesFor(root)));
  return {
    skills: ([] as FoundSkill[]).concat(...found.map(({ skills }) => skills)),
    unseen: found.flatMap(({ unseen }) => unseen),
    diagnostics: found.flatMap(({ diagnostics }) => diagnostics),
  };
}

async function scanRoot(scanner: Scanner, root: Root, depth: ScanDepth, rules: DeepRules): Promise<Discovery> {
  const { host, reader, strayLabels = (metadata) => metadata } = rules;
  const walked = await searchRoot(scanner, host, root, (listings) => walk(scanner, listings, root.path, rules));
  if ('reason' in walked) return { skills: [], unseen: [], diagnostics: [walked] };
  const { files, strays, stoppedAt } = walked;

  const cache = new MetadataCache(scanner, `${host} frontmatter ${root.path}`, reader);
  const skills: FoundSkill[] = [];
  for (const file of files) {
    const { key, fingerprint } = file;
    try {
      const metadata = cache.known(key, fingerprint) ?? (await cache.read(key, fingerprint, file.path));
      skills.push(skillOf(host, root, file, metadata));
    } catch (error) {
      strays.push(unreadable(host, path.basename(key), file.path, error));
    }
  }
  const unseen = await labelled(strays, root, async (file) => strayLabels(await cache.ofFile(file)));
  await cache.save();
  if (depth === 'full') {
    const { addWholeFileFindings } = await import('./whole-file.ts');
    await addWholeFileFindings(scanner, `${host} bodies ${root.path}`, skills);
  }
  return { skills, unseen, diagnostics: stoppedAt ? [tooManyFolders(host, root, stoppedAt)] : [] };
}

const tooManyFolders = (host: string, root: Root, stoppedAt: string): Diagnostic => ({
  ...root,
  reason: 'read_failed',
  message: `This root has more than the ${formatNumber(LIMITS.foldersPerRoot)} folders that skilltop searches. Skills from ${path.relative(root.path, stoppedAt)} onwards are missing here.`,
  remedy: `${host} has no such limit, so its catalog may differ. Move large folders, or links to them, out of the root.`,
});

function skillOf(host: string, { scope, source }: Root, file: SkillFile, metadata: Metadata): FoundSkill {
  const { parent } = file;
  return {
    ref: `${scope}:${source}:${file.key}`,
    id: metadata.name || path.basename(path.dirname(file.path)),
    name: metadata.name,
    description: metadata.description,
    scope,
    source,
    path: file.path,
    realPath: file.realPath,
    fingerprint: file.fingerprint,
    valid: metadata.valid,
    declaredTools: metadata.declaredTools,
    requiredTools: metadata.requiredTools,
    requiredCapabilities: metadata.requiredCapabilities,
    issues: metadata.issues,
    hints: parent === undefined ? metadata.hints : [...metadata.hints, nestedIn(host, `${scope}:${source}:${parent}`)],
    traits: metadata.traits,
  };
}
