import fs from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { simulateAll } from '../../src/runtime/catalog/what-if.ts';
import { intentOf } from '../../src/runtime/features/fit/candidates.ts';
import { revert } from '../../src/runtime/hosts/apply.ts';
import { applyFit, BUDGETED, fitIn, fitsOf, make, settingsBytes, words } from './libraries.ts';

const skills = fc.array(
  fc.record({
    id: fc.nat(40),
    root: fc.nat(1),
    length: fc.integer({ min: 5, max: 220 }),
    uses: fc.oneof(fc.constant(0), fc.nat(5)),
    state: fc.constantFrom(...Array(6).fill(undefined), 'disable', 'name-only', 'user-only', 'pin', 'pin'),
    needs: fc.option(fc.nat(40), { freq: 2 }),
    isLink: fc.nat(9).map((n) => n === 0),
    isTarget: fc.nat(4).map((n) => n === 0),
  }),
  { minLength: 12, maxLength: 36, size: 'max' },
);

async function build(box, library) {
  const byRef = new Map(library.map((skill) => [`${box.roots[skill.root]}:s${skill.id}`, skill]));
  let earlier = '';
  for (const [ref, { length, needs, isLink }] of byRef) {
    const folder = (file) => file.replace(/.SKILL\.md$/, '');
    if (isLink && earlier) {
      fs.mkdirSync(box.rootOf(ref.replace(/:s\d+$/, '')), { recursive: true });
      fs.symlinkSync(folder(earlier), folder(box.fileOf(ref)));
    } else earlier = box.skill(ref, { description: words(length * box.scale) }, needs === null ? 'Go.' : `!$s${needs}`);
  }
  for (const action of ['disable', 'name-only', 'user-only', 'pin']) {
    const present = new Set((await box.view()).inventory.skills.map(({ ref }) => ref));
    const refs = [...byRef.keys()].filter((ref) => present.has(ref) && byRef.get(ref).state === action);
    if (refs.length > 0) await make(box, { action, refs });
  }
  return byRef;
}

/** From the files, apart from the code under test. */
function dependenciesOf({ inventory, report }, refs) {
  const loadable = inventory.skills.filter((_, at) => /advertised|budget|manual/.test(report.decisions[at].reason));
  const reached = new Set(loadable.filter(({ ref }) => refs.includes(ref)));
  for (const { path } of reached) {
    const name = /!\$(\w+)/.exec(fs.readFileSync(path, 'utf8'))?.[1];
    const found = loadable.find(({ id }) => id === name);
    if (found) reached.add(found);
  }
  return [...reached].map(({ ref }) => ref).filter((ref) => !refs.includes(ref));
}

test.each(Object.keys(BUDGETED))(
  'a plan for %s works, has no spare change, keeps dependencies and is undone',
  async (hostId) => {
    const seen = { plans: 0, mixed: 0, dependencies: 0 };
    for (const library of fc.sample(skills, { seed: 6, numRuns: 25 })) {
      const box = BUDGETED[hostId]();
      const byRef = await build(box, library);
      const context = { contextWindow: box.window };
      const before = await box.view(context);
      // niwa holds back a skill whose dependency cannot load, which no room mends.
      const isHeldBack = (ref) =>
        hostId === 'mevedel' &&
        box.host
          .select(box.host.simulate(before.inventory, { action: 'enable', refs: [ref] }), context)
          .decisions.some((decision) => decision.ref === ref && decision.reason === 'manual');
      const refs = before.inventory.skills
        .filter(({ ref, shadowedBy }) => byRef.get(ref)?.isTarget && !shadowedBy && !isHeldBack(ref))
        .map(({ ref }) => ref);
      if (refs.length === 0) continue;
      const usage = Object.fromEntries([...byRef].map(([ref, { uses }]) => [ref, { count: uses }]));
      const bytes = settingsBytes(box);

      const planned = await fitIn(box, { refs, usage }, context);
      expect(planned.message).toBeUndefined();
      const fit = planned.value;
      if (fit.shortfall) {
        if (fit.shortfall.window) {
          const wider = await fitIn(box, { refs, usage }, { contextWindow: fit.shortfall.window });
          expect(wider.value.shortfall).toBeUndefined();
        }
        continue;
      }
      expect(settingsBytes(box)).toEqual(bytes);
      const { switches, intent, after: predicted } = fit.bySwitches;
      for (const one of switches) {
        const rest = intentOf(
          box,
          switches.filter((other) => other !== one),
        );
        const report = box.host.select(simulateAll(box.host, before.inventory, rest), context);
        expect(fitsOf(report, refs), `without ${one.action} ${one.ref}`).not.toEqual(refs.map(() => 'full'));
      }

      expect((await applyFit(fit)).message).toBeUndefined();
      const after = await box.view(context);
      expect(fitsOf(after.report, refs)).toEqual(refs.map(() => 'full'));
      const standing = ({ decisions }) => decisions.map(({ reason, fit, cost }) => [reason, fit, cost]);
      expect(standing(after.report)).toEqual(standing(predicted));
      for (const ref of dependenciesOf(before, refs)) {
        const [was, is] = [before, after].map(({ inventory }) => inventory.skills.find((skill) => skill.ref === ref));
        expect([is.enabled, is.mode ?? was.mode, is.pinned]).toEqual([true, was.mode, was.pinned]);
        seen.dependencies++;
      }
      if (switches.length === 0) continue;
      seen.plans++;
      if (intent.also.length > 0) seen.mixed++;
      expect((await revert([box.host], box.env, 'undo')).value.action).toBe('fit');
      expect(settingsBytes(box)).toEqual(bytes);
    }
    for (const [what, count] of Object.entries(seen)) expect(count, what).toBeGreaterThan(2);
  },
  120_000,
);
