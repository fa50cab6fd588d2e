import path from 'node:path';
import { type Environment, shortPath } from '../../environment.ts';
import { realOrSame } from '../../files.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { Listing } from '../../skills/listing.ts';
import { readSkills } from '../../skills/read-skills.ts';
import { mayExist, nestedIn, searchRoot } from '../../skills/root-search.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { foundSkill } from '../../skills/skill.ts';
import { SKILL_FILE } from '../../skills/strays.ts';
import type { Diagnostic, Discovery, FoundSkill, Issue, Metadata, Unseen } from '../../skills/types.ts';
import { isLongerThan, LONGEST_NAME } from './entry.ts';
import { prefixFinder } from './manifest.ts';
import { byCatalogOrder } from './order.ts';
import type { ListedRoot, OwnDiscovery, OwnSkill } from './own.ts';
import { forOtherProducts, limitNote } from './passed-over.ts';
import { LABEL } from './places.ts';
import { type CodexRoot, rootsOf } from './roots.ts';
import { newestLoggedCatalog } from './session-log.ts';
import type { Sidecar } from './sidecar.ts';
import { ROOT_KEY, type SkillFile, type Walk, walk } from './walk.ts';

const LONGEST_PREFIXED_NAME = 129;

/** Codex does this on every system, even where a backslash is part of a name. */
const withForwardSlashes = (file: string) => file.replaceAll('\\', '/');

/** The skills come in the catalog's order. */
export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  // All the roots first, since only the first folders that a scan looks at are watched.
  const present = rootsOf(env, scanner).filter((root) => mayExist(scanner, root));
  const prefixAt = prefixFinder(scanner);
  const skills: FoundSkill[][] = [];
  const unseen: (readonly Unseen[])[] = [];
  const diagnostics: Diagnostic[] = [];
  const roots: ListedRoot[] = [];
  const notes: string[] = [];
  const onBadManifest = (file: string, cause: string) =>
    notes.push(`${LABEL} passes over ${shortPath(env, file)}: ${cause}.`);
  for (const root of present) {
    // What only a full scan uses has tables of its own, since a table forgets what a scan did not use.
    const listingsBeyond = depth === 'full' ? scanner.table<Listing>(`codex folders beyond ${root.path}`) : undefined;
    const search = { scanner, prefixAt, onBadManifest, followsLinks: root.scope !== 'system', listingsBeyond };
    const walked = await searchRoot(scanner, LABEL, root, (listings) => walk(root.path, { ...search, listings }));
    await listingsBeyond?.save();
    if ('reason' in walked) {
      diagnostics.push(walked);
      continue;
    }
    const read = await readRoot(scanner, root, roots.length, walked, depth);
    skills.push(read.skills);
    unseen.push(read.unseen);
    roots.push({
      path: withForwardSlashes(walked.realRoot),
      plugin: root.market && root.source,
      market: root.market && withForwardSlashes(realOrSame(root.market)),
    });
    if (walked.limit) notes.push(limitNote(shortPath(env, root.path), walked.limit));
  }
  const hasBundledFolder = present.some(({ scope }) => scope === 'system');
  const own: OwnDiscovery = { roots, notes, hasBundledFolder, logged: await newestLoggedCatalog(env, scanner) };
  return {
    skills: ([] as FoundSkill[]).concat(...skills).sort(byCatalogOrder),
    unseen: unseen.flat(),
    diagnostics,
    own,
  };
}

async function readRoot(scanner: Scanner, root: CodexRoot, index: number, { files, strays }: Walk, depth: ScanDepth) {
  const sidecars = scanner.table<Sidecar>(`codex sidecars ${root.path}`);

  async function sidecarOf({ key, real }: SkillFile): Promise<Sidecar | undefined> {
    const file = `${real.slice(0, -SKILL_FILE.length)}agents${path.sep}openai.yaml`;
    const entry = scanner.peek(file);
    const stats = entry?.isSymbolicLink() ? scanner.glance(file) : entry;
    if (!stats?.isFile()) return undefined;
    const fingerprint = fingerprintOf(stats);
    const known = sidecars.get(key, fingerprint);
    if (known) return known;
    const { readSidecar } = await import('./sidecar.ts');
    return sidecars.fill(key, fingerprint, () => readSidecar(file));
  }

  async function withSidecar(file: SkillFile, metadata: Metadata): Promise<FoundSkill | undefined> {
    const sidecar = await sidecarOf(file);
    if (!sidecar?.excludedAt) return skillOf(root, index, file, metadata, sidecar);
    strays.push(forOtherProducts(folderNameOf(file), file.path, sidecar.excludedAt));
    return undefined;
  }

  const read = await readSkills(scanner, depth, {
    ...{ host: LABEL, root, files, strays },
    reader: () => import('./metadata.ts'),
    skillOf: (file, metadata) =>
      file.maySidecarExist ? withSidecar(file, metadata) : skillOf(root, index, file, metadata),
  });
  await sidecars.save();
  return read;
}

const folderNameOf = ({ real }: SkillFile) => path.basename(path.dirname(real));

const NAME_TOO_LONG: Issue = {
  code: 'invalid_name',
  severity: 'error',
  field: 'name',
  message: "Its name is too long once its folder's or its plugin's is put in. Give it a shorter one.",
  line: 1,
};

function skillOf(root: CodexRoot, index: number, file: SkillFile, metadata: Metadata, sidecar?: Sidecar): FoundSkill {
  const { scope, source, refPrefix = '' } = root;
  const { key, parent, prefix } = file;
  const bare = metadata.name || folderNameOf(file).trim().replace(/\s+/g, ' ');
  const id = prefix === undefined ? bare : `${prefix}:${bare}`;
  const isTooLong = metadata.valid && (isLongerThan(bare, LONGEST_NAME) || isLongerThan(id, LONGEST_PREFIXED_NAME));
  const refOf = (key: string) => `${scope}:${source}:${refPrefix}${key}`;
  let { hints } = metadata;
  if (parent !== undefined) hints = [...hints, nestedIn(LABEL, refOf(parent))];
  if (sidecar?.fault)
    hints = [
      ...hints,
      { code: 'ignored_sidecar', message: `Codex ignores all of agents/openai.yaml: ${sidecar.fault}.` },
    ];
  const own: OwnSkill = {
    root: index,
    file: key === ROOT_KEY ? SKILL_FILE : `${withForwardSlashes(key)}/${SKILL_FILE}`,
    hidden: sidecar?.hidden,
  };
  return Object.assign(foundSkill(root, file, id, metadata), {
    ref: refOf(key),
    name: id,
    realPath: file.real === file.path ? undefined : file.real,
    valid: metadata.valid && !isTooLong,
    issues: isTooLong ? [NAME_TOO_LONG] : metadata.issues,
    hints,
    // What Codex keeps from its model, skilltop's server keeps from it too.
    traits: sidecar?.hidden ? { ...metadata.traits, userOnly: true } : metadata.traits,
    own,
  } satisfies Partial<FoundSkill>);
}
