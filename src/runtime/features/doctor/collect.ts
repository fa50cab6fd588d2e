// Finds the files to check, either installed or at given paths, each with the verdicts of the hosts.

import fs from 'node:fs';
import path from 'node:path';
import { skillRows } from '../../catalog/rows.ts';
import type { LibraryView } from '../../catalog/view.ts';
import { readStart, resolveLinks, tryLstat } from '../../disk/files.ts';
import { checkSkillPath } from '../../disk/write-target.ts';
import { loadAllHosts } from '../../hosts/index.ts';
import type { Environment } from '../../model/environment.ts';
import type { Host } from '../../model/host.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { LIMITS } from '../../model/limits.ts';
import { pluginOf } from '../../model/plugin.ts';
import type { Problem } from '../../model/problem.ts';
import { errorMessage, ok, type Result, refuse } from '../../model/result.ts';
import {
  describeOwner,
  isBundled,
  type Metadata,
  MISNAMED_SKILL_FILE,
  type Root,
  realFileOf,
  SKILL_FILE,
} from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { decodeText } from '../../scan/content.ts';
import { findDamage } from '../../scan/damage.ts';
import { MetadataTable } from '../../scan/file-table.ts';
import { Scanner } from '../../scan/scanner.ts';
import { UNSEEN } from '../../scan/unseen.ts';
import { describeCode } from './codes.ts';
import { readSomeEntries } from './content-checks.ts';
import { placeReader } from './repository.ts';
import type { CheckedFile, HostVerdict } from './types.ts';

const NEVER_SEARCHED = new Set(['.git', 'node_modules']);
/** A skill may hold other skills, but it may also hold any number of assets. */
const MOST_FOLDERS_IN_A_SKILL = 64;

/** Files by their real path, so that one file under several paths is checked once. */
export class FileSet {
  readonly #byPath = new Map<string, CheckedFile>();
  readonly files: CheckedFile[] = [];

  /** Finds or adds the file at a path. `knownReal` is its real path, where a scan has resolved that already. */
  at(path: string, knownReal?: string): CheckedFile {
    const known = this.#byPath.get(path);
    if (known) return known;
    const realPath = knownReal ?? resolveLinks(path);
    let file = this.#byPath.get(realPath);
    if (!file) {
      file = { path, realPath, verdicts: [], problems: [] };
      this.files.push(file);
    }
    this.#byPath.set(path, file).set(realPath, file);
    return file;
  }

  add(verdict: HostVerdict, knownReal?: string): CheckedFile {
    const file = this.at(verdict.path, knownReal);
    file.verdicts.push(verdict);
    return file;
  }
}

/** A command is often a bare prompt, whose first line is meant to stand in. A README was never meant as one. */
const isBareCommand = (file: string) => !/^(skill|readme)\.md$/i.test(path.basename(file));

function isWorthSaying({ code }: Problem, { valid, traits }: Metadata, file: string): boolean {
  if (code === 'description_from_body') return !isBareCommand(file) && !traits?.userOnly;
  // `checkCopies` explains duplicates better.
  return code !== 'duplicate_id' && (valid || code !== 'nested_skill');
}

/** Leaves out remedies, which only point to the doctor. */
const hostProblems = (metadata: Metadata, file: string): Problem[] =>
  [...metadata.issues, ...metadata.hints]
    .filter((problem) => isWorthSaying(problem, metadata, file))
    .map((problem) => ({
      ...problem,
      remedy: problem === findDamage(metadata) ? problem.remedy : undefined,
      severity:
        describeCode(problem.code)?.severity === 'note' && problem.severity !== 'error' ? 'note' : problem.severity,
    }));

/** Makes a test of whether a root is the host's own bundle, or that of a plugin that is off. */
export function idleTest({ host, inventory }: LibraryView): (root: Omit<Root, 'path'>) => boolean {
  const off = new Set(host.plugins?.list(inventory).flatMap(({ key, enabled }) => (enabled ? [] : key)));
  return (root) => isBundled(root) || (off.size > 0 && off.has(pluginOf(root) ?? ''));
}

function rootMadeFor(host: Host, { scope, source }: Omit<Root, 'path'>): HostVerdict['madeFor'] {
  // An installed plugin may be published for any number of agents.
  if (pluginOf({ scope, source }) !== undefined || source.startsWith('agents')) return 'several';
  return loadAllHosts().some((other) => other !== host && source.startsWith(other.ownSource)) ? undefined : 'host';
}

