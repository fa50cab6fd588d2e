import fs from 'node:fs';
import { expect } from 'vitest';
import { applyPlan } from '../../src/runtime/changes/apply.ts';
import { ok } from '../../src/runtime/result.ts';

const TEMPORARY = /\/\.skilltop-|\.\d+$/;

const below = (files, folder) => Object.entries(files).filter(([entry]) => `${entry}/`.startsWith(`${folder}/`));

/** What an agent may meet before the next writer comes: each file old or new, and each skill that moves whole or away. */
export function expectNothingTorn(files, old, fresh, label) {
  for (const entry of new Set([files, old, fresh].flatMap(Object.keys))) {
    if (!TEMPORARY.test(entry)) expect([old[entry], fresh[entry]], `${label}: ${entry}`).toContain(files[entry]);
    const isMoving = /\/skills\/[^/]+$/.test(entry) && entry in old !== entry in fresh;
    if (isMoving) expect([below(old, entry), below(fresh, entry)], label).toContainEqual(below(files, entry));
  }
}

/** The least that a writing command does. */
export async function nextWriter(world) {
  world.ageLock();
  const plan = () => ok({ action: 'edit', subject: 'nothing', refs: [], notes: [], edits: [] });
  expect(await applyPlan({ host: 'maka' }, world.env, plan)).toMatchObject({ ok: true });
  expect(fs.existsSync(world.lock)).toBe(false);
  expect(world.unsettled()).toEqual([]);
}
