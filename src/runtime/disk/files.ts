// Reading files safely: a FIFO or a device in a file's place is an error, and size is limited.

import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { isRecord } from '../model/collections.ts';
import type { Environment } from '../model/environment.ts';
import { jsonOrNothing } from '../model/json.ts';
import { describeBytes, LIMITS } from '../model/limits.ts';
import { errorCode } from '../model/result.ts';

const PRIVATE = 0o600;

/** `path.join` would also normalise, which is measurably slower at ten thousand folders. */
export const childPath = (folder: string, name: string) => folder + path.sep + name;

export type ReadStart = typeof readStart;

/** A FIFO or device in the file's place is an error, not a wait. */
export function withRegularFile<Value>(
  file: string,
  use: (descriptor: number, size: number, modified: number) => Value,
  flags = fs.constants.O_RDONLY,
): Value {
  const descriptor = fs.openSync(file, flags | fs.constants.O_NONBLOCK, PRIVATE);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    return use(descriptor, stats.size, stats.mtimeMs);
  } finally {
    fs.closeSync(descriptor);
  }
}

export function readAt(descriptor: number, start: number, most: number): Buffer {
  const bytes = Buffer.allocUnsafe(most);
  return bytes.subarray(0, fs.readSync(descriptor, bytes, 0, most, start));
}

/** Up to `most` bytes from the start of a regular file. */
export const readStart = (file: string, most: number): { bytes: Buffer; whole: boolean } =>
  withRegularFile(file, (descriptor, size) =>
    size <= most
      ? { bytes: fs.readFileSync(descriptor), whole: true }
      : { bytes: readAt(descriptor, 0, most), whole: false },
  );

export const readEnd = (file: string, most: number) =>
  withRegularFile(file, (descriptor, size) => readAt(descriptor, Math.max(size - most, 0), most));

/** For skilltop's own files, which have no limit. */
export const readWhole = (file: string) => readStart(file, Number.POSITIVE_INFINITY).bytes;

/** A whole file within the size limit, or nothing where there is no file. */
export function readIfPresent(file: string): Buffer | undefined {
  try {
    return withRegularFile(file, (descriptor, size) => {
      if (size <= LIMITS.fileBytes) return fs.readFileSync(descriptor);
      throw new Error(`it is larger than the ${describeBytes(LIMITS.fileBytes)} that skilltop reads`);
    });
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Nothing for a file that is absent or is not JSON. */
export const readJsonIfPresent = (file: string) => jsonOrNothing(readIfPresent(file)?.toString() ?? '');

/** Nothing where the path is absent or cannot be looked at. Does not follow a link. */
export const tryLstat = (file: string) => statOrNothing(file, fs.lstatSync);

/** As `tryLstat`, of what a link leads to. */
export const tryStat = (file: string) => statOrNothing(file, fs.statSync);

function statOrNothing(file: string, stat: fs.StatSyncFn): fs.Stats | undefined {
  try {
    return stat(file, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export function resolveLinks(file: string): string {
  try {
    return fs.realpathSync.native(file);
  } catch {
    return file;
  }
}

/** A link's target with forward slashes, as git and archives record it. */
export function readLinkTarget(link: string): Buffer {
  const target = fs.readlinkSync(link, 'buffer');
  return path.sep === '/' ? target : Buffer.from(target.toString().replaceAll(path.sep, '/'));
}

/** The agent's working directory as its process sees it, with links resolved. */
export const resolveStartFolder = (env: Environment) => resolveLinks(env.project ?? env.home);

/** The path in an environment variable, which may be relative to the agent's working directory. */
export function resolveVariablePath(env: Environment, variable: string): string | undefined {
  const value = env.variables[variable];
  return value ? path.resolve(resolveStartFolder(env), value) : undefined;
}

/** The folder and each one above it, nearest first. */
export function ancestorsOf(folder: string): string[] {
  const parent = path.dirname(folder);
  return parent === folder ? [folder] : [folder, ...ancestorsOf(parent)];
}

/** As `ancestorsOf`, but no further than the first that `isTop`, such as the top of a repository. */
export function ancestorsUpTo(folder: string, isTop: (folder: string) => unknown): string[] {
  const all = ancestorsOf(folder);
  return all.slice(0, all.findIndex(isTop) + 1 || undefined);
}

export const digestOf = (content: Uint8Array | string) => `sha256:${hash('sha256', content)}`;

/** Nothing for a file that is absent or cannot be read. */
export function readFileDigest(file: string): string | undefined {
  try {
    const bytes = readIfPresent(file);
    return bytes && digestOf(bytes);
  } catch {
    return undefined;
  }
}

/** The objects of a log. It skips a line that a crash or a full disk left unfinished. */
export function readJsonLines(file: string): Record<string, unknown>[] {
  try {
    return readWhole(file).toString().split('\n').map(jsonOrNothing).filter(isRecord);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/** One write, which starts a new line after a torn one. */
export function appendJsonLine(file: string, line: object, sync = false): void {
  const { O_RDWR, O_APPEND, O_CREAT } = fs.constants;
  function append(descriptor: number, size: number): void {
    const isTorn = size > 0 && readAt(descriptor, size - 1, 1).toString() !== '\n';
    fs.appendFileSync(descriptor, `${isTorn ? '\n' : ''}${JSON.stringify(line)}\n`);
    if (sync) fs.fsyncSync(descriptor);
  }
  withRegularFile(file, append, O_RDWR | O_APPEND | O_CREAT);
}

/** Not atomic: a cache file has a checksum, which turns a torn or raced write into a miss. */
export function overwriteCacheFile(file: string, bytes: Buffer | string): void {
  const { O_WRONLY, O_CREAT, O_TRUNC } = fs.constants;
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  withRegularFile(file, (descriptor) => fs.writeFileSync(descriptor, bytes), O_WRONLY | O_CREAT | O_TRUNC);
}
