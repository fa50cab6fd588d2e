// Each kind of file, as people really save it, gives the clean result or a verdict that names the cause.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { readUsage } from '../../src/runtime/features/usage/read.ts';
import { libraryOf, reasons } from '../runtime/helpers.ts';
import { HOSTS } from '../support/hosts.ts';
import { runEach } from './commands.ts';
import { filesIn, furnished } from './furnished.ts';

const utf16 = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

const FORMS = {
  'a BOM': [(text) => `\uFEFF${text}`, /BOM|byte order mark/],
  'UTF-16': [utf16, /UTF-16/],
  CRLF: [(text) => text.replaceAll('\n', '\r\n'), /CRLF|carriage return/],
  tabs: [(text) => text.replace(/^(?: {2})+/gm, (indent) => '\t'.repeat(indent.length / 2)), /\btabs?\b/i],
  'no final newline': [(text) => text.trimEnd(), /line break/],
};

const NOT_TEXT_OR_OWN = /\.(db|sqlite|txt)|\/(skilltop|\.cache)\//;
// Only the agent writes these, and never in UTF-16.
const RECORD = /\.jsonl$|\/\.claude\.json$/;

async function outcomeIn(box) {
  const { host, env } = box;
  const { discovery, inventory, report } = await box.view();
  const usage = await readUsage(host, { ...env }, discovery, { now: Date.now() });
  return {
    result: {
      decisions: report.decisions.map(({ ref, reason, entry }) => [ref, reason, entry]),
      details: inventory.skills.map(({ declaredTools, provenance }) => [
        declaredTools,
        provenance?.status === 'metadata_error',
      ]),
      window: report.contextWindow,
      isStateOk: inventory.state.ok,
      uses: Object.entries(usage ?? {}).map(([ref, { count }]) => [ref, count]),
    },
    said: JSON.stringify([inventory, report]),
  };
}

describe.each(HOSTS)('$label', (host) => {
  test.each(Object.keys(FORMS))('takes each file with %s, or says why not', async (form) => {
    const [save, cause] = FORMS[form];
    const box = await furnished(host);
    const clean = await outcomeIn(box);
    const misread = [];
    for (const file of filesIn(box.top)) {
      if (NOT_TEXT_OR_OWN.test(file) || (form.includes('UTF-16') && RECORD.test(file))) continue;
      const bytes = fs.readFileSync(file);
      fs.writeFileSync(file, save(String(bytes)));
      const { result, said } = await outcomeIn(box);
      if (JSON.stringify(result) !== JSON.stringify(clean.result) && !cause.test(said))
        misread.push(path.relative(box.top, file));
      fs.writeFileSync(file, bytes);
    }
    expect(misread).toEqual([]);
  });

  test('finds the same below a path with spaces and decomposed accents', async () => {
    const clean = await outcomeIn(await furnished(host));
    const folder = path.join(libraryOf(host.id).top, 'My Re\u0301sume\u0301s (old)');
    fs.mkdirSync(folder);
    vi.stubEnv('TMPDIR', folder);
    const box = await furnished(host).finally(vi.unstubAllEnvs);
    expect(box.top).toContain(folder);
    // An entry may hold its path.
    const bare = ({ result }) => ({ ...result, decisions: result.decisions.map(([ref, reason]) => [ref, reason]) });
    expect(bare(await outcomeIn(box))).toEqual(bare(clean));
  });

  test.each(['two words', 'cafe\u0301'])('takes the name %s as it is typed, or says why not', async (name) => {
    const ref = `user:${host.ownSource}:${name}`;
    const box = libraryOf(host.id, ref);
    const [skill] = (await box.view()).inventory.skills.filter((each) => each.ref === ref);
    const [why, disable] = runEach(box, [
      ['why', ref.normalize()],
      ['disable', ref.normalize()],
    ]);
    expect(why).toMatchObject({ code: 0, stderr: '' });
    if (skill.valid) expect(reasons(await box.view())[ref]).toBe('disabled');
    else expect(disable.stderr).toMatch(/name/i);
  });
});
