import path from 'node:path';
import { valueAt } from '../../changes/key-path.ts';
import type { Environment } from '../../environment.ts';
import { MetadataCache } from '../../skills/metadata-cache.ts';
import { mayExist, searchRoot } from '../../skills/root-search.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { labelled, unreadable } from '../../skills/strays.ts';
import type { Discovery, FoundSkill, Metadata, Root } from '../../skills/types.ts';
import type { SkillFile } from '../../skills/walk.ts';
import { startFolderOf } from '../start-folder.ts';
import { builtInFolderOf, builtInSkills } from './built-in.ts';
import { type DiscoveryOwn, WIDE_ENCODING } from './own.ts';
import { LABEL, settingsPlaces, trustFileOf } from './places.ts';
import { type Place, placesOf } from './roots.ts';
import { walk } from './walk.ts';

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  // These decide which roots are read, so a change to one calls for a new scan.
  scanner.peek(trustFileOf(env));
  for (const place of settingsPlaces(env)) scanner.glance(place.path);
  const notes: string[] = [];
  const places = placesOf(env, (file) => scanner.glance(file), notes);
  const found: Discovery[] = [];
  // All the roots first, since only the first folders that a scan looks at are watched.
  for (const place of places.filter(({ root }) => mayExist(scanner, root)))
    found.push(await scanRoot(env, scanner, place, depth));
  const builtInFolder = builtInFolderOf(env);
  const own: DiscoveryOwn = { isInstalled: builtInFolder !== undefined, notes };
  return {
    skills: ([] as FoundSkill[]).concat(...found.map(({ skills }) => skills), builtInSkills(builtInFolder)),
    unseen: found.flatMap(({ unseen }) => unseen),
    diagnostics: found.flatMap(({ diagnostics }) => diagnostics),
    own,
  };
}

async function scanRoot(
  env: Environment,
  scanner: Scanner,
  { root, bar }: Place,
  depth: ScanDepth,
): Promise<Discovery> {
  const walked = await searchRoot(scanner, LABEL, root, (listings) => walk(scanner, listings, root.path));
  if ('reason' in walked) return { skills: [], unseen: [], diagnostics: [walked] };
  const { files, strays } = walked;
  const cache = new MetadataCache(scanner, `${LABEL} frontmatter ${root.path}`, () => import('./metadata.ts'));
  const skills: FoundSkill[] = [];
  for (const file of files) {
    const { key, fingerprint } = file;
    try {
      const skill = skillOf(
        root,
        file,
        cache.known(key, fingerprint) ?? (await cache.read(key, fingerprint, file.path)),
      );
      if (bar) strays.push({ id: skill.id, path: skill.path, ...bar });
      else skills.push(root.scope === 'extension' ? withPathsFilledIn(env, root, skill) : skill);
    } catch (error) {
      strays.push(unreadable(LABEL, key, file.path, error));
    }
  }
  const unseen = await labelled(strays, root, (file) => cache.ofFile(file));
  await cache.save();
  if (depth === 'full') {
    const { addWholeFileFindings } = await import('../../skills/whole-file.ts');
    const inUtf8 = skills.filter(({ hints }) => !hints.some(({ code }) => code === WIDE_ENCODING));
    await addWholeFileFindings(scanner, `${LABEL} bodies ${root.path}`, inUtf8);
  }
  return { skills, unseen, diagnostics: [] };
}

const skillOf = ({ scope, source }: Root, file: SkillFile, metadata: Metadata): FoundSkill => ({
  ref: `${scope}:${source}:${file.key}`,
  id: metadata.name || path.basename(path.dirname(file.path)),
  scope,
  source,
  path: file.path,
  realPath: file.realPath,
  fingerprint: file.fingerprint,
  ...metadata,
});

/** An extension's skill may name these. */
function withPathsFilledIn(env: Environment, root: Root, skill: FoundSkill): FoundSkill {
  if (!skill.description.includes('${')) return skill;
  const paths = {
    extensionPath: path.dirname(root.path),
    workspacePath: startFolderOf(env),
    pathSeparator: path.sep,
    '/': path.sep,
  };
  const description = skill.description.replace(/\$\{([\w/]+)\}/g, (written, key) =>
    String(valueAt(paths, [key]) ?? written),
  );
  return { ...skill, description };
}
