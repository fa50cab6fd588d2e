import fs from 'node:fs';
import path from 'node:path';
import { advertisedInOrder } from '../../src/runtime/model/report.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';

export function qwenSandbox(...refs) {
  const box = libraryOf('qwen', ...refs);
  const writeJson = (file, value) => box.write(file, JSON.stringify(value, null, 2));
  const add = (folder, fields) =>
    box.write(`${folder}/SKILL.md`, skillText({ name: path.basename(folder), description: 'A skill.', ...fields }));
  return {
    ...box,
    add,
    writeJson,
    readJson: (file) => JSON.parse(fs.readFileSync(path.join(box.top, file), 'utf8')),
    user: (settings) => writeJson('home/.qwen/settings.json', settings),
    ofProject: (settings) => writeJson('project/.qwen/settings.json', settings),
    extension(name, skills, manifest) {
      writeJson(`home/.qwen/extensions/${name}/qwen-extension.json`, { name, ...manifest });
      for (const id of skills) add(`home/.qwen/extensions/${name}/skills/${id}`);
    },
    /** The names in the catalog, without those of the bundled skills. */
    listed: async () =>
      advertisedInOrder((await box.view()).report).flatMap(({ ref, name }) => (ref.startsWith('bundled') ? [] : name)),
  };
}
