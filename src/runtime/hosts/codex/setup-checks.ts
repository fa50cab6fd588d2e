// What the doctor asks of Codex beyond its skills: whether each plugin's manifest leads to them, and which names and
// paths the rules hold.

import path from 'node:path';
import { tryStat } from '../../disk/files.ts';
import { isInside } from '../../model/environment.ts';
import type { PlacedProblem, SetupChecks } from '../../model/host.ts';
import { MANIFEST_FOLDERS, type Manifest, readManifest } from './manifest.ts';
import { listPlugins } from './plugins.ts';
import { isUsablePath, skillFoldersOf } from './roots.ts';
import { anyVersion } from './rules.ts';
import { settingsOf } from './types.ts';

function checkDeclaredPaths(
  folder: string,
  manifest: Manifest,
  isReported?: (given: string) => unknown,
): PlacedProblem[] {
  const searched = skillFoldersOf(folder, manifest);
  return manifest.skills.flatMap((given) => {
    const target = path.resolve(folder, given);
    const stats = tryStat(target);
    let cause: string | undefined;
    // Generated manifests name the usual folder whether or not there are skills, and nothing is lost.
    if (!stats) cause = target === path.join(folder, 'skills') ? undefined : 'is not there';
    else if (!stats.isDirectory()) cause = 'is a file, and Codex takes only folders';
    else if (!isUsablePath(given) && !searched.some((root) => isInside(root, target)))
      cause = 'Codex ignores, since it takes only ./ and a folder inside the plugin';
    if (!cause || isReported?.(given)) return [];
    const message = `The plugin names ${given} under "skills", which ${cause}.`;
    return {
      code: 'wrong_plugin_path',
      severity: 'warning',
      path: manifest.file,
      message,
      remedy: 'Correct the path.',
    };
  });
}

export const setupChecks: SetupChecks = {
  async pluginAt(_, folder) {
    const manifest = readManifest(folder);
    // Codex reads other agents' manifests too, but those were not written for it.
    if (!manifest?.isPortable && !manifest?.file.startsWith(path.join(folder, MANIFEST_FOLDERS[0] as string)))
      return [];
    if (!manifest.fault) return checkDeclaredPaths(folder, manifest);
    const message = `Codex loads nothing of this plugin: ${manifest.fault}.`;
    return [{ code: 'invalid_manifest', severity: 'error', path: manifest.file, message }];
  },
  installedPlugins: (_, inventory) =>
    listPlugins(settingsOf(inventory)).flatMap(({ path: folder, enabled, problem }) => {
      const manifest = enabled && !problem && readManifest(folder);
      if (!manifest) return [];
      // The scan has reported each root that is a file.
      const isReported = (given: string) => isUsablePath(given) && tryStat(path.resolve(folder, given))?.isFile();
      return checkDeclaredPaths(folder, manifest, isReported);
    }),
  rules(inventory) {
    const { rules, userFile } = settingsOf(inventory);
    // A rule that has lapsed with a plugin's version has its own finding.
    const inPlugins = new Set(
      inventory.skills.flatMap(({ scope, path }) => (scope === 'plugin' ? anyVersion(path) : [])),
    );
    return rules
      .filter(({ by, subject }) => by && !inPlugins.has(anyVersion(subject)))
      .map(({ by, subject }) => ({ file: userFile.path, key: 'skills.config', name: subject, isPath: by === 'path' }));
  },
};
