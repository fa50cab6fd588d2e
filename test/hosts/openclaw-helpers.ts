import fs from 'node:fs';
import path from 'node:path';
import { explain } from '../../src/runtime/catalog/explain.ts';
import { rowsOf } from '../../src/runtime/catalog/rows.ts';
import { advertisedInOrder } from '../../src/runtime/model/report.ts';
import { libraryOf } from '../runtime/helpers.ts';
import { skillText } from '../support/sandbox.ts';

export const own = (name) => `user:openclaw:${name}`;

export function openclaw(...names) {
  const box = libraryOf('openclaw', ...names.map(own));
  const programs = path.join(box.top, 'bin');
  for (const variables of [box.env.variables, box.launch.env]) variables.PATH = programs;
  const add = (folder, fields = {}) =>
    box.write(`${folder}/SKILL.md`, skillText({ name: path.basename(folder), description: 'Helps.', ...fields }));
  return {
    ...box,
    add,
    gated: (name, gates) => box.skill(own(name), { metadata: { openclaw: gates } }),
    program: (name, mode = 0o755) => fs.chmodSync(box.write(path.join(programs, name), ''), mode),
    listed: async (context) => advertisedInOrder((await box.view(context)).report).map(({ name }) => name),
    unseen: async () => Object.fromEntries((await box.view()).inventory.unseen.map(({ id, code }) => [id, code])),
    async why(id) {
      const view = await box.view();
      return explain(
        view,
        rowsOf(view).find((row) => row.id === id),
      );
    },
    /** A package laid out as OpenClaw's is, with its command on the PATH. Gives its folder. */
    install() {
      const top = path.join(box.top, 'lib/node_modules/openclaw');
      box.write(`${top}/package.json`, '{"name":"openclaw"}');
      box.link(box.write(`${top}/openclaw.mjs`, ''), path.join(programs, 'openclaw'));
      for (const folder of ['skills/weather', 'skills/spike', 'custodian-skills/diagnose']) add(`${top}/${folder}`);
      for (const [id, enabledByDefault] of [
        ['canvas', true],
        ['wiki', false],
      ]) {
        box.write(
          `${top}/dist/extensions/${id}/openclaw.plugin.json`,
          JSON.stringify({ id, enabledByDefault, skills: ['./skills'] }),
        );
        add(`${top}/dist/extensions/${id}/skills/${id}`);
      }
      return top;
    },
  };
}
