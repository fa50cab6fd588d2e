import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cacheFolder } from '../../src/runtime/model/environment.ts';
import { createRunTrace } from '../support/run-trace.mjs';
import { sandbox } from '../support/sandbox.ts';
import { countsIn, daysAgo, usageIn } from './records.ts';

const [A, B] = ['user:maka:a', 'user:maka:b'];
const receipt = (ref, success = true) => ({ invocation: 'explicit', request: 'hunter2', success, ref });

function withTurns() {
  const box = sandbox();
  for (const ref of [A, B]) box.skill(ref);
  const { database } = createRunTrace(box.workspace);
  onTestFinished(() => database.close());
  database.exec(
    'CREATE TABLE core_root_turn_admissions (session_id TEXT, turn_id TEXT, admitted_at INTEGER, record_json TEXT)',
  );
  const store = (turn, json) =>
    database.prepare("INSERT INTO core_root_turn_admissions VALUES ('s', ?, ?, ?)").run(turn, daysAgo(2), json);
  return {
    ...box,
    store,
    admit: (turn, ...receipts) =>
      store(turn, JSON.stringify({ normalizedInput: { text: 'hunter2' }, skillInvocation: { receipts } })),
    load(turnId, skillRef) {
      const event = { type: 'skill_loaded', id: `${turnId} ${skillRef}`, turnId, ts: daysAgo(1), data: { skillRef } };
      database
        .prepare("INSERT INTO core_agent_run_events VALUES ('s', ?, 0, ?, 'skill_loaded', 0, ?)")
        .run(event.id, event.id, JSON.stringify(event));
    },
  };
}

test('counts a typed or picked skill once in a turn, and keeps none of the message', async () => {
  const box = withTurns();
  box.admit('1', receipt(A), receipt(A), receipt(B, false), 'no receipt', null);
  box.store('2', '{"skillInvocation": ');
  box.store('3', JSON.stringify({ normalizedInput: { text: `/skill:b "skillInvocation" ${B}` } }));
  box.admit('4', receipt(A), receipt(B));
  expect(await usageIn(box)).toMatchObject({ [A]: { count: 2, last: daysAgo(2) }, [B]: { count: 1 } });

  const folder = cacheFolder(box.env);
  const cached = fs.readdirSync(folder).map((name) => fs.readFileSync(path.join(folder, name), 'latin1'));
  expect(cached.join()).toContain(A);
  expect(cached.join()).not.toContain('hunter2');
});

test("counts the model's load of a skill that was typed in that turn as the same use, also when it comes later", async () => {
  const box = withTurns();
  box.admit('1', receipt(A), receipt(B));
  expect(await countsIn(box)).toEqual({ [A]: 1, [B]: 1 });
  box.load('1', A);
  box.load('2', B);
  expect(await countsIn(box)).toEqual({ [A]: 1, [B]: 2 });
});