/** Every file that these hosts read or pass over. Where paths differ, the first view's is the one that is shown. */
export async function collectInstalledFiles(views: readonly LibraryView[], job: JobOptions): Promise<FileSet> {
  const set = new FileSet();
  for (const view of views) {
    const { host, inventory } = view;
    const isIdle = idleTest(view);
    await forEachInJob(job, `Listing the files of ${host.label}`, skillRows(view), ({ skill, key, path, status }) => {
      if (skill.bodiless) return;
      const [problems, madeFor] = [hostProblems(skill, path), rootMadeFor(host, skill)];
      const verdict = { host, path, key, status, metadata: skill, problems, madeFor, isIdle: isIdle(skill) };
      const file = set.add(verdict, path.endsWith(SKILL_FILE) ? realFileOf(skill) : undefined);
      const isLocked = skill.provenance && skill.provenance.status !== 'missing_lock';
      file.fingerprint = skill.fingerprint;
      file.ownership ??= isLocked ? 'has a lock' : describeOwner(skill);
    });
    for (const unseen of inventory.unseen) {
      const { path } = unseen;
      // Nothing is lost where the host reads the same file under another path.
      const isReadElsewhere = set.at(path).verdicts.some((other) => other.host === host && other.metadata);
      const problems = [isReadElsewhere ? { ...unseen, severity: 'note' as const } : unseen];
      const file = set.add({ host, path, key: path, status: 'unseen', problems, isIdle: isIdle(unseen) });
      file.ownership ??= describeOwner(unseen);
    }
    for (const root of inventory.diagnostics) {
      const { path, scope, source, code } = root;
      const problems = [{ ...root, severity: 'error' as const }];
      set.add({ host, path, key: `${scope}:${source}`, status: code, problems, isIdle: isIdle(root) });
    }
  }
  return set;
}

/** Files that were given by path may be installed skills that are not the user's own, such as a plugin's. */
export async function markOwners(files: readonly CheckedFile[], views: readonly LibraryView[]): Promise<void> {
  const installed = await collectInstalledFiles(views, {});
  for (const file of files) file.ownership ??= installed.at(file.realPath).ownership;
}

export const faultySettings = (path: string, problem: Problem, isOnlyBom = false): CheckedFile => ({
  path,
  realPath: path,
  verdicts: [],
  problems: [problem],
  settings: { isOnlyBom },
});

/** The settings files that the host cannot use, or that skilltop would refuse to write. */
export function collectFaultySettings({ host, env, inventory: { state } }: LibraryView): CheckedFile[] {
  const unwritable = host.settingsFiles(env).flatMap((path) => {
    const check = tryLstat(path) && (state.ok || state.path !== path) ? checkSkillPath(env, path) : undefined;
    if (!check || check.ok) return [];
    return faultySettings(path, { severity: 'warning', code: check.reason, message: check.message });
  });
  if (state.ok) return unwritable;
  const { path, reason: code, message, remedy, line, ignored, isOnlyBom } = state;
  const severity = ignored ? 'warning' : 'error';
  return [...unwritable, faultySettings(path, { severity, code, message, remedy, line }, isOnlyBom)];
}

interface GivenFiles {
  env: Environment;
  paths: readonly string[];
  /** The skill files at or below those. */
  files: readonly string[];
  hosts: readonly Host[];
  /** The user named the hosts, so each of them reads every file. */
  isAsked: boolean;
}

/** Adds the files to those that the hosts found in roots, as each host would read them if they were installed. */
export async function collectFilesAt(set: FileSet, given: GivenFiles, job: JobOptions): Promise<void> {
  const { env, paths, files, hosts, isAsked } = given;
  const named = new Set(paths);
  for (const file of files) set.at(file).isNamed ||= named.has(file) || named.has(path.dirname(file));
  // A file that lies in a root is for the agents that read that root.
  const isPlaced = ({ verdicts, realPath }: CheckedFile) =>
    verdicts.some((verdict) => verdict.path === realPath || !verdict.metadata) && !verdicts.some(isOnlyALink);
  const isOnlyALink = ({ problems }: HostVerdict) => problems.some(({ code }) => code.startsWith('symlinked_'));
  const listed = [...new Set(files.map((file) => set.at(file)))];
  const toRead = listed.filter((file) => (isAsked && fs.existsSync(file.path)) || !isPlaced(file));
  const [scanner, madeFor] = [new Scanner(env), placeReader()];
  await scanner.sharingReads(async () => {
    for (const host of hosts) {
      const cache = new MetadataTable(scanner, `doctor ${host.id} ${paths.join('\n')}`, host.reader);
      const unread = toRead.filter(({ verdicts }) => !verdicts.some((verdict) => verdict.host === host));
      await forEachInJob(job, `Reading files as ${host.label}`, unread, async (file) => {
        const verdict = await readVerdict(host, file.path, cache);
        verdict.madeFor = madeFor(host, file.path) ?? (isAsked && hosts.length === 1 ? 'several' : undefined);
        file.verdicts.push(verdict);
      });
      cache.save();
    }
  });
}

