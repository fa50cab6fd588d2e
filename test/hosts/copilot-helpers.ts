import fs from 'node:fs';
import path from 'node:path';
import { advertisedInOrder } from '../../src/runtime/model/report.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';

const FILES = {
  user: 'home/.copilot/settings.json',
  records: 'home/.copilot/config.json',
  project: 'project/.github/copilot/settings.json',
  local: 'project/.github/copilot/settings.local.json',
};

/** A repository that is not yet trusted, with a plain skill for each ref. */
export function copilot(...refs) {
  const box = libraryOf('copilot', ...refs);
  box.write('project/.git/HEAD', 'ref: refs/heads/main\n');
  const settle = (file, content) =>
    box.write(FILES[file], typeof content === 'string' ? content : JSON.stringify(content));
  const add = (folder, fields = {}) =>
    box.write(
      `${folder}/SKILL.md`,
      skillText({ name: path.basename(folder), description: `In ${folder}.`, ...fields }),
    );
  const sent = async () =>
    advertisedInOrder((await box.view()).report).filter(({ ref }) => !ref.startsWith('bundled:'));
  return {
    ...box,
    settle,
    add,
    read: (file) => fs.readFileSync(path.join(box.top, FILES[file]), 'utf8'),
    /** Trusts the project, and installs the plugins of these keys from the folder `plugins`. */
    trust(...keys) {
      const installedPlugins = keys
        .map((key) => key.split('@'))
        .map(([name, marketplace = '']) => ({
          name,
          marketplace,
          enabled: true,
          cache_path: `${box.top}/plugins/${name}`,
        }));
      settle(
        'records',
        `// Managed\n${JSON.stringify({ trustedFolders: [box.top], installedPlugins, token: 'hunter2' })}`,
      );
    },
    refs: async () => (await sent()).map(({ ref }) => ref),
    /** The names as the model gets them, without the built-in ones. */
    names: async () => (await sent()).map(({ entry }) => /<name>(.*)</.exec(entry)?.[1] ?? entry),
  };
}
