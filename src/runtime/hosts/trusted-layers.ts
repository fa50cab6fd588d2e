// Settings in an administrator's, a user's and a project's JSON file, of which the project's counts only in a folder that
// trustedFolders.json trusts. Gemini CLI keeps them so, and so do the agents that descend from it.
import path from 'node:path';
import { resolveLinks, resolveStartFolder, resolveVariablePath } from '../disk/files.ts';
import { type Environment, isInside } from '../model/environment.ts';
import { refuse } from '../model/result.ts';
import type { UnseenProblem } from '../model/skill.ts';
import type { JsonLayer } from '../settings/json-layers.ts';
import type { SettingsFile } from '../settings/store.ts';

/** The layers that skilltop writes. */
export const LAYERS = ['user', 'project'] as const;

interface Places {
  /** The name of the agent's folder in a project, such as `.gemini`. */
  name: string;
  /** The start of the names of the variables that move the system files. */
  prefix: string;
  /** The administrator's folder on each system. That of Linux serves the others. */
  system: Partial<Record<NodeJS.Platform, string>> & { linux: string };
  user: string;
  project: string | undefined;
}

/** From the lowest layer to the one that wins. */
export function findLayerFiles(env: Environment, { name, prefix, system, user, project }: Places): SettingsFile[] {
  // A throwaway home has its own, so that the machine's settings do not bear on it.
  const folder = env.isThrowaway ? path.join(env.home, `${name}-system`) : (system[env.platform] ?? system.linux);
  const overrides = resolveVariablePath(env, `${prefix}_SYSTEM_SETTINGS_PATH`) ?? path.join(folder, 'settings.json');
  const defaults =
    resolveVariablePath(env, `${prefix}_SYSTEM_DEFAULTS_PATH`) ??
    path.join(path.dirname(overrides), 'system-defaults.json');
  return [
    { layer: 'system', path: defaults },
    { layer: 'user', path: path.join(user, 'settings.json') },
    ...(project ? [{ layer: 'project', path: path.join(project, name, 'settings.json'), project }] : []),
    { layer: 'system', path: overrides },
  ];
}

/** The project is the start folder, unless that is the home folder. The agent never looks above it. */
export function findProjectBesides(env: Environment, home: string): string | undefined {
  const start = resolveStartFolder(env);
  return env.project === undefined || start === resolveLinks(home) ? undefined : start;
}

export const TRUST_LEVELS: readonly unknown[] = ['TRUST_FOLDER', 'TRUST_PARENT', 'DO_NOT_TRUST'];

/** The rules of a trustedFolders.json that cover the start folder. Agents differ in which of them decides. */
export function findTrustRules(env: Environment, document: Record<string, unknown>) {
  const start = resolveStartFolder(env);
  const comparable = (folder: string) => (['darwin', 'win32'].includes(env.platform) ? folder.toLowerCase() : folder);
  return Object.entries(document).flatMap(([written, level]) => {
    const folder = path.resolve(start, written);
    const covered = resolveLinks(level === 'TRUST_PARENT' ? path.dirname(folder) : folder);
    const applies = TRUST_LEVELS.includes(level) && isInside(comparable(covered), comparable(start));
    return applies ? { folder, covered, trusts: level !== 'DO_NOT_TRUST' } : [];
  });
}

export const outsideProject = <Layer extends SettingsFile>(layers: readonly Layer[]) =>
  layers.filter(({ layer }) => layer !== 'project');

/** The layers that count, and the refusal to write the project's where that does not. */
export function applyTrust<Values>(all: readonly JsonLayer<Values>[], distrust: UnseenProblem | undefined) {
  const layers = distrust ? outsideProject(all) : all;
  const ignored = distrust && refuse(distrust.code, `${distrust.message} ${distrust.remedy}`, { kind: 'use-layer' });
  return { layers, ignoredLayers: ignored && layers.length < all.length ? { project: ignored } : undefined, distrust };
}

/** The highest layer that sets this. */
export const layerWith = <Values>(layers: readonly JsonLayer<Values>[], key: keyof Values) =>
  layers.findLast(({ values }) => values[key] !== undefined);
