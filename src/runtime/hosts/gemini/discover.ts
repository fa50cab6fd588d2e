import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { valueAt } from '../../key-path.ts';
import { type Discovery, type FoundSkill, foundSkill, type Metadata, type Root } from '../../model/skill.ts';
import { joinFindings, readSkills } from '../../skills/read-skills.ts';
import { mayExist, searchRoot } from '../../skills/root-search.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import type { SkillFile } from '../../skills/walk.ts';
import { startFolderOf } from '../start-folder.ts';
import { builtInFolderOf, builtInSkills } from './built-in.ts';
import type { DiscoveryOwn } from './own.ts';
import { LABEL, settingsPlaces, trustFileOf } from './places.ts';
import { type Place, placesOf } from './roots.ts';
import { walk } from './walk.ts';

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  // These decide which roots are read, so a change to one calls for a new scan.
  scanner.tryLstat(trustFileOf(env));
  for (const place of settingsPlaces(env)) scanner.tryStat(place.path);
  const notes: string[] = [];
  const places = placesOf(env, (file) => scanner.tryStat(file), notes);
  const found: Discovery[] = [];
  // All the roots first, since only the first folders that a scan looks at are watched.
  for (const place of places.filter(({ root }) => mayExist(scanner, root)))
    found.push(await scanRoot(env, scanner, place, depth));
  const builtInFolder = builtInFolderOf(env);
  const own: DiscoveryOwn = { isInstalled: builtInFolder !== undefined, notes };
  return { ...joinFindings([...found, { skills: builtInSkills(builtInFolder), unseen: [], diagnostics: [] }]), own };
}

async function scanRoot(
  env: Environment,
  scanner: Scanner,
  { root, bar }: Place,
  depth: ScanDepth,
): Promise<Discovery> {
  const walked = await searchRoot(scanner, LABEL, root, (listings) => walk(scanner, listings, root.path));
  if ('code' in walked) return { skills: [], unseen: [], diagnostics: [walked] };
  function skillOf(file: SkillFile, metadata: Metadata): FoundSkill | undefined {
    const skill = foundSkill(root, file, metadata.name || path.basename(path.dirname(file.path)), metadata);
    if (!bar) return root.scope === 'extension' ? withPathsFilledIn(env, root, skill) : skill;
    strays.push({ id: skill.id, path: skill.path, ...bar });
    return undefined;
  }
  const { files, strays } = walked;
  return readSkills(scanner, depth, {
    host: LABEL,
    root,
    files,
    strays,
    reader: () => import('./metadata.ts'),
    skillOf,
  });
}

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
