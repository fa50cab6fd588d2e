// Where Gemini CLI looks for skills, and the two that come with it.
import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { realOrSame, resolveStartFolder } from '../../files.ts';
import { valueAt } from '../../key-path.ts';
import { builtInSkill, type FoundSkill, type Root, SKILL_FILE } from '../../model/skill.ts';
import type { DiscoveryDescription, HostRoot, Scan } from '../../skills/discovery.ts';
import { findExtensionRoots } from './extensions.ts';
import type { DiscoveryOwn } from './own.ts';
import { projectRoots, settingsPlaces, trustFileOf, userRoots } from './places.ts';
import { readLayers } from './settings.ts';

const BUILT_IN_DESCRIPTION_LENGTHS = { 'antigravity-support': 273, 'skill-creator': 230 };
const BUILT_IN_FOLDER = 'node_modules/@google/gemini-cli/bundle/builtin';

export const discovery: DiscoveryDescription = {
  roots: findRoots,
  walk: { depth: 1, dotFolders: 'skip', skippedNames: ['node_modules'], rootFile: 'last' },
  frontmatter: () => import('./metadata.ts'),
  adjustSkills: (root, { env }) => (root.scope === 'extension' ? (skill) => fillInPaths(env, root, skill) : undefined),
  finish({ skills }, { env }) {
    const folder = findBuiltInFolder(env);
    const own: DiscoveryOwn = { isInstalled: folder !== undefined };
    return { skills: skills.concat(builtInSkills(folder)), own };
  },
};

/** The one that wins comes first. */
function findRoots(env: Environment, scan?: Scan): HostRoot[] {
  // These files decide which roots are read, so a change to one calls for a new scan.
  scan?.scanner.tryLstat(trustFileOf(env));
  for (const file of settingsPlaces(env)) scan?.scanner.tryStat(file.path);
  const settings = readLayers(env);
  return [
    ...projectRoots(env).map((root) => ({ ...root, problem: settings.distrust })),
    ...userRoots(env),
    ...findExtensionRoots(env, settings, scan),
  ];
}

/** The description of an extension's skill may hold variables such as `${extensionPath}`. */
function fillInPaths(env: Environment, root: Root, skill: FoundSkill): FoundSkill {
  if (!skill.description.includes('${')) return skill;
  const paths = {
    extensionPath: path.dirname(root.path),
    workspacePath: resolveStartFolder(env),
    pathSeparator: path.sep,
    '/': path.sep,
  };
  const description = skill.description.replace(/\$\{([\w/]+)\}/g, (written, key) =>
    String(valueAt(paths, [key]) ?? written),
  );
  return { ...skill, description };
}

/** A catalog entry holds its skill's path, so its cost depends on where the `gemini` on the PATH is installed. */
function findBuiltInFolder({ variables }: Environment): string | undefined {
  for (const folder of variables.PATH?.split(path.delimiter) ?? []) {
    const command = path.resolve(folder, 'gemini');
    if (!fs.existsSync(command)) continue;
    const candidates = [path.join(realOrSame(command), '..', 'builtin'), path.resolve(folder, BUILT_IN_FOLDER)];
    return candidates.find((candidate) => fs.existsSync(candidate));
  }
  return undefined;
}

const builtInSkills = (folder = `/usr/local/lib/${BUILT_IN_FOLDER}`): FoundSkill[] =>
  Object.entries(BUILT_IN_DESCRIPTION_LENGTHS).map(([name, length], index) =>
    builtInSkill('gemini', name, index, length + path.join(folder, name, SKILL_FILE).length),
  );
