// Where Maka looks for skills, which roots it refuses, the order in which it takes skills, and which copy wins.
import fs from 'node:fs';
import { isInside, shortPath } from '../../model/environment.ts';
import type { Problem } from '../../model/problem.ts';
import type { Diagnostic, FoundSkill, Skill } from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import { collatedOrder } from '../../scan/collation.ts';
import { type DiscoveryDescription, type Scan, type ScannedRoot, skillsIn } from '../../scan/discovery.ts';
import { bodyOf, lineAt, splitFrontmatter } from '../../scan/frontmatter.ts';
import { blockedRoot } from '../../scan/root-scan.ts';
import type { DuplicateRule } from '../description.ts';
import { firstWins } from '../strategies.ts';
import { listRoots, type MakaRoot } from './paths.ts';
import { foldId } from './settings.ts';

const MOST_BODY_CODE_POINTS = 24_000;

export const discovery: DiscoveryDescription<MakaRoot> = {
  roots: listRoots,
  walk: { depth: 1, links: 'skip' },
  frontmatter: () => import('./metadata.ts'),
  checkRoot,
  adjustSkills: () => (skill, file) => {
    skill.id = file.key;
    skill.name ||= file.key;
    return skill;
  },
  checkText: checkBodyLength,
  async finish(_found, scan, roots) {
    for (const scanned of roots) {
      const { root, skills } = scanned;
      if (scan.depth === 'full' && root.scope === 'workspace' && skills.length > 0) {
        const { readProvenance } = await import('./managed.ts');
        for (const skill of skills) skill.provenance = readProvenance(scan.env, scan.scanner, skill);
      }
      scanned.skills = sortByName(scan, scanned);
    }
    return { skills: skillsIn(roots) };
  },
};

/** Maka refuses a root that is a link, or that a link above it leads out of its boundary. */
function checkRoot(root: MakaRoot, { env, scanner }: Scan): Diagnostic | undefined {
  const boundary = shortPath(env, root.boundary);
  if (scanner.lstat(root.path)?.isSymbolicLink()) {
    const remedy = `Make it a real folder and link to it from elsewhere. Maka does follow a link in a folder above it that stays inside ${boundary}.`;
    return blockedRoot(root, `it is a link to ${fs.readlinkSync(root.path)}`, remedy);
  }
  const real = scanner.realPath(root.path);
  if (isInside(fs.realpathSync.native(root.boundary), real)) return undefined;
  return blockedRoot(root, `a link above it leads to ${real}`, `Keep the real folder inside ${boundary}.`);
}

export function checkBodyLength(text: string): Problem | undefined {
  if (text.length <= MOST_BODY_CODE_POINTS) return undefined;
  // A code point takes two units at most, so this much of the body is enough to count.
  const start = bodyOf(text).slice(0, 2 * MOST_BODY_CODE_POINTS + 2);
  const split = splitFrontmatter(text);
  if (split.kind !== 'block' || [...start].length <= MOST_BODY_CODE_POINTS) return undefined;
  return {
    code: 'body_too_large',
    severity: 'warning',
    field: 'body',
    message: `The body is over ${formatNumber(MOST_BODY_CODE_POINTS)} characters, and Maka cuts it there when it loads.`,
    line: lineAt(text, split.bodyStart),
  };
}

function sortByName({ env }: Scan, { root, skills }: ScannedRoot): FoundSkill[] {
  const [names, ties] = [skills.map(({ name }) => name), skills.map(({ id }) => id)];
  return collatedOrder(env, names, { list: `maka ${root.path}`, ties }).map((index) => skills[index] as FoundSkill);
}

const firstById = firstWins({
  by: ({ id }) => foldId(id),
  warn: (_skill, { ref }) => ({ field: 'id', message: `${ref} has the same id and comes first.` }),
});

/** The first copy of an id wins. Winners with different ids and one name all stay, and each gets a warning. */
export const duplicates: DuplicateRule<unknown> = {
  mark(skills, ...rest) {
    firstById.mark(skills, ...rest);
    const firstByName = new Map<string, Skill>();
    const warned = new Set<Skill>();
    function warn(skill: Skill, { ref }: Skill): void {
      const message = `${ref} has the same name, so a request by name may load the other one.`;
      if (!warned.has(skill))
        skill.issues = [...skill.issues, { code: 'duplicate_name', severity: 'warning', field: 'name', message }];
      warned.add(skill);
    }
    for (const skill of skills) {
      if (!skill.valid || skill.shadowedBy !== undefined) continue;
      const first = firstByName.get(skill.name.toLowerCase());
      if (!first) firstByName.set(skill.name.toLowerCase(), skill);
      else {
        warn(skill, first);
        warn(first, skill);
      }
    }
  },
};
