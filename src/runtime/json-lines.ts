import fs from 'node:fs';
import { isRecord } from './collections.ts';
import { errorCode } from './result.ts';

export function jsonOrNothing(text: string): unknown {
  try {
    return text ? JSON.parse(text.trim()) : undefined;
  } catch {
    return undefined;
  }
}

/** The objects of a log. A line that a crash or a full disk tore is no line. */
export function readJsonLines(file: string): Record<string, unknown>[] {
  try {
    return fs.readFileSync(file, 'utf8').split('\n').map(jsonOrNothing).filter(isRecord);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/** One write, which starts a new line after a torn one. */
export function appendJsonLine(file: string, line: object, sync = false): void {
  const descriptor = fs.openSync(file, 'a+', 0o600);
  try {
    const { size } = fs.fstatSync(descriptor);
    const last = Buffer.from('\n');
    if (size > 0) fs.readSync(descriptor, last, 0, 1, size - 1);
    fs.appendFileSync(descriptor, `${last.toString() === '\n' ? '' : '\n'}${JSON.stringify(line)}\n`);
    if (sync) fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}
