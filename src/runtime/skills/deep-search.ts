import path from 'node:path';
import { LIMITS } from '../limits.ts';
import {
  type Diagnostic,
  type Discovery,
  type FoundSkill,
  foundSkill,
  type Metadata,
  type Root,
} from '../model/skill.ts';
import { formatNumber } from '../wording.ts';
import type { Reader } from './file-table.ts';
import { joinFindings, readSkills } from './read-skills.ts';
import { mayExist, nestedIn, searchRoot } from './root-search.ts';
import type { ScanDepth, Scanner } from './scanner.ts';
import { type SkillFile, type WalkRules, walk } from './walk.ts';

export interface DeepRules extends WalkRules {
  reader(): Promise<Reader>;
  /** What counts as the name and description of a file that the host passes over. */
  strayLabels?(metadata: Metadata): Metadata;
}

/** The discovery of a host that takes every SKILL.md below its roots, at any depth and through any link. */
export async function searchDeeply(
  scanner: Scanner,
  roots: readonly Root[],
  depth: ScanDepth,
  rulesFor: (root: Root) => DeepRules,
): Promise<Discovery & { skills: FoundSkill[] }> {
  // All the roots first, since only the first folders that a scan looks at are watched.
  const present = roots.filter((root) => mayExist(scanner, root));
  const found: Discovery[] = [];
  for (const root of present) found.push(await scanRoot(scanner, root, depth, rulesFor(root)));
  return joinFindings(found);
}

async function scanRoot(scanner: Scanner, root: Root, depth: ScanDepth, rules: DeepRules): Promise<Discovery> {
  const { host } = rules;
  const walked = await searchRoot(scanner, host, root, (listings) => walk(scanner, listings, root.path, rules));
  if ('code' in walked) return { skills: [], unseen: [], diagnostics: [walked] };
  const { files, strays, stoppedAt } = walked;
  const read = await readSkills(scanner, depth, {
    ...rules,
    root,
    files,
    strays,
    skillOf: (file, metadata) => skillOf(host, root, file, metadata),
  });
  return { ...read, diagnostics: stoppedAt ? [tooManyFolders(host, root, stoppedAt)] : [] };
}

const tooManyFolders = (host: string, root: Root, stoppedAt: string): Diagnostic => ({
  ...root,
  code: 'read_failed',
  severity: 'error',
  message: `This root has more than the ${formatNumber(LIMITS.foldersPerRoot)} folders that skilltop searches. Skills from ${path.relative(root.path, stoppedAt)} onwards are missing here.`,
  remedy: `${host} has no such limit, so its catalog may differ. Move large folders, or links to them, out of the root.`,
});

function skillOf(host: string, root: Root, file: SkillFile, metadata: Metadata): FoundSkill {
  const skill = foundSkill(root, file, metadata.name || path.basename(path.dirname(file.path)), metadata);
  if (file.parent !== undefined)
    skill.hints = [...skill.hints, nestedIn(host, `${root.scope}:${root.source}:${file.parent}`)];
  return skill;
}
