// Where OpenCode looks for skills. The scan also reads two slow sources of settings, so that they are cached: the
// default agent's Markdown files, and the list of models.
import path from 'node:path';
import { readIfPresent, resolveLinks, resolveStartFolder } from '../../disk/files.ts';
import { memoizeWeak } from '../../model/collections.ts';
import { type Environment, shortPath } from '../../model/environment.ts';
import { builtInSkill } from '../../model/skill.ts';
import type { DiscoveryDescription, HostRoot, Scan } from '../../scan/discovery.ts';
import { FileTable } from '../../scan/file-table.ts';
import { type AgentFile, type Config, readConfig, windowOfModel } from './config.ts';
import {
  findConfigFolders,
  findConfigLocations,
  findProjectFolders,
  firstAtEachPath,
  LABEL,
  modelsFilePath,
  sourceName,
} from './paths.ts';

export interface OpenCodeDiscoveryData {
  agentFiles: readonly AgentFile[];
  /** The model that was configured during the scan, with the window that OpenCode's list of models gives it. */
  listedModel?: { model: string; contextWindow: number };
}

const BUILT_IN = builtInSkill('opencode', 'customize-opencode', 0);

const loadReader = () => import('./metadata.ts');

/** The config names roots, so a change to it calls for a new scan. It is read once in each scan. */
const readScannedConfig = memoizeWeak(({ env, scanner }: Scan) => {
  for (const { path: file } of findConfigLocations(env)) if (file) scanner.tryStat(file);
  return readConfig(env);
});

export const discovery: DiscoveryDescription = {
  roots: (env, scan) => findRoots(env, scan ? readScannedConfig(scan) : readConfig(env)),
  walk: { rootFile: 'first', dotFolders: 'skip' },
  frontmatter: loadReader,
  async finish({ skills }, scan) {
    const config = readScannedConfig(scan);
    const agentFiles = await readAgentFiles(scan, config.agent);
    const listedModel = await readListedWindow(scan, agentFiles.length > 0 ? readConfig(scan.env, agentFiles) : config);
    return { skills: [BUILT_IN].concat(skills), hostData: { agentFiles, listedModel } satisfies OpenCodeDiscoveryData };
  },
};

async function readAgentFiles({ env, scanner, notes }: Scan, agent: string): Promise<AgentFile[]> {
  const table = new FileTable(scanner, `${LABEL} agents ${env.project}`, async () => (await loadReader()).readAgent);
  const files: AgentFile[] = [];
  for (const { path: folder } of findConfigFolders(env)) {
    for (const kind of ['agent', 'agents', 'mode', 'modes']) {
      const file = path.join(folder, kind, `${agent}.md`);
      const reading = await table.readIfPresent(file);
      if (reading?.fault) notes.push(`${LABEL} may miss the rules in ${shortPath(env, file)}. ${reading.fault}`);
      if (reading) files.push({ folder, path: file, document: { agent: { [agent]: reading.fields } } });
    }
  }
  table.save();
  return files;
}

/** The model's window from OpenCode's list of models. That file has megabytes, so only the one figure is cached. */
async function readListedWindow({ env, scanner }: Scan, config: Config): Promise<OpenCodeDiscoveryData['listedModel']> {
  const { model } = config;
  if (model === undefined || config.contextWindow !== undefined) return undefined;
  const readWindow = (file: string) => windowOfModel(readModels(file), model) ?? 0;
  const table = new FileTable(scanner, `${LABEL} window ${model}`, async () => readWindow);
  const contextWindow = await table.readIfPresent(modelsFilePath(env));
  table.save();
  return contextWindow ? { model, contextWindow } : undefined;
}

function readModels(file: string): unknown {
  try {
    return JSON.parse(String(readIfPresent(file)));
  } catch {
    return undefined;
  }
}

/** The roots that other agents read too, with the variables that make OpenCode skip each. */
const SHARED_ROOTS = {
  claude: ['OPENCODE_DISABLE_EXTERNAL_SKILLS', 'OPENCODE_DISABLE_CLAUDE_CODE', 'OPENCODE_DISABLE_CLAUDE_CODE_SKILLS'],
  agents: ['OPENCODE_DISABLE_EXTERNAL_SKILLS'],
};

export const sharedRoots = ({ variables }: Environment) =>
  Object.entries(SHARED_ROOTS).map(([name, names]) => ({
    name,
    disabledBy: names.find((variable) => /^(1|true|yes|y|on)$/.test(variables[variable] ?? '')),
  }));

/** In the order of OpenCode's scan. */
function findRoots(env: Environment, { skillPaths }: Config): HostRoot[] {
  const names = sharedRoots(env).flatMap(({ name, disabledBy }) => (disabledBy ? [] : name));
  const shared = (scope: string, folder: string, up: number) =>
    names.map((name) => ({
      path: path.join(folder, `.${name}`, 'skills'),
      scope,
      source: sourceName(name, up),
      isRare: up > 0,
      // Only in these roots does it enter folders whose names start with a dot.
      walk: { rootFile: 'first' } as const,
    }));
  const home = resolveLinks(env.home);
  return firstAtEachPath<HostRoot>([
    ...shared('user', env.home, 0),
    ...findProjectFolders(env).flatMap((folder, up) => (folder === home ? [] : shared('project', folder, up))),
    ...findConfigFolders(env).flatMap(({ path: folder, scope, source }) => [
      { path: path.join(folder, 'skills'), scope, source, isRare: source !== 'opencode' },
      { path: path.join(folder, 'skill'), scope, source: `${source}-skill`, isRare: true },
    ]),
    ...skillPaths.map((given, index) => ({
      path: given.startsWith('~/')
        ? path.resolve(env.home, `.${given.slice(1)}`)
        : path.resolve(resolveStartFolder(env), given),
      scope: 'config',
      source: `path${index + 1}`,
    })),
  ]);
}
