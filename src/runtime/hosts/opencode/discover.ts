import path from 'node:path';
import { type Environment, shortPath } from '../../environment.ts';
import { readIfPresent } from '../../files.ts';
import type { Discovery } from '../../model/skill.ts';
import { searchDeeply } from '../../skills/deep-search.ts';
import { fingerprintOf } from '../../skills/fingerprint.ts';
import type { ScanDepth, Scanner } from '../../skills/scanner.ts';
import { BUILT_IN } from './built-in.ts';
import { type AgentFile, type Config, readConfig, windowIn } from './config.ts';
import type { AgentReading, DiscoveryOwn } from './own.ts';
import { configFolders, configPlaces, LABEL, modelsFileOf } from './places.ts';
import { isShared, rootsOf } from './roots.ts';

const reader = () => import('./metadata.ts');

export async function discover(env: Environment, scanner: Scanner, depth: ScanDepth): Promise<Discovery> {
  // The config names roots, so a change to it calls for a new scan.
  for (const { path: file } of configPlaces(env)) if (file) scanner.tryStat(file);
  const config = readConfig(env);
  const found = await searchDeeply(scanner, rootsOf(env, config), depth, (root) => ({
    host: LABEL,
    reader,
    skipsDotFolders: !isShared(root),
  }));
  const { files: agentFiles, notes } = await readAgentFiles(env, scanner, config.agent);
  const listed = await listedWindow(env, scanner, agentFiles.length > 0 ? readConfig(env, agentFiles) : config);
  const own: DiscoveryOwn = { agentFiles, listed, notes };
  return { ...found, skills: [BUILT_IN, ...found.skills], own };
}

async function readAgentFiles(env: Environment, scanner: Scanner, agent: string) {
  const table = scanner.table<AgentReading>(`${LABEL} agents ${env.project}`);
  const files: AgentFile[] = [];
  const notes: string[] = [];
  for (const { path: folder } of configFolders(env)) {
    for (const kind of ['agent', 'agents', 'mode', 'modes']) {
      const file = path.join(folder, kind, `${agent}.md`);
      const stats = scanner.tryStat(file);
      if (!stats?.isFile()) continue;
      const fingerprint = fingerprintOf(stats);
      let reading = table.get(file, fingerprint);
      if (!reading) {
        const { readAgent } = await reader();
        reading = table.fill(file, fingerprint, () => readAgent(file, scanner.readerOf(fingerprint)));
      }
      if (reading.fault) notes.push(`${LABEL} may miss the rules in ${shortPath(env, file)}. ${reading.fault}`);
      files.push({ folder, path: file, document: { agent: { [agent]: reading.fields } } });
    }
  }
  await table.save();
  return { files, notes };
}

/** The list has megabytes, so the one figure is cached. */
async function listedWindow(env: Environment, scanner: Scanner, config: Config): Promise<DiscoveryOwn['listed']> {
  const { model } = config;
  if (model === undefined || config.contextWindow !== undefined) return undefined;
  const file = modelsFileOf(env);
  const stats = scanner.tryStat(file);
  if (!stats) return undefined;
  const table = scanner.table<number>(`${LABEL} window ${model}`);
  const fingerprint = fingerprintOf(stats);
  const contextWindow = table.through(file, fingerprint, () => windowIn(readModels(file), model) ?? 0);
  await table.save();
  return contextWindow > 0 ? { model, contextWindow } : undefined;
}

function readModels(file: string): unknown {
  try {
    return JSON.parse(String(readIfPresent(file)));
  } catch {
    return undefined;
  }
}
