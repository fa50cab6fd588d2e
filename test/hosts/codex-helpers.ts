import fs from 'node:fs';
import path from 'node:path';
import { applyIntent, revert } from '../../src/runtime/hosts/apply.ts';
import { worded } from '../runtime/helpers.ts';
import { sandbox, skillText } from '../support/sandbox.ts';

export const DESCRIPTIONS = 'features.omit_skill_descriptions = false\n';

export const rule = (key, value, enabled = false) =>
  `[[skills.config]]\n${key} = ${JSON.stringify(value)}\nenabled = ${enabled}\n`;

export function codex() {
  const box = sandbox('codex');
  const { host, env, write } = box;
  const change = async (intent) => applyIntent(host, env, (await box.view()).discovery, intent).then(worded);
  return {
    ...box,
    change,
    trust: `projects.${JSON.stringify(box.project)}.trust_level = "trusted"\n`,
    config: () => fs.readFileSync(box.stateFile, 'utf8'),
    enable: (...refs) => change({ action: 'enable', refs }),
    disable: (...refs) => change({ action: 'disable', refs }),
    set: (values, layer = undefined) => change({ action: 'set', values, layer }),
    undo: () => revert([host], env, 'undo'),
    reasons: async () =>
      Object.fromEntries((await box.view()).report.decisions.map(({ ref, reason }) => [ref, reason])),
    link(file, target) {
      fs.mkdirSync(path.dirname(path.resolve(box.top, file)), { recursive: true });
      fs.symlinkSync(path.resolve(box.top, target), path.resolve(box.top, file));
    },
    /** `where` is MARKET/PLUGIN/VERSION. Gives the files of its skills. */
    plugin(where, names, manifest = { name: where.split('/')[1] }) {
      const top = `home/.codex/plugins/cache/${where}`;
      write(`${top}/.codex-plugin/plugin.json`, JSON.stringify(manifest));
      return names.map((name) => write(`${top}/skills/${name}/SKILL.md`, skillText({ description: 'Helps.' })));
    },
  };
}
