// Skills that lie where a host does not look: in another agent's root, in a package further down, or at a given path.

import fs from 'node:fs';
import path from 'node:path';
import type { ProblemRow, Row } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { ancestorsOf, childPath, resolveLinks, tryStat } from '../../disk/files.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import { isPresent } from '../../hosts/presence.ts';
import { briefPath, type Environment, isInside, shortPath } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Remedy } from '../../model/problem.ts';
import { SKILL_FILE } from '../../model/skill.ts';
import { foldText, listed } from '../../model/wording.ts';
import { worksInProject, writableRoots } from '../lifecycle/locations.ts';
import { findMatches, hasNameField, type Question, readLabels, wantedName } from './matches.ts';

export interface SkillElsewhere {
  row: ProblemRow;
  /** What would make the host see it. */
  remedy: Remedy;
  /** The ids of the user's other agents that read it. */
  readBy: readonly string[];
  /** The folder in which the host would have to be started to read it. */
  startIn?: string;
}

/** An agent that has a row for a file. */
interface Reader {
  host: Host;
  row: Row;
}

const INSTALLED_OR_BUILT = new Set(['node_modules', 'vendor', 'target', 'dist', 'build', 'venv', '__pycache__']);
const COMMAND_FILE = /[/\\]\.[^/\\]+[/\\]commands[/\\].*\.md$/;

/** The skill and command files below a folder, nearest first, as far as its limits let it go. */
export function searchBelow(env: Environment, top: string): { files: string[]; isComplete: boolean } {
  const roots = loadAllHosts()
    .flatMap((host) => host.roots({ ...env, project: top }))
    .filter(({ scope }) => scope === 'project');
  const agentFolders = new Set(roots.map((root) => path.basename(path.dirname(root.path))));
  const isWorthOpening = (name: string) =>
    name.startsWith('.') ? agentFolders.has(name) : !INSTALLED_OR_BUILT.has(name);
  const files: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  let foldersLeft: number = LIMITS.whyFolders;
  let isComplete = true;

  function lookIn(folder: string, depth: number, isInAgentFolder = false): void {
    if (foldersLeft-- <= 0 || depth > LIMITS.whyDepth) {
      isComplete = false;
      return;
    }
    const entries = readEntries(folder);
    // Below a skill are only its assets.
    const isSkill = depth > 0 && entries.some(({ name }) => name === SKILL_FILE);
    for (const entry of entries) {
      const { name } = entry;
      const below = childPath(folder, name);
      if (name === SKILL_FILE || (isInAgentFolder && COMMAND_FILE.test(below))) files.push(below);
      else if (isSkill || entry.isFile() || !isWorthOpening(name)) continue;
      // A link may lead anywhere, so it counts only as an agent's folder, as a root, or straight to a skill.
      else if (entry.isSymbolicLink() && !agentFolders.has(name) && !agentFolders.has(path.basename(folder))) {
        if (tryStat(childPath(below, SKILL_FILE))) files.push(childPath(below, SKILL_FILE));
      }
      // An agent's folder is searched at once, so that a wide repository cannot use up the limit before its turn.
      else if (isInAgentFolder || agentFolders.has(name)) lookIn(below, depth + 1, true);
      else queue.push({ folder: below, depth: depth + 1 });
    }
  }

  for (const { folder, depth } of queue) lookIn(folder, depth);
  return { files, isComplete };
}

