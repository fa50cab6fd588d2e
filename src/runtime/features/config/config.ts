// Finds and reads skilltop.yaml: the project's, which a team commits, and the user's own. Reading does nothing else.
import path from 'node:path';
import { ancestorsOf, readStart, resolveLinks, tryLstat, tryStat } from '../../disk/files.ts';
import { briefPath, type Environment, isInside, xdgFolder } from '../../model/environment.ts';
import { describeBytes, LIMITS } from '../../model/limits.ts';
import { errorCode, errorMessage, ok, type Result, refuseAtLine } from '../../model/result.ts';
import { CacheTable } from '../../scan/cache.ts';
import { decodeText } from '../../scan/content.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import type { Config, ConfigFile, Written } from './types.ts';

type StoredConfig = Omit<Config, 'profiles'> & { profiles: [string, readonly Written[]][] };

export const CONFIG_NAME = 'skilltop.yaml';

const configsIn = (folder: string) =>
  [CONFIG_NAME, 'skilltop.yml'].map((name) => path.join(folder, name)).filter(tryLstat);

/**
 * The nearest folder with a skilltop.yaml, from the start up to the top of its repository. Without one, that top, or
 * else the start. Neither the home folder nor one above it counts, unless the start is there.
 */
export function findProjectRoot({ project, home }: Environment): { root: string; repository?: string } | undefined {
  if (project === undefined) return undefined;
  const [start, realHome] = [resolveLinks(project), resolveLinks(home)];
  const folders = ancestorsOf(start).filter(
    (folder) => folder === start || !isInside(folder, realHome) || isOwnRepository(folder, realHome),
  );
  const top = folders.findIndex((folder) => tryLstat(path.join(folder, '.git')));
  const repository = folders[top];
  const root = folders.slice(0, top + 1 || undefined).find((folder) => configsIn(folder).length > 0);
  return { root: root ?? repository ?? start, repository };
}

/** A job in CI may keep its home folder inside the checkout. A repository at the home itself holds dotfiles. */
const isOwnRepository = (folder: string, home: string) => folder !== home && !!tryLstat(path.join(folder, '.git'));

export const userConfigFolder = (env: Environment) =>
  path.join(xdgFolder(env, 'XDG_CONFIG_HOME', '.config'), 'skilltop');

/** The files that would be read now. It only looks at names. */
export const findConfigFiles = (env: Environment) =>
  [findProjectRoot(env)?.root ?? [], userConfigFolder(env)].flat().flatMap(configsIn);

/** `within` is the folder that a project's file may not leave through a link, since a fault would quote what it reads. */
async function readConfigIn(
  env: Environment,
  folder: string,
  within?: string,
): Promise<Result<ConfigFile | undefined>> {
  const [file, second] = configsIn(folder);
  if (file === undefined) return ok(undefined);
  const shown = within ? path.relative(within, file) : briefPath(env, file);
  const fault = (message: string, line?: number, reason = 'invalid_config') => ({
    ...refuseAtLine(reason, `${shown}${line ? `, line ${line}` : ''}: ${message}`, line),
    path: file,
  });
  if (second) return fault(`There is also a ${path.basename(second)}. Keep one of the two.`);
  if (within && !isInside(within, resolveLinks(file))) return fault('It is a link that leads out of the project.');
  const place = { scope: within ? 'project' : 'user', path: file } as const;
  // The parser takes as long to load and run as a scan of a thousand skills.
  const [cache, stats, startedAt] = [
    new CacheTable<StoredConfig>(env, `config ${folder}`, folder),
    tryStat(file),
    Date.now(),
  ];
  const known = stats && cache.get(file, fingerprintOf(stats));
  if (known) return ok({ ...known, profiles: new Map(known.profiles), ...place });
  let read: ReturnType<typeof readStart>;
  try {
    read = readStart(file, LIMITS.configBytes);
  } catch (error) {
    return fault(`It cannot be read: ${errorCode(error) ?? errorMessage(error)}.`);
  }
  if (!read.whole) return fault(`It is larger than the ${describeBytes(LIMITS.configBytes)} that skilltop reads.`);
  const { parseConfig } = await import('./schema.ts');
  const config = parseConfig(
    decodeText(read.bytes)
      .replace(/^\uFEFF/, '')
      .replace(/\r\n?/g, '\n'),
  );
  if (!config.ok) return fault(config.message, config.line, config.reason);
  const stored = { ...config.value, profiles: [...config.value.profiles] };
  if (stats) cache.readAndKeep(file, fingerprintOf(stats), () => stored, startedAt);
  cache.save();
  return ok({ ...config.value, ...place });
}

/** Nothing where there is no file, and then no parser is loaded. A refusal's message names the file and the line. */
export async function readProjectConfig(env: Environment): Promise<Result<ConfigFile | undefined>> {
  const found = findProjectRoot(env);
  return found ? readConfigIn(env, found.root, found.repository ?? found.root) : ok(undefined);
}

export const readUserConfig = (env: Environment) => readConfigIn(env, userConfigFolder(env));

/** The files that exist, with the project's first, since it wins a name. */
export async function readConfigs(env: Environment): Promise<Result<ConfigFile[]>> {
  const files: ConfigFile[] = [];
  for (const read of [readProjectConfig, readUserConfig]) {
    const file = await read(env);
    if (!file.ok) return file;
    if (file.value) files.push(file.value);
  }
  return ok(files);
}
