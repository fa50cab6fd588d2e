// Bundles skilltop into dist/. With --stock, Ink is left as it is published. With --out DIR, the bundle goes there.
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

const { outputFiles, metafile } = await build({
  absWorkingDir: root,
  entryPoints: { cli: 'src/app/cli/main.ts', worker: 'src/app/tui/library/worker.ts' },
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
  plugins: [withoutDevtools, ...(values.stock ? [] : [inkTuning(values.without?.split(','))])],
});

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
