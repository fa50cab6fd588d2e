import { createHash } from 'node:crypto';
import { readIfPresent } from './files.ts';

export const digestOf = (bytes: Uint8Array) => `sha256:${createHash('sha256').update(bytes).digest('hex')}`;

/** Nothing for a file that is absent or cannot be read. */
export function digestOfFile(file: string): string | undefined {
  try {
    const bytes = readIfPresent(file);
    return bytes && digestOf(bytes);
  } catch {
    return undefined;
  }
}
