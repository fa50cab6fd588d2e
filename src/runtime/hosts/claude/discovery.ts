// Claude Code's discovery: its own roots, those of its plugins, its bundled skills, and all else that the listing
// depends on and that is slow to read.

import fs from 'node:fs';
import path from 'node:path';
import { memoizeWeak } from '../../model/collections.ts';
import { type Environment, isInside, shortPath } from '../../model/environment.ts';
import { LIMITS } from '../../model/limits.ts';
import { type Discovery, type FoundSkill, SKILL_FILE } from '../../model/skill.ts';
import { type DiscoveryDescription, type Scan, type ScannedRoot, skillsIn } from '../../scan/discovery.ts';
import { FileTable } from '../../scan/file-table.ts';
import type { Scanner } from '../../scan/scanner.ts';
import { inferBundledSkills, readClientState, readLogin } from './account.ts';
import { readNewestListings } from './logs.ts';
import { mergeLayers } from './merged-settings.ts';
import { dropInsPath, findAgentRoots, listPaths, type RootKind } from './paths.ts';
import { gatherPluginFacts } from './plugin-facts.ts';
import { type Plugin, readFolderPlugins, readInstalledPlugins } from './plugins.ts';
import {
  addInlineCommands,
  byName,
  type ClaudeRoot,
  commandsRoot,
  findRoots,
  findWorkflowRoots,
  nameSkills,
  skillsRoot,
} from './roots.ts';
import { readLayers } from './settings-file.ts';
import {
  type AgentDefinition,
  type AgentFields,
  type ClaudeDiscoveryData,
  type ClaudeMetadata,
  skillData,
} from './types.ts';

export const discovery: DiscoveryDescription<ClaudeRoot, ClaudeMetadata> = {
  roots: findRoots,
  async pluginRoots(scan) {
    const { scanner } = scan;
    const { plugins } = readConfiguration(scan);
    return [
      ...plugins.flatMap((plugin) => findWorkflowRoots(scanner, plugin)),
      ...(await Promise.all(plugins.map((plugin) => commandsRoot(scanner, plugin)))),
      ...plugins.map((plugin) => skillsRoot(scanner, plugin)),
    ];
  },
  frontmatter: () => import('./metadata.ts'),
  adjustSkills: nameSkills,
  finish,
};

/** The client's state, settings and plugins, read once for each scan. */
const readConfiguration = memoizeWeak(({ env, scanner, notes }: Scan) => {
  const state = readClientState(env, scanner);
  const layers = readLayers(env, state.variables);
  // The watcher lists the settings files only once, so the scanner must tell it of drop-in files that appear later.
  if (scanner.tryStat(dropInsPath(env))) for (const file of layers.files) scanner.tryStat(file.path);
  const settings = mergeLayers(layers);
  const installed = readInstalledPlugins(env, scanner, settings);
  notes.push(...installed.notes);
  const folderPlugins = readFolderPlugins(env, scanner);
  return { state, settings, folderPlugins, plugins: [...installed.plugins, ...folderPlugins] };
});

/**
 * The skills of all roots in the order of the listing. Commands are sorted across their roots, and so are workflows.
 * The sort is stable, so copies stay in order of precedence.
 */
function inListingOrder(roots: readonly ScannedRoot<ClaudeRoot>[]): FoundSkill[] {
  const outsidePlugins = (kind: RootKind) => skillsIn(roots.filter(({ root }) => root.kind === kind && !root.plugin));
  const inPlugins = (kind: RootKind) => skillsIn(roots.filter(({ root }) => root.kind === kind && root.plugin));
  const sorted = (kind: RootKind) => outsidePlugins(kind).sort((a, b) => byName(a.id, b.id));
  return outsidePlugins('skills').concat(
    sorted('commands'),
    inPlugins('workflows'),
    sorted('workflows'),
    inPlugins('commands'),
    inPlugins('skills'),
  );
}