async function readVerdict(host: Host, file: string, cache: MetadataTable): Promise<HostVerdict> {
  const unseen = (problem: Problem): HostVerdict => ({ host, path: file, status: 'unseen', problems: [problem] });
  const name = path.basename(file);
  if (name !== SKILL_FILE && MISNAMED_SKILL_FILE.test(name))
    return unseen({ ...UNSEEN.wrongFileName(host.label, name), path: file });
  try {
    const metadata = await cache.readFile(file);
    const status = metadata.valid ? 'valid' : 'invalid';
    return { host, path: file, status, metadata, problems: hostProblems(metadata, file) };
  } catch (error) {
    const isDeadLink = tryLstat(file)?.isSymbolicLink() && !fs.existsSync(file);
    return unseen({ ...(isDeadLink ? UNSEEN.brokenLink(file) : UNSEEN.unreadable(host.label, error)), path: file });
  }
}

/** With `manifests`, it also gives each folder that has one of them, and the files of commands. */
export function findSkillFiles(given: string, manifests?: readonly string[], mayBeEmpty = false): Result<string[]> {
  try {
    if (!fs.statSync(given).isDirectory()) {
      const isSkill = /\.md$/i.test(given) || MISNAMED_SKILL_FILE.test(path.basename(given));
      if (!isSkill && mayBeEmpty && /[\\/]skills?([\\/]|$)/.test(given)) return ok([]);
      return isSkill ? ok([given]) : refuse('not_found', `${given} is not a Markdown file.`);
    }
    const files = searchFolder(given, manifests);
    return files.length > 0 || mayBeEmpty
      ? ok(files.sort())
      : refuse('not_found', `There is no ${SKILL_FILE} in ${given}.`);
  } catch (error) {
    return refuse('read_failed', `${given} cannot be searched: ${errorMessage(error)}.`);
  }
}

/** Breadth first. A link may lead anywhere, so it counts only where it leads straight to a skill. */
function searchFolder(top: string, manifests?: readonly string[]): string[] {
  const files: string[] = [];
  const queue: { folder: string; skill?: { foldersLeft: number } }[] = [{ folder: top }];
  for (const { folder, skill: enclosing } of queue) {
    if (queue.length > LIMITS.foldersPerRoot)
      throw new Error(`it has more than ${formatNumber(LIMITS.foldersPerRoot)} folders`);
    const entries = enclosing ? readSomeEntries(folder) : fs.readdirSync(folder, { withFileTypes: true });
    const names = entries.map(({ name }) => name);
    const own = names.includes(SKILL_FILE)
      ? [SKILL_FILE]
      : names.filter(
          (name) => !enclosing && MISNAMED_SKILL_FILE.test(name) && hasNameAndDescription(path.join(folder, name)),
        );
    files.push(...own.map((name) => path.join(folder, name)));
    const has = (manifest: string) =>
      names.includes(manifest.replace(/\/.*/, '')) && tryLstat(path.join(folder, manifest));
    if (!enclosing && own.length === 0 && manifests?.some(has)) files.push(folder);
    if (manifests && (folder + path.sep).includes(path.normalize('/.claude/commands/')))
      for (const name of names) if (name.endsWith('.md') && !own.includes(name)) files.push(path.join(folder, name));
    const skill = own.length > 0 ? { foldersLeft: MOST_FOLDERS_IN_A_SKILL } : enclosing;
    for (const entry of entries.filter(({ name }) => !NEVER_SEARCHED.has(name))) {
      const below = () => path.join(folder, entry.name);
      if (entry.isDirectory() && (!skill || skill.foldersLeft-- > 0)) queue.push({ folder: below(), skill });
      else if (entry.isSymbolicLink() && fs.existsSync(path.join(below(), SKILL_FILE)))
        files.push(path.join(below(), SKILL_FILE));
    }
  }
  return files;
}

/** Tells a misnamed skill from a page such as docs/skills.md, which may have a description but has no name. */
function hasNameAndDescription(file: string): boolean {
  try {
    const head = decodeText(readStart(file, LIMITS.frontmatterBytes).bytes);
    return /^name *:/m.test(head) && /^description *:/m.test(head);
  } catch {
    return false;
  }
}
