import fs from 'node:fs';
import { briefPath, type Environment } from '../../environment.ts';
import { realOrSame, statOrNothing } from '../../files.ts';
import { valueAt } from '../../key-path.ts';
import type { UnseenProblem } from '../../model/skill.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { ancestorsOf } from '../start-folder.ts';
import { type SettingsPlace, settingsPlaces, trustFileOf } from './places.ts';
import { expanded, faultOf, readSettingsFile, type SettingsFault } from './settings-file.ts';
import { distrustOf, NOT_YET_TRUSTED } from './trust.ts';

export const DISABLED = ['skills', 'disabled'] as const;

/** What skills need of one file. Nothing else is kept, since settings hold secrets. */
interface Values {
  /** The names in `skills.disabled`, as `switchName` gives them. */
  disabled: ReadonlySet<string>;
  enabled?: boolean;
  model?: string;
  checksTrust?: boolean;
  allowedExtensions?: readonly string[];
  blocksGitExtensions?: boolean;
}

export interface Layer extends SettingsPlace, Values {
  shown: string;
  fault?: SettingsFault;
}

export interface Settings {
  /** Those that count, lowest first. */
  layers: readonly Layer[];
  model?: string;
  distrust?: UnseenProblem;
  fault?: SettingsFault;
  /** System files that Gemini CLI passes over. */
  insecure: readonly string[];
}

/** Letter case does not count in a switch. */
export const switchName = (name: string) => name.toLowerCase();

/** The highest layer that sets this. */
export const setterOf = (layers: readonly Layer[], key: keyof Values) =>
  layers.findLast((layer) => layer[key] !== undefined);

function valuesOf(env: Environment, document: unknown): Result<Values> {
  const text = (...path: string[]) => {
    const value = valueAt(document, path);
    return value === undefined ? undefined : expanded(env, String(value ?? '')).trim();
  };
  const flag = (...path: string[]) => {
    const value = text(...path);
    return value ? !/^(false|0)$/i.test(value) : undefined;
  };
  const list = valueAt(document, DISABLED);
  const names = list === undefined ? [] : [list].flat();
  if (!names.every((name) => typeof name === 'string'))
    return refuse('invalid_settings', 'skills.disabled must be a list of names in quotes');
  const allowed = valueAt(document, ['security', 'allowedExtensions']);
  return ok({
    disabled: new Set(names.map((name) => switchName(expanded(env, name)))),
    enabled: flag('skills', 'enabled'),
    model: text('model', 'name'),
    checksTrust: flag('security', 'folderTrust', 'enabled'),
    allowedExtensions: Array.isArray(allowed) ? allowed.map((pattern) => expanded(env, String(pattern))) : undefined,
    blocksGitExtensions: flag('security', 'blockGitExtensions'),
  });
}

function readLayer(env: Environment, place: SettingsPlace): Layer {
  const shown = briefPath(env, place.path);
  const read = readSettingsFile(place.path);
  const values = read.ok ? valuesOf(env, read.value.document) : read;
  return {
    ...place,
    shown,
    ...(values.ok ? values.value : { disabled: new Set(), fault: faultOf(env, place.path, values) }),
  };
}

const WRITABLE_BY_OTHERS = 0o022;

/** A system file counts only if no one but root can change it, or any folder on the way to it. */
function isInsecure({ platform }: Environment, { layer, path }: SettingsPlace): boolean {
  if (layer !== 'system' || platform === 'win32' || !fs.existsSync(path)) return false;
  return [path, realOrSame(path)].flatMap(ancestorsOf).some((place) => {
    const stats = statOrNothing(place, fs.statSync);
    return stats?.uid !== 0 || (stats.mode & WRITABLE_BY_OTHERS) !== 0;
  });
}

export function readSettings(env: Environment): Settings {
  const places = settingsPlaces(env);
  const insecure = places.filter((place) => isInsecure(env, place));
  const all = places.filter((place) => !insecure.includes(place)).map((place) => readLayer(env, place));
  const outside = all.filter(({ layer }) => layer !== 'project');
  const trust = distrustOf(env, setterOf(outside, 'checksTrust')?.checksTrust ?? true);
  const distrust = trust.ok ? trust.value : NOT_YET_TRUSTED;
  const layers = distrust ? outside : all;
  return {
    layers,
    model: env.variables.GEMINI_MODEL?.trim() || setterOf(layers, 'model')?.model || undefined,
    distrust,
    // Even an untrusted project's file must be JSON.
    fault: all.find(({ fault }) => fault)?.fault ?? (trust.ok ? undefined : faultOf(env, trustFileOf(env), trust)),
    insecure: insecure.map(({ path }) => path),
  };
}

/** The layer whose `skills.enabled` turns all skills off. */
export function allOffIn({ layers }: Settings): Layer | undefined {
  const setter = setterOf(layers, 'enabled');
  return setter?.enabled ? undefined : setter;
}

/** The lists add up: no file can bring back what another disables. */
export function listersOf({ layers }: Settings, name: string): Layer[] {
  const wanted = switchName(name);
  return layers.filter(({ disabled }) => disabled.has(wanted));
}
