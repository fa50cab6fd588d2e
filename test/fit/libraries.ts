import fs from 'node:fs';
import { applySwitches, planFit } from '../../src/runtime/features/fit/fit.ts';
import { applyIntent } from '../../src/runtime/hosts/apply.ts';
import { claudeSandbox } from '../hosts/claude-sandbox.ts';
import { codex, DESCRIPTIONS } from '../hosts/codex-helpers.ts';
import { sandbox } from '../support/sandbox.ts';

export const words = (length) => 'word '.repeat(length).slice(0, length).trim().padEnd(length, 's');

/** For each host with a budget: a sandbox, two roots, and a window and a scale under which a few skills fill it. */
export const BUDGETED = {
  maka: () => ({ ...sandbox('maka'), roots: ['project:maka', 'user:agents'], window: 100_000, scale: 16 }),
  claude: () => ({ ...claudeSandbox(), roots: ['user:claude', 'project:claude'], window: 24_000, scale: 1 }),
  mevedel: () => ({ ...sandbox('mevedel'), roots: ['project:agents', 'user:agents'], window: 40_000, scale: 1 }),
  codex() {
    const box = codex();
    box.writeState(`# Mine\n${DESCRIPTIONS}`);
    return { ...box, roots: ['project:agents', 'user:agents'], window: 12_000, scale: 1 };
  },
};

export const settingsBytes = ({ host, env }) =>
  host.settingsFiles(env).map((file) => (fs.existsSync(file) ? fs.readFileSync(file, 'latin1') : undefined));

export const make = async (box, intent) => applyIntent(box.host, box.env, (await box.view()).discovery, intent);

export const fitIn = async (box, request, context = {}) =>
  planFit(await box.view(context), { now: Date.now(), ...request });

export const switchesOf = ({ value }) =>
  value.bySwitches.switches.map(({ action, ref, plugin }) => `${action} ${plugin ?? ref}`);

export const applyFit = (fit) => applySwitches(fit, fit.bySwitches);

export const fitsOf = ({ decisions }, refs) => refs.map((ref) => decisions.find((one) => one.ref === ref).fit);
