import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, it } from 'vitest';
import { layOutDemo } from '../src/app/demo.ts';
import { codeBlocks } from './support/manual.ts';
import { sandbox } from './support/sandbox.ts';

const root = path.resolve(import.meta.dirname, '..');
const page = fs.readFileSync(path.join(root, 'docs/library.md'), 'utf8');
const examples = codeBlocks(page)
  .filter(({ language }) => language === 'js')
  .map(({ code }, at) => [at + 1, code]);

/** A project that has the package and nothing else: no React, and no types for Node. */
function consumer() {
  const box = sandbox();
  for (const part of ['package.json', 'dist'])
    fs.cpSync(path.join(root, part), path.join(box.top, 'node_modules/skilltop', part), { recursive: true });
  const { project, options } = layOutDemo(path.join(root, 'fixtures/demo'), box.home);
  fs.cpSync(options.workspace, path.join(box.home, '.config/Maka/workspaces/default'), { recursive: true });
  const node = (...args) =>
    spawnSync(process.execPath, args, { cwd: project, env: { HOME: box.home }, encoding: 'utf8' });
  return { ...box, node };
}

it.each(examples)('example %i prints what its comments say', (_, code) => {
  const box = consumer();
  const { stdout, stderr } = box.node(box.write('example.mjs', code));
  expect(stderr).toBe('');
  expect(stdout.trim().split('\n')).toEqual(Array.from(code.matchAll(/; \/\/ (.+)/g), ([, printed]) => printed));
});

it('exports what the page lists, and nothing else', () => {
  const box = consumer();
  const { stdout } = box.node(box.write('names.mjs', "console.log(Object.keys(await import('skilltop')).join())"));
  expect(stdout.trim().split(',')).toEqual(Array.from(page.matchAll(/^\| `(\w+)/gm), ([, name]) => name).sort());
});

it('has types that accept the examples and refuse a mistake', () => {
  const box = consumer();
  const files = examples.map(([, code], index) =>
    box.write(`example${index}.mts`, code.replaceAll('console.log', 'void ')),
  );
  const wrong =
    "import { scanSkills } from 'skilltop';\n(await scanSkills()).skills[0].nonsense;\nscanSkills({ host: 'cluade' });";
  const tsc = [
    path.join(root, 'node_modules/typescript/bin/tsc'),
    '--noEmit',
    '--module',
    'nodenext',
    '--target',
    'es2022',
    '--strictNullChecks',
    'false',
  ];
  const { stdout } = box.node(...tsc, ...files, box.write('wrong.mts', wrong));
  expect(stdout.trim().split('\n')).toEqual([
    expect.stringMatching(/wrong\.mts.*'nonsense' does not exist on type 'Skill'/),
    expect.stringMatching(/wrong\.mts.*"cluade".*HostId/),
  ]);
});
