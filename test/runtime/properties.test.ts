import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { piecesToRebuild, rebuildFromPieces } from '../../src/runtime/changes/reversal.ts';
import { selectSkillsForContext } from '../../src/runtime/hosts/maka/catalog.ts';
import { migrate } from '../../src/runtime/hosts/maka/settings.ts';
import { isInside } from '../../src/runtime/model/environment.ts';
import { catalogText, isCut } from '../../src/runtime/model/report.ts';
import { applyKeys, diffKeys, invertKeys } from '../../src/runtime/settings/keys.ts';
import { HOSTS } from '../support/hosts.ts';
import { skillText } from '../support/sandbox.ts';
import { library, libraryOf } from './helpers.ts';

const runs = (numRuns) => ({ seed: 20_260_101, numRuns });

const REFS = ['project:maka:a', 'user:maka:A', 'user:agents:a', 'user:maka:b', 'user:maka:c d', 'user:agents:c d'];
const flags = fc.record({ enabled: fc.boolean(), pinned: fc.boolean() }, { noNullPrototype: true });
const entries = fc.dictionary(fc.constantFrom(...REFS, 'a', 'A', 'b', 'c d', 'gone'), flags, { maxKeys: 6 });
const markers = fc.subarray(['a', 'B', 'gone']);
const stateText = fc
  .tuple(fc.constantFrom(1, 2), entries, markers, fc.jsonValue({ maxDepth: 2 }), fc.constantFrom(0, 2, '\t'))
  .map(([schemaVersion, skills, needsReview, extra, indent]) =>
    JSON.stringify({ extra, schemaVersion, skills, migration: { needsReview } }, null, indent),
  );
const switches = fc.record({
  action: fc.constantFrom('enable', 'disable', 'pin', 'unpin'),
  refs: fc.subarray(REFS, { minLength: 1, maxLength: 3 }),
});
const intents = fc.oneof(
  { arbitrary: switches, weight: 3 },
  fc.record({ action: fc.constant('keep'), refs: fc.subarray(REFS, { minLength: 1 }) }),
  fc.record({ action: fc.constant('dismiss'), id: fc.constantFrom('a', 'b', 'gone') }),
);

function restart(box, text) {
  for (const file of [box.journal, box.stateFile]) fs.rmSync(file, { force: true });
  if (text !== null) box.writeState(text);
}

it('restores the starting bytes when any run of changes is undone, and the last when it is redone', async () => {
  const box = library(...REFS);
  const present = () => (fs.existsSync(box.stateFile) ? box.stateText() : null);
  const property = fc.asyncProperty(
    fc.option(stateText),
    fc.array(intents, { minLength: 1, maxLength: 4 }),
    async (start, run) => {
      restart(box, start);
      const history = [start];
      for (const intent of run) {
        const outcome = await box.apply(intent);
        if (!outcome.ok) expect(outcome.reason).toBe('not_under_review');
        else if (outcome.value.id) history.push(present());
      }
      for (const [step, texts] of [
        ['undo', history.toReversed()],
        ['redo', history],
      ]) {
        for (const text of texts.slice(1)) {
          expect(await box[step]()).toMatchObject({ ok: true });
          expect(present()).toBe(text);
        }
      }
    },
  );
  await fc.assert(property, runs(20));
});

it('supposes what the write then does', async () => {
  const box = library();
  // Two of these fill the budget, so that a switch moves other skills too.
  for (const ref of REFS) box.skill(ref, { description: 'x'.repeat(7000) });
  const preferences = ({ skills }) => skills.map(({ ref, enabled, pinned }) => ({ ref, enabled, pinned }));
  const property = fc.asyncProperty(stateText, switches, async (start, intent) => {
    restart(box, start);
    const supposed = box.host.simulate((await box.view()).inventory, intent);
    await box.change(intent.action, ...intent.refs);
    const { inventory, report } = await box.view();
    expect(preferences(inventory)).toEqual(preferences(supposed));
    expect(report).toEqual(box.host.select(supposed, {}));
  });
  await fc.assert(property, runs(40));
});

