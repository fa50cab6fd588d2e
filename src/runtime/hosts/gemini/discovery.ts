// Where Gemini CLI looks for skills: in the project, the home folder and its extensions. Two more come with it.
import path from 'node:path';
import { resolveLinks, resolveStartFolder } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import { valueAt } from '../../model/json.ts';
import { builtInSkill, type FoundSkill, type Root, SKILL_FILE } from '../../model/skill.ts';
import type { DiscoveryDescription, HostRoot, Scan } from '../../scan/discovery.ts';
import { type Extension, findInstalledExtensions, inactiveExtension } from '../extensions.ts';
import { findInstalledPackage } from '../installed.ts';
import { layerWith } from '../trusted-layers.ts';
import { EXTENSIONS, findProjectRoots, findSettingsFiles, findUserRoots, LABEL, trustFilePath } from './paths.ts';
import { type GeminiDiscoveryData, type GeminiLayers, readLayers } from './settings.ts';

const BUILT_IN_DESCRIPTION_LENGTHS = { 'antigravity-support': 273, 'skill-creator': 230 };
const PACKAGE = '@google/gemini-cli';
const BUILT_IN_FOLDER = 'bundle/builtin';

interface GeminiRoot extends HostRoot {
  extension?: Extension;
}

export const discovery: DiscoveryDescription<GeminiRoot> = {
  roots: findRoots,
  walk: { depth: 1, dotFolders: 'skip', skippedNames: ['node_modules'], rootFile: 'last' },
  frontmatter: () => import('./metadata.ts'),
  adjustSkills: (root, { env }) => (root.scope === 'extension' ? (skill) => fillInPaths(env, root, skill) : undefined),
  finish({ skills }, { env }, scanned) {
    const extensions = scanned.flatMap(({ root }) => root.extension ?? []);
    const folder = findBuiltInFolder(env);
    const hostData: GeminiDiscoveryData = { isInstalled: folder !== undefined, extensions };
    return { skills: skills.concat(builtInSkills(folder)), hostData };
  },
};

/** The root that wins comes first. */
function findRoots(env: Environment, scan?: Scan): GeminiRoot[] {
  // These files decide which roots are read, so a change to one calls for a new scan.
  scan?.scanner.tryLstat(trustFilePath(env));
  for (const file of findSettingsFiles(env)) scan?.scanner.tryStat(file.path);
  const settings = readLayers(env);
  return [
    ...findProjectRoots(env).map((root) => ({ ...root, problem: settings.distrust })),
    ...findUserRoots(env),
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
function findBuiltInFolder(env: Environment): string | undefined {
  const installed = findInstalledPackage(env, 'gemini', PACKAGE);
  return installed && path.join(installed, BUILT_IN_FOLDER);
}

const builtInSkills = (folder = `/usr/local/lib/node_modules/${PACKAGE}/${BUILT_IN_FOLDER}`): FoundSkill[] =>
  Object.entries(BUILT_IN_DESCRIPTION_LENGTHS).map(([name, length], index) =>
    builtInSkill('gemini', name, index, length + path.join(folder, name, SKILL_FILE).length),
  );

const MANIFEST = 'gemini-extension.json';

function matchesPattern(pattern: string, source: string): boolean {
  try {
    return new RegExp(pattern).test(source);
  } catch {
    return false;
  }
}

/** The name of the setting that forbids an extension from this source, if one does. */
function forbiddenBy({ layers }: GeminiLayers, type: unknown, source: unknown): string | undefined {
  const allowed = layerWith(layers, 'allowedExtensions')?.values.allowedExtensions ?? [];
  const isAllowed = (pattern: string) => typeof source === 'string' && matchesPattern(pattern, resolveLinks(source));
  if (allowed.length > 0) return allowed.some(isAllowed) ? undefined : 'security.allowedExtensions';
  const isRemote = type === 'git' || type === 'github-release';
  return isRemote && layerWith(layers, 'blocksGitExtensions')?.values.blocksGitExtensions
    ? 'security.blockGitExtensions'
    : undefined;
}

const BAD_MANIFEST = inactiveExtension(
  LABEL,
  `${MANIFEST} must be JSON, with a version and a name of letters, digits and dashes`,
  'Correct that file, or install the extension again.',
);

/** The root of each extension, the winning one first. One that Gemini CLI cannot load has a problem that says why. */
function findExtensionRoots(env: Environment, settings: GeminiLayers, scan?: Scan): GeminiRoot[] {
  const installed = findInstalledExtensions(EXTENSIONS, env, scan).reverse();
  return installed.map(({ key, folderName, folder, type, source, read }) => {
    const root = { scope: 'extension', source: key, path: path.join(folder, 'skills') };
    const manifest = read(MANIFEST);
    const name = String(valueAt(manifest, ['name']) ?? '');
    const version = valueAt(manifest, ['version']);
    const setting = forbiddenBy(settings, type, source);
    const isValid = /^[a-z\d-]+$/i.test(name) && version;
    const problem = setting
      ? inactiveExtension(LABEL, `${setting} forbids it`, 'Change that setting.')
      : isValid
        ? undefined
        : BAD_MANIFEST;
    const extension: Extension = {
      key,
      name: name || folderName,
      version: version ? String(version) : undefined,
      path: folder,
      problem: problem?.message,
    };
    return { ...root, problem, extension };
  });
}
