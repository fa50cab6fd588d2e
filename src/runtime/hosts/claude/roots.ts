// How Claude Code searches each kind of root (skills, commands and workflows), in and outside plugins, and which id it
// gives each file.
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { groupBy } from '../../model/collections.ts';
import type { Environment } from '../../model/environment.ts';
import { type Fingerprint, foundSkill, SKILL_FILE, type UnseenProblem } from '../../model/skill.ts';
import type { AdjustSkill, HostRoot, ScannedRoot } from '../../scan/discovery.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { unseenProblem } from '../../scan/unseen.ts';
import type { WalkedFile, Walker, WalkRules } from '../../scan/walk.ts';
import { isFolderPlugin } from './merged-settings.ts';
import { findRootFolders, inStoredOrder, LABEL, LARGEST_FILE, type RootKind } from './paths.ts';
import type { Plugin } from './plugins.ts';
import type { ClaudeMetadata, ClaudeSkillData } from './types.ts';

/** Ends the `source` of a plugin's commands. */
export const PLUGIN_COMMANDS_SUFFIX = '/commands';

const LONGEST_NAME = 256;
const UNSAFE_NAME = /[<>]|^\s|\s$|\s\s/;
const INVISIBLE = String.raw`[\p{Cc}\p{Cf}\p{Co}\p{Zl}\p{Zp}]`;

export interface ClaudeRoot extends HostRoot {
  kind: RootKind;
  plugin?: Plugin;
  /** The id and data of the skill in a file. Nothing for a file that is no skill. */
  identify(file: WalkedFile, metadata: ClaudeMetadata): { id: string; hostData: ClaudeSkillData } | undefined;
  /** Changes what was read, where a plugin's manifest overrules the file. */
  amend?(file: WalkedFile, metadata: ClaudeMetadata): ClaudeMetadata;
}

let collator: Intl.Collator | undefined;

/**
 * Compares names as the client does, whatever the user's locale. The collator is slow to make, so it is made on first
 * use.
 */
export function byName(a: string, b: string): number {
  collator ??= new Intl.Collator('en');
  return collator.compare(a, b);
}

const COMMON_WALK: WalkRules = { compareNames: byName, maxFileBytes: LARGEST_FILE };

const WALKS: Record<RootKind, WalkRules> = {
  skills: { ...COMMON_WALK, depth: 1 },
  commands: { ...COMMON_WALK, extension: '.md', eachFolderOnce: true },
  workflows: { ...COMMON_WALK, extension: '.js', depth: 0 },
};

/** The commands at any depth below a folder, in the client's order. Their keys have no extension. */
const walkCommands = (walker: Walker, folder: string) => arrangeCommands(walker.walk(folder, WALKS.commands), 0);

/**
 * Puts commands in the client's order: by path, but with the files of each folder together where its first file sorts.
 * A SKILL.md stands for its folder, and hides the files beside it. `files` all lie in or below one folder, which is
 * `depth` levels down.
 */
function arrangeCommands(files: readonly WalkedFile[], depth: number): WalkedFile[] {
  const here = files.filter(({ folder }) => folder.depth === depth);
  const deeper = files.filter(({ folder }) => folder.depth > depth);
  const firstName = here[0] && path.basename(here[0].path);
  const [before, after]: [WalkedFile[][], WalkedFile[][]] = [[], []];
  for (const [name, below] of groupBy(deeper, ({ key }) => key.split('/')[depth]))
    (!firstName || byName(`${name}/`, firstName) < 0 ? before : after).push(arrangeCommands(below, depth + 1));
  const skill = here.find(({ key }) => /(^|\/)skill\.md$/i.test(key));
  const inFolder = skill
    ? [{ ...skill, key: depth > 0 ? skill.folder.key : skill.folder.name }]
    : here.map((file) => ({ ...file, key: file.key.slice(0, -'.md'.length) }));
  return [...before, inFolder, ...after].flat();
}

/**
 * The data of a command, a workflow or a plugin's skill. The client ignores the `paths` field of these, so none is
 * dormant.
 */
const neverDormant = ({ listing }: ClaudeMetadata, alias: string | undefined): ClaudeSkillData => ({
  ...listing,
  alias,
  hidden: listing.hidden === 'manual' ? 'manual' : undefined,
});

/** A workflow's id is the name in its `meta`. Without a name and a description, the client skips the file. */
const asWorkflow = (metadata: ClaudeMetadata, prefix = '') =>
  metadata.name && !metadata.listing.undescribed
    ? { id: prefix + metadata.name, hostData: { ...neverDormant(metadata, undefined), isWorkflow: true as const } }
    : undefined;

const IDENTIFY: Record<RootKind, ClaudeRoot['identify']> = {
  skills: ({ key }, { listing }) => ({ id: key, hostData: listing }),
  commands: ({ key }, metadata) => ({ id: key.replaceAll('/', ':'), hostData: neverDormant(metadata, undefined) }),
  workflows: (_, metadata) => asWorkflow(metadata),
};

