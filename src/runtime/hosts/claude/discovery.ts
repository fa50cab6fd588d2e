// Claude Code's discovery: its own roots, those of its plugins, its bundled skills, and all else that the listing
// depends on and that is slow to read.

import path from 'node:path';
import { oncePer } from '../../collections.ts';
import { type Discovery, type FoundSkill, SKILL_FILE } from '../../model/skill.ts';
import { type DiscoveryDescription, type Scan, type ScannedRoot, skillsIn } from '../../skills/discovery.ts';
import { bundledFor } from './logged-bundled.ts';
import { findAgents } from './main-agent.ts';
import { merge } from './merge.ts';
import { type DiscoveryOwn, ownOfSkill, type Reading } from './own.ts';
import { dropInFolderOf, type RootKind } from './places.ts';
import { addInlineCommands, commandsRoot, findWorkflowRoots, skillsRoot } from './plugin-roots.ts';
import { gatherPluginFacts, readInstalledPlugins, readPersonalPlugins } from './plugins.ts';
import { byName, type ClaudeRoot, findRoots, nameSkills } from './roots.ts';
import { readLayers } from './settings-file.ts';
import { readClientState, readLogin } from './state-file.ts';
import { readNewestListings } from './transcripts.ts';

export const discovery: DiscoveryDescription<ClaudeRoot, Reading> = {
  roots: findRoots,
  async pluginRoots(scan) {
    const { scanner } = scan;
    const { plugins } = readSetup(scan);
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
const readSetup = oncePer(({ env, scanner, notes }: Scan) => {
  const state = readClientState(env, scanner);
  const layers = readLayers(env, state.variables);
  // A drop-in file may appear after the list of settings files to follow was made.
  if (scanner.tryStat(dropInFolderOf(env))) for (const file of layers.files) scanner.tryStat(file.path);
  const settings = merge(layers);
  const installed = readInstalledPlugins(env, scanner, settings);
  notes.push(...installed.notes);
  const personal = readPersonalPlugins(env, scanner);
  return { state, settings, personal, plugins: [...installed.plugins, ...personal] };
});

/** Commands of all roots form one sorted list, and so do workflows. The sort keeps copies in order of precedence. */
function inListingOrder(roots: readonly ScannedRoot<ClaudeRoot>[]): FoundSkill[] {
  const own = (kind: RootKind) => skillsIn(roots.filter(({ root }) => root.kind === kind && !root.plugin));
  const inPlugins = (kind: RootKind) => skillsIn(roots.filter(({ root }) => root.kind === kind && root.plugin));
  const sorted = (kind: RootKind) => own(kind).sort((a, b) => byName(a.id, b.id));
  return own('skills').concat(
    sorted('commands'),
    inPlugins('workflows'),
    sorted('workflows'),
    inPlugins('commands'),
    inPlugins('skills'),
  );
}

async function finish({ unseen }: Discovery, scan: Scan, roots: readonly ScannedRoot<ClaudeRoot>[]) {
  const { env, scanner } = scan;
  const { state, settings, personal, plugins } = readSetup(scan);
  for (const scanned of roots) if (scanned.root.kind === 'commands') await addInlineCommands(scanned);
  const skills = inListingOrder(roots);
  for (const { key, folder } of personal) {
    const file = path.join(folder, SKILL_FILE);
    const skill = skills.find((candidate) => !candidate.plugin && candidate.path === file);
    if (skill) skill.own = { ...ownOfSkill(skill), partOf: key };
  }

  const { here, anywhere } = readNewestListings(env, scanner);
  const login = readLogin(env, scanner, settings);
  const bundled = bundledFor(env, { listing: anywhere, state, login, skills });
  const agentNames = settings.agent ? [settings.agent] : plugins.flatMap(({ mainAgent }) => mainAgent ?? []);
  const own: DiscoveryOwn = {
    usage: state.usage,
    variables: state.variables,
    plugins: await gatherPluginFacts(plugins, settings),
    agents: await findAgents(env, scanner, plugins, agentNames),
    account: bundled.account,
    logged: here,
  };
  // A personal plugin lies among the skills, where its files would otherwise seem to be too deep.
  const isInPersonalPlugin = (file: string) => personal.some(({ folder }) => file.startsWith(folder + path.sep));
  return {
    skills: skills.concat(bundled.skills),
    unseen: unseen.filter(({ scope, path }) => scope === 'plugin' || !isInPersonalPlugin(path)),
    own,
  };
}
