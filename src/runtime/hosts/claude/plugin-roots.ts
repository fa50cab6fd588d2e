// The roots of one plugin. Each is the plugin's whole folder, searched at the paths that its manifest names.
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { type Fingerprint, foundSkill, SKILL_FILE } from '../../model/skill.ts';
import type { ScannedRoot } from '../../skills/discovery.ts';
import type { Scanner } from '../../skills/scanner.ts';
import type { WalkedFile, Walker } from '../../skills/walk.ts';
import { inStoredOrder } from './folder.ts';
import type { Reading } from './own.ts';
import type { Plugin } from './plugin.ts';
import { isPersonal } from './plugins.ts';
import { PLUGIN_COMMANDS_SUFFIX } from './precedence.ts';
import { asWorkflow, byName, type ClaudeRoot, WALKS, walkCommands, withoutPaths } from './roots.ts';

const asIdPart = (name: string) => name.replace(/[^\w-]/g, '-');

const rootIn = (plugin: Plugin, suffix = '') => ({
  scope: 'plugin',
  source: plugin.key + suffix,
  path: plugin.folder,
  plugin,
});

/** The id has the plugin's name in front. An alias takes the place of the id's last part. */
function identifyIn({ name }: Plugin, ownName: string, reading: Reading) {
  const id = `${name}:${ownName}`;
  const { alias } = reading.wording;
  const isWhole = alias === undefined || alias.startsWith(`${name}:`);
  return { id, own: withoutPaths(reading, isWhole ? alias : id.slice(0, id.lastIndexOf(':') + 1) + alias) };
}

/** None for the many plugins that have no workflows, since each root that is scanned has its own cache files. */
export function findWorkflowRoots(scanner: Scanner, plugin: Plugin): ClaudeRoot[] {
  const paths = plugin.workflows.filter((given) => scanner.tryStat(given));
  const walk = (walker: Walker) =>
    paths.flatMap((given) => {
      if (scanner.tryStat(given)?.isDirectory())
        return inStoredOrder(given, walker.walk(given, WALKS.workflows), ({ key }) => key);
      return (given.endsWith('.js') && walker.takeFile(given, path.basename(given), WALKS.workflows)) || [];
    });
  const identify: ClaudeRoot['identify'] = (_, reading) => asWorkflow(reading, `${plugin.name}:`);
  return paths.length > 0 ? [{ ...rootIn(plugin, '/workflows'), kind: 'workflows', walk, identify }] : [];
}

const identifyCommand = (plugin: Plugin, key: string, reading: Reading) =>
  identifyIn(plugin, key.replaceAll('/', ':'), reading);

/** Gives a function that applies the manifest's description of a command, if it has one. */
async function loadManifestDescriptions({ commands }: Plugin) {
  const reader = commands.some(({ description }) => description) ? await import('./metadata.ts') : undefined;
  return ({ key }: { key: string }, reading: Reading): Reading => {
    const description = reader && commands.find(({ name }) => name === key)?.description;
    return description ? reader.withDescription(reading, description) : reading;
  };
}

/** The root of the commands that are files. */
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
      // One named folder may lie inside another.
      const files = walkCommands(walker, given).filter(({ folder }) => !seenFolders.has(folder.real));
      for (const { folder } of files) seenFolders.add(folder.real);
      return files;
    });
  }
  return {
    ...rootIn(plugin, PLUGIN_COMMANDS_SUFFIX),
    kind: 'commands',
    walk,
    identify: ({ key }, reading) => identifyCommand(plugin, key, reading),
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
    const reading = description ? withDescription(written, description) : written;
    const { id, own } = identifyCommand(plugin, key, reading);
    // No file has a negative inode, and the last part changes with the text.
    const fingerprint: Fingerprint = [-1, crc32(plugin.key), index, crc32(reading.description + content)];
    const skill = foundSkill(root, { key: id, path: '', fingerprint }, id, { ...reading, issues: [], hints: [] });
    if (!skills.some(({ ref }) => ref === skill.ref))
      skills.push({ ...skill, name: id, plugin: plugin.key, bodiless: true, own });
  }
}

/** Each path that the manifest names is one skill if it holds a SKILL.md, and otherwise a folder of skills. */
export function skillsRoot(scanner: Scanner, plugin: Plugin): ClaudeRoot {
  function walk(walker: Walker): WalkedFile[] {
    const takeAsOne = (folder: string, key: string) =>
      walker.takeFile(path.join(folder, SKILL_FILE), key, WALKS.skills);
    const folders = plugin.skills.filter((given) => scanner.tryLstat(given) && scanner.tryStat(given)?.isDirectory());
    // In a personal skill's folder, the SKILL.md at the top is the personal skill.
    if (folders.length === 0) return (!isPersonal(plugin.key) && takeAsOne(plugin.folder, plugin.name)) || [];
    return folders.flatMap(
      (folder) => takeAsOne(folder, path.basename(folder)) ?? sortById(walker.walk(folder, WALKS.skills)),
    );
  }
  // A path that is one skill goes by its `name` field.
  const identify: ClaudeRoot['identify'] = ({ key, folder }, reading) =>
    identifyIn(plugin, asIdPart((folder.depth === 0 && reading.name) || key), reading);
  return { ...rootIn(plugin), kind: 'skills', walk, identify };
}

/** They are in order already, unless a name changes on its way into an id. */
const sortById = (files: WalkedFile[]) =>
  files.some(({ key }) => key !== asIdPart(key))
    ? files.sort((a, b) => byName(asIdPart(a.key), asIdPart(b.key)))
    : files;
