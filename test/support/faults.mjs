// Stands between a program and node:fs, to fail or end it at any step. Import it before the code under test, or preload
// it with one of the variables at the end. It needs no privileges, and stops root as well.
import fs from 'node:fs';

const WRITING = 'chmod chown copyFile fsync mkdir mkdtemp open rename rmdir symlink unlink utimes write writeFile';
const READING = 'lstat readdir stat';

export const systemError = (code, { call, paths }) =>
  Object.assign(new Error(`${code}: injected, ${call} '${paths.join("' -> '")}'`), { code });

const opened = new Map();
let rule;

/** Until the returned function is called, `next` sees each step first. It may throw, or return 'skip'. */
export function onEachStep(next) {
  rule = next;
  return () => {
    rule = undefined;
  };
}

const opensToWrite = (flags = 'r') =>
  typeof flags === 'string' ? flags !== 'r' : (flags & (fs.constants.O_WRONLY | fs.constants.O_RDWR)) !== 0;

function consult(call, real, args) {
  const named = call === 'symlink' ? [args[1]] : args.slice(0, ['rename', 'copyFile'].includes(call) ? 2 : 1);
  const paths = named.map((name) => (typeof name === 'number' ? opened.get(name) : String(name)));
  if (!rule || !paths[0]) return undefined;
  const isThere = call === 'mkdir' && fs.existsSync(paths[0]);
  const writes = call === 'open' ? opensToWrite(args[1]) : WRITING.split(' ').includes(call) && !isThere;
  /** Writes the first half, as a disk does that fills up. */
  const tear = () => call === 'write' && real(args[0], args[1].slice(0, args[1].length >> 1));
  const current = rule;
  // What the rule itself does is no step.
  rule = undefined;
  try {
    return current({ call, paths, writes, tear });
  } finally {
    rule = current;
  }
}

for (const call of `${WRITING} ${READING}`.split(' ')) {
  const [sync, promised, withCallback] = [fs[`${call}Sync`], fs.promises[call], fs[call]];
  // Its own steps are an open and a write.
  if (call === 'writeFile')
    fs.writeFileSync = (file, data, options) =>
      sync(file, typeof data === 'string' ? Buffer.from(data) : data, options);
  else
    fs[`${call}Sync`] = (...args) => {
      const result = consult(call, sync, args) === 'skip' ? undefined : sync(...args);
      if (call === 'open') opened.set(result, String(args[0]));
      return result;
    };
  if (promised)
    fs.promises[call] = async (...args) => (consult(call, sync, args) === 'skip' ? undefined : promised(...args));
  if (call !== 'write')
    fs[call] = (...args) => {
      try {
        consult(call, sync, args);
      } catch (error) {
        return process.nextTick(args.at(-1), error);
      }
      return withCallback(...args);
    };
}

/** Fails each write at or below a folder. */
export const refuseWrites = (code, folder) => (step) => {
  if (step.writes && step.paths.at(-1).startsWith(folder)) throw systemError(code, step);
};

/** A step of a change, which a write to the cache is not. */
export const isChanging = ({ writes, paths }) => writes && !paths[0].includes('/.cache');

const { KILL_AT_STEP, KILL_WITH = 'SIGKILL', READ_ONLY_BELOW, TELL_OF_LOCK } = process.env;
if (READ_ONLY_BELOW) onEachStep(refuseWrites('EROFS', READ_ONLY_BELOW));
if (TELL_OF_LOCK) onEachStep(({ paths }) => paths[0].endsWith('.lock') && fs.writeSync(3, '.'));
if (KILL_AT_STEP) {
  let left = Number(KILL_AT_STEP);
  onEachStep((step) => {
    if (!isChanging(step) || --left !== 0) return;
    if (KILL_WITH === 'SIGKILL') step.tear();
    process.kill(process.pid, KILL_WITH);
  });
}
