// Checks each file's text and the files beside it. Nothing here walks a skill's folder, which may hold thousands.

import fs, { type Dirent } from 'node:fs';
import path from 'node:path';
import { childPath, readStart, tryLstat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { LIMITS } from '../../model/limits.ts';
import type { Problem } from '../../model/problem.ts';
import { type Fingerprint, MISNAMED_SKILL_FILE } from '../../model/skill.ts';
import type { CacheTable } from '../../scan/cache.ts';
import { fingerprintOf, isSettled } from '../../scan/fingerprint.ts';
import { Scanner } from '../../scan/scanner.ts';
import { type CheckedFile, type FileAnalysis, type HostVerdict, SCRIPT_NAME } from './types.ts';

/** For a folder, the names in it that may be scripts. For a file, whether it starts with `#!`. */
type ScriptCache = CacheTable<string[] | boolean>;

const MOST_ENTRIES = 256;
const SCRIPTS = 'scripts';

/** A link may lead to any file, and only Markdown is skilltop's to quote or repair. */
const isMarkdown = (file: string) => /\.md$/i.test(file) || MISNAMED_SKILL_FILE.test(path.basename(file));

function readFingerprint(file: string): Fingerprint | undefined {
  const stats = tryLstat(file);
  return stats?.isFile() ? fingerprintOf(stats) : undefined;
}

/** Gives each file its analysis, and adds the problems of its links, scripts and requirements. */
export async function checkContents(
  env: Environment,
  cacheName: string,
  files: readonly CheckedFile[],
  job: JobOptions,
): Promise<void> {
  const scanner = new Scanner(env);
  const analyses = scanner.table<FileAnalysis>(`doctor files ${cacheName}`);
  const scripts: ScriptCache = scanner.table(`doctor scripts ${cacheName}`);
  await forEachInJob(job, 'Checking files', files, async (file) => {
    const { realPath } = file;
    const fingerprint = isMarkdown(realPath) ? (file.fingerprint ?? readFingerprint(realPath)) : undefined;
    if (!fingerprint || fingerprint[1] > LIMITS.fileBytes) return;
    file.analysis = analyses.get(realPath, fingerprint) ?? (await readAnalysis(analyses, realPath, fingerprint));
    if (!file.analysis) return;
    file.problems.push(...findBrokenLinks(env, file));
    // A command file has no folder of its own, and Windows has no execute bit.
    if (env.platform !== 'win32' && MISNAMED_SKILL_FILE.test(path.basename(realPath)))
      file.problems.push(...findUnrunnableScripts(scripts, file));
    for (const verdict of file.verdicts) noteIgnoredRequirements(verdict, file.analysis);
  });
  analyses.save();
  scripts.save();
}

async function readAnalysis(cache: CacheTable<FileAnalysis>, file: string, fingerprint: Fingerprint) {
  const { analyzeFile } = await import('./analyze.ts');
  // Asked before the read: a file that was written just now could change again and keep its fingerprint.
  const mayBeCached = isSettled(fingerprint, Date.now());
  let bytes: Buffer;
  try {
    ({ bytes } = readStart(file, LIMITS.fileBytes));
  } catch {
    // The hosts' verdicts say why it cannot be read.
    return undefined;
  }
  const analysis = await analyzeFile(bytes);
  return mayBeCached ? cache.readAndKeep(file, fingerprint, () => analysis) : analysis;
}

/** A host that does not know the requirement fields ignores them without a word, so the doctor says so. */
function noteIgnoredRequirements({ host, metadata, problems }: HostVerdict, { requirements }: FileAnalysis): void {
  if (!metadata?.valid || metadata.requiredTools.length + metadata.requiredCapabilities.length > 0) return;
  for (const { field, line } of requirements) {
    if (problems.some((problem) => problem.line === line)) continue;
    problems.push({ severity: 'note', code: 'foreign_field', message: `${host.label} ignores ${field}.`, line });
  }
}

/** A link may be relative to the skill's folder, or to the project, where the agent works. */
function findBrokenLinks({ project }: Environment, file: CheckedFile): Problem[] {
  const folders = new Set([path.dirname(file.realPath), path.dirname(file.path), project ?? []].flat());
  return (file.analysis?.links ?? [])
    .filter(({ target }) => ![...folders].some((folder) => fs.existsSync(path.join(folder, target))))
    .map(({ target, ...range }) => ({
      ...range,
      severity: 'warning',
      code: 'missing_file',
      message: `It links to ${target}, which is not there.`,
    }));
}

/** Looks at the scripts that the body names, and at those directly in the skill's folder or in its scripts/. */
function findUnrunnableScripts(cache: ScriptCache, file: CheckedFile): Problem[] {
  const folder = path.dirname(file.realPath);
  const beside = listScriptCandidates(cache, folder);
  const below = beside.includes(SCRIPTS) ? listScriptCandidates(cache, childPath(folder, SCRIPTS)) : [];
  const names = new Set([...beside, ...below.map((name) => `${SCRIPTS}/${name}`), ...(file.analysis?.scripts ?? [])]);
  return [...names]
    .filter((name) => lacksExecuteBit(cache, childPath(folder, name)))
    .map((name) => ({
      path: path.join(fs.existsSync(path.join(file.path, '..', name)) ? path.dirname(file.path) : folder, name),
      line: 1,
      severity: 'warning',
      code: 'not_executable',
      message: 'The script has a #! line and no execute bit, so it cannot be run by its name.',
      remedy: 'Run chmod +x on it.',
    }));
}

function listScriptCandidates(cache: ScriptCache, folder: string): string[] {
  const stats = tryLstat(folder);
  if (!stats?.isDirectory()) return [];
  const fingerprint = fingerprintOf(stats);
  const list = () =>
    readSomeEntries(folder)
      .filter((entry) => (entry.isFile() ? SCRIPT_NAME.test(entry.name) : entry.name === SCRIPTS))
      .map(({ name }) => name)
      .sort();
  return cache.getOrRead(folder, fingerprint, list) as string[];
}

function lacksExecuteBit(cache: ScriptCache, script: string): boolean {
  const stats = tryLstat(script);
  if (!stats?.isFile() || stats.mode & 0o111) return false;
  const fingerprint = fingerprintOf(stats);
  try {
    const read = () => readStart(script, 2).bytes.toString() === '#!';
    return cache.getOrRead(script, fingerprint, read) === true;
  } catch {
    return false;
  }
}

/** The first entries of a folder. One that cannot be read has none. */
export function readSomeEntries(folder: string): Dirent[] {
  const entries: Dirent[] = [];
  try {
    const listing = fs.opendirSync(folder);
    try {
      for (let entry = listing.readSync(); entry && entries.length < MOST_ENTRIES; entry = listing.readSync())
        entries.push(entry);
    } finally {
      listing.closeSync();
    }
  } catch {
    // A host needs only the skill's own file, so this is no problem to report.
  }
  return entries;
}
