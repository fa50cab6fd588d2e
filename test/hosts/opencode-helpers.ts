import fs from 'node:fs';
import path from 'node:path';
import { applyIntent, revert } from '../../src/runtime/hosts/apply.ts';
import { worded } from '../runtime/helpers.ts';
import { sandbox, skillText } from '../support/sandbox.ts';

export const USER = 'home/.config/opencode/opencode.json';
export const PROJECT = 'project/opencode.json';
export const OWN = 'home/.config/opencode/skills';

export const rules = (skill) => ({ permission: { skill } });

/** A sandbox whose project is a repository, with a skill of each name and these files. */
export function opencode(names = [], files = {}) {
  const box = sandbox('opencode');
  const { host, env, top } = box;
  env.variables.OPENCODE_TEST_MANAGED_CONFIG_DIR = path.join(top, 'managed');
  box.write('project/.git/HEAD', '');
  const add = (folder, name = path.basename(folder), description = 'Helps.') =>
    box.write(`${folder}/SKILL.md`, skillText({ name, description }));
  for (const [index, name] of names.entries()) add(`${OWN}/s${index}`, name);
  for (const [file, content] of Object.entries(files))
    box.write(file, typeof content === 'string' ? content : JSON.stringify(content));

  const switching =
    (action) =>
    async (name, layer = undefined) => {
      const { discovery } = await box.view();
      return applyIntent(host, env, discovery, {
        action,
        layer,
        refs: [discovery.skills.find((skill) => skill.name === name).ref],
      }).then(worded);
    };
  const read = (file) => fs.readFileSync(path.resolve(top, file), 'utf8');
  return {
    ...box,
    ...{ add, read },
    enable: switching('enable'),
    disable: switching('disable'),
    revert: (direction) => revert([host], env, direction),
    config: (file) => JSON.parse(read(file)),
    decisions: async () => (await box.view()).report.decisions.slice(1),
    off: async () => (await box.view()).inventory.skills.filter(({ enabled }) => !enabled).map(({ name }) => name),
  };
}
