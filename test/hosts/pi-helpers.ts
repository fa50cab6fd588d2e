import fs from 'node:fs';
import path from 'node:path';
import { advertisedInOrder } from '../../src/runtime/model/report.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';

export const AGENT = 'home/.pi/agent';
const FILES = { user: `${AGENT}/settings.json`, project: 'project/.pi/settings.json', trust: `${AGENT}/trust.json` };

/** A trusted repository, with a plain skill for each ref. */
export function pi(...refs) {
  const box = libraryOf('pi', ...refs);
  const settle = (file, content) =>
    box.write(FILES[file], typeof content === 'string' ? content : JSON.stringify(content));
  const page = (file, name = path.parse(file).name) => box.write(file, skillText({ name, description: 'A skill.' }));
  box.write('project/.git', '');
  settle('trust', { [box.project]: true });
  return {
    ...box,
    settle,
    page,
    add: (folder) => page(`${folder}/SKILL.md`, path.basename(folder)),
    read: (file) => JSON.parse(fs.readFileSync(path.join(box.top, FILES[file]), 'utf8')),
    listed: async () => advertisedInOrder((await box.view()).report).map(({ ref }) => ref),
    unseen: async () => (await box.view()).inventory.unseen.map(({ id, code }) => `${id} ${code}`),
  };
}
