import fs from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../model/environment.ts';
import type { HostOutline } from '../../model/host.ts';

export const LABEL = 'OpenClaw';

/** A path as OpenClaw takes one from a setting or a variable, or nothing for a blank one. */
export function userPath(env: Environment, written: unknown, home = openClawHome(env)): string | undefined {
  const text = typeof written === 'string' ? written.trim() : '';
  const expanded = text.replace(/^~(?=$|[\\/])/, () => home);
  return text ? path.resolve(env.project ?? env.home, expanded) : undefined;
}

export const openClawHome = (env: Environment): string =>
  userPath(env, env.variables.OPENCLAW_HOME, env.home) ?? env.home;

export const usualStatePath = (env: Environment) => path.join(openClawHome(env), '.openclaw');

export const statePath = (env: Environment) => userPath(env, env.variables.OPENCLAW_STATE_DIR) ?? usualStatePath(env);

export const configPath = (env: Environment) =>
  userPath(env, env.variables.OPENCLAW_CONFIG_PATH) ?? path.join(statePath(env), 'openclaw.json');

/** Holds `skills`, `plugin-skills` and `.env`. They move with the settings file, unless the state's folder is named. */
export const configFolder = (env: Environment) =>
  userPath(env, env.variables.OPENCLAW_STATE_DIR) ?? path.dirname(configPath(env));

export const outline = {
  id: 'openclaw',
  label: LABEL,
  // The settings file is no sign of the agent, since skilltop may have created it.
  isSetUp: (env) => ['agents', 'state'].some((name) => fs.existsSync(path.join(statePath(env), name))),
  ownFolders: (env) => [path.join(configFolder(env), 'skills'), path.join(statePath(env), 'workspace', 'skills')],
} satisfies HostOutline;
