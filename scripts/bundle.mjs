// Runs the bundler once, for the command, the app's worker and the library together.
// The output is CommonJS, which Node starts faster than modules, and which can load a chunk in the middle of a call.
import fs from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import path from 'node:path';
import { rolldown } from 'rolldown';
import { chunkNamer, ENTRIES } from './chunks.mjs';

export const BUILD_ID_SLOT = '0'.repeat(8).concat('build-id');

const require = createRequire(import.meta.url);

/** Each takes milliseconds to load, and most runs never call it. */
const SELDOM_USED = ['crypto', 'child_process'];

/** It is native and optional, so it is installed beside the bundle. If it is missing, every import of it fails. */
const SQLITE = '@photostructure/sqlite';

/**
 * Left alone, the bundler has a chunk require all of Node's modules that any of its code uses, at once. This makes
 * each a module that runs when it is imported. It also avoids `require`, which a user's bundle may not have.
 */
const nodeModules = {
  name: 'node-modules',
  resolveId(source, _, { kind }) {
    const name = source.replace(/^node:/, '');
    if (source === SQLITE) return '\0sqlite.mjs';
    if (!isBuiltin(source)) return undefined;
    return `\0node:${name}.${kind === 'require-call' || SELDOM_USED.includes(name) ? 'cjs' : 'mjs'}`;
  },
  load(id) {
    if (id === '\0sqlite.mjs')
      return `export const { DatabaseSync } = process.getBuiltinModule('module').createRequire(__filename)('${SQLITE}');`;
    const [, name, format] = /^\0node:(.+)\.(cjs|mjs)$/.exec(id) ?? [];
    if (!name) return undefined;
    const real = `process.getBuiltinModule('node:${name}')`;
    if (SELDOM_USED.includes(name))
      return `module.exports = Object.create(new Proxy({}, { get: (_, key) => key === '__esModule' ? undefined : ${real}[key] }));`;
    if (format === 'cjs') return `module.exports = ${real};`;
    const named = Object.keys(require(`node:${name}`)).map(
      (key) => `export const ${key} = /* @__PURE__ */ pick('${key}');`,
    );
    return [`const real = ${real};`, 'const pick = (key) => real[key];', 'export default real;', ...named].join('\n');
  },
};

/** Turns each chunk's opening `require` of another into a stand-in, which replaces itself on first use. */
const chunksOnDemand = {
  name: 'chunks-on-demand',
  renderChunk(code, { imports, fileName }) {
    let found = 0;
    const lazy = code.replace(/^(?:const (\S+) = )?(require\("\.\/[^"]+\.js"\));$/gm, (_, name, load) => {
      found++;
      return name ? `let ${name} = new Proxy({}, { get: (_, key) => (${name} = ${load})[key] });` : '';
    });
    if (found !== imports.length) this.error(`${fileName} imports a chunk in a way that the build does not know.`);
    return lazy;
  },
};

/**
 * With `import defer`, a module runs when one of its exports is first read. Node does not have that yet, so this makes
 * it a `require` in a stand-in, and notes it for the rules on chunks.
 */
const deferredImports = {
  name: 'deferred-imports',
  transform: {
    filter: { id: /\.tsx?$/, code: /^import defer /m },
    handler(source, id) {
      const deferred = [];
      const code = source.replace(/^import defer \* as (\w+) from '(\..+)';$/gm, (_, name, file) => {
        deferred.push(path.resolve(path.dirname(id), file));
        return `let ${name} = new Proxy({}, { get: (_, key) => (${name} = require('${file}'))[key] });`;
      });
      return { code, meta: { deferred } };
    },
  },
};

/** Ink and Yoga have top-level awaits, which CommonJS does not allow. */
const withoutTopLevelAwait = {
  name: 'without-top-level-await',
  load(id) {
    if (/ink[\\/]build[\\/]reconciler\.js$/.test(id))
      // Both are for React's developer tools, which are not installed.
      return fs.readFileSync(id, 'utf8').replace(/await (import\('\.\/devtools\.js'\)|loadPackageJson\(\))/g, '({})');
    if (!/yoga-layout[\\/]dist[\\/]src[\\/]index\.js$/.test(id)) return undefined;
    const binary = fs.readFileSync(path.join(id, '../../binaries/yoga-wasm-base64-esm.js'), 'utf8');
    const [, wasm] = /base64,([\w+/=]+)"/.exec(binary);
    return `import loadYoga from '../binaries/yoga-wasm-base64-esm.js';
      import wrapAssembly from './wrapAssembly.js';
      const compiled = new WebAssembly.Module(Buffer.from('${wasm}', 'base64'));
      const yoga = { instantiateWasm: (imports, done) => done(new WebAssembly.Instance(compiled, imports)) };
      loadYoga(yoga);
      export default wrapAssembly(yoga);
      export * from './generated/YGEnums.js';`;
  },
  // The WebAssembly is inlined above.
  transform: {
    filter: { id: /yoga-wasm-base64-esm\.js$/ },
    handler: (code) => code.replace(/base64,[\w+/=]+"/, 'base64,"').replace('import.meta.url', '""'),
  },
};

/** The yaml library asks the environment for two debugging switches at every token, and each lookup is slow. */
const yamlWithoutLogging = {
  name: 'yaml-without-logging',
  transform: {
    filter: { id: /node_modules[\\/]yaml[\\/].*(parser|composer)\.js$/ },
    handler: (code) => code.replace(/node_process\.env\.LOG_(TOKENS|STREAM)/, 'false'),
  },
};

export async function bundle({ root, version, plugins, minify }) {
  const bundler = await rolldown({
    cwd: root,
    input: ENTRIES,
    platform: 'node',
    resolve: { mainFields: ['module', 'main'] },
    plugins: [...plugins, deferredImports, nodeModules, withoutTopLevelAwait, yamlWithoutLogging, chunksOnDemand],
    preserveEntrySignatures: 'strict',
    // A dynamic import puts off running a module, whichever chunk holds it.
    checks: { ineffectiveDynamicImport: false, ineffectiveChunkOptimization: false, pluginTimings: false },
    // Otherwise V8 would compile every module of a chunk as the chunk loads.
    optimization: { pifeForModuleWrappers: false },
    transform: {
      // V8 checks a pattern with the later `v` flag even in code that never runs, and the one for emoji takes 30 ms.
      target: 'es2023',
      define: {
        VERSION: JSON.stringify(version),
        BUILD_ID: JSON.stringify(BUILD_ID_SLOT),
        'process.env.NODE_ENV': '"production"',
        'process.env.DEV': '"false"',
      },
    },
  });
  let nameChunk;
  function name(id, context) {
    nameChunk ??= chunkNamer(root, (other) => context.getModuleInfo(other));
    return nameChunk(id);
  }
  const { output } = await bundler.generate({
    format: 'cjs',
    strict: true,
    // A module runs when it is first imported, and not when its chunk is loaded.
    strictExecutionOrder: true,
    codeSplitting: { includeDependenciesRecursively: false, groups: [{ name, debugName: 'chunks' }] },
    // A process that outlives an upgrade must not load the new build's chunks, whose exports have other names.
    chunkFileNames: '[name]-[hash].js',
    hashCharacters: 'hex',
    minifyInternalExports: true,
    minify,
    charset: 'ascii',
    comments: false,
  });
  await bundler.close();
  return output;
}
