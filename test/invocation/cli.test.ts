import { spawnSync } from 'node:child_process';
import { describe, expect, it } from 'vitest';
import { tree } from '../runtime/helpers.ts';
import { CLI } from '../support/built.mjs';
import { skills } from './helpers.ts';

describe('prepare', () => {
  it('prints the message, names what failed on stderr, and stores nothing', () => {
    const box = skills({ a: 'Line\twith a tab' });
    const before = tree(box.top);
    const { code, stdout, stderr } = box.cli('prepare', '--skill', 'a', '--skill', 'nobody', 'fix', 'it');
    expect([code, stderr]).toEqual([0, 'skilltop: not_found: There is no skill "nobody".\n']);
    expect(stdout).toMatch(/>\nLine\twith a tab\n<\/invoked-skill>\n\nfix it\n$/);
    expect(tree(box.top)).toEqual(before);
  });

  it('exits 1 when blocked, and 2 with nothing to prepare', () => {
    const box = skills({});
    expect(box.cli('prepare', '/skill:nobody go')).toMatchObject({ code: 1, stdout: '' });
    expect(box.json('prepare', '/skill:nobody go').disposition).toBe('blocked');
    expect(box.cli('prepare').code).toBe(2);
  });

  it('reads stdin for -, with a BOM too', () => {
    const { launch } = skills({ a: '<$ARGUMENTS>' });
    const { stdout } = spawnSync(process.execPath, [CLI, ...launch.args, 'prepare', '--json', '-'], {
      ...launch,
      input: '\uFEFF$a 你好\r\n',
    });
    expect(JSON.parse(stdout.toString()).bodies[0].text).toBe('<你好>');
  });
});

describe('search', () => {
  const about = (description, fields = {}) => [{ description, ...fields }, 'BODYWORD'];
  const ids = ({ matches }) => matches.map(({ id }) => id).sort();

  it('covers what the model may load, over budget and dormant too, and only metadata', () => {
    const box = skills({
      plain: about('Reviews invoices.'),
      huge: about(`Reviews invoices. ${'pad '.repeat(6000)}`),
      dormant: about('Reviews invoices.', { paths: '*.csv' }),
      manual: about('Reviews invoices.', { 'disable-model-invocation': true }),
      off: about('Reviews invoices.'),
      gated: about('Reviews invoices.', { 'required-tools': 'Bash' }),
      other: about('Draws charts.'),
    });
    box.cli('pin', 'other');
    const found = box.json('search', '--tools', 'Read', 'reviewing an invoice');
    expect([ids(found), found.totalEligible, found.matchedCount, found.truncated]).toEqual([
      ['dormant', 'huge', 'plain'],
      4,
      3,
      false,
    ]);
    expect(Object.keys(found.matches[0]).sort()).toEqual([
      'description',
      'id',
      'name',
      'ref',
      'scope',
      'score',
      'source',
    ]);
    expect(box.json('search', 'BODYWORD').matches).toEqual([]);
  });

  it('gives at most 8, and cuts the query at 512 characters', () => {
    const box = skills(Object.fromEntries([...'bcdefghjkl'].map((id) => [id, about('Reviews invoices.')])));
    expect(box.json('search', '--limit', '50', 'invoices')).toMatchObject({
      matches: { length: 8 },
      matchedCount: 10,
      truncated: true,
    });
    expect(box.json('search', '--limit', '2', 'invoices').matches).toHaveLength(2);
    expect(box.cli('search', '--limit', '0', 'invoices').code).toBe(2);
    expect(box.json('search', `${'zz '.repeat(171)}invoices`)).toMatchObject({ matches: [], queryTruncated: true });
    expect(box.cli('search', 'invoices').stdout).toContain('10 matches among the 10 skills');
  });
});
