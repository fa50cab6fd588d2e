// The `agent` setting makes a session run as one of the user's agents, with that agent's model and tools.
import fs from 'node:fs';
import path from 'node:path';
import { type Environment, shortPath } from '../../environment.ts';
import { LIMITS } from '../../limits.ts';
import { FileTable } from '../../skills/file-table.ts';
import type { Scanner } from '../../skills/scanner.ts';
import { listPaths } from './folder.ts';
import type { AgentDefinition, AgentFields } from './own.ts';
import { findAgentRoots } from './places.ts';
import type { Plugin } from './plugin.ts';

/** Of the client's own agents, only this one changes the listing. */
const BUILT_IN: AgentDefinition = {
  names: ['statusline-setup'],
  scope: 'bundled',
  model: 'sonnet',
  hasSkillTool: false,
};

/** The definitions that answer to any of these names, in order of precedence. Without a name, nothing is read. */
export async function findAgents(
  env: Environment,
  scanner: Scanner,
  plugins: readonly Plugin[],
  wanted: readonly string[],
): Promise<AgentDefinition[]> {
  if (wanted.length === 0) return [];
  const loadReader = async () => (await import('./metadata.ts')).readAgentFields;
  const table = new FileTable(scanner, `claude agents ${env.project}`, loadReader);
  const entered = new Set<string>();

  /** The Markdown files at or below a path, each with the folders that lead to it. */
  async function* filesAt(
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
      yield* filesAt(child, folders ? [...folders, path.basename(given)] : []);
  }
  const found: AgentDefinition[] = [];
  for (const { scope, path: root } of findAgentRoots(env)) {
    for await (const [file, , { name, isDescribed, ...fields }] of filesAt(root))
      if (name && isDescribed) found.push({ ...fields, names: [name], scope, shown: shortPath(env, file) });
  }
  for (const plugin of plugins) {
    for (const given of plugin.agents) {
      for await (const [file, folders, { name, model, hasSkillTool }] of filesAt(given)) {
        const own = name ?? path.basename(file, '.md');
        const names = [[plugin.name, ...folders, own].join(':'), own];
        found.push({ names, scope: 'plugin', plugin: plugin.key, shown: shortPath(env, file), model, hasSkillTool });
      }
    }
  }
  table.save();
  return [...found, BUILT_IN].filter(({ names }) => names.some((name) => wanted.includes(name)));
}
