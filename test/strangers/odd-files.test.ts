// Nothing in the place of a file may make skilltop wait, crash or fill its memory.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { cacheFolder, stateFolder } from '../../src/runtime/model/environment.ts';
import { connect } from '../server/connect.ts';
import { HOSTS } from '../support/hosts.ts';
import { everyCommand, runEach } from './commands.ts';
import { filesIn, furnished } from './furnished.ts';

const ODDITIES = {
  FIFOs: (files) => execFileSync('mkfifo', files),
  devices: (files) => files.map((file) => fs.symlinkSync('/dev/zero', file)),
  'link loops': (files) => files.map((file) => fs.symlinkSync(file, file)),
};

function replace(files, oddity) {
  for (const file of files) {
    fs.rmSync(file, { force: true });
    fs.mkdirSync(path.dirname(file), { recursive: true });
  }
  ODDITIES[oddity]([...new Set(files)]);
}

/** All but the skills `alpha` and `other`, whose own sidecars are then still looked at. */
const besideSettings = (box) => {
  const kept = [box.file, box.fileOf(box.refOf('other')), ...box.host.settingsFiles(box.env)];
  return filesIn(box.top).filter((file) => !kept.includes(file) && !file.includes('/skilltop/'));
};

const settings = (box) => [...box.host.settingsFiles(box.env), path.join(stateFolder(box.env), 'picks.json')];

const LOOKS = [['list'], ['usage']];

describe.each(HOSTS)('$label', (host) => {
  // Only a FIFO can make an open wait. The others need only be read, which a few commands do.
  test.each(Object.keys(ODDITIES))('commands end among %s', async (oddity) => {
    const box = await furnished(host);
    replace(besideSettings(box), oddity);
    const isAll = oddity === 'FIFOs';
    const [list] = runEach(box, isAll ? everyCommand(box, box.ref, { flags: false }) : LOOKS);
    expect(list).toMatchObject({ code: 0, stdout: expect.stringMatching(/(whole|name only).*alpha/) });
    expect(list.stdout).toMatch(/unseen.*off/);

    replace(settings(box), oddity);
    const [budget, disable] = runEach(box, [['budget'], ['disable', box.ref]]);
    expect(budget.code).toBe(0);
    expect(disable).toMatchObject({ code: 1, stderr: expect.stringMatching(/regular file|link|ELOOP|leads out/) });
  });

  test('the server answers among FIFOs, and serves none', async () => {
    const box = await furnished(host);
    // Without its list of trusted folders an agent does not start, and then nothing is served.
    replace(
      besideSettings(box).filter((file) => !/\/trust\w*\.json$/.test(file)),
      'FIFOs',
    );
    const { texts, read, client } = await connect(box);
    expect((await texts('Skill', { name: 'alpha' })).join()).toContain('# plain');
    const { uri } = (await client.listResources()).resources.find(({ name }) => name === 'alpha');
    await expect(read(`${uri}/plain.txt`)).rejects.toThrow('not a regular file');
  });
});

test.each(Object.keys(ODDITIES))("commands end with %s for skilltop's own files", async (oddity) => {
  const box = await furnished(HOSTS[0]);
  // What has only just changed is not cached.
  await expect.poll(() => runEach(box, LOOKS) && fs.existsSync(cacheFolder(box.env))).toBe(true);
  replace([cacheFolder(box.env), stateFolder(box.env)].flatMap(filesIn), oddity);
  const runs = runEach(box, everyCommand(box, box.ref, { flags: false }));
  expect(runs[0]).toMatchObject({ code: 0, stdout: expect.stringContaining('alpha') });
  expect(runs.find(({ args }) => args[0] === 'disable').code).toBe(1);
});
