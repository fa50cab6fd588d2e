// Loaded with --require, this makes Node refuse what its documentation says that it refuses on Windows to a user with no
// special rights. It is a stand-in: paths keep their forward slashes, and programs still start as on Linux.
const fs = require('node:fs');
const path = require('node:path');

const { symlinkSync, renameSync, openSync, fsync, statSync, lstatSync } = fs;
const failure = (code) => Object.assign(new Error(code), { code });

Object.defineProperty(process, 'platform', { value: 'win32' });

fs.symlinkSync = (target, link, type) => {
  if (type !== 'junction') throw failure('EPERM');
  symlinkSync(path.resolve(path.dirname(link), target), link);
};
fs.promises.symlink = async (...args) => fs.symlinkSync(...args);

const readOnly = new Set();
fs.openSync = (file, flags, mode) => {
  const descriptor = openSync(file, flags, mode);
  readOnly[flags === 'r' ? 'add' : 'delete'](descriptor);
  return descriptor;
};
fs.fsync = (descriptor, done) => (readOnly.has(descriptor) ? done(failure('EPERM')) : fsync(descriptor, done));

const withoutExecuteBits =
  (stat) =>
  (...args) => {
    const stats = stat(...args);
    if (stats?.isFile()) stats.mode &= typeof stats.mode === 'bigint' ? ~0o111n : ~0o111;
    return stats;
  };
fs.statSync = withoutExecuteBits(statSync);
fs.lstatSync = withoutExecuteBits(lstatSync);

// The project lies on a drive of its own, and a virus scanner has each file open at the first try.
const driveOf = (file) => /\/project\//.test(file);
const tried = new Set();
fs.renameSync = (from, to) => {
  if (driveOf(from) !== driveOf(to)) throw failure('EXDEV');
  if (process.env.SCANS_FILES && !tried.has(from) && tried.add(from)) throw failure('EBUSY');
  renameSync(from, to);
};

const { kill } = process;
process.kill = (pid, signal) => {
  if (['SIGHUP', 'SIGWINCH', 'SIGTSTP'].includes(signal)) throw failure('ENOSYS');
  return kill(pid, signal);
};

fs.watch = () => {
  process.stderr.write('A watch would keep its folders from being moved.\n');
  process.exit(1);
};
require('node:module').syncBuiltinESMExports();
