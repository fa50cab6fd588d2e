import path from 'node:path';
import { refusalOf } from '../../changes/settings-edit.ts';
import { type Environment, shortPath } from '../../environment.ts';
import { ok, type Result, refuse } from '../../result.ts';
import { checkSettingsFile } from '../../write-target.ts';
import { configState, howToTrust } from './config-state.ts';
import type { Config, Layer } from './layers.ts';
import { userConfigOf } from './places.ts';

export const checkWritable = (env: Environment, file: string) =>
  checkSettingsFile(file, file === userConfigOf(env) ? undefined : path.dirname(path.dirname(file)));

/** Nothing is written while Codex would refuse any of its config. */
export function writable(env: Environment, config: Config, layer: Layer | undefined): Result<Layer> {
  const state = configState(env, config);
  if (!state.ok && !state.ignored) return refusalOf(state);
  if (!layer) return refuse('no_project', 'There is no project here. Use the user scope.');
  if (!layer.applies) {
    const cause = `Codex passes over ${shortPath(env, layer.path)}, because the project is not trusted.`;
    return refuse('no_effect', `${cause} ${howToTrust(env, config, layer)} Or use the user scope.`);
  }
  const checked = checkWritable(env, layer.path);
  return checked.ok ? ok(layer) : checked;
}
