// What goes in which file of dist/. Each front end is one file, in which a module runs only once it is imported.
// Shared chunks would have a command load dozens of files, and that takes longer than its work on 1,000 skills.
import path from 'node:path';
import { build } from 'esbuild';

export const BUILD_ID_SLOT = '0'.repeat(8).concat('build-id');

/** Too large to parse in a run that does not use them, so each has a file of its own. */
const LARGE_LIBRARIES = [
  'yaml',
  'chokidar',
  'proper-lockfile',
  'wink-bm25-text-search',
  '@lezer/markdown',
  '@pydantic/genai-prices',
  '@decimalturn/toml-patch',
];

const fileOf = (library) => `vendor/${library.replace(/\W+/g, '-').replace(/^-/, '')}`;

const largeLibrariesApart = {
  name: 'large-libraries-apart',
  setup(bundler) {
    const filter = new RegExp(`^(${LARGE_LIBRARIES.join('|')})$`);
    bundler.onResolve({ filter }, ({ path: library }) => ({ path: library, namespace: 'apart' }));
    bundler.onLoad({ filter: /./, namespace: 'apart' }, ({ path: library }) => ({
      contents: `module.exports = requireBeside('./${fileOf(library)}.js');`,
    }));
  },
};

const frontEndsApart = {
  name: 'front-ends-apart',
  setup(bundler) {
    bundler.onResolve({ filter: /\/mcp\/serve\.ts$/ }, () => ({ path: './serve.js', external: true }));
    bundler.onResolve({ filter: /^\.\/run\.ts$/ }, () => ({ path: './app.mjs', external: true }));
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
  return Promise.all([
    bundle('cjs', { cli: 'src/app/cli/main.ts' }, { plugins: [frontEndsApart, largeLibrariesApart, ...tuning(false)] }),
    bundle(
      'cjs',
      { worker: 'src/app/tui/library/worker.ts', serve: 'src/app/mcp/serve.ts' },
      { plugins: [largeLibrariesApart, ...tuning(false)] },
    ),
    bundle('cjs', Object.fromEntries(LARGE_LIBRARIES.map((library) => [fileOf(library), library]))),
    // Yoga has a top-level await.
    bundle(
      'esm',
      { app: 'src/app/tui/run.ts' },
      { outExtension: { '.js': '.mjs' }, plugins: [withoutDevtools, largeLibrariesApart, ...tuning(true)] },
    ),
    // Plain modules, which a user's own bundler can follow.
    bundle('esm', { index: 'src/app/library.ts' }, { outdir: path.join(outdir, 'library'), splitting: true }),
  ]);
}
