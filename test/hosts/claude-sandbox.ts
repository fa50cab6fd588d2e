import fs from 'node:fs';
import path from 'node:path';
import { applyIntent, revert } from '../../src/runtime/hosts/apply.ts';
import { advertisedInOrder } from '../../src/runtime/model/report.ts';
import { worded } from '../runtime/helpers.ts';
import { sandbox, skillText } from '../support/sandbox.ts';

export const FILES = {
  user: 'home/.claude/settings.json',
  project: 'project/.claude/settings.json',
  local: 'project/.claude/settings.local.json',
  managed: 'managed/managed-settings.json',
};

/** Its project is a repository, so nothing outside it is read. */
export function claudeSandbox() {
  const box = sandbox('claude');
  const at = (file) => path.join(box.top, file);
  fs.mkdirSync(at('project/.git'));
  const writeJson = (file, value) => box.write(file, JSON.stringify(value, null, 2));
  const described = (file, description, fields = {}) => box.write(file, skillText({ description, ...fields }));

  return {
    ...box,
    ...{ at, writeJson, described },
    /** Without a `name` field, unless one is given. */
    add: (ref, description, fields) => described(box.fileOf(ref), description, fields),
    settle: (layer, values) => writeJson(FILES[layer], values),
    read: (layer) => fs.readFileSync(at(FILES[layer]), 'utf8'),
    link(target, file) {
      fs.mkdirSync(path.dirname(at(file)), { recursive: true });
      fs.symlinkSync(at(target), at(file));
    },
    /** Installs plugins from a remote marketplace `m`, each with the files given. */
    install(plugins) {
      const installLocation = at('market');
      const names = Object.keys(plugins);
      const records = names.map((name) => [`${name}@m`, [{ scope: 'user', installPath: at(`cache/${name}`) }]]);
      writeJson('home/.claude/plugins/installed_plugins.json', { version: 2, plugins: Object.fromEntries(records) });
      writeJson('home/.claude/plugins/known_marketplaces.json', { m: { source: { source: 'git' }, installLocation } });
      writeJson('market/.claude-plugin/marketplace.json', {
        plugins: names.map((name) => ({ name, source: `./${name}` })),
      });
      for (const name of names)
        for (const [file, fields] of Object.entries(plugins[name]))
          box.write(`cache/${name}/${file}`, skillText(fields));
    },
    /** The entries sent, without the bundled ones. */
    listing: async (context = {}) =>
      advertisedInOrder((await box.view(context)).report).flatMap(({ entry }) => entry ?? []),
    async row(ref) {
      const { inventory, report } = await box.view();
      const index = inventory.skills.findIndex((skill) => skill.ref === ref);
      return { ...inventory.skills[index], ...report.decisions[index] };
    },
    apply: async (intent) => applyIntent(box.host, box.env, (await box.view()).discovery, intent).then(worded),
    revert: (direction = 'undo') => revert([box.host], box.env, direction),
  };
}

/** Settings that leave only the user's skills, in a budget of this many columns. */
export const alone = (budget = 100_000) => ({
  disableBundledSkills: true,
  enabledPlugins: { 'cc-plugin-plugin-authoring@builtin': false },
  env: { SLASH_COMMAND_TOOL_CHAR_BUDGET: String(budget) },
});