/** Adds the skills that have no file, and reads the rest of what the listing depends on. */
async function finish({ unseen }: Discovery, scan: Scan, roots: readonly ScannedRoot<ClaudeRoot>[]) {
  const { env, scanner } = scan;
  const { state, settings, folderPlugins, plugins } = readConfiguration(scan);
  for (const scanned of roots) if (scanned.root.kind === 'commands') await addInlineCommands(scanned);
  const skills = inListingOrder(roots);
  // The SKILL.md at the top of a folder plugin is an ordinary skill, but is off while that plugin is.
  for (const { key, folder } of folderPlugins) {
    const file = path.join(folder, SKILL_FILE);
    const skill = skills.find((candidate) => !candidate.plugin && candidate.path === file);
    if (skill) skill.hostData = { ...skillData(skill), partOf: key };
  }

  const { here, anywhere } = readNewestListings(env, scanner);
  const login = readLogin(env, scanner, settings);
  const bundled = inferBundledSkills(env, { listing: anywhere, state, login, skills });
  const agentNames = settings.agent ? [settings.agent] : plugins.flatMap(({ mainAgent }) => mainAgent ?? []);
  const hostData: ClaudeDiscoveryData = {
    usage: state.usage,
    variables: state.variables,
    plugins: await gatherPluginFacts(plugins, settings),
    agents: await findAgents(env, scanner, plugins, agentNames),
    account: bundled.account,
    logged: here,
  };
  // A folder plugin lies inside a skills root, where its skills would be reported as nested too deep.
  const isInFolderPlugin = (file: string) => folderPlugins.some(({ folder }) => isInside(folder, file));
  return {
    skills: skills.concat(bundled.skills),
    unseen: unseen.filter(({ scope, path }) => scope === 'plugin' || !isInFolderPlugin(path)),
    hostData,
  };
}

/** Of the client's own agents, only this one changes the listing. */
const BUILT_IN_AGENT: AgentDefinition = {
  names: ['statusline-setup'],
  scope: 'bundled',
  model: 'sonnet',
  hasSkillTool: false,
};

/**
 * The `agent` setting makes a session run as one of the user's agents, with that agent's model and tools. This finds
 * the definitions of the `wanted` agents, in order of precedence.
 */
async function findAgents(
  env: Environment,
  scanner: Scanner,
  plugins: readonly Plugin[],
  wanted: readonly string[],
): Promise<AgentDefinition[]> {
  if (wanted.length === 0) return [];
  const loadReader = async () => (await import('./metadata.ts')).readAgentFields;
  const table = new FileTable(scanner, `claude agents ${env.project}`, loadReader);
  const entered = new Set<string>();

  /** The Markdown files at or below a path, each with the folders that lead to it and its fields. */
  async function* readAgentFiles(
    given: string,
    folders?: readonly string[],
  ): AsyncGenerator<[string, readonly string[], AgentFields]> {
    const stats = scanner.tryStat(given);
    if (stats?.isFile() && given.endsWith('.md')) yield [given, folders ?? [], await table.readFile(given)];
    if (!stats?.isDirectory() || (folders?.length ?? 0) > LIMITS.folderDepth) return;
    const real = fs.realpathSync.native(given);
    if (entered.has(real)) return;
    entered.add(real);
    // Of two files that give one name, the later wins.
    for (const child of listPaths(given).reverse())
      yield* readAgentFiles(child, folders ? [...folders, path.basename(given)] : []);
  }
  const found: AgentDefinition[] = [];
  for (const { scope, path: root } of findAgentRoots(env)) {
    for await (const [file, , { name, isDescribed, ...fields }] of readAgentFiles(root))
      if (name && isDescribed) found.push({ ...fields, names: [name], scope, shown: shortPath(env, file) });
  }
  for (const plugin of plugins) {
    for (const given of plugin.agents) {
      for await (const [file, folders, { name, model, hasSkillTool }] of readAgentFiles(given)) {
        const shortName = name ?? path.basename(file, '.md');
        const names = [[plugin.name, ...folders, shortName].join(':'), shortName];
        found.push({ names, scope: 'plugin', plugin: plugin.key, shown: shortPath(env, file), model, hasSkillTool });
      }
    }
  }
  table.save();
  return [...found, BUILT_IN_AGENT].filter(({ names }) => names.some((name) => wanted.includes(name)));
}
