// Decides which file of dist/ holds each module. A chunk is loaded when one of its modules first runs, so a module
// works in any chunk, and these rules bear only on speed.
import fs from 'node:fs';
import path from 'node:path';

export const ENTRIES = {
  cli: 'src/app/cli/main.ts',
  worker: 'src/app/tui/worker/main.ts',
  library: 'src/app/library.ts',
};

/** Too large to parse in a run that does not use them. */
const LARGE_LIBRARIES = {
  yaml: ['yaml'],
  toml: ['@decimalturn/toml-patch'],
  text: ['@lezer/markdown', 'diff', 'unbash'],
  watch: ['chokidar'],
  zip: ['yauzl'],
  globs: ['minimatch', 'ignore'],
  json5: ['json5'],
  zstd: ['fzstd'],
  zod: ['zod'],
  encoding: ['@exodus/bytes'],
  tomlParser: ['smol-toml'],
  semver: ['semver'],
  models: ['@pydantic/genai-prices'],
  ink: ['ink', 'react'],
};

const featureFolders = (...names) => names.map((name) => `src/runtime/features/${name}`);

/** Each agent has a chunk of its own. */
const HOST_FOLDERS = Object.fromEntries(
  fs
    .readdirSync(new URL('../src/runtime/hosts', import.meta.url), { withFileTypes: true })
    .flatMap((entry) => (entry.isDirectory() ? [[entry.name, [`src/runtime/hosts/${entry.name}`]]] : [])),
);

/** Where the runtime's modules go, by folder, unless the command or the worker imports them as it starts. */
const RUNTIME_FOLDERS = {
  core: ['src/runtime/model', 'src/runtime/disk', 'src/runtime/catalog'],
  ...HOST_FOLDERS,
  readers: ['src/runtime/scan', 'src/runtime/settings', 'src/runtime/hosts'],
  doctor: featureFolders('doctor', 'overlap'),
  audit: featureFolders('audit', 'review'),
  sources: featureFolders('sources', 'update', 'check'),
  serving: featureFolders('serving', 'search', 'invocation', 'receipts'),
  features: ['src'],
};

/** The same for the front ends. */
const FRONT_END_FOLDERS = {
  commands: ['src/app/cli'],
  app: ['src/app/tui'],
  server: ['src/app/mcp'],
  display: ['src'],
};

/** A small package goes into the first of these that imports it. */
const BY_PRIORITY = [
  ...['core', 'readers', 'features', 'doctor', 'audit', 'sources', 'serving', 'commands', 'display', 'app', 'server'],
  ...Object.keys(LARGE_LIBRARIES),
];

const findKey = (table, matches) => Object.keys(table).find((key) => table[key].some(matches));

const packageOf = (id) => /.*node_modules\/((?:@[^/]+\/)?[^/]+)/.exec(id.replaceAll(path.sep, '/'))?.[1];

/** The starting modules and all that `next` leads to from them. */
function reachedFrom(starts, next) {
  const reached = new Set(starts);
  for (const id of reached) for (const other of next(id)) reached.add(other);
  return reached;
}

/** Gives the function that names a module's chunk. `infoOf` is the bundler's `getModuleInfo`. */
export function chunkNamer(root, infoOf) {
  const isIn = (folder, id) => id.startsWith(path.join(root, folder, path.sep));
  const staticImportsOf = ({ importedIds, meta }) => importedIds.filter((id) => !meta.deferred?.includes(id));
  const staticImportsFrom = (entry) => reachedFrom([path.join(root, entry)], (id) => staticImportsOf(infoOf(id)));
  const [command, worker] = [ENTRIES.cli, ENTRIES.worker].map(staticImportsFrom);
  const hosts = Object.values(HOST_FOLDERS).flatMap(([folder]) => [...staticImportsFrom(`${folder}/index.ts`)]);
  const scan = new Set(hosts.filter((id) => !findKey(HOST_FOLDERS, (folder) => isIn(folder, id))));
  const library = reachedFrom([path.join(root, ENTRIES.library)], (id) => infoOf(id).importedIds);

  function ownChunk(id) {
    const name = packageOf(id);
    if (name) return findKey(LARGE_LIBRARIES, (library) => library === name);
    // The stand-ins for Node's own modules, which all chunks share.
    if (id.startsWith('\0')) return 'core';
    const isRuntime = isIn('src/runtime', id) || library.has(id);
    if (command.has(id)) return isRuntime ? 'core' : 'commands';
    // Every run scans for some agent, so it needs most of what the agents share.
    if (scan.has(id)) return 'core';
    // The worker shares a few modules with the app, and must not load all of the app for them.
    if (worker.has(id)) return isRuntime ? 'core' : 'display';
    return findKey(isRuntime ? RUNTIME_FOLDERS : FRONT_END_FOLDERS, (folder) => isIn(folder, id));
  }

  const importersOf = (id) => [...infoOf(id).importers, ...infoOf(id).dynamicImporters];
  return (id) => {
    const users = reachedFrom([id], (user) => (ownChunk(user) ? [] : importersOf(user)));
    const chunks = new Set([...users].map(ownChunk));
    chunks.delete(undefined);
    if (chunks.size === 1) return [...chunks][0];
    // An agent must not load a feature for a package, nor a feature an agent.
    if ([...chunks].some((chunk) => chunk in HOST_FOLDERS)) return 'core';
    return BY_PRIORITY.find((chunk) => chunks.has(chunk)) ?? 'core';
  };
}

/** Fails the build if a module is in two files, where its state would be doubled, or if the library needs a front end. */
export function checkChunks(chunks) {
  const homes = new Map();
  for (const { fileName, moduleIds } of chunks)
    for (const id of moduleIds) {
      if (homes.has(id)) throw new Error(`${id} is in both ${homes.get(id)} and ${fileName}.`);
      homes.set(id, fileName);
    }
  const byFile = new Map(chunks.map((chunk) => [chunk.fileName, chunk]));
  const importsOf = ({ imports, dynamicImports }) => [...imports, ...dynamicImports].map((file) => byFile.get(file));
  for (const { name } of reachedFrom([byFile.get('library.js')], importsOf))
    if (name in FRONT_END_FOLDERS || name === 'ink')
      throw new Error(`The library refers to the chunk ${name}, so a user's bundle would include it.`);
}
