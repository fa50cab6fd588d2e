// Writes that Windows may refuse. Each tries the usual way first and goes by the error, so other systems are not affected.
import fs from 'node:fs';
import path from 'node:path';
import { errorCode } from '../model/result.ts';
import { tryStat } from './files.ts';

interface LinkOptions {
  /** The absolute path that it stands for, if the link is yet to be moved into place. */
  leadsTo?: string;
  /** The link and its target lie in one folder, which may move. */
  isInner?: boolean;
}

/**
 * Windows allows a symbolic link only to an administrator or in developer mode. Anyone may make a junction, which Node
 * and the agents read as a link. But that holds an absolute path to a folder, so the other links become copies.
 */
export function createLink(target: string, link: string, options: LinkOptions = {}): void {
  const { leadsTo = path.resolve(path.dirname(link), target), isInner } = options;
  const isFile = tryStat(leadsTo)?.isFile();
  try {
    fs.symlinkSync(target, link, isFile ? 'file' : 'dir');
  } catch (error) {
    if (errorCode(error) !== 'EPERM') throw error;
    if (isFile || isInner) fs.cpSync(leadsTo, link, { recursive: true, dereference: true });
    else fs.symlinkSync(leadsTo, link, 'junction');
  }
}

const PAUSES_MS = [10, 20, 50, 100, 200, 400, 800];

/** Windows refuses to rename or replace what is open, and a virus scanner opens each new file for a moment. */
export function retryWhileInUse(change: () => void): void {
  for (const pause of PAUSES_MS) {
    try {
      change();
      return;
    } catch (error) {
      if (errorCode(error) !== 'EPERM' && errorCode(error) !== 'EBUSY') throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, pause);
    }
  }
  change();
}

/** Windows would take such a name for a device or a hidden stream of another file, or could not open it again. */
export const isReservedName = (name: string, separator: string = path.sep) =>
  separator === '\\' && /[<>:"|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name);
