// Reads and compares skills. This is the slow part, so it is loaded only when the cache has no result.

import { crc32 } from 'node:zlib';
import { readStart } from '../../disk/files.ts';
import { groupBy } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import { forEachInJob, type JobOptions } from '../../model/job.ts';
import { LIMITS } from '../../model/limits.ts';
import { CacheTable } from '../../scan/cache.ts';
import { decodeText } from '../../scan/content.ts';
import { bodyOf } from '../../scan/frontmatter.ts';
import { linkSkills } from './links.ts';
import { type SkillTerms, termReader } from './terms.ts';
import type { Candidate, Links } from './types.ts';
import { STEP } from './vectors.ts';

/** A table is loaded and saved in one go, and a larger one would hold up a key. */
const SKILLS_PER_TABLE = 500;

function readBody(file: string): string {
  try {
    return bodyOf(decodeText(readStart(file, LIMITS.fileBytes).bytes));
  } catch {
    // Its path keeps it from being equal to another that cannot be read.
    return file;
  }
}

export async function compareAll(
  env: Environment,
  cacheName: string,
  skills: readonly Candidate[],
  job: JobOptions,
): Promise<Links> {
  const reader = termReader();
  const terms = new Map<Candidate, SkillTerms>();
  const tableCount = 2 ** Math.ceil(Math.log2(Math.max(skills.length / SKILLS_PER_TABLE, 1)));
  for (const [part, members] of groupBy(skills, ({ realPath }) => crc32(realPath) % tableCount)) {
    const table = new CacheTable<SkillTerms>(env, `overlap terms ${part} ${cacheName}`);
    const onProgress =
      job.onProgress && (() => job.onProgress?.({ step: STEP, done: terms.size, total: skills.length }));
    await forEachInJob({ signal: job.signal, onProgress }, STEP, members, (skill) => {
      const { realPath, fingerprint, description } = skill;
      const read = () => reader.read(description, readBody(realPath));
      terms.set(skill, table.getOrRead(realPath, fingerprint, read));
    });
    table.save();
  }
  const read = skills.map((skill) => ({ ...skill, terms: terms.get(skill) as SkillTerms }));
  return linkSkills(read, reader, job);
}