export function readEntries(folder: string): fs.Dirent[] {
  try {
    return fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

const idOf = (file: string) =>
  path.basename(file) === SKILL_FILE ? path.basename(path.dirname(file)) : path.parse(file).name;

/** The skill that a path lies in, else those below it. */
function filesAtPath(env: Environment, given: string): string[] {
  const enclosing = ancestorsOf(given)
    .map((folder) => path.join(folder, SKILL_FILE))
    .find((file) => tryStat(file)?.isFile());
  if (enclosing) return [enclosing];
  return COMMAND_FILE.test(given) ? [given] : searchBelow(env, given).files;
}

/** The outermost folder that has the file in one of its own roots. Folders within that one only inherit the root. */
const findStartFolder = ({ host, env }: LibraryView, file: string) =>
  ancestorsOf(path.dirname(file)).findLast(
    (project) =>
      project !== env.home &&
      host
        .roots({ ...env, project })
        .some(
          (root) => root.scope === 'project' && isInside(resolveLinks(project), root.path) && isInside(root.path, file),
        ),
  );

/** What would put the file in the host's sight wherever it is started. */
function remedyFor({ host, env }: LibraryView, file: string, reader: Reader | undefined): Remedy {
  const root = shortPath(env, writableRoots(host, env)[0]?.path ?? '');
  if (path.basename(file) !== SKILL_FILE) return `To use it, save it as ${path.join(root, idOf(file), SKILL_FILE)}.`;
  const canShare = reader?.row.skill && (reader.row.scope !== 'project' || worksInProject(host, env));
  if (canShare) return { kind: 'share', ref: reader.row.key, host: host.shortName };
  return { kind: 'install', folder: shortPath(env, path.dirname(file)), root, host: host.shortName };
}

async function describeFile(view: LibraryView, file: string, readers: readonly Reader[]): Promise<SkillElsewhere> {
  const { host, env } = view;
  // An agent that the user does not have is not worth a word, though its roots tell where skills may lie.
  const present = readers.filter((reader) => isPresent(reader.host, env));
  const labels = [...new Set(present.flatMap((reader) => (reader.row.skill ? reader.host.label : [])))];
  const startIn = findStartFolder(view, file);
  const holder = path.dirname(path.basename(file) === SKILL_FILE ? path.dirname(file) : file);
  let message = `It lies in ${briefPath(env, holder) || 'the top of this project'}, where ${host.label} does not look.`;
  if (labels.length > 0) message += ` ${listed(labels, labels.length)} ${labels.length > 1 ? 'read' : 'reads'} it.`;
  let remedy = remedyFor(view, file, present[0]);

  const start = resolveLinks(env.project ?? env.home);
  if (startIn !== undefined && startIn !== start) {
    const isBelow = isInside(start, startIn);
    const shown = isBelow && env.project ? path.relative(start, startIn) : shortPath(env, startIn);
    const later = isBelow && host.findsNestedRoots && path.basename(file) === SKILL_FILE;
    message = later
      ? `It belongs to ${shown}, further down. ${host.label} leaves it out at the start, and announces it once the model reads a file in that folder.`
      : `It belongs to ${shown}, ${isBelow ? 'further down' : 'another project'}, and ${host.label} does not look there from here.`;
    remedy = `To have it${later ? ' from the start' : ''}, start ${host.label} in ${shown}.`;
  }

  const { name, description } = await readLabels(file);
  const id = readers[0]?.row.id ?? idOf(file);
  const labelled = { key: file, path: file, id, name: name || id, description, scope: '', source: '' };
  return {
    row: { ...labelled, status: 'unseen', verdict: 'unseen', message, remedy: '' },
    remedy,
    readBy: [...new Set(present.flatMap((reader) => (reader.row.skill ? reader.host.id : [])))],
    startIn: startIn === start ? undefined : startIn,
  };
}

/** `others` are the views of all other hosts. `isComplete` is false if the search of the project met a limit. */
export async function findElsewhere(
  view: LibraryView,
  others: readonly LibraryView[],
  question: Question,
): Promise<{ found: SkillElsewhere[]; isComplete: boolean }> {
  const { env } = view;
  const byRealFile = new Map<string, { file: string; readers: Reader[] }>();
  function add(file: string, reader?: Reader): void {
    const real = resolveLinks(file);
    const entry = byRealFile.get(real) ?? { file, readers: [] };
    byRealFile.set(real, entry);
    if (reader) entry.readers.push(reader);
  }

  for (const other of others)
    for (const row of (await findMatches(other, question))?.rows ?? [])
      if (tryStat(row.path)?.isFile()) add(row.path, { host: other.host, row });
  if (question.path !== undefined) for (const file of filesAtPath(env, resolveLinks(question.path))) add(file);

  const wanted = wantedName(question);
  const isName = env.project !== undefined && wanted !== '' && !wanted.includes('/');
  const below = isName ? searchBelow(env, resolveLinks(env.project as string)) : { files: [], isComplete: true };
  for (const file of below.files)
    if (foldText(idOf(file)) === wanted || (await hasNameField(file, question))) add(file);

  const found: SkillElsewhere[] = [];
  for (const { file, readers } of byRealFile.values()) found.push(await describeFile(view, file, readers));
  return { found, isComplete: below.isComplete };
}
