import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { crc32 } from 'node:zlib';
import { rolldown } from 'rolldown';
import { describe, expect, it } from 'vitest';
import { checkChunks } from '../scripts/chunks.mjs';
import { CLI } from './support/built.mjs';
import { sandbox } from './support/sandbox.ts';

const DIST = path.dirname(CLI);

it('fails when a module is in two files, or the library refers to a front end', () => {
  const chunk = (fileName, moduleIds, imports = []) => ({
    name: path.parse(fileName).name,
    fileName,
    moduleIds,
    imports,
    dynamicImports: [],
  });
  expect(() => checkChunks([chunk('library.js', ['a.ts']), chunk('core.js', ['a.ts'])])).toThrow(
    'a.ts is in both library.js and core.js',
  );
  const throughCore = [chunk('library.js', [], ['core.js']), chunk('core.js', [], ['app.js']), chunk('app.js', [])];
  expect(() => checkChunks(throughCore)).toThrow('The library refers to the chunk app');
});

it("gives a library that a user's bundler can follow, without React", async () => {
  const box = sandbox();
  box.skill('project:agents:deploy');
  const input = box.write(
    'program.mjs',
    `import { scanSkills } from ${JSON.stringify(path.join(DIST, 'library/index.js'))};
    console.log((await scanSkills({ host: 'maka' })).skills[0].description);`,
  );
  const file = path.join(box.top, 'bundled.mjs');
  const bundler = await rolldown({ input, platform: 'neutral' });
  await bundler.write({ file, codeSplitting: false });
  expect(spawnSync(process.execPath, [file], { ...box.launch, encoding: 'utf8' })).toMatchObject({
    stdout: 'About deploy.\n',
    stderr: '',
  });
  expect(fs.readFileSync(file, 'utf8')).not.toContain('react.transitional.element');
});

describe('the code cache', () => {
  /** An install whose one chunk prints a word, and a home in which its code is saved. */
  function installed() {
    const box = sandbox();
    box.write('dist/code-cache.js', fs.readFileSync(path.join(DIST, 'code-cache.js')));
    const cli = box.write('dist/cli.js', "require('./code-cache.js')('./core.js');");
    const install = (word) => box.write('dist/core.js', `process.stdout.write('${word}');`);
    const folder = path.join(box.home, '.cache/skilltop');
    const file = path.join(folder, 'compiled-core');
    const run = (...flags) =>
      execFileSync(process.execPath, [...flags, cli], { ...box.launch, encoding: 'utf8', stdio: 'pipe' });
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    install('built');
    run();

    /** Changes the word in the saved code, so that a run shows whether it used that code. */
    function markSavedCode({ mendChecksum = true } = {}) {
      const bytes = fs.readFileSync(file);
      bytes.write('saved', bytes.indexOf('built'));
      const node = crc32(`${process.version} ${process.versions.v8} ${process.arch}`);
      const seed = crc32(fs.readFileSync(path.join(box.top, 'dist/core.js')), node);
      if (mendChecksum) bytes.writeUInt32BE(crc32(bytes.subarray(4), seed));
      fs.writeFileSync(file, bytes);
    }
    return { ...box, folder, file, install, run, markSavedCode };
  }

  it('is used by the next run', () => {
    const box = installed();
    box.markSavedCode();
    expect(box.run()).toBe('saved');
  });

  it('is ignored when it is damaged', () => {
    const box = installed();
    box.markSavedCode({ mendChecksum: false });
    expect(box.run()).toBe('built');
    fs.truncateSync(box.file, 2);
    expect(box.run()).toBe('built');
  });

  it('is ignored after an upgrade, even to code of the same length', () => {
    const box = installed();
    box.install('later');
    expect(box.run()).toBe('later');
  });

  it('is ignored by another version of Node', () => {
    const box = installed();
    box.markSavedCode();
    const other = box.write('other.cjs', "Object.defineProperty(process, 'version', { value: 'v99.0.0' });");
    expect(box.run('--require', other)).toBe('built');
  });

  it.each(['file', 'folder'])('is ignored when other users can write its %s', (part) => {
    const box = installed();
    box.markSavedCode();
    fs.chmodSync(box[part], 0o777);
    expect(box.run()).toBe('built');
  });

  it('neither waits for a FIFO nor writes through a link', () => {
    const box = installed();
    fs.rmSync(box.file);
    execFileSync('mkfifo', [box.file]);
    expect(box.run()).toBe('built');
    fs.rmSync(box.file);
    const other = box.write('other.txt', 'Mine.');
    fs.symlinkSync(other, box.file);
    expect(box.run()).toBe('built');
    expect(fs.readFileSync(other, 'utf8')).toBe('Mine.');
  });

  it('does not stand in for a chunk that an upgrade has removed', () => {
    const box = installed();
    fs.rmSync(path.join(box.top, 'dist/core.js'));
    expect(box.run).toThrow('skilltop was upgraded or removed while it ran');
  });

  it('creates no folder', () => {
    const box = installed();
    fs.rmSync(path.dirname(box.folder), { recursive: true });
    expect(box.run()).toBe('built');
    expect(fs.readdirSync(box.home)).toEqual([]);
  });
});
