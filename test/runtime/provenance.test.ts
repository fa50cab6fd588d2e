import { createHash } from 'node:crypto';
import path from 'node:path';
import { expect, it } from 'vitest';
import { BUNDLED_SKILL_CATALOG } from '../../src/runtime/hosts/maka/managed.ts';
import { skillText } from '../support/sandbox.ts';
import { library } from './helpers.ts';

const digest = (text) => `sha256:${createHash('sha256').update(text).digest('hex')}`;
const TEXT = skillText({ name: 'tidy', description: 'Tidies up.' });
const EDITED = `${TEXT}More.\n`;
const MANAGED = {
  schemaVersion: 1,
  id: 'tidy',
  sourceType: 'managed',
  sourceName: 'local-library',
  sourceVersion: '1',
  contentSha256: digest(TEXT),
  sourceId: 'origin',
  sourceContentSha256: digest(TEXT),
};
const BUNDLED = { ...MANAGED, id: 'computer-use', sourceType: 'bundled', sourceName: 'maka-bundled' };
const SHIPPED = BUNDLED_SKILL_CATALOG.get('computer-use');

async function provenance({ id = 'tidy', text = TEXT, lock, source, linked }) {
  const box = library();
  const file = path.join(path.dirname(box.skill(`workspace:legacy:${id}`, text)), 'skill.lock.json');
  if (lock) box.write(linked ? 'lock.json' : file, typeof lock === 'string' ? lock : JSON.stringify(lock));
  if (linked) box.link(path.join(box.top, 'lock.json'), file);
  if (source) box.write('home/.maka/skill-sources/origin/SKILL.md', source);
  const { inventory, report } = await box.view();
  // No status may keep a skill from the model.
  expect(report.advertisedCount).toBe(1);
  return inventory.skills[0].provenance;
}

it.each([
  ['missing_lock', undefined, {}],
  ['ok', 'up_to_date', { lock: MANAGED, source: TEXT }],
  ['ok', 'update_available', { lock: MANAGED, source: EDITED }],
  ['ok', 'source_missing', { lock: MANAGED }],
  ['modified', 'local_modified', { lock: MANAGED, text: EDITED }],
  ['modified', undefined, { id: 'computer-use', lock: { ...BUNDLED, contentSha256: SHIPPED.at(-1) } }],
])('gives %s and %s', async (status, updateStatus, setup) => {
  expect(await provenance(setup)).toEqual({ status, updateStatus, message: expect.any(String) });
});

it.each([
  ['line 2', { lock: '{\n  oops' }],
  ['no JSON object', { lock: '[]' }],
  ['a link', { lock: MANAGED, linked: true }],
  ['"other"', { lock: { ...MANAGED, id: 'other' } }],
  ['schemaVersion', { lock: { ...MANAGED, schemaVersion: 2 } }],
  ['sourceName', { lock: { ...MANAGED, sourceName: 'somewhere' } }],
  ['sourceId', { lock: { ...MANAGED, sourceId: '../origin' } }],
  ['digests differ', { lock: { ...MANAGED, sourceContentSha256: digest(EDITED) } }],
  ['no such skill', { id: 'computer-use', lock: BUNDLED }],
  ['no such skill', { lock: { ...BUNDLED, id: 'tidy', contentSha256: SHIPPED[0] } }],
])('distrusts a lock and names the cause: %s', async (cause, setup) => {
  expect(await provenance(setup)).toEqual({ status: 'metadata_error', message: expect.stringContaining(cause) });
});

it('gives a status only to workspace skills', async () => {
  const { skills } = (await library('project:maka:a', 'workspace:legacy:b', 'user:maka:c').view()).inventory;
  expect(skills.map((skill) => skill.provenance?.status)).toEqual([undefined, 'missing_lock', undefined]);
});
