import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { CODES, describeCode } from '../../src/runtime/features/doctor/codes.ts';

const runtime = path.resolve(import.meta.dirname, '../../src/runtime');
const sourceIn = (...folders) =>
  folders
    .flatMap((folder) => fs.readdirSync(path.join(runtime, folder), { recursive: true }).map((name) => [folder, name]))
    .filter(([, name]) => name.endsWith('.ts') && name !== 'codes.ts')
    .map((parts) => fs.readFileSync(path.join(runtime, ...parts), 'utf8'))
    .join('\n');

/** A code is written as a property, or as the first text that a maker of problems is given. */
const WRITTEN_CODE =
  /(?:\bcode(?::| =) |\b(?:\w*[pP]roblem\w*|hint|warning|warn|note|issue|reject|report|invalid\w*|withoutFields)\(\s*(?:'(?:error|warning|note)',\s*)?)'(?!(?:error|warning|note)')([a-z][a-z\d_]+)'/g;

it('has every code that the hosts, the scan and the checks write', () => {
  const source = sourceIn('hosts', 'scan', 'features/doctor');
  const written = new Set(Array.from(source.matchAll(WRITTEN_CODE), ([, code]) => code));
  expect(written.size).toBeGreaterThan(50);
  expect([...written].filter((code) => !describeCode(code))).toEqual([]);
});

it('has no code twice, and none that nothing writes', () => {
  const source = sourceIn('.');
  const codes = CODES.map(({ code }) => code);
  expect(new Set(codes).size).toBe(codes.length);
  expect(codes.filter((code) => !code.includes('FIELD') && !source.includes(`'${code}'`))).toEqual([]);
});
