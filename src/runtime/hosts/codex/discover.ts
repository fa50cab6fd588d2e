import path from 'node:path';
import { type Environment, shortPath } from '../../environment.ts';
import { realOrSame } from '../../files.ts';
import type { Problem } from '../../model/problem.ts';
import {
  type Diagnostic,
  type Discovery,
  type FoundSkill,
  foundSkill,
  type Metadata,
  SKILL_FILE,
  type Unseen,
} from '../../model/skill.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import { readSkills } from '../../skills/read-skills.ts';
import { mayExist, nestedIn, searchRoot } from '../../skills/root-search.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import type { Listing } from '../../skills/walk.ts';
import { formatNumber } from '../../wording.ts';
import { skillsFromLog } from './bundled.ts';
import { isLongerThan, LONGEST_NAME } from './entry.ts';
import { prefixFinder } from './manifest.ts';
import { byCatalogOrder } from './order.ts';
import type { ListedRoot, OwnDiscovery, OwnSkill } from './own.ts';
import { forOtherProducts, limitNote, REPLACED_COMMAND } from './passed-over.ts';
import { codexHomeOf, LABEL } from './places.ts';
import type { CodexRoot } from './plugins.ts';
import { rootsOf } from './roots.ts';
import { newestLoggedCatalog } from './session-log.ts';
import type { Sidecar } from './sidecar.ts';
import { ROOT_KEY, type SkillFile, type Walk, walk } from './walk.ts';

const LONGEST_PREFIXED_NAME = 129;
const PORTABLE_FILE_BYTES = 8000;

type DatedSidecar = Sidecar & { written: number };

/** Codex does this on every system, even where a backslash is part of a name. */
const withForwardSlashes = (file: string) => file.replaceAll('\\', '/');

/** The skills come in the catalog's order. */
export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  // All the roots first, since only the first folders that a scan looks at are watched.
  const all = rootsOf(env, scanner);
  const present = new Set(all.filter((root) => mayExist(scanner, root)));
  const hasBundledFolder = [...present].some(({ scope }) => scope === 'system');
  const logged = await newestLoggedCatalog(env, scanner);
  const prefixAt = prefixFinder(scanner);
  const skills: FoundSkill[][] = [];
  const commands: FoundSkill[] = [];
  const unseen: (readonly Unseen[])[] = [];
  const diagnostics: Diagnostic[] = [];
  const roots: ListedRoot[] = [];
  const notes: string[] = [];
  const onBadManifest = (file: string, cause: string) =>
    notes.push(`${LABEL} passes over ${shortPath(env, file)}: ${cause}.`);
  for (const root of all) {
    if (root.scope === 'system' && !hasBundledFolder && logged) {
      const home = codexHomeOf(env);
      const real = path.join(realOrSame(home), path.relative(home, root.path));
      skills.push(skillsFromLog(logged, { ...root, path: real }, roots.length));
      roots.push({ path: withForwardSlashes(real) });
    }
    if (!present.has(root)) continue;
    const { plugin } = root;
    // What only a full scan uses has tables of its own, since a table forgets what a scan did not use.
    const listingsBeyond = depth === 'full' ? scanner.table<Listing>(`codex folders beyond ${root.path}`) : undefined;
    const search = { scanner, prefixAt, onBadManifest, plugin, followsLinks: root.scope !== 'system', listingsBeyond };
    const walked = await searchRoot(scanner, LABEL, root, (listings) => walk(root.path, { ...search, listings }));
    await listingsBeyond?.save();
    if ('code' in walked) {
      diagnostics.push(walked);
      continue;
    }
    const read = await readRoot(scanner, root, roots.length, walked, depth);
    if (root.holdsCommands) commands.push(...read.skills);
    else skills.push(read.skills);
    unseen.push(read.unseen);
    roots.push({
      path: withForwardSlashes(walked.realRoot),
      plugin: plugin && root.source,
      market: plugin && withForwardSlashes(realOrSame(plugin.market)),
    });
    if (walked.limit) notes.push(limitNote(shortPath(env, root.path), walked.limit));
  }
  const found = withCommands(([] as FoundSkill[]).concat(...skills), commands);
  return {
    skills: found.skills.sort(byCatalogOrder),
    unseen: [...unseen.flat(), ...found.unseen],
    diagnostics,
    own: { roots, notes, hasBundledFolder, logged } satisfies OwnDiscovery,
  };
}

