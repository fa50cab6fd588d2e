// Ships in dist/. The command and the app's worker load chunks through it, so that V8 need not compile them on every
// run. Node has such a cache of its own only from version 22.1. Any trouble with the cache only makes a run slower.
'use strict';
const fs = require('node:fs');
const path = require('node:path');
const { Script } = require('node:vm');

const { O_CREAT, O_NOFOLLOW, O_NONBLOCK, O_RDONLY, O_TRUNC, O_WRONLY } = fs.constants;
const HEADER_BYTES = 12;
/** A run that lasts, as the app's does, saves after this long: V8 drops the code of functions that are not in use. */
const SAVE_AFTER_MS = 3000;

const crc32 = (...args) => require('node:zlib').crc32(...args);

/** The cache holds code, so it counts only if no other user could have written it. */
const isPrivate = ({ uid, mode }) => !process.getuid || (uid === process.getuid() && (mode & 0o022) === 0);

/** The first scan creates the folder. So a first run, which is slow already, does not also pay for saving code. */
function findCacheFolder() {
  const { XDG_CACHE_HOME: cacheHome = '', HOME } = process.env;
  const home = (process.platform !== 'win32' && HOME) || require('node:os').homedir();
  const folder = path.join(path.isAbsolute(cacheHome) ? cacheHome : path.join(home, '.cache'), 'skilltop');
  return path.isAbsolute(folder) && isPrivate(fs.statSync(folder)) ? folder : undefined;
}

function attempt(action) {
  try {
    return action();
  } catch {
    return undefined;
  }
}

function withFile(file, flags, use) {
  // A FIFO in the file's place must not make the run wait.
  const descriptor = fs.openSync(file, flags | O_NOFOLLOW | O_NONBLOCK, 0o600);
  try {
    const stats = fs.fstatSync(descriptor);
    return stats.isFile() && isPrivate(stats) ? use(descriptor) : undefined;
  } finally {
    fs.closeSync(descriptor);
  }
}

const folder = attempt(findCacheFolder);

/**
 * V8 compiles a function when it first runs, so each command, and the worker, adds to the saved code once. A file
 * records in 64 bits which of them it has seen, and this is the bit of the present one.
 */
function commandBit() {
  const [, script = '', ...words] = process.argv;
  const command = `${path.basename(script)} ${words.find((word) => /^[a-z]/.test(word))}`;
  return 1n << BigInt(crc32(command) % 64);
}

/** V8 crashes on damaged code. With this seed, the code of another build or another Node looks damaged too. */
const checksumSeed = (source) => crc32(source, crc32(`${process.version} ${process.versions.v8} ${process.arch}`));

/** A file holds a checksum of the rest, the commands' bits and the code. */
function readCode(file, seed) {
  const bytes = withFile(file, O_RDONLY, fs.readFileSync);
  if (bytes.readUInt32BE() !== crc32(bytes.subarray(4), seed)) return undefined;
  return { commands: bytes.readBigUInt64BE(4), code: bytes.subarray(HEADER_BYTES) };
}

function writeCode(file, seed, commands, script) {
  withFile(file, O_WRONLY | O_CREAT | O_TRUNC, (descriptor) => {
    const bytes = Buffer.concat([Buffer.alloc(HEADER_BYTES), script.createCachedData()]);
    bytes.writeBigUInt64BE(commands, 4);
    bytes.writeUInt32BE(crc32(bytes.subarray(4), seed));
    fs.writeFileSync(descriptor, bytes);
  });
}

const unsaved = [];

function save() {
  for (const write of unsaved.splice(0)) attempt(write);
}

function readSource(filename) {
  try {
    return fs.readFileSync(filename);
  } catch (error) {
    throw error.code === 'ENOENT' ? new Error('skilltop was upgraded or removed while it ran. Start it again') : error;
  }
}

function compile(filename) {
  const source = readSource(filename);
  const wrapped = `(function(exports,require,__filename,__dirname){${source}\n})`;
  if (!folder) return new Script(wrapped, { filename });
  const [file, seed] = [
    path.join(folder, `compiled-${path.basename(filename).replace(/(-[\da-f]+)?\.js$/, '')}`),
    checksumSeed(source),
  ];
  const saved = attempt(() => readCode(file, seed));
  const script = new Script(wrapped, { filename, cachedData: saved?.code });
  const known = saved && !script.cachedDataRejected ? saved.commands : 0n;
  if ((known & commandBit()) === 0n) {
    if (unsaved.length === 0) setTimeout(save, SAVE_AFTER_MS).unref();
    unsaved.push(() => writeCode(file, seed, known | commandBit(), script));
  }
  return script;
}

const chunks = new Map();

/** Stands in for `require`, which the chunks use only for each other. */
function loadChunk(name) {
  if (!chunks.has(name)) {
    const filename = path.join(__dirname, name);
    const exported = {};
    compile(filename).runInThisContext()(exported, loadChunk, filename, __dirname);
    chunks.set(name, exported);
  }
  return chunks.get(name);
}

process.once('exit', save);
module.exports = loadChunk;
