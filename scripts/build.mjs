// Bundles skilltop into dist/. With --stock, Ink is left as it is published. With --out DIR, the bundle goes there.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { inkTuning } from './ink-tuning/plugin.mjs';
import { thirdPartyNotices } from './notices.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { values } = parseArgs({
  options: { stock: { type: 'boolean' }, out: { type: 'string', default: 'dist' }, without: { type: 'string' } },
});
const outdir = path.resolve(root, values.out);
const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

/** Ink loads React's developer tools when DEV is set, and they are not installed. */
const withoutDevtools = {
  name: 'without-devtools',
  setup: (bundler) => bundler.onLoad({ filter: /ink[\\/]build[\\/]devtools\.js$/ }, () => ({ contents: '' })),
};

const BUILD_ID_SLOT = '0'.repeat(8).concat('build-id');

/** The server is bundled apart. Sharing chunks with it would make every command load the SDK's share of zod. */
const serverApart = {
  name: 'server-apart',
  setup: (bundler) =>
    bundler.onResolve({ filter: /\/mcp\/serve\.ts$/ }, ({ kind }) =>
      kind === 'entry-point' ? undefined : { path: './serve.js', external: true },
    ),
};

const bundle = (entryPoints, plugins = []) =>
  build({
    absWorkingDir: root,
    entryPoints,
    outdir,
    write: false,
    metafile: true,
    bundle: true,
    splitting: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    target: 'node20.19',
    mainFields: ['module', 'main'],
    legalComments: 'none',
    define: {
      VERSION: JSON.stringify(version),
      BUILD_ID: JSON.stringify(BUILD_ID_SLOT),
      'process.env.NODE_ENV': '"production"',
      'process.env.DEV': '"false"',
      __filename: 'import.meta.url',
    },
    // For the CommonJS libraries in the bundle, which require only Node's own modules.
    banner: { js: 'const require=process.getBuiltinModule;' },
    // A native module, and optional.
    external: ['@photostructure/sqlite'],
    plugins,
  });

const tuning = values.stock ? [] : [inkTuning(values.without?.split(','))];
const bundles = await Promise.all([
  bundle({ cli: 'src/app/cli/main.ts', worker: 'src/app/tui/library/worker.ts' }, [
    withoutDevtools,
    serverApart,
    ...tuning,
  ]),
  bundle({ serve: 'src/app/mcp/serve.ts' }),
  bundle({ index: 'src/app/library.ts' }),
]);
const outputFiles = bundles.flatMap((made) => made.outputFiles);
const metafile = {
  inputs: Object.assign({}, ...bundles.map((made) => made.metafile.inputs)),
  outputs: Object.assign({}, ...bundles.map((made) => made.metafile.outputs)),
};

// Any change to the code or to a library gives a new id, so a cache never outlives the rules that filled it.
const buildId = outputFiles.reduce((hash, file) => hash.update(file.contents), createHash('sha256')).digest('hex');

fs.rmSync(outdir, { recursive: true, force: true });
fs.mkdirSync(outdir, { recursive: true });
for (const file of outputFiles) {
  const isCommand = path.basename(file.path) === 'cli.js';
  const text = file.text.replaceAll(BUILD_ID_SLOT, buildId.slice(0, 16));
  fs.writeFileSync(file.path, isCommand ? `#!/usr/bin/env node\n${text}` : text, { mode: isCommand ? 0o755 : 0o644 });
}
fs.writeFileSync(path.join(outdir, 'THIRD-PARTY-NOTICES.txt'), thirdPartyNotices(root, metafile));

const tsc = path.join(root, 'node_modules/typescript/bin/tsc');
execFileSync(process.execPath, [tsc, '-p', 'tsconfig.types.json', '--outDir', path.join(outdir, 'types')], {
  cwd: root,
  stdio: 'inherit',
});
