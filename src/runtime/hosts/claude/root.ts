import { MetadataCache } from '../../skills/metadata-cache.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { labelled, type Stray, unreadable } from '../../skills/strays.ts';
import type { Diagnostic, Discovery, FoundSkill, Metadata, Root } from '../../skills/types.ts';
import { unreadableRoot, unusableRoot } from '../../skills/unusable-root.ts';
import { faultInName } from './names.ts';
import type { Reading, SkillOwn } from './own.ts';
import { LABEL } from './places.ts';
import { type Listing, type SkillFile, Walk } from './walk.ts';

export interface RootScan {
  root: Root;
  /** The key of the plugin that it belongs to. */
  plugin?: string;
  search(walk: Walk): void;
  /** Nothing for a file that is no skill. */
  identify(file: SkillFile, reading: Reading): { id: string; own: SkillOwn } | undefined;
}

export interface Scanned extends Discovery {
  skills: FoundSkill[];
}

const unusable = (diagnostic: Diagnostic): Scanned => ({ skills: [], unseen: [], diagnostics: [diagnostic] });

export async function scanRoot(scanner: Scanner, scan: RootScan, depth: ScanDepth): Promise<Scanned> {
  const { root } = scan;
  const target = scanner.glance(root.path);
  const blocked = (cause: string, remedy: string) => unusable(unusableRoot(root, 'blocked_path', cause, remedy));
  if (!target) return blocked('it is a link that leads nowhere', 'Point it at a folder, or remove it.');
  if (!target.isDirectory()) return blocked('it is not a folder', 'Replace it with a folder.');

  const table = `${root.source} ${root.path}`;
  const listings = scanner.table<Listing>(`claude folders ${table}`);
  const walk = new Walk(scanner, listings);
  try {
    scan.search(walk);
  } catch (error) {
    return unusable(unreadableRoot(root, error));
  } finally {
    await listings.save();
  }

  const cache = new MetadataCache(scanner, `claude frontmatter ${table}`, () => import('./metadata.ts'));
  const skills: FoundSkill[] = [];
  const refs = new Set<string>();
  for (const file of walk.files) {
    const { key, path, fingerprint } = file;
    try {
      const reading = cache.known(path, fingerprint) ?? (await cache.read(path, fingerprint, path));
      const identity = scan.identify(file, reading);
      if (!identity) continue;
      const fault = faultInName(identity.id);
      if (fault) walk.strays.push(badName(identity.id, path, fault));
      else
        skills.push(
          skillOf(scan, uniqueRef(refs, `${root.scope}:${root.source}:${identity.id}`), file, reading, identity),
        );
    } catch (error) {
      walk.strays.push(unreadable(LABEL, key, path, error));
    }
  }
  const unseen = await labelled(walk.strays, root, async (file) => ownLabels(await cache.ofFile(file)));
  await cache.save();
  if (depth === 'full') {
    const { addWholeFileFindings } = await import('../../skills/whole-file.ts');
    await addWholeFileFindings(scanner, `claude bodies ${table}`, skills);
  }
  return { skills, unseen, diagnostics: [] };
}

/** `deploy.md` and `deploy/SKILL.md` have one id, as may two folders of one plugin. */
function uniqueRef(taken: Set<string>, wanted: string): string {
  let ref = wanted;
  for (let copy = 2; taken.has(ref); copy++) ref = `${wanted}~${copy}`;
  taken.add(ref);
  return ref;
}

const badName = (id: string, path: string, fault: string): Stray => ({
  id,
  path,
  reason: 'bad_name',
  message: `${LABEL} skips it, since its name ${fault}.`,
  remedy: 'Rename it.',
});

/** Any README has a first line, so that is no sign of a skill. */
const ownLabels = (reading: Reading): Metadata =>
  reading.wording.undescribed && reading.issues.length === 0 ? { ...reading, description: '' } : reading;

function skillOf(
  { root, plugin }: RootScan,
  ref: string,
  file: SkillFile,
  reading: Reading,
  { id, own }: { id: string; own: SkillOwn },
): FoundSkill {
  return {
    ref,
    id,
    name: id,
    description: reading.description,
    scope: root.scope,
    source: root.source,
    path: file.path,
    realPath: file.realPath,
    fingerprint: file.fingerprint,
    valid: true,
    declaredTools: reading.declaredTools,
    requiredTools: reading.requiredTools,
    requiredCapabilities: reading.requiredCapabilities,
    issues: reading.issues,
    hints: reading.hints,
    traits: reading.traits,
    plugin,
    own,
  };
}

/** `paths` hides only a skill in a folder of skills, outside any plugin. */
export const alwaysAwake = ({ wording }: Reading, alias: string | undefined): SkillOwn => ({
  ...wording,
  alias,
  hidden: wording.hidden === 'manual' ? 'manual' : undefined,
});
