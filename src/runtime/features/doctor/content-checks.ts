// Analyses each file's text, or takes that from the cache. Nothing here walks a skill's folder, which may hold thousands.

import fs, { type Dirent } from 'node:fs';
import path from 'node:path';
import { readStart, tryLstat } from '../../disk/files.ts';
import type { Environment } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { LIMITS } from '../../model/limits.ts';
import { type Fingerprint, MISNAMED_SKILL_FILE } from '../../model/skill.ts';
import type { CacheTable } from '../../scan/cache.ts';
import { fingerprintOf, isSettled } from '../../scan/fingerprint.ts';
import { Scanner } from '../../scan/scanner.ts';
import type { CheckedFile, FileAnalysis } from './types.ts';

const MOST_ENTRIES = 256;

/** A link may lead to any file, and only Markdown is skilltop's to quote or repair. */
const isMarkdown = (file: string) => /\.md$/i.test(file) || MISNAMED_SKILL_FILE.test(path.basename(file));

function readFingerprint(file: string): Fingerprint | undefined {
  const stats = tryLstat(file);
  return stats?.isFile() ? fingerprintOf(stats) : undefined;
}

/** Gives each file its analysis. */
export async function checkContents(
  env: Environment,
  cacheName: string,
  files: readonly CheckedFile[],
  job: JobOptions,
): Promise<void> {
  const scanner = new Scanner(env);
  const analyses = scanner.table<FileAnalysis>(`doctor files ${cacheName}`);
  await forEachInJob(job, 'Checking files', files, async (file) => {
    const { realPath } = file;
    const fingerprint = isMarkdown(realPath) ? (file.fingerprint ?? readFingerprint(realPath)) : undefined;
    if (!fingerprint || fingerprint[1] > LIMITS.fileBytes) return;
    file.analysis = analyses.get(realPath, fingerprint) ?? (await readAnalysis(analyses, realPath, fingerprint));
  });
  analyses.save();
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
  const analysis = await analyzeFile(bytes, file);
  return mayBeCached ? cache.readAndKeep(file, fingerprint, () => analysis) : analysis;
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
