// Finds an agent's own installation, in which its bundled skills lie, and reads the records of what it has installed.
// Nothing here runs the agent.

import type { Stats } from 'node:fs';
import path from 'node:path';
import { ancestorsOf, childPath, readJsonIfPresent, resolveLinks, tryStat } from '../disk/files.ts';
import { type Environment, shortPath } from '../model/environment.ts';
import { valueAt } from '../model/json.ts';
import type { Scan } from '../scan/discovery.ts';
import { type JsonFormat, readJsonFile } from '../settings/json-layers.ts';

/** The file that a shell would run for this command. */
export function findCommand(
  { variables, platform }: Environment,
  command: string,
  mustBeExecutable = false,
): string | undefined {
  const onWindows = (variables.PATHEXT ?? '.COM;.EXE;.BAT;.CMD').toLowerCase().split(';');
  const hasEnding = onWindows.includes(path.extname(command).toLowerCase() || '.');
  const endings = platform === 'win32' && !hasEnding ? onWindows : [''];
  const mayRun = (stats?: Stats) =>
    stats?.isFile() && (!mustBeExecutable || platform === 'win32' || stats.mode & 0o111);
  for (const folder of (variables.PATH ?? '').split(path.delimiter).filter((each) => path.isAbsolute(each))) {
    const file = endings.map((ending) => childPath(folder, command + ending)).find((each) => mayRun(tryStat(each)));
    if (file) return path.normalize(file);
  }
  return undefined;
}

function isPackage(folder: string, name: string): boolean {
  try {
    return valueAt(readJsonIfPresent(path.join(folder, 'package.json')), ['name']) === name;
  } catch {
    return false;
  }
}

/**
 * The real folder of the npm package `name`, which gives the PATH this command. npm links the command into the package.
 * On Windows it is a script beside `node_modules`, and in a `node_modules/.bin` it may be one too.
 */
export function findInstalledPackage(env: Environment, command: string, name: string): string | undefined {
  const file = findCommand(env, command);
  if (!file) return undefined;
  const besideScript = [path.join(file, '../node_modules', name), path.join(file, '../..', name)];
  const candidates = [...ancestorsOf(path.dirname(resolveLinks(file))), ...besideScript];
  const folder = candidates.find((candidate) => isPackage(candidate, name));
  return folder && resolveLinks(folder);
}

/** A manifest or a record that the agent treats as absent when it is damaged. A scan watches it, and tells of damage. */
export function readOrPassOver(label: string, file: string, scan?: Scan, format: JsonFormat = {}) {
  if (scan && !scan.scanner.tryStat(file)) return undefined;
  const read = readJsonFile(file, format);
  if (read.ok) return read.value.bytes && read.value.document;
  scan?.notes.push(`${label} passes over ${shortPath(scan.env, file)}: ${read.message}.`);
  return undefined;
}
