import type { Dirent } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { type Discovery, type FoundFile, type FoundSkill, foundSkill } from '../../model/skill.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import { joinFindings, readSkills } from '../../skills/read-skills.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import type { SkippedFile } from '../../skills/unseen.ts';
import { inMakasOrder } from './order.ts';
import { type MakaRoot, rootsOf } from './places.ts';
import { openRoot } from './root.ts';
import { straysIn } from './strays.ts';

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  const found: Discovery[] = [];
  for (const root of rootsOf(env)) {
    const opened = openRoot(env, scanner, root);
    if (!Array.isArray(opened)) found.push({ skills: [], unseen: [], diagnostics: [opened] });
    else if (opened.length > 0) {
      // Maka has rules of its own for a body, so `inspect` does the full scan.
      const read = await readSkills(scanner, 'head', {
        ...{ host: 'Maka', root, ...filesAmong(scanner, root, opened) },
        reader: () => import('./metadata.ts'),
        skillOf: (file, metadata) => named(foundSkill(root, file, file.key, metadata)),
      });
      if (depth === 'full') await (await import('./inspect.ts')).inspect(env, scanner, root, read.skills);
      found.push({ ...read, skills: await inMakasOrder(env, scanner, root, read.skills) });
    }
  }
  return joinFindings(found);
}

function named(skill: FoundSkill): FoundSkill {
  skill.name ||= skill.id;
  return skill;
}

/** A root's entries, as skills and as what Maka passes over. */
function filesAmong(scanner: Scanner, root: MakaRoot, entries: readonly Dirent[]) {
  const files: FoundFile[] = [];
  const strays: SkippedFile[] = [];
  const followed = new Set<string>();
  for (const entry of entries) {
    const file = `${root.path}${path.sep}${entry.name}${path.sep}SKILL.md`;
    const stats = entry.isDirectory() ? scanner.tryLstat(file) : undefined;
    if (stats?.isFile()) files.push({ key: entry.name, path: file, fingerprint: fingerprintOf(stats) });
    else for (const stray of straysIn(scanner, root.path, entry, followed)) strays.push(stray);
  }
  return { files, strays };
}
