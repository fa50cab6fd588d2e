import { type Diagnostic, type FoundSkill, foundSkill, type Metadata, type Root } from '../../model/skill.ts';
import { type RootFindings, readSkills } from '../../skills/read-skills.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { type SkippedFile, unreadableRoot, unusableRoot } from '../../skills/unseen.ts';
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
  /** Changes what was read, where a plugin's manifest overrules the file. */
  amend?(file: SkillFile, reading: Reading): Reading;
}

const unusable = (diagnostic: Diagnostic): RootFindings => ({ skills: [], unseen: [], diagnostics: [diagnostic] });

export async function scanRoot(scanner: Scanner, scan: RootScan, depth: ScanDepth): Promise<RootFindings> {
  const { root } = scan;
  const target = scanner.tryStat(root.path);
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

  const refs = new Set<string>();
  function skillOf(file: SkillFile, asWritten: Reading): FoundSkill | undefined {
    const reading = scan.amend?.(file, asWritten) ?? asWritten;
    const { id, own } = scan.identify(file, reading) ?? {};
    const fault = id !== undefined && faultInName(id);
    if (fault) walk.strays.push(badName(id, file.path, fault));
    if (id === undefined || fault) return undefined;
    const ref = uniqueRef(refs, `${root.scope}:${root.source}:${id}`);
    return Object.assign(foundSkill(root, file, id, reading), { ref, name: id, plugin: scan.plugin, own });
  }
  const { files, strays } = walk;
  const reader = () => import('./metadata.ts');
  return readSkills(scanner, depth, {
    host: LABEL,
    root,
    files,
    strays,
    reader,
    skillOf,
    strayLabels: ownLabels,
    cacheKey: 'path',
  });
}

/** `deploy.md` and `deploy/SKILL.md` have one id, as may two folders of one plugin. */
function uniqueRef(taken: Set<string>, wanted: string): string {
  let ref = wanted;
  for (let copy = 2; taken.has(ref); copy++) ref = `${wanted}~${copy}`;
  taken.add(ref);
  return ref;
}

const badName = (id: string, path: string, fault: string): SkippedFile => ({
  id,
  path,
  code: 'bad_name',
  severity: 'warning',
  message: `${LABEL} skips it, since its name ${fault}.`,
  remedy: 'Rename it.',
});

/** Any README has a first line, so that is no sign of a skill. */
const ownLabels = (reading: Reading): Metadata =>
  reading.wording.undescribed && reading.issues.length === 0 ? { ...reading, description: '' } : reading;

/** A workflow goes by the name in its `meta`, and is none without a description. */
export const asWorkflow = (reading: Reading, prefix = '') =>
  reading.name && !reading.wording.undescribed
    ? { id: prefix + reading.name, own: { ...alwaysAwake(reading, undefined), isWorkflow: true as const } }
    : undefined;

/** `paths` hides only a skill in a folder of skills, outside any plugin. */
export const alwaysAwake = ({ wording }: Reading, alias: string | undefined): SkillOwn => ({
  ...wording,
  alias,
  hidden: wording.hidden === 'manual' ? 'manual' : undefined,
});
