import fs from 'node:fs';
import { describeBytes, LIMITS } from './limits.ts';
import { errorCode } from './result.ts';

export type ReadStart = typeof readStart;

/** Up to `most` bytes from the start of a regular file. A FIFO or device in its place is an error, not a wait. */
export function readStart(file: string, most: number): { bytes: Buffer; whole: boolean } {
  const descriptor = fs.openSync(file, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
  try {
    const stats = fs.fstatSync(descriptor);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (stats.size <= most) return { bytes: fs.readFileSync(descriptor), whole: true };
    const bytes = Buffer.allocUnsafe(most);
    return { bytes: bytes.subarray(0, fs.readSync(descriptor, bytes, 0, most, 0)), whole: false };
  } finally {
    fs.closeSync(descriptor);
  }
}

/** A whole file within the size limit, or nothing where there is no file. */
export function readIfPresent(file: string): Buffer | undefined {
  try {
    const { bytes, whole } = readStart(file, LIMITS.fileBytes);
    if (!whole) throw new Error(`it is larger than the ${describeBytes(LIMITS.fileBytes)} that skilltop reads`);
    return bytes;
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return undefined;
    throw error;
  }
}

/** Absent bytes are an absent file. */
export const sameBytes = (a: Buffer | undefined, b: Buffer | undefined) => (a && b ? a.equals(b) : a === b);