it("never changes a copy's preference by migrating, and has nothing to migrate twice", () => {
  const property = fc.property(entries, markers, fc.subarray(REFS), (stored, marked, refs) => {
    const skills = refs.map((ref) => ({ ref, id: ref.split(':')[2], valid: true }));
    const once = migrate({ entries: new Map(Object.entries(stored)), markers: marked, rest: {} }, skills);
    const twice = migrate(once.state, skills);
    expect(twice.state).toEqual(once.state);
    for (const skill of skills) {
      const { ref, id } = skill;
      const before = stored[ref] ??
        stored[id] ??
        stored[id.toUpperCase()] ??
        stored[id.toLowerCase()] ?? { enabled: true, pinned: false };
      expect([once.entryFor(skill), twice.entryFor(skill)]).toEqual([before, before]);
    }
  });
  fc.assert(property, runs(500));
});

it("stays within Maka's budget whatever is pinned", () => {
  const mostly = fc.nat(5).map((n) => n > 0);
  const items = fc.array(
    fc.record({ valid: mostly, enabled: mostly, pinned: fc.boolean(), size: fc.oneof(fc.nat(60), fc.nat(6000)) }),
    { maxLength: 60, size: 'max' },
  );
  const property = fc.property(
    items,
    fc.option(fc.integer({ min: 1, max: 500_000 }), { nil: undefined }),
    (list, contextWindow) => {
      const skills = list.map(({ size, ...item }, n) => ({
        ...item,
        ref: `user:maka:${n}`,
        id: `${n}`,
        name: `<${n}>`,
        scope: 'user',
        source: 'maka',
        description: 'x'.repeat(size),
        declaredTools: [],
        requiredTools: [],
        requiredCapabilities: [],
      }));
      const report = selectSkillsForContext({ skills }, { contextWindow });
      const count = (wanted) => report.decisions.filter(({ reason }) => reason === wanted).length;
      expect(report.decisions.map(({ ref }) => ref)).toEqual(skills.map(({ ref }) => ref));
      expect([report.advertisedCount, report.omittedCount]).toEqual([count('advertised'), count('budget')]);
      expect(count('advertised') + count('budget')).toBe(list.filter(({ valid, enabled }) => valid && enabled).length);
      expect(report.used).toBe([...report.overhead, ...report.decisions].reduce((sum, { cost = 0 }) => sum + cost, 0));
      expect(report.used).toBeLessThanOrEqual(report.budget);
      expect(catalogText(report).length).toBeLessThanOrEqual(report.used);
    },
  );
  fc.assert(property, runs(200));
});

/** Each host's budget for a window, by its own rule. A new host fails the test below until it is here. */
const BUDGETS = {
  maka: (window) => 4 * Math.min(Math.max(Math.floor(window * 0.02), 4000), 8000),
  claude: (window) => Math.floor(window * 3 * 0.01),
  codex: (window) => Math.max(Math.floor(window / 50), 1),
  copilot: () => 15_000,
  gemini: () => null,
  opencode: () => null,
  pi: () => null,
  openclaw: () => 18_000,
  qwen: () => 8000,
  mevedel: (window) => Math.floor(window * 0.02 * 4),
};

