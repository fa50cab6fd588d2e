import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { LIMITS } from '../../limits.ts';
import { MetadataCache } from '../../skills/metadata-cache.ts';
import { mayExist, nestedIn, searchRoot } from '../../skills/root-search.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { labelled, unreadable } from '../../skills/strays.ts';
import type { Diagnostic, Discovery, FoundSkill, Metadata, Root } from '../../skills/types.ts';
import { formatNumber } from '../../wording.ts';
import { giveCanonicalNames } from './names.ts';
import { LABEL, rootsOf } from './places.ts';
import { type SkillFile, walk } from './walk.ts';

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

async function scanRoot(scanner: Scanner, root: Root, depth: ScanDepth): Promise<Discovery> {
  const walked = await searchRoot(scanner, LABEL, root, (listings) => walk(scanner, listings, root.path));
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
    hints: parent === undefined ? metadata.hints : [...metadata.hints, nestedIn(LABEL, `${scope}:${source}:${parent}`)],
    traits: metadata.traits,
  };
}
