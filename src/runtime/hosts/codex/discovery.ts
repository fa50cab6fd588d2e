// Codex's discovery: how it names a skill, what a sidecar does to it, and the order of its catalog.

import path from 'node:path';
import { resolveLinks } from '../../disk/files.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { shortPath } from '../../model/environment.ts';
import type { Problem } from '../../model/problem.ts';
import {
  type FoundSkill,
  foundSkill,
  plainMetadata,
  type Root,
  realFileOf,
  SKILL_FILE,
  type Unseen,
} from '../../model/skill.ts';
import { formatNumber } from '../../model/wording.ts';
import {
  type AdjustSkill,
  type DiscoveryDescription,
  type Scan,
  type ScannedRoot,
  skillsIn,
} from '../../scan/discovery.ts';
import { FileTable } from '../../scan/file-table.ts';
import { fingerprintOf } from '../../scan/fingerprint.ts';
import type { Folder } from '../../scan/listing.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import type { WalkedFile } from '../../scan/walk.ts';
import { isLongerThan, LONGEST_NAME } from './entries.ts';
import { readNewestCatalog } from './logs.ts';
import { MANIFEST_FOLDERS, prefixFinder, readPrefix } from './manifest.ts';
import type { Sidecar } from './metadata.ts';
import { codexHomePath, LABEL } from './paths.ts';
import { type CodexRoot, findRoots, WALK } from './roots.ts';
import {
  type CatalogRoot,
  type CodexDiscoveryData,
  type CodexSkillData,
  type LoggedCatalog,
  skillDataOf,
} from './types.ts';

const LONGEST_PREFIXED_NAME = 129;
export const PORTABLE_FILE_BYTES = 8000;

const NAME_TOO_LONG: Problem = {
  code: 'invalid_name',
  severity: 'error',
  field: 'name',
  message: "Its name is too long once its folder's or its plugin's is put in. Give it a shorter one.",
  line: 1,
};

export const BODY_CUT: Problem = {
  code: 'body_cut',
  severity: 'warning',
  message: `When you name it with $, Codex sends only the first ${formatNumber(PORTABLE_FILE_BYTES)} bytes of this file, as for every plugin with plugin.json at its top.`,
};

const REPLACED_COMMAND = unseenProblem(
  'same_name',
  'Codex made it of a command, and takes the skill of the same name in that plugin instead.',
  'To have both, rename one of them in the plugin.',
);

const forOtherProducts = (line: number) =>
  unseenProblem(
    'other_product',
    `policy.products on line ${line} of its agents/openai.yaml leaves out codex, so Codex does not load it.`,
    'Add codex to that list, or remove the list.',
    'note',
  );

/** Codex does this on every system, even where a backslash is part of a name. */
const withForwardSlashes = (file: string) => file.replaceAll('\\', '/');

export const discovery: DiscoveryDescription<CodexRoot> = {
  roots: (env, scan) => findRoots(env, scan?.scanner),
  walk: WALK,
  frontmatter: () => import('./metadata.ts'),
  adjustSkills,
  finish(found, scan, scanned) {
    const { env, scanner } = scan;
    const logged = readNewestCatalog(env, scanner);
    const hasBundledFolder = scanned.some(({ root, exists }) => exists && root.scope === 'system');
    const roots: CatalogRoot[] = [];
    for (const each of scanned) {
      const { root, exists, diagnostics } = each;
      if (root.scope === 'system' && !exists && logged) {
        const home = codexHomePath(env);
        const real = path.join(resolveLinks(home), path.relative(home, root.path));
        each.skills = skillsFromLog(logged, { ...root, path: real }, roots.length);
        roots.push({ path: withForwardSlashes(real) });
      } else if (exists && diagnostics.length === 0) {
        for (const skill of each.skills) skillDataOf(skill).root = roots.length;
        roots.push(toCatalogRoot(root));
      }
    }
    const { skills, replaced } = mergeCommands(scanned);
    const plugins = [...new Set(scanned.flatMap(({ root }) => root.plugin?.installed ?? []))];
    return {
      skills: skills.sort(byCatalogOrder),
      unseen: found.unseen.concat(replaced),
      hostData: { roots, plugins, hasBundledFolder, logged } satisfies CodexDiscoveryData,
    };
  },
};

const toCatalogRoot = ({ path, source, plugin }: CodexRoot): CatalogRoot => ({
  path: withForwardSlashes(resolveLinks(path)),
  plugin: plugin && source,
  market: plugin && withForwardSlashes(resolveLinks(plugin.market)),
});

/** Gives each skill the name that Codex lists it by, and applies its sidecar, the file agents/openai.yaml. */
async function adjustSkills(root: CodexRoot, scan: Scan, files: readonly WalkedFile[]): Promise<AdjustSkill> {
  const { plugin } = root;
  const sidecars = await readSidecars(scan, root, files);
  // An installed plugin's name goes before all its skills, wherever they really lie.
  const findPrefix = plugin ? () => plugin.name : folderPrefixFinder(scan);
  return (skill, file, { name }) => {
    const { key, folder, fingerprint } = file;
    const sidecar = sidecars.get(file);
    if (sidecar?.excludedAt) return forOtherProducts(sidecar.excludedAt);
    const prefix = findPrefix(folder);
    const bare = name || path.basename(folder.real).trim().replace(/\s+/g, ' ');
    skill.id = prefix === undefined ? bare : `${prefix}:${bare}`;
    skill.name = skill.id;
    if (skill.valid && (isLongerThan(bare, LONGEST_NAME) || isLongerThan(skill.id, LONGEST_PREFIXED_NAME))) {
      skill.valid = false;
      skill.issues = [NAME_TOO_LONG];
    }
    if (sidecar?.fault) {
      const message = `Codex ignores all of agents/openai.yaml: ${sidecar.fault}.`;
      skill.hints = [...skill.hints, { code: 'ignored_sidecar', severity: 'warning', message }];
    }
    if (plugin?.isPortable && fingerprint[1] > PORTABLE_FILE_BYTES) skill.hints = [...skill.hints, BODY_CUT];
    const below = folder.depth === 0 ? SKILL_FILE : `${withForwardSlashes(key)}/${SKILL_FILE}`;
    // The index of the root is known only once all roots are scanned, so `finish` sets it.
    skill.hostData = { root: 0, file: below, hiddenSince: sidecar?.hiddenSince } satisfies CodexSkillData;
    return skill;
  };
}