it.each(HOSTS)('gives one decision for each item in $id, and keeps to its budget rule', async (host) => {
  const box = libraryOf(host.id);
  box.env.variables.COPILOT_ALLOW_ALL = 'true';
  const roots = host
    .roots(box.env)
    .filter(({ scope, source }) => source === host.ownSource && /user|project/.test(scope));
  const description = fc
    .tuple(fc.constantFrom('word ', '語', '🚀<', ''), fc.oneof(fc.nat(20), fc.nat(3000)))
    .map(([unit, times]) => unit.repeat(times));
  const file = fc.record({
    root: fc.constantFrom(...roots),
    id: fc.nat(15).map((n) => `skill-${n}`),
    fields: fc.record({ description, 'disable-model-invocation': fc.nat(5).map((n) => n === 5) }),
    isOff: fc.nat(5).map((n) => n === 5),
  });
  const windows = fc.array(fc.oneof(...[5000, 50_000, 2_000_000].map((max) => fc.integer({ min: 1, max }))), {
    minLength: 8,
  });
  const property = fc.asyncProperty(fc.array(file, { maxLength: 20, size: 'max' }), windows, async (files, windows) => {
    for (const root of roots) fs.rmSync(root.path, { recursive: true, force: true });
    const written = files.map(({ root, id, fields }) =>
      box.write(path.join(root.path, id, 'SKILL.md'), skillText({ name: id, ...fields })),
    );
    const found = (await box.view()).inventory;
    expect([...found.skills, ...found.unseen].map((item) => item.path)).toEqual(expect.arrayContaining(written));
    const off = found.skills.filter((skill) => skill.valid && files[written.indexOf(skill.path)]?.isOff);
    const inventory = host.simulate(found, { action: 'disable', refs: off.map(({ ref }) => ref) });

    for (const contextWindow of windows) {
      const { decisions, overhead, budget, used, ...counts } = host.select(inventory, { contextWindow });
      const [sent, omitted] = ['advertised', 'budget'].map((wanted) =>
        decisions.filter(({ reason }) => reason === wanted),
      );
      expect(decisions.map(({ ref }) => ref)).toEqual(inventory.skills.map(({ ref }) => ref));
      expect(new Set(decisions.map(({ ref }) => ref)).size).toBe(counts.totalCount);
      expect(counts).toMatchObject({
        advertisedCount: sent.length,
        omittedCount: omitted.length,
        eligibleCount: sent.length + omitted.length,
      });
      expect(sent.map(({ rank }) => rank).sort((a, b) => a - b)).toEqual(sent.map((_, at) => at + 1));
      expect([...sent, ...omitted].filter(({ ref }) => off.some((skill) => skill.ref === ref))).toEqual([]);

      expect(budget).toBe(BUDGETS[host.id](contextWindow));
      // These charge the line breaks between entries apart, and send every name whatever that costs.
      const sendsAll = host.id === 'claude' || host.id === 'qwen';
      const lineBreaks = sendsAll ? Math.max(sent.length - 1, 0) : 0;
      expect(used).toBe([...overhead, ...sent].reduce((sum, { cost }) => sum + cost, lineBreaks));
      if (sendsAll || budget === null) expect(omitted).toEqual([]);
      if (budget === null) expect(sent.filter(isCut)).toEqual([]);
      // niwa sends its heading whatever that costs.
      else if (host.id === 'mevedel' && sent.length === 0) expect(used).toBeLessThanOrEqual(Math.max(budget, 21));
      else if (!sendsAll) expect(used).toBeLessThanOrEqual(budget);
      else if (used > budget) expect(decisions).toEqual(host.select(inventory, { contextWindow: 1 }).decisions);
    }
  });
  await fc.assert(property, runs(15));
});

it('rebuilds any earlier bytes from their pieces, also after a trip through JSON', () => {
  const wordy = fc
    .array(fc.constantFrom('a', 'ab', 'é', ' ', '"', '\n', '\r\n'), { maxLength: 40, size: 'max' })
    .map((parts) => parts.join(''));
  const bytes = fc.oneof(wordy, fc.uint8Array()).map((content) => Buffer.from(content));
  const property = fc.property(bytes, bytes, (earlier, later) => {
    expect(rebuildFromPieces(JSON.parse(JSON.stringify(piecesToRebuild(earlier, later))), later)).toEqual(earlier);
  });
  fc.assert(property, runs(500));
});

it('gets any document back by restoring the keys that differ', () => {
  const key = fc.constantFrom('a', 'b', '__proto__');
  const document = fc
    .dictionary(key, fc.oneof(fc.constantFrom(null, false, 0, [1]), fc.dictionary(key, fc.nat(2))))
    .map((value) => JSON.parse(JSON.stringify(value)));
  const property = fc.property(document, document, (before, after) => {
    expect(applyKeys(after, invertKeys(diffKeys(before, after)))).toEqual(before);
  });
  fc.assert(property, runs(300));
});

it('finds a path inside a folder exactly where the way between them never goes up', () => {
  const steps = fc.array(fc.constantFrom('a', 'ab', 'a.b', '.a', '..a', '.', '..', ''), { maxLength: 4 });
  const paths = steps.map((names) => `/${names.join('/')}`);
  fc.assert(
    fc.property(paths, paths, (folder, file) => {
      expect(isInside(folder, file)).toBe(path.relative(folder, file).split('/')[0] !== '..');
    }),
    runs(3000),
  );
});
