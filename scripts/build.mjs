// Bundles skilltop into dist/. With --stock, Ink is left as it is published. With --out DIR, the bundle goes there.
// With --readable, the code keeps its names, as a profile needs.
import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { BUILD_ID_SLOT, bundle } from './bundle.mjs';
import { checkChunks } from './chunks.mjs';
import { inkTuning } from './ink-tuning/plugin.mjs';
import { thirdPartyNotices } from './notices.mjs';

const root = fileURLToPath(new URL('..', import.meta.url));
const { values } = parseArgs({
  options: {
    stock: { type: 'boolean' },
    readable: { type: 'boolean' },
    out: { type: 'string', default: 'dist' },
    without: { type: 'string' },
  },
});
const outdir = path.resolve(root, values.out);
const read = (file) => fs.readFileSync(path.join(root, file), 'utf8');
const { version } = JSON.parse(read('package.json'));

const chunks = await bundle({
  root,
  version,
  minify: !values.readable,
  plugins: values.stock ? [] : [inkTuning(values.without?.split(','))],
});
checkChunks(chunks);

// Any change to the code or to a library gives a new id, so a cache never outlives the rules that filled it.
const buildId = chunks.reduce((hash, { code }) => hash.update(code), createHash('sha256')).digest('hex');

function write(name, text, mode) {
  fs.mkdirSync(path.dirname(path.join(outdir, name)), { recursive: true });
  fs.writeFileSync(path.join(outdir, name), text, { mode });
}

const throughCodeCache = (code) => `((require) => {${code}})(require('./code-cache.js'));\n`;

/** The library is a module with named exports. It imports its chunks plainly, so a user's bundler can follow. */
const asModule = ({ code, imports, exports }) =>
  [
    ...imports.map((file, index) => `import chunk${index} from '../${file}';`),
    `const chunks = { ${imports.map((file, index) => `'./${file}': chunk${index}`).join(', ')} }, library = {};`,
    `((require, exports) => {${code}})((file) => chunks[file], library);`,
    `export const { ${exports.join(', ')} } = library;\n`,
  ].join('\n');

fs.rmSync(outdir, { recursive: true, force: true });
for (const chunk of chunks) {
  const { name, fileName, code } = chunk;
  if (name === 'cli') write(fileName, `#!/usr/bin/env node\n${throughCodeCache(code)}`, 0o755);
  else if (name === 'worker') write(fileName, throughCodeCache(code));
  else if (name === 'library') write('library/index.js', asModule(chunk));
  else write(fileName, code.replaceAll(BUILD_ID_SLOT, buildId.slice(0, 16)));
}
write('code-cache.js', read('scripts/code-cache.cjs'));
write('package.json', '{ "type": "commonjs" }\n');
write('library/package.json', '{ "type": "module" }\n');
write('THIRD-PARTY-NOTICES.txt', thirdPartyNotices(chunks.flatMap(({ moduleIds }) => moduleIds)));

const tsc = [path.join(root, 'node_modules/typescript/bin/tsc'), '-p', 'tsconfig.types.json'];
execFileSync(process.execPath, [...tsc, '--outDir', path.join(outdir, 'library/types')], {
  cwd: root,
  stdio: 'inherit',
});
