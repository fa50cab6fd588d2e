import fs from 'node:fs';
import { expect } from 'vitest';
import { applyPlan } from '../../src/runtime/hosts/apply.ts';
import { ok } from '../../src/runtime/model/result.ts';

const isTemporary = (entry) => entry.includes('.skilltop-');

/** An update moves the old one to the trash before the new one comes. */
const isBetweenMoves = (files, entry) => entry.endsWith('/baseline/SKILL.md') && !(entry in files);

const below = (files, folder) => Object.entries(files).filter(([entry]) => `${entry}/`.startsWith(`${folder}/`));

/** What an agent may meet before the next writer comes: each file old or new, and each skill that moves whole or away. */
export function expectNothingTorn(files, old, fresh, label) {
  const torn = Object.keys({ ...files, ...old, ...fresh }).filter((entry) => {
    const isMoving = /\/skills\/[^/]+$/.test(entry) && entry in old !== entry in fresh;
    const held = (each) => (isMoving ? String(below(each, entry)) : each[entry]);
    return (
      !isTemporary(entry) && !isBetweenMoves(files, entry) && held(files) !== held(old) && held(files) !== held(fresh)
    );
  });
  expect(torn, label).toEqual([]);
}

/** The least that a writing command does. */
export async function nextWriter(world) {
  const plan = () => ok({ action: 'edit', subject: 'nothing', refs: [], notes: [], edits: [] });
  expect(await applyPlan({ host: 'maka' }, world.env, plan)).toMatchObject({ ok: true });
  expect(fs.existsSync(world.lock)).toBe(false);
  expect(world.unsettled()).toEqual([]);
}