async function readSidecars({ scanner }: Scan, root: CodexRoot, files: readonly WalkedFile[]) {
  const load = async () => (await import('./metadata.ts')).readSidecar;
  const table = new FileTable(scanner, `codex sidecars ${root.path}`, load, root.path);
  const sidecars = new Map<WalkedFile, Sidecar | undefined>();
  for (const file of files) {
    if (!file.folder.listing?.folders?.includes('agents')) continue;
    const sidecar = `${file.folder.real}${path.sep}agents${path.sep}openai.yaml`;
    const entry = scanner.tryLstat(sidecar);
    const stats = entry?.isSymbolicLink() ? scanner.tryStat(sidecar) : entry;
    if (!stats?.isFile()) continue;
    const fingerprint = fingerprintOf(stats);
    sidecars.set(file, table.get(file.key, fingerprint) ?? (await table.read(file.key, fingerprint, sidecar)));
  }
  table.save();
  return sidecars;
}

/** Gives the name in the nearest plugin manifest at or above where a folder really lies. */
const folderPrefixFinder = memoizeWeak(({ env, scanner, notes }: Scan) => {
  const findPrefixAt = prefixFinder(scanner);
  const noteFault = (file: string, cause: string) =>
    notes.push(`${LABEL} passes over ${shortPath(env, file)}: ${cause}.`);
  const known = new Map<Folder, string | undefined>();
  return function findPrefix(folder: Folder): string | undefined {
    if (known.has(folder)) return known.get(folder);
    const { real, parent, isLink, listing } = folder;
    // Checking the listing first saves three calls to the disk for each skill folder.
    const mayHaveManifest = listing?.folders?.some((name) => MANIFEST_FOLDERS.includes(name));
    const prefix =
      (mayHaveManifest ? readPrefix(real, scanner, noteFault) : undefined) ??
      (parent && !isLink ? findPrefix(parent) : findPrefixAt(path.dirname(real)));
    if (listing?.folders) known.set(folder, prefix);
    return prefix;
  };
});

/** A plugin's command becomes a skill, unless the plugin has a valid skill of that name, even a disabled one. */
function mergeCommands(scanned: readonly ScannedRoot<CodexRoot>[]) {
  const skills = skillsIn(scanned.filter(({ root }) => !root.holdsCommands));
  const keyOf = ({ source, id }: FoundSkill) => `${source} ${id}`;
  const taken = new Set(skills.filter(({ scope, valid }) => valid && scope === 'plugin').map(keyOf));
  const replaced: Unseen[] = [];
  for (const command of skillsIn(scanned.filter(({ root }) => root.holdsCommands))) {
    const { path: file, scope, source, name, description } = command;
    const id = path.basename(path.dirname(file));
    if (taken.has(keyOf(command)))
      replaced.push({ path: file, scope, source, id, name, description, ...REPLACED_COMMAND });
    else skills.push(command);
  }
  return { skills, replaced };
}

const SCOPE_RANKS: Record<string, number> = { system: 0, admin: 1, project: 2, user: 3, plugin: 3 };

// Codex sorts by UTF-8 bytes. JavaScript's quicker comparison gives the same order unless a text has a surrogate.
const SURROGATE = /[\uD800-\uDFFF]/;

function byBytes(a: string, b: string): number {
  if (a === b) return 0;
  if (SURROGATE.test(a) || SURROGATE.test(b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a < b ? -1 : 1;
}

const byCatalogOrder = (a: FoundSkill, b: FoundSkill) =>
  (SCOPE_RANKS[a.scope] ?? 0) - (SCOPE_RANKS[b.scope] ?? 0) ||
  byBytes(a.id, b.id) ||
  byBytes(realFileOf(a), realFileOf(b));

/** Codex lists this bundled skill exactly when the feature `config_tools` is on, whatever its sidecar says. */
export const SETTINGS_SKILL = 'match-settings-to-the-task';

/** Codex unpacks its bundled skills anew when their folder is missing. Until then they are taken from its last log. */
const skillsFromLog = ({ bundled }: LoggedCatalog, root: Root, index: number): FoundSkill[] =>
  bundled.map(({ name, description, file }, at) => ({
    ...foundSkill(
      root,
      { key: path.dirname(file), path: path.join(root.path, file), fingerprint: [-1 - at, 0, 0, 0] },
      name,
      plainMetadata(name, description),
    ),
    bodiless: true,
    hostData: { root: index, file, hiddenSince: name === SETTINGS_SKILL ? 0 : undefined } satisfies CodexSkillData,
  }));
