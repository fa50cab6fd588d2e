import type { Dirent } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../environment.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import { MetadataCache } from '../../skills/metadata-cache.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { labelled, type Stray, unreadable } from '../../skills/strays.ts';
import type { Diagnostic, Discovery, FoundSkill, Unseen } from '../../skills/types.ts';
import { inMakasOrder } from './order.ts';
import { type MakaRoot, rootsOf } from './places.ts';
import { openRoot } from './root.ts';
import { straysIn } from './strays.ts';

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  const found: RootContents[] = [];
  const diagnostics: Diagnostic[] = [];
  for (const root of rootsOf(env)) {
    const opened = openRoot(env, scanner, root);
    if (!Array.isArray(opened)) diagnostics.push(opened);
    else if (opened.length > 0) {
      const contents = await scanRoot(env, scanner, root, opened);
      if (depth === 'full') await (await import('./inspect.ts')).inspect(env, scanner, root, contents.skills);
      found.push(contents);
    }
  }
  return { skills: found.flatMap(({ skills }) => skills), unseen: found.flatMap(({ unseen }) => unseen), diagnostics };
}

interface RootContents {
  skills: FoundSkill[];
  unseen: Unseen[];
}

async function scanRoot(
  env: Environment,
  scanner: Scanner,
  root: MakaRoot,
  entries: readonly Dirent[],
): Promise<RootContents> {
  const { scope, source } = root;
  const cache = new MetadataCache(scanner, `maka frontmatter ${root.path}`, () => import('./metadata.ts'));

  const skills: FoundSkill[] = [];
  const strays: Stray[] = [];
  const followed = new Set<string>();
  for (const entry of entries) {
    const id = entry.name;
    const file = `${root.path}${path.sep}${id}${path.sep}SKILL.md`;
    const stats = entry.isDirectory() ? scanner.peek(file) : undefined;
    if (!stats?.isFile()) {
      for (const stray of straysIn(scanner, root.path, entry, followed)) strays.push(stray);
      continue;
    }
    const fingerprint = fingerprintOf(stats);
    try {
      const metadata = cache.known(id, fingerprint) ?? (await cache.read(id, fingerprint, file));
      skills.push({
        ref: `${scope}:${source}:${id}`,
        id,
        name: metadata.name || id,
        description: metadata.description,
        scope,
        source,
        path: file,
        fingerprint,
        valid: metadata.valid,
        declaredTools: metadata.declaredTools,
        requiredTools: metadata.requiredTools,
        requiredCapabilities: metadata.requiredCapabilities,
        issues: metadata.issues,
        hints: metadata.hints,
        traits: metadata.traits,
      });
    } catch (error) {
      strays.push(unreadable('Maka', id, file, error));
    }
  }

  const unseen = await labelled(strays, root, (file) => cache.ofFile(file));
  await cache.save();
  return { skills: await inMakasOrder(env, scanner, root, skills), unseen };
}
