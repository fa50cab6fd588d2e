// What goes in which file of dist/. Each front end is one file, in which a module runs only once it is imported.
// Shared chunks would have a command load dozens of files, and that takes longer than its work on 1,000 skills.
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';
import picomatch from 'picomatch';

export const BUILD_ID_SLOT = '0'.repeat(8).concat('build-id');

/** Too large to parse in a run that does not use them, so each has a file of its own. */
const LARGE_LIBRARIES = [
  'yaml',
  'chokidar',
  'diff',
  '@lezer/markdown',
  '@pydantic/genai-prices',
  '@decimalturn/toml-patch',
  'unbash',
];

const fileOf = (library) => `vendor/${library.replace(/\W+/g, '-').replace(/^-/, '')}`;

const loadedFrom = (name) => ({ contents: `module.exports = requireBeside('./${name}.js');` });

const largeLibrariesApart = {
  name: 'large-libraries-apart',
  setup(bundler) {
    const filter = new RegExp(`^(${LARGE_LIBRARIES.join('|')})$`);
    bundler.onResolve({ filter }, ({ path: library }) => ({ path: library, namespace: 'apart' }));
    bundler.onLoad({ filter: /./, namespace: 'apart' }, ({ path: library }) => loadedFrom(fileOf(library)));
  },
};

/**
 * What a warm `budget` never runs. Each is a file of its own beside the command, with its own copy of what
 * it imports, so none of them may rely on sharing a module's state.
 */
const PARTS = [
  'src/app/cli/commands/!(budget.ts|serve.ts)',
  'src/app/demo.ts',
  'src/runtime/changes/dead-writers.ts',
  'src/runtime/skills/content.ts',
  'src/runtime/hosts/*/{metadata,writer,uses,managed,inspect}.ts',
];

/** A host's `core.ts` exports only functions. It is a part too, and is loaded by the first call of one. */
const CORES = 'src/runtime/hosts/*/core.ts';

const partName = (file) => `part-${path.basename(path.dirname(file))}-${path.basename(file, '.ts')}`;

function filesIn(root, patterns) {
  const isWanted = picomatch(patterns);
  return fs
    .readdirSync(path.join(root, 'src'), { recursive: true })
    .filter((file) => isWanted(`src/${file.replaceAll(path.sep, '/')}`))
    .sort()
    .map((file) => path.join(root, 'src', file));
}

const partsApart = (parts) => ({
  name: 'parts-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /\.ts$/ }, ({ kind, path: file, resolveDir }) => {
      const part = path.resolve(resolveDir, file);
      return kind === 'dynamic-import' && parts.includes(part)
        ? { path: partName(part), namespace: 'part' }
        : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'part' }, ({ path: name }) => loadedFrom(name));
  },
});

async function exportsOf(file) {
  const { metafile } = await build({ entryPoints: [file], format: 'esm', write: false, metafile: true });
  return Object.values(metafile.outputs)[0].exports;
}

const coresApart = (cores) => ({
  name: 'cores-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/core\.ts$/ }, ({ path: file, resolveDir }) => {
      const core = path.resolve(resolveDir, file);
      return cores.includes(core) ? { path: partName(core), namespace: 'core', pluginData: core } : undefined;
    });
    bundler.onLoad({ filter: /./, namespace: 'core' }, async ({ path: part, pluginData: core }) => {
      const standIn = (name) => `export const ${name} = (...args) => load().${name}(...args);`;
      const load = `let core; const load = () => (core ??= requireBeside('./${part}.js'));`;
      return { contents: [load, ...(await exportsOf(core)).map(standIn)].join('\n') };
    });
  },
});

const frontEndsApart = {
  name: 'front-ends-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /\/mcp\/serve\.ts$/ }, () => ({ path: './serve.js', external: true }));
    bundler.onResolve({ filter: /^\.\/run\.ts$/ }, () => ({ path: './app.mjs', external: true }));
  },
};

/** Each takes milliseconds to load, and most runs never call it. */
const SELDOM_USED = /^(node:)?(crypto|child_process)$/;

const nodeModulesOnDemand = {
  name: 'node-modules-on-demand',
  setup(bundler) {
    bundler.onResolve({ filter: SELDOM_USED }, ({ path: name }) => ({ path: name, namespace: 'on-demand' }));
    bundler.onLoad({ filter: /./, namespace: 'on-demand' }, ({ path: name }) => {
      const get = `(_, key) => key === '__esModule' ? undefined : requireBeside('${name}')[key]`;
      return { contents: `module.exports = Object.create(new Proxy({}, { get: ${get} }));` };
    });
  },
};

/** Ink loads React's developer tools when DEV is set, and they are not installed. */
const withoutDevtools = {
  name: 'without-devtools',
  setup: (bundler) => bundler.onLoad({ filter: /ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: '' })),
};

const FORMATS = {
  // Node starts this faster than a module, and loads its own modules only where they are required.
  cjs: { banner: '"use strict";const requireBeside=require;', define: { 'import.meta.dirname': '__dirname' } },
  esm: {
    banner: 'const require=process.getBuiltinModule("module").createRequire(import.meta.url),requireBeside=require;',
    define: { __filename: 'import.meta.url' },
  },
};

export function bundleAll({ root, outdir, version, tuning }) {
  const bundle = (format, entryPoints, options) =>
    build({
      absWorkingDir: root,
      entryPoints,
      outdir,
      write: false,
      metafile: true,
      bundle: true,
      minify: true,
      format,
      platform: 'node',
      target: 'node20.19',
      mainFields: ['module', 'main'],
      legalComments: 'none',
      banner: { js: FORMATS[format].banner },
      define: {
        ...FORMATS[format].define,
        VERSION: JSON.stringify(version),
        BUILD_ID: JSON.stringify(BUILD_ID_SLOT),
        'process.env.NODE_ENV': '"production"',
        'process.env.DEV': '"false"',
      },
      // A native module, and optional.
      external: ['@photostructure/sqlite'],
      ...options,
    });
  const [parts, cores] = [filesIn(root, PARTS), filesIn(root, CORES)];
  const apart = [partsApart(parts), coresApart(cores), nodeModulesOnDemand, largeLibrariesApart];
  return Promise.all([
    bundle('cjs', { cli: 'src/app/cli/main.ts' }, { plugins: [frontEndsApart, ...apart, ...tuning(false)] }),
    bundle(
      'cjs',
      {
        worker: 'src/app/tui/library/worker.ts',
        serve: 'src/app/mcp/serve.ts',
        ...Object.fromEntries([...parts, ...cores].map((file) => [partName(file), file])),
      },
      { plugins: [...apart, ...tuning(false)] },
    ),
    bundle('cjs', Object.fromEntries(LARGE_LIBRARIES.map((library) => [fileOf(library), library]))),
    // Yoga has a top-level await.
    bundle(
      'esm',
      { app: 'src/app/tui/run.ts' },
      { outExtension: { '.js': '.mjs' }, plugins: [withoutDevtools, ...apart, ...tuning(true)] },
    ),
    // Plain modules, which a user's own bundler can follow.
    bundle('esm', { index: 'src/app/library.ts' }, { outdir: path.join(outdir, 'library'), splitting: true }),
  ]);
}
