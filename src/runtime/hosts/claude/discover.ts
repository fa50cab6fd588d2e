import path from 'node:path';
import { groupBy } from '../../collections.ts';
import type { Environment } from '../../environment.ts';
import type { Discovery, FoundSkill } from '../../model/skill.ts';
import type { RootFindings } from '../../skills/read-skills.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { bundledFor } from './logged-bundled.ts';
import { findAgents } from './main-agent.ts';
import { merge } from './merge.ts';
import { byName } from './names.ts';
import { type DiscoveryOwn, ownOfSkill } from './own.ts';
import { dropInFolderOf, type KindOfRoot, type RootKind, rootsOf } from './places.ts';
import { scanCommands, skillsOf, workflowsOf } from './plugin-roots.ts';
import { factsOf, installedPlugins, personalPlugins } from './plugins.ts';
import { alwaysAwake, asWorkflow, type RootScan, scanRoot } from './root.ts';
import { readLayers } from './settings-file.ts';
import { readClientState, readLogin } from './state-file.ts';
import { newestListings } from './transcripts.ts';

const SCANS: Record<RootKind, (root: KindOfRoot) => RootScan> = {
  skills: (root) => ({
    root,
    search: (walk) => walk.skillsIn(root.path),
    identify: ({ key }, { wording }) => ({ id: key, own: wording }),
  }),
  commands: (root) => ({
    root,
    search: (walk) => walk.commandsIn(root.path),
    identify: ({ key }, reading) => ({ id: key.replaceAll('/', ':'), own: alwaysAwake(reading, undefined) }),
  }),
  workflows: (root) => ({
    root,
    search: (walk) => walk.workflowsIn(root.path),
    identify: (_, reading) => asWorkflow(reading),
  }),
};

const skillsIn = (scans: readonly RootFindings[]) => ([] as FoundSkill[]).concat(...scans.map(({ skills }) => skills));

/** Commands of all roots form one list, and so do workflows. The sort keeps copies in order of precedence. */
const asOneList = (scans: readonly RootFindings[]) => skillsIn(scans).sort((a, b) => byName(a.id, b.id));

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  // All the roots first, since only the first folders that a scan looks at are watched.
  const roots = groupBy(
    rootsOf(env).filter((root) => scanner.tryLstat(root.path)),
    ({ kind }) => kind,
  );
  const scanned: RootFindings[] = [];
  async function scanAll(scans: readonly RootScan[]): Promise<RootFindings[]> {
    const first = scanned.length;
    for (const scan of scans) scanned.push(await scanRoot(scanner, scan, depth));
    return scanned.slice(first);
  }
  const scanKind = (kind: RootKind) => scanAll((roots.get(kind) ?? []).map(SCANS[kind]));

  const skills = skillsIn(await scanKind('skills'));
  const commands = asOneList(await scanKind('commands'));
  const workflows = asOneList(await scanKind('workflows'));

  const state = await readClientState(env, scanner);
  const layers = readLayers(env, state.variables);
  // A drop-in file may appear after the list of settings files to follow was made.
  if (scanner.tryStat(dropInFolderOf(env))) for (const file of layers.files) scanner.tryStat(file.path);
  const settings = merge(layers);

  const installed = installedPlugins(env, scanner, settings);
  const personal = personalPlugins(env, scanner);
  const plugins = [...installed.plugins, ...personal];
  const pluginWorkflows = await scanAll(plugins.flatMap((plugin) => workflowsOf(scanner, plugin)));
  const pluginCommands: RootFindings[] = [];
  for (const plugin of plugins) pluginCommands.push(await scanCommands(scanner, plugin, depth));
  scanned.push(...pluginCommands);
  const pluginSkills = await scanAll(plugins.map((plugin) => skillsOf(scanner, plugin)));
  for (const { key, folder } of personal) {
    const skill = skills.find((candidate) => path.dirname(candidate.path) === folder);
    if (skill) skill.own = { ...ownOfSkill(skill), partOf: key };
  }

  const found = skills.concat(
    commands,
    skillsIn(pluginWorkflows),
    workflows,
    skillsIn([...pluginCommands, ...pluginSkills]),
  );
  const { here, anywhere } = await newestListings(env, scanner);
  const login = readLogin(env, scanner, settings);
  const bundled = bundledFor(env, { listing: anywhere, state, login, skills: found });
  const agentNames = settings.agent ? [settings.agent] : plugins.flatMap(({ mainAgent }) => mainAgent ?? []);
  const own: DiscoveryOwn = {
    usage: state.usage,
    variables: state.variables,
    plugins: factsOf(plugins, settings),
    agents: await findAgents(env, scanner, plugins, agentNames),
    account: bundled.account,
    logged: here,
    notes: installed.notes,
  };
  const isPluginPart = (file: string) => personal.some(({ folder }) => file.startsWith(folder + path.sep));
  return {
    skills: found.concat(bundled.skills),
    unseen: scanned
      .flatMap(({ unseen }) => unseen)
      .filter(({ scope, path }) => scope === 'plugin' || !isPluginPart(path)),
    diagnostics: scanned.flatMap(({ diagnostics }) => diagnostics),
    own,
  };
}
