import fs from 'node:fs';
import { isRecord } from '../model/collections.ts';
import { jsonOrNothing } from '../model/json.ts';
import { errorCode } from '../model/result.ts';
import { readAt, readWhole, withRegularFile } from './files.ts';

/** The objects of a log. A line that a crash or a full disk tore is no line. */
export function readJsonLines(file: string): Record<string, unknown>[] {
  try {
    return readWhole(file).toString().split('\n').map(jsonOrNothing).filter(isRecord);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return [];
    throw error;
  }
}

/** One write, which starts a new line after a torn one. */
export function appendJsonLine(file: string, line: object, sync = false): void {
  const { O_RDWR, O_APPEND, O_CREAT } = fs.constants;
  function append(descriptor: number, size: number): void {
    const isTorn = size > 0 && readAt(descriptor, size - 1, 1).toString() !== '\n';
    fs.appendFileSync(descriptor, `${isTorn ? '\n' : ''}${JSON.stringify(line)}\n`);
    if (sync) fs.fsyncSync(descriptor);
  }
  withRegularFile(file, append, O_RDWR | O_APPEND | O_CREAT);
}
