// Builds on install. For `npm install -g GIT_URL`, npm passes -g on to its own install in a temporary clone. That
// installs no build tools there, and leaves a link to the clone where the package is about to be unpacked.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

const { npm_execpath: npm, npm_config_global: isGlobal, npm_config_global_prefix: prefix = '' } = process.env;

if (isGlobal && path.basename(process.cwd()).startsWith('git-clone')) {
  const install = ['ci', '--global=false', '--prefix=.', '--include=dev', '--ignore-scripts'];
  if (!fs.existsSync('node_modules/rolldown')) execFileSync(process.execPath, [npm, ...install], { stdio: 'inherit' });
  const place = path.join(prefix, process.platform === 'win32' ? '' : 'lib', 'node_modules', 'skilltop');
  // The inner install still needs its link. npm runs this script once more after it, to pack the clone.
  const isInnerInstall = '_PACOTE_NO_PREPARE_' in process.env;
  if (!isInnerInstall && fs.existsSync(place) && fs.realpathSync(place) === process.cwd()) {
    fs.unlinkSync(place);
    fs.mkdirSync(place);
    // The link took the place of the folder in which npm had already put the optional dependencies.
    const optional = Object.entries(JSON.parse(fs.readFileSync('package.json', 'utf8')).optionalDependencies);
    const restore = ['install', '--global=false', `--prefix=${place}`, '--no-save', '--ignore-scripts'];
    spawnSync(process.execPath, [npm, ...restore, ...optional.map((entry) => entry.join('@'))], { stdio: 'ignore' });
  }
}
await import('./build.mjs');