/** A skill that Codex made of a command yields to a valid skill of its name in the same plugin, even to a disabled one. */
function withCommands(skills: FoundSkill[], commands: readonly FoundSkill[]) {
  if (commands.length === 0) return { skills, unseen: [] };
  const keyOf = ({ source, id }: FoundSkill) => `${source} ${id}`;
  const taken = new Set(skills.filter(({ scope, valid }) => valid && scope === 'plugin').map(keyOf));
  const unseen = commands
    .filter((command) => taken.has(keyOf(command)))
    .map(({ path: file, scope, source, name, description }): Unseen => {
      const id = path.basename(path.dirname(file));
      return { path: file, scope, source, id, name, description, ...REPLACED_COMMAND };
    });
  return { skills: skills.concat(commands.filter((command) => !taken.has(keyOf(command)))), unseen };
}

async function readRoot(scanner: Scanner, root: CodexRoot, index: number, { files, strays }: Walk, depth: ScanDepth) {
  const sidecars = scanner.table<DatedSidecar>(`codex sidecars ${root.path}`);

  async function sidecarOf({ key, real }: SkillFile): Promise<DatedSidecar | undefined> {
    const file = `${real.slice(0, -SKILL_FILE.length)}agents${path.sep}openai.yaml`;
    const entry = scanner.tryLstat(file);
    const stats = entry?.isSymbolicLink() ? scanner.tryStat(file) : entry;
    if (!stats?.isFile()) return undefined;
    const fingerprint = fingerprintOf(stats);
    const known = sidecars.get(key, fingerprint);
    if (known) return known;
    const { readSidecar } = await import('./sidecar.ts');
    return sidecars.fill(key, fingerprint, () => ({ ...readSidecar(file), written: stats.mtimeMs }));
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

const NAME_TOO_LONG: Problem = {
  code: 'invalid_name',
  severity: 'error',
  field: 'name',
  message: "Its name is too long once its folder's or its plugin's is put in. Give it a shorter one.",
  line: 1,
};

const CUT_SHORT: Problem = {
  code: 'body_cut',
  severity: 'warning',
  message: `When you name it with $, Codex sends only the first ${formatNumber(PORTABLE_FILE_BYTES)} bytes of this file, as for every plugin with plugin.json at its top.`,
};

function skillOf(
  root: CodexRoot,
  index: number,
  file: SkillFile,
  metadata: Metadata,
  sidecar?: DatedSidecar,
): FoundSkill {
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
      {
        code: 'ignored_sidecar',
        severity: 'warning',
        message: `Codex ignores all of agents/openai.yaml: ${sidecar.fault}.`,
      },
    ];
  if (root.plugin?.isPortable && file.fingerprint[1] > PORTABLE_FILE_BYTES) hints = [...hints, CUT_SHORT];
  const own: OwnSkill = {
    root: index,
    file: key === ROOT_KEY ? SKILL_FILE : `${withForwardSlashes(key)}/${SKILL_FILE}`,
    hiddenSince: sidecar?.hidden && sidecar.written,
  };
  return Object.assign(foundSkill(root, file, id, metadata), {
    ref: refOf(key),
    name: id,
    realPath: file.real === file.path ? undefined : file.real,
    valid: metadata.valid && !isTooLong,
    issues: isTooLong ? [NAME_TOO_LONG] : metadata.issues,
    hints,
    own,
  } satisfies Partial<FoundSkill>);
}
