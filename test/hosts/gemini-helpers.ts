import fs from 'node:fs';
import path from 'node:path';
import { rowsOf } from '../../src/runtime/catalog/rows.ts';
import { libraryOf } from '../runtime/helpers.ts';

export const FILES = {
  user: 'home/.gemini/settings.json',
  project: 'project/.gemini/settings.json',
  system: 'system/settings.json',
  trust: 'home/.gemini/trustedFolders.json',
};

export const off = (...disabled) => ({ skills: { disabled } });

/** A trusted project, with a plain skill for each ref. */
export function gemini(...refs) {
  const box = libraryOf('gemini', ...refs);
  box.env.variables.GEMINI_CLI_SYSTEM_SETTINGS_PATH = path.join(box.top, FILES.system);
  const settle = (file, content) =>
    box.write(FILES[file], typeof content === 'string' ? content : JSON.stringify(content));
  settle('trust', { [box.project]: 'TRUST_FOLDER' });
  const rows = async () => rowsOf(await box.view()).filter(({ scope }) => scope !== 'bundled');
  return {
    ...box,
    settle,
    rows,
    read: (file) => fs.readFileSync(path.join(box.top, FILES[file]), 'utf8'),
    listed: async () => (await rows()).filter(({ status }) => status === 'advertised').map(({ key }) => key),
  };
}
