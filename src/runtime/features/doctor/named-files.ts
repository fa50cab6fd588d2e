// Looks for the files that a body names, and at whether the scripts among them can start.

import fs from 'node:fs';
import path from 'node:path';
import { childPath, readStart } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import type { Problem } from '../../model/problem.ts';
import { MISNAMED_SKILL_FILE } from '../../model/skill.ts';
import type { CheckedFile, Mention } from './types.ts';

/** The disk as it is, or as a change would leave it. */
export interface Files {
  has(file: string): boolean;
  /** The names in a folder. None where it cannot be read. */
  list(folder: string): readonly string[];
  /** The first bytes of a file. */
  start(file: string, most: number): Buffer | undefined;
}

const FIRST_LINE_BYTES = 256;

function orNothing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

export const DISK: Files = {
  has: fs.existsSync,
  list: (folder) => orNothing(() => fs.readdirSync(folder)) ?? [],
  start: (file, most) => orNothing(() => readStart(file, most).bytes),
};

export interface Surroundings {
  env: Environment;
  files: Files;
  /** The folder of the plugin that the skill comes with. */
  plugin?: string;
  /** It is, or will be, where an agent reads it, so a fixed path must hold on this machine. */
  isInstalled: boolean;
}

/** Among more skills than this, a missing file is looked for only in those that the text names. */
const MOST_SIBLINGS = 40;
/** How far above a skill its plugin or repository may start. */
const MOST_LEVELS_UP = 5;

export function foldersAbove(folder: string): string[] {
  const folders = [folder];
  while (folders.length <= MOST_LEVELS_UP) folders.push(path.dirname(folders.at(-1) as string));
  return [...new Set(folders.slice(1))];
}

/** The path as it is really spelled, where it differs only in case. */
function findInOtherCase(files: Files, folder: string, target: string): string | undefined {
  const spelled: string[] = [];
  for (const part of target.split('/').filter(Boolean)) {
    const names = part.startsWith('.') ? [part] : files.list(path.join(folder, ...spelled));
    const name = names.includes(part) ? part : names.find((each) => each.toLowerCase() === part.toLowerCase());
    if (name === undefined) return undefined;
    spelled.push(name);
  }
  return files.has(path.join(folder, ...spelled)) ? spelled.join('/') : undefined;
}

function checkFixedPath({ target }: Mention, folder: string, { env, files, isInstalled }: Surroundings) {
  const resolved = target.startsWith('~/') ? path.join(env.home, target.slice(2)) : target;
  if (files.has(path.resolve(env.project ?? folder, resolved))) return undefined;
  const [, skill, rest = ''] = /\/skills\/(?:public\/)?([^/]+)\/(.+)$/.exec(target) ?? [];
  const isOwn = skill === path.basename(folder);
  const isHere = isOwn && files.has(path.join(folder, rest));
  // Before it is installed, only a path into someone's home is sure to be wrong.
  if (!isInstalled && !path.isAbsolute(target) && (isHere || !isOwn)) return undefined;
  return { remedy: isHere ? `The skill has that file, so write ${rest}.` : undefined };
}

/** Nothing where the file is there, or may not be the skill's. Otherwise what would mend it, if that is known. */
function checkMissing(mention: Mention, folders: readonly string[], around: Surroundings) {
  const { base, target, isOwn, neighbours = [] } = mention;
  const { env, files, plugin } = around;
  const [folder = ''] = folders;
  const [top = '', ...below] = target.split('/');
  // Many skills look in the same places, where the answer for a path's first folder is soon known.
  const isIn = (place: string | undefined) =>
    place !== undefined &&
    (place === folder || files.has(childPath(place, top))) &&
    files.has(childPath(place, target));
  if (base === 'fixed') return checkFixedPath(mention, folder, around);
  // Outside a plugin the variable itself is the fault.
  if (base === 'plugin') return plugin === undefined || isIn(plugin) ? undefined : {};
  if (folders.some(isIn) || (base !== 'skill' && isIn(env.project))) return undefined;

  const withSlashes = target.replaceAll('\\', '/');
  if (withSlashes !== target && files.has(path.join(folder, withSlashes)))
    return { remedy: `Write ${withSlashes}. A backslash separates folders only on Windows.` };
  const spelled = findInOtherCase(files, folder, target);
  if (spelled) return { remedy: `The file is ${spelled}, and letter case counts here.` };
  const hasFolder = below.length > 0 && !top.startsWith('.') && files.list(folder).includes(top);
  if (base === 'unknown' && !isOwn && !hasFolder) return undefined;

  const higher = folders.flatMap(foldersAbove).find(isIn);
  const siblings = folders.flatMap((each) => {
    const names = below.length > 0 && top !== '..' ? files.list(path.dirname(each)) : [];
    return (names.length > MOST_SIBLINGS ? neighbours : names).map((name) => path.join(each, '..', name));
  });
  const holders = siblings.filter(isIn);
  // The model can work out a path from the top of the plugin, and one in a skill that the text names.
  if (base !== 'link' && (higher || holders.some((each) => neighbours.includes(path.basename(each))))) return undefined;
  const place = higher ?? (holders.length === 1 ? holders[0] : undefined);
  return { remedy: place && `There is one at ${path.relative(folders.at(-1) ?? folder, path.join(place, target))}.` };
}

