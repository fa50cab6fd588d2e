// Bundles skilltop into dist/. With --stock, Ink is left as it is published. With --out DIR, the bundle goes there.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { BUILD_ID_SLOT, bundleAll } from './bundles.mjs';
import { inkTuning } from './ink-tuning/plugin.mjs';
import { thirdPartyNotices } from './notices.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { values } = parseArgs({
  options: { stock: { type: 'boolean' }, out: { type: 'string', default: 'dist' }, without: { type: 'string' } },
});
const outdir = path.resolve(root, values.out);
const { version } = JSON.parse(fs.readFileSync(path.join(root, 'package.json'), 'utf8'));

const tuning = (hasInk) => (values.stock ? [] : [inkTuning(values.without?.split(','), hasInk)]);
const bundles = await bundleAll({ root, outdir, version, tuning });
const outputFiles = bundles.flatMap((bundle) => bundle.outputFiles);

// Any change to the code or to a library gives a new id, so a cache never outlives the rules that filled it.
const buildId = outputFiles.reduce((hash, file) => hash.update(file.contents), createHash('sha256')).digest('hex');

fs.rmSync(outdir, { recursive: true, force: true });
for (const file of outputFiles) {
  const isCommand = path.basename(file.path) === 'cli.js';
  const text = file.text.replaceAll(BUILD_ID_SLOT, buildId.slice(0, 16));
  fs.mkdirSync(path.dirname(file.path), { recursive: true });
  fs.writeFileSync(file.path, isCommand ? `#!/usr/bin/env node\n${text}` : text, { mode: isCommand ? 0o755 : 0o644 });
}
fs.writeFileSync(path.join(outdir, 'package.json'), '{ "type": "commonjs" }\n');
fs.writeFileSync(path.join(outdir, 'library/package.json'), '{ "type": "module" }\n');
fs.writeFileSync(
  path.join(outdir, 'THIRD-PARTY-NOTICES.txt'),
  thirdPartyNotices(
    root,
    bundles.map(({ metafile }) => metafile),
  ),
);

const tsc = [path.join(root, 'node_modules/typescript/bin/tsc'), '-p', 'tsconfig.types.json'];
execFileSync(process.execPath, [...tsc, '--outDir', path.join(outdir, 'library/types')], {
  cwd: root,
  stdio: 'inherit',
});
