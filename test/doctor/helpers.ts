import fs from 'node:fs';
import path from 'node:path';
import { checkLibrary } from '../../src/runtime/features/doctor/checkup.ts';
import { sandbox } from '../support/sandbox.ts';
import { loadCheckupViews } from '../support/views.ts';

export const skillWith = (name, lines, body = 'Do it.') => `---\nname: ${name}\n${lines}\n---\n${body}\n`;

/** A sandbox with the host's own root in the home and in the project. */
export function clinic(hostId = 'maka') {
  const box = sandbox(hostId);
  box.env.variables.GEMINI_CLI_TRUST_WORKSPACE = 'true';
  box.env.variables.COPILOT_ALLOW_ALL = 'true';
  box.write('home/.pi/agent/trust.json', JSON.stringify({ [box.project]: true }));
  const [user, local] = ['user', box.host.hasOwnWorkspace ? 'workspace' : 'project'].map((scope) =>
    box.rootOf(`${scope}:${box.host.ownSource}`),
  );
  const checkup = async () => checkLibrary(await loadCheckupViews(box));
  return {
    ...box,
    ...{ user, local, checkup },
    add: (name, lines = 'description: Fine.', body = undefined, root = user) =>
      box.write(path.join(root, name, 'SKILL.md'), skillWith(path.basename(name), lines, body)),
    link(target, link) {
      fs.mkdirSync(path.dirname(link), { recursive: true });
      fs.symlinkSync(target, link);
    },
    findings: async () => (await checkup()).findings,
  };
}

/** Each file below a folder, with its mode and bytes. */
export const treeOf = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .sort()
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile())
    .map((file) => [file, fs.statSync(file).mode, fs.readFileSync(file, 'hex')]);