/** The roots outside plugins. */
export const findRoots = (env: Environment): ClaudeRoot[] =>
  findRootFolders(env).map((root) => ({
    ...root,
    walk: root.kind === 'commands' ? (walker) => walkCommands(walker, root.path) : WALKS[root.kind],
    identify: IDENTIFY[root.kind],
  }));

/** Why the client passes over a skill or command of this name. */
function faultInName(name: string): string | undefined {
  if (/^(synced|anthropic-skills)$/i.test(name)) return 'is reserved for the skills of a claude.ai account';
  if (name.length > LONGEST_NAME) return `is longer than ${LONGEST_NAME} characters`;
  if (UNSAFE_NAME.test(name)) return 'has <, >, two spaces in a row or a space at one end';
  return /[^ -~]/.test(name) && new RegExp(INVISIBLE, 'u').test(name) ? 'has an invisible character' : undefined;
}

/** Gives each skill of a root the client's id for it, which also becomes its name and the end of its ref. */
export function nameSkills(root: ClaudeRoot): AdjustSkill<ClaudeMetadata> {
  const refs = new Set<string>();
  return (skillFromFile, file, metadataFromFile) => {
    const metadata = root.amend?.(file, metadataFromFile) ?? metadataFromFile;
    const { id, hostData } = root.identify(file, metadata) ?? {};
    if (id === undefined) return undefined;
    const fault = faultInName(id);
    if (fault) return unseenProblem('bad_name', `${LABEL} skips it, since its name ${fault}.`, 'Rename it.');
    const skill = metadata === metadataFromFile ? skillFromFile : foundSkill(root, file, id, metadata);
    // `deploy.md` and `deploy/SKILL.md` have one id, as may two folders of one plugin.
    const wanted = `${root.scope}:${root.source}:${id}`;
    let ref = wanted;
    for (let copy = 2; refs.has(ref); copy++) ref = `${wanted}~${copy}`;
    refs.add(ref);
    return Object.assign(skill, { ref, id, name: id, plugin: root.plugin?.key, hostData });
  };
}

const asIdPart = (name: string) => name.replace(/[^\w-]/g, '-');

/** Each root of a plugin is the plugin's whole folder, and is searched only at the paths that the manifest names. */
const pluginRoot = (plugin: Plugin, suffix = '') => ({
  scope: 'plugin',
  source: plugin.key + suffix,
  path: plugin.folder,
  plugin,
});

/** Puts the plugin's name in front of a skill's id, and in front of its alias unless that has it already. */
function identifyInPlugin({ name }: Plugin, ownName: string, metadata: ClaudeMetadata) {
  const id = `${name}:${ownName}`;
  const { alias } = metadata.listing;
  const needsNoPrefix = alias === undefined || alias.startsWith(`${name}:`);
  return { id, hostData: neverDormant(metadata, needsNoPrefix ? alias : id.slice(0, id.lastIndexOf(':') + 1) + alias) };
}

/** A plugin without workflows gets no root for them, since each root costs cache files. */
export function findWorkflowRoots(scanner: Scanner, plugin: Plugin): ClaudeRoot[] {
  const paths = plugin.workflows.filter((given) => scanner.tryStat(given));
  const walk = (walker: Walker) =>
    paths.flatMap((given) => {
      if (scanner.tryStat(given)?.isDirectory())
        return inStoredOrder(given, walker.walk(given, WALKS.workflows), ({ key }) => key);
      return (given.endsWith('.js') && walker.takeFile(given, path.basename(given), WALKS.workflows)) || [];
    });
  const identify: ClaudeRoot['identify'] = (_, metadata) => asWorkflow(metadata, `${plugin.name}:`);
  return paths.length > 0 ? [{ ...pluginRoot(plugin, '/workflows'), kind: 'workflows', walk, identify }] : [];
}

const identifyCommand = (plugin: Plugin, key: string, metadata: ClaudeMetadata) =>
  identifyInPlugin(plugin, key.replaceAll('/', ':'), metadata);

/** Gives a function that applies the manifest's description of a command, if it has one. */
async function loadManifestDescriptions({ commands }: Plugin) {
  const reader = commands.some(({ description }) => description) ? await import('./metadata.ts') : undefined;
  return ({ key }: { key: string }, metadata: ClaudeMetadata): ClaudeMetadata => {
    const description = reader && commands.find(({ name }) => name === key)?.description;
    return description ? reader.withDescription(metadata, description) : metadata;
  };
}

