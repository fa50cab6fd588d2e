// OpenCode's discovery. Beside the skills it reads two slow sources of settings through the cache: the agent's own
// Markdown files, and the list of models.

import path from 'node:path';
import { oncePer } from '../../collections.ts';
import { shortPath } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import type { DiscoveryDescription, Scan } from '../../skills/discovery.ts';
import { FileTable } from '../../skills/file-table.ts';
import { type AgentFile, type Config, readConfig, windowIn } from './config.ts';
import { BUILT_IN, type DiscoveryOwn } from './own.ts';
import { configFolders, configPlaces, LABEL, modelsFileOf } from './places.ts';
import { findRoots } from './roots.ts';

const loadReader = () => import('./metadata.ts');

/** The config names roots, so a change to it calls for a new scan. It is read once for each. */
const readScannedConfig = oncePer(({ env, scanner }: Scan) => {
  for (const { path: file } of configPlaces(env)) if (file) scanner.tryStat(file);
  return readConfig(env);
});

export const discovery: DiscoveryDescription = {
  roots: (env, scan) => findRoots(env, scan ? readScannedConfig(scan) : readConfig(env)),
  walk: { rootFile: 'first', dotFolders: 'skip' },
  frontmatter: loadReader,
  async finish({ skills }, scan) {
    const config = readScannedConfig(scan);
    const agentFiles = await readAgentFiles(scan, config.agent);
    const listed = await readListedWindow(scan, agentFiles.length > 0 ? readConfig(scan.env, agentFiles) : config);
    return { skills: [BUILT_IN].concat(skills), own: { agentFiles, listed } satisfies DiscoveryOwn };
  },
};

async function readAgentFiles({ env, scanner, notes }: Scan, agent: string): Promise<AgentFile[]> {
  const table = new FileTable(scanner, `${LABEL} agents ${env.project}`, async () => (await loadReader()).readAgent);
  const files: AgentFile[] = [];
  for (const { path: folder } of configFolders(env)) {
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

/** The list of models has megabytes, so only the one figure is cached. */
async function readListedWindow({ env, scanner }: Scan, config: Config): Promise<DiscoveryOwn['listed']> {
  const { model } = config;
  if (model === undefined || config.contextWindow !== undefined) return undefined;
  const readWindow = (file: string) => windowIn(readModels(file), model) ?? 0;
  const table = new FileTable(scanner, `${LABEL} window ${model}`, async () => readWindow);
  const contextWindow = await table.readIfPresent(modelsFileOf(env));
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
