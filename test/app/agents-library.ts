import path from 'node:path';
import { library } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';

/** For each agent, a file that it writes itself. */
export const SIGNS_OF_USE = {
  maka: 'workspace/runtime.sqlite',
  claude: '.claude.json',
  codex: '.codex/config.toml',
  gemini: '.gemini/installation_id',
  opencode: '.local/share/opencode/opencode.db',
  mevedel: '.niwa/plugin-consent.eld',
};

const CONTENT = {
  claude: '{}',
  codex: '[features]\nomit_skill_descriptions = false\n',
};

/** A home in which these agents have been run. */
export function agentsLibrary(...hosts) {
  const box = library();
  for (const host of hosts) box.write(path.join(box.home, SIGNS_OF_USE[host]), CONTENT[host] ?? '');
  const grid = (...filter) =>
    Object.fromEntries(
      box.json('agents', ...filter).skills.map(({ path: file, cells }) => [
        path.relative(box.top, path.dirname(file)),
        Object.values(cells)
          .map(({ verdict }) => verdict)
          .join(' '),
      ]),
    );
  return {
    ...box,
    grid,
    /** `folder` is below the top. */
    add: (folder, text = skillText({ name: path.basename(folder), description: 'Does a thing.' })) =>
      path.dirname(box.write(`${folder}/SKILL.md`, text)),
  };
}