/** The root of those commands of a plugin that are files. */
export async function commandsRoot(scanner: Scanner, plugin: Plugin): Promise<ClaudeRoot> {
  function walk(walker: Walker): WalkedFile[] {
    const seenPaths = new Set<string>();
    const seenFolders = new Set<string>();
    return plugin.commands.flatMap(({ path: given, name }) => {
      if (!given || seenPaths.has(given) || !scanner.tryLstat(given)) return [];
      seenPaths.add(given);
      if (!scanner.tryStat(given)?.isDirectory())
        return (
          (given.endsWith('.md') && walker.takeFile(given, name ?? path.basename(given, '.md'), WALKS.commands)) || []
        );
      // A declared folder may lie inside another, and its files must not count twice.
      const files = walkCommands(walker, given).filter(({ folder }) => !seenFolders.has(folder.real));
      for (const { folder } of files) seenFolders.add(folder.real);
      return files;
    });
  }
  return {
    ...pluginRoot(plugin, PLUGIN_COMMANDS_SUFFIX),
    kind: 'commands',
    walk,
    identify: ({ key }, metadata) => identifyCommand(plugin, key, metadata),
    amend: await loadManifestDescriptions(plugin),
  };
}

/** Adds to a plugin's scanned commands those whose text stands in its manifest. */
export async function addInlineCommands({ root, skills }: ScannedRoot<ClaudeRoot>): Promise<void> {
  const { plugin } = root;
  if (!plugin) return;
  for (const [index, { name: key, content, description }] of plugin.commands.entries()) {
    if (key === undefined || content === undefined) continue;
    const { readInlineCommand, withDescription } = await import('./metadata.ts');
    const written = readInlineCommand(content);
    const metadata = description ? withDescription(written, description) : written;
    const { id, hostData } = identifyCommand(plugin, key, metadata);
    // It has no file, so its fingerprint is made up: a negative inode, which no file has, and a digest of its text.
    const fingerprint: Fingerprint = [-1, crc32(plugin.key), index, crc32(metadata.description + content)];
    const skill = foundSkill(root, { key: id, path: '', fingerprint }, id, { ...metadata, issues: [], hints: [] });
    if (!skills.some(({ ref }) => ref === skill.ref))
      skills.push({ ...skill, name: id, plugin: plugin.key, bodiless: true, hostData });
  }
}

const entryIsFile = (entry: string) =>
  unseenProblem(
    'wrong_plugin_path',
    `Its plugin names the file ./${entry} under "skills", and ${LABEL} takes only folders there.`,
    `Name the folder that holds the ${SKILL_FILE}.`,
  );

const BESIDE_MANIFEST = unseenProblem(
  'wrong_plugin_path',
  `It lies in .claude-plugin, where ${LABEL} looks only for the manifest.`,
  'Move the skills folder to the top of the plugin.',
);

/** Each path that the manifest names is one skill if it holds a SKILL.md, and otherwise a folder of skills. */
export function skillsRoot(scanner: Scanner, plugin: Plugin): ClaudeRoot {
  function walk(walker: Walker): WalkedFile[] {
    const takeAsOne = (folder: string, key: string) =>
      walker.takeFile(path.join(folder, SKILL_FILE), key, WALKS.skills);
    const folders = plugin.skills.filter((given) => scanner.tryLstat(given) && scanner.tryStat(given)?.isDirectory());
    const skip = (id: string, file: string, problem: UnseenProblem) =>
      walker.skippedFiles.push({ id, path: file, problem });
    for (const file of plugin.skills.filter((given) => scanner.tryStat(given)?.isFile())) {
      const folder = path.dirname(file);
      const isLoaded =
        folders.includes(folder) || folders.includes(path.dirname(folder)) || (folder === plugin.folder && !folders[0]);
      const id = path.basename(file) === SKILL_FILE ? path.basename(folder) : path.parse(file).name;
      if (!isLoaded || path.basename(file) !== SKILL_FILE)
        skip(id, file, entryIsFile(path.relative(plugin.folder, file)));
    }
    const misplaced = path.join(plugin.folder, '.claude-plugin', 'skills');
    if (!folders.some((folder) => folder.startsWith(misplaced)) && scanner.tryStat(misplaced)?.isDirectory())
      for (const { folder, path: file } of walker.walk(misplaced, WALKS.skills))
        skip(folder.name, file, BESIDE_MANIFEST);
    // Without a folder of skills, a SKILL.md at the top is the plugin's one skill. In a folder plugin, the skills
    // root has found that file already.
    if (folders.length === 0) return (!isFolderPlugin(plugin.key) && takeAsOne(plugin.folder, plugin.name)) || [];
    return folders.flatMap(
      (folder) => takeAsOne(folder, path.basename(folder)) ?? sortById(walker.walk(folder, WALKS.skills)),
    );
  }
  // A path that is one skill goes by its `name` field.
  const identify: ClaudeRoot['identify'] = ({ key, folder }, metadata) =>
    identifyInPlugin(plugin, asIdPart((folder.depth === 0 && metadata.name) || key), metadata);
  return { ...pluginRoot(plugin), kind: 'skills', walk, identify };
}

/** The walk has sorted the files by name, so they need sorting again only if an id differs from its name. */
const sortById = (files: WalkedFile[]) =>
  files.some(({ key }) => key !== asIdPart(key))
    ? files.sort((a, b) => byName(asIdPart(a.key), asIdPart(b.key)))
    : files;
