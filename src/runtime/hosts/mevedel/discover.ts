import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { LIMITS } from '../../limits.ts';
import { errorMessage } from '../../result.ts';
import { MetadataCache } from '../../skills/metadata-cache.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { labelled, unreadable } from '../../skills/strays.ts';
import type { Diagnostic, Discovery, FoundSkill, Hint, Metadata, Root } from '../../skills/types.ts';
import { formatNumber } from '../../wording.ts';
import type { Listing } from './listing.ts';
import { giveCanonicalNames } from './names.ts';
import { LABEL, rootsOf } from './places.ts';
import { type SkillFile, type Walk, walk } from './walk.ts';

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  // All the roots first, since only the first folders that a scan looks at are watched.
  const roots = rootsOf(env).filter((root) => mayExist(scanner, root));
  const found: Discovery[] = [];
  for (const root of roots) found.push(await scanRoot(scanner, root, depth));
  const skills = ([] as FoundSkill[]).concat(...found.map(({ skills }) => skills));
  giveCanonicalNames(skills);
  return {
    skills,
    unseen: found.flatMap(({ unseen }) => unseen),
    diagnostics: found.flatMap(({ diagnostics }) => diagnostics),
  };
}

function mayExist(scanner: Scanner, root: Root): boolean {
  try {
    return scanner.stat(root.path) !== undefined;
  } catch {
    // The walk meets the same failure, and reports it.
    return true;
  }
}

async function scanRoot(scanner: Scanner, root: Root, depth: ScanDepth): Promise<Discovery> {
  const walked = await searchRoot(scanner, root);
  if ('reason' in walked) return { skills: [], unseen: [], diagnostics: [walked] };
  const { files, strays, stoppedAt } = walked;

  const cache = new MetadataCache(scanner, `mevedel frontmatter ${root.path}`, () => import('./metadata.ts'));
  const skills: FoundSkill[] = [];
  for (const file of files) {
    const { key, fingerprint } = file;
    try {
      skills.push(
        skillOf(root, file, cache.known(key, fingerprint) ?? (await cache.read(key, fingerprint, file.path))),
      );
    } catch (error) {
      strays.push(unreadable(LABEL, path.basename(key), file.path, error));
    }
  }
  const unseen = await labelled(strays, root, async (file) => ownLabels(await cache.ofFile(file)));
  await cache.save();
  if (depth === 'full') {
    const { addWholeFileFindings } = await import('../../skills/whole-file.ts');
    await addWholeFileFindings(scanner, `mevedel bodies ${root.path}`, skills);
  }
  return { skills, unseen, diagnostics: stoppedAt ? [tooManyFolders(root, stoppedAt)] : [] };
}

async function searchRoot(scanner: Scanner, root: Root): Promise<Walk | Diagnostic> {
  const unusable = (reason: Diagnostic['reason'], cause: string, remedy: string): Diagnostic => ({
    ...root,
    reason,
    message: `No skill in this root is read: ${cause}.`,
    remedy,
  });
  const target = scanner.glance(root.path);
  if (target && !target.isDirectory())
    return unusable('blocked_path', 'it is not a folder', 'Replace it with a folder.');
  if (!target && scanner.peek(root.path)?.isSymbolicLink())
    return unusable('blocked_path', 'it is a link that leads nowhere', 'Point it at a folder, or remove it.');
  const listings = scanner.table<Listing>(`mevedel folders ${root.path}`);
  try {
    return walk(scanner, listings, root.path);
  } catch (error) {
    return unusable(
      'read_failed',
      errorMessage(error),
      'Check that each part of its path is a folder that you may read.',
    );
  } finally {
    await listings.save();
  }
}

const tooManyFolders = (root: Root, stoppedAt: string): Diagnostic => ({
  ...root,
  reason: 'read_failed',
  message: `This root has more than the ${formatNumber(LIMITS.foldersPerRoot)} folders that skilltop searches. Skills from ${path.relative(root.path, stoppedAt)} onwards are missing here.`,
  remedy:
    'mevedel has no such limit, so its catalog may differ. Move large folders, or links to them, out of the root.',
});

/** Any README has a first paragraph, so that is no sign of a skill. */
const ownLabels = (metadata: Metadata): Metadata =>
  metadata.hints.some(({ code }) => code === 'description_from_body')
    ? { ...metadata, name: '', description: '' }
    : metadata;

const nestedIn = (parentRef: string): Hint => ({
  code: 'nested_skill',
  message: `It lies inside the skill ${parentRef}, and mevedel counts it as a skill of its own.`,
});

function skillOf({ scope, source }: Root, file: SkillFile, metadata: Metadata): FoundSkill {
  const { parent } = file;
  return {
    ref: `${scope}:${source}:${file.key}`,
    id: metadata.name,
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
    hints: parent === undefined ? metadata.hints : [...metadata.hints, nestedIn(`${scope}:${source}:${parent}`)],
    traits: metadata.traits,
  };
}
