import { type Environment, shortPath } from '../../environment.ts';
import { type KeyPath, valueAt } from '../../key-path.ts';
import type { SettingsState } from '../../model/skill.ts';
import { lineOfKey, spellKey } from '../../settings/toml.ts';
import type { ConfigFault } from './config-file.ts';
import { type ShapeFault, shapeFaults } from './config-shape.ts';
import { type Config, howToTrust, type Layer, layerWith, mergedValue } from './layers.ts';
import { RULES_KEY } from './rules.ts';
import { KEYS, TUNING_KEYS } from './settings.ts';

const keyOnLine = ({ text }: Layer, key: KeyPath) => `${spellKey(key)} on line ${lineOfKey(text, key)}`;

/** Codex checks the merged settings, so a wrong value that a higher layer replaces does no harm. */
function faultIn(layer: Layer, { layers }: Config): ConfigFault | undefined {
  const counts = ({ path }: ShapeFault) =>
    path[0] === 'profile' ? layer.name !== 'project' : path[1] === 'config' || layerWith(layers, path) === layer;
  const fault = shapeFaults(layer.table).find(counts);
  return (
    layer.unreadable ??
    (fault && {
      reason: 'invalid_setting',
      problem: `${keyOnLine(layer, fault.path)} ${fault.problem}`,
      line: lineOfKey(layer.text, fault.path),
    })
  );
}

export function configState(env: Environment, config: Config): SettingsState {
  const present = config.layers.filter(({ bytes, unreadable }) => bytes ?? unreadable);
  for (const layer of present.filter(({ applies }) => applies)) {
    const fault = faultIn(layer, config);
    if (!fault) continue;
    return {
      ok: false,
      path: layer.path,
      reason: fault.reason,
      line: fault.line,
      message: `Codex does not start with ${shortPath(env, layer.path)}: ${fault.problem}.`,
      remedy: 'Mend the file. skilltop does not overwrite it.',
    };
  }
  for (const layer of present.filter(({ applies }) => !applies)) {
    const keys = [...Object.values(TUNING_KEYS), ...Object.values(KEYS), ['plugins']];
    const key = keys.find((key) => valueAt(layer.table, key) !== undefined);
    const loss = layer.unreadable
      ? `Also, ${layer.unreadable.problem}`
      : key && `${keyOnLine(layer, key)} has no effect`;
    if (!loss) continue;
    return {
      ok: false,
      ignored: true,
      path: layer.path,
      reason: 'untrusted_project',
      line: layer.unreadable ? layer.unreadable.line : key && lineOfKey(layer.text, key),
      message: `Codex passes over ${shortPath(env, layer.path)}, because the project is not trusted. ${loss}.`,
      remedy: howToTrust(env, config, layer),
    };
  }
  return { ok: true };
}

/** Settings that do less than they seem to, or that skilltop does not follow. */
export function configNotes(env: Environment, { layers, user }: Config): string[] {
  const notes = layers
    .filter((layer) => layer !== user && valueAt(layer.table, RULES_KEY) !== undefined)
    .map(
      (layer) =>
        `${keyOnLine(layer, RULES_KEY)} of ${shortPath(env, layer.path)} has no effect: Codex takes these rules only from ${shortPath(env, user.path)}.`,
    );
  if (mergedValue(layers, ['features', 'compress_skill_paths']) === true)
    notes.push('features.compress_skill_paths is on, which skilltop does not follow. The real entries are shorter.');
  if (mergedValue(layers, ['model_catalog_json']) !== undefined)
    notes.push('skilltop does not read model_catalog_json. If it gives your model another window, name that window.');
  return notes;
}
