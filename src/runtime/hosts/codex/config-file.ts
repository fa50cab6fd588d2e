import { isUtf8 } from 'node:buffer';
import fs from 'node:fs';
import { readIfPresent } from '../../files.ts';
import { errorMessage } from '../../result.ts';
import { describeUtf16 } from '../../settings/store.ts';
import { describeTomlError, parseToml, type Table } from '../../settings/toml.ts';
import { lineAt } from '../../skills/frontmatter.ts';

export interface ConfigFault {
  reason: string;
  /** It quotes nothing but keys, since the file may hold secrets. */
  problem: string;
  line?: number;
}

export interface ConfigFile {
  path: string;
  /** Absent for an absent file. */
  bytes?: Buffer;
  text: string;
  /** Empty where it cannot be read. */
  table: Table;
  unreadable?: ConfigFault;
}

export function readConfigFile(path: string): ConfigFile {
  try {
    // Most of these are absent, and an exception costs more than a look.
    if (!fs.statSync(path, { throwIfNoEntry: false })) return { path, text: '', table: {} };
    return configFileOf(path, readIfPresent(path));
  } catch (error) {
    const unreadable = { reason: 'read_failed', problem: `it cannot be read: ${errorMessage(error)}` };
    return { path, text: '', table: {}, unreadable };
  }
}

export function configFileOf(path: string, bytes: Buffer | undefined): ConfigFile {
  const text = bytes?.toString() ?? '';
  const broken = (problem: string, line?: number) => ({
    path,
    bytes,
    text,
    table: {},
    unreadable: { reason: 'invalid_toml', problem, line },
  });
  const wide = describeUtf16(bytes);
  if (wide) return broken(wide);
  if (bytes && !isUtf8(bytes)) {
    const line = lineAt(text, text.indexOf('\uFFFD'));
    return broken(`line ${line} is not UTF-8`, line);
  }
  try {
    return { path, bytes, text, table: parseToml(text) };
  } catch (error) {
    const { problem, line } = describeTomlError(text, error);
    return broken(problem, line);
  }
}