/** Why a script cannot start, and what would mend that. */
function checkFirstLine(script: string, start: Buffer | undefined, isByName: boolean): [string, string] | undefined {
  if (!start || start.includes(0)) return undefined;
  const text = start.toString();
  const isShell = /\.(ba|z)?sh$/.test(script) || /^\uFEFF?#!.*\b(ba|z)?sh\b/.test(text);
  if (/^[^\n]*\r\n/.test(text) && (isShell || (isByName && text.startsWith('#!'))))
    return ['has CRLF line ends, so it fails when the model runs it', 'Save it with LF line ends.'];
  if (!isByName) return undefined;
  if (text.startsWith('\uFEFF#!'))
    return ['has a byte order mark before its #!, so that line is not honoured', 'Save it as UTF-8 without a BOM.'];
  // A shell runs a file without a #! line as a script of its own.
  if (text.startsWith('#!') || isShell || !path.extname(script)) return undefined;
  return ['does not start with a #! line, so it fails when run by its name', 'Add one, or name its interpreter here.'];
}

/** One problem for each script that the body runs and that cannot start. */
export function checkScripts({ analysis, realPath }: CheckedFile, { env, files, plugin }: Surroundings): Problem[] {
  if (!analysis || env.platform === 'win32') return [];
  // Other interpreters than the shell mind none of these faults.
  const inShell = analysis.mentions.filter(({ isRun, target }) => isRun && target.endsWith('sh'));
  const runs = [
    ...analysis.commands.map((command) => ({ ...command, isByName: true })),
    ...inShell.map(({ target, line, base }) => ({
      script: target,
      line,
      inPlugin: base === 'plugin',
      isByName: false,
    })),
  ];
  const problems = new Map<string, Problem>();
  for (const { script, line, inPlugin, isByName } of runs) {
    const folder = inPlugin ? plugin : path.dirname(realPath);
    if (folder === undefined || problems.has(script)) continue;
    const [fault, remedy] =
      checkFirstLine(script, files.start(path.join(folder, script), FIRST_LINE_BYTES), isByName) ?? [];
    if (fault)
      problems.set(script, {
        code: 'script_cannot_start',
        severity: 'warning',
        line,
        message: `${script} ${fault}.`,
        remedy,
      });
  }
  return [...problems.values()];
}

/** One problem for each file that is not there. */
export function checkNamedFiles(file: CheckedFile, around: Surroundings): Problem[] {
  const mentions = file.analysis?.mentions ?? [];
  if (mentions.length === 0) return [];
  // A command has no folder of its own, so only a link says where its path starts.
  const hasFolder = MISNAMED_SKILL_FILE.test(path.basename(file.realPath));
  const folders = [...new Set([path.dirname(file.path), path.dirname(file.realPath)])];
  const problems = new Map<string, Problem>();
  for (const mention of mentions) {
    const { base, target, mayBeMade, line, column, length } = mention;
    if (mayBeMade || problems.has(target) || (base === 'unknown' && !hasFolder)) continue;
    const missing = checkMissing(mention, folders, around);
    if (!missing) continue;
    const message = `It sends the model to ${target}, which is not there.`;
    problems.set(target, { code: 'missing_file', severity: 'warning', message, line, column, length, ...missing });
  }
  return [...problems.values()];
}
